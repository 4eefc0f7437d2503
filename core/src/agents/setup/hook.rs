//! The stop hook in a settings file. The file is edited as text, so its order, numbers, comments and layout stay.

use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode, CstStringLit};
use jsonc_parser::{ParseOptions, json};

use super::Edit;
use crate::agents::AgentName;
use crate::base::error::Invalid;
use crate::base::json::utf8;
use crate::{invalid, require};

const CALL: &str = "agentkit trace hook";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How one agent takes a stop hook.
pub struct Hook {
    /// In the agent's folder.
    pub file: &'static str,
    event: &'static str,
    /// What makes a path in the hook's command start from the project, wherever the agent has gone since.
    project: &'static str,
    allows_comments: bool,
}

/// A command among the settings that calls agentkit's hook.
struct Entry {
    group: CstObject,
    hook: CstObject,
    literal: CstStringLit,
    command: String,
}

impl Hook {
    /// opencode keeps no transcript that it could hand to one.
    pub fn of(agent: AgentName) -> Option<Self> {
        let usual = Self {
            file: "settings.json",
            event: "Stop",
            project: "",
            allows_comments: false,
        };
        match agent {
            AgentName::Claude => Some(Self {
                project: "$CLAUDE_PROJECT_DIR/",
                ..usual
            }),
            AgentName::Codebuddy => Some(Self {
                project: "$CODEBUDDY_PROJECT_DIR/",
                ..usual
            }),
            AgentName::Codex => Some(Self {
                file: "hooks.json",
                ..usual
            }),
            AgentName::Gemini => Some(Self {
                event: "AfterAgent",
                allows_comments: true,
                ..usual
            }),
            AgentName::Opencode => None,
        }
    }

    /// Adds the hook, unless there is one. `is_local` says that agentkit is in the project's `node_modules`.
    pub fn install(&self, settings: Option<&[u8]>, is_local: bool) -> Result<Edit, Invalid> {
        let settings = settings.unwrap_or_default();
        let root = self.parse(settings)?;
        let groups = self.groups(&root)?;
        let command = self.command(is_local);
        match entries(&groups).first() {
            None => drop(groups.append(json!({"hooks": [{"type": "command", "command": command}]}))),
            Some(entry) if !self.is_ours(entry) => return Ok(Edit::Keep),
            // The local command also finds a program on PATH, so it is never changed back.
            Some(entry) if entry.command == command || entry.command == self.command(true) => return Ok(Edit::None),
            Some(entry) => drop(entry.literal.clone().replace_with(command.into())),
        }
        Ok(Edit::Write(print(&root, settings)))
    }

    /// Takes out the hook, and whatever held nothing else.
    pub fn remove(&self, settings: Option<&[u8]>) -> Result<Edit, Invalid> {
        let Some(settings) = settings.filter(|bytes| memchr::memmem::find(bytes, CALL.as_bytes()).is_some()) else {
            return Ok(Edit::None);
        };
        let root = self.parse(settings)?;
        let groups = self.groups(&root)?;
        let (ours, theirs): (Vec<_>, Vec<_>) = entries(&groups).into_iter().partition(|entry| self.is_ours(entry));
        if ours.is_empty() {
            return Ok(if theirs.is_empty() { Edit::None } else { Edit::Keep });
        }
        for Entry { group, hook, .. } in ours {
            hook.remove();
            if group
                .array_value("hooks")
                .is_some_and(|hooks| hooks.elements().is_empty())
            {
                group.remove();
            }
        }
        let top = root.object_value_or_set();
        remove_if_empty(top.object_value("hooks").and_then(|hooks| hooks.get(self.event)));
        remove_if_empty(top.get("hooks"));
        Ok(if is_empty(&root.to_string()) {
            Edit::Delete
        } else {
            Edit::Write(print(&root, settings))
        })
    }

    /// It fetches nothing. Without the program it exits 1, since Gemini takes the shell's 127 for an objection.
    fn command(&self, is_local: bool) -> String {
        let path = if is_local {
            format!("PATH=\"{}node_modules/.bin:$PATH\" ", self.project)
        } else {
            String::new()
        };
        format!("{path}{CALL} || exit 1")
    }

    fn is_ours(&self, entry: &Entry) -> bool {
        [CALL, &self.command(false), &self.command(true)].contains(&entry.command.as_str())
    }

    /// Reads no more than the agent would.
    fn parse(&self, settings: &[u8]) -> Result<CstRootNode, Invalid> {
        let options = ParseOptions {
            allow_comments: self.allows_comments,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        CstRootNode::parse(utf8(settings)?, &options).map_err(|error| invalid!("it is not valid JSON: {error}"))
    }

    /// The list of the event's groups of hooks, which is made if need be.
    fn groups(&self, root: &CstRootNode) -> Result<CstArray, Invalid> {
        let top = root
            .object_value_or_create()
            .ok_or_else(|| invalid!("it must hold a JSON object"))?;
        let hooks = once(&top, "hooks")?.object_value_or_create("hooks");
        let hooks = hooks.ok_or_else(|| invalid!("its `hooks` must be an object"))?;
        let groups = once(&hooks, self.event)?.array_value_or_create(self.event);
        groups.ok_or_else(|| invalid!("its `hooks.{}` must be a list", self.event))
    }
}

/// Of two equal keys we would edit the first, and the agent would read the last.
fn once<'a>(object: &'a CstObject, key: &str) -> Result<&'a CstObject, Invalid> {
    let uses = object
        .properties()
        .iter()
        .filter(|property| property.decoded_name().as_deref() == Some(key))
        .count();
    require!(uses < 2, "the key `{key}` occurs twice in it");
    Ok(object)
}

