//! How each agent CLI is started so that it can only read, and loads nothing from the project.
//!
//! The user's own settings stay in force, since they choose the model and hold the credentials.

use agentkit_core::config::AgentName;
use agentkit_core::json::Value;

use super::Task;

/// Its texts may hold `{papers}`, `{project}`, `{desk}`, `{schema}` and, as a quoted string, `{"project"}`.
pub struct Preset {
    /// Split at white space. The prompt goes to stdin.
    pub args: &'static str,
    /// In the place of `{structured}`, if the task has a schema.
    pub schema_args: &'static str,
    pub variables: &'static [(&'static str, &'static str)],
    /// Written at the desk.
    pub files: &'static [(&'static str, &'static str)],
    pub start: Start,
    /// What it prints cannot prove what it read.
    pub needs_its_session: bool,
}

#[derive(PartialEq, Eq)]
pub enum Start {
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
    needs_its_session: false,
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
    needs_its_session: true,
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
    needs_its_session: false,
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
    needs_its_session: true,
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
    needs_its_session: false,
};

impl Preset {
    pub fn of(name: AgentName) -> &'static Self {
        match name {
            AgentName::Claude => &CLAUDE,
            AgentName::Codex => &CODEX,
            AgentName::Codebuddy => &CODEBUDDY,
            AgentName::Gemini => &GEMINI,
            AgentName::Opencode => &OPENCODE,
        }
    }
}

/// A template has at most one kind of blank, so what is filled in is never taken for another.
pub fn filled(template: &str, task: &Task<'_>) -> String {
    let blanks = [
        ("{papers}", task.papers.to_string()),
        ("{project}", task.project.to_string()),
        (r#"{"project"}"#, Value::from(&**task.project).to_string()),
        ("{desk}", task.desk.to_string()),
        ("{schema}", task.answer_schema.map(Value::to_string).unwrap_or_default()),
    ];
    let blank = blanks.iter().find(|(blank, _)| template.contains(blank));
    blank.map_or_else(|| template.to_owned(), |(blank, text)| template.replace(blank, text))
}
