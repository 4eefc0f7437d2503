//! Whether a git command can print the text of files that it does not name, as `git diff` does.

use super::step::ShellStep;
use crate::base::arguments::option_name;

/// These print names, counts and ids, whatever their options.
const NEVER_SHOW_TEXT: &[&str] = &[
    "ls-files",
    "ls-tree",
    "rev-parse",
    "describe",
    "merge-base",
    "check-ignore",
    "show-ref",
];

/// These print no text of a file, unless an option asks for it.
const SHOW_TEXT_ON_REQUEST: &[&str] = &["status", "log", "shortlog", "rev-list"];

/// With one of these, `git diff` lists the changed files in place of their changes.
const SUMMARIES: &[&str] = &[
    "--stat",
    "--shortstat",
    "--numstat",
    "--name-only",
    "--name-status",
    "--quiet",
];

/// The other options that are known to ask for no text. Any that is not listed may.
#[rustfmt::skip]
const TEXTLESS_OPTIONS: &[&str] = &[
    "--", "-b", "-n", "-s", "-sb", "-uall", "-uno", "--all", "--author", "--branch", "--cached", "--count", "--date",
    "--decorate", "--first-parent", "--format", "--graph", "--grep", "--max-count", "--no-color", "--no-merges",
    "--oneline", "--porcelain", "--pretty", "--reverse", "--short", "--since", "--staged", "--untracked-files",
];

impl ShellStep {
    /// Whether it is a git command that may print a file's text. Which files is up to the repository.
    pub fn may_show_text_through_git(&self) -> bool {
        if self.program != "git" {
            return false;
        }
        let words: Vec<&str> = self.arguments.iter().map(String::as_str).collect();
        let (command, rest) = match words.strip_prefix(&["--no-pager"]).unwrap_or(&words) {
            ["--version" | "--help"] => return false,
            ["-C", _, command, rest @ ..] | [command, rest @ ..] => (*command, rest),
            [] => return false,
        };
        let is_summary = command == "diff" && rest.iter().any(|word| SUMMARIES.contains(word));
        if is_summary || SHOW_TEXT_ON_REQUEST.contains(&command) {
            !rest.iter().all(|word| asks_for_no_text(word))
        } else {
            !NEVER_SHOW_TEXT.contains(&command)
        }
    }
}

fn asks_for_no_text(word: &str) -> bool {
    let name = option_name(word);
    match name.strip_prefix('-') {
        // The shell could make an option of it.
        None => !word.is_empty() && !word.contains(['$', '`', '{']),
        Some(count) if count.trim_start_matches('n').parse::<u32>().is_ok() => true,
        Some(_) => SUMMARIES.contains(&name) || TEXTLESS_OPTIONS.contains(&name),
    }
}
