//! How each agent CLI is started so that it can only read, and loads nothing from the project.
//!
//! The user's own settings stay in force, since they choose the model and hold the credentials.

use crate::config::{AgentName, CommandLine};
use crate::json::Value;
use crate::path::AbsPath;

/// Where an agent is to work, and in what form it is to answer.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// What it is to read. A named agent loads no instructions, hooks or servers from there.
    pub project: &'a AbsPath,
    /// A further folder that it may read.
    pub papers: &'a AbsPath,
    /// The launcher's own folder, which it makes anew. It must neither hold nor lie in those two.
    pub desk: &'a AbsPath,
    /// For the agents that have structured output.
    pub answer_schema: Option<&'a Value>,
}

/// What to start an agent with. The prompt goes to stdin.
pub struct Launch {
    /// The first is the program's name.
    pub words: Vec<String>,
    pub folder: AbsPath,
    /// They take the place of the caller's own.
    pub variables: Vec<(String, String)>,
    /// To be written first, by their paths.
    pub files: Vec<(AbsPath, String)>,
}

/// These would lead an agent's Git to the repository of the hook that started agentkit.
const NOT_INHERITED: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "PWD"];

impl Launch {
    pub fn of_agent(name: AgentName, setting: &Setting<'_>) -> Self {
        let (preset, fill) = (Preset::of(name), |template: &str| setting.fill(template));
        let args = preset.args.replace("{structured}", setting.answer_schema.map_or("", |_| preset.schema_args));
        Self {
            words: std::iter::once(name.name().to_owned()).chain(args.split_whitespace().map(fill)).collect(),
            folder: if preset.start == Start::AtTheDesk { setting.desk } else { setting.project }.clone(),
            variables: preset.variables.iter().map(|(name, value)| ((*name).to_owned(), fill(value))).collect(),
            files: preset.files.iter().map(|(name, content)| (setting.desk.join(name), fill(content))).collect(),
        }
    }

    pub fn of_command(command: &CommandLine, setting: &Setting<'_>) -> Self {
        Self {
            words: command.words().into(),
            folder: setting.project.clone(),
            variables: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Its whole environment, given the caller's.
    pub fn environment(&self, callers: &[(String, String)]) -> Vec<(String, String)> {
        let is_inherited =
            |name: &str| !NOT_INHERITED.contains(&name) && self.variables.iter().all(|(own, _)| own != name);
        let inherited = callers.iter().filter(|(name, _)| is_inherited(name));
        inherited.chain(&self.variables).cloned().chain([("PWD".to_owned(), self.folder.to_string())]).collect()
    }
}

impl AgentName {
    /// Whether it hands in structured output through a tool, which takes any schema and leaves a call in the trace.
    pub fn has_structured_output(self) -> bool {
        matches!(self, Self::Claude | Self::Codebuddy)
    }

    /// Whether only the file that it keeps of a session, and not what it prints, can prove what it read.
    pub fn needs_its_session(self) -> bool {
        matches!(self, Self::Codex | Self::Gemini)
    }
}

/// Its texts may hold `{papers}`, `{project}`, `{desk}`, `{schema}` and, as a quoted string, `{"project"}`.
struct Preset {
    /// Split at white space.
    args: &'static str,
    /// In the place of `{structured}`, if the task has a schema.
    schema_args: &'static str,
    variables: &'static [(&'static str, &'static str)],
    /// Written at the desk.
    files: &'static [(&'static str, &'static str)],
    start: Start,
}

#[derive(PartialEq, Eq)]
enum Start {
    InTheProject,
    /// No flag stops it from loading what lies in the folder where it starts.
    AtTheDesk,
}

const CLAUDE: Preset = Preset {
    args: "--print --output-format stream-json --verbose {structured} --no-session-persistence
        --safe-mode --setting-sources user --strict-mcp-config --disable-slash-commands
        --permission-mode dontAsk --tools Read,Grep,Glob --add-dir {papers}",
    schema_args: "--json-schema {schema}",
    variables: &[],
    files: &[],
    start: Start::InTheProject,
};

const CODEX: Preset = Preset {
    args: r#"exec --json {structured} --skip-git-repo-check --sandbox read-only --ignore-rules
        -c approval_policy="never" -c web_search="disabled"
        -c project_doc_max_bytes=0 -c skills.include_instructions=false
        -c projects={{"project"}={trust_level="untrusted"}} -"#,
    schema_args: "--output-schema {desk}/schema.json",
    variables: &[],
    files: &[("schema.json", "{schema}")],
    start: Start::InTheProject,
};

// With `--add-dir {project}` it would load the project's instructions again.
const CODEBUDDY: Preset = Preset {
    args: "--print --output-format stream-json --verbose {structured} --no-session-persistence
        --setting-sources user --strict-mcp-config
        --permission-mode dontAsk --tools Read,Grep,Glob,StructuredOutput --allowedTools Read Grep Glob",
    schema_args: "--json-schema {schema}",
    variables: &[],
    files: &[],
    start: Start::AtTheDesk,
};

// It loads each GEMINI.md that it may read unless it is restricted, and then refuses to run without a terminal. So it
// starts trusting the desk, whose settings turn that refusal off, and whose `.env` then restricts it.
const GEMINI: Preset = Preset {
    args: "--prompt= --output-format stream-json --approval-mode default --extensions none
        --allowed-mcp-server-names none --include-directories {project} --include-directories {papers}",
    schema_args: "",
    variables: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
    files: &[
        (".gemini/.env", "GEMINI_RESTRICTED_MODE=true\n"),
        (
            ".gemini/settings.json",
            r#"{
                "security": {"folderTrust": {"enabled": false}},
                "context": {"fileFiltering": {"respectGeminiIgnore": false, "respectGitIgnore": false}},
                "hooksConfig": {"enabled": false},
                "skills": {"enabled": false},
                "tools": {"core": ["read_file", "grep_search", "glob", "list_directory"]}
            }"#,
        ),
    ],
    start: Start::AtTheDesk,
};

const OPENCODE: Preset = Preset {
    args: "run --pure --format json",
    schema_args: "",
    variables: &[
        ("OPENCODE_DISABLE_CLAUDE_CODE", "1"),
        ("OPENCODE_DISABLE_EXTERNAL_SKILLS", "1"),
        ("OPENCODE_DISABLE_PROJECT_CONFIG", "1"),
        (
            "OPENCODE_PERMISSION",
            r#"{"*": "deny", "edit": "deny", "bash": "deny",
                "read": "allow", "grep": "allow", "glob": "allow", "external_directory": "allow"}"#,
        ),
    ],
    files: &[],
    start: Start::AtTheDesk,
};

