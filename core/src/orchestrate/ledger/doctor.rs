//! Whether a ledger's folder bears out its journal, whoever wrote it.
//!
//! It asks that each pass rests on its proof. Rules about other nodes have changed between versions, and are the report's.

use std::fmt;

use serde::{Serialize, Serializer};

use super::gate::NodeGate;
use super::{Ledger, Node, NodeId, NodeState, Recorded};
use crate::base::digest::Digest;
use crate::base::folder::Folder;
use crate::base::health::HealthFacts;
use crate::base::json;
use crate::protocol::contract::Contract;
use crate::protocol::reflection::{EvidenceRef, ReflectionRef};

#[derive(Debug, Serialize)]
pub struct LedgerHealth {
    pub healthy: bool,
    pub recovery_needed: bool,
    pub findings: Vec<LedgerFinding>,
    pub frozen_content_digest: Digest,
    pub current_content_digest: Digest,
}

/// Written as its name in `snake_case`, then `:` and the id that it is about, if any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LedgerFinding {
    SkillDrift,
    ContractInvalid,
    JournalTruncated,
    GraphCycle,
    MissingDispatch(NodeId),
    DispatchInvalid(NodeId),
    VerificationPolicyInvalid(NodeId),
    VerificationGateInvalid(NodeId),
    VerificationAssuranceMismatch(NodeId),
    TokensInvalid(NodeId),
    DurationInvalid(NodeId),
    AttachmentInvalid(String),
    ReflectionInvalid(String),
    ReflectionEvidenceInvalid(String),
    ProposalInvalid(String),
}

impl Ledger {
    /// Adds an audit of the ledger's files to the `facts` of its journal. `installed` is this build's content digest.
    pub fn doctor(&self, folder: &dyn Folder, mut facts: HealthFacts, installed: Digest) -> LedgerHealth {
        let mut findings = self.audit(folder);
        facts.is_damaged = !findings.is_empty();
        findings.extend(facts.has_drifted.then_some(LedgerFinding::SkillDrift));
        findings.extend(facts.has_lost_events.then_some(LedgerFinding::JournalTruncated));
        LedgerHealth {
            healthy: facts.is_healthy(),
            recovery_needed: facts.needs_recovery,
            findings,
            frozen_content_digest: self.skill_provenance.content_digest,
            current_content_digest: installed,
        }
    }

    /// The findings that take nothing but the ledger's own folder.
    pub fn audit(&self, folder: &dyn Folder) -> Vec<LedgerFinding> {
        let contract = self.contract(folder).ok();
        let gate = NodeGate::new(self, contract.as_ref(), folder);
        let mut findings = Vec::new();
        findings.extend(contract.is_none().then_some(LedgerFinding::ContractInvalid));
        findings.extend(self.has_cycle().then_some(LedgerFinding::GraphCycle));
        findings.extend(
            self.nodes
                .values()
                .flat_map(|node| audit_node(node, contract.as_ref(), &gate)),
        );
        let altered = self
            .attachments
            .iter()
            .filter(|attachment| attachment.load(folder).is_err());
        findings.extend(altered.map(|attachment| LedgerFinding::AttachmentInvalid(attachment.attachment_id.clone())));
        for listed in &self.reflection_refs {
            let id = || listed.reflection_id.clone();
            findings.extend(
                listed
                    .load(folder)
                    .is_err()
                    .then(|| LedgerFinding::ReflectionInvalid(id())),
            );
            findings.extend(miscites(listed, folder).then(|| LedgerFinding::ReflectionEvidenceInvalid(id())));
        }
        let altered = self
            .improvement_proposal_refs
            .iter()
            .filter(|listed| listed.load(folder).is_err());
        findings.extend(altered.map(|listed| LedgerFinding::ProposalInvalid(listed.proposal_id.clone())));
        findings
    }
}

fn audit_node(node: &Node, contract: Option<&Contract>, gate: &NodeGate<'_>) -> Vec<LedgerFinding> {
    let has_passed = node.state == NodeState::Passed;
    let proven = node
        .requirement()
        .filter(|it| has_passed && gate.check_proof(node, *it, node.proof()).is_ok());
    type Name = fn(NodeId) -> LedgerFinding;
    let checks: [(bool, Name); _] = [
        (
            node.state == NodeState::Running && node.dispatch.is_none(),
            LedgerFinding::MissingDispatch,
        ),
        (
            node.dispatch.is_some() && node.dispatched().is_none_or(|it| it.check().is_err()),
            LedgerFinding::DispatchInvalid,
        ),
        (
            node.verification
                .sound()
                .is_none_or(|it| it.check(node.role, contract).is_err()),
            LedgerFinding::VerificationPolicyInvalid,
        ),
        (has_passed && proven.is_none(), LedgerFinding::VerificationGateInvalid),
        (
            proven.is_some_and(|it| node.verification_assurance != it.into()),
            LedgerFinding::VerificationAssuranceMismatch,
        ),
        (
            matches!(node.tokens, Some(Recorded::Unsound(_))),
            LedgerFinding::TokensInvalid,
        ),
        (
            matches!(node.duration_ms, Some(Recorded::Unsound(_))),
            LedgerFinding::DurationInvalid,
        ),
    ];
    checks
        .into_iter()
        .filter(|(is_found, _)| *is_found)
        .map(|(_, finding)| finding(node.node_id.clone()))
        .collect()
}

/// Whether the file, altered or not, cites anything but events that the journal has.
fn miscites(listed: &ReflectionRef, folder: &dyn Folder) -> bool {
    let Ok(reflection) = folder.json(&listed.path) else {
        return false;
    };
    let holds = |cited: EvidenceRef| cited.revision().is_some() && cited.holds(folder).is_ok();
    let mut refs = reflection
        .get("evidence_refs")
        .and_then(json::Value::as_array)
        .into_iter()
        .flatten();
    refs.any(|cited| !json::decode(cited).is_ok_and(holds))
}

impl fmt::Display for LedgerFinding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, id): (_, &str) = match self {
            Self::SkillDrift => ("skill_drift", ""),
            Self::ContractInvalid => ("contract_invalid", ""),
            Self::JournalTruncated => ("journal_truncated", ""),
            Self::GraphCycle => ("graph_cycle", ""),
            Self::MissingDispatch(id) => ("missing_dispatch:", id),
            Self::DispatchInvalid(id) => ("dispatch_invalid:", id),
            Self::VerificationPolicyInvalid(id) => ("verification_policy_invalid:", id),
            Self::VerificationGateInvalid(id) => ("verification_gate_invalid:", id),
            Self::VerificationAssuranceMismatch(id) => ("verification_assurance_mismatch:", id),
            Self::TokensInvalid(id) => ("tokens_invalid:", id),
            Self::DurationInvalid(id) => ("duration_invalid:", id),
            Self::AttachmentInvalid(id) => ("attachment_invalid:", id),
            Self::ReflectionInvalid(id) => ("reflection_invalid:", id),
            Self::ReflectionEvidenceInvalid(id) => ("reflection_evidence_invalid:", id),
            Self::ProposalInvalid(id) => ("proposal_invalid:", id),
        };
        write!(formatter, "{name}{id}")
    }
}

impl Serialize for LedgerFinding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
