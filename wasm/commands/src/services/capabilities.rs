//! What each installed skill says of itself: its versions, its features and its content digest.

use agentkit_core::base::json::{Value, json};
use agentkit_core::base::state_protocol::StateProtocol;

use crate::installation::{self, LOOP_SKILL, ORCHESTRATE_PROTOCOL, ORCHESTRATE_SKILL, VERIFY_SKILL, VERSION};

/// One of the protocol's skills.
pub struct KnownSkill {
    pub name: &'static str,
    /// What its `capabilities` command prints. A skill that is not built yet has none.
    pub capabilities: Option<fn() -> Value>,
}

/// The protocol's skills, in the order in which they are reported.
pub const SKILLS: [KnownSkill; 4] = [
    KnownSkill {
        name: ORCHESTRATE_SKILL,
        capabilities: Some(orchestrate_capabilities),
    },
    KnownSkill {
        name: "manage-worktrees",
        capabilities: None,
    },
    KnownSkill {
        name: VERIFY_SKILL,
        capabilities: Some(verify_capabilities),
    },
    KnownSkill {
        name: LOOP_SKILL,
        capabilities: Some(loop_capabilities),
    },
];

/// What `ledger capabilities` prints.
pub fn orchestrate_capabilities() -> Value {
    json!({
        "skill": ORCHESTRATE_SKILL,
        "protocol_version": ORCHESTRATE_PROTOCOL,
        "runtime_version": VERSION,
        "contracts": {
            "task_contract": [1], "orchestration_ledger": [1], "dispatch_record": [2], "controller_recheck_record": [1],
            "reflection_record": [1], "improvement_proposal": [1], "effective_worker_capability": [1],
            "worker_capability_requirements": [1], "review_policy": [1],
        },
        "features": [
            "task-graph", "barriers", "revision-lock", "journal-rebuild", "stable-attachments",
            "verification-obligations", "evidence-binding-gate", "contract-projection", "verification-assurance-audit",
            "read-only-node-not-applicable-verification", "dispatch-audit", "local-tier-routing",
            "evidence-bound-dynamic-reroute", "worker-capability-preflight", "lightweight-reflection", "batch-fuse",
            "incident-reflection", "proposed-only-improvement", "token-accounting", "review-budget-gate",
        ],
        "content_digest": installation::skill(ORCHESTRATE_SKILL).content_digest,
        "state_protocol": StateProtocol::CURRENT,
    })
}

/// What `verify capabilities` prints.
pub fn verify_capabilities() -> Value {
    json!({
        "skill": VERIFY_SKILL,
        "runtime_version": VERSION,
        "protocol_versions": [1],
        "contracts": {
            "task_contract": [1], "verification_profile": [1], "artifact_ref": [1], "review_result": [1],
            "evidence_package": [1], "reflection_record": [1], "improvement_proposal": [1],
        },
        "features": [
            "input-scaffold", "digest-helper", "aggregate-preflight", "prepare-scaffold-chain", "prepare-run",
            "readiness-preconditions", "review-bundle", "review-stdin", "compact-cli-output", "command-help",
            "git-artifact", "strict-json", "rfc8785-digest", "argv-l0", "immutable-evidence", "journal-recovery",
            "skill-drift", "evidence-bound-reflection", "proposed-only-improvement",
        ],
        "content_digest": installation::skill(VERIFY_SKILL).content_digest,
        "state_protocol": StateProtocol::CURRENT,
    })
}

/// What `loop capabilities` prints.
pub fn loop_capabilities() -> Value {
    json!({
        "skill": LOOP_SKILL,
        "runtime_version": VERSION,
        "providers": ["verify-agent-output", "embedded"],
        "contracts": {
            "task_contract": [1], "verification_profile": [1], "artifact_ref": [1], "review_result": [1],
            "evidence_package": [1], "reflection_record": [1], "improvement_proposal": [1],
            "embedded_verification_record": [1], "loop_state": [1], "convergence_report": [1],
        },
        "features": [
            "journal-recovery", "revision-lock", "failure-fuse", "state-root-unmodified-copy-detection",
            "state-root-explicit-adoption", "skill-drift", "human-gate", "terminal-convergence-report",
            "evidence-bound-reflection", "proposed-only-improvement",
        ],
        "content_digest": installation::skill(LOOP_SKILL).content_digest,
        "state_protocol": StateProtocol::CURRENT,
    })
}
