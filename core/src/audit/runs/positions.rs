//! Which steps a line can be from, by where it stands and by how many lines `head` and `tail` let each step print.

use super::OutputView;
use super::silence::prints_when_well;
use crate::audit::output::Section;

/// For each step of a section, the numbers of the lines that can be its own.
pub struct LinePositions {
    first_step: usize,
    /// The first possible line of each step, and the one after its last.
    bounds: Vec<(u64, u64)>,
}

impl LinePositions {
    pub fn new(view: &OutputView<'_>, section: &Section<'_>) -> Self {
        let steps = view
            .script
            .steps
            .iter()
            .take(section.steps.end)
            .skip(section.steps.start);
        let limits: Vec<u64> = steps
            .map(|step| match step.output.max_lines() {
                _ if step.program == "echo" => 1,
                _ if step.run().is_none() && !prints_when_well(step) => 0,
                Some(limit) => limit,
                None => section.line_count(),
            })
            .collect();

        let mut bounds = Vec::new();
        let mut before = 0_u64;
        let mut after = limits.iter().copied().fold(0, u64::saturating_add);
        // More lines than that show that some did not go through the pipes.
        if after >= section.line_count() {
            for limit in limits {
                before = before.saturating_add(limit);
                bounds.push((
                    section.lines.end.saturating_sub(after),
                    section.lines.start.saturating_add(before),
                ));
                after = after.saturating_sub(limit);
            }
        }
        Self {
            first_step: section.steps.start,
            bounds,
        }
    }

    /// Whether the step with that index can have printed the line with that number.
    pub fn allows(&self, step: usize, line: u64) -> bool {
        let bounds = step
            .checked_sub(self.first_step)
            .and_then(|position| self.bounds.get(position));
        bounds.is_none_or(|(first, end)| (*first..*end).contains(&line))
    }
}
