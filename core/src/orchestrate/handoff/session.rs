//! One session of an agent: what it is given, what it leaves behind, and what can be wrong with any session.

use super::problem::{HandoffProblem, HandoffProblemCode};
use crate::base::error::Invalid;
use crate::base::json::{Value, json};
use crate::base::path::AbsPath;
use crate::scope::TraceFailure;
use crate::scope::inventory::Entries;
use crate::trace::Trace;

/// All that is frozen before a session starts.
pub struct HandoffBrief {
    /// What the trace will be checked against, as `agentkit trace` takes it.
    pub scope: Value,
    pub prompt: String,
    /// The schema of the answer, for an agent that is to hand in structured output.
    pub answer_schema: Option<Value>,
}

/// What a session left behind.
pub struct HandoffSession {
    pub trace: String,
    /// What went wrong with the agent's process, if anything.
    pub failure: Option<String>,
    /// The project's inventory after the session.
    pub inventory: Entries,
    /// The files that had to stay as they were while the agent ran, and did not.
    pub changed_inputs: Vec<AbsPath>,
}

/// What the trace checks made of a session.
pub(super) struct SessionVerdict {
    pub problems: Vec<HandoffProblem>,
    pub session_id: Option<String>,
    /// The checks, as `agentkit trace` prints them.
    pub checks: Option<Value>,
}

impl HandoffSession {
    /// How the agent's process ended, as `trace check-native` takes it.
    pub fn process(&self) -> Value {
        let exit_code = if self.failure.is_none() { Some(0) } else { None };
        json!({"exitCode": exit_code, "failure": self.failure})
    }

    /// What is wrong with a session whatever it was for: its process, its id, and the paths that it left `changed`.
    pub(super) fn problems(
        &self,
        trace: &Trace,
        earlier_sessions: &[String],
        changed: &[String],
    ) -> Vec<HandoffProblem> {
        let mut problems = Vec::new();
        if let Some(failure) = &self.failure {
            problems.push(HandoffProblem::new(HandoffProblemCode::ProcessFailed, failure));
        }

        let id = trace.session_id.clone().unwrap_or_default();
        if id.is_empty() {
            problems.push(HandoffProblem::new(
                HandoffProblemCode::SessionNotFresh,
                "the trace names no session",
            ));
        } else if earlier_sessions.contains(&id) {
            let detail = format!("{id} is the session of an earlier round");
            problems.push(HandoffProblem::new(HandoffProblemCode::SessionNotFresh, detail));
        }

        problems.extend(HandoffProblem::unexpected_changes(changed, "while the agent ran"));
        problems
    }

    /// One problem for each input that changed.
    pub(super) fn input_problems(&self) -> Vec<HandoffProblem> {
        let problem = |path| {
            HandoffProblem::new(
                HandoffProblemCode::InputChanged,
                format!("{path} changed while the agent ran"),
            )
        };
        self.changed_inputs.iter().map(problem).collect()
    }

    /// The verdict on a trace that cannot be judged. If the agent's process failed, that is the better explanation.
    pub(super) fn unusable(&self, reason: &Invalid) -> SessionVerdict {
        let problem = match &self.failure {
            Some(failure) => HandoffProblem::new(HandoffProblemCode::ProcessFailed, failure),
            None => HandoffProblem::from_failure(TraceFailure::InvalidOrUnsupportedEvidence, reason),
        };
        SessionVerdict {
            problems: vec![problem],
            session_id: None,
            checks: None,
        }
    }
}
