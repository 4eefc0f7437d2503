//! The host cache: a dated snapshot of a host's descriptor, and observations that are leads for the next one.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::descriptor::{Descriptor, FlatMap};
use super::{CLOCK_SKEW_MS, HOUR_MS, HostName, Key};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::{NonBlank, Version};
use crate::base::json::{self, Value, present};
use crate::base::time::Timestamp;
use crate::require;

const DEFAULT_HOURS: u64 = 168;
const HOURS: RangeInclusive<u64> = 1..=2160;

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
    /// As stored, if it is valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Value>,
}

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
    /// That of the snapshot at the time.
    pub capability_fingerprint: Option<Digest>,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Event {
    pub category: Key,
    pub summary: String,
    pub confidence: Certainty,
    pub evidence: FlatMap,
    /// Whether it should hold on other machines too.
    pub portable: bool,
}

crate::words! {
    in "kebab-case":

    pub enum DescriptorSource { LiveToolSchema }

    pub enum Freshness { Absent, Stale, Fresh }

    pub enum Certainty { ObservedOnce, Reproduced, SchemaConfirmed }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EventInput {
    schema_version: Version<1>,
    category: Key,
    summary: NonBlank,
    confidence: Certainty,
    evidence: Option<FlatMap>,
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
            HOURS.contains(&hours),
            "must be from {} to {}, not {hours}",
            HOURS.start(),
            HOURS.end()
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
    /// `stored` is `None` if there is no snapshot, and otherwise what came of reading it.
    pub fn new(stored: Option<Result<Value, Invalid>>, live: &Descriptor, now: Timestamp) -> Self {
        let current_fingerprint = live.fingerprint();
        let judged = stored.map(|json| json.and_then(|json| Ok((changes(&json, live, now)?, json))));
        let (status, reasons, snapshot) = match judged {
            None => (Freshness::Absent, vec!["snapshot-missing".to_owned()], None),
            Some(Err(why)) => (Freshness::Stale, vec![format!("snapshot-invalid: {why}")], None),
            Some(Ok((reasons, json))) if reasons.is_empty() => (Freshness::Fresh, reasons, Some(json)),
            Some(Ok((reasons, json))) => (Freshness::Stale, reasons, Some(json)),
        };
        Self {
            current_fingerprint,
            status,
            refresh_required: status != Freshness::Fresh,
            reasons,
            snapshot,
        }
    }
}

/// What has changed since a snapshot was taken, if it is a valid one.
fn changes(json: &Value, live: &Descriptor, now: Timestamp) -> Result<Vec<String>, Invalid> {
    let stored: Snapshot<Value> = json::decode(json)?;
    let observed = Descriptor::parse(&stored.observed, &live.host).map_err(|why| why.within("observed"))?;
    let (from, until) = (stored.generated_at.millis(), stored.expires_at.millis());
    require!(
        stored.host == observed.host
            && stored.host_version == observed.host_version
            && stored.capability_fingerprint == observed.fingerprint(),
        "host, host_version and capability_fingerprint must be those of `observed`"
    );
    require!(from <= now.millis() + CLOCK_SKEW_MS, "generated_at is in the future");
    require!(
        (1..=HOURS.end().cast_signed() * HOUR_MS).contains(&(until - from)),
        "expires_at must be after generated_at, by at most {} hours",
        HOURS.end()
    );
    let changes = [
        (until <= now.millis(), "snapshot-expired"),
        (stored.host_version != live.host_version, "host-version-changed"),
        (
            stored.capability_fingerprint != live.fingerprint(),
            "live-capability-fingerprint-changed",
        ),
    ];
    Ok(changes
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, reason)| reason.to_owned())
        .collect())
}

impl Observation {
    /// The snapshot need not be a valid one.
    pub fn new(event: &Value, host: HostName, snapshot: Option<&Value>, now: Timestamp) -> Result<Self, Invalid> {
        let EventInput {
            schema_version,
            category,
            summary,
            confidence,
            evidence,
            portable,
        } = json::decode_all(event).map_err(Invalid::all)?;
        require!(
            summary.encode_utf16().count() <= 2000,
            "summary must be at most 2000 characters"
        );
        let (summary, evidence) = (summary.trim().to_owned(), evidence.unwrap_or_default());
        Ok(Self {
            schema_version,
            host,
            recorded_at: now,
            capability_fingerprint: snapshot
                .and_then(|json| json.get("capability_fingerprint")?.as_str()?.parse().ok()),
            event: Event {
                category,
                summary,
                confidence,
                evidence,
                portable: portable.unwrap_or_default(),
            },
        })
    }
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

    /// Of a snapshot that was taken at time 0, for an hour.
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
