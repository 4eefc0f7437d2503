//! A git command, taken apart, and whether it can print the text of files that it does not name.

use super::path::PathArgument;
use super::step::ShellStep;
use crate::base::arguments::{Arguments, option_name};

/// The options before the subcommand that take the next word as their value.
const VALUED_GLOBAL_OPTIONS: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];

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

/// A git command, without the options that stand before its subcommand.
///
/// ```
/// use agentkit_core::shell::Script;
///
/// let script = Script::parse("cd app && git -C api --no-pager stash pop");
/// let git = script.steps[1].git().unwrap();
/// assert_eq!((git.subcommand, git.action()), ("stash", Some("pop")));
/// assert_eq!(git.folder.path(), Some("app/api"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct GitCommand<'a> {
    /// The `commit` of `git -c a=b commit -m x`.
    pub subcommand: &'a str,
    /// The words after the subcommand.
    pub arguments: &'a [String],
    /// The folder in which it works. That is unknown after `--git-dir` or `--work-tree`.
    pub folder: PathArgument,
}

impl<'a> GitCommand<'a> {
    /// Reads the words after `git`, which was started in `folder`. `None` if they name no subcommand.
    fn parse(words: &'a [String], folder: &PathArgument) -> Option<Self> {
        let (global_options, rest) = split_global_options(words)?;
        let (subcommand, arguments) = rest.split_first()?;

        let global_options = Arguments::parse(global_options, VALUED_GLOBAL_OPTIONS);
        let mut folder = folder.clone();
        for path in global_options.values(&["-C"]) {
            folder = if path.text.contains(['$', '`', '*']) {
                PathArgument::Unknown
            } else {
                folder.then(path.text).without_parent_steps()
            };
        }
        if global_options.has(&["--git-dir", "--work-tree"]) {
            folder = PathArgument::Unknown;
        }
        Some(Self {
            subcommand,
            arguments,
            folder,
        })
    }

    /// Its options and operands. The options in `valued` take a value.
    pub fn split(&self, valued: &[&str]) -> Arguments<'a, String> {
        Arguments::parse(self.arguments, valued)
    }

    /// The word that follows the subcommand, unless that is an option: the `pop` of `git stash pop`.
    pub fn action(&self) -> Option<&'a str> {
        let word = self.arguments.first()?;
        (!word.starts_with('-')).then_some(word)
    }
}

/// Splits the words after `git` into its own options, and the subcommand with its arguments.
pub(super) fn split_global_options<W: AsRef<str>>(words: &[W]) -> Option<(&[W], &[W])> {
    let mut length = 0;
    while let Some(option) = words.get(length).map(AsRef::as_ref)
        && option.starts_with('-')
    {
        length += if VALUED_GLOBAL_OPTIONS.contains(&option) { 2 } else { 1 };
    }
    words.split_at_checked(length)
}

impl ShellStep {
    /// The git command that it is, if it is one.
    pub fn git(&self) -> Option<GitCommand<'_>> {
        if self.program != "git" {
            return None;
        }
        GitCommand::parse(&self.arguments, &self.folder)
    }

    /// Whether it is a git command that may print a file's text. Which files is up to the repository.
    pub fn may_show_text_through_git(&self) -> bool {
        let Some(git) = self.git() else {
            return false;
        };
        let is_summary =
            git.subcommand == "diff" && git.arguments.iter().any(|word| SUMMARIES.contains(&word.as_str()));
        if is_summary || SHOW_TEXT_ON_REQUEST.contains(&git.subcommand) {
            !git.arguments.iter().all(|word| asks_for_no_text(word))
        } else {
            !NEVER_SHOW_TEXT.contains(&git.subcommand)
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
