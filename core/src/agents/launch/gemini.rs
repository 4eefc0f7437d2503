//! Gemini CLI starts at the desk, in its restricted mode.
//!
//! It loads each GEMINI.md that it may read unless it is restricted, and then refuses to run without a terminal. So it
//! starts trusting the desk, whose settings turn that refusal off, and whose `.env` then restricts it.

use super::environment::{Names, VERTEX};
use super::{Launch, LaunchRequest, LaunchStep};
use crate::agents::AgentName;

#[rustfmt::skip]
const GEMINI: Names = Names {
    exact: &[
        // Logins.
        "GEMINI_API_KEY", "GEMINI_API_KEY_AUTH_MECHANISM", "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN",
        "GEMINI_DEFAULT_AUTH_TYPE", "GEMINI_CLI_USE_COMPUTE_ADC", "CLOUD_SHELL", "NO_BROWSER",
        "GEMINI_FORCE_ENCRYPTED_FILE_STORAGE", "GEMINI_FORCE_FILE_STORAGE",
        // Settings.
        "GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
        "GEMINI_TELEMETRY_ENABLED", "GEMINI_TELEMETRY_LOG_PROMPTS",
        // The model, and the way to it.
        "GEMINI_MODEL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GEMINI_CLI_CUSTOM_HEADERS",
    ],
    prefixes: &["GOOGLE_GENAI_", "CODE_ASSIST_"],
};

pub(super) const LOGINS: &[&Names] = &[&GEMINI, &VERTEX];

const RESTRICTED_MODE: &str = "GEMINI_RESTRICTED_MODE";

const SETTINGS: &str = r#"{
    "security": {"folderTrust": {"enabled": false}},
    "context": {"fileFiltering": {"respectGeminiIgnore": false, "respectGitIgnore": false}},
    "hooksConfig": {"enabled": false},
    "skills": {"enabled": false},
    "tools": {"core": ["read_file", "grep_search", "glob", "list_directory"]}
}"#;

/// The name of a custom command. What follows a command reaches the model as it is, whereas in a plain prompt
/// each `@word` attaches a file and is rewritten.
const COMMAND: &str = "agentkit-task";

pub(super) fn step(request: &LaunchRequest<'_>, answers: &[String]) -> LaunchStep {
    let [users_dotenv, ..] = answers else {
        let places = [".env", "../.env"]
            .into_iter()
            .filter_map(|name| request.user_file(AgentName::Gemini, name));
        return LaunchStep::Read(places.collect());
    };
    let prompt = request.prompt;
    let mut launch = Launch::new("gemini", request.scratch_dir, request, LOGINS);
    launch.args(&[
        "--prompt=",
        "--output-format",
        "stream-json",
        "--approval-mode",
        "default",
    ]);
    launch.args(&["--extensions", "none", "--allowed-mcp-server-names", "none"]);
    launch.args(&[
        "--include-directories",
        request.project,
        "--include-directories",
        request.inputs_dir,
    ]);
    // The desk's `.env` hides the user's. The login is not copied there, since a search would show it to the model.
    for (name, value) in users_dotenv.lines().filter_map(assignment) {
        if request.passes_on(name, LOGINS) && request.variable(name).is_none() {
            launch.set(name, value);
        }
    }
    launch.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
    // A value in the environment would outrank the desk's.
    launch.environment.retain(|(name, _)| name != RESTRICTED_MODE);
    let own = request.scratch_dir.join(".gemini");
    launch.files = vec![
        (own.join(".env"), format!("{RESTRICTED_MODE}=true\n")),
        (own.join("settings.json"), SETTINGS.to_owned()),
        (
            own.join(&format!("commands/{COMMAND}.toml")),
            "prompt = \"Do the task that follows.\"\n".to_owned(),
        ),
    ];
    launch.stdin = format!("/{COMMAND}\n{prompt}");
    LaunchStep::Start(launch)
}

/// The name and the value that a line of a `.env` file sets.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.split_once('=')?;
    let name = name.trim().trim_start_matches("export ").trim_start();
    let rest = rest.trim();
    let value = match rest.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => rest.split(quote).nth(1)?,
        _ => rest.split('#').next()?.trim_end(),
    };
    Some((name, value))
}
