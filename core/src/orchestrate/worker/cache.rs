//! The host cache: a dated snapshot of a host's descriptor, and observations that are leads for the next one.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::descriptor::{Descriptor, HostFacts};
use super::{CLOCK_SKEW_MS, FactName, HOUR_MS, HostName};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{NonBlank, Version};
use crate::base::json::{self, Value, present};
use crate::base::time::Timestamp;
use crate::require;

const DEFAULT_HOURS: u64 = 168;
const ALLOWED_HOURS: RangeInclusive<u64> = 1..=2160;
const MAX_SUMMARY_LENGTH: usize = 2000;

/// A host's descriptor, and the time for which it may be relied on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Host Capability Snapshot v1")
)]
#[serde(deny_unknown_fields)]
pub struct Snapshot<D = Descriptor> {
    pub schema_version: Version<1>,
    pub host: HostName,
    pub host_version: String,
    pub generated_at: Timestamp,
    pub expires_at: Timestamp,
    pub capability_fingerprint: Digest,
    pub source: DescriptorSource,
    pub observed: D,
}

/// How a stored snapshot stands against what the host shows now.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Inspection {
    pub current_fingerprint: Digest,
    pub status: Freshness,
    pub refresh_required: bool,
    pub reasons: Vec<String>,
    /// The snapshot as it is stored, if it is valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Value>,
}

/// A dated note about a host, which is a lead for the next refresh.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Host Observation v1")
)]
pub struct Observation {
    pub schema_version: Version<1>,
    pub host: HostName,
    pub recorded_at: Timestamp,
    /// The fingerprint of the snapshot at the time.
    pub capability_fingerprint: Option<Digest>,
    pub event: ObservedEvent,
}

/// What was seen of a host.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ObservedEvent {
    pub category: FactName,
    pub summary: String,
    pub confidence: Certainty,
    pub evidence: HostFacts,
    /// Whether it should hold on other machines too.
    pub portable: bool,
}

crate::words! {
    in "kebab-case":

    /// Where a snapshot's descriptor came from.
    pub enum DescriptorSource { LiveToolSchema }

    /// Whether there is a snapshot, and whether it still holds.
    pub enum Freshness { Absent, Stale, Fresh }

    /// How well an observation is established.
    pub enum Certainty { ObservedOnce, Reproduced, SchemaConfirmed }
}

/// An [`ObservedEvent`] as the user writes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EventInput {
    schema_version: Version<1>,
    category: FactName,
    summary: NonBlank,
    confidence: Certainty,
    evidence: Option<HostFacts>,
    #[serde(default, deserialize_with = "present")]
    portable: Option<bool>,
}

/// How long a snapshot holds. By default that is a week.
#[derive(Clone, Copy, Debug)]
pub struct SnapshotLifetime {
    hours: u64,
}

impl SnapshotLifetime {
    /// A lifetime of one hour to 90 days.
    pub fn from_hours(hours: u64) -> Result<Self, Invalid> {
        require!(
            ALLOWED_HOURS.contains(&hours),
            "must be from {} to {}, not {hours}",
            ALLOWED_HOURS.start(),
            ALLOWED_HOURS.end()
        );
        Ok(Self { hours })
    }
}

impl Default for SnapshotLifetime {
    fn default() -> Self {
        Self { hours: DEFAULT_HOURS }
    }
}

impl Snapshot {
    /// A snapshot of `observed`, taken `now`.
    pub fn new(observed: Descriptor, lifetime: SnapshotLifetime, now: Timestamp) -> Self {
        Self {
            schema_version: Version,
            host: observed.host.clone(),
            host_version: observed.host_version.clone(),
            generated_at: now,
            expires_at: Timestamp::from_millis(now.millis() + lifetime.hours.cast_signed() * HOUR_MS),
            capability_fingerprint: observed.fingerprint(),
            source: DescriptorSource::LiveToolSchema,
            observed,
        }
    }
}

impl Inspection {
    /// Compares a snapshot with the `live` descriptor. `stored` is what came of reading it, or `None` if there is none.
    pub fn new(stored: Option<Result<Value, Invalid>>, live: &Descriptor, now: Timestamp) -> Self {
        let mut inspection = Self {
            current_fingerprint: live.fingerprint(),
            status: Freshness::Stale,
            refresh_required: true,
            reasons: Vec::new(),
            snapshot: None,
        };
        let Some(stored) = stored else {
            inspection.status = Freshness::Absent;
            inspection.reasons.push("snapshot-missing".to_owned());
            return inspection;
        };
        if let Err(problem) = inspection.compare(stored, live, now) {
            inspection.reasons.push(format!("snapshot-invalid: {problem}"));
        }
        if inspection.reasons.is_empty() {
            inspection.status = Freshness::Fresh;
            inspection.refresh_required = false;
        }
        inspection
    }

