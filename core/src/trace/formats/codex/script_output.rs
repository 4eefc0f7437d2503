//! What the output of a script in code mode says of its call.

use std::borrow::Cow;

use serde::Deserialize;

use super::REFUSALS;
use super::script_source::FieldLabels;
use crate::trace::event::{Field, parse};
use crate::trace::formats::text::leading_number;
use crate::trace::recorder::CallOutcome;

/// The result of a call, as a script printed it.
pub struct PrintedResult {
    pub outcome: CallOutcome,
    pub text: String,
    /// How the model can get more of it, if it runs on.
    pub handle: Option<Handle>,
}

/// The value of `exec_command`, as a script prints it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct CommandValue<'a> {
    #[serde(borrow)]
    output: Field<'a>,
    exit_code: Field<'a>,
    session_id: Field<'a>,
}

/// What the model names to get more of a result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Handle {
    /// A script that runs on, which it waits for.
    Cell(u64),
    /// A command that runs on, which it polls.
    Process(u64),
}

impl PrintedResult {
    pub fn unknown() -> Self {
        Self {
            outcome: CallOutcome::Unconfirmed,
            text: String::new(),
            handle: None,
        }
    }

    /// The result of the call in a script that has not ended, if the heading among its `texts` says so.
    pub fn of_running_script(texts: &[Cow<'_, str>]) -> Option<Self> {
        let cell = texts.first()?.strip_prefix("Script running with cell ID ")?;
        Some(Self {
            outcome: CallOutcome::Running,
            handle: Some(Handle::Cell(leading_number(cell)?)),
            ..Self::unknown()
        })
    }

    /// The result of a script's only call, from the results that each of its texts gives.
    pub fn joined(parts: Vec<Self>) -> Self {
        let mut joined = Self::unknown();
        for part in parts {
            if !joined.text.is_empty() && !joined.text.ends_with('\n') {
                joined.text.push('\n');
            }
            joined.text += &part.text;
            if part.outcome == CallOutcome::Unconfirmed {
                continue;
            }
            // A loop has made the call several times.
            if joined.outcome != CallOutcome::Unconfirmed {
                return Self::unknown();
            }
            joined.outcome = part.outcome;
            joined.handle = part.handle;
        }
        joined
    }

    /// What a text such as `EXIT=1` or `SESSION_ID=7` says, if the script prints a field under that label.
    pub fn of_labelled_field(text: &str, labels: &FieldLabels) -> Option<Self> {
        let after = |label: &Option<String>| text.trim().strip_prefix(label.as_deref()?);
        if let Some(code) = after(&labels.exit_code).and_then(|code| code.parse().ok()) {
            return Some(Self {
                outcome: CallOutcome::Exited(code),
                ..Self::unknown()
            });
        }
        Some(Self {
            outcome: CallOutcome::Running,
            handle: Some(Handle::Process(after(&labels.session_id)?.parse().ok()?)),
            ..Self::unknown()
        })
    }

    /// What one text of a script's output says of a call.
    pub fn parse(text: &str, script_outcome: CallOutcome) -> Self {
        let value: CommandValue = parse(text).unwrap_or_default();
        let is_script_error = script_outcome == CallOutcome::Failed && text.starts_with("Script error:");
        let outcome = match value.exit_code.number() {
            Some(code) => CallOutcome::Exited(code),
            None if value.session_id.is_present() => CallOutcome::Running,
            None if is_script_error => CallOutcome::from_error(text, REFUSALS),
            None => CallOutcome::Unconfirmed,
        };
        let is_a_value = value.exit_code.is_present() || value.session_id.is_present();
        let bare_text = || if is_a_value { String::new() } else { text.to_owned() };
        Self {
            outcome,
            text: value.output.string().unwrap_or_else(bare_text),
            handle: value.session_id.number().map(Handle::Process),
        }
    }
}
