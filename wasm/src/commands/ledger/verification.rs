//! `verify run --node`: a run whose contract comes from a ledger, and whose Evidence goes back to it.
//!
//! The ledger is not locked while the run lasts. All that can be refused is rehearsed first, and checked again at the end.

use agentkit_core::contract::Contract;
use agentkit_core::evidence;
use agentkit_core::folder::Folder;
use agentkit_core::inputs::Inputs;
use agentkit_core::json::{Joined, json};
use agentkit_core::ledger::Ledger;
use agentkit_core::require;
use agentkit_core::run::Status;

use super::brief::Brief;
use super::flags::{JSON, NODE};
use super::session::{self, rehearse};
use crate::cli::{Args, Reply};
use crate::commands::verify::run::flags::{CONTRACT, RESUME};
use crate::commands::verify::run::{self, Conclusion, Delivery, Job, Plan};
use crate::failure::Result;
use crate::store::{StateFolder, Stored};
use crate::system::System;

pub async fn verify_node(system: &System<'_>, args: &Args, delivery: Delivery) -> Result<Reply> {
    require!(!args.has(&CONTRACT), "the ledger has the contract, so leave out {CONTRACT}");
    let (id, stored) = (args.text(&NODE)?, session::read_whole(system, args).await?);
    let mut job = match args.get(&RESUME) {
        Some(run) => Job::resume(system, run, args).await?,
        None => start(&stored, args, &delivery).await?,
    };
    let (run, contract) = (job.writer.state(), &job.inputs.contract);
    rehearse(&stored, |draft| {
        draft.bind_to_run(id, contract, &run.artifact_ref)?;
        match run.status {
            Status::ReviewRecorded => Ok(()),
            _ => draft.ask_review_budget(contract, &run.artifact_ref.artifact_sha, job.review_input_size()),
        }
    })?;
    job.smoke().await?;
    let conclusion = job.conclude(delivery).await?;

    let reply = run::reply(system, args, &conclusion);
    let brief = match conclusion.run.terminal {
        None => None,
        Some(_) => Some(record(system, args, &conclusion).await.map_err(|failure| {
            failure.within(format_args!("the Evidence in {} could not be recorded", conclusion.report.run_dir))
        })?),
    };
    let stdout = match brief {
        _ if args.has(&JSON) => {
            Reply::json(&Joined { first: conclusion.report, second: json!({"ledger": brief}) }).stdout
        }
        Some(brief) => reply.stdout + &brief.reply(args).stdout,
        None => reply.stdout + &format!("The ledger is unchanged. Give {NODE} {id} again when you resume.\n"),
    };
    Ok(Reply { stdout, exit: reply.exit, ..Reply::default() })
}

async fn start<'a>(stored: &Stored<'a, Ledger>, args: &Args, delivery: &Delivery) -> Result<Job<'a>> {
    let system = stored.folder.system;
    let contract: Contract = rehearse(stored, |draft| draft.contract_for(args.text(&NODE)?))?;
    let plan = Plan::from_flags(system, args, Some(contract.json().clone()), delivery).await?;
    expect_every_item_reviewed(&plan.inputs)?;
    // The size of the change is not known yet, but a refusal for any other cause need not wait for the set-up.
    rehearse(stored, |draft| draft.ask_review_budget(&contract, &plan.commit, 0))?;
    Job::start(system, plan).await
}

/// The ledger will say that each item of the contract rests on this Evidence.
fn expect_every_item_reviewed(Inputs { contract, profile }: &Inputs) -> Result<()> {
    for id in contract.acceptance.iter().map(|item| &item.contract_item_id) {
        let is_reviewed = profile.l1_review.iter().any(|item| item.contract_item_id == *id);
        require!(is_reviewed, "the profile's l1_review leaves out `{id}`, which the node answers for");
    }
    Ok(())
}

async fn record(
    system: &System<'_>,
    args: &Args,
    Conclusion { report, run, inputs, .. }: &Conclusion,
) -> Result<Brief> {
    let evidence = <dyn Folder>::json(&StateFolder { system, path: report.run_dir.clone() }, evidence::FILE)?;
    let (id, mut writer) = (args.text(&NODE)?, session::lock(system, args).await?);
    let (update, now) = session::prepare(&writer, |draft| {
        draft.bind_to_run(id, &inputs.contract, &run.artifact_ref)?;
        draft.record_evidence(id, &evidence)
    })?;
    writer.commit(&update, now)?;
    Ok(Brief::new(writer.state(), update.in_words(), args))
}