fn entries(groups: &CstArray) -> Vec<Entry> {
    let objects = |list: &CstArray| {
        list.elements()
            .iter()
            .filter_map(CstNode::as_object)
            .collect::<Vec<_>>()
    };
    let entry = |group: &CstObject, hook: CstObject| {
        let literal = hook.get("command")?.value()?.as_string_lit()?;
        let command = literal.decoded_value().ok().filter(|command| command.contains(CALL))?;
        Some(Entry {
            group: group.clone(),
            hook,
            literal,
            command,
        })
    };
    let mut found = Vec::new();
    for group in objects(groups) {
        let hooks = group.array_value("hooks").as_ref().map(objects).unwrap_or_default();
        found.extend(hooks.into_iter().filter_map(|hook| entry(&group, hook)));
    }
    found
}

fn remove_if_empty(property: Option<CstObjectProp>) {
    let is_unused = |property: &CstObjectProp| property.value().is_some_and(|value| is_empty(&value.to_string()));
    if let Some(property) = property.filter(is_unused) {
        property.remove();
    }
}

/// A list or object with nothing in it, not even a comment.
fn is_empty(json: &str) -> bool {
    json.chars().filter(|character| !character.is_whitespace()).count() == 2
}

fn print(root: &CstRootNode, before: &[u8]) -> String {
    let mark = if before.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        BYTE_ORDER_MARK
    } else {
        ""
    };
    format!("{mark}{root}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gemini() -> Hook {
        Hook::of(AgentName::Gemini).unwrap()
    }

    fn installed(before: &str, is_local: bool) -> String {
        match gemini().install(Some(before.as_bytes()), is_local) {
            Ok(Edit::Write(after)) => after,
            other => format!("{other:?}"),
        }
    }

    fn removed(before: &str) -> Edit {
        gemini().remove(Some(before.as_bytes())).unwrap()
    }

    #[test]
    fn removing_gives_back_every_byte() {
        let other = r#"{ "hooks": [{ "type": "command", "command": "say done" }] }"#;
        for before in [
            "{\n  \"z\": 1.50,\n  \"a\": [9007199254740993, 1e3, \"\\u00e9数\"]\n}\n".to_owned(),
            "\u{feff}{\r\n\t// mine\r\n\t\"theme\": \"dark\" // too\r\n}".to_owned(),
            format!("{{\n    \"hooks\": {{\n        \"AfterAgent\": [\n            {other}\n        ]\n    }}\n}}\n"),
            format!("{{\n  \"hooks\": {{\n    \"BeforeTool\": [{other}]\n  }},\n  \"b\": null\n}}\n"),
        ] {
            let after = installed(&before, false);
            assert_eq!(after.matches(CALL).count(), 1, "{after}");
            assert_eq!(
                after.contains('\r'),
                !after.replace("\r\n", "").contains('\n'),
                "{after}"
            );
            assert_eq!(installed(&after, false), "Ok(None)");
            assert_eq!(removed(&after), Edit::Write(before));
        }
    }

    #[test]
    fn a_file_that_holds_only_the_hook_goes_with_it() {
        for before in ["", " \n", "{}"] {
            assert_eq!(removed(&installed(before, true)), Edit::Delete);
        }
        assert!(
            matches!(removed(&installed("{\n  // mine\n}", true)), Edit::Write(after) if after.contains("// mine"))
        );
    }

    #[test]
    fn the_command_learns_of_a_local_program_and_never_forgets_it() {
        let local = installed(&installed("", false), true);
        assert_eq!(local, installed("", true));
        assert_eq!(installed(&local, false), "Ok(None)");
    }

    #[test]
    fn a_command_that_the_user_changed_is_theirs() {
        let theirs = installed("", false).replace(CALL, "/opt/agentkit trace hook");
        assert_eq!(installed(&theirs, true), "Ok(Keep)");
        assert_eq!(removed(&theirs), Edit::Keep);
    }

    #[test]
    fn a_hook_beside_ours_stays() {
        let both =
            r#"{"hooks": {"AfterAgent": [{"hooks": [{"command": "say"}, {"command": "agentkit trace hook"}]}]}}"#;
        assert_eq!(
            removed(both),
            Edit::Write(both.replace(r#", {"command": "agentkit trace hook"}"#, ""))
        );
    }

    #[test]
    fn what_the_agent_could_not_read_is_refused() {
        let refusal = |text: &str| {
            Hook::of(AgentName::Claude)
                .unwrap()
                .install(Some(text.as_bytes()), false)
                .unwrap_err()
                .to_string()
        };
        for (text, cause) in [
            ("{\n\"a\": 1,}", "line 2"),
            ("// note\n{}", "Comments"),
            ("[]", "JSON object"),
            (r#"{"hooks": []}"#, "`hooks` must be an object"),
            (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` must be a list"),
            (r#"{"hooks": {}, "hooks": {}}"#, "twice"),
        ] {
            assert!(refusal(text).contains(cause), "{}", refusal(text));
        }
    }
}
