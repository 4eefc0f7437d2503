//! Handoffs: one fresh, read-only agent session on some documents, judged by its trace before anything follows from it.
//!
//! Nothing here retries, widens a scope or stands in for a person's approval.

mod answer;
mod correction;
mod grant;
mod preflight;
mod registration;
mod report;
mod review;
mod selection;
mod task;

pub use correction::{Correction, Records};
pub use grant::{Authorized, Grant};
pub use preflight::{ClearedAction, Preflight, PreflightOutcome};
pub use registration::{Readback, Registration};
pub use report::{HandoffKind, HandoffProblem, HandoffProblemCode, HandoffReport, HandoffStatus};
pub use review::{HandoffCitation, HandoffFinding, HandoffReview, Round};
pub use selection::{Mention, Preview, Selected};
pub use task::{Document, HandoffAction, HandoffTask, SelectionTask};

use crate::base::error::Invalid;
use crate::base::json::{Value, json};
use crate::base::path::AbsPath;
use crate::scope::inventory::Entries;
use crate::trace::ProjectFiles;

/// All that is frozen before a session starts.
pub struct HandoffBrief {
    /// What the trace will be checked against, as `agentkit trace` takes it.
    pub scope: Value,
    pub prompt: String,
    /// For an agent that is to hand in structured output.
    pub answer_schema: Option<Value>,
}

/// What a session left behind.
pub struct SessionRecord<'a> {
    pub trace: &'a str,
    /// What went wrong with the agent's process, if anything.
    pub failure: Option<&'a str>,
    pub files: &'a dyn ProjectFiles,
    /// The project's inventory after it.
    pub after: &'a Entries,
}

impl SessionRecord<'_> {
    /// As `check-native` takes it.
    pub fn process(&self) -> Value {
        json!({"exitCode": self.failure.is_none().then_some(0), "failure": self.failure})
    }
}

/// What the trace checks made of a session.
struct Examined {
    problems: Vec<HandoffProblem>,
    session_id: Option<String>,
    /// As `agentkit trace` prints them.
    checks: Option<Value>,
}

impl Examined {
    fn unusable(session: &SessionRecord<'_>, why: Invalid) -> Self {
        Self {
            problems: vec![HandoffProblem::of_unusable(session, why)],
            session_id: None,
            checks: None,
        }
    }
}

/// One line for each document. As JSON strings, no name can pass for an instruction.
fn listed<'a>(root: &AbsPath, documents: impl IntoIterator<Item = &'a Document>) -> String {
    let lines: String = documents
        .into_iter()
        .map(|it| format!("- {}\n", Value::from(&*root.join(it))))
        .collect();
    if lines.is_empty() { "None.\n".to_owned() } else { lines }
}

#[cfg(test)]
mod tests;
