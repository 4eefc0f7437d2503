//! Ways of taking a result's text apart that several formats need.

use std::str::FromStr;

use crate::base::blocks::split_at;
use crate::shell::patched_paths;
use crate::trace::{CallAction, NoteTags};

/// The tags of the notes that Claude Code, CodeBuddy and opencode add to a result.
pub const SYSTEM_REMINDER: NoteTags = NoteTags {
    open: "<system-reminder",
    close: "</system-reminder>",
};

/// The text between the first `open` and the next `close`.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    let (_, after_open) = split_at(text, open)?;
    let (inside, _) = split_at(after_open, close)?;
    Some(inside)
}

/// What follows the elements with these `names` that `text` begins with, without the white space before it.
pub fn after_elements<'a>(text: &'a str, names: &[&str]) -> &'a str {
    let mut rest = text.trim_start();
    while let Some(tag) = rest.strip_prefix('<')
        && let Some(name) = names.iter().find(|name| tag.starts_with(**name))
        && let Some((_, after)) = split_at(tag, &format!("</{name}>"))
    {
        rest = after.trim_start();
    }
    rest
}

/// The last line of `text`, and what stands before it without the blank lines between them.
pub fn split_last_line(text: &str) -> (&str, &str) {
    let (before, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    (before.trim_end_matches('\n'), last_line)
}

/// The whole number that `text` starts with.
pub fn leading_number<N: FromStr>(text: &str) -> Option<N> {
    let ends_the_number = |character: char| !character.is_ascii_digit() && character != '-';
    text.split(ends_the_number).next()?.parse().ok()
}

/// Rewrites the hits of a search that lists them under a heading for each file, as `PATH:7:text`.
///
/// A hit is `hit_prefix`, a number and the text. `file_in_heading` gives the path that any other line names.
pub fn hits_by_file(text: &str, hit_prefix: &str, file_in_heading: impl Fn(&str) -> Option<String>) -> String {
    let mut hits = String::new();
    let mut file = String::new();
    for line in text.split('\n') {
        let hit = line.strip_prefix(hit_prefix).and_then(|hit| hit.split_once(' '));
        if let Some((number, text)) = hit {
            let number = number.trim_end_matches([':', '-']);
            hits.extend([&file, ":", number, ":", text, "\n"]);
        } else if let Some(next_file) = file_in_heading(line) {
            file = next_file;
        }
    }
    hits
}

/// What an `apply_patch` tool does with the text of a patch.
pub fn patch_action(patch: &str) -> CallAction {
    CallAction::Write {
        paths: patched_paths(patch).map(str::to_owned).collect(),
    }
}
