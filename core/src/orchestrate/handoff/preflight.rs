//! The read-only session that must pass before an action runs or a selection is replaced.

use std::collections::BTreeSet;

use super::authorization::Authorized;
use super::problem::HandoffProblem;
use super::selection::SelectionPreview;
use super::session::{HandoffBrief, HandoffSession, SessionVerdict};
use super::task::{DocumentPath, FrozenTask, HandoffAction};
use crate::base::error::Invalid;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::base::terminal::command_line;
use crate::scope::native::NativeCheck;
use crate::scope::{NATIVE_MARKER, ReportBlock, TraceFailure, refuse_damage};
use crate::trace::{ProjectFiles, Reader};

/// What each agent calls its tools for reading and searching. Codex has only its shell, for the listed commands.
const READ_ONLY_TOOLS: &[&str] = &[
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

/// A session that reads the task's documents, and says whether they allow the next step.
pub struct Preflight<'a> {
    root: &'a AbsPath,
    pub brief: HandoffBrief,
}

/// The proof that a step is authorised and that its preflight has passed. Only [`Preflight::judge`] makes one.
pub struct ClearedAction(());

/// What came of a preflight.
pub struct PreflightOutcome {
    pub clearance: Result<ClearedAction, Vec<HandoffProblem>>,
    pub session_id: Option<String>,
    /// What `trace check-native` said.
    pub checks: Option<Value>,
}

impl<'a> Preflight<'a> {
    /// The preflight of the task's action.
    pub fn for_action(frozen: &'a FrozenTask, action: &HandoffAction) -> Result<Self, Invalid> {
        let next_step = format!(
            "the command {} runs, and may change {}.",
            json!(action.command),
            json!(action.writes)
        );
        Self::new(frozen, &frozen.task.documents(), &next_step)
    }

    /// The preflight of a new selection.
    pub fn for_selection(frozen: &'a FrozenTask, preview: &SelectionPreview) -> Result<Self, Invalid> {
        let next_step = format!("{} comes to select {}.", json!(preview.file), preview.content());
        Self::new(frozen, &preview.documents_to_read(&frozen.task), &next_step)
    }

    /// Judges the session that was given this brief.
    pub fn judge(&self, _: Authorized, session: &HandoffSession, files: &dyn ProjectFiles) -> PreflightOutcome {
        let verdict = self
            .check_trace(session, files)
            .unwrap_or_else(|reason| session.unusable(&reason));
        let problems = [verdict.problems, session.input_problems()].concat();
        let clearance = if problems.is_empty() {
            Ok(ClearedAction(()))
        } else {
            Err(problems)
        };
        PreflightOutcome {
            clearance,
            session_id: verdict.session_id,
            checks: verdict.checks,
        }
    }

    fn new(frozen: &'a FrozenTask, documents: &BTreeSet<&DocumentPath>, next_step: &str) -> Result<Self, Invalid> {
        let read_command = |document: &&DocumentPath| command_line(["cat", &*frozen.root.join(document)]);
        let commands: Vec<String> = documents.iter().map(read_command).collect();
        let gates = json!([{"id": "sources-allow-it", "status": "satisfied"}]);
        let native_keys = json!({
            "profile": "auto-preflight",
            "tools": READ_ONLY_TOOLS,
            "allowedShellCommands": commands,
            "reportInputs": documents,
            "gateExpectations": gates,
            "files": frozen.inventory,
        });
        let scope = json::with(frozen.read_scope(documents)?, native_keys);

        let inputs: Value = documents
            .iter()
            .map(|path| json!({"path": path, "status": "full"}))
            .collect();
        let request = format!(
            include_str!("preflight.md"),
            documents = frozen.list_for_prompt(documents.iter().copied()),
            commands = json!(commands),
            next_step = next_step,
            marker = NATIVE_MARKER,
            block = json!({"schemaVersion": 1, "failedAttempts": [], "inputChecks": inputs, "gates": gates}),
        );

        let brief = HandoffBrief {
            scope,
            prompt: frozen.ground_rules() + &request,
            answer_schema: None,
        };
        Ok(Self {
            root: &frozen.root,
            brief,
        })
    }

    fn check_trace(&self, session: &HandoffSession, files: &dyn ProjectFiles) -> Result<SessionVerdict, Invalid> {
        let read_scope = json::decode(&self.brief.scope)?;
        let native_scope = json::decode(&self.brief.scope)?;
        let mut check = NativeCheck::new(&read_scope, &native_scope, files, self.root);
        let trace = Reader::read(session.trace.as_bytes(), &mut check)?;
        refuse_damage(&trace)?;
        let process = json::decode(&session.process())?;
        let execution = check.judge(&trace, &process, &session.inventory, ReportBlock::Required)?;

        let mut problems = session.problems(&trace, &[], &execution.unexpected_changes);
        for &failure in &execution.report.failures {
            problems.push(match (failure, &trace.answer) {
                // The session's own problems have these already, with their details.
                (TraceFailure::ProcessFailed | TraceFailure::UnexpectedChange, _) => continue,
                (TraceFailure::GatesMismatch, Some(answer)) => {
                    let detail = format!("the agent says: {}", before_the_report(&answer.text));
                    HandoffProblem::from_failure(failure, detail)
                }
                _ => HandoffProblem::with_paths(failure, &execution.required_read_coverage, &execution.forbidden_reads),
            });
        }

        Ok(SessionVerdict {
            problems,
            session_id: trace.session_id,
            checks: Some(json::to_value(&execution)),
        })
    }
}

/// An answer up to its first marker or `json` block.
fn before_the_report(answer: &str) -> &str {
    let mut prose = answer;
    for opening in ["<!--", "```json"] {
        if let Some((before, _)) = prose.split_once(opening) {
            prose = before;
        }
    }
    prose.trim()
}
