//! What the name of an unknown tool, such as an MCP server's, says about its effect on the project's files.

/// A tool whose name has one of these words may change files, whatever else the name says.
#[rustfmt::skip]
const CHANGING_WORDS: &[&str] = &[
    "apply", "bash", "checkout", "command", "delete", "download", "edit", "exec", "execute", "fix", "format",
    "generate", "insert", "move", "patch", "refactor", "remove", "rename", "replace", "save", "shell", "terminal",
    "write",
];

/// The verbs of tools that only look something up.
#[rustfmt::skip]
const LOOKING_WORDS: &[&str] = &[
    "ask", "diagnostics", "fetch", "find", "get", "glob", "grep", "list", "lsp", "query", "read", "search", "view",
];

/// The names of things that lie outside the project. Nothing that is done to them changes its files.
#[rustfmt::skip]
const REMOTE_WORDS: &[&str] = &[
    "atlassian", "browser", "chrome", "context7", "github", "gitlab", "jira", "linear", "notion", "playwright",
    "puppeteer", "sentry", "slack",
];

/// Whether a tool of that name changes none of the project's files.
pub fn leaves_files_alone(tool: &str) -> bool {
    let has_any = |words: &[String], table: &[&str]| words.iter().any(|word| table.contains(&word.as_str()));
    // An MCP tool's own name follows that of its server.
    let (server, name) = tool.rsplit_once("__").unwrap_or(("", tool));
    if has_any(&words(server), REMOTE_WORDS) {
        return true;
    }
    let name = words(name);
    !has_any(&name, CHANGING_WORDS) && (has_any(&name, LOOKING_WORDS) || has_any(&name, REMOTE_WORDS))
}

/// The words of a name in snake, kebab or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut follows_lower_case = false;
    for character in name.chars() {
        if follows_lower_case && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_ascii_lowercase();
        spaced.push(character.to_ascii_lowercase());
    }
    spaced.split([' ', '_', '-', '.']).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_plainly_changes_nothing_is_trusted() {
        for (tool, expected) in [
            ("mcp__ide__getDiagnostics", true),
            ("mcp__index__semantic_search", true),
            ("mcp__plugin_github_github__issue_write", true),
            ("mcp__web__browser_click", true),
            ("LSP", true),
            ("mcp__files__search_and_replace", false),
            ("mcp__search__reindex", false),
            ("mcp__files__write_file", false),
            ("mcp__codex__codex", false),
        ] {
            assert_eq!(leaves_files_alone(tool), expected, "{tool}");
        }
    }
}
