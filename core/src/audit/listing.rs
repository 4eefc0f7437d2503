//! The names of a project's files, for a citation that gives no whole path.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};

use super::claims::is_path;
use crate::base::path::AbsPath;

/// A larger project is not searched to its end, and a name that was not found in it is not called missing.
pub const MAX_TREE_ENTRIES: usize = 100_000;

/// A way to list the folders of a project.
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

/// The files below a project's root, which are listed when they are first needed.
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

    /// The files that are called `name`, in any folder.
    pub fn files_named(&self, name: &str) -> &[AbsPath] {
        self.index().by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the project is there, and was listed to its end.
    pub fn is_complete(&self) -> bool {
        self.index().is_complete
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| self.list_all())
    }

    fn list_all(&self) -> Index {
        let mut index = Index::default();
        let mut entries = 0;
        let mut has_root = false;
        let mut waiting: VecDeque<_> = self.root.cloned().into_iter().collect();

        while entries < MAX_TREE_ENTRIES
            && let Some(folder) = waiting.pop_front()
        {
            let Some(names) = self.folders.list(&folder) else {
                continue;
            };
            has_root = true;
            entries += names.len();

            for name in names.into_iter().filter(|name| name != ".git") {
                let path = folder.join(&name);
                // Only a name that could be cited matters. Any other may be a folder.
                if is_path(&format!("./{name}")) {
                    index.by_name.entry(name).or_default().push(path);
                } else {
                    waiting.push_back(path);
                }
            }
        }

        index.is_complete = has_root && entries < MAX_TREE_ENTRIES;
        index
    }
}
