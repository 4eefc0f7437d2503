//! The project that a run worked in: where its paths lead, and what its files hold now.

mod files;
mod path;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

pub use files::{MAX_FILE, ProjectFiles};
pub use path::ProjectPath;
use path::is_from_home;

use super::{Call, CallAction, FileText, Trace};
use crate::base::path::{AbsPath, PATH_MAX};

/// How much text is kept of the files that were read lately.
const MAX_CACHED_BYTES: usize = 16 << 20;

/// How many resolved paths are kept. The start of any line that a search prints may be a path, so not all can be.
const MAX_CACHED_PATHS: usize = 50_000;

/// A project's folder and files. It resolves the paths that a trace names, and opens only what it may.
pub struct Project<'a> {
    files: &'a dyn ProjectFiles,
    root: Option<AbsPath>,
    /// Where the trace's relative paths start. It is `None` until [`Self::anchor`] is called.
    start: Option<AbsPath>,
    /// The folder that stands for the root in a trace that was recorded somewhere else.
    recorded_root: Option<AbsPath>,
    /// The paths that the caller vouches for, as written. Only [`Self::anchor`] can resolve them.
    trusted: Vec<String>,
    /// The trusted paths that lie outside the root.
    trusted_outside: BTreeSet<ProjectPath>,
    path_cache: RefCell<PathCache>,
    text_cache: RefCell<TextCache>,
}

#[derive(Default)]
struct PathCache {
    spellings: HashMap<AbsPath, ProjectPath>,
    /// The real path of each folder.
    real_folders: HashMap<AbsPath, AbsPath>,
}

#[derive(Default)]
struct TextCache {
    /// The length of each file that was asked for. It is `None` for one that could not be read.
    line_counts: BTreeMap<ProjectPath, Option<u32>>,
    texts: BTreeMap<ProjectPath, Rc<FileText>>,
    /// The memory that `texts` take.
    bytes: usize,
}

impl<'a> Project<'a> {
    /// The project at `root`. Without one, it is the folder in which the run began.
    pub fn new(files: &'a dyn ProjectFiles, root: Option<&AbsPath>) -> Self {
        Self {
            files,
            root: root.map(|root| files.real_path(root)),
            start: None,
            recorded_root: None,
            trusted: Vec::new(),
            trusted_outside: BTreeSet::new(),
            path_cache: RefCell::default(),
            text_cache: RefCell::default(),
        }
    }

    /// Lets these files be opened. No other outside the root ever is, whatever a trace or a report names.
    pub fn trusting(self, paths: Vec<String>) -> Self {
        Self { trusted: paths, ..self }
    }

    /// Learns from the trace where the run took place. Only the first call counts.
    pub fn anchor(&mut self, trace: &Trace) {
        if self.start.is_some() {
            return;
        }
        let recorded_cwd = match trace.cwd.as_deref() {
            Some(cwd) if cwd.starts_with('/') => Some(AbsPath::root().join(cwd)),
            _ => None,
        };
        let real_cwd = recorded_cwd.as_ref().map(|cwd| self.files.real_path(cwd));
        if self.root.is_none() {
            self.root.clone_from(&real_cwd);
        }

        let root = self.root_or_placeholder();
        match real_cwd {
            Some(cwd) if cwd.below(&root).is_some() || root.below(&cwd).is_some() => self.start = Some(cwd),
            // The run took place in another copy of the project, or the trace does not say where.
            _ => {
                self.start = Some(root);
                self.recorded_root = recorded_cwd;
            }
        }

        let trusted = self.trusted.iter().map(|path| self.path(path));
        self.trusted_outside = trusted.filter(|path| !path.is_inside()).collect();
    }

    /// The project's folder. `None` if neither the caller nor the trace names one.
    pub fn root(&self) -> Option<&AbsPath> {
        self.root.as_ref()
    }

    /// The folder that stands for the root in a trace that was recorded somewhere else.
    pub fn recorded_root(&self) -> Option<&AbsPath> {
        self.recorded_root.as_ref()
    }

    /// Where a path of a scope, a report or an answer leads. Such a path starts at the root.
    pub fn path(&self, written: &str) -> ProjectPath {
        self.resolve(&self.root_or_placeholder(), written)
    }

    /// Where a path that `call` names leads.
    pub fn path_of(&self, call: &Call, written: &str) -> ProjectPath {
        let mut start = self.start.clone().unwrap_or_else(|| self.root_or_placeholder());
        if let Some(cwd) = &call.cwd {
            if is_from_home(cwd) && !written.starts_with('/') {
                return ProjectPath::from_home(format!("{cwd}/{written}"));
            }
            start = self.follow_links(&start, cwd).unwrap_or_else(|| self.join(&start, cwd));
        }

        let by_text = self.resolve(&start, written);
        let Some(by_links) = self.follow_links(&start, written) else {
            return by_text;
        };
        let by_links = self.spell(by_links);
        // A command leaves `..` to the system. An agent's own tool mostly strikes it out first, with the name before it.
        let is_command = matches!(call.action, CallAction::Shell { .. });
        if is_command || (!self.is_file(&by_text) && self.is_file(&by_links)) {
            by_links
        } else {
            by_text
        }
    }

