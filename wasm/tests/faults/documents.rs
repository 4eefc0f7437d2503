//! The inputs that the faulted commands take, as files in the root folder.

use agentkit_core::digest::Digest;
use agentkit_core::json::{self, Value, json};
use agentkit_core::{contract, profile, review};

use crate::repository::{BASE, COMMIT};
use crate::world::World;

/// Writes `/contract` for the skill of that tool, `/profile` with one check that exits with `exit`, and `/artifact`.
pub fn put_inputs(world: &mut World, tool: &str, exit: &str) {
    let installed = world.ok(&format!("{tool} capabilities"));
    let skill =
        json!({"name": installed["skill"], "content_digest": installed["content_digest"], "provider_mode": "primary"});
    let terms = json!({
        "objective": "Add",
        "acceptance": [{"contract_item_id": "acceptance-1", "requirement": "It adds"}],
        "environment": {"repository": "none", "isolation": "caller_supplied"},
        "skill_set": [skill],
    });
    let contract = json::with(world.ok("verify scaffold --kind contract"), terms);
    world.put_json("/contract", &contract::SEAL.applied(contract));

    let mut profile = world.ok("verify scaffold --kind profile");
    profile["l0_checks"][0] =
        json::with(profile["l0_checks"][0].take(), json!({"check_id": "unit", "argv": ["check", exit]}));
    profile["runtime"]["executable_paths"] = json!({"check": "/check"});
    world.put_json("/profile", &profile::SEAL.applied(profile));

    let artifact = json!({
        "schema_version": 1, "provider": "caller-supplied", "repository_id": "adder", "object_format": "sha1",
        "base_sha": BASE, "artifact_sha": COMMIT,
    });
    world.put_json("/artifact", &artifact);
}

/// Writes `/review`, which finds no defect.
pub fn put_review(world: &mut World, nonce: &Value) {
    let [contract, profile, artifact] =
        ["/contract", "/profile", "/artifact"].map(|path| json::parse(&world.read(path)).unwrap());
    let review = json!({
        "schema_version": 1,
        "review_result_id": "review",
        "contract_digest": contract["contract_digest"],
        "verification_profile_digest": profile["verification_profile_digest"],
        "artifact_ref": artifact,
        "challenge_nonce": nonce,
        "verdict": "no_defect_found",
        "findings": [],
        "forensics": ["read it"],
    });
    world.put_json("/review", &review::SEAL.applied(review));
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
