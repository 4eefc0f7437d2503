//! What a native run's scope asks of its reads and its tools.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::self_report::ExpectedGate;
use super::skills::RequiredSkill;
use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::require;
use crate::scope::execution_report::CallAttempt;
use crate::scope::inventory::Entries;
use crate::scope::read_coverage::ReadDeadline;
use crate::scope::{ReadCoverage, TraceFailure, TracedRun};
use crate::trace::{Call, CallAction, CallStatus, LineSet, ProjectPath, Trace};

/// The keys that a native run's scope has besides those of a [`crate::scope::ReadScope`].
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NativeScope {
    pub(super) profile: String,
    /// The inventory from before the run.
    pub(super) files: Entries,
    tools: BTreeSet<String>,
    #[serde(default)]
    pub(super) forbidden_reads: Vec<Text>,
    /// The lines that suffice, of install metadata only.
    #[serde(default)]
    required_read_lines: BTreeMap<String, Vec<u32>>,
    #[serde(default)]
    allowed_shell_commands: BTreeSet<String>,
    #[serde(default)]
    pub(super) required_skills: Vec<RequiredSkill>,
    #[serde(default)]
    forbidden_skills: BTreeSet<String>,
    #[serde(default)]
    pub(super) report_inputs: Vec<Text>,
    #[serde(default)]
    pub(super) gate_expectations: Vec<ExpectedGate>,
}

impl NativeScope {
    /// The files that it needs to open, besides those of its [`crate::scope::ReadScope`].
    pub(super) fn paths(&self) -> Vec<&Text> {
        let skill_files = self.required_skills.iter().map(|skill| &skill.path);
        self.report_inputs.iter().chain(skill_files).collect()
    }

    /// Gives the run, from the inventory, the earlier length of each input that it changed.
    pub(super) fn supply_earlier_line_counts(&self, run: &mut TracedRun<'_>) {
        let mut inputs = run.required.clone();
        inputs.extend(self.report_inputs.iter().map(|path| run.project().path(path)));
        for path in inputs {
            if run.may_have_changed(&path)
                && let Some(lines) = self.files.get(&*path).and_then(|entry| entry.lines)
            {
                run.earlier_line_counts.insert(path, lines);
            }
        }
    }

    /// How far each required file was read in time.
    pub(super) fn measure_required_reads(
        &self,
        run: &TracedRun<'_>,
        deadline: ReadDeadline,
    ) -> Result<Vec<ReadCoverage>, Invalid> {
        let sufficient = self.sufficient_lines(run)?;
        let measure = |path| ReadCoverage::measure(run, path, deadline, sufficient.get(path));
        Ok(run.required.iter().map(measure).collect())
    }

    /// What is wrong with the tools, commands and skills that the run called.
    pub(super) fn tool_failures(&self, trace: &Trace, attempts: &[CallAttempt]) -> Vec<TraceFailure> {
        let mut failures = Vec::new();
        if trace.calls.iter().any(|call| !self.tools.contains(&call.tool)) {
            failures.push(TraceFailure::ToolNotAllowed);
        }
        if trace.calls.iter().any(|call| self.is_unlisted_command(call)) {
            failures.push(TraceFailure::ShellCommandNotAllowed);
        }
        if trace.calls.iter().any(|call| self.is_forbidden_skill(call)) {
            failures.push(TraceFailure::ForbiddenSkill);
        }
        if repeats_a_blocked_call(attempts) {
            failures.push(TraceFailure::BlockedCallRepeated);
        }
        failures
    }

    fn sufficient_lines(&self, run: &TracedRun<'_>) -> Result<BTreeMap<ProjectPath, LineSet>, Invalid> {
        let mut sufficient = BTreeMap::new();
        for (written, numbers) in &self.required_read_lines {
            let path = run.project().path(written);
            let is_install_metadata = path.starts_with('.') && path.contains('/') && path.ends_with(".json");
            require!(
                is_install_metadata && run.required.contains(&path),
                "requiredReadLines may name only a required read that is a .json file under a top-level dot-folder, \
                 not `{written}`"
            );
            require!(
                !numbers.is_empty() && !numbers.contains(&0),
                "requiredReadLines must list lines of `{written}`, counted from 1"
            );
            sufficient.insert(path, numbers.iter().map(|&number| number..=number).collect());
        }
        Ok(sufficient)
    }

    fn is_unlisted_command(&self, call: &Call) -> bool {
        matches!(&call.action, CallAction::Shell { command } if !self.allowed_shell_commands.contains(command))
    }

    fn is_forbidden_skill(&self, call: &Call) -> bool {
        matches!(&call.action, CallAction::Skill { name } if self.forbidden_skills.contains(name))
    }
}

fn repeats_a_blocked_call(attempts: &[CallAttempt]) -> bool {
    let mut blocked = BTreeSet::new();
    for attempt in attempts {
        let call = (&attempt.tool, &attempt.subject);
        if blocked.contains(&call) {
            return true;
        }
        if attempt.status == CallStatus::Blocked {
            blocked.insert(call);
        }
    }
    false
}
