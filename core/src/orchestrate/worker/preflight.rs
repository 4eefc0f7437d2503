//! Whether a worker has been seen to do all that its node requires.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Binding, CLOCK_SKEW_MS, Capability, HOUR_MS, HostName, ProfileName};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{Text, Version};
use crate::base::json::{self, Value};
use crate::base::time::Timestamp;
use crate::require;

/// The longest that a record may hold if it is bound to a session, and if it is bound to a configuration.
const MAX_SESSION_HOURS: i64 = 24;
const MAX_CONFIG_HOURS: i64 = 168;

/// What a node needs of its worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(title = "Worker Capability Requirements v1")
)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", ts(rename = "Requirements"))]
pub struct CapabilityRequirements {
    pub schema_version: Version<1>,
    pub host: HostName,
    pub worker_profile: ProfileName,
    pub capability_fingerprint: Digest,
    pub binding: Binding,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Capability>"))]
    pub required: BTreeSet<Capability>,
}

/// What a kind of worker was seen to be able to do, and until when that may be relied on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(title = "Effective Worker Capability v1")
)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", ts(rename = "Effective"))]
pub struct EffectiveCapabilities {
    pub schema_version: Version<1>,
    pub host: HostName,
    pub worker_profile: ProfileName,
    pub capability_fingerprint: Digest,
    pub binding: Binding,
    pub observed_at: Timestamp,
    pub expires_at: Timestamp,
    pub outcomes: BTreeMap<Capability, Access>,
    pub evidence_refs: Vec<CapabilitySighting>,
}

/// Where an outcome was seen. It is not looked up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", ts(rename = "Sighting"))]
pub struct CapabilitySighting {
    #[serde(rename = "type")]
    pub kind: SightingKind,
    pub id: Text,
    pub digest: Digest,
}

/// Whether a worker may be dispatched, and what to do if not.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Decision"))]
pub struct PreflightDecision {
    pub ready: bool,
    pub required: BTreeSet<Capability>,
    pub allowed: Vec<Capability>,
    pub blocked: Vec<BlockedCapability>,
    pub action: PreflightAction,
    pub effective_status: EffectiveStatus,
    /// For `binding-mismatch`: the fields that differ.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", ts(as = "Option<Vec<String>>", optional))]
    pub reasons: Vec<&'static str>,
}

/// A required capability that the worker was not seen to have.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Blocked"))]
pub struct BlockedCapability {
    pub capability: Capability,
    pub outcome: Access,
}

crate::words! {
    /// What came of trying a capability.
    pub enum Access { Allowed, DeniedByPolicy, UnavailableOrUnproven, ApprovalChannelFault, ExecutionFault }

    /// How an outcome was seen.
    pub enum SightingKind { Probe, Schema, Observation }

    /// What the controller should do next, from the mildest to the gravest.
    #[cfg_attr(feature = "schema", ts(rename = "Action"))]
    pub enum PreflightAction {
        Dispatch, RefreshEffectiveProfile, ScopedProbeOrReplan, ReplanOrController, StopSameClassAndDiagnose,
        StopSameClassAndEscalate,
    }
}

crate::words! {
    in "kebab-case":

    /// What the Effective record was worth.
    #[cfg_attr(feature = "schema", ts(rename = "Standing"))]
    pub enum EffectiveStatus { NotRequired, AbsentNotRequired, Absent, BindingMismatch, Stale, Fresh }
}

impl Access {
    /// Every outcome, in the order in which `capabilities` lists them.
    pub const ALL: [Self; 5] = [
        Self::Allowed,
        Self::DeniedByPolicy,
        Self::UnavailableOrUnproven,
        Self::ApprovalChannelFault,
        Self::ExecutionFault,
    ];

    /// How grave the outcome is. The gravest one decides the action.
    fn severity(self) -> u8 {
        match self {
            Self::Allowed => 0,
            Self::UnavailableOrUnproven => 1,
            Self::DeniedByPolicy => 2,
            Self::ExecutionFault => 3,
            Self::ApprovalChannelFault => 4,
        }
    }

