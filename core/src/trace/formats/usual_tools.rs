//! The tools that most agents have under one name or another, for the formats that need no table of their own.

use serde::Deserialize;

use super::text::patch_action;
use crate::trace::CallAction;
use crate::trace::event::Field;
use crate::trace::recorder::NewCall;

/// What a tool is for.
#[derive(Clone, Copy)]
enum Purpose {
    Shell,
    Read,
    Search,
    Write,
    /// It reads or writes, as its `command` says.
    Editor,
    Patch,
    Skill,
    Delegate,
    Harmless,
}

/// The tools' names, in lower case and without underscores.
#[rustfmt::skip]
const TOOLS: &[(Purpose, &[&str])] = &[
    (Purpose::Shell, &[
        "bash", "shell", "powershell", "localshell", "shellcommand", "execcommand", "executebash", "runshellcommand",
        "runterminalcmd", "terminal",
    ]),
    (Purpose::Read, &["read", "readfile", "view"]),
    (Purpose::Search, &["grep", "rg", "grepsearch", "searchfilecontent"]),
    (Purpose::Write, &[
        "write", "writefile", "create", "edit", "editfile", "multiedit", "replace", "strreplace", "searchreplace",
        "insert", "delete", "deletefile", "notebookedit", "editnotebook",
    ]),
    (Purpose::Editor, &["strreplaceeditor", "strreplacebasededittool", "fileeditor"]),
    (Purpose::Patch, &["applypatch", "patch"]),
    (Purpose::Skill, &["skill", "activateskill"]),
    (Purpose::Delegate, &["task", "agent", "subagent", "spawnagent"]),
    (Purpose::Harmless, &[
        // Looking for files, and on the web.
        "glob", "find", "ls", "listdir", "listdirectory", "readlints", "webfetch", "websearch", "toolsearch",
        "fetchcopilotclidocumentation",
        // Plans, notes and questions.
        "todowrite", "writetodos", "updatetodo", "updatetodos", "updateplan", "createplan", "switchmode",
        "enterplanmode", "exitplanmode", "taskcreate", "taskupdate", "reportintent", "think", "sql", "storememory",
        "askuser", "askquestion", "askuserquestion", "finish", "taskcomplete", "marktaskcomplete",
        // Attending to what other calls started.
        "readbash", "stopbash", "listbash", "readpowershell", "stoppowershell", "listpowershell", "readagent",
        "listagents", "await", "awaitshell",
    ]),
];

/// The arguments of any of those tools, in each of their spellings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Field<'a>,
    cmd: Field<'a>,
    workdir: Field<'a>,
    working_directory: Field<'a>,
    #[serde(rename = "workingDirectory")]
    camel_working_directory: Field<'a>,
    path: Field<'a>,
    paths: Field<'a>,
    file_path: Field<'a>,
    #[serde(rename = "filePath")]
    camel_file_path: Field<'a>,
    target_file: Field<'a>,
    notebook_path: Field<'a>,
    target_notebook: Field<'a>,
    input: Field<'a>,
    patch: Field<'a>,
    #[serde(rename = "patchText")]
    patch_text: Field<'a>,
    skill: Field<'a>,
    name: Field<'a>,
}

impl Arguments<'_> {
    fn path(&self) -> Option<String> {
        let file = self.file_path.or(self.camel_file_path).or(self.target_file);
        let notebook = self.notebook_path.or(self.target_notebook);
        file.or(notebook).or(self.path).or(self.paths).string()
    }

    fn folder(&self) -> Option<String> {
        let folder = self.workdir.or(self.working_directory).or(self.camel_working_directory);
        folder.string().filter(|folder| !folder.is_empty())
    }
}

/// The call of `tool` with `input`, which is an object of arguments or the text of a patch.
pub fn call<'a>(id: &'a str, tool: &'a str, input: Field<'_>) -> NewCall<'a> {
    let arguments: Arguments = input.object();
    let path = arguments.path();
    let action = match purpose(tool) {
        Some(Purpose::Shell) => CallAction::Shell {
            command: arguments.command.or(arguments.cmd).text_or_empty().into_owned(),
        },
        Some(Purpose::Read) => CallAction::Read { path },
        Some(Purpose::Editor) if arguments.command.text_or_empty() == "view" => CallAction::Read { path },
        Some(Purpose::Search) => CallAction::Search {
            path,
            counts_only: false,
        },
        Some(Purpose::Write | Purpose::Editor) => CallAction::Write {
            paths: path.into_iter().collect(),
        },
        Some(Purpose::Patch) => {
            let patch = arguments.input.or(arguments.patch).or(arguments.patch_text).or(input);
            patch_action(&patch.text_or_empty())
        }
        Some(Purpose::Skill) => CallAction::Skill {
            name: arguments.skill.or(arguments.name).text_or_empty().into_owned(),
        },
        Some(Purpose::Delegate) => CallAction::Delegate { followed: false },
        Some(Purpose::Harmless) => CallAction::Harmless { path },
        None => CallAction::Other { path },
    };
    let cwd = arguments.folder();
    NewCall { id, tool, action, cwd }
}

fn purpose(tool: &str) -> Option<Purpose> {
    let name = tool.replace('_', "").to_ascii_lowercase();
    let (purpose, _) = TOOLS.iter().find(|(_, names)| names.contains(&name.as_str()))?;
    Some(*purpose)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::event::read;

    #[test]
    fn a_tool_is_known_by_any_of_its_names() {
        for (tool, input, expected) in [
            ("Shell", r#"{"command": "ls"}"#, r#"Shell { command: "ls" }"#),
            ("StrReplace", r#"{"path": "a"}"#, r#"Write { paths: ["a"] }"#),
            (
                "str_replace_editor",
                r#"{"command": "view", "path": "a"}"#,
                r#"Read { path: Some("a") }"#,
            ),
            (
                "str_replace_editor",
                r#"{"command": "create", "path": "a"}"#,
                r#"Write { paths: ["a"] }"#,
            ),
            ("apply_patch", r#""*** Add File: a""#, r#"Write { paths: ["a"] }"#),
            ("deploy", r#"{"filePath": "a"}"#, r#"Other { path: Some("a") }"#),
        ] {
            let action = call("", tool, read(input).unwrap()).action;
            assert_eq!(format!("{action:?}"), expected);
        }
    }
}
