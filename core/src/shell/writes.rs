//! The programs that write files, and which.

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
pub const STREAM_EDITORS: &[&str] = &["sed", "perl"];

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

/// The operands, as words of their own.
pub fn operands(arguments: ShellArguments<'_>) -> Vec<ShellWord> {
    arguments.operands.into_iter().cloned().collect()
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

/// Whether the word is the `-i` of a stream editor, alone or after its usual switches.
pub fn is_in_place_option(word: &ShellWord) -> bool {
    let letters = word.text.strip_prefix('-');
    letters.is_some_and(|letters| {
        letters
            .trim_start_matches(['0', '7', 'p', 'n', 'E', 'r'])
            .starts_with('i')
    })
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
