//! Sealed starting points for the documents that a caller writes.

use serde::Deserialize;

use crate::base::error::Invalid;
use crate::base::field::NonEmpty;
use crate::base::id::Id;
use crate::base::json::{self, Value, json};
use crate::protocol::contract::{AcceptanceItem, ContractDraft, Isolation, Permissions};
use crate::protocol::inputs::PLACEHOLDER;
use crate::protocol::profile::{Lens, PLACEHOLDER_CHECK, PathRule};
use crate::protocol::review::ReviewBindings;
use crate::protocol::skill::Skill;
use crate::protocol::{profile, review};

/// What a profile is made from.
pub struct ProfileDraft<'a> {
    /// Each check's id and words. All run at both stages, from the top of the workdir.
    pub checks: Vec<(String, Vec<String>)>,
    pub timeout_ms: u64,
    pub items: Vec<String>,
    pub protected: &'a [PathRule],
    pub allowed: &'a [PathRule],
    pub variables: Vec<&'a str>,
    pub executables: Vec<(&'a str, String)>,
}

pub fn contract(id: &Id, repository: &str, skill: &Skill) -> Value {
    let objective = format!("{PLACEHOLDER} say what the change is for");
    let requirement = format!("{PLACEHOLDER} say what must be observably true");
    contract_for(id, repository, skill, &objective, "TODO", &[&requirement])
}

/// A contract whose items are `acceptance-1`, `acceptance-2` and so on.
pub fn contract_for(
    id: &Id,
    repository: &str,
    skill: &Skill,
    objective: &str,
    scope: &str,
    requirements: &[&str],
) -> Value {
    let sketch = ContractDraft {
        id,
        objective,
        include: vec![scope],
        exclude: &[],
        acceptance: (1..).map(item_id).zip(requirements.iter().copied()).collect(),
        permissions: Permissions::READ_ONLY,
        repository,
        isolation: Isolation::CallerSupplied,
        skills: vec![skill],
        stop_conditions: &[],
        extensions: json!({}),
    };
    sketch.sealed()
}

fn item_id(number: usize) -> String {
    format!("acceptance-{number}")
}

pub fn profile(id: &Id) -> Value {
    let words = ["sh", "-c", "echo put the real test command here; exit 1"].map(str::to_owned);
    let recipe = ProfileDraft {
        checks: vec![(PLACEHOLDER_CHECK.into(), words.into())],
        timeout_ms: 30_000,
        items: vec![item_id(1)],
        protected: &[],
        allowed: &[],
        variables: vec!["PATH"],
        executables: vec![("sh", "/bin/sh".into())],
    };
    profile_for(id, recipe)
}

pub fn profile_for(id: &Id, recipe: ProfileDraft<'_>) -> Value {
    let check = |(id, argv): &(String, Vec<String>)| {
        json!({
            "check_id": id,
            "argv": argv,
            "cwd_rel": ".",
            "stage": "both",
            "timeout_ms": recipe.timeout_ms,
            "expected_exit_codes": [0],
        })
    };
    profile::SEAL.applied(json!({
        "schema_version": 1,
        "profile_id": id,
        "l0_checks": recipe.checks.iter().map(check).collect::<Value>(),
        "l1_review": recipe.items.iter().map(|id| json!({"contract_item_id": id, "lenses": Lens::ALL})).collect::<Value>(),
        "protected_verifier_paths": recipe.protected,
        "allowed_validation_changes": recipe.allowed,
        "runtime": {
            "env_allowlist": recipe.variables,
            "executable_paths": recipe.executables.into_iter().collect::<Value>(),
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
    let (bindings, view): (ReviewBindings, View) = (json::decode(review_input)?, json::decode(review_input)?);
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
