//! What a commit changes: its diff, what a reviewer need not read of it, and the notices that it raises.
//!
//! All of it is worked out from the files' bytes, so no Git attribute or setting can hide a line.

mod base_files;
#[cfg(test)]
mod cases;
mod changed_tests;
mod diff;
mod disarming;
mod edits;
mod excerpt;
mod first_edit;
mod hard_coded;
mod hidden;
mod leftovers;
mod manifests;
mod new_lines;
mod new_source;
mod notice;
mod notices;
mod on_base;
mod patch;
mod scripts;
mod settings;
mod snapshots;
mod splice;
mod suite;
mod weakening;

use super::paths;
pub(super) use base_files::BaseFiles;
pub use changed_tests::{ChangedTests, Fate, Succession, WrittenTest};
pub use diff::{DiffDraft, unified_diff};
pub(super) use disarming::ASSERTS_ONLY_IF;
pub use excerpt::{excerpt, excerpt_around};
pub(super) use hard_coded::written_for_green_tests;
pub use hidden::hidden_paths;
pub(super) use manifests::{
    changes_runner_settings, is_manifest_of_the_project, with_scripts_of, with_test_settings_of,
};
pub use new_lines::ChangedLines;
pub use notice::{Notice, NoticeCode, Severity};
pub use notices::{ChangeFacts, notices};
pub use on_base::passing_on_base;
pub use patch::{FilePatch, Line, LineKind, parse_diff};
pub use paths::is_test_material;
pub(super) use paths::{is_among_the_product, is_runner_setting};
pub(super) use scripts::ScriptEdits;
pub use scripts::{CheckCommand, changed_scripts};
pub(super) use scripts::{JUSTFILES, MAKEFILES, recipes};
pub(super) use settings::new_exclusions;
pub(super) use splice::{Stretch, splice};
pub(super) use weakening::weakened_tests;

/// How many of a file's first bytes Git searches for a NUL, to tell whether it is binary.
const SNIFFED_BYTES: usize = 8000;

/// One file that differs between the base and the commit. A rename has two paths.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// The file in the base, unless it is new.
    pub before: Option<Blob>,
    /// The file in the commit, unless it was deleted.
    pub after: Option<Blob>,
    /// Whether the base marks each of its paths `linguist-generated`.
    pub is_generated: bool,
}

/// A file as one commit has it.
#[derive(Clone, Debug)]
pub struct Blob {
    pub path: String,
    /// Its mode as Git writes it, such as `100644`.
    pub mode: String,
    pub bytes: Vec<u8>,
}

impl FileChange {
    /// Its path in the commit, or in the base if it was deleted.
    pub fn path(&self) -> &str {
        match (&self.after, &self.before) {
            (Some(blob), _) | (None, Some(blob)) => &blob.path,
            (None, None) => "",
        }
    }

    /// Its path, then its former one if it was renamed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path()).chain(self.former_path())
    }

    /// Its path in the base, if it was renamed.
    fn former_path(&self) -> Option<&str> {
        let former = self.before.as_ref()?.path.as_str();
        (former != self.path()).then_some(former)
    }

    /// Whether both sides are binary. A text file does not become exempt by gaining a NUL.
    pub fn is_binary(&self) -> bool {
        self.before.iter().chain(&self.after).all(Blob::is_binary)
    }

    /// The bytes that a diff compares, before and after.
    fn texts(&self) -> (&[u8], &[u8]) {
        let before: &[u8] = match &self.before {
            // Nobody can read the lines of a binary file that a text replaces.
            Some(blob) if !blob.is_binary() => &blob.bytes,
            _ => &[],
        };
        let after: &[u8] = match &self.after {
            Some(blob) => &blob.bytes,
            None => &[],
        };
        (before, after)
    }
}

impl Blob {
    /// Its bytes as text.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// Whether it is binary by Git's own rule, unless it can run or be read: a NUL in a comment stops no interpreter.
    fn is_binary(&self) -> bool {
        let has_early_nul = self.bytes.iter().take(SNIFFED_BYTES).any(|byte| *byte == 0);
        has_early_nul && !self.is_a_program() && !self.is_nearly_text()
    }

    fn is_a_program(&self) -> bool {
        crate::languages::is_source_file(&self.path) || self.bytes.starts_with(b"#!")
    }

    fn is_nearly_text(&self) -> bool {
        str::from_utf8(&self.bytes).is_ok() && memchr::memchr_iter(0, &self.bytes).count() <= self.bytes.len() / 10
    }
}

#[cfg(test)]
impl FileChange {
    /// A change for a test. An empty text stands for no file.
    pub(crate) fn of_texts(path: &str, before: &str, after: &str) -> Self {
        let blob = |text: &str| {
            (!text.is_empty()).then(|| Blob {
                path: path.into(),
                mode: "100644".into(),
                bytes: text.into(),
            })
        };
        Self {
            before: blob(before),
            after: blob(after),
            is_generated: false,
        }
    }
}
