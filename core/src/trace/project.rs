//! The project that a run worked in: where its paths lead, and what its files hold now.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde::Serialize;

use super::{Call, CallAction, FileText, Trace};
use crate::base::limit::Limit;
use crate::base::path::{AbsPath, PATH_MAX, below};

/// How much text is kept of the files that were read lately.
const MAX_KEPT_BYTES: usize = 16 << 20;

/// The start of any line that a search prints may be a path, so those that were resolved cannot all be kept.
const MAX_KEPT_PATHS: usize = 50_000;

/// A larger file counts as one that cannot be read.
pub const MAX_FILE: Limit = Limit::mib(256, "leave it out of the scope");

/// The files that a trace is held against.
pub trait ProjectFiles {
    /// The bytes of a regular file.
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>>;

    fn is_file(&self, path: &AbsPath) -> bool;

    fn is_folder(&self, _: &AbsPath) -> bool {
        false
    }

    fn is_link(&self, _: &AbsPath) -> bool {
        false
    }

    /// The path with its symbolic links resolved. A missing or looping part stays as it is.
    fn real_path(&self, path: &AbsPath) -> AbsPath {
        path.clone()
    }
}

impl ProjectFiles for BTreeMap<AbsPath, Vec<u8>> {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        self.get(path).cloned()
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        self.contains_key(path)
    }

    fn is_folder(&self, path: &AbsPath) -> bool {
        self.keys()
            .any(|file| file.below(path).is_some_and(|rest| !rest.is_empty()))
    }
}

/// The one spelling of a path: relative inside the root, which itself is `.`; absolute, or from `~`, outside it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProjectPath(String);

impl ProjectPath {
    pub fn is_inside(&self) -> bool {
        !self.0.starts_with('/') && !is_home(&self.0)
    }

    /// By whole components. A folder outside the root covers nothing inside it.
    pub fn is_under(&self, folder: &Self) -> bool {
        if folder.0 == "." {
            self.is_inside()
        } else {
            below(&self.0, &folder.0).is_some()
        }
    }
}

impl std::ops::Deref for ProjectPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

fn is_home(path: &str) -> bool {
    below(path, "~").is_some()
}

pub struct Project<'a> {
    files: &'a dyn ProjectFiles,
    root: Option<AbsPath>,
    /// Where the trace's relative paths start. It is `None` until the trace has been consulted.
    start: Option<AbsPath>,
    recorded_root: Option<AbsPath>,
    /// The paths that the caller vouches for, as written. They can be resolved only once the trace has been consulted.
    trusted: Vec<String>,
    trusted_outside: BTreeSet<ProjectPath>,
    memory: RefCell<Memory>,
}

#[derive(Default)]
struct Memory {
    paths: HashMap<AbsPath, ProjectPath>,
    /// Their real paths.
    folders: HashMap<AbsPath, AbsPath>,
    /// `None` for what is no file.
    line_counts: BTreeMap<ProjectPath, Option<u32>>,
    texts: BTreeMap<ProjectPath, Rc<FileText>>,
    weight: usize,
}

impl<'a> Project<'a> {
    /// Without a `root`, it is the folder in which the run began.
    pub fn new(files: &'a dyn ProjectFiles, root: Option<&AbsPath>) -> Self {
        let root = root.map(|root| files.real_path(root));
        Self {
            files,
            root,
            start: None,
            recorded_root: None,
            trusted: Vec::new(),
            trusted_outside: BTreeSet::new(),
            memory: RefCell::default(),
        }
    }

    /// No other file outside the root is ever opened, whatever a trace or a report names.
    pub fn trusting(self, paths: Vec<String>) -> Self {
        Self { trusted: paths, ..self }
    }

    /// Learns where the run took place. Only the first call counts.
    pub fn anchor(&mut self, trace: &Trace) {
        if self.start.is_some() {
            return;
        }
        let written = trace
            .cwd
            .as_deref()
            .filter(|cwd| cwd.starts_with('/'))
            .map(|cwd| AbsPath::root().join(cwd));
        let cwd = written.as_ref().map(|cwd| self.files.real_path(cwd));
        self.root = self.root.take().or_else(|| cwd.clone());
        let root = self.base();
        let nearby = cwd.filter(|cwd| cwd.below(&root).is_some() || root.below(cwd).is_some());
        self.recorded_root = written.filter(|_| nearby.is_none());
        self.start = Some(nearby.unwrap_or(root));
        let outside = self
            .trusted
            .iter()
            .map(|path| self.path(path))
            .filter(|path| !path.is_inside());
        self.trusted_outside = outside.collect();
    }

    /// `None` if neither the caller nor the trace names one.
    pub fn root(&self) -> Option<&AbsPath> {
        self.root.as_ref()
    }

    /// The folder that stands for the root in a trace that was recorded somewhere else.
    pub fn recorded_root(&self) -> Option<&AbsPath> {
        self.recorded_root.as_ref()
    }

    /// A path of a scope, a report or an answer, which starts at the root.
    pub fn path(&self, written: &str) -> ProjectPath {
        self.resolve(&self.base(), written)
    }

