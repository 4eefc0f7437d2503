//! Whether the skills that a scope requires reached the main agent.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::without_white_space;
use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::invalid;
use crate::scope::read_coverage::ReadDeadline;
use crate::scope::{TraceFailure, TracedRun};
use crate::trace::{Call, CallAction, Observer, ResultText, Trace};

/// The skills that a run loaded, gathered as its trace goes by.
#[derive(Default)]
pub struct LoadedSkills {
    /// The text that each call of a skill brought, without white space, by the call's index.
    texts: BTreeMap<usize, String>,
}

/// A skill that must be loaded, and the file that holds its text.
#[derive(Debug, Deserialize)]
pub struct RequiredSkill {
    name: String,
    pub path: Text,
}

impl LoadedSkills {
    /// What is wrong with the loading of the `required` skills.
    pub fn failures(
        &self,
        run: &TracedRun<'_>,
        required: &[RequiredSkill],
        deadline: ReadDeadline,
    ) -> Result<Vec<TraceFailure>, Invalid> {
        let mut any_is_missing = false;
        let mut any_is_incomplete = false;
        for skill in required {
            let body = skill.body(run)?;
            let texts = self.texts_of(&skill.name, run.trace, deadline);
            if texts.is_empty() {
                any_is_missing = true;
            } else if !texts.iter().any(|text| text.contains(&body)) {
                any_is_incomplete = true;
            }
        }

        let mut failures = Vec::new();
        if any_is_missing {
            failures.push(TraceFailure::RequiredSkillMissing);
        }
        if any_is_incomplete {
            failures.push(TraceFailure::SkillBodyIncomplete);
        }
        Ok(failures)
    }

    /// What the main agent got in time from each call of that skill.
    fn texts_of(&self, skill: &str, trace: &Trace, deadline: ReadDeadline) -> Vec<&str> {
        let loads_it = |call: &Call| {
            let names_it = matches!(&call.action, CallAction::Skill { name } if name == skill);
            names_it && call.subagent.is_none() && call.succeeded() && deadline.is_met_by(call)
        };
        self.texts
            .iter()
            .filter(|(index, _)| trace.calls.get(**index).is_some_and(loads_it))
            .map(|(_, text)| text.as_str())
            .collect()
    }
}

impl Observer for LoadedSkills {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        if let Some(CallAction::Skill { .. }) = trace.calls.get(call).map(|call| &call.action) {
            let text = self.texts.entry(call).or_default();
            text.push_str(&without_white_space(output.shown));
        }
    }
}

impl RequiredSkill {
    /// The text of its file, without front matter or white space.
    fn body(&self, run: &TracedRun<'_>) -> Result<String, Invalid> {
        let Self { name, path } = self;
        let Some(file) = run.project().text(&run.project().path(path)) else {
            return Err(invalid!(
                "cannot read `{path}`, the file of the required skill `{name}`"
            ));
        };
        Ok(without_white_space(after_front_matter(file.text())))
    }
}

fn after_front_matter(text: &str) -> &str {
    if !text.starts_with("---\n") {
        return text;
    }
    match text.split_once("\n---\n") {
        Some((_, body)) => body,
        None => text,
    }
}
