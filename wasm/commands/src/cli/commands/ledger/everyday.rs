//! The everyday writes: a few flags in place of several JSON files.

use agentkit_core::base::field::{AtLeast, NonBlank};
use agentkit_core::base::json::{self, Value};
use agentkit_core::orchestrate::ledger::{LedgerUpdate, Line, ModelChoice, Tokens, parse_report};
use agentkit_core::{invalid, require};

use super::flags::{
    ABANDON, EFFORT, KIND, MODEL, REASON, REPORT, SNAPSHOT, THE_NODE, TIER, TOKENS, TOKENS_FROM, WORKER,
};
use super::session::{self, write};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::traces::load;

pub async fn start(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (worker, choice) = (args.required::<Line>(&WORKER)?, choice(args)?);
    write(system, args, |draft| {
        draft.start(args.text(&THE_NODE)?, &worker, choice)
    })
    .await
}

pub async fn done(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (report, tokens) = (system.input(args.text(&REPORT)?, parse_report)?, tokens(system, args)?);
    write(system, args, |draft| {
        draft.deliver(args.text(&THE_NODE)?, &report, tokens)
    })
    .await
}

pub async fn recheck(system: &System<'_>, args: &Args) -> Result<Reply> {
    write(system, args, |draft| draft.recheck(args.text(&THE_NODE)?)).await
}

pub async fn fail(system: &System<'_>, args: &Args) -> Result<Reply> {
    let report: Option<Value> = args
        .get(&REPORT)
        .map(|file| system.input(file, parse_report))
        .transpose()?;
    let (reason, tokens) = (args.required::<NonBlank>(&REASON)?, tokens(system, args)?);
    write(system, args, |draft| {
        draft.fail(args.text(&THE_NODE)?, &reason, report.as_ref(), tokens)
    })
    .await
}

pub async fn retry(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (kind, worker, choice) = (args.choice(&KIND)?, args.parsed::<Line>(&WORKER)?, choice(args)?);
    for flag in [MODEL, TIER, EFFORT] {
        require!(
            worker.is_some() || !args.has(&flag),
            "{flag} needs {WORKER}; or give it to `start`"
        );
    }
    write(system, args, |draft| {
        let retry = draft.retry(args.text(&THE_NODE)?, kind)?;
        worker.map_or(Ok(()), |worker| draft.start(&retry, &worker, choice))
    })
    .await
}

pub async fn adopt(system: &System<'_>, args: &Args) -> Result<Reply> {
    let adoption = system.input(args.text(&SNAPSHOT)?, |bytes| json::decode(&json::parse(bytes)?))?;
    write(system, args, |draft| draft.adopt(&adoption)).await
}

pub async fn close(system: &System<'_>, args: &Args) -> Result<Reply> {
    require!(
        args.has(&ABANDON) == args.has(&REASON),
        "{ABANDON} and {REASON} go together"
    );
    let Some(reason) = args.parsed(&REASON)? else {
        return write(system, args, |draft| draft.close()).await;
    };
    let writer = session::lock(system, args).await?;
    let update = LedgerUpdate::abandon(writer.state(), &reason)?;
    session::commit(writer, args, &update, system.now())
}

fn choice(args: &Args) -> Result<ModelChoice> {
    Ok(ModelChoice {
        tier: args.parsed(&TIER)?,
        model: args.parsed(&MODEL)?,
        effort: args.parsed(&EFFORT)?,
    })
}

fn tokens(system: &System<'_>, args: &Args) -> Result<Option<Tokens>> {
    require!(
        !(args.has(&TOKENS) && args.has(&TOKENS_FROM)),
        "give {TOKENS} or {TOKENS_FROM}, not both"
    );
    if let Some(file) = args.get(&TOKENS_FROM) {
        let usage = load(system, file, &mut ())?.usage;
        require!(
            usage.input > 0 || usage.output > 0,
            "{file} holds no count of tokens; give {TOKENS}, or neither"
        );
        return Ok(Some(
            Tokens::split(usage.input, usage.output).map_err(|problem| problem.within(file))?,
        ));
    }
    let total = |count| {
        AtLeast::new(count)
            .map(Tokens::Total)
            .ok_or_else(|| invalid!("{TOKENS} is too large"))
    };
    Ok(args.number(&TOKENS)?.map(total).transpose()?)
}
