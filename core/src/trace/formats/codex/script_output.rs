//! What the output of a script in code mode says of its call.

use std::borrow::Cow;

use serde::Deserialize;

use super::REFUSALS;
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
        Self {
            outcome,
            text: value.output.string().unwrap_or_else(|| text.to_owned()),
            handle: value.session_id.number().map(Handle::Process),
        }
    }
}