    fn remedy(self) -> PreflightAction {
        match self {
            Self::Allowed => PreflightAction::Dispatch,
            Self::UnavailableOrUnproven => PreflightAction::ScopedProbeOrReplan,
            Self::DeniedByPolicy => PreflightAction::ReplanOrController,
            Self::ExecutionFault => PreflightAction::StopSameClassAndDiagnose,
            Self::ApprovalChannelFault => PreflightAction::StopSameClassAndEscalate,
        }
    }
}

impl EffectiveCapabilities {
    /// Reads a record, and checks its lifetime and its evidence.
    pub fn parse(json: &Value) -> Result<Self, Invalid> {
        let effective: Self = json::decode_all(json).map_err(Invalid::all)?;
        let max_hours = if effective.binding.is_session() {
            MAX_SESSION_HOURS
        } else {
            MAX_CONFIG_HOURS
        };
        let lifetime_ms = effective.expires_at.millis() - effective.observed_at.millis();
        require!(
            (1..=max_hours * HOUR_MS).contains(&lifetime_ms),
            "expires_at must be after observed_at, by at most {max_hours} hours for this kind of binding"
        );

        let mut outcomes = effective.outcomes.values();
        let claims_nothing = outcomes.all(|access| *access == Access::UnavailableOrUnproven);
        require!(
            claims_nothing || !effective.evidence_refs.is_empty(),
            "evidence_refs may be empty only if every outcome is unavailable_or_unproven"
        );
        Ok(effective)
    }

    /// The fields in which the record is about another worker than the `wanted` one.
    fn mismatches(&self, wanted: &CapabilityRequirements) -> Vec<&'static str> {
        let mut reasons = Vec::new();
        if self.host != wanted.host {
            reasons.push("host-mismatch");
        }
        if self.worker_profile != wanted.worker_profile {
            reasons.push("worker_profile-mismatch");
        }
        if self.capability_fingerprint != wanted.capability_fingerprint {
            reasons.push("capability_fingerprint-mismatch");
        }
        if self.binding != wanted.binding {
            reasons.push("binding-mismatch");
        }
        reasons
    }

    fn holds_at(&self, now: Timestamp) -> bool {
        self.observed_at.millis() <= now.millis() + CLOCK_SKEW_MS && now < self.expires_at
    }
}

impl CapabilityRequirements {
    /// Decides whether a worker with the `effective` record meets these requirements.
    ///
    /// The record is still JSON, since it need not be valid when nothing is required.
    pub fn check(&self, effective: Option<&Value>, now: Timestamp) -> Result<PreflightDecision, Invalid> {
        let effective = effective.filter(|json| !json.is_null());
        let effective = match (effective, self.required.is_empty()) {
            (None, true) => return Ok(self.decide_unproven(EffectiveStatus::AbsentNotRequired)),
            (Some(_), true) => return Ok(self.decide_unproven(EffectiveStatus::NotRequired)),
            (None, false) => return Ok(self.decide_unproven(EffectiveStatus::Absent)),
            (Some(json), false) => EffectiveCapabilities::parse(json)?,
        };

        let mismatches = effective.mismatches(self);
        if mismatches.is_empty() && effective.holds_at(now) {
            return Ok(self.decide(EffectiveStatus::Fresh, &effective.outcomes));
        }
        let status = if mismatches.is_empty() {
            EffectiveStatus::Stale
        } else {
            EffectiveStatus::BindingMismatch
        };
        let mut decision = self.decide_unproven(status);
        decision.action = PreflightAction::RefreshEffectiveProfile;
        decision.reasons = mismatches;
        Ok(decision)
    }

    /// The decision when nothing is known of the worker.
    fn decide_unproven(&self, effective_status: EffectiveStatus) -> PreflightDecision {
        self.decide(effective_status, &BTreeMap::new())
    }

