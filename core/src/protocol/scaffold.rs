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

/// The parts from which agentkit writes a profile.
pub struct ProfileDraft<'a> {
    /// Each check's id and words. All run at both stages, from the top of the workdir.
    pub checks: Vec<(String, Vec<String>)>,
    pub timeout_ms: u64,
    /// The ids of the acceptance items to review, each through every lens.
    pub items: Vec<String>,
    /// The paths that the Artifact may not change.
    pub protected: &'a [PathRule],
    /// The protected paths that it may change after all.
    pub allowed: &'a [PathRule],
    /// The names of the variables that checks are given.
    pub variables: Vec<&'a str>,
    /// Each program's name and absolute path.
    pub executables: Vec<(&'a str, String)>,
}

/// A contract whose objective and one requirement are placeholders.
pub fn contract(id: &Id, repository: &str, skill: &Skill) -> Value {
    let objective = format!("{PLACEHOLDER} say what the change is for");
    let requirement = format!("{PLACEHOLDER} say what must be observably true");
    contract_for(id, repository, skill, &objective, "TODO", &[&requirement])
}

/// A read-only contract whose items are `acceptance-1`, `acceptance-2` and so on.
pub fn contract_for(
    id: &Id,
    repository: &str,
    skill: &Skill,
    objective: &str,
    scope: &str,
    requirements: &[&str],
) -> Value {
    let draft = ContractDraft {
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
    draft.sealed()
}

fn item_id(number: usize) -> String {
    format!("acceptance-{number}")
}

/// A profile whose one check is a placeholder, which always fails.
pub fn profile(id: &Id) -> Value {
    let words = ["sh", "-c", "echo put the real test command here; exit 1"].map(str::to_owned);
    let draft = ProfileDraft {
        checks: vec![(PLACEHOLDER_CHECK.into(), words.into())],
        timeout_ms: 30_000,
        items: vec![item_id(1)],
        protected: &[],
        allowed: &[],
        variables: vec!["PATH"],
        executables: vec![("sh", "/bin/sh".into())],
    };
    profile_for(id, draft)
}

/// The sealed profile that `draft` describes. It has not been held to the rules yet.
pub fn profile_for(id: &Id, draft: ProfileDraft<'_>) -> Value {
    let mut checks = Vec::new();
    for (check_id, argv) in &draft.checks {
        checks.push(json!({
            "check_id": check_id,
            "argv": argv,
            "cwd_rel": ".",
            "stage": "both",
            "timeout_ms": draft.timeout_ms,
            "expected_exit_codes": [0],
        }));
    }
    let review_item = |item_id| json!({"contract_item_id": item_id, "lenses": Lens::ALL});
    let review_items: Vec<Value> = draft.items.iter().map(review_item).collect();

    profile::SEAL.applied(json!({
        "schema_version": 1,
        "profile_id": id,
        "l0_checks": checks,
        "l1_review": review_items,
        "protected_verifier_paths": draft.protected,
        "allowed_validation_changes": draft.allowed,
        "runtime": {
            "env_allowlist": draft.variables,
            "executable_paths": Value::from_iter(draft.executables),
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

    let bindings: ReviewBindings = json::decode(review_input)?;
    let view: View = json::decode(review_input)?;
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
    let bound = json::with(identity, json::to_value(&bindings));
    Ok(review::SEAL.applied(json::with(bound, verdict)))
}
