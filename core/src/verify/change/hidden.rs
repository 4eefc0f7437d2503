//! What a diff from an older base does not show.
//!
//! Whatever a commit puts back as the older base had it looks untouched from there, although a merge would change it.

use std::collections::HashMap;
use std::ops::Range;

use super::FileChange;
use super::edits::Comparison;

/// The paths that `real` changes in a way that the diff of `shown` leaves out. Both end in the same commit.
pub fn hidden_paths(real: &[FileChange], shown: &[FileChange]) -> Vec<String> {
    let shown: HashMap<_, _> = shown.iter().map(|change| (change.path(), change)).collect();
    let is_hidden = |real: &&FileChange| !shown.get(real.path()).is_some_and(|shown| covers(shown, real));
    real.iter()
        .filter(is_hidden)
        .map(|real| real.path().to_owned())
        .collect()
}

/// Whether the diff of `shown` has the names, the mode and the lines that `real` changes.
fn covers(shown: &FileChange, real: &FileChange) -> bool {
    let shows_the_names = real.paths().all(|path| shown.paths().any(|known| known == path));
    let shows_the_mode = !changes_mode(real) || shown.before.is_none() || changes_mode(shown);
    if !shows_the_names || !shows_the_mode {
        return false;
    }
    if real.is_binary() {
        return true;
    }
    !shown.is_binary() && shows_the_lines(shown, real)
}

fn changes_mode(change: &FileChange) -> bool {
    match (&change.before, &change.after) {
        (Some(before), Some(after)) => before.mode != after.mode,
        _ => false,
    }
}

fn shows_the_lines(shown: &FileChange, real: &FileChange) -> bool {
    let shown: Vec<_> = Edit::all(shown).into_iter().map(ShownEdit::from).collect();
    Edit::all(real).iter().all(|real| {
        let first_that_reaches_it = shown.partition_point(|shown| shown.added.end < real.added.end);
        shown.get(first_that_reaches_it).is_some_and(|shown| shown.covers(real))
    })
}

/// Some lines in the place of others.
struct Edit<'a> {
    /// The removed lines without their ends, which the two bases may spell differently.
    removed: Vec<&'a [u8]>,
    /// The numbers of the added lines in the commit.
    added: Range<u32>,
}

impl<'a> Edit<'a> {
    /// The edits of a file, in order.
    fn all(change: &'a FileChange) -> Vec<Self> {
        let (before, after) = change.texts();
        let Comparison { input, edits, .. } = Comparison::begin(before, after).finished();
        let lines = |range: Range<u32>| {
            let tokens = input
                .before
                .get(range.start as usize..range.end as usize)
                .unwrap_or_default();
            tokens
                .iter()
                .map(|token| input.interner[*token].trim_ascii_end())
                .collect()
        };
        edits
            .into_iter()
            .map(|hunk| Self {
                removed: lines(hunk.before),
                added: hunk.after,
            })
            .collect()
    }
}

/// An edit that many others may be held against, each in a time that follows its own size.
struct ShownEdit<'a> {
    /// Each removed line with its place in the edit, sorted.
    removed: Vec<(&'a [u8], usize)>,
    added: Range<u32>,
}

impl<'a> From<Edit<'a>> for ShownEdit<'a> {
    fn from(edit: Edit<'a>) -> Self {
        let mut removed: Vec<_> = edit.removed.into_iter().zip(0..).collect();
        removed.sort();
        Self {
            removed,
            added: edit.added,
        }
    }
}

impl ShownEdit<'_> {
    /// Whether it adds the lines that `other` adds, and removes in the same order those that `other` removes.
    fn covers(&self, other: &Edit<'_>) -> bool {
        let mut from = 0;
        for line in &other.removed {
            let next = self.removed.partition_point(|shown| *shown < (*line, from));
            match self.removed.get(next) {
                Some((shown, place)) if shown == line => from = place + 1,
                _ => return false,
            }
        }
        self.added.start <= other.added.start && other.added.end <= self.added.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file in the older base, the merge base and the commit. Each letter is a line.
    fn changes([older, fork, commit]: [&str; 3]) -> [FileChange; 2] {
        let lines = |letters: &str| letters.chars().flat_map(|letter| [letter, '\n']).collect::<String>();
        [fork, older].map(|base| FileChange::of_texts("f", &lines(base), &lines(commit)))
    }

    fn is_hidden([real, shown]: [FileChange; 2]) -> bool {
        !hidden_paths(&[real], &[shown]).is_empty()
    }

    #[test]
    fn an_older_base_may_show_more() {
        for versions in [
            ["abc", "abc", "aXc"],
            ["abc", "Yabc", "YaXc"],
            ["abcd", "abc", "ab"],
            ["", "ab", "aXb"],
        ] {
            assert!(!is_hidden(changes(versions)), "{versions:?}");
        }
    }

    #[test]
    fn a_removed_line_is_shown_whatever_ended_it() {
        let from = |base| FileChange::of_texts("f", base, "a\r\nX\r\n");
        assert!(!is_hidden([from("a\r\nb\r\n"), from("a\nb")]));
    }

    #[test]
    fn lines_that_are_put_back_are_hidden() {
        for versions in [
            ["abc", "aYbc", "abcX"],
            ["abc", "ac", "abcX"],
            ["abc", "aYc", "aXc"],
            ["abc", "bac", "abcX"],
            ["Yabc", "YabYc", "abc"],
            ["abc", "", "abcX"],
            ["", "aYb", "ab"],
            ["\0", "Y", "\0X"],
        ] {
            assert!(is_hidden(changes(versions)), "{versions:?}");
        }
    }

    #[test]
    fn a_mode_a_name_or_a_whole_file_that_is_put_back_is_hidden() {
        let edited = || changes(["abc", "abc", "aXc"]);
        let [mut made_plain, mut renamed] = [edited(), edited()];
        made_plain[0].before.as_mut().unwrap().mode = "100755".into();
        renamed[0].before.as_mut().unwrap().path = "g".into();
        assert!(is_hidden(made_plain) && is_hidden(renamed));
        assert_eq!(hidden_paths(&edited()[..1], &[]), ["f"]);
    }
}
