//! What a commit changes: its diff, what a reviewer need not read of it, and the notices that it raises.
//!
//! All of it is worked out from the files' bytes, so no Git attribute or setting can hide a line.

mod diff;
mod edits;
mod hidden;
mod manifests;
mod notices;
mod on_base;
mod patch;
mod paths;
mod scripts;
mod source;
mod suite;
mod weakening;

pub use diff::{DiffDraft, unified_diff};
pub use hidden::hidden_paths;
pub use notices::{Notice, NoticeCode, notices};
pub use on_base::passing_on_base;
pub use patch::{FilePatch, Line, LineKind, parse_diff};
pub use paths::is_test_material;
pub use scripts::{CheckCommand, CommitFiles, changed_scripts};

/// One file that differs between the base and the commit. A rename has two paths.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub before: Option<Blob>,
    pub after: Option<Blob>,
    /// The base marks each of its paths `linguist-generated`.
    pub is_generated: bool,
}

#[derive(Clone, Debug)]
pub struct Blob {
    pub path: String,
    /// As Git writes it, such as `100644`.
    pub mode: String,
    pub bytes: Vec<u8>,
}

impl FileChange {
    /// Its path in the commit, or in the base if it was deleted.
    pub fn path(&self) -> &str {
        self.after
            .as_ref()
            .or(self.before.as_ref())
            .map_or("", |blob| &blob.path)
    }

    /// Its path, then its former one if it was renamed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let former = self
            .before
            .as_ref()
            .map(|blob| blob.path.as_str())
            .filter(|former| *former != self.path());
        std::iter::once(self.path()).chain(former)
    }

    /// A text file does not become exempt by gaining a NUL.
    pub fn is_binary(&self) -> bool {
        self.before.iter().chain(&self.after).all(Blob::is_binary)
    }

    /// What a diff compares. Nobody can read the lines of a binary file that a text replaces.
    fn texts(&self) -> (&[u8], &[u8]) {
        let before = self.before.as_ref().filter(|blob| !blob.is_binary());
        (
            before.map_or(&[], |blob| &blob.bytes),
            self.after.as_ref().map_or(&[], |blob| &blob.bytes),
        )
    }
}

impl Blob {
    /// By Git's own rule, but for what can run or be read in spite of it: a NUL in a comment stops no interpreter.
    fn is_binary(&self) -> bool {
        self.bytes.iter().take(8000).any(|byte| *byte == 0) && !self.is_a_program() && !self.is_nearly_text()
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
    /// An empty text stands for no file.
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
