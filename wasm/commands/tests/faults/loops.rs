//! Faults in `agentkit loop`, under both providers.

use agentkit_core::base::json::{self, Value, json};
use agentkit_core::protocol::profile;

use crate::world::{RunWrite, WITHOUT_FAULTS, World};
use crate::{documents, runs, tamper};

const LOOP: &str = "/state/loops/loop";
const INIT: &str = "loop init --contract /contract --profile /profile --state-root /state --loop-id loop";

fn on_the_loop(command: &str) -> String {
    format!("loop {command} --loop {LOOP}")
}

/// How far the loop has come. It must audit.
fn progress(world: &mut World) -> Value {
    if !world.exists(LOOP) {
        return Value::Null;
    }
    let audit = world.ok(&on_the_loop("validate"));
    json!([audit["revision"], audit["state"]])
}

/// Opens an iteration of an embedded loop, runs its check, and has it reviewed.
fn iterate(world: &mut World, write: RunWrite) {
    write(world, &on_the_loop("record-artifact --artifact /artifact"));
    write(world, &on_the_loop("run-embedded-l0"));
    let nonce = world.ok(&on_the_loop("status"))["current_iteration"]["review_challenge_nonce"].take();
    documents::put_review(world, &nonce);
    let review = "record-embedded-review --review /review --assurance user_relayed --reviewer-run-id reviewer";
    write(world, &on_the_loop(review));
}

/// A loop that passes, is approved by a person, and is reflected on.
fn approved_loop(write: RunWrite) -> World {
    let mut world = World::new();
    documents::put_inputs(&mut world, "0");
    let gated = json::with(world.json("/profile"), json!({"human_gate": "release"}));
    world.put_json("/profile", &profile::SEAL.applied(gated));
    write(&mut world, &format!("{INIT} --provider embedded --workdir /repo"));
    iterate(&mut world, write);
    write(&mut world, &on_the_loop("human-gate --decision approved"));
    documents::put_reflection_and_proposal(&mut world, LOOP);
    write(&mut world, &on_the_loop("record-reflection --input /reflection"));
    let source = world.ok(&on_the_loop("status"))["reflection_refs"][0]["ref"].take();
    write(
        &mut world,
        &on_the_loop(&format!("propose-improvement --reflection {source} --input /proposal")),
    );
    world
}

/// A loop whose check fails, and that is stopped.
fn stopped_loop(write: RunWrite) -> World {
    let mut world = World::new();
    documents::put_inputs(&mut world, "1");
    world.ok(&format!("{INIT} --provider embedded --workdir /repo"));
    iterate(&mut world, write);
    write(&mut world, &on_the_loop("next"));
    write(&mut world, &on_the_loop("stop"));
    world
}

/// A loop whose first verify run aborts, and whose second passes.
fn loop_on_evidence(write: RunWrite) -> World {
    let mut world = runs::passing_run(WITHOUT_FAULTS);
    write(&mut world, &format!("{INIT} --provider verify-agent-output"));
    for command in [
        "record-artifact --artifact /artifact --verification-run-id first",
        "record-verification-abort --run-id first --code stale_precondition --diagnostics-ref log",
        "resume --verification-run-id run",
        &format!("record-evidence --evidence {}/evidence.json", runs::RUN),
    ] {
        write(&mut world, &on_the_loop(command));
    }
    world
}

const UNDER_EVERY_FAULT: RunWrite = |world, line| world.survive(line, &progress);

#[test]
fn every_write_of_an_embedded_loop_survives_every_fault() {
    assert_eq!(progress(&mut approved_loop(UNDER_EVERY_FAULT)), json!([6, "completed"]));
}

#[test]
fn no_fault_completes_a_loop_whose_check_fails() {
    assert_eq!(progress(&mut stopped_loop(UNDER_EVERY_FAULT)), json!([5, "stopped"]));
}

#[test]
fn every_write_of_a_loop_on_evidence_survives_every_fault() {
    assert_eq!(
        progress(&mut loop_on_evidence(UNDER_EVERY_FAULT)),
        json!([4, "completed"])
    );
}

#[test]
fn a_moved_root_is_adopted_with_its_index_or_not_at_all() {
    let mut world = loop_on_evidence(WITHOUT_FAULTS);
    world.disk.add_folders("/moved");
    world.disk.rename("/state/loops", "/moved/loops").unwrap();
    world.survive("loop adopt-root --state-root /moved", &|world| {
        let is_adopted = world.run("loop validate --loop /moved/loops/loop").exit == 0;
        let consumed = world.list("/moved/consumed");
        assert!(
            !is_adopted || world.list(&consumed[0]).len() == 1,
            "its Evidence could be used again"
        );
        is_adopted.into()
    });
}

#[test]
fn every_changed_field_of_a_loop_is_found() {
    for finish in [approved_loop, stopped_loop, loop_on_evidence] {
        let mut world = finish(WITHOUT_FAULTS);
        // Nothing rests on the report of a stop that was resumed.
        let status = world.ok(&on_the_loop("status"));
        let current = format!("{LOOP}/{}", status["convergence_report_ref"]["ref"].as_str().unwrap());
        for path in world.list(LOOP) {
            if path.contains("report") && path != current {
                world.disk.remove(&path).unwrap();
            }
        }
        tamper::each_field(&world, LOOP, &|world| world.is_healthy(&on_the_loop("doctor")));
    }
}
