//! The programs that write files, and which.

use super::git::split_global_options;
use super::step::UnnamedEdits;
use super::syntax::{ShellArguments, ShellWord};
use crate::base::path::file_name;

/// How the lines start that name a file in a patch for `apply_patch`.
const PATCH_HEADERS: &[&str] = &[
    "*** Add File: ",
    "*** Update File: ",
    "*** Delete File: ",
    "*** Move to: ",
];

/// The programs that edit files in place when they are given `-i`.
const STREAM_EDITORS: &[&str] = &["sed", "perl"];

/// The commands of git that bring other content into the working tree.
const GIT_EDITS: &[&str] = &[
    "merge",
    "pull",
    "rebase",
    "cherry-pick",
    "revert",
    "apply",
    "am",
    "restore",
];

/// What shows that a script in Python or JavaScript writes a file.
const WRITE_CALLS: &[&str] = &[".write_text(", "writeFile", ",'w')", ", 'w')", ",\"w\")", ", \"w\")"];

/// What shows that an edit is of a document or a scratch file, and not of code.
const NOT_CODE: &[&str] = &[".md", "/tmp/"];

/// The paths that a patch in the format of `apply_patch` adds, changes, moves to or deletes.
pub fn patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)))
        .map(str::trim)
}

/// The files that a program writes, or `None` if it is no writer. `input` is the text of its here-document.
pub fn written_files(program: &str, words: &[ShellWord], input: &str) -> Option<Vec<ShellWord>> {
    let files = match program {
        "rm" => unless_dry_run(ShellArguments::parse(words, &[])),
        "unlink" | "touch" | "truncate" => {
            unless_dry_run(ShellArguments::parse(words, &["-s", "-d", "-t", "-r", "--size"]))
        }
        "cp" | "ln" | "install" => FileCopy::parse(words)?.targets(),
        "mv" => FileCopy::parse(words)?.targets_and_sources(),
        _ if STREAM_EDITORS.contains(&program) => edited_in_place(words),
        "apply_patch" | "applypatch" => {
            let patch = words.first().map_or(input, |patch| &patch.text);
            patched_paths(patch).map(ShellWord::from).collect()
        }
        _ => return None,
    };
    (!files.is_empty()).then_some(files)
}

/// How a command is meant to change files that it does not name. `input` is the text of its here-document.
pub fn unnamed_edits(words: &[ShellWord], input: &str) -> UnnamedEdits {
    let Some((program, arguments)) = words.split_first() else {
        return UnnamedEdits::None;
    };
    let mentions = |phrases: &[&str]| {
        let mut texts = arguments.iter().map(|word| word.text.as_str()).chain([input]);
        texts.any(|text| phrases.iter().any(|phrase| text.contains(phrase)))
    };

    let edits = match program.text.as_str() {
        "git" => return git_edits(arguments),
        "patch" => !has_word(arguments, &["--dry-run"]),
        name if STREAM_EDITORS.contains(&name) => {
            arguments.iter().any(is_in_place_option) && arguments.last().is_some_and(|file| file.expands)
        }
        "find" | "xargs" => {
            let mut editor = arguments.iter().skip_while(|word| !word.is_one_of(STREAM_EDITORS));
            editor.any(is_in_place_option)
        }
        "python" | "node" => mentions(WRITE_CALLS),
        _ => false,
    };
    if edits && !mentions(NOT_CODE) {
        UnnamedEdits::Code
    } else {
        UnnamedEdits::None
    }
}

/// The operands, as words of their own.
pub fn operands(arguments: ShellArguments<'_>) -> Vec<ShellWord> {
    arguments.operands.into_iter().cloned().collect()
}

fn git_edits(words: &[ShellWord]) -> UnnamedEdits {
    let Some((_, [command, words @ ..])) = split_global_options(words) else {
        return UnnamedEdits::None;
    };
    let arguments = ShellArguments::parse(words, &["-b", "-B", "-c", "-C"]);
    match command.text.as_str() {
        name if GIT_EDITS.contains(&name) && !arguments.has(&["--check", "--stat", "--staged"]) => UnnamedEdits::Code,
        "reset" | "checkout" if has_word(words, &["--hard", "--", "."]) => UnnamedEdits::Code,
        "switch" | "checkout" if !arguments.operands.is_empty() => UnnamedEdits::OtherCheckout,
        _ => UnnamedEdits::None,
    }
}

fn has_word(words: &[ShellWord], texts: &[&str]) -> bool {
    words.iter().any(|word| word.is_one_of(texts))
}

/// The operands, unless an option leaves the files as they are. This also reads `git rm`.
fn unless_dry_run(arguments: ShellArguments<'_>) -> Vec<ShellWord> {
    if arguments.has(&["--cached", "-n", "--dry-run"]) {
        return Vec::new();
    }
    operands(arguments)
}

fn edited_in_place(words: &[ShellWord]) -> Vec<ShellWord> {
    const SCRIPT_OPTIONS: &[&str] = &["-e", "-f", "--expression", "--file"];

    // The suffix of the backup is dropped. BSD sed takes it as a word of its own, which is mostly empty.
    let words: Vec<_> = words
        .iter()
        .filter(|word| !word.text.is_empty())
        .map(|word| {
            if is_in_place_option(word) {
                ShellWord::from("-i")
            } else {
                word.clone()
            }
        })
        .collect();

    let mut arguments = ShellArguments::parse(&words, SCRIPT_OPTIONS);
    if !arguments.has(&["-i", "--in-place"]) {
        return Vec::new();
    }
    arguments.take_script(SCRIPT_OPTIONS);
    operands(arguments)
}

fn is_in_place_option(word: &ShellWord) -> bool {
    word.text.starts_with("-i") || word.text.starts_with("-pi")
}

/// The operands of a program such as `cp`.
struct FileCopy<'a> {
    sources: Vec<&'a ShellWord>,
    destination: ShellWord,
    /// Whether the destination is surely a folder. Callers take any written path to cover whatever lies below it.
    is_into_folder: bool,
}

impl<'a> FileCopy<'a> {
    fn parse(words: &'a [ShellWord]) -> Option<Self> {
        let arguments = ShellArguments::parse(words, &["-t", "-m", "-S", "--target-directory"]);
        let folder = arguments
            .values(&["-t", "--target-directory"])
            .next()
            .map(|folder| ShellWord {
                text: folder.text.to_owned(),
                expands: folder.word.expands,
            });

        let mut sources = arguments.operands;
        let names_folder = folder.is_some();
        let destination = match folder {
            Some(folder) => folder,
            None => sources.pop()?.clone(),
        };
        Some(Self {
            is_into_folder: names_folder || sources.len() > 1 || destination.text.ends_with(['/', '.']),
            sources,
            destination,
        })
    }

    fn targets(&self) -> Vec<ShellWord> {
        if !self.is_into_folder {
            return vec![self.destination.clone()];
        }
        let folder = self.destination.text.trim_end_matches('/');
        let target = |source: &&ShellWord| ShellWord {
            text: format!("{folder}/{}", file_name(source.text.trim_end_matches('/'))),
            expands: self.destination.expands || source.expands,
        };
        self.sources.iter().map(target).collect()
    }

    fn targets_and_sources(&self) -> Vec<ShellWord> {
        let mut files = self.targets();
        files.extend(self.sources.iter().copied().cloned());
        files
    }
}
