//! The Convergence Report: how a loop went, written each time that it ends.

use serde::{Deserialize, Serialize};

use super::{Loop, LoopEnding, LoopState, OnFailure, VerificationAbort};
use crate::base::digest::{Digest, Seal};
use crate::base::field::Version;
use crate::base::id::Id;
use crate::base::json::{self, Value};
use crate::base::lists::distinct;
use crate::base::time::Timestamp;
use crate::protocol::contract::Contract;
use crate::protocol::outcome::Outcome;
use crate::protocol::reflection::{ProposalRef, ReflectionRef};

pub(super) const SEAL: Seal = Seal("report_digest");

/// How a loop went. It never changes once it is written.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Convergence Report v1")
)]
#[serde(deny_unknown_fields)]
pub struct LoopReport {
    pub schema_version: Version<1>,
    pub report_id: Id,
    pub loop_id: Id,
    pub contract_digest: Digest,
    /// The contract's `skill_set`, as written there.
    pub skill_set: Value,
    /// `completed` or `stopped`.
    pub outcome: LoopState,
    /// How many iterations have a verdict.
    pub iterations: usize,
    /// The distinct signatures, in order of first appearance.
    pub failure_signatures: Vec<Digest>,
    pub strategy_changes: Vec<StrategyChange>,
    pub verification_aborts: Vec<VerificationAbort>,
    pub verification_gaps: Vec<Gap>,
    pub reflection_refs: Vec<ReflectionRef>,
    pub improvement_proposal_refs: Vec<ProposalRef>,
    pub generated_at: Timestamp,
    pub report_digest: Digest,
}

/// A failure after which the caller was told to roll back or to change strategy.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StrategyChange {
    pub iteration: u64,
    pub action: OnFailure,
}

/// An iteration that could not be decided.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gap {
    pub iteration: u64,
    pub outcome: Outcome,
}

/// How a loop lists its current report.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReportRef {
    #[serde(rename = "ref")]
    pub path: String,
    pub report_id: Id,
    pub report_digest: Digest,
}

impl LoopReport {
    pub(super) fn new(ended: &Loop, contract: &Contract, report_id: Id, now: Timestamp) -> Self {
        let signatures = ended
            .iterations
            .iter()
            .filter_map(|iteration| iteration.failure_signature);
        let mut report = Self {
            schema_version: Version,
            report_id,
            loop_id: ended.loop_id.clone(),
            contract_digest: ended.contract_digest,
            skill_set: contract.field("skill_set").clone(),
            outcome: ended.state,
            iterations: ended.iterations.len(),
            failure_signatures: distinct(signatures),
            strategy_changes: strategy_changes(ended),
            verification_aborts: ended.verification_aborts.clone(),
            verification_gaps: gaps(ended),
            reflection_refs: ended.reflection_refs.clone(),
            improvement_proposal_refs: ended.improvement_proposal_refs.clone(),
            generated_at: now,
            report_digest: Digest::PENDING,
        };
        report.report_digest = SEAL.digest(&json::to_value(&report));
        report
    }

    /// The entry that lists this report, with the path at which it is stored.
    pub fn to_ref(&self) -> ReportRef {
        ReportRef {
            path: format!("convergence-report-{}.json", self.report_id),
            report_id: self.report_id.clone(),
            report_digest: self.report_digest,
        }
    }
}

fn gaps(ended: &Loop) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for iteration in &ended.iterations {
        if iteration.outcome == Outcome::Undecidable {
            gaps.push(Gap {
                iteration: iteration.index,
                outcome: iteration.outcome,
            });
        }
    }
    gaps
}

fn strategy_changes(ended: &Loop) -> Vec<StrategyChange> {
    let action = ended.policy.on_failure;
    if !matches!(action, OnFailure::Rollback | OnFailure::ChangeStrategy) {
        return Vec::new();
    }

    let mut changes = Vec::new();
    for iteration in &ended.iterations {
        if iteration.outcome == Outcome::Fail {
            changes.push(StrategyChange {
                iteration: iteration.index,
                action,
            });
        }
    }
    // The failure that stopped the loop was followed by no advice.
    if let Some(LoopEnding::MaxIterations { .. } | LoopEnding::IdenticalFailureFuse { .. }) = ended.terminal {
        changes.pop();
    }
    changes
}
