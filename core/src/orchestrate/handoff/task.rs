//! The task file of a handoff, and the project that it is about.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::problem::HandoffProblem;
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, NonBlank, NonEmpty, Text};
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::protocol::profile::PathRule;
use crate::scope::inventory::{Entries, InventoryEntry};
use crate::shell::CommandLine;
use crate::{checked_string, require};

const DEFAULT_TIMEOUT_SECONDS: u64 = 1800;

/// What to hand to an agent. Its paths start at the project.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Handoff Task v1")
)]
#[serde(deny_unknown_fields)]
pub struct HandoffTask {
    /// The project's folder, from that of this file. By default it is that folder itself.
    pub project: Option<Text>,
    pub objective: NonBlank,
    /// The documents to judge. Each must be read in full.
    #[serde(default)]
    pub targets: Vec<DocumentPath>,
    /// The documents to judge them by. Each must be read in full.
    #[serde(default)]
    pub sources: Vec<DocumentPath>,
    /// More sources, by the part that each plays. A review must quote each under that name.
    #[serde(default)]
    pub roles: BTreeMap<NonBlank, DocumentPath>,
    /// Files and folders that must not be seen.
    #[serde(default)]
    pub forbidden: Vec<PathRule>,
    /// How many rounds a review and its rechecks may take in all. By default 2.
    pub rounds: Option<AtLeast<1>>,
    /// The time limit in seconds, for the agent and for the action. By default 1800.
    pub timeout: Option<AtLeast<1>>,
    pub action: Option<HandoffAction>,
    pub selection: Option<SelectionTask>,
}

/// The command that `act` runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct HandoffAction {
    /// The command. It runs in the project, without a shell.
    pub command: CommandLine,
    /// What it may change: exactly this path, or with a final `/` everything below it.
    pub writes: NonEmpty<PathRule>,
}

/// The selection of documents that `reselect` records.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SelectionTask {
    /// A JSON object that gives the path of each selected document, under a name.
    pub file: DocumentPath,
    /// The whole new combination, with those that stay.
    pub documents: BTreeMap<String, DocumentPath>,
}

/// A task, and its project as it was before anything ran.
pub struct FrozenTask {
    pub task: HandoffTask,
    /// The project's real path.
    pub root: AbsPath,
    pub inventory: Entries,
}

checked_string!(
    /// A file of the project, in the one spelling that its inventory has.
    DocumentPath, is_a_plain_path, { "minLength": 1 }
);

fn is_a_plain_path(text: &str) -> Result<(), Invalid> {
    require!(
        !text.split('/').any(|part| matches!(part, "" | "." | "..")),
        "must be a path from the project such as docs/design.md, with no `.` or `..`, not `{text}`"
    );
    Ok(())
}

impl HandoffTask {
    /// Reads a task from TOML or JSON.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        json::decode(&json::from_json_or_toml(bytes)?)
    }

    /// How long the agent may run, and the action too.
    pub fn timeout_ms(&self) -> u64 {
        self.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, AtLeast::get) * 1000
    }

    /// All the documents that a session must read.
    pub fn documents(&self) -> BTreeSet<&DocumentPath> {
        self.named_documents().collect()
    }

    pub(super) fn has_document(&self, path: &str) -> bool {
        self.named_documents().any(|document| **document == *path)
    }

    pub(super) fn forbids(&self, path: &str) -> bool {
        self.forbidden.iter().any(|rule| rule.covers(path))
    }

    fn named_documents(&self) -> impl Iterator<Item = &DocumentPath> {
        self.targets.iter().chain(&self.sources).chain(self.roles.values())
    }
}

impl HandoffAction {
    /// What is wrong with an action that changed these paths, if anything.
    pub fn overreach(&self, changed: &[String]) -> Option<HandoffProblem> {
        let mut unexpected = changed.to_vec();
        unexpected.retain(|path| !self.may_change(path));
        HandoffProblem::unexpected_changes(&unexpected, "which the action may not change")
    }

    pub(super) fn may_change(&self, path: &str) -> bool {
        self.writes.iter().any(|rule| rule.allows(path))
    }
}

impl FrozenTask {
    /// Whether the project has a regular file at this path, with no link on the way.
    pub(super) fn has_file(&self, path: &str) -> bool {
        self.inventory.get(path).is_some_and(InventoryEntry::is_file)
    }

    /// The scope of a read-only session on `documents`, if a session could keep to it.
    pub(super) fn read_scope(&self, documents: &BTreeSet<&DocumentPath>) -> Result<Value, Invalid> {
        require!(
            !documents.is_empty(),
            "the task names no document to read",
            hint = "list its targets or sources"
        );
        for document in documents {
            require!(
                self.has_file(document),
                "{document} is no file of the project, or is reached through a link"
            );
            require!(
                !self.task.forbids(document),
                "{document} must be read, but `forbidden` covers it"
            );
        }
        Ok(json!({"requiredReads": documents, "forbiddenAccessPrefixes": self.task.forbidden}))
    }

    /// How the prompt of every session begins.
    pub(super) fn ground_rules(&self) -> String {
        format!(
            include_str!("ground-rules.md"),
            objective = self.task.objective,
            root = json!(self.root),
            forbidden = json!(self.task.forbidden),
        )
    }

    /// The documents as a list for a prompt. As JSON strings, no name can pass for an instruction.
    pub(super) fn list_for_prompt<'a>(&self, documents: impl IntoIterator<Item = &'a DocumentPath>) -> String {
        let mut list = String::new();
        for document in documents {
            list += &format!("- {}\n", json!(self.root.join(document)));
        }
        if list.is_empty() {
            return "None.\n".to_owned();
        }
        list
    }
}
