//! How a node's state may change.

use serde::Deserialize;

use super::change::{LedgerChange, StateChange, TargetState};
use super::recorded::nullable;
use super::{LedgerDraft, Node, NodeState, Tokens};
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, word};
use crate::base::json::{self, MAX_SAFE_INTEGER, Value};
use crate::require;

/// A request to set a node's state: the input of `update`.
#[derive(Clone, Debug, Deserialize)]
pub struct Transition {
    pub state: NodeState,
    /// The digest of the attachment that proves a pass. It is read only for `passed`.
    #[serde(default)]
    pub verification_ref: Value,
    #[serde(default)]
    pub checkpoint: Value,
    #[serde(default)]
    pub reason: Value,
    /// The tokens that the node has used. If the key is absent the old figure stays, and `null` clears it.
    #[serde(default, deserialize_with = "nullable")]
    pub tokens: Option<Option<Tokens>>,
    /// How long the node has run. It is kept or cleared as `tokens` is.
    #[serde(default, deserialize_with = "nullable")]
    pub duration_ms: Option<Option<AtLeast<0>>>,
}

impl Transition {
    /// A move to `state`, with nothing else.
    pub fn to(state: NodeState) -> Self {
        Self {
            state,
            verification_ref: Value::Null,
            checkpoint: Value::Null,
            reason: Value::Null,
            tokens: None,
            duration_ms: None,
        }
    }

    /// The same move, with a reason.
    pub fn because(mut self, reason: impl Into<Value>) -> Self {
        self.reason = reason.into();
        self
    }
}

impl LedgerDraft<'_> {
    /// Sets a node's state. `passed` goes through the node's gate.
    pub fn update(&mut self, id: &str, transition: Transition) -> Result<(), Invalid> {
        let node = self.ledger.node(id)?;
        let to = self.allowed_target(node, &transition)?;
        if let Some(Some(tokens)) = transition.tokens {
            self.check_token_total(node, tokens)?;
        }

        let change = StateChange {
            to,
            checkpoint: transition.checkpoint,
            reason: transition.reason,
            tokens: transition.tokens,
            duration_ms: transition.duration_ms,
        };
        self.apply(LedgerChange::NodeMoved(node.node_id.clone(), Box::new(change)))
    }

    /// The state that `transition` asks for, if `node` may move there.
    fn allowed_target(&self, node: &Node, transition: &Transition) -> Result<TargetState, Invalid> {
        let id = &node.node_id;
        if node.state.is_terminal() {
            let state = word(&node.state);
            require!(
                transition.state == node.state,
                "`{id}` is {state}, and that state is final",
                hint = "further work needs a new node"
            );
        }

        let was_dispatched = node.dispatch.is_some();
        match transition.state {
            NodeState::Pending => {
                require!(!was_dispatched, "state cannot be pending: `{id}` was dispatched");
                Ok(TargetState::Pending)
            }
            NodeState::Running => {
                require!(was_dispatched, "state cannot be running until `{id}` is dispatched");
                Ok(TargetState::Running)
            }
            NodeState::Passed => {
                let proof = json::decode(&transition.verification_ref);
                let proof = proof.map_err(|problem| problem.within("verification_ref"))?;
                let admission = self.gate().admit(node, proof)?;
                Ok(TargetState::Passed(admission))
            }
            NodeState::Blocked => Ok(TargetState::Blocked),
            NodeState::AwaitingVerification => Ok(TargetState::AwaitingVerification),
            NodeState::Failed => Ok(TargetState::Failed),
            NodeState::Cancelled => Ok(TargetState::Cancelled),
        }
    }

    /// Checks that every JSON reader can still hold the ledger's total once `node` has used these `tokens`.
    fn check_token_total(&self, node: &Node, tokens: Tokens) -> Result<(), Invalid> {
        let others = self.ledger.nodes.values().filter(|other| other.node_id != node.node_id);
        let total = others
            .filter_map(Node::tokens_used)
            .fold(tokens.total(), u64::saturating_add);
        require!(
            total <= MAX_SAFE_INTEGER,
            "tokens would take the ledger's total past {MAX_SAFE_INTEGER}"
        );
        Ok(())
    }
}
