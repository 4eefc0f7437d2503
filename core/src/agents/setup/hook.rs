//! The stop hook in a settings file. The file is edited as text, so its order, numbers, comments and layout stay.

use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstRootNode, CstStringLit};
use jsonc_parser::{ParseOptions, json};

use super::FileEdit;
use crate::base::error::Invalid;
use crate::base::json::utf8;
use crate::{invalid, require};

/// What every form of the hook's command has in it.
const CALL: &str = "agentkit trace hook";

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How one agent takes a stop hook.
pub struct StopHook {
    /// The name of the file that lists its hooks, in its settings folder.
    pub file: &'static str,
    /// Its name for the event of wanting to stop.
    pub event: &'static str,
    /// The variable that tells a hook the project's folder, if the agent may have left that folder since.
    pub project_variable: Option<&'static str>,
    /// Whether it takes comments in that file.
    pub allows_comments: bool,
}

/// Where the hook is to find agentkit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProgramPlace {
    OnPath,
    /// In the project's `node_modules`, or else on `PATH`.
    InProject,
}

/// A hook in the settings whose command calls agentkit's.
struct HookEntry {
    /// The group of hooks that it is in.
    group: CstObject,
    hook: CstObject,
    /// The string of its command, as it stands in the file.
    literal: CstStringLit,
    command: String,
}

impl StopHook {
    /// The edit that adds the hook to the file `settings`, unless it has one.
    pub fn install(&self, settings: Option<&[u8]>, program: ProgramPlace) -> Result<FileEdit, Invalid> {
        let settings = settings.unwrap_or_default();
        let root = self.parse(settings)?;
        let groups = self.groups(&root)?;
        let command = self.command(program);

        if let Some(entry) = entries(&groups).first() {
            if !self.is_ours(entry) {
                return Ok(FileEdit::KeepUsersVersion);
            }
            // The project's command also finds a program on PATH, so it is never changed back.
            if entry.command == command || entry.command == self.command(ProgramPlace::InProject) {
                return Ok(FileEdit::Unneeded);
            }
            entry.literal.clone().replace_with(command.into());
        } else {
            groups.append(json!({"hooks": [{"type": "command", "command": command}]}));
        }
        Ok(FileEdit::Write(print(&root, settings)))
    }

    /// The edit that takes the hook out of the file `settings`, with whatever held nothing else.
    pub fn remove(&self, settings: Option<&[u8]>) -> Result<FileEdit, Invalid> {
        let settings = settings.unwrap_or_default();
        // A file without the hook need not even be valid.
        if memchr::memmem::find(settings, CALL.as_bytes()).is_none() {
            return Ok(FileEdit::Unneeded);
        }
        let root = self.parse(settings)?;
        let mut entries = entries(&self.groups(&root)?);
        if entries.is_empty() {
            return Ok(FileEdit::Unneeded);
        }
        entries.retain(|entry| self.is_ours(entry));
        if entries.is_empty() {
            return Ok(FileEdit::KeepUsersVersion);
        }

        for entry in entries {
            entry.remove();
        }
        let top = root.object_value_or_set();
        if let Some(hooks) = top.object_value("hooks") {
            remove_if_empty(&hooks, self.event);
        }
        remove_if_empty(&top, "hooks");

        if is_empty(&root.to_string()) {
            Ok(FileEdit::Delete)
        } else {
            Ok(FileEdit::Write(print(&root, settings)))
        }
    }

    /// The hook's command. Without the program it exits 1, since Gemini CLI takes the shell's 127 for an objection.
    fn command(&self, program: ProgramPlace) -> String {
        let path = match (program, self.project_variable) {
            (ProgramPlace::OnPath, _) => String::new(),
            (ProgramPlace::InProject, Some(project)) => format!("PATH=\"${project}/node_modules/.bin:$PATH\" "),
            (ProgramPlace::InProject, None) => "PATH=\"node_modules/.bin:$PATH\" ".to_owned(),
        };
        format!("{path}{CALL} || exit 1")
    }

    /// Whether the entry's command is as agentkit writes it, and so was not changed by the user.
    fn is_ours(&self, entry: &HookEntry) -> bool {
        entry.command == CALL
            || entry.command == self.command(ProgramPlace::OnPath)
            || entry.command == self.command(ProgramPlace::InProject)
    }

    /// Parses the settings, and accepts no more than the agent would.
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
        let top = root.object_value_or_create();
        let top = top.ok_or_else(|| invalid!("it must hold a JSON object"))?;

        refuse_repeated_key(&top, "hooks")?;
        let hooks = top.object_value_or_create("hooks");
        let hooks = hooks.ok_or_else(|| invalid!("its `hooks` must be an object"))?;

        refuse_repeated_key(&hooks, self.event)?;
        let groups = hooks.array_value_or_create(self.event);
        groups.ok_or_else(|| invalid!("its `hooks.{}` must be a list", self.event))
    }
}

