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
use crate::base::json::{self, Value};
use crate::protocol::contract::Contract;
use crate::protocol::reflection::{EvidenceRef, ReflectionRef};

/// What `doctor` says of a ledger.
#[derive(Debug, Serialize)]
pub struct LedgerHealth {
    pub healthy: bool,
    pub recovery_needed: bool,
    pub findings: Vec<LedgerFinding>,
    pub frozen_content_digest: Digest,
    pub current_content_digest: Digest,
}

/// One thing that is wrong with a ledger. It is written in `snake_case`, then `:` and the id that it is about, if any.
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
        if facts.has_drifted {
            findings.push(LedgerFinding::SkillDrift);
        }
        if facts.has_lost_events {
            findings.push(LedgerFinding::JournalTruncated);
        }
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
        if contract.is_none() {
            findings.push(LedgerFinding::ContractInvalid);
        }
        if self.has_cycle() {
            findings.push(LedgerFinding::GraphCycle);
        }
        for node in self.nodes.values() {
            findings.extend(audit_node(node, contract.as_ref(), &gate));
        }
        findings.extend(self.audit_files(folder));
        findings
    }

    /// The findings about the files of attachments, reflections and proposals.
    fn audit_files(&self, folder: &dyn Folder) -> Vec<LedgerFinding> {
        let mut findings = Vec::new();
        for attachment in &self.attachments {
            if attachment.load(folder).is_err() {
                findings.push(LedgerFinding::AttachmentInvalid(attachment.attachment_id.clone()));
            }
        }
        for reflection in &self.reflection_refs {
            let id = &reflection.reflection_id;
            if reflection.load(folder).is_err() {
                findings.push(LedgerFinding::ReflectionInvalid(id.clone()));
            }
            if has_false_citation(reflection, folder) {
                findings.push(LedgerFinding::ReflectionEvidenceInvalid(id.clone()));
            }
        }
        for proposal in &self.improvement_proposal_refs {
            if proposal.load(folder).is_err() {
                findings.push(LedgerFinding::ProposalInvalid(proposal.proposal_id.clone()));
            }
        }
        findings
    }
}

fn audit_node(node: &Node, contract: Option<&Contract>, gate: &NodeGate<'_>) -> Vec<LedgerFinding> {
    let id = &node.node_id;
    let mut findings = Vec::new();

    let has_sound_dispatch = node.dispatched().is_some_and(|dispatch| dispatch.check().is_ok());
    if node.dispatch.is_none() && node.state == NodeState::Running {
        findings.push(LedgerFinding::MissingDispatch(id.clone()));
    }
    if node.dispatch.is_some() && !has_sound_dispatch {
        findings.push(LedgerFinding::DispatchInvalid(id.clone()));
    }

    let verification = node.verification.sound();
    let is_allowed = verification.is_some_and(|verification| verification.check(node.role, contract).is_ok());
    if !is_allowed {
        findings.push(LedgerFinding::VerificationPolicyInvalid(id.clone()));
    }
    if node.state == NodeState::Passed {
        findings.extend(audit_pass(node, gate));
    }

    if matches!(node.tokens, Some(Recorded::Unsound(_))) {
        findings.push(LedgerFinding::TokensInvalid(id.clone()));
    }
    if matches!(node.duration_ms, Some(Recorded::Unsound(_))) {
        findings.push(LedgerFinding::DurationInvalid(id.clone()));
    }
    findings
}

/// What is wrong with the pass of a node: it lacks its proof, or it claims another kind.
fn audit_pass(node: &Node, gate: &NodeGate<'_>) -> Option<LedgerFinding> {
    let id = node.node_id.clone();
    let Some(requirement) = node.requirement() else {
        return Some(LedgerFinding::VerificationGateInvalid(id));
    };
    if gate.check_proof(node, requirement, node.proof()).is_err() {
        return Some(LedgerFinding::VerificationGateInvalid(id));
    }
    if node.verification_assurance != requirement.into() {
        return Some(LedgerFinding::VerificationAssuranceMismatch(id));
    }
    None
}

/// Whether a reflection's file, altered or not, cites anything but events that the journal has.
fn has_false_citation(reflection: &ReflectionRef, folder: &dyn Folder) -> bool {
    let Ok(stored) = folder.json(&reflection.path) else {
        return false;
    };
    let Some(citations) = stored.get("evidence_refs").and_then(Value::as_array) else {
        return false;
    };
    !citations.iter().all(|citation| cites_an_event(citation, folder))
}

fn cites_an_event(citation: &Value, folder: &dyn Folder) -> bool {
    let Ok(cited) = json::decode::<EvidenceRef>(citation) else {
        return false;
    };
    cited.revision().is_some() && cited.holds(folder).is_ok()
}

impl fmt::Display for LedgerFinding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SkillDrift => formatter.write_str("skill_drift"),
            Self::ContractInvalid => formatter.write_str("contract_invalid"),
            Self::JournalTruncated => formatter.write_str("journal_truncated"),
            Self::GraphCycle => formatter.write_str("graph_cycle"),
            Self::MissingDispatch(id) => write!(formatter, "missing_dispatch:{id}"),
            Self::DispatchInvalid(id) => write!(formatter, "dispatch_invalid:{id}"),
            Self::VerificationPolicyInvalid(id) => write!(formatter, "verification_policy_invalid:{id}"),
            Self::VerificationGateInvalid(id) => write!(formatter, "verification_gate_invalid:{id}"),
            Self::VerificationAssuranceMismatch(id) => write!(formatter, "verification_assurance_mismatch:{id}"),
            Self::TokensInvalid(id) => write!(formatter, "tokens_invalid:{id}"),
            Self::DurationInvalid(id) => write!(formatter, "duration_invalid:{id}"),
            Self::AttachmentInvalid(id) => write!(formatter, "attachment_invalid:{id}"),
            Self::ReflectionInvalid(id) => write!(formatter, "reflection_invalid:{id}"),
            Self::ReflectionEvidenceInvalid(id) => write!(formatter, "reflection_evidence_invalid:{id}"),
            Self::ProposalInvalid(id) => write!(formatter, "proposal_invalid:{id}"),
        }
    }
}

impl Serialize for LedgerFinding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
