//! The verdict on a citation such as `src/a.ts:290`.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use super::Reason;
use super::claims::is_path;
use super::files::can_mean;
use super::history::History;
use super::report::ClaimFinding;
use crate::base::path::{AbsPath, file_name};
use crate::trace::{Call, CallAction, ProjectPath};

/// A larger project is not searched to its end, and a name that was not found in it is not called missing.
pub const MAX_TREE_ENTRIES: usize = 100_000;

pub trait Folders {
    /// The names in a folder. `None` for anything else, a link to a folder too.
    fn list(&self, folder: &AbsPath) -> Option<Vec<String>>;
}

/// For a caller that has no project.
impl Folders for () {
    fn list(&self, _: &AbsPath) -> Option<Vec<String>> {
        None
    }
}

/// The files in the root, listed when first needed.
pub struct ProjectListing<'a> {
    folders: &'a dyn Folders,
    root: Option<&'a AbsPath>,
    index: OnceCell<Index>,
}

#[derive(Default)]
struct Index {
    by_name: BTreeMap<String, Vec<AbsPath>>,
    is_complete: bool,
}

impl<'a> ProjectListing<'a> {
    pub fn new(folders: &'a dyn Folders, root: Option<&'a AbsPath>) -> Self {
        Self {
            folders,
            root,
            index: OnceCell::new(),
        }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let (mut index, mut entries) = (Index::default(), 0);
            let mut waiting: VecDeque<_> = self.root.cloned().into_iter().collect();
            while let Some(folder) = waiting.pop_front().filter(|_| entries < MAX_TREE_ENTRIES) {
                let Some(names) = self.folders.list(&folder) else {
                    continue;
                };
                index.is_complete = true;
                entries += names.len();
                for name in names.into_iter().filter(|name| name != ".git") {
                    let path = folder.join(&name);
                    if is_path(&format!("./{name}")) {
                        index.by_name.entry(name).or_default().push(path)
                    } else {
                        waiting.push_back(path)
                    }
                }
            }
            index.is_complete &= entries < MAX_TREE_ENTRIES;
            index
        })
    }
}

pub fn judge(
    history: &History<'_>,
    tree: &ProjectListing<'_>,
    named: &str,
    lines: &RangeInclusive<u64>,
) -> ClaimFinding {
    let (project, is_meant) = (history.project(), can_mean(history, named));
    let traced = history
        .coverage
        .shown_by_path
        .keys()
        .chain(history.writes.keys())
        .filter(|path| is_meant(path));
    let mut paths: Vec<_> = traced
        .cloned()
        .chain(Some(project.path(named)).filter(|path| project.is_file(path)))
        .collect();
    let has_lines = |path: &ProjectPath| {
        project
            .line_count(path)
            .filter(|count| *lines.start() > 0 && *lines.end() <= u64::from(*count))
    };
    if !paths.iter().any(|path| has_lines(path).is_some()) {
        let namesakes = tree.index().by_name.get(file_name(named)).into_iter().flatten();
        paths.extend(namesakes.map(|path| project.path(path)).filter(|path| is_meant(path)));
    }
    if let Some((path, count)) = paths.iter().find_map(|path| Some((path, has_lines(path)?))) {
        return ClaimFinding::supported(format!("{} has {count} lines.", &**path));
    }
    let Some(path) = paths.first() else {
        return missing(history, tree, named);
    };
    let line = u32::try_from(*lines.end()).unwrap_or(u32::MAX);
    let was_longer = |path: &ProjectPath| {
        let mut sightings = history.coverage.shown(path).iter();
        history.writes.contains_key(path)
            || sightings.any(|sighting| sighting.intact.covers(line, line) || sighting.lines_then >= Some(line.max(1)))
    };
    match project.line_count(path).filter(|_| !paths.iter().any(was_longer)) {
        Some(count) => history.unless_damaged(
            None,
            ClaimFinding::new(Reason::LineOutOfRange, format!("{} has only {count} lines.", &**path)),
        ),
        None => ClaimFinding::new(
            Reason::FileUnavailable,
            format!("{} is not there as it was during the run.", &**path),
        ),
    }
}

fn missing(history: &History<'_>, tree: &ProjectListing<'_>, named: &str) -> ClaimFinding {
    let name = file_name(named);
    let names_it = |call: &Call| {
        call.may_have_succeeded() && matches!(&call.action, CallAction::Shell { command } if command.contains(named))
    };
    let is_elsewhere = !history.project().path(named).is_inside()
        || history.watch.mentioned.contains(name) && !tree.index().by_name.contains_key(name)
        || history.watch.shown_by_git.contains_key(name)
        || history.trace.calls.iter().any(names_it);
    if is_elsewhere || !tree.index().is_complete {
        return ClaimFinding::new(Reason::FileUnavailable, format!("{named} is not at hand to check."));
    }
    history.unless_damaged(
        None,
        ClaimFinding::new(
            Reason::NoSuchFile,
            format!("Neither the project nor the trace has a {named}."),
        ),
    )
}
