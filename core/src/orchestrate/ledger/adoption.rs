//! Taking work that began without a ledger into one.

use serde::Deserialize;

use super::{
    AttachmentKind, LedgerDraft, ModelChoice, NewNode, NodeId, NodeState, NodeVerification, OneLine, Role, Tokens,
    Transition, VerificationRequirement,
};
use crate::base::error::Invalid;
use crate::base::field::{NonEmpty, Text, Version, is_blank};
use crate::base::json::{self, Value};
use crate::protocol::contract::PermissionMode;
use crate::{invalid, require};

/// What a controller keeps of a few read-only workers, when it keeps no ledger.
#[derive(Debug, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Lightweight Snapshot v1")
)]
#[serde(deny_unknown_fields)]
pub struct Adoption {
    pub schema_version: Option<Version<1>>,
    pub nodes: NonEmpty<AdoptedNode>,
}

/// One node of a snapshot. If the ledger has a node of this id, that one keeps its objective, role and verification.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AdoptedNode {
    #[serde(alias = "id")]
    node_id: NodeId,
    objective: Option<Text>,
    role: Option<Role>,
    required: Option<bool>,
    verification: Option<VerificationRequirement>,
    /// A whole dispatch record, or `{worker_id, tier?, model?, reasoning_effort?}`.
    dispatch: Option<Value>,
    /// The worker's outputs, each of which becomes a report.
    #[serde(default)]
    outputs: Vec<Value>,
    /// The node's state. `passed` is a claim, which the node's gate judges.
    state: Option<NodeState>,
    reason: Option<String>,
    tokens: Option<Tokens>,
}

/// The short form of a dispatch record.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShortDispatch {
    worker_id: OneLine,
    tier: Option<OneLine>,
    model: Option<OneLine>,
    reasoning_effort: Option<OneLine>,
}

impl LedgerDraft<'_> {
    /// Takes in a snapshot's nodes, through the same steps and gates as any other work.
    pub fn adopt(&mut self, adoption: &Adoption) -> Result<(), Invalid> {
        for node in adoption.nodes.iter() {
            self.adopt_node(node)
                .map_err(|problem| problem.within(format_args!("node `{}`", node.node_id)))?;
        }
        Ok(())
    }

    fn adopt_node(&mut self, node: &AdoptedNode) -> Result<(), Invalid> {
        let id = &node.node_id;
        if !self.ledger.nodes.contains_key(id) {
            self.add_node(node.to_new_node()?)?;
        }
        self.ledger.live_node(id)?;

        if let Some(dispatch) = &node.dispatch {
            self.adopt_dispatch(id, dispatch)
                .map_err(|problem| problem.within("dispatch"))?;
        }
        for output in &node.outputs {
            require!(!output.as_str().is_some_and(is_blank), "outputs has an empty report");
            self.attach(id, AttachmentKind::Report, output)?;
        }

        let state = node.state.unwrap_or(self.ledger.node(id)?.state);
        if state == NodeState::Passed {
            return self.pass_or_await_verification(id, node.tokens);
        }
        if state == NodeState::Failed {
            self.ensure_dispatched(id)?;
        }
        let transition = Transition::to(state).because(node.reason.clone());
        self.update_with_cost(id, transition, node.tokens)
    }

    fn adopt_dispatch(&mut self, id: &str, dispatch: &Value) -> Result<(), Invalid> {
        if dispatch.get("schema_version").is_some() {
            return self.dispatch(id, json::decode(dispatch)?);
        }
        let short: ShortDispatch = json::decode(dispatch)?;
        let choice = ModelChoice {
            tier: short.tier,
            model: short.model,
            effort: short.reasoning_effort,
        };
        self.start(id, &short.worker_id, choice)
    }
}

impl AdoptedNode {
    /// The node to add, which may only read.
    fn to_new_node(&self) -> Result<NewNode, Invalid> {
        let Some(objective) = self.objective.clone() else {
            return Err(invalid!("it is new, so it needs an objective"));
        };
        let least = VerificationRequirement::least_for(self.role, PermissionMode::ReadOnly);
        Ok(NewNode {
            node_id: self.node_id.clone(),
            objective,
            role: self.role,
            required: self.required,
            permissions: None,
            verification: NodeVerification::new(self.verification.unwrap_or(least)),
        })
    }
}
