//! What the user named, and how it gets into the page.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::journal;
use agentkit_core::base::path::AbsPath;
use agentkit_core::require;
use agentkit_core::view::{FileSource, InputKind, OpenedInput};

use super::PageDraft;
use super::trace::add_trace;
use crate::failure::Result;
use crate::platform::store::{self, StateFolder};
use crate::platform::system::System;

/// The file that the user named, or else the journal of the folder that the user named.
pub struct ViewInput<'a> {
    folder: StateFolder<'a>,
    name: String,
}

impl<'a> ViewInput<'a> {
    /// Finds the input at the path that the user has `written`.
    pub fn find(system: &'a System<'a>, written: &str) -> Result<Self> {
        let path = system.resolve(written)?;
        require!(system.stat(&path).is_some(), "{written} does not exist");

        let mut file = system.real_path(&path)?;
        if system.is_dir(&file) {
            require!(
                store::exists(system, &file),
                "{written} is not the folder of a run or a ledger: it has no {}",
                journal::FILE
            );
            file = file.join(journal::FILE);
        }
        Ok(Self {
            folder: StateFolder {
                system,
                path: file.join(".."),
            },
            name: file.name().to_owned(),
        })
    }

    /// The real path of the file.
    pub fn path(&self) -> AbsPath {
        self.folder.path.join(&self.name)
    }

    /// Adds the input to the page. Of a folder, only the files that its audit reads are added.
    pub(super) fn add_to(&self, page: &PageDraft<'_>) -> Result<()> {
        if let InputKind::Trace(_) = InputKind::detect(self)? {
            return add_trace(self.folder.system, &self.path(), page).map_err(|failure| failure.within(&self.name));
        }
        for (name, bytes) in &OpenedInput::new(self, None)?.files {
            page.add(name, bytes)?;
        }
        Ok(())
    }
}

impl FileSource for ViewInput<'_> {
    fn names(&self) -> Vec<String> {
        vec![self.name.clone()]
    }

    fn size(&self, name: &str) -> u64 {
        let Ok(path) = self.folder.locate(name) else {
            return 0;
        };
        self.folder.system.stat(&path).map_or(0, |stat| stat.size)
    }

    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid> {
        let path = self.folder.locate(name)?;
        let mut file = self.folder.system.open(&path)?;
        while let Some(chunk) = file.chunk()? {
            let wants_more = feed(&chunk);
            if !wants_more {
                break;
            }
        }
        Ok(())
    }
}
