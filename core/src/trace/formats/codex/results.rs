//! The texts with which Codex tells its model how a command or a patch went. They differ by version and by tool.

use std::borrow::Cow;

use serde::Deserialize;

use super::REFUSALS;
use crate::trace::event::{Field, parse};
use crate::trace::formats::text::leading_number;
use crate::trace::recorder::CallOutcome;

/// How the texts begin that tell of a failure without an exit code.
const ERRORS: &[&str] = &[
    "apply_patch verification failed",
    "apply_patch handler",
    "exec_command failed",
    "execution error",
    "failed in sandbox",
    "failed to parse function arguments",
    "command timed out",
    "exec command rejected",
    "patch rejected",
    "unsupported",
    "error",
];

/// The result of a command or a patch.
pub struct ProcessResult<'a> {
    /// What the result says of its process, if it has a heading.
    pub state: Option<ProcessState>,
    /// The text without that heading.
    pub output: Cow<'a, str>,
}

/// What the heading of a result says of its process.
#[derive(Clone, Copy)]
pub enum ProcessState {
    Exited(i32),
    /// It runs on, and the model polls it by this number.
    Running(u64),
}

/// A result in the form of JSON, or the `metadata` in it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Structured<'a> {
    #[serde(borrow)]
    output: Field<'a>,
    metadata: Field<'a>,
    exit_code: Field<'a>,
}

impl<'a> ProcessResult<'a> {
    pub fn parse(text: &'a str) -> Self {
        let without_heading = || Self {
            state: None,
            output: text.into(),
        };
        Self::from_json(text)
            .or_else(|| Self::from_heading(text))
            .unwrap_or_else(without_heading)
    }

    fn from_json(text: &'a str) -> Option<Self> {
        if !text.starts_with('{') {
            return None;
        }
        let result: Structured = parse(text)?;
        let code = result.metadata.object::<Structured>().exit_code.number()?;
        Some(Self {
            state: Some(ProcessState::Exited(code)),
            output: result.output.text_or_empty(),
        })
    }

    fn from_heading(text: &'a str) -> Option<Self> {
        // Some versions first repeat the command, whose lines could imitate the rest of the heading.
        let after_command = text
            .strip_prefix("Command: ")
            .and_then(|rest| rest.split_once("\nChunk ID: "));
        let text = after_command.map_or(text, |(_, rest)| rest);

        let (heading, output) = text.split_once("\nOutput:")?;
        Some(Self {
            state: Some(heading.lines().find_map(ProcessState::parse)?),
            output: output.strip_prefix('\n').unwrap_or(output).into(),
        })
    }

    /// How the command or the patch ended. A text of no known form shows neither a success nor a failure.
    pub fn outcome(&self) -> CallOutcome {
        match self.state {
            Some(ProcessState::Exited(code)) => CallOutcome::Exited(code),
            Some(ProcessState::Running(_)) => CallOutcome::Running,
            None if self.output.starts_with("Success. Updated the following files:") => CallOutcome::Succeeded,
            None => match CallOutcome::from_error(&self.output, REFUSALS) {
                CallOutcome::Failed if !self.is_error() => CallOutcome::Unconfirmed,
                outcome => outcome,
            },
        }
    }

    fn is_error(&self) -> bool {
        ERRORS.iter().any(|start| self.output.starts_with(start))
    }
}

impl ProcessState {
    /// The state that a line of a heading tells of, if it does.
    fn parse(line: &str) -> Option<Self> {
        if let Some(process) = line.strip_prefix("Process running with session ID ") {
            return leading_number(process).map(Self::Running);
        }
        let code = line
            .strip_prefix("Process exited with code ")
            .or_else(|| line.strip_prefix("Exit code: "))?;
        leading_number(code).map(Self::Exited)
    }
}
