//! CodeBuddy starts at the desk, since no flag stops it from loading what lies in the folder where it starts.

use super::environment::Names;
use super::{Launch, LaunchRequest};

#[rustfmt::skip]
pub(super) const LOGINS: &[&Names] = &[&Names {
    exact: &[
        "CODEBUDDY_API_KEY", "CODEBUDDY_AUTH_TOKEN", "CODEBUDDY_AUTH_FILE_PATH", "CODEBUDDY_CONFIG_DIR",
        "CODEBUDDY_CODE_API_KEY_HELPER_TTL_MS", "CODEBUDDY_BASE_URL", "CODEBUDDY_CUSTOM_HEADERS",
        "CODEBUDDY_SERVICE_PROXY_URL", "CODEBUDDY_INTERNET_ENVIRONMENT",
        // CodeBuddy reads this spelling too.
        "CODEBUDDY_INTERNET_ENVIROMENT",
        // The choice of a model.
        "CODEBUDDY_MODEL", "CODEBUDDY_SMALL_FAST_MODEL", "CODEBUDDY_BIG_SLOW_MODEL", "CODEBUDDY_CODE_MAX_OUTPUT_TOKENS",
        "MAX_THINKING_TOKENS",
        // What the user has opted out of.
        "CODEBUDDY_SKIP_BUILTIN_MARKETPLACE", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER",
    ],
    prefixes: &[],
}];

pub(super) fn launch(request: &LaunchRequest<'_>) -> Launch {
    let mut launch = Launch::new("codebuddy", request.scratch_dir, request, LOGINS);
    launch.args(&[
        "--print",
        "--output-format",
        "stream-json",
        "--verbose",
        "--no-session-persistence",
    ]);
    if let Some(schema) = request.answer_schema {
        launch.args(&["--json-schema", &schema.to_string()]);
    }
    // With `--add-dir` for the project, it would load the project's instructions again.
    launch.args(&[
        "--setting-sources",
        "user",
        "--strict-mcp-config",
        "--permission-mode",
        "dontAsk",
    ]);
    launch.args(&[
        "--tools",
        "Read,Grep,Glob,StructuredOutput",
        "--allowedTools",
        "Read",
        "Grep",
        "Glob",
    ]);
    launch.stdin = without_mentions(request.prompt);
    launch
}

/// The prompt, with each `@` that starts a word written as the escape that means the same in JSON or in Markdown.
/// CodeBuddy would attach the file of that name, and has no setting to stop that.
fn without_mentions(prompt: &str) -> String {
    let escape = if prompt.starts_with('{') { r"\u0040" } else { r"\@" };
    let mut escaped = String::with_capacity(prompt.len());
    let mut starts_a_word = true;
    for character in prompt.chars() {
        if character == '@' && starts_a_word {
            escaped.push_str(escape);
        } else {
            escaped.push(character);
        }
        // JavaScript takes a byte order mark for white space.
        starts_a_word = character.is_whitespace() || character == '\u{feff}';
    }
    escaped
}
