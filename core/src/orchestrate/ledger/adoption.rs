//! Taking work that began without a ledger into one.

use serde::Deserialize;

use super::{
    AttachmentKind, LedgerDraft, ModelChoice, NewNode, NodeId, NodeState, NodeVerification, OneLine, Role, Tokens,
    Transition, VerificationRequirement,
};
use crate::base::error::Invalid;
use crate::base::field::{NonEmpty, Text, Version, is_blank};
use crate::base::json::{self, Value};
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

/// If the ledger has a node of this id, that one keeps its own objective, role and verification.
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
    /// Each becomes a report.
    #[serde(default)]
    outputs: Vec<Value>,
    /// `passed` is a claim, which the node's gate judges.
    state: Option<NodeState>,
    reason: Option<String>,
    tokens: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Receipt {
    worker_id: OneLine,
    tier: Option<OneLine>,
    model: Option<OneLine>,
    reasoning_effort: Option<OneLine>,
}

impl LedgerDraft<'_> {
    pub fn adopt(&mut self, adoption: &Adoption) -> Result<(), Invalid> {
        let mut nodes = adoption.nodes.iter();
        nodes.try_for_each(|node| {
            self.adopt_node(node)
                .map_err(|it| it.within(format_args!("node `{}`", node.node_id)))
        })
    }

    fn adopt_node(&mut self, node: &AdoptedNode) -> Result<(), Invalid> {
        let id = &node.node_id;
        if !self.ledger.nodes.contains_key(id) {
            self.add_node(NewNode {
                node_id: id.clone(),
                objective: node
                    .objective
                    .clone()
                    .ok_or_else(|| invalid!("it is new, so it needs an objective"))?,
                role: node.role,
                required: node.required,
                permissions: None,
                verification: NodeVerification::usual(node.verification, node.role, false, 0),
            })?;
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
        match state {
            NodeState::Passed => return self.settle(id, node.tokens),
            NodeState::Failed => self.take_up(id)?,
            _ => {}
        }
        self.conclude(
            id,
            Transition {
                reason: node.reason.clone().into(),
                ..state.into()
            },
            node.tokens,
        )
    }

    fn adopt_dispatch(&mut self, id: &str, dispatch: &Value) -> Result<(), Invalid> {
        if dispatch.get("schema_version").is_some() {
            return self.dispatch(id, json::decode(dispatch)?);
        }
        let Receipt {
            worker_id,
            tier,
            model,
            reasoning_effort: effort,
        } = json::decode(dispatch)?;
        self.start(id, &worker_id, ModelChoice { tier, model, effort })
    }
}
