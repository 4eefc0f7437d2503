//! What a page needs of a project to audit a trace as the command does, and no more.
//!
//! It holds no text that the trace does not: of each file only its length, and the lines that a model was shown.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::audit::{Auditor, ClaimVerdict, Folders, MAX_TREE_ENTRIES};
use crate::base::path::AbsPath;
use crate::base::redact::{Redactor, Scrubber};
use crate::trace::{Coverage, FileText, LineSet, ProjectFiles, Trace};

/// The name of the excerpt among a page's files.
pub const EXCERPT_FILE: &str = "project/excerpt.json";

/// What stands in for a line that is left out.
const WITHHELD_LINE: &str = "\u{fffc}";

/// The answers that a project gave to one audit. It can stand in for that project.
#[derive(Default, Serialize, Deserialize)]
pub struct ProjectExcerpt {
    /// The text of each file, which is null if the file was not opened.
    files: BTreeMap<AbsPath, Option<String>>,
    folders: BTreeMap<AbsPath, Vec<String>>,
    links: BTreeSet<AbsPath>,
    real_paths: BTreeMap<AbsPath, AbsPath>,
    /// The verdicts on the claims before redaction, which can make two names alike. They can only make a page's
    /// verdict worse.
    pub(super) verdicts: Vec<ClaimVerdict>,
    /// The folder of a run whose trace does not name it, if the place of its file did.
    pub assumed_folder: Option<String>,
}

/// A project that notes what an audit asks of it.
pub struct ExcerptRecorder<'a, P> {
    project: &'a P,
    asked: RefCell<ProjectExcerpt>,
    /// It learns each file that is opened, since a trace may show a part of a private key without its heading.
    scrubber: &'a RefCell<Scrubber>,
}

impl<'a, P: ProjectFiles + Folders> ExcerptRecorder<'a, P> {
    /// A recorder that has been asked nothing yet.
    pub fn new(project: &'a P, scrubber: &'a RefCell<Scrubber>) -> Self {
        Self {
            project,
            asked: RefCell::default(),
            scrubber,
        }
    }

    /// Finishes the audit, and returns what it needed. `auditor` has watched `trace` with this as its project.
    pub fn excerpt(&self, auditor: Auditor<'_>, trace: &Trace) -> ProjectExcerpt {
        let coverage = auditor.coverage();
        let root = coverage.project.root().cloned().unwrap_or_else(AbsPath::root);
        let mut shown = shown_lines(coverage, &root);
        let audit = auditor.finish(trace, self, &Redactor::default());

        let mut excerpt = self.asked.take();
        excerpt.verdicts = audit.claims.iter().map(|claim| claim.verdict).collect();
        for (path, text) in &mut excerpt.files {
            if text.is_some() {
                *text = self.shown_text(path, &shown.remove(path).unwrap_or_default());
            }
        }
        let answer = trace.answer.as_ref().map_or("", |answer| &answer.text);
        excerpt.keep_only_names_in(answer, &root);
        excerpt
    }

    /// The text of a file without its secrets, and with all but the `shown` lines withheld.
    fn shown_text(&self, path: &AbsPath, shown: &LineSet) -> Option<String> {
        let file = FileText::new(self.project.read(path)?);
        let mut text = String::new();
        for number in 1..=file.line_count() {
            match file.line(number) {
                Some(line) if shown.covers(number, number) => text.push_str(line),
                _ => text.push_str(WITHHELD_LINE),
            }
            text.push('\n');
        }
        Some(self.scrubber.borrow().text(&text))
    }
}

/// The lines of each file that a model was shown as they are now.
fn shown_lines(coverage: &Coverage<'_>, root: &AbsPath) -> HashMap<AbsPath, LineSet> {
    let mut shown = HashMap::new();
    for (path, results) in &coverage.shown_by_path {
        shown.insert(
            root.join(path),
            LineSet::union(results.iter().map(|lines| &lines.matched)),
        );
    }
    shown
}

impl ProjectExcerpt {
    /// Cuts the listings down to the files that `answer` could mean, and the folders on the way to them.
    fn keep_only_names_in(&mut self, answer: &str, root: &AbsPath) {
        // Cut down, a listing that was given up would pass for a whole one.
        let entry_count: usize = self.folders.values().map(Vec::len).sum();
        if entry_count >= MAX_TREE_ENTRIES {
            self.folders.clear();
        }

        let mut kept = HashSet::new();
        for (folder, names) in &self.folders {
            for name in names.iter().filter(|name| answer.contains(*name)) {
                kept.extend(folder.join(name).ancestors());
            }
        }

        for (folder, names) in &mut self.folders {
            names.retain(|name| kept.contains(&folder.join(name)));
        }
        self.folders.retain(|folder, names| folder == root || !names.is_empty());
    }
}

impl<P: ProjectFiles> ProjectFiles for ExcerptRecorder<'_, P> {
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        let bytes = self.project.read(path)?;
        self.scrubber.borrow_mut().learn_file(&bytes);
        // The text is filled in at the end, once it is known which lines were shown.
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
        if is_link {
            self.asked.borrow_mut().links.insert(path.clone());
        }
        is_link
    }

    fn real_path(&self, path: &AbsPath) -> AbsPath {
        let real = self.project.real_path(path);
        if real != *path {
            self.asked.borrow_mut().real_paths.insert(path.clone(), real.clone());
        }
        real
    }
}

impl<P: Folders> Folders for ExcerptRecorder<'_, P> {
    fn list(&self, folder: &AbsPath) -> Option<Vec<String>> {
        let names = self.project.list(folder)?;
        self.asked.borrow_mut().folders.insert(folder.clone(), names.clone());
        Some(names)
    }
}

impl ProjectFiles for ProjectExcerpt {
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

impl Folders for ProjectExcerpt {
    fn list(&self, folder: &AbsPath) -> Option<Vec<String>> {
        self.folders.get(folder).cloned()
    }
}
