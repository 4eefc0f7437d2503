//! Small valid documents for tests. A case states only how its input differs from one of them.
//!
//! The `changes` are an object from JSON pointers to new values, such as `json!({"/scope/include/0": "lib"})`.

use std::collections::BTreeMap;

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::json::{self, Value, json};
use crate::base::path::SafePath;
use crate::invalid;
use crate::protocol::artifact::ArtifactRef;
use crate::protocol::check::{CheckResult, StageResult};
use crate::protocol::contract::{self, Contract};
use crate::protocol::evidence;
use crate::protocol::inputs::Inputs;
use crate::protocol::profile::{self, Profile, Stage};
use crate::protocol::review::{self, ReviewBindings};
use crate::protocol::skill::Skill;

/// As the value of a change, it removes the key.
pub const REMOVED: &str = "<removed>";

/// The log of every sample check.
pub const LOG: &[u8] = b"output\n";

/// `document` with each pointer of `changes` set to its value. A key that is missing is added.
pub fn changed(mut document: Value, changes: Value) -> Value {
    for (pointer, value) in changes.as_object().unwrap() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match document.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = value.clone(),
            Value::Object(object) if value == REMOVED => {
                object.shift_remove(key).unwrap();
            }
            object => object[key] = value.clone(),
        }
    }
    document
}

/// The text of each breach, or none if the input was accepted.
pub fn breaches<T>(examined: Result<T, Vec<Invalid>>) -> Vec<String> {
    let breaches = examined.err().unwrap_or_default();
    breaches.iter().map(Invalid::to_string).collect()
}

/// Asserts that an input was accepted, or was refused with exactly that text.
#[track_caller]
pub fn assert_answer<T>(answer: Result<T, impl Into<Invalid>>, expected: Result<(), &str>) {
    let refusal = answer.err().map(|problem| problem.into().to_string());
    assert_eq!(refusal.as_deref(), expected.err());
}

/// The installed skill for which the sample contract is sealed.
pub fn skill() -> Skill {
    Skill {
        name: "verifier".to_owned(),
        version: "1.0.0".to_owned(),
        content_digest: Digest::PENDING,
    }
}

/// A contract with the items `adds` and `tidy`, sealed after the changes.
pub fn contract_json(changes: Value) -> Value {
    let draft = json!({
        "schema_version": 1,
        "contract_id": "adder",
        "objective": "Add two numbers",
        "scope": {"include": ["src"], "exclude": []},
        "acceptance": [
            {"contract_item_id": "adds", "requirement": "It adds"},
            {"contract_item_id": "tidy", "requirement": "It is tidy"},
        ],
        "permissions": {"mode": "read_only", "writable_paths": []},
        "environment": {"repository": "none", "isolation": "caller_supplied"},
        "skill_set": [{"name": "verifier", "content_digest": Digest::PENDING, "provider_mode": "primary"}],
        "stop_conditions": [],
        "extensions": {},
    });
    contract::SEAL.applied(changed(draft, changes))
}

/// The contract of [`contract_json`], parsed.
pub fn contract(changes: Value) -> Contract {
    Contract::parse(contract_json(changes)).unwrap()
}

/// A profile with the checks `lint` (smoke) and `unit` (both stages), sealed after the changes.
pub fn profile_json(changes: Value) -> Value {
    let check = |id: &str, stage: &str| {
        json!({
            "check_id": id, "argv": ["sh", id], "cwd_rel": ".", "stage": stage, "timeout_ms": 1000,
            "expected_exit_codes": [0],
        })
    };
    let draft = json!({
        "schema_version": 1,
        "profile_id": "checks",
        "l0_checks": [check("lint", "smoke"), check("unit", "both")],
        "l1_review": [{"contract_item_id": "adds", "lenses": ["functional"]}],
        "protected_verifier_paths": [],
        "allowed_validation_changes": [],
        "runtime": {
            "env_allowlist": ["PATH"], "executable_paths": {"sh": "/bin/sh"}, "cache_policy": "trusted_identity",
            "network_policy": "contract_authorized", "max_log_bytes": 1000,
        },
        "human_gate": "none",
    });
    profile::SEAL.applied(changed(draft, changes))
}

