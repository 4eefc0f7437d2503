//! What a page needs of a project to audit a trace as the command does, and no more.
//!
//! It holds no text that the trace does not: of each file only its length, and the lines that a model was shown.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::audit::{Auditor, ClaimVerdict, Folders, MAX_TREE_ENTRIES};
use crate::base::path::AbsPath;
use crate::base::redact::{Redactor, Scrubber};
use crate::trace::{FileText, LineSet, ProjectFiles, Trace};

pub const EXCERPT_FILE: &str = "project/excerpt.json";

/// Stands for a line that is left out.
const WITHHELD: &str = "\u{fffc}";

#[derive(Default, Serialize, Deserialize)]
pub struct Excerpt {
    /// Null for a file that was not opened.
    files: BTreeMap<AbsPath, Option<String>>,
    folders: BTreeMap<AbsPath, Vec<String>>,
    links: BTreeSet<AbsPath>,
    real_paths: BTreeMap<AbsPath, AbsPath>,
    /// Those of the claims before redaction, which can make two names alike. They can only make a page's verdict worse.
    pub(super) verdicts: Vec<ClaimVerdict>,
}

/// A project that notes what an audit asks of it.
pub struct Recording<'a, P> {
    project: &'a P,
    asked: RefCell<Excerpt>,
    /// Learns each file that is opened, since a trace may show a part of a private key without its heading.
    scrubber: &'a RefCell<Scrubber>,
}

impl<'a, P: ProjectFiles + Folders> Recording<'a, P> {
    pub fn new(project: &'a P, scrubber: &'a RefCell<Scrubber>) -> Self {
        Self {
            project,
            asked: RefCell::default(),
            scrubber,
        }
    }

    /// `auditor` has watched `trace` with this as its project.
    pub fn excerpt(&self, auditor: Auditor<'_>, trace: &Trace) -> Excerpt {
        let coverage = auditor.coverage();
        let root = coverage.project.root().cloned().unwrap_or_else(AbsPath::root);
        let matched = |path| LineSet::union(coverage.shown(path).iter().map(|sighting| &sighting.matched));
        let shown: HashMap<_, _> = coverage
            .shown_by_path
            .keys()
            .map(|path| (root.join(path), matched(path)))
            .collect();
        let audit = auditor.finish(trace, self, &Redactor::default());

        let (mut excerpt, scrubber) = (self.asked.take(), self.scrubber.borrow());
        excerpt.verdicts = audit.claims.iter().map(|claim| claim.verdict).collect();
        for (path, text) in excerpt.files.iter_mut().filter(|(_, text)| text.is_some()) {
            let file = self.project.read(path).map(FileText::new);
            *text = file.map(|file| scrubber.text(&only(&file, shown.get(path).unwrap_or(&LineSet::default()))));
        }
        excerpt.keep_names_in(trace.answer.as_ref().map_or("", |answer| &answer.text), &root);
        excerpt
    }
}

fn only(file: &FileText, shown: &LineSet) -> String {
    let line = |number| {
        file.line(number)
            .filter(|_| shown.covers(number, number))
            .unwrap_or(WITHHELD)
    };
    (1..=file.line_count())
        .flat_map(|number| [line(number), "\n"])
        .collect()
}

impl Excerpt {
    /// Cuts the listings down to the ways to what `answer` could mean.
    fn keep_names_in(&mut self, answer: &str, root: &AbsPath) {
        // Cut down, a listing that was given up would pass for a whole one.
        if self.folders.values().map(Vec::len).sum::<usize>() >= MAX_TREE_ENTRIES {
            self.folders.clear();
        }
        let entries = self
            .folders
            .iter()
            .flat_map(|(folder, names)| names.iter().map(move |name| (folder, name)));
        let named = entries
            .filter(|(_, name)| answer.contains(*name))
            .map(|(folder, name)| folder.join(name));
        let kept: HashSet<_> = named
            .flat_map(|path| std::iter::successors(Some(path), AbsPath::parent))
            .collect();
        self.folders.retain(|folder, names| {
            names.retain(|name| kept.contains(&folder.join(name)));
            folder == root || !names.is_empty()
        });
    }
}

impl<P: ProjectFiles> ProjectFiles for Recording<'_, P> {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        let bytes = self.project.read(path)?;
        self.scrubber.borrow_mut().learn_file(&bytes);
        self.asked.borrow_mut().files.insert(path.clone(), Some(String::new()));
        Some(bytes)
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        let is_file = self.project.is_file(path);
        if is_file {
            self.asked.borrow_mut().files.entry(path.clone()).or_default();
        }
        is_file
    }

    fn is_link(&self, path: &AbsPath) -> bool {
        let is_link = self.project.is_link(path);
        self.asked.borrow_mut().links.extend(is_link.then(|| path.clone()));
        is_link
    }

    fn real_path(&self, path: &AbsPath) -> AbsPath {
        let real = self.project.real_path(path);
        self.asked
            .borrow_mut()
            .real_paths
            .extend((real != *path).then(|| (path.clone(), real.clone())));
        real
    }
}

impl<P: Folders> Folders for Recording<'_, P> {
    fn list(&self, folder: &AbsPath) -> Option<Vec<String>> {
        let names = self.project.list(folder)?;
        self.asked.borrow_mut().folders.insert(folder.clone(), names.clone());
        Some(names)
    }
}

impl ProjectFiles for Excerpt {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        self.files.get(path)?.clone().map(String::into_bytes)
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        self.files.contains_key(path)
    }

    fn is_link(&self, path: &AbsPath) -> bool {
        self.links.contains(path)
    }

    fn real_path(&self, path: &AbsPath) -> AbsPath {
        self.real_paths.get(path).unwrap_or(path).clone()
    }
}

impl Folders for Excerpt {
    fn list(&self, folder: &AbsPath) -> Option<Vec<String>> {
        self.folders.get(folder).cloned()
    }
}
