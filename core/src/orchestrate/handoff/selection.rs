//! Replacing a selection of documents, and what that would touch.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::problem::{HandoffProblem, HandoffProblemCode};
use super::task::{DocumentPath, FrozenTask, HandoffTask, SelectionTask};
use crate::base::error::Invalid;
use crate::base::json::{self, Object, Value};
use crate::base::path::file_name;
use crate::trace::ProjectFiles;
use crate::{invalid, require};

/// The whole new combination against the old, and where the project mentions what is replaced.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SelectionPreview {
    pub file: DocumentPath,
    pub documents: Vec<SelectedDocument>,
    /// Hints, not proof: a file can depend on a document without naming it, and the other way round.
    pub mentions: Vec<DocumentMention>,
}

/// One name of a selection, with its old and its new document.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SelectedDocument {
    pub name: String,
    pub from: Option<String>,
    /// Null if the task does not say.
    pub to: Option<DocumentPath>,
}

/// A file that holds the file name of a document that is replaced.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DocumentMention {
    pub path: String,
    pub lines: Vec<usize>,
    /// The number of its ticked checkboxes: work that may rest on the old document.
    pub ticked: usize,
}

impl SelectionPreview {
    /// Holds the task's new selection against the one in the project.
    pub fn new(frozen: &FrozenTask, files: &dyn ProjectFiles) -> Result<Self, Invalid> {
        let Some(selection) = &frozen.task.selection else {
            return Err(invalid!("the task has no [selection]"));
        };
        let file = &selection.file;
        let documents =
            compare(selection, &read_selection(frozen, file, files)?).map_err(|problem| problem.within(file))?;
        require!(
            documents.iter().any(SelectedDocument::changes),
            "{file} selects these documents already"
        );

        let replaced_names: Vec<&str> = documents
            .iter()
            .filter_map(SelectedDocument::replaced_file_name)
            .collect();
        let mut mentions = Vec::new();
        for (path, entry) in &frozen.inventory {
            if !entry.is_file() || *path == **file || frozen.task.forbids(path) {
                continue;
            }
            if let Some(bytes) = files.read(&frozen.root.join(path)) {
                mentions.extend(DocumentMention::find(path, &bytes, &replaced_names));
            }
        }

        Ok(Self {
            file: file.clone(),
            documents,
            mentions,
        })
    }

    /// What the selection's file is to hold.
    pub fn content(&self) -> Value {
        let entry = |document: &SelectedDocument| (document.name.clone(), json::to_value(&document.to));
        Value::Object(self.documents.iter().map(entry).collect())
    }

    /// What is wrong if these paths have changed by the time that the selection is recorded.
    pub fn overreach(&self, changed: &[String]) -> Option<HandoffProblem> {
        let mut unexpected = changed.to_vec();
        unexpected.retain(|path| *path != *self.file);
        HandoffProblem::unexpected_changes(&unexpected, "besides the selection")
    }

    /// One problem for each part of the new combination that is not known.
    pub(super) fn unknown_companions(&self, frozen: &FrozenTask) -> Vec<HandoffProblem> {
        let mut problems = Vec::new();
        for SelectedDocument { name, to, .. } in &self.documents {
            let detail = match to {
                Some(path) if frozen.has_file(path) => continue,
                Some(path) => format!("`{name}` would be {path}, which is no file"),
                None => format!("the task does not say which `{name}` goes with the others; list it, even if it stays"),
            };
            problems.push(HandoffProblem::new(HandoffProblemCode::CompanionUnknown, detail));
        }
        problems
    }

    /// The documents that the preflight must read: the task's, and the whole new combination.
    pub(super) fn documents_to_read<'a>(&'a self, task: &'a HandoffTask) -> BTreeSet<&'a DocumentPath> {
        let mut documents = task.documents();
        documents.extend(self.documents.iter().filter_map(|document| document.to.as_ref()));
        documents
    }

    /// The files whose change makes this preview stale.
    pub(super) fn dependencies<'a>(&'a self, task: &'a HandoffTask) -> BTreeSet<&'a str> {
        let mut paths = BTreeSet::from([&*self.file]);
        paths.extend(self.documents_to_read(task).into_iter().map(|document| &**document));
        paths.extend(self.documents.iter().filter_map(|document| document.from.as_deref()));
        paths.extend(self.mentions.iter().map(|mention| mention.path.as_str()));
        paths
    }
}

impl SelectedDocument {
    /// Whether the name comes to stand for another document.
    pub fn changes(&self) -> bool {
        self.from.as_deref() != self.to.as_deref()
    }

    /// The file name of the old document, if that is replaced.
    fn replaced_file_name(&self) -> Option<&str> {
        let name = file_name(self.from.as_deref()?);
        (self.changes() && !name.is_empty()).then_some(name)
    }
}

impl DocumentMention {
    /// Where a text file has any of `names`. A binary file mentions nothing.
    fn find(path: &str, bytes: &[u8], names: &[&str]) -> Option<Self> {
        let has_a_name = |text: &[u8]| {
            names
                .iter()
                .any(|name| memchr::memmem::find(text, name.as_bytes()).is_some())
        };
        if !has_a_name(bytes) || bytes.contains(&0) {
            return None;
        }

        let text = String::from_utf8_lossy(bytes);
        let mentioning = (1..).zip(text.lines()).filter(|(_, line)| has_a_name(line.as_bytes()));
        Some(Self {
            path: path.to_owned(),
            lines: mentioning.map(|(number, _)| number).collect(),
            ticked: text.lines().filter(|line| is_ticked_checkbox(line)).count(),
        })
    }
}

/// The JSON object that the selection's file holds now.
fn read_selection(frozen: &FrozenTask, file: &DocumentPath, files: &dyn ProjectFiles) -> Result<Value, Invalid> {
    if frozen.has_file(file)
        && let Some(bytes) = files.read(&frozen.root.join(file))
    {
        return json::parse_object(&bytes).map_err(|problem| problem.within(file));
    }
    Err(invalid!(
        "{file} is no file of the project",
        hint = "to begin a selection, write {{}} there"
    ))
}

/// Each name of the `old` selection in its order, and then each name that is new.
fn compare(selection: &SelectionTask, old: &Value) -> Result<Vec<SelectedDocument>, Invalid> {
    let old_paths: BTreeMap<String, String> = json::decode(old)?;
    let old_names = old.as_object().into_iter().flat_map(Object::keys);
    let new_names = selection.documents.keys().filter(|name| !old_paths.contains_key(*name));

    let selected = |name: &String| SelectedDocument {
        name: name.clone(),
        from: old_paths.get(name).cloned(),
        to: selection.documents.get(name).cloned(),
    };
    Ok(old_names.chain(new_names).map(selected).collect())
}

/// Whether a line of Markdown begins like `- [x]`.
fn is_ticked_checkbox(line: &str) -> bool {
    matches!(
        line.trim_start().as_bytes(),
        [b'-' | b'*' | b'+', b' ', b'[', b'x' | b'X', b']', ..]
    )
}
