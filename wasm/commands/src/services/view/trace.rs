//! Copies a trace into the page without its secrets, along with what an audit of it needs.

use std::cell::RefCell;

use agentkit_core::audit::Auditor;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Scrubber;
use agentkit_core::trace::{Project, Reader, SubAgents, Trace};
use agentkit_core::view::{EXCERPT_FILE, ExcerptRecorder, LineBuffer};

use super::PageDraft;
use crate::failure::{Failure, Result};
use crate::platform::system::System;
use crate::services::agent::sessions;
use crate::services::traces::SubagentFiles;

/// Adds a trace to the page. It is audited on the way, to learn which transcripts and project files the page needs.
pub(super) fn add_trace(system: &System<'_>, path: &AbsPath, page: &PageDraft<'_>) -> Result<()> {
    let copier = RedactingCopier {
        page,
        scrubber: RefCell::new(Scrubber::for_environment(system.environment())),
        subagents: SubagentFiles::new(system, Some(path.clone())),
        first_failure: RefCell::new(None),
    };
    let project = ExcerptRecorder::new(system, &copier.scrubber);
    let mut auditor = Auditor::new(Project::new(&project, None));

    let mut reader = Reader::new(&mut auditor, &copier);
    let assumed_folder = sessions::folder_by_place(system, path);
    if let Some(folder) = &assumed_folder {
        reader.assume_folder(folder.clone());
    }
    let mut file = system.open(path)?;
    let mut lines = LineBuffer::default();
    while let Some(chunk) = file.chunk()? {
        reader.push(&chunk)?;
        if let Some(piece) = lines.push(&chunk) {
            copier.copy(path.name(), &piece);
        }
    }
    let trace = reader.finish()?;
    copier.copy(path.name(), &lines.finish());

    let mut excerpt = project.excerpt(auditor, &trace);
    excerpt.assumed_folder = assumed_folder;
    copier.copy(EXCERPT_FILE, &json::to_value(&excerpt).to_string());
    match copier.first_failure.take() {
        Some(failure) => Err(failure),
        None => Ok(()),
    }
}

/// Redacts transcripts into the page as they are read.
struct RedactingCopier<'a> {
    page: &'a PageDraft<'a>,
    scrubber: RefCell<Scrubber>,
    subagents: SubagentFiles<'a>,
    /// The reader of a sub-agent's transcript cannot take an error, so a failed write is kept until the end.
    first_failure: RefCell<Option<Failure>>,
}

impl RedactingCopier<'_> {
    /// Adds whole lines of JSON to the page's file `name`.
    fn copy(&self, name: &str, lines: &str) {
        if self.first_failure.borrow().is_some() {
            return;
        }
        let mut scrubber = self.scrubber.borrow_mut();
        scrubber.learn(lines);
        if let Err(failure) = self.page.add(name, scrubber.json(lines).as_bytes()) {
            *self.first_failure.borrow_mut() = Some(failure);
        }
    }
}

impl SubAgents for RedactingCopier<'_> {
    fn transcript(&self, trace: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        let name = format!("subagents/{agent}.jsonl");
        let mut lines = LineBuffer::default();
        let is_read_whole = self.subagents.transcript(trace, agent, &mut |chunk| {
            feed(chunk);
            if let Some(piece) = lines.push(chunk) {
                self.copy(&name, &piece);
            }
        });
        if is_read_whole {
            self.copy(&name, &lines.finish());
        }
        is_read_whole
    }
}