    /// A path that `call` names.
    pub fn path_of(&self, call: &Call, written: &str) -> ProjectPath {
        let start = self.start.clone().unwrap_or_else(|| self.base());
        let start = match &call.cwd {
            Some(cwd) if is_home(cwd) && !written.starts_with('/') => return ProjectPath(format!("{cwd}/{written}")),
            Some(cwd) => self.walk(&start, cwd).unwrap_or_else(|| self.join(&start, cwd)),
            None => start,
        };
        let tidied = self.resolve(&start, written);
        let Some(walked) = self.walk(&start, written).map(|path| self.spell(path)) else {
            return tidied;
        };
        // A command leaves `..` to the system. An agent's own tool mostly strikes it out first, with the name before it.
        let is_command = matches!(call.action, CallAction::Shell { .. });
        if is_command || !self.is_file(&tidied) && self.is_file(&walked) {
            walked
        } else {
            tidied
        }
    }

    pub fn is_file(&self, path: &ProjectPath) -> bool {
        let known = self.memory.borrow().line_counts.get(path).copied();
        known.map_or_else(
            || self.locate(path).is_some_and(|path| self.files.is_file(&path)),
            |count| count.is_some(),
        )
    }

    /// Whether it is known that there is neither a file nor a folder.
    pub fn lacks(&self, path: &ProjectPath) -> bool {
        self.locate(path)
            .is_some_and(|place| !self.files.is_file(&place) && !self.files.is_folder(&place))
    }

    pub fn line_count(&self, path: &ProjectPath) -> Option<u32> {
        let known = self.memory.borrow().line_counts.get(path).copied();
        known.unwrap_or_else(|| self.text(path).map(|text| text.line_count()))
    }

    /// What the file holds now, if it exists and may be opened.
    pub fn text(&self, path: &ProjectPath) -> Option<Rc<FileText>> {
        let memory = &mut *self.memory.borrow_mut();
        if let Some(text) = memory.texts.get(path) {
            return Some(Rc::clone(text));
        }
        let place = self
            .locate(path)
            .filter(|_| path.is_inside() || self.trusted_outside.contains(path))?;
        let text = self.files.read(&place).map(|bytes| Rc::new(FileText::new(bytes)));
        memory
            .line_counts
            .insert(path.clone(), text.as_ref().map(|text| text.line_count()));
        let text = text?;
        if memory.weight > MAX_KEPT_BYTES {
            (memory.texts, memory.weight) = (BTreeMap::new(), 0);
        }
        memory.weight += text.weight();
        memory.texts.insert(path.clone(), Rc::clone(&text));
        Some(text)
    }

    fn locate(&self, path: &ProjectPath) -> Option<AbsPath> {
        self.root
            .as_ref()
            .filter(|_| !is_home(path))
            .map(|root| root.join(path))
    }

    /// With no root, relative paths start in a folder that no absolute path can name.
    fn base(&self) -> AbsPath {
        self.root.clone().unwrap_or_else(|| AbsPath::root().join("\0"))
    }

    fn join(&self, start: &AbsPath, written: &str) -> AbsPath {
        // Nearly every command runs in `.`.
        let path = if written == "." {
            start.clone()
        } else {
            start.join(written)
        };
        let recorded = self.recorded_root.as_ref().filter(|_| written.starts_with('/'));
        recorded
            .and_then(|recorded| path.below(recorded))
            .map(|rest| self.base().join(rest))
            .unwrap_or(path)
    }

    /// Where the system takes `written`, if a `..` in it follows a link, and so leaves the folder that the link leads to.
    fn walk(&self, start: &AbsPath, written: &str) -> Option<AbsPath> {
        if self.root.is_none() || is_home(written) || written.len() >= PATH_MAX {
            return None;
        }
        let (mut last_target, mut walked, mut at) = (None, 0, 0);
        for step in written.split('/') {
            if step == ".." {
                let here = self.join(last_target.as_ref().unwrap_or(start), written.get(walked..at)?);
                if self.files.is_link(&here) {
                    (last_target, walked) = (Some(self.files.real_path(&here)), at);
                }
            }
            at += step.len() + 1;
        }
        Some(last_target?.join(written.get(walked..)?))
    }

    fn resolve(&self, start: &AbsPath, written: &str) -> ProjectPath {
        if is_home(written) {
            ProjectPath(written.to_owned())
        } else {
            self.spell(self.join(start, written))
        }
    }

    fn spell(&self, path: AbsPath) -> ProjectPath {
        let memory = &mut *self.memory.borrow_mut();
        if memory.paths.len() > MAX_KEPT_PATHS {
            (memory.paths, memory.folders) = Default::default();
        }
        let spelled = |path: &AbsPath| {
            let real = self.real_path(path, &mut memory.folders);
            ProjectPath(match real.below(&self.base()) {
                Some("") => ".".to_owned(),
                Some(rest) if is_home(rest) => format!("./{rest}"),
                rest => rest.unwrap_or(&real).to_owned(),
            })
        };
        memory.paths.entry(path).or_insert_with_key(spelled).clone()
    }

    /// Resolving costs a system call for each segment, and thousands of files share a few folders.
    fn real_path(&self, path: &AbsPath, folders: &mut HashMap<AbsPath, AbsPath>) -> AbsPath {
        match path.parent() {
            _ if self.root.is_none() => path.clone(),
            Some(folder) if !self.files.is_link(path) => folders
                .entry(folder)
                .or_insert_with_key(|folder| self.files.real_path(folder))
                .join(path.name()),
            _ => self.files.real_path(path),
        }
    }
}
