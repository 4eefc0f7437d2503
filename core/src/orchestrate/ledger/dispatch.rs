//! Who was sent to a node, on which model and why, and which failure a retry answers.

use serde::{Deserialize, Serialize};

use super::tokens::TokenBudget;
use super::{Ledger, Node, NodeState};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonEmpty, Text, Version, is_blank, word};
use crate::{checked_string, invalid, require};

/// The word for a setting that the agent's host chose and does not show.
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
    pub orchestration_mode: OrchestrationMode,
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
    pub configuration_state: ConfigurationState,
    pub model_resolution_state: ModelResolutionState,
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
    /// Whether a dispatch must record the host's capabilities.
    pub enum OrchestrationMode { Lightweight, Full }

    /// What an attempt does differently from the one before it.
    pub enum Adjustment { Initial, RetrySame, RaiseEffort, SwitchModel, PromoteTier, FreshContext, ChangeStrategy }

    /// Why an attempt failed.
    pub enum FailureKind { ImplementationDefect, ReasoningGap, ContextGap, StrategyGap }
}

crate::words! {
    in "kebab-case":

    /// Where the choice of a model came from.
    pub enum ConfigurationState { UserExplicit, SessionInferred, SessionConfirmed, PersistedConfig, HostDefault }

    /// Whether the host was seen to offer the model.
    pub enum ModelResolutionState { DiscoveredAndValidated, UserExplicitUnverifiable, HostDefaultUnexposed }

    /// How the worker came to run on its model.
    pub enum ModelProvenance { Explicit, InheritedController, HostDefault }
}

impl Dispatch {
    /// Checks the rules that span several of the record's fields.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let attempt = self.attempt.get();
        let max_attempts = self.max_attempts.get();
        require!(
            attempt <= max_attempts,
            "attempt is {attempt}, but max_attempts is {max_attempts}"
        );
        self.check_retry_fields()?;
        require!(
            self.capability_fingerprint.is_some() || self.orchestration_mode == OrchestrationMode::Lightweight,
            "capability_fingerprint can be null only if orchestration_mode is lightweight"
        );
        self.check_model_resolution()
    }

    /// Checks that the attempt's id is new and that, if it is a retry, it follows on a recorded failure.
    pub(super) fn check_earlier_attempts(&self, ledger: &Ledger) -> Result<(), Invalid> {
        let attempt_id = &self.attempt_id;
        if let Some((node, _)) = find_attempt(ledger, attempt_id) {
            let id = &node.node_id;
            return Err(invalid!(
                "attempt_id `{attempt_id}` is that of `{id}`",
                hint = "choose a new one"
            ));
        }
        let Some(previous_id) = &self.previous_attempt_id else {
            return Ok(());
        };
        let Some((node, previous)) = find_attempt(ledger, previous_id) else {
            return Err(invalid!(
                "previous_attempt_id `{previous_id}` is the attempt_id of no dispatch"
            ));
        };

        let id = &node.node_id;
        require!(
            node.state == NodeState::Failed,
            "previous_attempt_id is that of `{id}`, which is {}; only a failed node is retried",
            word(&node.state)
        );
        let next = previous.attempt.get() + 1;
        require!(
            self.attempt.get() == next,
            "attempt must be {next}, one more than that of `{id}`"
        );
        let mut reports = node.failure_reports();
        require!(
            reports.any(|report| Some(report.digest) == self.failure_ref),
            "failure_ref must be the digest of a report or evidence attachment of `{id}`"
        );
        Ok(())
    }

    /// Checks that a retry has the fields that describe a failure, and that a first attempt has none.
    fn check_retry_fields(&self) -> Result<(), Invalid> {
        let is_first = self.attempt.get() == 1;
        let is_initial = self.adjustment_action == Adjustment::Initial;
        require!(
            is_initial == is_first,
            "adjustment_action must be initial in attempt 1, and in no other"
        );
        for (field, is_null) in [
            ("previous_attempt_id", self.previous_attempt_id.is_none()),
            ("failure_kind", self.failure_kind.is_none()),
            ("failure_ref", self.failure_ref.is_none()),
        ] {
            require!(
                is_null == is_first,
                "{field} must be null in attempt 1, and in no other"
            );
        }
        Ok(())
    }

    fn check_model_resolution(&self) -> Result<(), Invalid> {
        match self.model_resolution_state {
            ModelResolutionState::DiscoveredAndValidated => {}
            ModelResolutionState::UserExplicitUnverifiable => require!(
                self.configuration_state == ConfigurationState::UserExplicit,
                "configuration_state must be user-explicit with that model_resolution_state"
            ),
            ModelResolutionState::HostDefaultUnexposed => require!(
                *self.model == *HOST_DEFAULT
                    && self.configuration_state == ConfigurationState::HostDefault
                    && self.dispatch_provenance == ModelProvenance::HostDefault,
                "model, configuration_state and dispatch_provenance must be {HOST_DEFAULT} with that \
                 model_resolution_state"
            ),
        }
        Ok(())
    }
}

/// The node whose dispatch has that `attempt_id`, with the dispatch.
fn find_attempt<'a>(ledger: &'a Ledger, attempt_id: &str) -> Option<(&'a Node, &'a Dispatch)> {
    for node in ledger.nodes.values() {
        if let Some(dispatch) = node.dispatched()
            && *dispatch.attempt_id == *attempt_id
        {
            return Some((node, dispatch));
        }
    }
    None
}
