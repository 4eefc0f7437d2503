//! The report that a run puts into its answer: one `json` block between two markers.

use serde::de::DeserializeOwned;

use super::TraceFailure;
use crate::base::json;
use crate::trace::json_blocks;

/// The marker of the report of a run that used the agent's own tools.
pub const NATIVE_MARKER: &str = "i3-sop-native-execution-report";

/// The usual marker of the report of a run that called a helper script.
pub const EXECUTION_MARKER: &str = "agentkit-execution-report";

/// Whether a check looks at the report block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportBlock {
    Required,
    /// For a run from before there were such blocks. It cannot pass, but it need not fail.
    Skipped,
}

/// An answer, split at the markers `<!-- MARKER -->` and `<!-- /MARKER -->`.
pub struct MarkedAnswer<'a> {
    /// The `json` blocks between the markers.
    blocks: Vec<&'a str>,
    /// Whether it also has a report of the other check's kind.
    has_rival_report: bool,
    /// The text outside the markers.
    pub prose: String,
}

impl<'a> MarkedAnswer<'a> {
    /// Splits `text` at `marker`. A block between `rival_marker`s makes the report ambiguous.
    pub fn new(text: &'a str, marker: &str, rival_marker: &str) -> Self {
        let mut answer = Self::split(text, marker);
        if marker != rival_marker {
            answer.has_rival_report = !Self::split(text, rival_marker).blocks.is_empty();
        }
        answer
    }

    /// An answer whose markers were lost on the way, so that any block may be the report.
    pub fn unmarked(text: &'a str) -> Self {
        Self {
            blocks: json_blocks(text),
            has_rival_report: false,
            prose: text.to_owned(),
        }
    }

    /// The one report that the answer must hold.
    pub fn report<T: DeserializeOwned>(&self) -> Result<T, TraceFailure> {
        let block = match self.blocks.as_slice() {
            [] => return Err(TraceFailure::ReportMissing),
            [block] if !self.has_rival_report => block,
            _ => return Err(TraceFailure::ReportAmbiguous),
        };
        let report = json::parse(block.as_bytes()).and_then(|value| json::decode(&value));
        report.map_err(|_| TraceFailure::ReportInvalid)
    }

    fn split(text: &'a str, marker: &str) -> Self {
        let opening = format!("<!-- {marker} -->");
        let closing = format!("<!-- /{marker} -->");

        let mut blocks = Vec::new();
        let mut prose = String::new();
        let mut rest = text;
        while let Some((before, after_opening)) = rest.split_once(&opening)
            && let Some((inside, after)) = after_opening.split_once(&closing)
        {
            blocks.extend(json_blocks(inside));
            prose.push_str(before);
            rest = after;
        }
        prose.push_str(rest);

        Self {
            blocks,
            has_rival_report: false,
            prose,
        }
    }
}