    /// Whether there is a regular file at `path`.
    pub fn is_file(&self, path: &ProjectPath) -> bool {
        match self.cached_line_count(path) {
            Some(count) => count.is_some(),
            None => self.locate(path).is_some_and(|place| self.files.is_file(&place)),
        }
    }

    /// Whether it is known that there is neither a file nor a folder at `path`.
    pub fn lacks(&self, path: &ProjectPath) -> bool {
        self.locate(path)
            .is_some_and(|place| !self.files.is_file(&place) && !self.files.is_folder(&place))
    }

    /// How many lines the file has now, if it exists and may be opened.
    pub fn line_count(&self, path: &ProjectPath) -> Option<u32> {
        match self.cached_line_count(path) {
            Some(count) => count,
            None => self.text(path).map(|text| text.line_count()),
        }
    }

    /// What the file holds now, if it exists and may be opened.
    pub fn text(&self, path: &ProjectPath) -> Option<Rc<FileText>> {
        let mut cache = self.text_cache.borrow_mut();
        if let Some(text) = cache.texts.get(path) {
            return Some(Rc::clone(text));
        }
        let may_be_opened = path.is_inside() || self.trusted_outside.contains(path);
        if !may_be_opened {
            return None;
        }

        let Some(bytes) = self.files.read(&self.locate(path)?) else {
            cache.line_counts.insert(path.clone(), None);
            return None;
        };
        let text = Rc::new(FileText::new(bytes));
        cache.insert(path, Rc::clone(&text));
        Some(text)
    }

    /// The file's entry in the cache, if it was ever asked for.
    fn cached_line_count(&self, path: &ProjectPath) -> Option<Option<u32>> {
        self.text_cache.borrow().line_counts.get(path).copied()
    }

    /// Where `path` is on this machine, if that is known.
    fn locate(&self, path: &ProjectPath) -> Option<AbsPath> {
        if is_from_home(path) {
            return None;
        }
        Some(self.root.as_ref()?.join(path))
    }

    /// The root. With none, relative paths start in a folder that no absolute path can name.
    fn root_or_placeholder(&self) -> AbsPath {
        self.root.clone().unwrap_or_else(|| AbsPath::root().join("\0"))
    }

    fn resolve(&self, start: &AbsPath, written: &str) -> ProjectPath {
        if is_from_home(written) {
            ProjectPath::from_home(written.to_owned())
        } else {
            self.spell(self.join(start, written))
        }
    }

    /// Where `written` leads from `start`, by its text alone. A path in the recorded root is moved to the real one.
    fn join(&self, start: &AbsPath, written: &str) -> AbsPath {
        // Nearly every command runs in `.`.
        if written == "." {
            return start.clone();
        }
        let path = start.join(written);
        if written.starts_with('/')
            && let Some(recorded_root) = &self.recorded_root
            && let Some(rest) = path.below(recorded_root)
        {
            return self.root_or_placeholder().join(rest);
        }
        path
    }

    /// Where the system takes `written`, if a `..` in it follows a link, and so leaves the folder that the link leads to.
    fn follow_links(&self, start: &AbsPath, written: &str) -> Option<AbsPath> {
        if self.root.is_none() || is_from_home(written) || written.len() >= PATH_MAX {
            return None;
        }

        let mut link_target: Option<AbsPath> = None;
        // The offsets in `written` of what follows that link, and of the present segment.
        let mut after_link = 0;
        let mut offset = 0;
        for segment in written.split('/') {
            if segment == ".." {
                let folder = link_target.as_ref().unwrap_or(start);
                let here = self.join(folder, written.get(after_link..offset)?);
                if self.files.is_link(&here) {
                    link_target = Some(self.files.real_path(&here));
                    after_link = offset;
                }
            }
            offset += segment.len() + 1;
        }
        Some(link_target?.join(written.get(after_link..)?))
    }

    /// The one spelling of an absolute path.
    fn spell(&self, path: AbsPath) -> ProjectPath {
        let cache = &mut *self.path_cache.borrow_mut();
        if cache.spellings.len() > MAX_CACHED_PATHS {
            *cache = PathCache::default();
        }
        let spelling = cache.spellings.entry(path).or_insert_with_key(|path| {
            let real_path = self.real_path(path, &mut cache.real_folders);
            ProjectPath::new(&real_path, &self.root_or_placeholder())
        });
        spelling.clone()
    }

    /// The path without links. Resolving costs a system call for each segment, and thousands of files share a few folders.
    fn real_path(&self, path: &AbsPath, real_folders: &mut HashMap<AbsPath, AbsPath>) -> AbsPath {
        if self.root.is_none() {
            return path.clone();
        }
        match path.parent() {
            Some(folder) if !self.files.is_link(path) => {
                let real_folder = real_folders
                    .entry(folder)
                    .or_insert_with_key(|folder| self.files.real_path(folder));
                real_folder.join(path.name())
            }
            _ => self.files.real_path(path),
        }
    }
}

impl TextCache {
    fn insert(&mut self, path: &ProjectPath, text: Rc<FileText>) {
        if self.bytes > MAX_CACHED_BYTES {
            self.texts.clear();
            self.bytes = 0;
        }
        self.line_counts.insert(path.clone(), Some(text.line_count()));
        self.bytes += text.size_in_memory();
        self.texts.insert(path.clone(), text);
    }
}