impl Preset {
    fn of(name: AgentName) -> &'static Self {
        match name {
            AgentName::Claude => &CLAUDE,
            AgentName::Codex => &CODEX,
            AgentName::Codebuddy => &CODEBUDDY,
            AgentName::Gemini => &GEMINI,
            AgentName::Opencode => &OPENCODE,
        }
    }
}

impl Setting<'_> {
    /// A template has at most one kind of blank, so what is filled in is never taken for another.
    fn fill(&self, template: &str) -> String {
        let blanks = [
            ("{papers}", self.papers.to_string()),
            ("{project}", self.project.to_string()),
            (r#"{"project"}"#, Value::from(&**self.project).to_string()),
            ("{desk}", self.desk.to_string()),
            ("{schema}", self.answer_schema.map(Value::to_string).unwrap_or_default()),
        ];
        let blank = blanks.iter().find(|(blank, _)| template.contains(blank));
        blank.map_or_else(|| template.to_owned(), |(blank, text)| template.replace(blank, text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(name: AgentName) -> Launch {
        let [project, papers, desk] = ["/my {desk}", "/papers", "/desk"].map(|path| AbsPath::root().join(path));
        Launch::of_agent(name, &Setting { project: &project, papers: &papers, desk: &desk, answer_schema: None })
    }

    #[test]
    fn a_path_stays_one_word_and_is_not_filled_in_again() {
        assert!(launch(AgentName::Gemini).words.contains(&"/my {desk}".to_owned()));
        assert!(
            launch(AgentName::Codex).words.contains(&r#"projects={"/my {desk}"={trust_level="untrusted"}}"#.to_owned())
        );
    }

    #[test]
    fn the_callers_variables_neither_loosen_a_preset_nor_point_at_a_repository() {
        let callers =
            ["GIT_DIR", "OPENCODE_PERMISSION", "PWD", "API_KEY"].map(|name| (name.to_owned(), "theirs".to_owned()));
        let mut environment = launch(AgentName::Opencode).environment(&callers);
        environment.retain(|(_, value)| value == "theirs");
        assert_eq!(environment, callers[3..]);
    }
}
