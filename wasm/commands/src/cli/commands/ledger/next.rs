//! `agentkit ledger next`: what can start and what waits, for the controller.

use agentkit_core::base::field::word;
use agentkit_core::base::terminal::{printable, some_of};
use agentkit_core::orchestrate::ledger::{Ledger, LedgerTask, NodeState, TaskStep};
use serde::Serialize;

use super::table::aligned_lines;
use crate::cli::flags::ledger::{AnswerInJsonFlag, LedgerFlag};
use crate::cli::render::ledger::command_for_step;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::ledger;

/// Say what can start and what waits, with the command for each.
#[derive(clap::Args)]
pub struct Next {
    #[command(flatten)]
    ledger: LedgerFlag,

    #[command(flatten)]
    json: AnswerInJsonFlag,
}

impl Command for Next {
    const NAME: &str = "next";
    const EXAMPLE: &str = "";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let named = self.ledger.named();
        let stored = ledger::read_to_continue(system, named).await?;
        let ledger = stored.state();

        let tasks = ledger.open_tasks();
        let steps = NextSteps {
            revision: ledger.revision,
            completion_ready: ledger.is_complete(),
            nodes: tasks.iter().map(|task| NextStep::new(task, named)).collect(),
        };
        if self.json.is_given {
            return Ok(Reply::json(&steps));
        }
        let rows: Vec<_> = steps.nodes.iter().map(NextStep::row).collect();
        Ok(Reply::text(aligned_lines(&rows).concat() + &last_line(ledger)))
    }
}

/// What `next --json` prints.
#[derive(Serialize)]
struct NextSteps<'a> {
    revision: u64,
    completion_ready: bool,
    nodes: Vec<NextStep<'a>>,
}

#[derive(Serialize)]
struct NextStep<'a> {
    node: &'a str,
    state: NodeState,
    objective: &'a str,
    command: Option<String>,
    #[serde(flatten)]
    step: &'a TaskStep,
}

impl<'a> NextStep<'a> {
    fn new(task: &'a LedgerTask<'_>, named: Option<&str>) -> Self {
        let node = task.current;
        Self {
            node: &node.node_id,
            state: node.state,
            objective: &node.objective,
            command: command_for_step(&node.node_id, &task.step, named),
            step: &task.step,
        }
    }

    /// The node's id, its state and what to do about it.
    fn row(&self) -> Vec<String> {
        let state = match self.step {
            TaskStep::Wait(_) => "waits".to_owned(),
            TaskStep::Start => "ready".to_owned(),
            _ => word(&self.state).replace('_', " "),
        };
        let advice = match self.step {
            TaskStep::Wait(nodes) => format!("for {}", some_of(nodes)),
            TaskStep::Escalate => "it can no longer pass: a person must decide".to_owned(),
            _ => self.command.clone().unwrap_or_default(),
        };
        vec![self.node.to_owned(), state, printable(&advice)]
    }
}

/// What there is to say of the ledger as a whole, if anything.
fn last_line(ledger: &Ledger) -> String {
    if let Some(closure) = &ledger.lifecycle {
        format!("This ledger is {}.\n", word(&closure.state))
    } else if ledger.is_complete() {
        "All required work is done. Next: `report`, then `close`.\n".to_owned()
    } else if ledger.nodes.is_empty() {
        "The ledger has no node yet.\n".to_owned()
    } else {
        String::new()
    }
}
