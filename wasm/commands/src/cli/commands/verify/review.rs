//! `review-input`, `review-bundle` and `record-review`.

use agentkit_core::base::field::word;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::base::limit::Limit;
use agentkit_core::base::terminal::command_line;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::review::{self, Review};
use agentkit_core::verify::review::{Bundle, Instructions, ReviewInput};
use agentkit_core::verify::run::{REVIEW_FILE, ReviewProvenance, Run, RunState, RunStep};

use super::flags::{ASSURANCE, OUT, REVIEW, STDIN, VERIFIER_RUN_ID};
use super::session;
use crate::cli::{Args, Reply};
use crate::failure::{Result, fail};
use crate::platform::store::{Stored, Writer};
use crate::platform::system::System;
use crate::services::output::OutputKind;

const MAX_PIPED: Limit = Limit::mib(1, "give the review as a file, with --review");

pub async fn review_input(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args)?;
    let inputs = inputs_for_review(&stored).await?;
    Ok(Reply::json(&ReviewInput::new(stored.state(), &inputs)))
}

pub async fn review_bundle(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read(system, args)?;
    let inputs = inputs_for_review(&stored).await?;
    let bundle = bundle(&stored, &inputs);
    let text = json::pretty(&bundle);
    let Some(out) = args.get(&OUT) else {
        return Ok(Reply::text(text));
    };
    let out = system.resolve(out)?;
    OutputKind::Bundle.admit(system, &out)?;
    system.write(&out, text.as_bytes())?;
    let run_id = &stored.state().run_id;
    Ok(Reply::json(
        &json!({"out": out, "bytes": text.len(), "run_id": run_id, "contract_kind": bundle.contract_kind}),
    ))
}

async fn inputs_for_review(stored: &Stored<'_, Run>) -> Result<Inputs> {
    stored.state().expect(RunState::SmokePassed)?;
    let gate = session::approach_gate(stored);
    let inputs = stored.state().inputs(&stored.folder)?;
    gate.pass().await?;
    Ok(inputs)
}

pub fn bundle<'a>(stored: &'a Stored<'_, Run>, inputs: &'a Inputs) -> Bundle<'a> {
    let record = format!(
        "agentkit verify record-review --run {} --review REVIEW_FILE --verifier-run-id REVIEWER_ID --isolation-assurance {}",
        command_line([&*stored.folder.path]),
        word(&stored.state().planned_isolation_assurance),
    );
    let seal = "agentkit verify digest --kind review --input REVIEW_FILE";
    Bundle::new(stored.state(), inputs, &Instructions { seal, record: &record })
}

pub async fn record_review(system: &System<'_>, args: &Args) -> Result<Reply> {
    let review = match (args.get(&REVIEW), args.has(&STDIN)) {
        (Some(file), false) => system.input_object(file)?,
        (None, true) => piped_review(system)?,
        _ => fail!(InvalidInput, "give exactly one of {REVIEW} and {STDIN}"),
    };
    let mut writer = session::open(system, args).await?;
    writer.state().expect(RunState::SmokePassed)?;
    let provenance = writer
        .state()
        .admit_reviewer(args.text(&VERIFIER_RUN_ID)?.parse()?, args.choice(&ASSURANCE)?)?;
    record(&mut writer, &review, provenance).await?;
    Ok(session::reply(writer.state(), args))
}

pub async fn record(writer: &mut Writer<'_, Run>, review: &Value, provenance: ReviewProvenance) -> Result<()> {
    let gate = session::approach_gate(writer);
    let Inputs { contract, profile } = writer.state().inputs(&writer.folder)?;
    let accepted = Review::accept(review, &writer.state().bindings(), &contract);
    let attempt = gate.pass().await.and_then(|gate| {
        let accepted = accepted.map_err(|problem| problem.within("the review"))?;
        writer.folder.put_json(REVIEW_FILE, review)?;
        Ok((RunStep::review(accepted, provenance), gate))
    });
    session::conclude(writer, &profile, attempt)
}

fn piped_review(system: &System<'_>) -> Result<Value> {
    let bytes = system.open_input("-")?.read_to_end(MAX_PIPED)?;
    let review = json::parse_object(&bytes).map_err(|problem| problem.within("stdin"))?;
    Ok(if review.get(review::SEAL.0).is_some() {
        review
    } else {
        review::SEAL.applied(review)
    })
}
