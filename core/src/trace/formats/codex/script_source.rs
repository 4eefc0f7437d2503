//! What the source of a script in code mode spells out about its calls.

use super::other_action;
use crate::trace::CallAction;
use crate::trace::event::leading;
use crate::trace::formats::text::{leading_number, patch_action};

/// The labels under which a script prints fields of a command's result: `EXIT=` in `` text(`EXIT=${r.exit_code}`) ``.
#[derive(Clone, Default)]
pub struct FieldLabels {
    pub exit_code: Option<String>,
    pub session_id: Option<String>,
}

impl FieldLabels {
    pub fn of(source: &str) -> Self {
        let label = |field: &str| {
            let (before, _) = source.split_once(field)?;
            let (label, _) = before.rsplit_once('`')?.1.split_once("${")?;
            (!label.is_empty()).then(|| label.to_owned())
        };
        Self {
            exit_code: label(".exit_code}`"),
            session_id: label(".session_id}`"),
        }
    }
}

/// Each tool that `source` calls, with the source from its arguments up to the next call.
pub fn tool_calls(source: &str) -> impl Iterator<Item = (&str, &str)> {
    let calls = source.split("tools.").skip(1).filter_map(|rest| rest.split_once('('));
    calls.filter(|(tool, _)| tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// The folder that the arguments of a command name.
pub fn folder(arguments: &str) -> Option<String> {
    string_literal(value_of_key(arguments, "workdir")?)
}

/// The number that the arguments give for `key`, with or without quotes.
pub fn number(arguments: &str, key: &str) -> Option<u64> {
    leading_number(value_of_key(arguments, key)?.trim_start().trim_start_matches('"'))
}

/// What `tools.NAME(arguments…` does, if the source spells that out.
pub fn action(tool: &str, arguments: &str) -> Option<CallAction> {
    match tool {
        "exec_command" => {
            let command = string_literal(value_of_key(arguments, "cmd")?)?;
            Some(CallAction::Shell { command })
        }
        "apply_patch" => Some(patch_action(&string_literal(arguments).unwrap_or_default())),
        "write_stdin" if only_polls(arguments) => Some(CallAction::Harmless { path: None }),
        _ => Some(other_action(tool, None)),
    }
}

/// Whether the arguments of a `write_stdin` write nothing.
fn only_polls(arguments: &str) -> bool {
    match value_of_key(arguments, "chars") {
        Some(chars) => string_literal(chars).is_some_and(|chars| chars.is_empty()),
        None => true,
    }
}

/// The source that follows `key:` or `"key":`.
fn value_of_key<'a>(source: &'a str, key: &str) -> Option<&'a str> {
    let (_, after_key) = source.split_once(key)?;
    after_key.trim_start_matches('"').trim_start().strip_prefix(':')
}

/// The double-quoted string that `source` starts with, if that is the whole value.
fn string_literal(source: &str) -> Option<String> {
    let (text, rest) = leading(source)?;
    rest.starts_with([',', '}', ')']).then_some(text)
}
