//! What a git command does to the working tree.

use super::git::split_global_options;
use super::programs::ProgramKind;
use super::step::UnnamedEdits;
use super::syntax::{ShellArguments, ShellWord};
use super::writes;
use crate::base::arguments::option_name;
use crate::base::path::file_name;

/// The commands that are vouched for as read-only.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "status", "diff", "log", "show", "blame", "grep", "ls-files", "ls-tree", "rev-parse", "rev-list", "describe",
    "shortlog", "merge-base", "cat-file", "check-ignore", "show-ref", "diff-tree",
];

/// The commands that leave the working tree as it is. A hook of the project may still reformat it.
#[rustfmt::skip]
const HOUSEKEEPING: &[&str] = &[
    "add", "branch", "tag", "remote", "fetch", "config", "init", "commit", "push", "ls-remote", "for-each-ref", "reflog",
    "symbolic-ref", "update-ref", "update-index", "name-rev", "check-ref-format", "check-attr", "count-objects", "fsck",
    "gc", "prune", "notes", "cherry", "range-diff", "merge-tree", "hash-object", "write-tree", "commit-tree", "help",
    "version", "var", "verify-commit", "verify-tag", "show-branch",
];

/// The commands that bring other content into the working tree.
const MERGING: &[&str] = &[
    "merge",
    "pull",
    "rebase",
    "cherry-pick",
    "revert",
    "apply",
    "am",
    "clean",
];

/// With one of these, such a command only looks, or changes only the index.
const SPARING_OPTIONS: &[&str] = &["--check", "--cached", "--dry-run", "--show-current-patch"];

/// The options with which any command may write a file or start a program.
const UNSAFE_OPTIONS: &[&str] = &["--output", "--ext-diff", "-O", "--open-files-in-pager"];

/// The options of `checkout` and `switch` that name a new branch.
const NEW_BRANCH_OPTIONS: &[&str] = &["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"];

/// What becomes of the working tree.
enum TreeChange {
    None,
    /// These files are written.
    Files(Vec<ShellWord>),
    Unnamed(UnnamedEdits),
    Unknown,
}

/// Classifies the words after `git`.
pub fn classify(words: &[ShellWord]) -> ProgramKind {
    let Some((global_options, [command, arguments @ ..])) = split_global_options(words) else {
        return ProgramKind::Opaque;
    };
    let has_option = |names: &[&str]| words.iter().any(|word| names.contains(&option_name(&word.text)));
    if has_option(UNSAFE_OPTIONS) {
        return ProgramKind::Opaque;
    }

    if command.is_one_of(HARMLESS) {
        // A setting can name a program to run.
        let is_plain = ShellArguments::parse(global_options, &["-C"]).has_only(&["-C", "--no-pager"]);
        if is_plain && !has_option(&["-c"]) {
            return ProgramKind::Harmless { fallible: true };
        }
        return ProgramKind::Opaque;
    }
    match tree_change(words, &command.text, arguments) {
        TreeChange::None => ProgramKind::Housekeeping,
        TreeChange::Files(files) => ProgramKind::Writes(files),
        TreeChange::Unnamed(_) | TreeChange::Unknown => ProgramKind::Opaque,
    }
}

/// How the git command with these words changes files that it does not name.
pub fn unnamed_edits(words: &[ShellWord]) -> UnnamedEdits {
    let Some((_, [command, arguments @ ..])) = split_global_options(words) else {
        return UnnamedEdits::None;
    };
    match tree_change(words, &command.text, arguments) {
        TreeChange::Unnamed(edits) => edits,
        TreeChange::None | TreeChange::Files(_) | TreeChange::Unknown => UnnamedEdits::None,
    }
}

