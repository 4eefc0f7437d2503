//! What the evidence viewer shows: files in, checked views out.
//!
//! No stored verdict is believed. Each view comes from the audit that the matching command runs, and this module adds
//! only the words.

mod change;
mod excerpt;
mod journaled;
mod ledger;
mod model;
mod page;
mod source;
mod timeline;
mod trace;
mod trust;
mod verification;

use std::collections::BTreeMap;

pub use excerpt::{EXCERPT_FILE, Recording};
pub use model::View;
pub use page::{LineBuffer, embed, is_a_page};
use source::TrackedFolder;
pub use source::{FileSource, Input};
pub use timeline::{CallFilter, CallRow, Timeline};

use crate::base::error::Invalid;
use crate::invalid;
use crate::verify::proof::{Proof, Signers};

/// An input that has been checked, with the long texts that a page asks for one at a time.
pub struct Opened {
    pub view: View,
    /// The files that the view rests on. A trace is too large to keep.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Of the trace that was opened last.
    pub timeline: Timeline,
    /// A proof's members.
    members: BTreeMap<String, Vec<u8>>,
}

impl Opened {
    /// Refuses only what it cannot recognise. Altered input gets a view that says so.
    pub fn new(source: &dyn FileSource, signers: Option<&Signers>) -> Result<Self, Invalid> {
        let (input, mut timeline, mut members) = (Input::of(source)?, Timeline::default(), BTreeMap::new());
        let folder = TrackedFolder::new(source, if let Input::Folder(prefix) = &input { prefix } else { "" });
        let view = match &input {
            Input::Proof(name) => {
                let (view, proof) = trust::of_proof(&folder.file(name)?, signers).map_err(|it| it.within(name))?;
                members = proof.map(Proof::into_members).unwrap_or_default();
                view
            }
            Input::Evidence(name) => trust::of_evidence_file(&folder.file(name)?).map_err(|it| it.within(name))?,
            Input::Trace(name) => trace::view(source, name, &mut timeline).map_err(|it| it.within(name))?,
            Input::Folder(_) => journaled::view(&folder)?,
        };
        Ok(Self {
            view,
            files: folder.into_files(),
            timeline,
            members,
        })
    }

    /// A log or an attachment that the view names.
    pub fn text(&self, name: &str) -> Result<String, Invalid> {
        let bytes = self.members.get(name).or_else(|| self.files.get(name));
        Ok(String::from_utf8_lossy(bytes.ok_or_else(|| invalid!("{name} is missing"))?).into_owned())
    }

    /// A trace that the view names.
    pub fn open_trace(&mut self, name: &str) -> Result<View, Invalid> {
        trace::view(
            if self.members.is_empty() {
                &self.files
            } else {
                &self.members
            },
            name,
            &mut self.timeline,
        )
    }
}
