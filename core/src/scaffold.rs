//! Sealed starting points for the documents that a caller writes.

use serde::Deserialize;

use crate::contract::{AcceptanceItem, Permissions};
use crate::field::NonEmpty;
use crate::id::Id;
use crate::inputs::PLACEHOLDER;
use crate::invalid::Invalid;
use crate::json::{self, Value, json};
use crate::profile::{Lens, PLACEHOLDER_CHECK};
use crate::review::Bindings;
use crate::skill::Skill;
use crate::{contract, profile, review};

const ITEM_ID: &str = "acceptance-1";

pub fn contract(id: &Id, repository: &str, skill: &Skill) -> Value {
    contract::SEAL.applied(json!({
        "schema_version": 1,
        "contract_id": id,
        "objective": format!("{PLACEHOLDER} say what the change is for"),
        "scope": {"include": ["TODO"], "exclude": []},
        "acceptance": [{"contract_item_id": ITEM_ID, "requirement": format!("{PLACEHOLDER} say what must be observably true")}],
        "permissions": Permissions::READ_ONLY,
        "environment": {"repository": repository, "isolation": "caller_supplied"},
        "skill_set": [json::with(json::to_value(skill), json!({"provider_mode": "primary"}))],
        "stop_conditions": [],
        "extensions": {},
    }))
}

pub fn profile(id: &Id) -> Value {
    profile::SEAL.applied(json!({
        "schema_version": 1,
        "profile_id": id,
        "l0_checks": [{
            "check_id": PLACEHOLDER_CHECK,
            "argv": ["sh", "-c", "echo put the real test command here; exit 1"],
            "cwd_rel": ".",
            "stage": "both",
            "timeout_ms": 30_000,
            "expected_exit_codes": [0],
        }],
        "l1_review": [{"contract_item_id": ITEM_ID, "lenses": Lens::ALL}],
        "protected_verifier_paths": [],
        "allowed_validation_changes": [],
        "runtime": {
            "env_allowlist": ["PATH"],
            "executable_paths": {"sh": "/bin/sh"},
            "cache_policy": "trusted_identity",
            "network_policy": "contract_authorized",
            "max_log_bytes": 1 << 20,
        },
        "human_gate": "none",
    }))
}

/// A review that is bound as `review_input` asks. Left as it is, it decides nothing.
pub fn review(id: &Id, review_input: &Value) -> Result<Value, Invalid> {
    #[derive(Deserialize)]
    struct View {
        reviewer_view: NonEmpty<AcceptanceItem>,
    }
    let (bindings, view): (Bindings, View) = (json::decode(review_input)?, json::decode(review_input)?);
    let item = view.reviewer_view.head();
    let identity = json!({"schema_version": 1, "review_result_id": id});
    let verdict = json!({
        "verdict": "undecidable",
        "findings": [{
            "contract_item_id": item.contract_item_id,
            "class": Lens::VerificationDefinition,
            "evidence": format!("{PLACEHOLDER} cite a file and line, or a way to reproduce it"),
            "expected": item.requirement,
            "actual": format!("{PLACEHOLDER} say what happens instead"),
        }],
        "forensics": [format!("{PLACEHOLDER} list what you really examined")],
    });
    Ok(review::SEAL.applied(json::with(json::with(identity, json::to_value(&bindings)), verdict)))
}
