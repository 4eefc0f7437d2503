//! Who was sent to a node, on which model and why, and which failure a retry answers.

use serde::{Deserialize, Serialize};

use super::tokens::TokenBudget;
use super::{Ledger, NodeState};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Text, Version, is_blank, word};
use crate::{checked_string, invalid, require};

/// Stands for a setting that the agent's host chose and does not show.
pub const HOST_DEFAULT: &str = "host-default";

/// One attempt at a node. Every key must be there, if only as `null`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Dispatch Record v2")
)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    pub schema_version: Version<2>,
    pub worker_id: OneLine,
    pub orchestration_mode: Mode,
    pub attempt_id: OneLine,
    pub attempt: AtLeast<1>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub previous_attempt_id: Option<Text>,
    pub tier: OneLine,
    pub model: OneLine,
    pub reasoning_effort: OneLine,
    pub adjustment_action: Adjustment,
    #[serde(deserialize_with = "Option::deserialize")]
    pub failure_kind: Option<FailureKind>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub failure_ref: Option<Digest>,
    pub selection_reason: OneLine,
    pub config_source: NonEmpty<OneLine>,
    pub configuration_state: Configuration,
    pub model_resolution_state: Resolution,
    pub capability_source: OneLine,
    #[serde(deserialize_with = "Option::deserialize")]
    pub capability_fingerprint: Option<Digest>,
    pub dispatch_provenance: ModelProvenance,
    pub token_budget: TokenBudget,
    pub max_attempts: AtLeast<1>,
}

checked_string!(
    /// One line that is not blank.
    OneLine, is_one_line, { "pattern": "^[^\\r\\n]*\\S[^\\r\\n]*$" }
);

fn is_one_line(text: &str) -> Result<(), Invalid> {
    let has_line_end = text.bytes().any(|byte| matches!(byte, b'\r' | b'\n'));
    require!(!has_line_end && !is_blank(text), "must be one line that is not blank");
    Ok(())
}

crate::words! {
    pub enum Mode { Lightweight, Full }

    pub enum Adjustment { Initial, RetrySame, RaiseEffort, SwitchModel, PromoteTier, FreshContext, ChangeStrategy }

    pub enum FailureKind { ImplementationDefect, ReasoningGap, ContextGap, StrategyGap }
}

crate::words! {
    in "kebab-case":

    pub enum Configuration { UserExplicit, SessionInferred, SessionConfirmed, PersistedConfig, HostDefault }

    pub enum Resolution { DiscoveredAndValidated, UserExplicitUnverifiable, HostDefaultUnexposed }

    pub enum ModelProvenance { Explicit, InheritedController, HostDefault }
}

impl Dispatch {
    /// The rules that span several of its fields.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let (attempt, most) = (self.attempt.get(), self.max_attempts.get());
        require!(attempt <= most, "attempt is {attempt}, but max_attempts is {most}");
        for (field, first_value, is_as_at_first) in [
            (
                "adjustment_action",
                "initial",
                self.adjustment_action == Adjustment::Initial,
            ),
            ("previous_attempt_id", "null", self.previous_attempt_id.is_none()),
            ("failure_kind", "null", self.failure_kind.is_none()),
            ("failure_ref", "null", self.failure_ref.is_none()),
        ] {
            require!(
                is_as_at_first == (attempt == 1),
                "{field} must be {first_value} in attempt 1, and in no other"
            );
        }
        require!(
            self.capability_fingerprint.is_some() || self.orchestration_mode == Mode::Lightweight,
            "capability_fingerprint can be null only if orchestration_mode is lightweight"
        );
        match self.model_resolution_state {
            Resolution::DiscoveredAndValidated => {}
            Resolution::UserExplicitUnverifiable => require!(
                self.configuration_state == Configuration::UserExplicit,
                "configuration_state must be user-explicit with that model_resolution_state"
            ),
            Resolution::HostDefaultUnexposed => require!(
                *self.model == *HOST_DEFAULT
                    && self.configuration_state == Configuration::HostDefault
                    && self.dispatch_provenance == ModelProvenance::HostDefault,
                "model, configuration_state and dispatch_provenance must be {HOST_DEFAULT} with that model_resolution_state"
            ),
        }
        Ok(())
    }

    /// Whether it is a new attempt that, if it is a retry, follows on a recorded failure.
    pub(super) fn check_lineage(&self, ledger: &Ledger) -> Result<(), Invalid> {
        let attempt = |id: &str| {
            let mut attempts = ledger
                .nodes
                .values()
                .filter_map(|node| Some((node, node.dispatched()?)));
            attempts.find(|(_, dispatch)| *dispatch.attempt_id == *id)
        };
        if let Some((node, _)) = attempt(&self.attempt_id) {
            return Err(invalid!(
                "attempt_id `{}` is that of `{}`; choose a new one",
                self.attempt_id,
                node.node_id
            ));
        }
        let Some(previous_id) = &self.previous_attempt_id else {
            return Ok(());
        };
        let (node, previous) = attempt(previous_id)
            .ok_or_else(|| invalid!("previous_attempt_id `{previous_id}` is the attempt_id of no dispatch"))?;
        let (id, next) = (&node.node_id, previous.attempt.get() + 1);
        require!(
            node.state == NodeState::Failed,
            "previous_attempt_id is that of `{id}`, which is {}; only a failed node is retried",
            word(&node.state)
        );
        require!(
            self.attempt.get() == next,
            "attempt must be {next}, one more than that of `{id}`"
        );
        require!(
            node.failure_accounts()
                .any(|account| Some(account.digest) == self.failure_ref),
            "failure_ref must be the digest of a report or evidence attachment of `{id}`"
        );
        Ok(())
    }
}
