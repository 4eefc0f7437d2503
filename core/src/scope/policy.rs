//! The commands that a run may give to one helper script, fixed before it starts.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::block::EXECUTION_MARKER;
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::base::path::AbsPath;
use crate::shell::plain_words;
use crate::{invalid, require};

/// The operation of a command that the policy does not list.
pub const OTHER: &str = "other";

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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    project_root: AbsPath,
    helper: AbsPath,
    manifest: Option<String>,
    work: Option<String>,
    capability_id: Option<String>,
    prd_id: Option<String>,
    #[serde(default)]
    selections: Vec<BTreeMap<String, String>>,
    commands: BTreeMap<String, Command>,
    #[serde(default)]
    required_minimum: BTreeMap<String, usize>,
    interpreter: Option<String>,
    report_marker: Option<String>,
}

#[derive(Deserialize)]
struct Command {
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    options: BTreeMap<String, String>,
    receipt: Option<bool>,
}

impl ExecutionPolicy {
    pub fn parse(value: &Value) -> Result<Self, Invalid> {
        const SELECTION_KEYS: [&str; 4] = ["role", "path", "capabilityId", "prdId"];
        let written: Written = json::decode(value)?;
        for key in written.selections.iter().flat_map(BTreeMap::keys) {
            require!(
                SELECTION_KEYS.contains(&key.as_str()),
                "a selection may have {}, but not `{key}`",
                SELECTION_KEYS.join(", ")
            );
        }
        for operation in written.required_minimum.keys() {
            require!(
                written.commands.contains_key(operation),
                "requiredMinimum names `{operation}`, which is not in commands"
            );
        }
        let mut forms = Vec::new();
        for (operation, command) in &written.commands {
            require!(
                operation != OTHER,
                "commands may not have `{OTHER}`: that stands for every command not listed"
            );
            forms.extend(
                written
                    .forms(operation, command)
                    .map_err(|problem| problem.within(format!("commands.{operation}")))?,
            );
        }
        let report_marker = written.report_marker.unwrap_or_else(|| EXECUTION_MARKER.to_owned());
        Ok(Self {
            forms,
            required_minimum: written.required_minimum,
            report_marker,
        })
    }

    /// The form that a shell command has, if any.
    pub(super) fn form_of(&self, command: &str) -> Option<&CommandForm> {
        let words = plain_words(command).ok()?;
        self.forms.iter().find(|form| form.fits(&words))
    }
}

impl Written {
    /// One form for each selection that fills in the command's options, or just one if they need none.
    fn forms(&self, operation: &str, command: &Command) -> Result<Vec<CommandForm>, Invalid> {
        let program = [self.interpreter.as_deref().unwrap_or("python3"), &self.helper].map(str::to_owned);
        let form = |selection: &BTreeMap<String, String>| {
            let options = command
                .options
                .iter()
                .map(|(name, value)| Ok((name.clone(), self.fill(value, selection)?)));
            Ok(CommandForm {
                operation: operation.to_owned(),
                needs_receipt: command.receipt.unwrap_or(true),
                leading_words: program.iter().chain(&command.args).cloned().collect(),
                options: options.collect::<Result<_, Invalid>>()?,
            })
        };
        form(&BTreeMap::new())
            .map(|form| vec![form])
            .or_else(|problem: Invalid| {
                let tried: Vec<_> = self.selections.iter().map(form).collect();
                let problem = tried
                    .iter()
                    .find_map(|form| form.as_ref().err())
                    .cloned()
                    .unwrap_or(problem);
                let forms: Vec<_> = tried.into_iter().flatten().collect();
                if forms.is_empty() { Err(problem) } else { Ok(forms) }
            })
    }

    fn fill(&self, value: &str, selection: &BTreeMap<String, String>) -> Result<String, Invalid> {
        let Some(key) = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            return Ok(value.to_owned());
        };
        let text = match key {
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
        text.map(str::to_owned)
            .ok_or_else(|| invalid!("the policy gives no value for {value}"))
    }
}

impl CommandForm {
    /// The leading words, then each option once, in any order, as `--k v` or `--k=v`.
    fn fits(&self, words: &[String]) -> bool {
        let Some(rest) = words.strip_prefix(self.leading_words.as_slice()) else {
            return false;
        };
        let (mut rest, mut due) = (rest.iter().map(String::as_str), self.options.clone());
        while let Some(word) = rest.next() {
            let (name, value) = word
                .split_once('=')
                .map_or_else(|| (word, rest.next()), |(name, value)| (name, Some(value)));
            if due.remove(name).is_none_or(|expected| Some(expected.as_str()) != value) {
                return false;
            }
        }
        due.is_empty()
    }
}
