//! Random sequences of commands, none of which may get a node of the ledger past its gate.

use std::cell::RefCell;
use std::collections::BTreeSet;

use agentkit_core::base::journal::Journal;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::orchestrate::ledger::Ledger;
use agentkit_core::protocol::evidence;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::documents;
use crate::ledgers::{LEDGER, PLAN, on_the_ledger, stored, with_a_plan};
use crate::world::World;

/// The nodes that a command can name. `d`, whose gate is the hardest to pass, is there twice.
const NODES: [&str; 7] = ["a", "b", "c", "d", "d", "c.2", "d.2"];

#[test]
fn no_sequence_of_commands_passes_a_node_without_its_gate() {
    let config = ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    };
    let sequences = prop::collection::vec((0..20_usize, 0..NODES.len(), 0..60_usize), 0..100);

    let gates_passed = RefCell::new(BTreeSet::new());
    let result = TestRunner::new(config).run(&sequences, |sequence| {
        let mut world = with_a_plan();
        world.ok(PLAN);
        for (command, node, variant) in sequence {
            let passed = take_step(&mut world, command, NODES[node], variant);
            gates_passed.borrow_mut().extend(passed);
        }
        assert_eq!(world.ok(&on_the_ledger("doctor"))["healthy"], true);
        Ok(())
    });

    result.unwrap();
    assert_eq!(
        gates_passed.into_inner().len(),
        4,
        "the sequences must get through every kind of gate"
    );
}

/// Runs one command and checks what it did. Returns the requirement of each node that it passed.
fn take_step(world: &mut World, command: usize, node: &str, variant: usize) -> Vec<String> {
    let before = stored(world, "snapshot.json");
    let (line, input) = choose(&before, command, node, variant);
    world.put_json("/input", &input);
    let exit = world.run(&on_the_ledger(&line)).exit;

    let after = stored(world, "snapshot.json");
    let journal = Journal::<Ledger>::read(&world.read(&format!("{LEDGER}/events.ndjson"))).unwrap();
    assert_eq!(after, json::to_value(&journal.state), "{line}");
    if exit == 0 {
        assert_eq!(after["revision"], before["revision"].as_u64().unwrap() + 1, "{line}");
    } else {
        assert_eq!((exit, &after), (2, &before), "{line}");
    }

    let mut passed = Vec::new();
    for (id, node) in after["nodes"].as_object().unwrap() {
        let old_state = &before["nodes"][id]["state"];
        if node["state"] == *old_state {
            continue;
        }
        let had_ended = matches!(old_state.as_str(), Some("passed" | "failed" | "cancelled"));
        assert!(!had_ended, "{line} reopened {id}");
        if node["state"] == "passed" {
            assert!(deserves_to_pass(world, &after, node), "{line} passed {node:#}");
            passed.push(node["verification_assurance"].to_string());
        }
    }
    passed
}