/// The profile of [`profile_json`], parsed.
pub fn profile(changes: Value) -> Profile {
    Profile::examine(profile_json(changes)).unwrap()
}

/// The sample contract, and the sample profile with these changes.
pub fn inputs(profile_changes: Value) -> Inputs {
    Inputs {
        contract: contract(json!({})),
        profile: profile(profile_changes),
    }
}

/// The Artifact Ref of the commit `bbb…` on the base `aaa…`.
pub fn artifact_json(changes: Value) -> Value {
    let artifact = json!({
        "schema_version": 1, "provider": "caller-supplied", "repository_id": "shop", "object_format": "sha1",
        "base_sha": "a".repeat(40), "artifact_sha": "b".repeat(40),
    });
    changed(artifact, changes)
}

/// The Artifact Ref of [`artifact_json`], parsed.
pub fn artifact(changes: Value) -> ArtifactRef {
    ArtifactRef::examine(&artifact_json(changes)).unwrap()
}

/// What binds a review to the sample Artifact under `inputs`, with the nonce `nonce`.
pub fn bindings(inputs: &Inputs) -> ReviewBindings {
    ReviewBindings {
        contract_digest: inputs.contract.contract_digest,
        verification_profile_digest: inputs.profile.verification_profile_digest,
        artifact_ref: artifact(json!({})),
        challenge_nonce: "nonce".to_owned(),
    }
}

/// A review that finds no defect and has those [`bindings`], sealed after the changes.
pub fn review_json(inputs: &Inputs, changes: Value) -> Value {
    let verdict = json!({
        "schema_version": 1, "review_result_id": "review", "verdict": "no_defect_found", "findings": [],
        "forensics": ["I read the diff"],
    });
    let draft = json::with(json::to_value(&bindings(inputs)), verdict);
    review::SEAL.applied(changed(draft, changes))
}

/// A finding of that class against the item `adds`.
pub fn finding(class: &str) -> Value {
    json!({"contract_item_id": "adds", "class": class, "evidence": "add.rs:1", "expected": "3", "actual": "4"})
}

/// The result of a stage in which every check exited with `exit_code`.
pub fn stage_result(profile: &Profile, stage: Stage, exit_code: i64) -> StageResult {
    let run = |check| CheckResult::new(check, Some(exit_code), Digest::of_bytes(LOG));
    StageResult::new(stage, profile.checks(stage).map(run).collect())
}

/// Evidence that the run `run-0` passed the sample Artifact under `inputs`, sealed after the changes.
pub fn evidence_json(inputs: &Inputs, changes: Value) -> Value {
    let draft = json!({
        "schema_version": 1, "protocol_version": 1, "runtime_version": "1.0.0", "run_id": "run-0",
        "contract_digest": inputs.contract.contract_digest,
        "verification_profile_digest": inputs.profile.verification_profile_digest,
        "artifact_ref": artifact_json(json!({})),
        "stages": {
            "smoke_l0": stage_result(&inputs.profile, Stage::Smoke, 0),
            "l1_review": review_json(inputs, json!({})),
            "final_l0": stage_result(&inputs.profile, Stage::Final, 0),
        },
        "terminal_outcome": "pass", "completion_scope": "verification_only", "human_gate_required": false,
        "provenance": {
            "provider": "verify-agent-output", "verified_at": "noon", "verifier_run_id": "reviewer",
            "isolation_assurance": "user_relayed", "limitations": [],
        },
    });
    evidence::SEAL.applied(changed(draft, changes))
}

/// A folder whose files are in memory, by their paths.
#[derive(Default)]
pub struct SampleFolder(pub BTreeMap<String, Vec<u8>>);

impl SampleFolder {
    /// Writes `value` as JSON, in place of any earlier file.
    pub fn put_json(&mut self, path: &str, value: &impl serde::Serialize) {
        self.0.insert(path.to_owned(), json::pretty(value).into_bytes());
    }
}

impl Folder for SampleFolder {
    fn read(&self, path: &SafePath) -> Result<Vec<u8>, Invalid> {
        self.0
            .get(&**path)
            .cloned()
            .ok_or_else(|| invalid!("{path} is missing"))
    }
}
