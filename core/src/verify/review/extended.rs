//! Lines that an edit only adds to.
//!
//! A diff shows `f(a)` becoming `f(a, b)` as one line removed and one added, but nothing is gone: whoever reads the new
//! line reads all of the old one. A line that loses as much as a word or a sign is not of this kind.

use crate::verify::change::{FilePatch, Line, LineKind};

/// Each removed line that lives on whole in the added line that takes its place, with that line.
pub(super) fn extended_lines<'p, 'a>(patch: &'p FilePatch<'a>) -> Vec<(&'p Line<'a>, &'p Line<'a>)> {
    let mut pairs = Vec::new();
    for edit in patch.lines.split(|line| line.kind == LineKind::Context) {
        let removed = edit.iter().filter(|line| line.kind == LineKind::Removed);
        let added = edit.iter().filter(|line| line.kind == LineKind::Added);
        pairs.extend(removed.zip(added).filter(|(old, new)| extends(new.text, old.text)));
    }
    pairs
}

/// Both must begin alike, since a comment sign or a condition in front can put the whole line out of use.
fn extends(new: &str, old: &str) -> bool {
    let mut new_tokens = tokens(new);
    beginning(new) == beginning(old) && tokens(old).all(|token| new_tokens.any(|found| found == token))
}

/// The indentation and the first token after it.
fn beginning(line: &str) -> (usize, Option<&str>) {
    let code = line.trim_start();
    (line.len() - code.len(), tokens(code).next())
}

/// The words of a line, and each other character by itself.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    let is_in_a_word = |character: char| character.is_alphanumeric() || character == '_';
    std::iter::from_fn(move || {
        let first = line.chars().next()?;
        let word_length = line.find(|character| !is_in_a_word(character)).unwrap_or(line.len());
        let (token, rest) = line.split_at_checked(word_length.max(first.len_utf8()))?;
        line = rest;
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_loses_nothing_is_extended() {
        assert!(extends("  total(items, coupon = 0);", "  total(items);"));
        assert!(extends("合计 = 甲 + 乙", "合计 = 甲"));
        for new in [
            "  log(user);",
            "  check();",
            "  check(users);",
            "  // check(user);",
            "  0 && check(user);",
            "check(user);",
            "    check(user);",
            "",
        ] {
            assert!(!extends(new, "  check(user);"), "{new}");
        }
        assert!(!extends("if (admin) deny();", "if (!admin) deny();"));
    }
}