impl HookEntry {
    /// The entry that `hook` is, if its command calls agentkit's hook.
    fn new(group: &CstObject, hook: CstObject) -> Option<Self> {
        let literal = hook.get("command")?.value()?.as_string_lit()?;
        let command = literal.decoded_value().ok()?;
        if !command.contains(CALL) {
            return None;
        }
        Some(Self {
            group: group.clone(),
            hook,
            literal,
            command,
        })
    }

    /// Takes the hook out of the settings, and its group too if that has no other.
    fn remove(self) {
        self.hook.remove();
        let others = self.group.array_value("hooks");
        if others.is_some_and(|hooks| hooks.elements().is_empty()) {
            self.group.remove();
        }
    }
}

/// Refuses an object that has `key` twice: we would edit the first, and the agent would read the last.
fn refuse_repeated_key(object: &CstObject, key: &str) -> Result<(), Invalid> {
    let properties = object.properties();
    let uses = properties
        .iter()
        .filter(|property| property.decoded_name().as_deref() == Some(key));
    require!(uses.count() < 2, "the key `{key}` occurs twice in it");
    Ok(())
}

/// The hooks in `groups` that call agentkit's.
fn entries(groups: &CstArray) -> Vec<HookEntry> {
    let mut found = Vec::new();
    for group in objects_in(groups) {
        let Some(hooks) = group.array_value("hooks") else {
            continue;
        };
        for hook in objects_in(&hooks) {
            found.extend(HookEntry::new(&group, hook));
        }
    }
    found
}

fn objects_in(list: &CstArray) -> Vec<CstObject> {
    list.elements().iter().filter_map(CstNode::as_object).collect()
}

fn remove_if_empty(object: &CstObject, key: &str) {
    if let Some(property) = object.get(key)
        && let Some(value) = property.value()
        && is_empty(&value.to_string())
    {
        property.remove();
    }
}

/// Whether the text of a list or an object has nothing between its brackets, not even a comment.
fn is_empty(json: &str) -> bool {
    json.chars().filter(|character| !character.is_whitespace()).count() == 2
}

/// The text of the edited settings, with a byte order mark if they had one `before`.
fn print(root: &CstRootNode, before: &[u8]) -> String {
    if before.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        format!("{BYTE_ORDER_MARK}{root}")
    } else {
        root.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::ProgramPlace::{InProject, OnPath};
    use super::*;
    use crate::agents::AgentName;

    fn hook_for(agent: AgentName) -> &'static StopHook {
        agent.spec().stop_hook.as_ref().unwrap()
    }

    fn installed(before: &str, program: ProgramPlace) -> String {
        match hook_for(AgentName::Gemini).install(Some(before.as_bytes()), program) {
            Ok(FileEdit::Write(after)) => after,
            other => format!("{other:?}"),
        }
    }

    fn removed(before: &str) -> FileEdit {
        hook_for(AgentName::Gemini).remove(Some(before.as_bytes())).unwrap()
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
            let after = installed(&before, OnPath);
            assert_eq!(after.matches(CALL).count(), 1, "{after}");
            assert_eq!(
                after.contains('\r'),
                !after.replace("\r\n", "").contains('\n'),
                "{after}"
            );
            assert_eq!(installed(&after, OnPath), "Ok(Unneeded)");
            assert_eq!(removed(&after), FileEdit::Write(before));
        }
    }

    #[test]
    fn a_file_that_holds_only_the_hook_goes_with_it() {
        for before in ["", " \n", "{}"] {
            assert_eq!(removed(&installed(before, InProject)), FileEdit::Delete);
        }
        assert!(
            matches!(removed(&installed("{\n  // mine\n}", InProject)), FileEdit::Write(after) if after.contains("// mine"))
        );
    }

    #[test]
    fn the_command_learns_of_a_local_program_and_never_forgets_it() {
        let local = installed(&installed("", OnPath), InProject);
        assert_eq!(local, installed("", InProject));
        assert_eq!(installed(&local, OnPath), "Ok(Unneeded)");
    }

    #[test]
    fn a_command_that_the_user_changed_is_theirs() {
        let theirs = installed("", OnPath).replace(CALL, "/opt/agentkit trace hook");
        assert_eq!(installed(&theirs, InProject), "Ok(KeepUsersVersion)");
        assert_eq!(removed(&theirs), FileEdit::KeepUsersVersion);
    }

    #[test]
    fn a_hook_beside_ours_stays() {
        let both =
            r#"{"hooks": {"AfterAgent": [{"hooks": [{"command": "say"}, {"command": "agentkit trace hook"}]}]}}"#;
        assert_eq!(
            removed(both),
            FileEdit::Write(both.replace(r#", {"command": "agentkit trace hook"}"#, ""))
        );
    }

    #[test]
    fn what_the_agent_could_not_read_is_refused() {
        let refusal = |text: &str| {
            hook_for(AgentName::Claude)
                .install(Some(text.as_bytes()), OnPath)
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
