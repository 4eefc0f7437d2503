//! The one line with which `agentkit ledger` answers a write, and the commands that it suggests.

use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::{command_line, printable, some_of};
use agentkit_core::orchestrate::ledger::{Ledger, NodeId, TaskStep};
use serde::Serialize;

use crate::cli::Reply;
use crate::cli::flags::ledger::LedgerWriteFlags;
use crate::services::ledger::{DefaultObstacle, WriteReport};

/// A short account of a write: what changed, and what can be done next. Its fields are the keys of `--json`.
#[derive(Serialize)]
pub struct LedgerBrief {
    /// The ledger's folder, if the ledger is new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<AbsPath>,
    /// The revision after the write. A dry run has none.
    pub revision: Option<u64>,
    /// Each change, in a few words.
    pub changed: Vec<String>,
    /// The command that the node which was named needs next.
    pub needs: Option<String>,
    /// The nodes that can start now.
    pub ready: Vec<String>,
    pub completion_ready: bool,
    pub notes: Vec<String>,
}

impl LedgerBrief {
    /// The brief of changes that are about no node in particular.
    pub fn new(ledger: &Ledger, changed: Vec<String>) -> Self {
        let completion_ready = ledger.is_complete();
        let mut notes = Vec::new();
        if completion_ready && ledger.is_open() {
            notes.push("All required work is done".to_owned());
        }
        Self {
            ledger: None,
            revision: Some(ledger.revision),
            changed,
            needs: None,
            ready: ledger.ready().iter().map(|node| node.node_id.to_string()).collect(),
            completion_ready,
            notes,
        }
    }

    /// The brief of a write that may be about one `node`. `named` is the value of `--ledger`, if that was given.
    pub fn of_write(report: &WriteReport, node: Option<&NodeId>, named: Option<&str>) -> Self {
        let mut brief = Self::new(&report.ledger, report.changes.clone());
        if let Some(node) = node
            && let Some(step) = report.ledger.follow_up(node)
        {
            brief.needs = command_for_step(node, &step, named);
            if step == TaskStep::Escalate {
                brief.notes.insert(0, "No attempt is left".to_owned());
            }
        }
        brief
    }

    /// Adds a new ledger's folder, and says if later commands must name it.
    pub fn announce(&mut self, dir: AbsPath, obstacle: Option<DefaultObstacle>) {
        self.ledger = Some(dir);
        let reason = match obstacle {
            None => return,
            Some(DefaultObstacle::VariableIsSet) => "AGENTKIT_LEDGER is set".to_owned(),
            Some(DefaultObstacle::AnotherIsOpen) => "another is open here".to_owned(),
            Some(DefaultObstacle::NotRemembered(failure)) => failure.to_string(),
        };
        self.notes.push(format!("Name it with --ledger from now on: {reason}"));
    }

    /// One line of JSON if `as_json`, and otherwise one line of words.
    pub fn reply(&self, as_json: bool) -> Reply {
        if as_json {
            return Reply::text(format!("{}\n", json::to_value(self)));
        }
        Reply::text(self.line())
    }

    /// The brief as one line of words, with its line end.
    pub fn line(&self) -> String {
        let changed = some_of(&self.changed);
        let mut sentences = vec![match self.revision {
            Some(revision) => format!("Revision {revision}: {changed}"),
            None => format!("Dry run: {changed}"),
        }];
        if !self.ready.is_empty() {
            sentences.push(format!("Ready: {}", some_of(&self.ready)));
        }
        sentences.extend_from_slice(&self.notes);
        if let Some(command) = &self.needs {
            sentences.push(format!("It needs: {command}"));
        }
        if let Some(dir) = &self.ledger {
            sentences.push(format!("Ledger: {dir}"));
        }
        printable(&sentences.join(". ")).replace('\n', " ") + "\n"
    }
}

/// The answer to an everyday write that may be about one `node`.
pub fn write_reply(report: &WriteReport, node: Option<&NodeId>, flags: &LedgerWriteFlags) -> Reply {
    LedgerBrief::of_write(report, node, flags.ledger.named()).reply(flags.json.is_given)
}

/// The command that takes a node through `step`, with capitals for what the caller must fill in.
pub fn command_for_step(node: &NodeId, step: &TaskStep, named: Option<&str>) -> Option<String> {
    let id: &str = node;
    let words: &[&str] = match step {
        TaskStep::Start => &["ledger", "start", id, "--worker", "NAME"],
        TaskStep::Deliver => &["ledger", "done", id, "--report", "FILE"],
        TaskStep::Recheck => &["ledger", "recheck", id],
        TaskStep::Verify => &["verify", "run", "--node", id, "--check", "CMD", "--reviewer", "NAME"],
        TaskStep::Retry => &["ledger", "retry", id, "--kind", "KIND"],
        TaskStep::Wait(_) | TaskStep::Escalate | TaskStep::Nothing => return None,
    };
    Some(suggested_command(words, named))
}

/// A whole command line of these `words`. It names the ledger if the user `named` it.
pub fn suggested_command(words: &[&str], named: Option<&str>) -> String {
    let mut words = words.to_vec();
    if let Some(dir) = named {
        words.extend(["--ledger", dir]);
    }
    format!("agentkit {}", command_line(words))
}