/// `all_words` are those after `git`, and `words` those after `command`.
fn tree_change(all_words: &[ShellWord], command: &str, words: &[ShellWord]) -> TreeChange {
    let arguments = ShellArguments::parse(words, &["-s", "--source"]);
    let action = words.first().map_or("", |word| &word.text);
    let change = match (command, action) {
        _ if HOUSEKEEPING.contains(&command) => TreeChange::None,
        ("stash", "list" | "drop" | "clear") | ("worktree", "list" | "prune") | ("submodule", "status") => {
            TreeChange::None
        }
        ("clean", _) if arguments.has(&["-n"]) => TreeChange::None,
        ("apply", _) if arguments.has(&["--stat", "--numstat"]) => TreeChange::None,
        ("rebase", _) if only_squashes(&arguments) => TreeChange::Unknown,
        _ if MERGING.contains(&command) && arguments.has(SPARING_OPTIONS) => TreeChange::None,
        _ if MERGING.contains(&command) => TreeChange::Unnamed(UnnamedEdits::Code),
        ("reset", _) if arguments.has(&["--hard", "--merge", "--keep"]) => TreeChange::Unnamed(UnnamedEdits::Code),
        ("reset", _) => TreeChange::None,
        ("restore", _) if arguments.has(&["--staged", "-S"]) && !arguments.has(&["--worktree", "-W"]) => {
            TreeChange::None
        }
        ("restore", _) => restored(writes::operands(arguments)),
        ("checkout" | "switch", _) => checkout(command, words),
        ("bisect", "start" | "good" | "bad" | "skip" | "reset" | "run") => {
            TreeChange::Unnamed(UnnamedEdits::OtherCheckout)
        }
        ("rm", _) if arguments.has(&["--cached"]) => TreeChange::None,
        ("mv" | "rm", _) => writes::written_files(command, words, "").map_or(TreeChange::Unknown, TreeChange::Files),
        _ => TreeChange::Unknown,
    };

    // The paths are then not from the folder of the step.
    let mut global_options = all_words.iter().take(all_words.len() - words.len());
    let works_elsewhere = global_options.any(|word| ["-C", "--work-tree"].contains(&option_name(&word.text)));
    match change {
        TreeChange::Files(_) if works_elsewhere => TreeChange::Unnamed(UnnamedEdits::Code),
        change => change,
    }
}

/// Whether a rebase folds fixups into the branch's own commits, which leaves the files as they are.
fn only_squashes(arguments: &ShellArguments<'_>) -> bool {
    let is_an_ancestor = matches!(arguments.operands.as_slice(), [base] if base.text.contains(['~', '^']));
    arguments.has(&["--autosquash"]) && !arguments.has(&["--onto"]) && is_an_ancestor
}

fn checkout(command: &str, words: &[ShellWord]) -> TreeChange {
    if let Some(separator) = words.iter().position(|word| word.text == "--") {
        return restored(words.iter().skip(separator + 1).cloned().collect());
    }
    let arguments = ShellArguments::parse(words, NEW_BRANCH_OPTIONS);
    let may_take_paths = command == "checkout" && !arguments.has(NEW_BRANCH_OPTIONS);
    let takes_a_side = arguments.has(&["--ours", "--theirs"]);
    let mut operands = writes::operands(arguments);

    match operands.as_slice() {
        [] => TreeChange::None,
        [only] if only.text == "HEAD" => TreeChange::None,
        [first, ..] if may_take_paths && (takes_a_side || looks_like_a_path(&first.text)) => restored(operands),
        [_, _, ..] if may_take_paths => restored(operands.split_off(1)),
        _ => TreeChange::Unnamed(UnnamedEdits::OtherCheckout),
    }
}

/// The change that puts an earlier text into `paths`.
fn restored(paths: Vec<ShellWord>) -> TreeChange {
    let is_one_file = |path: &ShellWord| !path.expands && !path.text.ends_with(['.', '/']) && !path.text.contains('*');
    if !paths.is_empty() && paths.iter().all(is_one_file) {
        TreeChange::Files(paths)
    } else {
        TreeChange::Unnamed(UnnamedEdits::Code)
    }
}

/// Whether a word is more likely a path than a branch. `v1.2` and `1.x` are branches.
fn looks_like_a_path(word: &str) -> bool {
    let has_extension = file_name(word)
        .rsplit_once('.')
        .is_some_and(|(_, extension)| extension != "x" && extension.starts_with(|c: char| c.is_ascii_alphabetic()));
    has_extension || word.starts_with('.') || word.ends_with('/')
}
