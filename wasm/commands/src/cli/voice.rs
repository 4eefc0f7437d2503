//! The shapes that a failure takes. Only these belong to a tool; the messages are the same everywhere.

use agentkit_core::base::json;
use agentkit_core::base::terminal::printable;

use super::Reply;
use crate::failure::{ErrorKind, Failure};

/// Turns a failure of the command line `words` into a reply.
pub type ErrorFormat = fn(&Failure, &[String]) -> Reply;

/// One line of `{"error": CODE, "message": TEXT}`.
pub fn coded(failure: &Failure, _words: &[String]) -> Reply {
    Reply::error(&json::to_value(failure).to_string(), exit_code(failure))
}

/// A line for a person, or [`coded`] if `--json` was asked for.
pub fn for_people(failure: &Failure, words: &[String]) -> Reply {
    if words.iter().any(|word| word == "--json") {
        return coded(failure, words);
    }
    line("error", failure, exit_code(failure))
}

/// One line of `LABEL: MESSAGE`.
pub fn line(label: &str, failure: &Failure, exit: u8) -> Reply {
    Reply::error(&format!("{label}: {}", printable(&failure.message)), exit)
}

pub fn exit_code(failure: &Failure) -> u8 {
    if failure.code == ErrorKind::InvalidInput { 2 } else { 3 }
}