/// The command line with that number, and its `/input`. A command with several numbers is chosen more often.
fn choose(ledger: &Value, command: usize, id: &str, variant: usize) -> (String, Value) {
    let pick = |words: &[&'static str]| words[variant % words.len()];
    let attach = |kind, value| (format!("attach --node {id} --type {kind} --input /input"), value);
    let update = |input| (format!("update --node {id} --input /input"), input);
    let without_input = |line: String| (line, Value::Null);
    match command {
        0 => without_input(format!("start {id} --worker w")),
        1 | 2 => (format!("done {id} --report /input"), json!({"take": variant})),
        3 | 4 => without_input(format!("recheck {id}")),
        5 => without_input(format!("fail {id} --reason wrong")),
        6 | 7 => without_input(format!("retry {id} --kind strategy_gap")),
        8 => {
            let edge = json!({"from": pick(&["a", "b", "c", "d"]), "to": id, "kind": "barrier"});
            ("add-edge --input /input".into(), edge)
        }
        9 => attach(pick(&["loop", "worktree", "report"]), json!({"take": variant})),
        10 | 11 => attach("artifact", documents::artifact()),
        12..=14 => {
            let kind = if variant == 0 { "report" } else { "evidence" };
            attach(kind, some_evidence(ledger, variant))
        }
        15 => update(json!({"state": pick(&["pending", "running", "blocked", "awaiting_verification", "cancelled"])})),
        16 => {
            let snapshot = json!({"nodes": [{"node_id": id, "state": "passed"}]});
            ("adopt /input".into(), snapshot)
        }
        _ => {
            let cited = ledger["attachments"].as_array().unwrap().iter().rev().nth(variant % 4);
            update(json!({"state": "passed", "verification_ref": cited.map(|attachment| &attachment["digest"])}))
        }
    }
}

/// Sealed Evidence. Some variants pass, and some only say so.
fn some_evidence(ledger: &Value, variant: usize) -> Value {
    let outcome = ["pass", "fail", "pass", "undecidable", "pass", "blocked_safety"][variant % 6];
    evidence::SEAL.applied(json!({
        "schema_version": 1, "protocol_version": 1, "run_id": "run", "runtime_version": "1.0.0",
        "contract_digest": ledger["contract_digest"], "verification_profile_digest": ledger["contract_digest"],
        "artifact_ref": documents::artifact(), "terminal_outcome": outcome, "completion_scope": "verification_only",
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

/// An entry in one of the ledger's lists of attachments, with the file that it names.
struct Attachment {
    entry: Value,
    content: Value,
}

fn load_attachments(world: &mut World, entries: &Value) -> Vec<Attachment> {
    let load = |entry: &Value| Attachment {
        entry: entry.clone(),
        content: stored(world, entry["ref"].as_str().unwrap()),
    };
    entries.as_array().unwrap().iter().map(load).collect()
}

/// The gates once more, from the stored JSON alone, so that no code is shared with what is tested.
fn deserves_to_pass(world: &mut World, ledger: &Value, node: &Value) -> bool {
    let outputs = load_attachments(world, &node["stable_outputs"]);
    let all = load_attachments(world, &ledger["attachments"]);
    let cited = |kind: &str| {
        let is_cited = |entry: &Value| entry["type"] == kind && entry["digest"] == node["verification_ref"];
        outputs.iter().find(|output| is_cited(&output.entry))
    };

    let requirement = &node["verification"]["requirement"];
    let has_proof = match requirement.as_str().unwrap() {
        "not_applicable" => outputs.iter().any(|output| output.entry["type"] == "report"),
        "worker_self_check" => !outputs.is_empty(),
        "controller_recheck" => cited("report").is_some_and(|recheck| covers(&recheck.content, &outputs)),
        _ => cited("evidence").is_some_and(|evidence| passes(&evidence.content)) && !all.iter().any(is_a_safety_stop),
    };

    let dependencies = node["dependencies"].as_array().unwrap();
    let is_ready = dependencies
        .iter()
        .all(|id| is_satisfied(ledger, &ledger["nodes"][id.as_str().unwrap()]));
    has_proof && is_ready && node["verification_assurance"] == *requirement
}

/// Whether a recheck names every output that is not itself a recheck that passed.
fn covers(recheck: &Value, outputs: &[Attachment]) -> bool {
    let named = recheck["stable_output_digests"].as_array().cloned().unwrap_or_default();
    let is_covered =
        |output: &Attachment| named.contains(&output.entry["digest"]) || output.content["outcome"] == "pass";
    outputs.iter().all(is_covered)
}

fn passes(evidence: &Value) -> bool {
    evidence["terminal_outcome"] == "pass"
        && evidence["human_gate_required"] == false
        && evidence["stages"]["final_l0"]["passed"] == true
}

fn is_a_safety_stop(attachment: &Attachment) -> bool {
    attachment.entry["type"] == "evidence" && attachment.content["terminal_outcome"] == "blocked_safety"
}

/// Whether a node has passed, or has failed and one of its retries is satisfied.
fn is_satisfied(ledger: &Value, node: &Value) -> bool {
    if node["state"] == "passed" {
        return true;
    }
    if node["state"] != "failed" || node["dispatch"].is_null() {
        return false;
    }
    let is_its_retry = |other: &Value| other["dispatch"]["previous_attempt_id"] == node["dispatch"]["attempt_id"];
    let mut others = ledger["nodes"].as_object().unwrap().values();
    others.any(|other| is_its_retry(other) && is_satisfied(ledger, other))
}
