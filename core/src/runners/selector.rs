//! What a run is limited to, or leaves out.

use std::fmt;

/// One file, package or filter on a runner's command line.
///
/// Several of one kind add up: `a.py b.py` runs both. Those of different kinds narrow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    pub kind: SelectorKind,
    /// As it was written, but a path has no `./` before it, and no `/` or `/...` after it.
    pub text: String,
}

/// What a [`Selector`] picks out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectorKind {
    /// A file, or a folder and all below it. Some runners also take a piece of a path.
    Path,
    /// A folder without the folders in it, as Go's `./cart` and `.` are.
    Folder,
    /// A member of a workspace, by its name or its folder: `-p core`, `--filter web`.
    Package,
    /// A filter on the names or the tags of tests: `-k bulk`, `-run TestBulk`.
    Name,
    /// Some other part: `--lib`, `--shard=1/2`, the `unit` of `test:unit`.
    Part,
    /// What failed last time.
    Rerun,
}

impl Selector {
    /// The selectors that `text` makes as a `kind`. There are none for `.`, and two for `a.py::test_bulk`.
    pub(super) fn parse(kind: SelectorKind, text: &str) -> Vec<Self> {
        if !matches!(kind, SelectorKind::Path | SelectorKind::Folder) {
            return vec![Self::new(kind, text)];
        }
        if let Some((path, name)) = text.split_once("::") {
            return vec![Self::new(kind, plain_path(path)), Self::new(SelectorKind::Name, name)];
        }

        let (kind, path) = match text.strip_suffix("...") {
            Some(folder) => (SelectorKind::Path, plain_path(folder)),
            None if kind == SelectorKind::Folder && text.ends_with(".go") => (SelectorKind::Path, plain_path(text)),
            None => (kind, plain_path(text)),
        };
        // A solution of .NET lists all its projects.
        let is_everything = path == "." || path.ends_with(".sln") || path.ends_with(".slnx");
        if kind == SelectorKind::Path && is_everything {
            return Vec::new();
        }
        vec![Self::new(kind, path)]
    }

    pub(super) fn new(kind: SelectorKind, text: &str) -> Self {
        Self {
            kind,
            text: text.to_owned(),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

fn plain_path(path: &str) -> &str {
    match path.trim_start_matches("./").trim_end_matches('/') {
        "" => ".",
        path => path,
    }
}
