//! Faults in the ledger.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::{Value, json};

use crate::world::{RunWrite, WITHOUT_FAULTS, World};
use crate::{documents, tamper};

/// The folder of the ledger under test.
pub const LEDGER: &str = "/state/ledgers/job";
/// Begins that ledger from `/plan`.
pub const PLAN: &str = "ledger plan /plan --state-root /state --ledger-id job";

/// A machine with `/plan`, which has one node for each kind of gate.
pub fn with_a_plan() -> World {
    let mut world = World::new();
    let node = |id, role, verification, after: &[&str]| {
        json!({
            "id": id, "objective": "Do it", "role": role, "verification": verification, "after": after,
        })
    };
    let nodes = [
        node("a", "scout", "not_applicable", &[]),
        node("b", "worker", "worker_self_check", &["a"]),
        node("c", "worker", "controller_recheck", &[]),
        node("d", "worker", "independent_evidence", &[]),
    ];
    world.put_json(
        "/plan",
        &json!({"objective": "Add", "repository": "none", "acceptance": {"adds": "4"}, "nodes": nodes}),
    );
    world.put("/report", b"Done");
    world.put_json(
        "/snapshot",
        &json!({"nodes": [{"id": "b", "dispatch": {"worker_id": "three"}, "outputs": ["Done"]}]}),
    );
    world
}

/// The command line that runs `command` on the ledger.
pub fn on_the_ledger(command: &str) -> String {
    format!("ledger {command} --ledger {LEDGER}")
}

/// The JSON in one of the ledger's files.
pub fn stored(world: &mut World, file: &str) -> Value {
    world.json(&format!("{LEDGER}/{file}"))
}

/// How far the ledger has come. Its doctor must find nothing.
pub fn progress(world: &mut World) -> Value {
    if world.disk.get(&format!("{LEDGER}/events.ndjson")).is_err() {
        return Value::Null;
    }
    assert_eq!(world.ok(&on_the_ledger("doctor"))["findings"], json!([]));
    let status = world.ok(&on_the_ledger("status"));
    json!([
        status["revision"],
        status["summary"],
        status["edges"],
        status["attachments"].as_array().unwrap().len()
    ])
}

/// A job that uses each everyday command that writes.
fn everyday_job(write: RunWrite) -> World {
    let mut world = with_a_plan();
    write(&mut world, PLAN);
    for command in [
        "start a --worker one",
        "fail a --reason slow",
        "retry a --kind context_gap --worker two",
        "done a.2 --report /report --tokens 5",
        "done c --report /report",
        "recheck c",
        "adopt /snapshot",
        "close --abandon --reason late",
    ] {
        write(&mut world, &on_the_ledger(command));
    }
    world
}

#[test]
fn every_everyday_write_is_whole_or_absent_after_every_fault() {
    let mut world = everyday_job(|world, line| world.survive(line, &progress));
    assert_eq!(progress(&mut world)[0], 9);
}

/// A job that uses each command of the protocol that writes.
fn protocol_job(write: RunWrite) -> World {
    let mut world = World::new();
    documents::put_inputs(&mut world, "0");
    write(
        &mut world,
        "orchestrate ledger init --contract /contract --state-root /state --ledger-id job",
    );
    documents::put_reflection_and_proposal(&mut world, LEDGER);
    let verification = json!({"requirement": "worker_self_check", "provider": "none", "artifact_scope": "node_output"});
    let node = |id| json!({"node_id": id, "objective": "Do it", "verification": verification});
    for (command, input) in [
        ("add-node", node("a")),
        ("add-node", node("b")),
        ("add-edge", json!({"from": "a", "to": "b", "kind": "dependency"})),
        ("dispatch-record --node a", dispatch()),
        ("attach --node a --type report", json!({"sum": 4})),
        ("update --node a", json!({"state": "passed"})),
        ("batch-init", json!({"batch_id": "night", "loop_ids": ["one"]})),
        (
            "batch-record --batch night",
            json!({"loop_id": "one", "state": "completed"}),
        ),
        ("record-reflection", world.json("/reflection")),
    ] {
        world.put_json("/input", &input);
        write(
            &mut world,
            &format!("orchestrate {} --input /input", on_the_ledger(command)),
        );
    }
    let source = stored(&mut world, "snapshot.json")["reflection_refs"][0]["reflection_id"].take();
    write(
        &mut world,
        &format!(
            "orchestrate {} --reflection {source} --input /proposal",
            on_the_ledger("propose-improvement")
        ),
    );
    world
}

fn dispatch() -> Value {
    json!({
        "schema_version": 2, "worker_id": "one", "orchestration_mode": "full", "attempt_id": "first", "attempt": 1,
        "previous_attempt_id": null, "tier": "mid", "model": "small", "reasoning_effort": "low",
        "adjustment_action": "initial", "failure_kind": null, "failure_ref": null, "selection_reason": "It is easy",
        "config_source": ["policy.json"], "configuration_state": "persisted-config",
        "model_resolution_state": "discovered-and-validated", "capability_source": "cache",
        "capability_fingerprint": Digest::of_bytes(b"tools"), "dispatch_provenance": "explicit", "token_budget": 1000,
        "max_attempts": 2,
    })
}

#[test]
fn every_write_of_the_protocol_is_whole_or_absent_after_every_fault() {
    let mut world = protocol_job(|world, line| world.survive(line, &progress));
    assert_eq!(progress(&mut world)[0], 10);
}

#[test]
fn an_everyday_ledger_is_begun_whole_or_not_at_all() {
    let mut world = World::new();
    documents::put_inputs(&mut world, "0");
    world.survive(
        "ledger init --contract /contract --state-root /state --ledger-id job",
        &progress,
    );
}

#[test]
fn the_repair_of_a_torn_journal_survives_every_fault() {
    let mut world = with_a_plan();
    let journal = format!("{LEDGER}/events.ndjson");
    world.ok(PLAN);
    world.disk.file(&journal).unwrap().extend(b"{\"torn");
    let observe = |world: &mut World| json!([progress(world), world.read(&journal).ends_with(b"\n")]);
    world.clone().survive(&on_the_ledger("rebuild"), &observe);
    world.survive(&on_the_ledger("start a --worker one"), &progress);
}

#[test]
fn every_changed_field_of_a_ledger_is_found() {
    for world in [everyday_job(WITHOUT_FAULTS), protocol_job(WITHOUT_FAULTS)] {
        tamper::each_field(&world, LEDGER, &|world| world.is_healthy(&on_the_ledger("doctor")));
    }
}
