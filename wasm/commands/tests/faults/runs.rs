//! Faults in `agentkit verify`.

use agentkit_core::base::json::{Value, json};

use crate::world::{RunWrite, WITHOUT_FAULTS, World};
use crate::{documents, tamper};

/// The folder of the run that [`INIT`] begins.
pub const RUN: &str = "/state/runs/run";
/// Begins a run on the inputs of [`documents::put_inputs`].
pub const INIT: &str = "verify init --contract /contract --profile /profile --artifact /artifact --workdir /repo \
                    --state-root /state --run-id run --isolation-assurance user_relayed";

/// How far the run has come. It must audit.
fn progress(world: &mut World) -> Value {
    if !world.exists(RUN) {
        return Value::Null;
    }
    let audit = world.ok(&format!("verify validate --run {RUN}"));
    json!([audit["revision"], audit["status"]])
}

/// Takes a run to a pass and reflects on it, doing each write through `write`.
pub fn passing_run(write: RunWrite) -> World {
    let mut world = World::new();
    documents::put_inputs(&mut world, "0");
    write(&mut world, INIT);
    write(&mut world, &format!("verify run-smoke --run {RUN}"));

    let status = |world: &mut World| world.ok(&format!("verify status --run {RUN}"));
    let nonce = status(&mut world)["review_challenge_nonce"].take();
    documents::put_review(&mut world, &nonce);
    let reviewer = "--verifier-run-id reviewer --isolation-assurance user_relayed";
    write(
        &mut world,
        &format!("verify record-review --run {RUN} --review /review {reviewer}"),
    );
    write(&mut world, &format!("verify run-final --run {RUN}"));

    documents::put_reflection_and_proposal(&mut world, RUN);
    write(
        &mut world,
        &format!("verify record-reflection --run {RUN} --input /reflection"),
    );
    let source = status(&mut world)["reflection_refs"][0]["ref"].take();
    write(
        &mut world,
        &format!("verify propose-improvement --run {RUN} --reflection {source} --input /proposal"),
    );
    world
}

#[test]
fn every_write_of_a_passing_run_survives_every_fault() {
    let mut world = passing_run(|world, line| world.survive(line, &progress));
    assert_eq!(progress(&mut world), json!([5, "terminal"]));
}

#[test]
fn prepare_run_survives_every_fault() {
    let mut world = World::new();
    documents::put_inputs(&mut world, "0");
    world.survive(&INIT.replace("init", "prepare-run"), &progress);
}

#[test]
fn no_fault_turns_a_failed_check_into_a_pass() {
    let mut world = World::new();
    documents::put_inputs(&mut world, "1");
    world.ok(INIT);
    world.survive(&format!("verify run-smoke --run {RUN}"), &progress);
    assert_eq!(
        world.ok(&format!("verify status --run {RUN}"))["terminal"]["outcome"],
        "fail"
    );
}

#[test]
fn every_changed_field_of_a_run_is_found() {
    let world = passing_run(WITHOUT_FAULTS);
    tamper::each_field(&world, RUN, &|world| {
        world.is_healthy(&format!("verify doctor --run {RUN}"))
    });
}
