//! Tells a file's name from the other things with a dot in them.

use std::ops::RangeInclusive;

use crate::base::path::file_name;
use crate::languages::is_extension_in_prose;

/// The names of files that have no known extension.
#[rustfmt::skip]
const WHOLE_NAMES: &[&str] = &[
    "Makefile", "Dockerfile", "Gemfile", "Justfile", "Rakefile", ".gitignore", ".gitattributes", ".dockerignore",
    ".env", ".env.example", ".editorconfig", ".npmrc", ".eslintrc", ".prettierrc",
];

/// Before a dot, these name a library or an object: `Node.js`, `res.json`.
const NOT_STEMS: &[&str] = &[
    "node", "next", "nuxt", "vue", "react", "three", "chart", "d3", "express", "nest", "res", "resp", "response",
    "req", "request", "this", "self",
];

/// Whether `text` reads as the path of a file.
pub fn is_path(text: &str) -> bool {
    let is_odd = |c: char| (c.is_ascii_punctuation() && !"./_-+@~[]".contains(c)) || c.is_control();
    ends_in_a_file_name(text)
        && !is_command(text)
        && !text.contains(is_odd)
        && !text.contains("...")
        && !text.contains('…')
}

fn ends_in_a_file_name(text: &str) -> bool {
    let name = file_name(text);
    if WHOLE_NAMES.contains(&name) {
        return true;
    }
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return false;
    };
    if stem.is_empty() || !is_extension_in_prose(extension) {
        return false;
    }
    let has_folder = name.len() < text.len();
    has_folder || !NOT_STEMS.iter().any(|word| word.eq_ignore_ascii_case(stem))
}

/// `docs/meeting notes.md` is a path, and `cat docs/notes.md` is not.
fn is_command(text: &str) -> bool {
    text.split_once(' ')
        .is_some_and(|(first, rest)| !first.contains('/') || first.contains('.') || rest.contains('/'))
}

/// The path and the lines of `a.ts:7`, `a.ts:7-9`, `a.ts:7:12` or `a.ts#L7-L9`.
pub fn citation(text: &str) -> Option<(&str, RangeInclusive<u64>)> {
    let (path, place) = text.split_once([':', '#']).filter(|(path, _)| is_path(path))?;
    let lines = place.split([':', ',', 'C']).next()?;
    let (from, to) = lines.split_once(['-', '–']).unwrap_or((lines, lines));
    let number = |text: &str| text.trim_start_matches('L').parse::<u64>().ok();
    Some((path, number(from)?..=number(to)?.max(number(from)?)))
}
