//! The commands that are meant to change files that they do not name.

use super::step::UnnamedEdits;
use super::syntax::{ShellWord, strip_words};
use super::writes::{STREAM_EDITORS, is_in_place_option};
use super::{formatters, git_effects};

/// The programs that are given a script in a word or a here-document.
const INTERPRETERS: &[&str] = &["python", "node", "bun", "deno", "ruby", "php"];

/// What shows that such a script writes a file.
#[rustfmt::skip]
const WRITE_CALLS: &[&str] = &[
    ".write_text(", ".write_bytes(", "writeFile", "writeTextFile", "Bun.write(", "File.write(", "file_put_contents(",
    ",'w')", ", 'w')", ",\"w\")", ", \"w\")", ",'w',", ", 'w',", ",\"w\",", ", \"w\",",
];

/// What shows that an edit is of a document or a scratch file, and not of code.
const NOT_CODE: &[&str] = &[".md", "/tmp/"];

/// The command that `find` or `xargs` runs is sought among this many words.
const MAX_SOUGHT_WORDS: usize = 64;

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
        "git" => return git_effects::unnamed_edits(arguments),
        "gh" if strip_words(arguments, &["pr", "checkout"]).is_some() => return UnnamedEdits::OtherCheckout,
        "patch" => !arguments.iter().any(|word| word.text == "--dry-run"),
        name if STREAM_EDITORS.contains(&name) => {
            arguments.iter().any(is_in_place_option) && arguments.last().is_some_and(|file| file.expands)
        }
        "find" | "fd" | "xargs" => {
            let mut editor = arguments.iter().skip_while(|word| !word.is_one_of(STREAM_EDITORS));
            if !editor.any(is_in_place_option) {
                return edits_of_inner_command(arguments);
            }
            true
        }
        name if INTERPRETERS.contains(&name) && mentions(WRITE_CALLS) => true,
        _ => return formatters::edits(words),
    };
    if edits && !mentions(NOT_CODE) {
        UnnamedEdits::Code
    } else {
        UnnamedEdits::None
    }
}

fn edits_of_inner_command(words: &[ShellWord]) -> UnnamedEdits {
    let starts = 0..words.len().min(MAX_SOUGHT_WORDS);
    let mut edits = starts.filter_map(|start| words.get(start..)).map(formatters::edits);
    edits
        .find(|edits| *edits != UnnamedEdits::None)
        .unwrap_or(UnnamedEdits::None)
}
