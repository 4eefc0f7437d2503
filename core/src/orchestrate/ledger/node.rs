//! One piece of work: where it stands, and what it may touch.

use serde::{Deserialize, Serialize};

use super::recorded::given;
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
    pub stable_outputs: Vec<Attachment>,
    pub evidence: Vec<Attachment>,
    pub verification: Recorded<NodeVerification>,
    pub verification_assurance: NodeAssurance,
    pub verification_ref: Option<Recorded<Digest>>,
    pub tokens: Option<Recorded<Tokens>>,
    pub duration_ms: Option<Recorded<AtLeast<0>>>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<Value>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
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
    /// It never names a file, so even `..` is one.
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
    #[derive(Hash)]
    pub enum Role { Scout, Worker, Critic, Judge }

    pub enum NodeState { Pending, Running, Blocked, AwaitingVerification, Passed, Failed, Cancelled }
}

impl Node {
    pub(super) fn new(new: NewNode, at: Timestamp) -> Self {
        Self {
            role: new.role(),
            node_id: new.node_id,
            objective: new.objective.to_string(),
            required: new.required.unwrap_or(true),
            state: NodeState::Pending,
            permissions: Recorded::Sound(
                new.permissions
                    .unwrap_or_else(|| Document::from_typed(Permissions::READ_ONLY)),
            ),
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

    pub fn requirement(&self) -> Option<VerificationRequirement> {
        self.verification.sound().map(|verification| verification.requirement)
    }

    pub fn dispatched(&self) -> Option<&Dispatch> {
        self.dispatch.as_ref()?.sound().map(Box::as_ref)
    }

    pub fn proof(&self) -> Option<Digest> {
        self.verification_ref.as_ref()?.sound().copied()
    }

    pub fn tokens_used(&self) -> Option<u64> {
        self.tokens.as_ref()?.sound().map(|tokens| tokens.total())
    }

    pub fn outputs(&self, kind: AttachmentKind) -> impl Iterator<Item = &Attachment> {
        self.stable_outputs.iter().filter(move |output| output.kind == kind)
    }

    /// The outputs that a retry may cite as the account of a failure.
    pub fn failure_accounts(&self) -> impl Iterator<Item = &Attachment> {
        let accounts = [AttachmentKind::Report, AttachmentKind::Evidence];
        self.stable_outputs
            .iter()
            .filter(move |output| accounts.contains(&output.kind))
    }

    /// Its `reason`, in words.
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

    pub(super) fn check(&self, contract: &Contract) -> Result<(), Invalid> {
        self.verification.check(self.role(), Some(contract))?;
        let Some(permissions) = &self.permissions else {
            return Ok(());
        };
        permissions.check()?;
        if permissions.mode == PermissionMode::Write {
            let granted = &contract.permissions;
            require!(
                granted.mode == PermissionMode::Write,
                "permissions.mode cannot be write: the contract is read_only"
            );
            require!(
                self.verification.requirement != VerificationRequirement::NotApplicable,
                "verification.requirement cannot be not_applicable for a node that may write"
            );
            permissions
                .writable_paths
                .iter()
                .try_for_each(|path| check_writable(path, &granted.writable_paths))?;
        }
        Ok(())
    }
}

fn check_writable(path: &str, granted: &[Text]) -> Result<(), Invalid> {
    require!(
        !path.starts_with('/') && path.split('/').all(|segment| segment != ".."),
        "permissions.writable_paths must be relative and have no `..`, unlike `{path}`"
    );
    let covers = |root: &Text| {
        let rest = path.strip_prefix(root.strip_suffix('/').unwrap_or(root));
        path == &**root || rest.is_some_and(|rest| rest.starts_with('/'))
    };
    require!(
        granted.iter().any(covers),
        "permissions.writable_paths has `{path}`, which is outside the contract's: {}",
        some_of(granted)
    );
    Ok(())
}

impl NodeState {
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Passed | Self::Failed | Self::Cancelled)
    }

    pub fn is_active(self) -> bool {
        self != Self::Pending && !self.is_terminal()
    }
}
