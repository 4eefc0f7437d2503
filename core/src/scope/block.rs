//! JSON that an agent puts into its answer.

use serde::de::DeserializeOwned;

use super::IssueCode;
use crate::base::json;
use crate::trace::json_blocks;

pub const NATIVE_MARKER: &str = "i3-sop-native-execution-report";
pub const EXECUTION_MARKER: &str = "agentkit-execution-report";

/// An answer, split at the markers `<!-- MARKER -->` and `<!-- /MARKER -->`.
pub struct MarkedAnswer<'a> {
    blocks: Vec<&'a str>,
    has_other_kind: bool,
    /// The text outside the markers.
    pub prose: String,
}

impl<'a> MarkedAnswer<'a> {
    pub fn new(text: &'a str, marker: &str, other_kind: &str) -> Self {
        let (blocks, prose) = split(text, marker);
        Self {
            blocks,
            prose,
            has_other_kind: marker != other_kind && !split(text, other_kind).0.is_empty(),
        }
    }

    /// An answer whose markers were lost on the way, so that any block may be the report.
    pub fn unmarked(text: &'a str) -> Self {
        Self {
            blocks: json_blocks(text),
            prose: text.to_owned(),
            has_other_kind: false,
        }
    }

    /// The one report that the answer must hold.
    pub fn report<T: DeserializeOwned>(&self) -> Result<T, IssueCode> {
        match self.blocks.as_slice() {
            [] => Err(IssueCode::ReportMissing),
            [block] if !self.has_other_kind => json::parse(block.as_bytes())
                .and_then(|value| json::decode(&value))
                .or(Err(IssueCode::ReportInvalid)),
            _ => Err(IssueCode::ReportAmbiguous),
        }
    }
}

fn split<'a>(mut text: &'a str, marker: &str) -> (Vec<&'a str>, String) {
    let (open, close) = (format!("<!-- {marker} -->"), format!("<!-- /{marker} -->"));
    let (mut blocks, mut prose) = (Vec::new(), String::new());
    while let Some((before, rest)) = text.split_once(&open)
        && let Some((inside, after)) = rest.split_once(&close)
    {
        blocks.extend(json_blocks(inside));
        prose.push_str(before);
        text = after;
    }
    (blocks, prose + text)
}
