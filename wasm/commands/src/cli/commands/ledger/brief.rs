//! The one line with which `agentkit ledger` answers a write, and the commands that it suggests.

use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::{command_line, printable, some_of};
use agentkit_core::orchestrate::ledger::{Ledger, Node, NodeState, TaskStep};
use serde::Serialize;

use super::flags::{JSON, LEDGER, NODE, THE_NODE};
use crate::cli::{Args, Reply};

#[derive(Serialize)]
pub struct LedgerBrief {
    /// Of a new ledger.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<AbsPath>,
    /// `None` in a dry run.
    pub revision: Option<u64>,
    pub changed: Vec<String>,
    /// The command that the node which was named needs next.
    pub needs: Option<String>,
    pub ready: Vec<String>,
    pub completion_ready: bool,
    pub notes: Vec<String>,
}

impl LedgerBrief {
    pub fn new(ledger: &Ledger, changed: Vec<String>, args: &Args) -> Self {
        let node = args
            .get(&THE_NODE)
            .or(args.get(&NODE))
            .and_then(|id| ledger.nodes.get(id));
        let task = node.filter(|node| matches!(node.state, NodeState::AwaitingVerification | NodeState::Failed));
        let task = task.and_then(|node| ledger.task_of(node).filter(|task| task.current.node_id == node.node_id));
        let completion_ready = ledger.summary().completion_ready;
        let mut notes = Vec::new();
        notes.extend(
            task.as_ref()
                .filter(|it| it.step == TaskStep::Escalate)
                .map(|_| "No attempt is left".to_owned()),
        );
        notes.extend((completion_ready && ledger.lifecycle.is_none()).then(|| "All required work is done".to_owned()));
        Self {
            ledger: None,
            revision: Some(ledger.revision),
            changed,
            needs: task.and_then(|task| command_for(task.current, &task.step, args)),
            ready: ledger.ready().iter().map(|node| node.node_id.to_string()).collect(),
            completion_ready,
            notes,
        }
    }

    pub fn reply(self, args: &Args) -> Reply {
        if args.has(&JSON) {
            return Reply::text(format!("{}\n", json::to_value(&self)));
        }
        let revision = self
            .revision
            .map_or_else(|| "Dry run".to_owned(), |revision| format!("Revision {revision}"));
        let mut sentences = vec![format!("{revision}: {}", some_of(&self.changed))];
        sentences.extend((!self.ready.is_empty()).then(|| format!("Ready: {}", some_of(&self.ready))));
        sentences.extend(self.notes);
        sentences.extend(self.needs.map(|command| format!("It needs: {command}")));
        sentences.extend(self.ledger.map(|dir| format!("Ledger: {dir}")));
        Reply::text(printable(&sentences.join(". ")).replace('\n', " ") + "\n")
    }
}

/// The command that takes `node` through `step`, with capitals for what the caller must fill in.
pub fn command_for(node: &Node, step: &TaskStep, args: &Args) -> Option<String> {
    let id: &str = &node.node_id;
    let words = match step {
        TaskStep::Start => vec!["ledger", "start", id, "--worker", "NAME"],
        TaskStep::Deliver => vec!["ledger", "done", id, "--report", "FILE"],
        TaskStep::Recheck => vec!["ledger", "recheck", id],
        TaskStep::Verify => vec!["verify", "run", "--node", id, "--check", "CMD", "--reviewer", "NAME"],
        TaskStep::Retry => vec!["ledger", "retry", id, "--kind", "KIND"],
        TaskStep::Wait(_) | TaskStep::Escalate | TaskStep::Nothing => return None,
    };
    Some(command(&words, args))
}

/// A command for the same ledger as this one.
pub fn command(words: &[&str], args: &Args) -> String {
    let ledger = args.get(&LEDGER).into_iter().flat_map(|ledger| ["--ledger", ledger]);
    format!("agentkit {}", command_line(words.iter().copied().chain(ledger)))
}
