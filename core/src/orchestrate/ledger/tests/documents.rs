//! Sound documents, for a case to change in one place.

use crate::base::digest::Digest;
use crate::base::json::{self, Value, json};
use crate::protocol::profile;
use crate::protocol::skill::Skill;

/// An installed skill of that name.
pub fn skill(name: &str) -> Skill {
    Skill {
        name: name.to_owned(),
        version: "1.0.0".to_owned(),
        content_digest: Digest::of_bytes(name.as_bytes()),
    }
}

/// The input of `add-node`, but for `changes`. A key of its verification is changed by its own name.
pub fn new_node(changes: Value) -> Value {
    let mut verification =
        json!({"requirement": "worker_self_check", "provider": "none", "artifact_scope": "node_output"});
    for (key, value) in verification.as_object_mut().unwrap() {
        if let Some(changed) = changes.get(key) {
            *value = changed.clone();
        }
    }
    let node = json!({"node_id": "new", "objective": "New work", "verification": verification});
    json::with(node, changes)
}

/// The dispatch record of a first attempt, but for `changes`.
pub fn first_attempt(changes: Value) -> Value {
    let dispatch = json!({
        "schema_version": 2, "worker_id": "agent", "orchestration_mode": "lightweight", "attempt_id": "first",
        "attempt": 1, "previous_attempt_id": null, "tier": "small", "model": "m", "reasoning_effort": "low",
        "adjustment_action": "initial", "failure_kind": null, "failure_ref": null, "selection_reason": "Why not",
        "config_source": ["test"], "configuration_state": "persisted-config",
        "model_resolution_state": "discovered-and-validated", "capability_source": "test",
        "capability_fingerprint": null, "dispatch_provenance": "explicit", "token_budget": "unsupported",
        "max_attempts": 3,
    });
    json::with(dispatch, changes)
}

/// The Artifact Ref of the commit whose id is the digit `commit`, repeated.
pub fn artifact(commit: &str) -> Value {
    json!({
        "schema_version": 1, "provider": "caller-supplied", "repository_id": "repository", "object_format": "sha1",
        "base_sha": "0".repeat(40), "artifact_sha": commit.repeat(40),
    })
}

/// A sealed profile with one check, and with the reviewed items and the human gate of `run`.
pub fn profile(run: &Value) -> Value {
    let items = run["reviewed"].as_array().unwrap().iter();
    let reviewed: Vec<Value> = items.map(|id| json!({"contract_item_id": id, "lenses": []})).collect();
    profile::SEAL.applied(json!({
        "schema_version": 1, "profile_id": "profile", "human_gate": run["human_gate"], "l1_review": reviewed,
        "l0_checks": [{
            "check_id": "unit", "argv": ["true"], "cwd_rel": ".", "stage": "both", "timeout_ms": 1,
            "expected_exit_codes": [0],
        }],
        "protected_verifier_paths": [], "allowed_validation_changes": [],
        "runtime": {
            "env_allowlist": [], "executable_paths": {}, "cache_policy": "disabled", "network_policy": "denied",
            "max_log_bytes": 1,
        },
    }))
}

/// The stages as a verifier writes them, and their outcome. The reviewer finds nothing; the last check has `exit_code`.
pub fn stages_and_outcome(commit: &str, exit_code: &Value) -> Value {
    let stage = |name: &str, exit_code: &Value| {
        let check = json!({
            "check_id": "unit", "exit_code": exit_code, "expected_exit_codes": [0], "timed_out": false,
            "passed": exit_code == 0, "log_digest": Digest::PENDING, "log_ref": "log",
        });
        json!({"stage": name, "checks": [check], "passed": exit_code == 0})
    };
    let review = json!({
        "schema_version": 1, "review_result_id": "review", "contract_digest": Digest::PENDING,
        "verification_profile_digest": Digest::PENDING, "artifact_ref": artifact(commit), "challenge_nonce": "nonce",
        "verdict": "no_defect_found", "findings": [], "forensics": ["Read it"], "review_result_digest": Digest::PENDING,
    });
    let outcome = if exit_code == 0 { "pass" } else { "fail" };
    json!({
        "smoke_l0": stage("smoke", &json!(0)), "l1_review": review, "final_l0": stage("final", exit_code),
        "terminal_outcome": outcome,
    })
}
