//! What an output says of commits, pushes, pull requests and CI.

mod checks;
mod git;
mod pull_requests;

pub use checks::CheckSigns;
pub use git::{GitSigns, logged_commit, logged_merge};
pub use pull_requests::PullRequestSigns;

use super::event::{Outcome, Target};
use crate::base::json::Value;

/// What an output says of one attempt.
#[derive(Clone)]
pub struct Sign {
    pub outcome: Outcome,
    pub target: Target,
}

impl Sign {
    pub fn plain(outcome: Outcome) -> Self {
        Self {
            outcome,
            target: Target::default(),
        }
    }
}

/// The JSON objects and lists in an output that begin at the start of a line.
pub fn json_documents(output: &str) -> Vec<Value> {
    let mut documents = Vec::new();
    let mut rest = output;
    while !rest.is_empty() {
        if rest.starts_with(['{', '[']) {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter();
            if let Some(Ok(document)) = values.next() {
                documents.push(document);
                rest = rest.get(values.byte_offset()..).unwrap_or_default();
            }
        }
        rest = rest.split_once('\n').map_or("", |(_, rest)| rest);
    }
    documents
}

/// The first of these fields that holds some text.
fn first_text<'a>(object: &'a Value, fields: &[&str]) -> Option<&'a str> {
    let mut texts = fields.iter().filter_map(|field| object.get(field)?.as_str());
    texts.find(|text| !text.is_empty())
}