    /// Notes what has changed since a snapshot was taken, if it is a valid one.
    fn compare(&mut self, stored: Result<Value, Invalid>, live: &Descriptor, now: Timestamp) -> Result<(), Invalid> {
        let json = stored?;
        let snapshot: Snapshot<Value> = json::decode(&json)?;
        snapshot.check(&live.host, now)?;

        if snapshot.expires_at <= now {
            self.reasons.push("snapshot-expired".to_owned());
        }
        if snapshot.host_version != live.host_version {
            self.reasons.push("host-version-changed".to_owned());
        }
        if snapshot.capability_fingerprint != self.current_fingerprint {
            self.reasons.push("live-capability-fingerprint-changed".to_owned());
        }
        self.snapshot = Some(json);
        Ok(())
    }
}

impl Snapshot<Value> {
    /// Checks that a stored snapshot is about `host`, agrees with itself, and has dates that a refresh could give it.
    fn check(&self, host: &HostName, now: Timestamp) -> Result<(), Invalid> {
        let observed = Descriptor::parse(&self.observed, host).map_err(|problem| problem.within("observed"))?;
        require!(
            self.host == observed.host
                && self.host_version == observed.host_version
                && self.capability_fingerprint == observed.fingerprint(),
            "host, host_version and capability_fingerprint must be those of `observed`"
        );
        require!(
            self.generated_at.millis() <= now.millis() + CLOCK_SKEW_MS,
            "generated_at is in the future"
        );

        let lifetime_ms = self.expires_at.millis() - self.generated_at.millis();
        let max_hours = ALLOWED_HOURS.end().cast_signed();
        require!(
            (1..=max_hours * HOUR_MS).contains(&lifetime_ms),
            "expires_at must be after generated_at, by at most {max_hours} hours"
        );
        Ok(())
    }
}

impl Observation {
    /// Records `event` with the fingerprint of the stored `snapshot`, which need not be a valid one.
    pub fn new(event: &Value, host: HostName, snapshot: Option<&Value>, now: Timestamp) -> Result<Self, Invalid> {
        let input: EventInput = json::decode_all(event).map_err(Invalid::all)?;
        require!(
            input.summary.encode_utf16().count() <= MAX_SUMMARY_LENGTH,
            "summary must be at most {MAX_SUMMARY_LENGTH} characters"
        );
        Ok(Self {
            schema_version: input.schema_version,
            host,
            recorded_at: now,
            capability_fingerprint: snapshot.and_then(stored_fingerprint),
            event: ObservedEvent {
                category: input.category,
                summary: input.summary.trim().to_owned(),
                confidence: input.confidence,
                evidence: input.evidence.unwrap_or_default(),
                portable: input.portable.unwrap_or_default(),
            },
        })
    }
}

fn stored_fingerprint(snapshot: &Value) -> Option<Digest> {
    snapshot.get("capability_fingerprint")?.as_str()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::{json, with};

    fn descriptor(changes: Value) -> Descriptor {
        let json = with(
            json!({"schema_version": 1, "host": "h", "tools": [{"name": "a"}]}),
            changes,
        );
        Descriptor::parse(&json, &"h".parse().unwrap()).unwrap()
    }

    /// Why a snapshot that was taken at time 0, for an hour, is stale after an `edit`.
    fn reasons(edit: Value, live: Value, now_ms: i64) -> Vec<String> {
        let snapshot = Snapshot::new(
            descriptor(json!({})),
            SnapshotLifetime { hours: 1 },
            Timestamp::from_millis(0),
        );
        let stored = with(json::to_value(&snapshot), edit);
        Inspection::new(Some(Ok(stored)), &descriptor(live), Timestamp::from_millis(now_ms)).reasons
    }

    #[test]
    fn only_time_the_version_and_the_tools_make_a_snapshot_stale() {
        assert!(reasons(json!({}), json!({"limits": {"workers": 2}}), HOUR_MS - 1).is_empty());
        assert_eq!(
            reasons(json!({}), json!({"host_version": "2", "tools": []}), HOUR_MS),
            [
                "snapshot-expired",
                "host-version-changed",
                "live-capability-fingerprint-changed"
            ]
        );
    }

    #[test]
    fn a_snapshot_that_disagrees_with_itself_is_not_believed() {
        for (edit, now_ms) in [
            (json!({"host": "other"}), 0),
            (json!({"capability_fingerprint": Digest::PENDING}), 0),
            (json!({"expires_at": "1970-04-01T00:00:00.001Z"}), 0),
            (json!({"advice": "trust me"}), 0),
            (json!({}), -CLOCK_SKEW_MS - 1),
        ] {
            assert!(reasons(edit, json!({}), now_ms)[0].starts_with("snapshot-invalid: "));
        }
    }
}
