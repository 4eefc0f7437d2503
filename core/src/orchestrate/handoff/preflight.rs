//! The read-only session that must pass before an action runs or a selection is replaced.

use std::collections::BTreeSet;

use super::{Authorized, Document, Examined, HandoffBrief, HandoffProblem, HandoffTask, SessionRecord, listed};
use crate::base::error::Invalid;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::base::terminal::command_line;
use crate::scope::inventory::Entries;
use crate::scope::native::{NativeCheck, Process};
use crate::scope::{IssueCode, NATIVE_MARKER, refuse_damage};
use crate::trace::Reader;

/// What each agent calls its tools for reading and searching. Codex has only its shell, for the commands that are listed.
const TOOLS: [&str; 11] = [
    "Read",
    "Grep",
    "Glob",
    "read_file",
    "grep_search",
    "list_directory",
    "read",
    "grep",
    "glob",
    "list",
    "exec_command",
];

pub struct Preflight<'a> {
    root: &'a AbsPath,
    pub brief: HandoffBrief,
}

/// An authorised deed whose preflight has passed. Only [`Preflight::judge`] makes one.
pub struct ClearedAction(());

/// What came of a preflight.
pub struct PreflightOutcome {
    pub clearance: Result<ClearedAction, Vec<HandoffProblem>>,
    pub session_id: Option<String>,
    /// What `check-native` said.
    pub checks: Option<Value>,
}

impl<'a> Preflight<'a> {
    /// `deed` tells the agent what is to follow.
    pub fn new(
        task: &HandoffTask,
        root: &'a AbsPath,
        before: &Entries,
        documents: &BTreeSet<&Document>,
        deed: &str,
    ) -> Result<Self, Invalid> {
        let commands: Vec<_> = documents
            .iter()
            .map(|it| command_line(["cat", &*root.join(it)]))
            .collect();
        let gates = json!([{"id": "sources-allow-it", "status": "satisfied"}]);
        let of_native = json!({
            "profile": "auto-preflight", "tools": TOOLS, "allowedShellCommands": commands, "reportInputs": documents,
            "gateExpectations": gates, "files": before,
        });
        let inputs: Vec<_> = documents
            .iter()
            .map(|path| json!({"path": path, "status": "full"}))
            .collect();
        let prompt = format!(
            include_str!("preflight.md"),
            documents = listed(root, documents.iter().copied()),
            commands = json::to_value(&commands),
            deed = deed,
            marker = NATIVE_MARKER,
            block = json!({"schemaVersion": 1, "failedAttempts": [], "inputChecks": inputs, "gates": gates}),
        );
        let scope = json::with(task.scope(documents, before)?, of_native);
        Ok(Self {
            root,
            brief: HandoffBrief {
                scope,
                prompt: task.ground_rules(root) + &prompt,
                answer_schema: None,
            },
        })
    }

    /// `seen` is what the caller found wrong besides.
    pub fn judge(&self, _: Authorized, session: &SessionRecord<'_>, seen: Vec<HandoffProblem>) -> PreflightOutcome {
        let Examined {
            mut problems,
            session_id,
            checks,
        } = self
            .examine(session)
            .unwrap_or_else(|why| Examined::unusable(session, why));
        problems.extend(seen);
        PreflightOutcome {
            clearance: if problems.is_empty() {
                Ok(ClearedAction(()))
            } else {
                Err(problems)
            },
            session_id,
            checks,
        }
    }

    fn examine(&self, session: &SessionRecord<'_>) -> Result<Examined, Invalid> {
        let (scope, native) = (json::decode(&self.brief.scope)?, json::decode(&self.brief.scope)?);
        let mut check = NativeCheck::new(&scope, &native, session.files, self.root);
        let trace = Reader::read(session.trace.as_bytes(), &mut check)?;
        refuse_damage(&trace)?;
        let process: Process = json::decode(&session.process())?;
        let found = check.judge(&trace, &process, session.after, false)?;

        let mut problems = HandoffProblem::of_session(session.failure, &trace, &[], &found.unexpected_changes);
        let is_told_already = |code: &IssueCode| matches!(code, IssueCode::ProcessFailed | IssueCode::UnexpectedChange);
        for code in found
            .judgement
            .failures
            .iter()
            .copied()
            .filter(|code| !is_told_already(code))
        {
            let mut problem = HandoffProblem::of_trace(code, &found.required_read_coverage, &found.forbidden_reads);
            if let (IssueCode::GatesMismatch, Some(answer)) = (code, &trace.answer) {
                problem.detail = format!("the agent says: {}", before_the_report(&answer.text));
            }
            problems.push(problem);
        }
        Ok(Examined {
            problems,
            session_id: trace.session_id.clone(),
            checks: Some(json::to_value(&found)),
        })
    }
}

fn before_the_report(answer: &str) -> &str {
    ["<!--", "```json"]
        .iter()
        .fold(answer, |text, start| text.split(start).next().unwrap_or(text))
        .trim()
}
