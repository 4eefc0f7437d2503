//! Faults in the ledger, and random play against its gates.

use std::cell::RefCell;
use std::collections::BTreeSet;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::journal::Journal;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::orchestrate::ledger::Ledger;
use agentkit_core::protocol::evidence;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::world::{PLAINLY, World, Write};
use crate::{documents, tamper};

const LEDGER: &str = "/state/ledgers/job";
pub const PLAN: &str = "ledger plan /plan --state-root /state --ledger-id job";

fn with_a_plan() -> World {
    let mut world = World::new();
    let node = |id, role, verification, after: &[&str]| json!({"id": id, "objective": "Do it", "role": role, "verification": verification, "after": after});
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

pub fn on_the_ledger(command: &str) -> String {
    format!("ledger {command} --ledger {LEDGER}")
}

fn stored(world: &mut World, file: &str) -> Value {
    world.json(&format!("{LEDGER}/{file}"))
}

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

fn everyday_job(write: Write) -> World {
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

fn protocol_job(write: Write) -> World {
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
    let (mut world, journal) = (with_a_plan(), format!("{LEDGER}/events.ndjson"));
    world.ok(PLAN);
    world.disk.file(&journal).unwrap().extend(b"{\"torn");
    let observe = |world: &mut World| json!([progress(world), world.read(&journal).ends_with(b"\n")]);
    world.clone().survive(&on_the_ledger("rebuild"), &observe);
    world.survive(&on_the_ledger("start a --worker one"), &progress);
}

#[test]
fn every_changed_field_of_a_ledger_is_found() {
    for world in [everyday_job(PLAINLY), protocol_job(PLAINLY)] {
        tamper::each_field(&world, LEDGER, &|world| world.is_healthy(&on_the_ledger("doctor")));
    }
}

#[test]
fn no_sequence_of_commands_passes_a_node_without_its_gate() {
    let config = ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    };
    let games = prop::collection::vec((0..20_usize, 0..7_usize, 0..60_usize), 0..100);
    let gates_passed = RefCell::new(BTreeSet::new());
    let played = TestRunner::new(config).run(&games, |game| {
        let mut world = with_a_plan();
        world.ok(PLAN);
        for (command, node, variant) in game {
            gates_passed
                .borrow_mut()
                .extend(play(&mut world, command, node, variant));
        }
        assert_eq!(world.ok(&on_the_ledger("doctor"))["healthy"], true);
        Ok(())
    });
    played.unwrap();
    assert_eq!(
        gates_passed.into_inner().len(),
        4,
        "the games must get through every kind of gate"
    );
}

/// Makes one move and checks what it did. Returns the requirement of each node that it passed.
fn play(world: &mut World, command: usize, node: usize, variant: usize) -> Vec<String> {
    let before = stored(world, "snapshot.json");
    let (line, input) = choose(&before, command, ["a", "b", "c", "d", "d", "c.2", "d.2"][node], variant);
    world.put_json("/input", &input);
    let exit = world.run(&on_the_ledger(&line)).exit;
    let after = stored(world, "snapshot.json");
    let replayed = Journal::<Ledger>::read(&world.read(&format!("{LEDGER}/events.ndjson")))
        .unwrap()
        .state;
    assert_eq!(after, json::to_value(&replayed), "{line}");
    match exit {
        0 => assert_eq!(after["revision"], before["revision"].as_u64().unwrap() + 1, "{line}"),
        _ => assert_eq!((exit, &after), (2, &before), "{line}"),
    }
    let mut passed = Vec::new();
    for (id, node) in after["nodes"].as_object().unwrap() {
        let (old, new) = (&before["nodes"][id]["state"], &node["state"]);
        assert!(
            old == new || !["passed", "failed", "cancelled"].iter().any(|end| old == end),
            "{line} reopened {id}"
        );
        if new == "passed" && old != new {
            assert!(deserves_to_pass(world, &after, node), "{line} passed {node:#}");
            passed.push(node["verification_assurance"].to_string());
        }
    }
    passed
}

fn choose(ledger: &Value, command: usize, id: &str, variant: usize) -> (String, Value) {
    let pick = |words: &[&'static str]| words[variant % words.len()];
    let artifact = documents::artifact();
    let attach = |kind, value| (format!("attach --node {id} --type {kind} --input /input"), value);
    let update = |input| (format!("update --node {id} --input /input"), input);
    let plainly = |line: String| (line, Value::Null);
    match command {
        0 => plainly(format!("start {id} --worker w")),
        1 | 2 => (format!("done {id} --report /input"), json!({"take": variant})),
        3 | 4 => plainly(format!("recheck {id}")),
        5 => plainly(format!("fail {id} --reason wrong")),
        6 | 7 => plainly(format!("retry {id} --kind strategy_gap")),
        8 => (
            "add-edge --input /input".into(),
            json!({"from": pick(&["a", "b", "c", "d"]), "to": id, "kind": "barrier"}),
        ),
        9 => attach(pick(&["loop", "worktree", "report"]), json!({"take": variant})),
        10 | 11 => attach("artifact", artifact),
        12..=14 => attach(
            if variant == 0 { "report" } else { "evidence" },
            some_evidence(ledger, artifact, variant),
        ),
        15 => update(json!({"state": pick(&["pending", "running", "blocked", "awaiting_verification", "cancelled"])})),
        16 => (
            "adopt /input".into(),
            json!({"nodes": [{"node_id": id, "state": "passed"}]}),
        ),
        _ => {
            let cited = ledger["attachments"].as_array().unwrap().iter().rev().nth(variant % 4);
            update(json!({"state": "passed", "verification_ref": cited.map(|attachment| &attachment["digest"])}))
        }
    }
}

fn some_evidence(ledger: &Value, artifact: Value, variant: usize) -> Value {
    let outcome = ["pass", "fail", "pass", "undecidable", "pass", "blocked_safety"][variant % 6];
    evidence::SEAL.applied(json!({
        "schema_version": 1, "protocol_version": 1, "run_id": "run", "runtime_version": "1.0.0",
        "contract_digest": ledger["contract_digest"], "verification_profile_digest": ledger["contract_digest"],
        "artifact_ref": artifact, "terminal_outcome": outcome, "completion_scope": "verification_only",
        "stages": {
            "smoke_l0": {"passed": true}, "l1_review": {"verdict": "pass"}, "final_l0": {"passed": variant % 5 != 1},
        },
        "human_gate_required": variant % 5 == 2,
        "provenance": {
            "provider": "verify-agent-output", "verifier_run_id": "r", "verified_at": "now",
            "isolation_assurance": "user_relayed", "limitations": [],
        },
    }))
}

/// The gates once more, from the stored JSON alone.
fn deserves_to_pass(world: &mut World, ledger: &Value, node: &Value) -> bool {
    let mut load = |entries: &Value| -> Vec<(Value, Value)> {
        let entries = entries.as_array().unwrap().iter();
        entries
            .map(|entry| (entry.clone(), stored(world, entry["ref"].as_str().unwrap())))
            .collect()
    };
    let (outputs, all) = (load(&node["stable_outputs"]), load(&ledger["attachments"]));
    let cited = |kind| {
        outputs
            .iter()
            .find(|(it, _)| it["type"] == kind && it["digest"] == node["verification_ref"])
    };
    let requirement = &node["verification"]["requirement"];
    let has_proof = match requirement.as_str().unwrap() {
        "not_applicable" => outputs.iter().any(|(entry, _)| entry["type"] == "report"),
        "worker_self_check" => !outputs.is_empty(),
        "controller_recheck" => cited("report").is_some_and(|(_, record)| {
            let covered = record["stable_output_digests"].as_array().cloned().unwrap_or_default();
            outputs
                .iter()
                .all(|(it, value)| covered.contains(&it["digest"]) || value["outcome"] == "pass")
        }),
        _ => cited("evidence").is_some_and(|(_, it)| {
            let is_stopped = all
                .iter()
                .any(|(it, value)| it["type"] == "evidence" && value["terminal_outcome"] == "blocked_safety");
            let verdict = json!([
                it["terminal_outcome"],
                it["human_gate_required"],
                it["stages"]["final_l0"]["passed"]
            ]);
            verdict == json!(["pass", false, true]) && !is_stopped
        }),
    };
    let mut awaited = node["dependencies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|id| &ledger["nodes"][id.as_str().unwrap()]);
    has_proof && node["verification_assurance"] == *requirement && awaited.all(|node| is_satisfied(ledger, node))
}

fn is_satisfied(ledger: &Value, node: &Value) -> bool {
    let retries = |retry: &&Value| {
        !node["dispatch"].is_null() && retry["dispatch"]["previous_attempt_id"] == node["dispatch"]["attempt_id"]
    };
    let mut retries = ledger["nodes"].as_object().unwrap().values().filter(retries);
    node["state"] == "passed" || node["state"] == "failed" && retries.any(|retry| is_satisfied(ledger, retry))
}
