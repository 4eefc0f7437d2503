//! Where a review stands after a round.

use serde::{Deserialize, Serialize};

use super::task::DocumentPath;

/// Where a review stands after a round.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandoffRound {
    /// The round's number, from 1.
    pub number: u64,
    /// The most rounds that there may be. A recheck cannot raise it.
    #[serde(rename = "of")]
    pub limit: u64,
    /// The documents that this round judged. It says nothing of any other.
    pub targets: Vec<DocumentPath>,
    /// The reviewer's own words, if the round passed.
    pub verdict: Option<String>,
    /// All the findings that are open, those of earlier rounds too. A round that fails adds and closes none.
    pub findings: Vec<HandoffFinding>,
    /// The ids of the earlier findings that this round found mended.
    pub resolved: Vec<String>,
    /// What the reviewer says that it could not judge.
    pub unread: Vec<String>,
    /// The sessions of all rounds so far.
    pub session_ids: Vec<String>,
}

/// A defect that a reviewer found in a target, and the source that shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HandoffFinding {
    pub id: String,
    pub target: HandoffCitation,
    pub source: HandoffCitation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conclusion: Option<String>,
}

/// A quote from a document, and where it starts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HandoffCitation {
    pub path: String,
    pub start_line: u64,
    pub quote: String,
}

impl HandoffRound {
    /// Whether a finding is about one of this round's targets.
    pub(super) fn covers(&self, finding: &HandoffFinding) -> bool {
        self.targets.iter().any(|target| **target == finding.target.path)
    }
}