    fn decide(&self, effective_status: EffectiveStatus, outcomes: &BTreeMap<Capability, Access>) -> PreflightDecision {
        let mut allowed = Vec::new();
        let mut blocked = Vec::new();
        for capability in self.required.iter().cloned() {
            let seen = outcomes.get(&capability).copied();
            match seen.unwrap_or(Access::UnavailableOrUnproven) {
                Access::Allowed => allowed.push(capability),
                outcome => blocked.push(BlockedCapability { capability, outcome }),
            }
        }

        let obstacles = blocked.iter().map(|blocked| blocked.outcome);
        let gravest = obstacles.max_by_key(|outcome| outcome.severity());
        PreflightDecision {
            ready: blocked.is_empty(),
            required: self.required.clone(),
            allowed,
            blocked,
            action: gravest.unwrap_or(Access::Allowed).remedy(),
            effective_status,
            reasons: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::{json, with};

    /// Asks for `worker.a` and `worker.b` at a time on the day that the record covers, from 08:00 to 09:00.
    fn check(changes: Value, time: &str) -> Result<PreflightDecision, Invalid> {
        let subject = json!({
            "schema_version": 1, "host": "h", "worker_profile": "p", "capability_fingerprint": Digest::PENDING,
            "binding": "session:s",
        });
        let wanted: CapabilityRequirements =
            json::decode(&with(subject.clone(), json!({"required": ["worker.b", "worker.a"]})))?;
        let seen = json!({
            "observed_at": "2026-01-01T08:00:00Z", "expires_at": "2026-01-01T09:00:00Z",
            "outcomes": {"worker.a": "allowed", "worker.b": "allowed"},
            "evidence_refs": [{"type": "probe", "id": "1", "digest": Digest::PENDING}],
        });
        wanted.check(
            Some(&with(with(subject, seen), changes)),
            format!("2026-01-01T{time}Z").parse()?,
        )
    }

    #[test]
    fn a_record_holds_from_five_minutes_before_it_was_made_until_it_expires() {
        for (time, ready) in [
            ("07:54:59.999", false),
            ("07:55:00", true),
            ("08:59:59.999", true),
            ("09:00:00", false),
        ] {
            assert_eq!(check(json!({}), time).unwrap().ready, ready, "{time}");
        }
    }

    #[test]
    fn the_gravest_block_picks_the_action() {
        for (outcomes, action) in [
            (json!({"worker.a": "allowed"}), PreflightAction::ScopedProbeOrReplan),
            (
                json!({"worker.b": "denied_by_policy"}),
                PreflightAction::ReplanOrController,
            ),
            (
                json!({"worker.a": "execution_fault", "worker.b": "denied_by_policy"}),
                PreflightAction::StopSameClassAndDiagnose,
            ),
            (
                json!({"worker.a": "execution_fault", "worker.b": "approval_channel_fault"}),
                PreflightAction::StopSameClassAndEscalate,
            ),
        ] {
            let decision = check(json!({"outcomes": outcomes}), "08:30:00").unwrap();
            assert_eq!((decision.ready, decision.action), (false, action));
        }
    }

    #[test]
    fn a_record_of_another_worker_allows_nothing() {
        let decision = check(json!({"host": "other", "binding": "session:t"}), "08:30:00").unwrap();
        assert_eq!(
            (decision.reasons, decision.blocked.len()),
            (vec!["host-mismatch", "binding-mismatch"], 2)
        );
    }

    #[test]
    fn an_outcome_needs_evidence_and_a_short_life() {
        let refusal = |changes| check(changes, "08:30:00").unwrap_err().to_string();
        assert!(refusal(json!({"evidence_refs": []})).starts_with("evidence_refs may be empty only"));
        assert!(refusal(json!({"expires_at": "2026-01-02T08:00:00.001Z"})).contains("at most 24 hours"));
        assert!(refusal(json!({"expires_at": "2026-01-01T08:00:00Z"})).contains("after observed_at"));
    }
}
