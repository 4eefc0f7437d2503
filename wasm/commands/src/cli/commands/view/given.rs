//! What the user named, and how it gets into the page.

use std::cell::RefCell;

use agentkit_core::audit::Auditor;
use agentkit_core::base::error::Invalid;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Scrubber;
use agentkit_core::base::{journal, json};
use agentkit_core::require;
use agentkit_core::trace::{Project, Reader, SubAgents, Trace};
use agentkit_core::view::{EXCERPT_FILE, FileSource, Input, LineBuffer, Opened, Recording};

use crate::failure::Result;
use crate::platform::store::{self, StateFolder};
use crate::platform::system::System;
use crate::services::traces::SubagentFiles;

/// Adds bytes to the page, as the next part of the named file.
pub type Add<'a> = &'a dyn Fn(&str, &[u8]) -> Result<()>;

/// The file that the user named, or else the journal of the folder.
pub struct Given<'a> {
    folder: StateFolder<'a>,
    name: String,
}

impl<'a> Given<'a> {
    pub fn at(system: &'a System<'a>, written: &str) -> Result<Self> {
        let path = system.resolve(written)?;
        require!(system.stat(&path).is_some(), "{written} does not exist");
        let mut path = system.real_path(&path)?;
        if system.is_dir(&path) {
            require!(
                store::exists(system, &path),
                "{written} is not the folder of a run or a ledger: it has no {}",
                journal::FILE
            );
            path = path.join(journal::FILE);
        }
        Ok(Self {
            name: path.name().to_owned(),
            folder: StateFolder {
                system,
                path: path.join(".."),
            },
        })
    }

    pub fn path(&self) -> AbsPath {
        self.folder.path.join(&self.name)
    }

    /// Of a folder, only what its audit reads goes into the page.
    pub fn add_to(&self, add: Add<'_>) -> Result<()> {
        if let Input::Trace(_) = Input::of(self)? {
            return self.add_trace(add).map_err(|failure| failure.within(&self.name));
        }
        Opened::new(self, None)?
            .files
            .iter()
            .try_for_each(|(name, bytes)| add(name, bytes))
    }

    /// It is audited on the way, to learn which transcripts and which parts of the project the page will need.
    fn add_trace(&self, add: Add<'_>) -> Result<()> {
        let (system, path) = (self.folder.system, self.path());
        let copier = Copier {
            add,
            scrubber: Scrubber::for_environment(system.environment()).into(),
            beside: SubagentFiles::new(system, Some(path.clone())),
            written: Ok(()).into(),
        };
        let project = Recording::new(system, &copier.scrubber);
        let mut auditor = Auditor::new(Project::new(&project, None));
        let (mut reader, mut source, mut lines) = (
            Reader::new(&mut auditor, &copier),
            system.open(&path)?,
            LineBuffer::default(),
        );
        while let Some(chunk) = source.chunk()? {
            reader.push(&chunk)?;
            copier.copy(&self.name, lines.push(&chunk));
        }
        let trace = reader.finish()?;
        copier.copy(&self.name, Some(lines.finish()));
        copier.copy(
            EXCERPT_FILE,
            Some(json::to_value(&project.excerpt(auditor, &trace)).to_string()),
        );
        copier.written.replace(Ok(()))
    }
}

impl FileSource for Given<'_> {
    fn names(&self) -> Vec<String> {
        vec![self.name.clone()]
    }

    fn size(&self, name: &str) -> u64 {
        self.folder
            .locate(name)
            .ok()
            .and_then(|path| self.folder.system.stat(&path))
            .map_or(0, |stat| stat.size)
    }

    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid> {
        let mut stream = || -> Result<()> {
            let path = self.folder.locate(name)?;
            let mut source = self.folder.system.open(&path)?;
            while source.chunk()?.is_some_and(|chunk| feed(&chunk)) {}
            Ok(())
        };
        stream().map_err(Invalid::from)
    }
}

/// Redacts transcripts into the page as they are read.
struct Copier<'a> {
    add: Add<'a>,
    scrubber: RefCell<Scrubber>,
    beside: SubagentFiles<'a>,
    written: RefCell<Result<()>>,
}

impl Copier<'_> {
    fn copy(&self, name: &str, lines: Option<String>) {
        let Some(lines) = lines.filter(|_| self.written.borrow().is_ok()) else {
            return;
        };
        self.scrubber.borrow_mut().learn(&lines);
        *self.written.borrow_mut() = (self.add)(name, self.scrubber.borrow().json(&lines).as_bytes());
    }
}

impl SubAgents for Copier<'_> {
    fn transcript(&self, trace: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        let (name, mut lines) = (format!("subagents/{agent}.jsonl"), LineBuffer::default());
        let is_there = self.beside.transcript(trace, agent, &mut |chunk| {
            feed(chunk);
            self.copy(&name, lines.push(chunk));
        });
        self.copy(&name, is_there.then(|| lines.finish()));
        is_there
    }
}
