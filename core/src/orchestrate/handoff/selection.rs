//! Replacing a selection of documents, and what that would touch.

use std::collections::BTreeMap;

use serde::Serialize;

use super::task::is_a_file;
use super::{Document, HandoffProblem, HandoffProblemCode, HandoffTask, SelectionTask};
use crate::base::error::Invalid;
use crate::base::json::{self, Object, Value};
use crate::base::path::{AbsPath, file_name};
use crate::scope::inventory::Entries;
use crate::trace::ProjectFiles;
use crate::{invalid, require};

/// The whole new combination against the old, and where the project mentions what is replaced.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "SelectionPreview")
)]
pub struct Preview {
    pub file: Document,
    pub documents: Vec<Selected>,
    /// Hints, not proof: a file can depend on a document without naming it, and the other way round.
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Selected {
    pub name: String,
    pub from: Option<String>,
    /// Null if the task does not say.
    pub to: Option<Document>,
}

/// A file that holds the file name of a document that is replaced.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mention {
    pub path: String,
    pub lines: Vec<usize>,
    /// Its ticked checkboxes: work that may rest on the old document.
    pub ticked: usize,
}

impl Preview {
    pub fn new(
        task: &HandoffTask,
        selection: &SelectionTask,
        root: &AbsPath,
        entries: &Entries,
        files: &dyn ProjectFiles,
    ) -> Result<Self, Invalid> {
        let file = &selection.file;
        let bytes = is_a_file(entries, file).then(|| files.read(&root.join(file))).flatten();
        let bytes = bytes
            .ok_or_else(|| invalid!("{file} is no file of the project; to begin a selection, write {{}} there"))?;
        let json = json::parse_object(&bytes).map_err(|why| why.within(file))?;
        let old: BTreeMap<String, String> = json::decode(&json).map_err(|why| why.within(file))?;
        let in_order = json.as_object().into_iter().flat_map(Object::keys);
        let names = in_order.chain(selection.documents.keys().filter(|name| !old.contains_key(*name)));
        let selected = |name: &String| Selected {
            name: name.clone(),
            from: old.get(name).cloned(),
            to: selection.documents.get(name).cloned(),
        };
        let documents: Vec<_> = names.map(selected).collect();
        require!(
            documents.iter().any(Selected::changes),
            "{file} selects these documents already"
        );

        let replaced = documents
            .iter()
            .filter(|it| it.changes())
            .filter_map(|it| it.from.as_deref().map(file_name));
        let replaced: Vec<_> = replaced.filter(|name| !name.is_empty()).collect();
        let searched = entries
            .iter()
            .filter(|(path, entry)| entry.is_file() && ***path != **file && !task.forbids(path));
        let mentions = searched.filter_map(|(path, _)| Mention::of(path, &files.read(&root.join(path))?, &replaced));
        Ok(Self {
            file: file.clone(),
            mentions: mentions.collect(),
            documents,
        })
    }

    /// Nobody can authorise a combination of which a part is not known.
    pub fn unknown_companions(&self, entries: &Entries) -> Vec<HandoffProblem> {
        let doubt = |Selected { name, to, .. }: &Selected| match to {
            None => Some(format!(
                "the task does not say which `{name}` goes with the others; list it, even if it stays"
            )),
            Some(path) => (!is_a_file(entries, path)).then(|| format!("`{name}` would be {path}, which is no file")),
        };
        self.documents
            .iter()
            .filter_map(doubt)
            .map(|detail| HandoffProblem::new(HandoffProblemCode::CompanionUnknown, detail))
            .collect()
    }

    /// What the selection's file is to hold.
    pub fn content(&self) -> Value {
        Object::from_iter(
            self.documents
                .iter()
                .map(|it| (it.name.clone(), json::to_value(&it.to))),
        )
        .into()
    }

    /// What is wrong if these paths have changed by the time that the selection is recorded.
    pub fn overreach(&self, changed: &[String]) -> Option<HandoffProblem> {
        HandoffProblem::of_changes(
            changed.iter().filter(|path| ***path != *self.file),
            "besides the selection",
        )
    }

    /// The files whose change makes this preview stale.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let old = self.documents.iter().filter_map(|it| it.from.as_deref());
        old.chain(self.mentions.iter().map(|it| &*it.path)).chain([&*self.file])
    }
}

impl Selected {
    pub fn changes(&self) -> bool {
        self.from.as_deref() != self.to.as_deref()
    }
}

impl Mention {
    fn of(path: &str, bytes: &[u8], names: &[&str]) -> Option<Self> {
        let mentions = |text: &[u8]| {
            names
                .iter()
                .any(|name| memchr::memmem::find(text, name.as_bytes()).is_some())
        };
        let text = (mentions(bytes) && !bytes.contains(&0)).then(|| String::from_utf8_lossy(bytes))?;
        let is_ticked = |line: &&str| {
            matches!(
                line.trim_start().as_bytes(),
                [b'-' | b'*' | b'+', b' ', b'[', b'x' | b'X', b']', ..]
            )
        };
        let lines = (1..)
            .zip(text.lines())
            .filter(|(_, line)| mentions(line.as_bytes()))
            .map(|(number, _)| number);
        Some(Self {
            path: path.to_owned(),
            lines: lines.collect(),
            ticked: text.lines().filter(is_ticked).count(),
        })
    }
}
