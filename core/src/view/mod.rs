//! What the evidence viewer shows: files in, checked views out.
//!
//! No stored verdict is believed. Each view comes from the audit that the matching command runs, and this module adds
//! only the words. `model` has the types that cross to the page, and the other modules fill them in.

mod claims;
mod excerpt;
mod input_kind;
mod journal;
mod ledger;
mod model;
mod page;
mod source;
mod timeline;
mod trace;
mod verification;

use std::collections::BTreeMap;

pub use excerpt::{EXCERPT_FILE, ExcerptRecorder};
pub use input_kind::InputKind;
pub use model::{CallFilter, CallRow, View};
pub use page::{LineBuffer, embed, is_a_page};
pub use source::FileSource;
use source::TrackedFolder;
pub use timeline::Timeline;

use crate::base::error::Invalid;
use crate::invalid;
use crate::verify::proof::Signers;

/// An input that has been checked, with the long texts that a page asks for one at a time.
pub struct OpenedInput {
    pub view: View,
    /// The files that the view rests on. A trace is too large to keep.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The calls of the trace that was opened last.
    pub timeline: Timeline,
    /// The files inside a proof.
    proof_members: BTreeMap<String, Vec<u8>>,
}

impl OpenedInput {
    /// Opens and checks an input. It refuses only what it cannot recognise: altered input gets a view that says so.
    pub fn new(source: &dyn FileSource, signers: Option<&Signers>) -> Result<Self, Invalid> {
        let kind = InputKind::detect(source)?;
        let folder = TrackedFolder::new(source, kind.prefix());
        let mut timeline = Timeline::default();
        let mut proof_members = BTreeMap::new();

        let view = match &kind {
            InputKind::Proof(name) => {
                let opened =
                    verification::open_proof(&folder.file(name)?, signers).map_err(|problem| problem.within(name))?;
                proof_members = opened.members;
                opened.view
            }
            InputKind::Evidence(name) => {
                verification::evidence_file_view(&folder.file(name)?).map_err(|problem| problem.within(name))?
            }
            InputKind::Trace(name) => {
                trace::view(source, name, &mut timeline).map_err(|problem| problem.within(name))?
            }
            InputKind::Folder { .. } => journal::view(&folder)?,
        };
        Ok(Self {
            view,
            files: folder.into_files(),
            timeline,
            proof_members,
        })
    }

    /// The text of a log or an attachment that the view names.
    pub fn text(&self, name: &str) -> Result<String, Invalid> {
        match self.proof_members.get(name).or_else(|| self.files.get(name)) {
            Some(bytes) => Ok(String::from_utf8_lossy(bytes).into_owned()),
            None => Err(invalid!("{name} is missing")),
        }
    }

    /// The view of a trace that the view names. The timeline then has that trace's calls.
    pub fn open_trace(&mut self, name: &str) -> Result<View, Invalid> {
        let source = if self.proof_members.is_empty() {
            &self.files
        } else {
            &self.proof_members
        };
        trace::view(source, name, &mut self.timeline)
    }
}

#[cfg(test)]
mod tests;
