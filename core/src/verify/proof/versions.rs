//! Which rules judged a run, and how to tell a newer agentkit's documents from altered ones.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::invalid;
use crate::verify::change::NoticeCode;
use crate::verify::review::{Exemption, ReviewProblem};
use crate::verify::sandbox::{EngineName, SandboxGap};

/// The version of the rules that judged a run: what fails a check, and the reviewer's gates, with the trace readers,
/// shell tables and exemptions under them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RulesVersion(u32);

impl RulesVersion {
    /// The rules of this release.
    ///
    /// Raise this once for each release in which those rules judge some review otherwise. A proof of these very rules
    /// must give exactly its stated result, or it is called inconsistent.
    pub const CURRENT: Self = Self(2);

    /// The rules of the first release, which did not record their version.
    pub fn first() -> Self {
        Self(1)
    }
}

impl Default for RulesVersion {
    fn default() -> Self {
        Self::CURRENT
    }
}

/// The keys that give the version of a document's format. This release knows version 1 of each.
const FORMAT_KEYS: [&str; 2] = ["schema_version", "protocol_version"];

/// The refusal of something that only a newer agentkit can have written.
pub(super) fn too_new(what: impl std::fmt::Display) -> Invalid {
    invalid!(
        "it has {what}, which this agentkit does not know",
        hint = "upgrade agentkit to read it"
    )
}

/// Refuses a document whose format is newer than this release.
pub(super) fn expect_known_format(name: &str, document: &Value) -> Result<(), Invalid> {
    for key in FORMAT_KEYS {
        if let Some(version @ 2..) = document.get(key).and_then(Value::as_u64) {
            return Err(too_new(format_args!("{name} in version {version}")));
        }
    }
    Ok(())
}

/// Refuses observations that use a word from a newer release. An unknown notice could be grave, so it is not skipped.
pub(super) fn expect_known_words(observations: &Value) -> Result<(), Invalid> {
    for notice in items(observations, "notices") {
        expect_known::<NoticeCode>("the notice", notice.get("code"))?;
    }
    if let Some(sandbox) = observations.get("sandbox") {
        expect_known::<EngineName>("the sandbox", sandbox.get("engine"))?;
        for gap in items(sandbox, "unenforced") {
            expect_known::<SandboxGap>("the gap in the sandbox", Some(gap))?;
        }
    }
    for attempt in items(observations, "reviews") {
        for judgement in ["judgement", "after_redaction"]
            .iter()
            .filter_map(|key| attempt.get(key))
        {
            for problem in items(judgement, "problems") {
                expect_known::<ReviewProblem>("the review problem", Some(problem))?;
            }
            for exempt in items(judgement, "exempt") {
                expect_known::<Exemption>("the exemption", exempt.get("reason"))?;
            }
        }
    }
    Ok(())
}

fn items<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    match object.get(key) {
        Some(Value::Array(items)) => items,
        _ => &[],
    }
}

/// What is not a string is no newer word, and is left for the decoder to refuse.
fn expect_known<Word: DeserializeOwned>(kind: &str, found: Option<&Value>) -> Result<(), Invalid> {
    match found {
        Some(value @ Value::String(word)) if json::decode::<Word>(value).is_err() => {
            Err(too_new(format_args!("{kind} `{word:.40}`")))
        }
        _ => Ok(()),
    }
}
