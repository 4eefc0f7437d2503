//! The forms in which a failure is printed. Each tool has its own form; the messages are the same everywhere.

use agentkit_core::base::json::json;
use agentkit_core::base::terminal::printable;

use super::Reply;
use crate::failure::{ErrorKind, Failure};

/// Turns a failure into a reply. The second argument is the whole command line.
pub type ErrorFormat = fn(&Failure, &[String]) -> Reply;

/// One line of `{"error": CODE, "message": TEXT}`, with `"retryable": true` if the same command may work later.
pub fn coded(failure: &Failure, _words: &[String]) -> Reply {
    let code = failure.kind.code();
    let message = failure.to_string();
    let error = if failure.kind == ErrorKind::Busy {
        json!({"error": code, "message": message, "retryable": true})
    } else {
        json!({"error": code, "message": message})
    };
    Reply::error(&error.to_string(), exit_code(failure))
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
    Reply::error(&format!("{label}: {}", printable(&failure.to_string())), exit)
}

/// The usual exit code of a failure: 2 if the caller is at fault, and otherwise 3.
pub fn exit_code(failure: &Failure) -> u8 {
    match failure.kind {
        ErrorKind::InvalidInput | ErrorKind::Busy => 2,
        _ => 3,
    }
}
