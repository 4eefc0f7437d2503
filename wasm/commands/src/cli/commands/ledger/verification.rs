//! `verify run --node`: a run whose contract comes from a ledger, and whose Evidence goes back to it.
//!
//! The ledger is not locked while the run lasts. All that can be refused is rehearsed first, and checked again at the end.

use agentkit_core::base::field::word;
use agentkit_core::base::folder::Folder;
use agentkit_core::base::json::{self, Joined, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::printable;
use agentkit_core::orchestrate::ledger::Ledger;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::contract::Contract;
use agentkit_core::protocol::evidence;
use agentkit_core::require;
use agentkit_core::verify::run::{Run, RunState};

use super::brief::{LedgerBrief, command};
use super::flags::{JSON, NODE, THE_NODE};
use super::session::{self, rehearse};
use crate::cli::commands::verify::flags::RUN;
use crate::cli::commands::verify::run::flags::{CONTRACT, RESUME};
use crate::cli::commands::verify::run::{self, Conclusion, OutputOptions, RunPlan, VerifyJob};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::store::Stored;
use crate::platform::system::System;

pub async fn verify_node(system: &System<'_>, args: &Args, delivery: OutputOptions) -> Result<Reply> {
    require!(
        !args.has(&CONTRACT),
        "the ledger has the contract, so leave out {CONTRACT}"
    );
    let (id, stored) = (args.text(&NODE)?, session::read_whole(system, args).await?);
    let mut job = match args.get(&RESUME) {
        Some(run) => VerifyJob::resume(system, run, args, &delivery).await?,
        None => start(&stored, id, args, &delivery).await?,
    };
    let (run, contract) = (job.writer.state(), &job.inputs.contract);
    rehearse(&stored, |draft| {
        draft.bind_to_run(id, &job.inputs, &run.artifact_ref)?;
        match run.status {
            RunState::ReviewRecorded => Ok(()),
            _ => draft.ask_review_budget(contract, &run.artifact_ref.artifact_sha, job.review_input_size()),
        }
    })?;
    job.smoke().await?;
    tell_the_ledger(system, args, id, job.conclude(delivery).await?).await
}

/// Records a run that is over, and adds to its report what became of the ledger.
async fn tell_the_ledger(system: &System<'_>, args: &Args, id: &str, conclusion: Conclusion) -> Result<Reply> {
    let (reply, dir) = (run::reply(system, args, &conclusion), &conclusion.report.run_dir);
    let later = printable(&command(&["ledger", "record", id, "--run", dir], args));
    let brief = if conclusion.run.terminal.is_some() {
        Some(record_run(system, args, id, dir).await)
    } else {
        None
    };
    let brief = brief
        .transpose()
        .map_err(|why| why.within(format_args!("the run is over, but `{later}` failed")))?;
    let stdout = match brief {
        _ if args.has(&JSON) => json::pretty(&Joined {
            first: conclusion.report,
            second: json!({"ledger": brief}),
        }),
        Some(brief) => reply.stdout + &brief.reply(args).stdout,
        None => {
            let advice = format!("Add {NODE} {id} to {RESUME}; or, once the run is over: {later}");
            format!("{}The ledger is unchanged. {advice}\n", reply.stdout)
        }
    };
    Ok(Reply { stdout, ..reply })
}

/// For a run that ended without the ledger's hearing of it.
pub async fn record(system: &System<'_>, args: &Args) -> Result<Reply> {
    let dir = system.resolve(args.text(&RUN)?)?;
    Ok(record_run(system, args, args.text(&THE_NODE)?, &dir).await?.reply(args))
}

async fn start<'a>(
    stored: &Stored<'a, Ledger>,
    id: &str,
    args: &Args,
    delivery: &OutputOptions,
) -> Result<VerifyJob<'a>> {
    let system = stored.folder.system;
    let contract = rehearse(stored, |draft| draft.contract_for(id))?;
    let plan = RunPlan::from_flags(system, args, Some(contract.json().clone()), delivery).await?;
    expect_the_same_project(system, &contract, &plan.base).await?;
    // The size of the change is not known yet, but a refusal for any other cause need not wait for the set-up.
    rehearse(stored, |draft| {
        draft.expect_fit_for(id, &plan.inputs)?;
        draft.ask_review_budget(&contract, &plan.commit, 0)
    })?;
    VerifyJob::start(system, plan).await
}

/// A worktree or a clone starts from a commit that the ledger's repository has, and another project does not.
async fn expect_the_same_project(system: &System<'_>, contract: &Contract, base: &ObjectId) -> Result<()> {
    let Ok(repository) = contract.environment.repository.parse::<AbsPath>() else {
        return Ok(());
    };
    let Ok(git) = Git::discover(system, &repository).await else {
        return Ok(());
    };
    git.commit(base)
        .await
        .map(drop)
        .map_err(|failure| failure.within("the base must be in the ledger's repository"))
}

async fn record_run(system: &System<'_>, args: &Args, id: &str, dir: &AbsPath) -> Result<LedgerBrief> {
    let stored = Stored::<Run>::read(system, dir)?;
    let run = stored.state();
    require!(
        run.terminal.is_some(),
        "run {} is {}, so it has no Evidence",
        run.run_id,
        word(&run.status)
    );
    run.audit(&stored.folder)?;
    let (inputs, evidence) = (
        run.inputs(&stored.folder)?,
        <dyn Folder>::json(&stored.folder, evidence::FILE)?,
    );
    expect_the_same_project(system, &inputs.contract, &run.artifact_ref.base_sha).await?;
    let mut writer = session::lock(system, args).await?;
    let (update, now) = session::prepare(&writer, |draft| draft.record_evidence(id, &inputs, &evidence))?;
    session::commit_briefly(&mut writer, args, &update, now)
}
