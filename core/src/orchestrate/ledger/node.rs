//! One piece of work: where it stands, and what it may touch.

use serde::{Deserialize, Serialize};

use super::recorded::nullable;
use super::{
    Attachment, AttachmentKind, Dispatch, NodeAssurance, NodeVerification, Recorded, Tokens, VerificationRequirement,
};
use crate::base::digest::Digest;
use crate::base::document::Document;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, Text};
use crate::base::id;
use crate::base::json::Value;
use crate::base::terminal::some_of;
use crate::base::time::Timestamp;
use crate::protocol::contract::{Contract, PermissionMode, Permissions};
use crate::{checked_string, require};

/// One piece of work in a ledger.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Node {
    pub node_id: NodeId,
    pub objective: String,
    pub role: Role,
    pub required: bool,
    pub state: NodeState,
    #[cfg_attr(feature = "schema", schemars(with = "Permissions"))]
    pub permissions: Recorded<Document<Permissions>>,
    pub dependencies: Vec<NodeId>,
    pub dispatch: Option<Recorded<Box<Dispatch>>>,
    /// The attachments that count as its work: reports, artifacts, loops and Evidence.
    pub stable_outputs: Vec<Attachment>,
    pub evidence: Vec<Attachment>,
    pub verification: Recorded<NodeVerification>,
    pub verification_assurance: NodeAssurance,
    /// The digest of the attachment that the node passed on.
    pub verification_ref: Option<Recorded<Digest>>,
    pub tokens: Option<Recorded<Tokens>>,
    pub duration_ms: Option<Recorded<AtLeast<0>>>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(default, deserialize_with = "nullable", skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<Value>,
    #[serde(default, deserialize_with = "nullable", skip_serializing_if = "Option::is_none")]
    pub reason: Option<Value>,
}

/// The input of `add-node`. By default a node is a required worker that only reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewNode {
    pub node_id: NodeId,
    pub objective: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permissions: Option<Document<Permissions>>,
    pub verification: NodeVerification,
}

checked_string!(
    /// The id of a node. It never names a file, so even `..` is one.
    NodeId, is_a_node_id, { "pattern": "^[A-Za-z0-9._-]+$" }
);

fn is_a_node_id(text: &str) -> Result<(), Invalid> {
    require!(
        id::is_plain(text),
        "must be made of letters, digits, `.`, `_` and `-`, but is `{text}`"
    );
    Ok(())
}

crate::words! {
    /// The kind of work that a node is.
    #[derive(Hash)]
    pub enum Role { Scout, Worker, Critic, Judge }

    /// Where a node stands. `passed`, `failed` and `cancelled` are final.
    pub enum NodeState { Pending, Running, Blocked, AwaitingVerification, Passed, Failed, Cancelled }
}

impl Node {
    pub(super) fn new(new: NewNode, at: Timestamp) -> Self {
        let role = new.role();
        let read_only = || Document::from_typed(Permissions::READ_ONLY);
        Self {
            role,
            node_id: new.node_id,
            objective: new.objective.to_string(),
            required: new.required.unwrap_or(true),
            state: NodeState::Pending,
            permissions: Recorded::Sound(new.permissions.unwrap_or_else(read_only)),
            dependencies: Vec::new(),
            dispatch: None,
            stable_outputs: Vec::new(),
            evidence: Vec::new(),
            verification: Recorded::Sound(new.verification),
            verification_assurance: NodeAssurance::None,
            verification_ref: None,
            tokens: None,
            duration_ms: None,
            created_at: at,
            updated_at: at,
            checkpoint: None,
            reason: None,
        }
    }

    /// The kind of proof that the node was promised, if that is recorded soundly.
    pub fn requirement(&self) -> Option<VerificationRequirement> {
        self.verification.sound().map(|verification| verification.requirement)
    }

    /// Whether the node can pass only on independent Evidence.
    pub(super) fn needs_evidence(&self) -> bool {
        self.requirement() == Some(VerificationRequirement::IndependentEvidence)
    }

    /// Whether the node's pass must name the one attachment that proves it.
    pub(super) fn must_cite_proof(&self) -> bool {
        self.requirement().is_some_and(VerificationRequirement::must_cite_proof)
    }

    /// The node's dispatch record, if it has a sound one.
    pub fn dispatched(&self) -> Option<&Dispatch> {
        self.dispatch.as_ref()?.sound().map(Box::as_ref)
    }

    /// The digest of the attachment that the node passed on, if it cites one.
    pub fn proof(&self) -> Option<Digest> {
        self.verification_ref.as_ref()?.sound().copied()
    }

    /// The tokens that the node has used, if they were counted.
    pub fn tokens_used(&self) -> Option<u64> {
        self.tokens.as_ref()?.sound().map(|tokens| tokens.total())
    }

    /// The node's outputs of one kind.
    pub fn outputs(&self, kind: AttachmentKind) -> impl Iterator<Item = &Attachment> {
        self.stable_outputs.iter().filter(move |output| output.kind == kind)
    }

    pub(super) fn has_output(&self, kind: AttachmentKind) -> bool {
        self.outputs(kind).next().is_some()
    }

    /// The output of that kind which has that digest.
    pub(super) fn output(&self, kind: AttachmentKind, digest: Digest) -> Option<&Attachment> {
        self.outputs(kind).find(|output| output.digest == digest)
    }

    /// The outputs that a retry may cite as the report of a failure.
    pub fn failure_reports(&self) -> impl Iterator<Item = &Attachment> {
        let outputs = self.stable_outputs.iter();
        outputs.filter(|output| matches!(output.kind, AttachmentKind::Report | AttachmentKind::Evidence))
    }

    /// The node's `reason` as text, if it has one.
    pub fn stated_reason(&self) -> Option<String> {
        match self.reason.as_ref()? {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }
}

impl NewNode {
    fn role(&self) -> Role {
        self.role.unwrap_or(Role::Worker)
    }

    /// Checks that the contract allows such a node.
    pub(super) fn check(&self, contract: &Contract) -> Result<(), Invalid> {
        self.verification.check(self.role(), Some(contract))?;
        let Some(permissions) = &self.permissions else {
            return Ok(());
        };
        permissions.check()?;
        if permissions.mode == PermissionMode::ReadOnly {
            return Ok(());
        }

        require!(
            contract.permissions.mode == PermissionMode::Write,
            "permissions.mode cannot be write: the contract is read_only"
        );
        require!(
            self.verification.requirement != VerificationRequirement::NotApplicable,
            "verification.requirement cannot be not_applicable for a node that may write"
        );
        for path in &permissions.writable_paths {
            check_writable(path, &contract.permissions.writable_paths)?;
        }
        Ok(())
    }
}

/// Checks that `path` lies within one of the paths that the contract has `granted`.
fn check_writable(path: &str, granted: &[Text]) -> Result<(), Invalid> {
    require!(
        !path.starts_with('/') && path.split('/').all(|segment| segment != ".."),
        "permissions.writable_paths must be relative and have no `..`, unlike `{path}`"
    );
    require!(
        granted.iter().any(|root| is_within(path, root)),
        "permissions.writable_paths has `{path}`, which is outside the contract's: {}",
        some_of(granted)
    );
    Ok(())
}

fn is_within(path: &str, root: &str) -> bool {
    let folder = root.strip_suffix('/').unwrap_or(root);
    path == root || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

impl NodeState {
    /// Whether the state is final.
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Passed | Self::Failed | Self::Cancelled)
    }

    /// Whether work has begun, and has not ended.
    pub fn is_active(self) -> bool {
        self != Self::Pending && !self.is_terminal()
    }
}
