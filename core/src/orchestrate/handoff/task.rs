//! The task file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::HandoffProblem;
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
    pub targets: Vec<Document>,
    /// The documents to judge them by. Each must be read in full.
    #[serde(default)]
    pub sources: Vec<Document>,
    /// More sources, by the part that each plays. A review must quote each under that name.
    #[serde(default)]
    pub roles: BTreeMap<NonBlank, Document>,
    /// Files and folders that must not be seen.
    #[serde(default)]
    pub forbidden: Vec<PathRule>,
    /// How many rounds a review and its rechecks may take in all. By default 2.
    pub rounds: Option<AtLeast<1>>,
    /// In seconds, for the agent and for the action. By default 1800.
    pub timeout: Option<AtLeast<1>>,
    pub action: Option<HandoffAction>,
    pub selection: Option<SelectionTask>,
}

/// For `act`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct HandoffAction {
    /// It runs in the project, without a shell.
    pub command: CommandLine,
    /// What it may change: exactly this path, or with a final `/` everything below it.
    pub writes: NonEmpty<PathRule>,
}

/// For `reselect`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SelectionTask {
    /// A JSON object that gives the path of each selected document, under a name.
    pub file: Document,
    /// The whole new combination, with those that stay.
    pub documents: BTreeMap<String, Document>,
}

checked_string!(
    /// A file of the project, in the one spelling that its inventory has.
    Document, is_a_plain_path, { "minLength": 1 }
);

fn is_a_plain_path(text: &str) -> Result<(), Invalid> {
    require!(
        !text.split('/').any(|part| matches!(part, "" | "." | "..")),
        "must be a path from the project such as docs/design.md, with no `.` or `..`, not `{text}`"
    );
    Ok(())
}

impl HandoffTask {
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        json::decode(&json::from_json_or_toml(bytes)?)
    }

    pub fn timeout_ms(&self) -> u64 {
        self.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, AtLeast::get) * 1000
    }

    /// All that a session must read.
    pub fn documents(&self) -> BTreeSet<&Document> {
        self.named().collect()
    }

    pub(super) fn has_document(&self, path: &str) -> bool {
        self.named().any(|document| **document == *path)
    }

    fn named(&self) -> impl Iterator<Item = &Document> {
        self.targets.iter().chain(&self.sources).chain(self.roles.values())
    }

    /// The scope of a read-only session on `documents`, if a session could keep to it.
    pub(super) fn scope(&self, documents: &BTreeSet<&Document>, files: &Entries) -> Result<Value, Invalid> {
        require!(
            !documents.is_empty(),
            "the task names no document to read; list its targets or sources"
        );
        for document in documents {
            require!(
                is_a_file(files, document),
                "{document} is no file of the project, or is reached through a link"
            );
            require!(
                !self.forbids(document),
                "{document} must be read, but `forbidden` covers it"
            );
        }
        Ok(json!({"requiredReads": documents, "forbiddenAccessPrefixes": self.forbidden}))
    }

    pub(super) fn forbids(&self, path: &str) -> bool {
        self.forbidden.iter().any(|rule| rule.covers(path))
    }

    /// How the prompt of every session begins.
    pub(super) fn ground_rules(&self, root: &AbsPath) -> String {
        let (objective, forbidden) = (&self.objective, json::to_value(&self.forbidden));
        format!(
            include_str!("ground-rules.md"),
            objective = objective,
            root = Value::from(&**root),
            forbidden = forbidden
        )
    }
}

impl HandoffAction {
    /// What is wrong with an action that changed these paths.
    pub fn overreach(&self, changed: &[String]) -> Option<HandoffProblem> {
        HandoffProblem::of_changes(
            changed.iter().filter(|path| !self.may_change(path)),
            "which the action may not change",
        )
    }

    pub(super) fn may_change(&self, path: &str) -> bool {
        self.writes.iter().any(|rule| rule.allows(path))
    }
}

pub(super) fn is_a_file(files: &Entries, path: &str) -> bool {
    files.get(path).is_some_and(InventoryEntry::is_file)
}
