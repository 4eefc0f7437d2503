//! What a native run's scope asks of its reads, skills and tools.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::report::Expectation;
use super::squeezed;
use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::scope::attempts::CallAttempt;
use crate::scope::inventory::Entries;
use crate::scope::{IssueCode, TracedRun, codes};
use crate::trace::{Call, CallAction, CallStatus, LineSet, ProjectPath, Trace};
use crate::{invalid, require};

/// The keys that a native run's scope has besides those of a [`crate::scope::Scope`].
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
    required_skills: Vec<Skill>,
    #[serde(default)]
    forbidden_skills: BTreeSet<String>,
    #[serde(default)]
    pub(super) report_inputs: Vec<Text>,
    #[serde(default)]
    pub(super) gate_expectations: Vec<Expectation>,
}

#[derive(Debug, Deserialize)]
struct Skill {
    name: String,
    path: Text,
}

impl NativeScope {
    /// The inventory has the before counts of the files that the run changed.
    pub(super) fn count_changed_files(&self, run: &mut TracedRun<'_>) {
        let inputs = self.report_inputs.iter().map(|path| run.project().path(path));
        for path in inputs
            .chain(run.required.iter().cloned())
            .filter(|path| run.is_changed(path))
            .collect::<Vec<_>>()
        {
            if let Some(lines) = self.files.get(&*path).and_then(|entry| entry.lines) {
                run.before_counts.insert(path, lines);
            }
        }
    }

    pub(super) fn sufficient_lines(&self, run: &TracedRun<'_>) -> Result<BTreeMap<ProjectPath, LineSet>, Invalid> {
        let entry = |(written, numbers): (&String, &Vec<u32>)| {
            let path = run.project().path(written);
            require!(
                path.starts_with('.') && path.contains('/') && path.ends_with(".json") && run.required.contains(&path),
                "requiredReadLines may name only a required read that is a .json file under a top-level dot-folder, \
                 not `{written}`"
            );
            require!(
                numbers.iter().min() >= Some(&1),
                "requiredReadLines must list lines of `{written}`, counted from 1"
            );
            Ok((path, numbers.iter().map(|&number| number..=number).collect()))
        };
        self.required_read_lines.iter().map(entry).collect()
    }

    pub(super) fn skills(
        &self,
        run: &TracedRun<'_>,
        texts: &BTreeMap<usize, String>,
        cut_off: u32,
    ) -> Result<Vec<IssueCode>, Invalid> {
        let (mut is_missing, mut is_incomplete) = (false, false);
        for Skill { name, path } in &self.required_skills {
            let file = run.project().text(&run.project().path(path));
            let file = file.ok_or_else(|| invalid!("cannot read `{path}`, the file of the required skill `{name}`"))?;
            let body = squeezed(after_front_matter(file.text()));
            let loads_it = |call: &Call| {
                let is_in_time = call.succeeded() && call.answered.is_some_and(|place| place.order < cut_off);
                is_in_time
                    && call.subagent.is_none()
                    && matches!(&call.action, CallAction::Skill { name: it } if it == name)
            };
            let loaded: Vec<_> = texts
                .iter()
                .filter(|(call, _)| run.trace.calls.get(**call).is_some_and(loads_it))
                .collect();
            is_missing |= loaded.is_empty();
            is_incomplete |= !loaded.is_empty() && !loaded.iter().any(|(_, text)| text.contains(&body));
        }
        Ok(codes(&[
            (is_missing, IssueCode::RequiredSkillMissing),
            (is_incomplete, IssueCode::SkillBodyIncomplete),
        ]))
    }

    pub(super) fn tools(&self, trace: &Trace, attempts: &[CallAttempt<'_>]) -> Vec<IssueCode> {
        let any = |is: &dyn Fn(&CallAction) -> bool| trace.calls.iter().any(|call| is(&call.action));
        let mut blocked = BTreeSet::new();
        let is_repeated = attempts.iter().any(|attempt| {
            let key = (attempt.tool, &attempt.subject);
            if attempt.status == CallStatus::Blocked {
                !blocked.insert(key)
            } else {
                blocked.contains(&key)
            }
        });
        let is_unlisted = |it: &CallAction| matches!(it, CallAction::Shell { command } if !self.allowed_shell_commands.contains(command));
        let is_forbidden =
            |it: &CallAction| matches!(it, CallAction::Skill { name } if self.forbidden_skills.contains(name));
        codes(&[
            (
                attempts.iter().any(|attempt| !self.tools.contains(attempt.tool)),
                IssueCode::ToolNotAllowed,
            ),
            (any(&is_unlisted), IssueCode::ShellCommandNotAllowed),
            (any(&is_forbidden), IssueCode::ForbiddenSkill),
            (is_repeated, IssueCode::BlockedCallRepeated),
        ])
    }

    /// The files that it names besides those of its [`crate::scope::Scope`].
    pub(super) fn paths(&self) -> impl Iterator<Item = &Text> {
        self.report_inputs
            .iter()
            .chain(self.required_skills.iter().map(|skill| &skill.path))
    }
}

fn after_front_matter(text: &str) -> &str {
    let closed = text
        .strip_prefix("---")
        .filter(|rest| rest.starts_with('\n'))
        .and_then(|rest| rest.split_once("\n---\n"));
    closed.map_or(text, |(_, body)| body)
}
