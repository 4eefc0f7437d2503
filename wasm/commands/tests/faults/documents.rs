//! The inputs that the faulted commands take, as files in the root folder.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::protocol::{contract, profile, review};

use crate::children::{BASE, COMMIT};
use crate::world::World;

/// Writes `/contract`, `/profile` with one check that exits with `exit`, and `/artifact`.
pub fn put_inputs(world: &mut World, exit: &str) {
    let skills = ["verify", "loop", "orchestrate ledger"].map(|tool| {
        let installed = world.ok(&format!("{tool} capabilities"));
        json!({"name": installed["skill"], "content_digest": installed["content_digest"], "provider_mode": "primary"})
    });
    let terms = json!({
        "objective": "Add",
        "acceptance": [{"contract_item_id": "acceptance-1", "requirement": "It adds"}],
        "environment": {"repository": "none", "isolation": "caller_supplied"},
        "skill_set": skills,
    });
    let contract = json::with(world.ok("verify scaffold --kind contract"), terms);
    world.put_json("/contract", &contract::SEAL.applied(contract));

    let mut profile = world.ok("verify scaffold --kind profile");
    profile["l0_checks"][0] = json::with(
        profile["l0_checks"][0].take(),
        json!({"check_id": "unit", "argv": ["check", exit]}),
    );
    profile["runtime"]["executable_paths"] = json!({"check": "/check"});
    world.put_json("/profile", &profile::SEAL.applied(profile));

    world.put_json("/artifact", &artifact());
}

/// The Artifact that the repository's two commits make.
pub fn artifact() -> Value {
    json!({
        "schema_version": 1, "provider": "caller-supplied", "repository_id": "adder", "object_format": "sha1",
        "base_sha": BASE, "artifact_sha": COMMIT,
    })
}

/// Writes `/review`, which finds no defect.
pub fn put_review(world: &mut World, nonce: &Value) {
    let input = json!({
        "contract_digest": world.json("/contract")["contract_digest"],
        "verification_profile_digest": world.json("/profile")["verification_profile_digest"],
        "artifact_ref": artifact(),
        "challenge_nonce": nonce,
    });
    world.put_json("/review", &review::SEAL.applied(review(&input)));
}

/// A review that finds no defect, bound to what `input` names.
pub fn review(input: &Value) -> Value {
    json!({
        "schema_version": 1,
        "review_result_id": "review",
        "contract_digest": input["contract_digest"],
        "verification_profile_digest": input["verification_profile_digest"],
        "artifact_ref": input["artifact_ref"],
        "challenge_nonce": input["challenge_nonce"],
        "verdict": "no_defect_found",
        "findings": [],
        "forensics": ["read it"],
    })
}

/// Writes `/reflection`, which cites the contract stored in `folder`, and `/proposal`.
pub fn put_reflection_and_proposal(world: &mut World, folder: &str) {
    let digest = Digest::of_bytes(&world.read(&format!("{folder}/contract.json")));
    let reflection = json!({
        "trigger": "workaround", "classification": "tool_gap", "observation": "Slow", "impact": "low", "confidence": "low",
        "recommended_disposition": "continue", "evidence_refs": [{"type": "artifact", "id": "contract.json", "digest": digest}],
    });
    world.put_json("/reflection", &reflection);
    let plan = json!({"replay_cases": [], "regression_suites": [], "independent_review": "required"});
    world.put_json(
        "/proposal",
        &json!({"problem_type": "skill_gap", "proposed_change": "Hurry", "validation_plan": plan}),
    );
}
