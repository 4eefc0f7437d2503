//! What an exit status says of the steps that led to it.

use std::collections::BTreeMap;

/// Past this many variables that hold a status, no more are followed.
const MAX_VARIABLES: usize = 16;

/// The exit status of a part of a script. Steps are given by their indexes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepStatus {
    /// The steps that ran and succeeded if the status is 0.
    pub proven: Vec<usize>,
    /// The steps that may have made it another number.
    pub suspects: Vec<usize>,
}

/// The statuses that a shell can put into a word.
#[derive(Clone, Default)]
pub struct StatusParameters {
    /// `$?`
    pub last: StepStatus,
    /// `PIPESTATUS`, which has the status of each stage of the last pipeline.
    pub stages: Vec<StepStatus>,
    /// What the likes of `rc=$?` have kept.
    variables: BTreeMap<String, StepStatus>,
}

impl StepStatus {
    /// The status of one step.
    pub fn of_step(index: usize, fallible: bool) -> Self {
        Self {
            proven: vec![index],
            suspects: if fallible { vec![index] } else { Vec::new() },
        }
    }

    pub fn can_fail(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// Makes it the status that is 0 only if `other` is too.
    pub fn add(&mut self, other: &Self) {
        self.proven.extend(&other.proven);
        self.suspects.extend(&other.suspects);
    }

    /// The same status, where the steps may not have run at all.
    pub fn unproven(&self) -> Self {
        Self {
            proven: Vec::new(),
            suspects: self.suspects.clone(),
        }
    }
}

impl StatusParameters {
    /// The status whose name `text` starts with, and the rest of the text. `text` is what follows a `$`.
    pub fn split_parameter<'a>(&self, text: &'a str) -> Option<(&StepStatus, &'a str)> {
        let (name, rest) = match text.strip_prefix('{') {
            Some(inside) => inside.split_once('}')?,
            None if text.starts_with('?') => text.split_at_checked(1)?,
            None if text.starts_with("pipestatus[") => text.split_at_checked(text.find(']')? + 1)?,
            None => {
                let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                text.split_at_checked(end.unwrap_or(text.len()))?
            }
        };
        Some((self.named(name)?, rest))
    }

    /// The status that a whole word expands to.
    pub fn in_word(&self, word: &str) -> Option<&StepStatus> {
        let (status, rest) = self.split_parameter(word.strip_prefix('$')?)?;
        rest.is_empty().then_some(status)
    }

    /// Follows an assignment such as `rc=$?`. After one that may not have run, the variable is not known.
    pub fn assign(&mut self, assignment: &str, surely_runs: bool) {
        let Some((name, value)) = assignment.split_once('=') else {
            return;
        };
        match self.in_word(value).cloned() {
            Some(status) if surely_runs && self.variables.len() < MAX_VARIABLES => {
                self.variables.insert(name.to_owned(), status);
            }
            _ => {
                self.variables.remove(name);
            }
        }
    }

    fn named(&self, name: &str) -> Option<&StepStatus> {
        let Some((array, index)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) else {
            return match name {
                "?" => Some(&self.last),
                "PIPESTATUS" => self.stages.first(),
                _ => self.variables.get(name),
            };
        };
        let index: usize = index.parse().ok()?;
        match array {
            "PIPESTATUS" => self.stages.get(index),
            // This is zsh's, which counts from 1.
            "pipestatus" => self.stages.get(index.checked_sub(1)?),
            _ => None,
        }
    }
}
