//! `init` and `plan`: the two ways to begin a ledger.

use agentkit_core::base::id::Id;
use agentkit_core::base::terminal::some_of;
use agentkit_core::orchestrate::ledger::LedgerPlan;
use agentkit_core::orchestrate::ledger::plan::Playbook;
use agentkit_core::protocol::contract::Contract;

use super::style::LedgerStyle;
use crate::cli::flags::ledger::AnswerInJsonFlag;
use crate::cli::flags::{AllowRepositoryStateFlag, json_word};
use crate::cli::render::ledger::LedgerBrief;
use crate::cli::{Command, Reply};
use crate::failure::{Result, fail};
use crate::platform::system::System;
use crate::services::ledger::{self, InitRequest, NewLedgerOptions, PlanReport, PlanRequest};

/// Start an empty ledger under a sealed contract.
#[derive(clap::Args)]
pub struct Init<S: LedgerStyle> {
    /// The sealed Task Contract.
    #[arg(long, value_name = "FILE")]
    contract: String,

    #[command(flatten)]
    new_ledger: NewLedgerFlags,

    #[command(flatten)]
    json: S::JsonFlag,
}

impl<S: LedgerStyle> Command for Init<S> {
    const NAME: &str = "init";
    const EXAMPLE: &str = "--contract contract.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let request = InitRequest {
            contract: Contract::parse(system.input_object(&self.contract)?)?,
            options: self.new_ledger.into_options(),
        };
        let created = ledger::init(system, request).await?;
        S::finish_init(system, created, &self.json).await
    }
}

/// Make a contract, a ledger and its graph from one file, or print such a file to edit.
#[derive(clap::Args)]
pub struct Plan {
    /// The plan, in TOML or JSON; `-` is stdin.
    #[arg(value_name = "FILE")]
    file: Option<String>,

    /// Print a plan to edit: migration, audit, research or docs.
    #[arg(long, value_name = "NAME", value_parser = json_word::<Playbook>)]
    playbook: Option<Playbook>,

    /// Check the plan, and make nothing.
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    new_ledger: NewLedgerFlags,

    #[command(flatten)]
    json: AnswerInJsonFlag,
}

impl Command for Plan {
    const NAME: &str = "plan";
    const EXAMPLE: &str = "plan.toml";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let file = match (self.file, self.playbook) {
            (Some(file), None) => file,
            (None, Some(playbook)) => return Ok(Reply::text(playbook.text())),
            _ => fail!(
                InvalidInput,
                "give either a plan's FILE, or --playbook NAME to print one"
            ),
        };
        let request = PlanRequest {
            plan: system.input(&file, LedgerPlan::parse)?,
            plan_name: file,
            is_dry_run: self.dry_run,
            options: self.new_ledger.into_options(),
        };
        let report = ledger::plan(system, request).await?;
        Ok(plan_brief(report).reply(self.json.is_given))
    }
}

fn plan_brief(report: PlanReport) -> LedgerBrief {
    let ledger = &report.ledger;
    let size = format!("nodes: {}, edges: {}", ledger.nodes.len(), ledger.edges.len());
    let mut brief = LedgerBrief::new(ledger, vec![size]);
    if !report.unassigned_items.is_empty() {
        let items = some_of(&report.unassigned_items);
        brief.notes.push(format!("No node answers for {items}"));
    }

    match report.dir {
        Some(dir) => brief.announce(dir, report.default_obstacle),
        None => {
            brief.revision = None;
            brief.notes.push("The plan is sound, and nothing was made".to_owned());
        }
    }
    brief
}

#[derive(clap::Args)]
struct NewLedgerFlags {
    /// Where ledgers are kept [default: ~/.local/state/agentkit/orchestrate].
    #[arg(long, value_name = "DIR")]
    state_root: Option<String>,

    /// The new ledger's id [default: a random one].
    #[arg(long, value_name = "ID")]
    ledger_id: Option<Id>,

    #[command(flatten)]
    allow_repository_state: AllowRepositoryStateFlag,
}

impl NewLedgerFlags {
    fn into_options(self) -> NewLedgerOptions {
        NewLedgerOptions {
            state_root: self.state_root,
            ledger_id: self.ledger_id,
            allow_repository_state: self.allow_repository_state.is_given,
        }
    }
}
