//! The commands that a run may give to one helper script, fixed before it starts.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::report_block::EXECUTION_MARKER;
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::base::path::AbsPath;
use crate::shell::plain_words;
use crate::{invalid, require};

/// The operation of a command that the policy does not list.
pub const UNLISTED_OPERATION: &str = "other";

const DEFAULT_INTERPRETER: &str = "python3";

const SELECTION_KEYS: [&str; 4] = ["role", "path", "capabilityId", "prdId"];

/// The commands that a run may give, and how many of each must succeed.
#[derive(Debug)]
pub struct ExecutionPolicy {
    forms: Vec<CommandForm>,
    pub(super) required_minimum: BTreeMap<String, usize>,
    pub(super) report_marker: String,
}

/// One way to write an operation, with every placeholder filled in.
#[derive(Debug)]
pub(super) struct CommandForm {
    pub operation: String,
    pub needs_receipt: bool,
    leading_words: Vec<String>,
    options: BTreeMap<String, String>,
}

/// A policy as it is written, with its placeholders.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PolicyFile {
    project_root: AbsPath,
    helper: AbsPath,
    manifest: Option<String>,
    work: Option<String>,
    capability_id: Option<String>,
    prd_id: Option<String>,
    #[serde(default)]
    selections: Vec<SelectionValues>,
    commands: BTreeMap<String, CommandTemplate>,
    #[serde(default)]
    required_minimum: BTreeMap<String, usize>,
    interpreter: Option<String>,
    report_marker: Option<String>,
}

/// The values of the `{selection.KEY}` placeholders, by key.
type SelectionValues = BTreeMap<String, String>;

#[derive(Deserialize)]
struct CommandTemplate {
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    options: BTreeMap<String, String>,
    receipt: Option<bool>,
}

impl ExecutionPolicy {
    /// Reads a policy, and fills in its placeholders.
    pub fn parse(value: &Value) -> Result<Self, Invalid> {
        let file: PolicyFile = json::decode(value)?;
        for key in file.selections.iter().flat_map(BTreeMap::keys) {
            require!(
                SELECTION_KEYS.contains(&key.as_str()),
                "a selection may have {}, but not `{key}`",
                SELECTION_KEYS.join(", ")
            );
        }
        for operation in file.required_minimum.keys() {
            require!(
                file.commands.contains_key(operation),
                "requiredMinimum names `{operation}`, which is not in commands"
            );
        }

        let mut forms = Vec::new();
        for (operation, template) in &file.commands {
            require!(
                operation != UNLISTED_OPERATION,
                "commands may not have `{UNLISTED_OPERATION}`: that stands for every command not listed"
            );
            let filled = file.forms(operation, template);
            forms.extend(filled.map_err(|problem| problem.within(format!("commands.{operation}")))?);
        }

        Ok(Self {
            forms,
            required_minimum: file.required_minimum,
            report_marker: file.report_marker.unwrap_or_else(|| EXECUTION_MARKER.to_owned()),
        })
    }

    /// The form that a shell command has, if any.
    pub(super) fn form_of(&self, command: &str) -> Option<&CommandForm> {
        let words = plain_words(command).ok()?;
        self.forms.iter().find(|form| form.fits(&words))
    }
}

impl CommandForm {
    /// Whether these are the leading words, then each option once, in any order, as `--k v` or `--k=v`.
    fn fits(&self, words: &[String]) -> bool {
        let Some(rest) = words.strip_prefix(self.leading_words.as_slice()) else {
            return false;
        };
        let mut rest = rest.iter().map(String::as_str);
        let mut due = self.options.clone();
        while let Some(word) = rest.next() {
            let (name, value) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (word, rest.next()),
            };
            let Some(expected) = due.remove(name) else {
                return false;
            };
            if value != Some(&expected) {
                return false;
            }
        }
        due.is_empty()
    }
}

impl PolicyFile {
    /// One form for each selection that fills in the command's options, or just one if they need none.
    fn forms(&self, operation: &str, template: &CommandTemplate) -> Result<Vec<CommandForm>, Invalid> {
        let problem_without_selection = match self.form(operation, template, &SelectionValues::new()) {
            Ok(form) => return Ok(vec![form]),
            Err(problem) => problem,
        };

        let mut forms = Vec::new();
        let mut problems = Vec::new();
        for selection in &self.selections {
            match self.form(operation, template, selection) {
                Ok(form) => forms.push(form),
                Err(problem) => problems.push(problem),
            }
        }
        if forms.is_empty() {
            return Err(problems.into_iter().next().unwrap_or(problem_without_selection));
        }
        Ok(forms)
    }

    fn form(
        &self,
        operation: &str,
        template: &CommandTemplate,
        selection: &SelectionValues,
    ) -> Result<CommandForm, Invalid> {
        let interpreter = self.interpreter.as_deref().unwrap_or(DEFAULT_INTERPRETER);
        let mut leading_words = vec![interpreter.to_owned(), self.helper.to_string()];
        leading_words.extend_from_slice(&template.args);

        let mut options = BTreeMap::new();
        for (name, value) in &template.options {
            options.insert(name.clone(), self.fill(value, selection)?.to_owned());
        }

        Ok(CommandForm {
            operation: operation.to_owned(),
            needs_receipt: template.receipt.unwrap_or(true),
            leading_words,
            options,
        })
    }

    /// What an option's value stands for, if it is a placeholder such as `{helper}`. Otherwise it stands for itself.
    fn fill<'a>(&'a self, value: &'a str, selection: &'a SelectionValues) -> Result<&'a str, Invalid> {
        let Some(key) = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            return Ok(value);
        };
        let filled = match key {
            "projectRoot" => Some(&*self.project_root),
            "helper" => Some(&*self.helper),
            "manifest" => self.manifest.as_deref(),
            "work" => self.work.as_deref(),
            "capabilityId" => self.capability_id.as_deref(),
            "prdId" => self.prd_id.as_deref(),
            _ => key
                .strip_prefix("selection.")
                .and_then(|key| selection.get(key))
                .map(String::as_str),
        };
        filled.ok_or_else(|| invalid!("the policy gives no value for {value}"))
    }
}
