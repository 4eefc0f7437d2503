//! The audits of the implementer's traces, as a proof holds them.

use serde::{Deserialize, Serialize};

use super::observed::{ProofMember, trace_member};
use crate::base::digest::Digest;
use crate::base::json::{self, Value};
use crate::base::redact::{self, Scrubber};

/// The keys of an audit that are stored. A proof is shared, so what an audit says besides, such as the user's prompts
/// and the state of the work, stays on the user's machine.
const STORED_KEYS: [&str; 9] = [
    "format",
    "traceFormat",
    "verdict",
    "completed",
    "claims",
    "files",
    "commands",
    "damage",
    "gaps",
];

/// The audit of one of the implementer's traces.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TraceAudit {
    /// The digest of the trace as it was given.
    pub trace_digest: Digest,
    /// The digest of its redacted copy, if that is included.
    pub trace: Option<Digest>,
    /// As `trace audit --json` prints it, but for `state`. Without the trace, a proof lists no file, and only the commands that decide a claim.
    pub audit: Value,
}

/// An audit from which the secrets have been taken out, ready to be stored.
pub struct ScrubbedAudit {
    pub record: TraceAudit,
    /// The redacted copy of the trace, if that is to be included.
    pub trace: Option<ProofMember>,
}

impl ScrubbedAudit {
    /// Scrubs the `audit` of the trace with that digest, and the trace's `text` if it is given.
    pub fn new(audit: &impl Serialize, trace_digest: Digest, text: Option<&str>, scrubber: &Scrubber) -> Self {
        let mut audit = json::to_value(audit);
        if let Value::Object(members) = &mut audit {
            members.retain(|key, _| STORED_KEYS.contains(&key.as_str()));
        }
        redact::strings(&mut audit, &|text| scrubber.text(text));
        let mut record = TraceAudit {
            trace_digest,
            trace: None,
            audit,
        };
        let Some(text) = text else {
            return Self { record, trace: None };
        };

        let copy = scrubber.json(text);
        let copy_digest = Digest::of_bytes(copy.as_bytes());
        record.trace = Some(copy_digest);
        Self {
            record,
            trace: Some((trace_member(copy_digest), copy)),
        }
    }
}

impl TraceAudit {
    /// Leaves out what the agent ran and read besides, unless the user has chosen to share the whole trace.
    pub(super) fn keep_only_what_decides(&mut self) {
        if self.trace.is_some() {
            return;
        }
        let claims = self.audit.get("claims").and_then(Value::as_array).into_iter().flatten();
        let deciding: Vec<Value> = claims.filter_map(|claim| claim.get("command")).cloned().collect();
        if let Some(Value::Array(commands)) = self.audit.get_mut("commands") {
            commands.retain(|ran| ran.get("command").is_some_and(|command| deciding.contains(command)));
        }
        if let Some(Value::Array(files)) = self.audit.get_mut("files") {
            files.clear();
        }
    }
}
