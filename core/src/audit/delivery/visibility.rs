//! Whether a filter may have taken lines out of a list of checks or of changed files.

use super::observer::CallSigns;
use crate::shell::{ShellStep, ShownOutput};

/// The filters that let every line through, in some form.
const KEEP_EVERY_LINE: &[&str] = &["cat", "column", "cut", "jq", "sort", "tee"];

/// How many lines `head` and `tail` keep unless they are told otherwise.
const DEFAULT_LINES: usize = 10;

/// Whether some lines of the step with that `index` may be missing from the output that gave `signs`.
pub fn hides_lines(steps: &[ShellStep], index: usize, signs: &CallSigns) -> bool {
    for step in steps.iter().skip(index) {
        if step.arguments.iter().any(|word| word.contains("select(")) {
            return true;
        }
        let is_own = steps.get(index).is_some_and(|own| std::ptr::eq(own, step));
        if !is_own && drops_lines(step, signs) {
            return true;
        }
        match step.output.shown {
            ShownOutput::All => return false,
            ShownOutput::Nothing => return true,
            // The next step is a filter.
            ShownOutput::Part => {}
        }
    }
    !steps.is_empty()
}

fn drops_lines(filter: &ShellStep, signs: &CallSigns) -> bool {
    match filter.program.as_str() {
        "tail" if signs.checks.has_whole_table => false,
        "head" | "tail" => signs.line_count >= kept_lines(filter),
        name => !KEEP_EVERY_LINE.contains(&name),
    }
}

/// The 20 of `head -20` or of `tail -n 20`. It is 0 for any other form.
fn kept_lines(filter: &ShellStep) -> usize {
    let count = match filter.arguments.as_slice() {
        [] => return DEFAULT_LINES,
        [count] => count.trim_start_matches(['-', 'n']),
        [option, count] if option == "-n" && !count.starts_with('+') => count,
        _ => return 0,
    };
    count.parse().unwrap_or(0)
}
