//! Writes a change as a unified diff, in Git's dialect.

use std::ops::Range;

use imara_diff::{Hunk, InternedInput};

use super::edits::Comparison;
use super::{Blob, FileChange};
use crate::base::error::Invalid;
use crate::base::json::Value;
use crate::base::limit::Limit;
use crate::languages::is_lock_file;

const CONTEXT_LINES: u32 = 3;

/// The limit of a diff. No reviewer could read more, and the proof must have room for it.
const MAX_DIFF: Limit = Limit::mib(64, "verify the change in parts, each from its own base");

/// Writes the whole diff at once. A caller that must stay interruptible uses a [`DiffDraft`].
pub fn unified_diff(changes: &[FileChange]) -> Result<String, Invalid> {
    let mut draft = DiffDraft::new(changes);
    while draft.step()? {}
    Ok(draft.finish())
}

/// A diff that is written by short steps, between which the caller can stop. It is refused as soon as it is sure to
/// pass its limit.
pub struct DiffDraft<'a> {
    text: String,
    waiting: std::vec::IntoIter<&'a FileChange>,
    /// The comparison of the file whose heading was written last.
    comparison: Option<Comparison<'a>>,
}

impl<'a> DiffDraft<'a> {
    /// Begins a diff. What need not be read comes last, so that a reviewer can stop there.
    pub fn new(changes: &'a [FileChange]) -> Self {
        let is_exempt = |change: &&FileChange| change.is_generated || change.paths().all(is_lock_file);
        let (exempt, mut in_order): (Vec<_>, Vec<_>) = changes.iter().partition(is_exempt);
        in_order.extend(exempt);
        Self {
            text: String::new(),
            waiting: in_order.into_iter(),
            comparison: None,
        }
    }

    /// Does a little of the work. Returns false if none was left.
    pub fn step(&mut self) -> Result<bool, Invalid> {
        if let Some(mut comparison) = self.comparison.take() {
            if comparison.step() {
                self.comparison = Some(comparison);
            } else {
                self.add_hunks(&comparison)?;
            }
            return Ok(true);
        }
        let Some(change) = self.waiting.next() else {
            return Ok(false);
        };
        self.begin_file(change)?;
        Ok(true)
    }

    /// The diff, which is whole once no step is left.
    pub fn finish(self) -> String {
        self.text
    }

    fn begin_file(&mut self, change: &'a FileChange) -> Result<(), Invalid> {
        self.add(&heading(change))?;
        if !has_other_content(change) {
            return Ok(());
        }
        let old_name = side_name("a/", change.before.as_ref());
        let new_name = side_name("b/", change.after.as_ref());
        self.add(&format!("--- {old_name}\n+++ {new_name}\n"))?;
        if change.is_binary() {
            return self.add(&format!("Binary files {old_name} and {new_name} differ\n"));
        }
        let (before, after) = change.texts();
        self.expect_room_for(before.len().abs_diff(after.len()))?;
        self.comparison = Some(Comparison::begin(before, after));
        Ok(())
    }

    fn add_hunks(&mut self, comparison: &Comparison<'_>) -> Result<(), Invalid> {
        let input = &comparison.input;
        let share_context = |edit: &Hunk, next: &Hunk| next.before.start - edit.before.end <= 2 * CONTEXT_LINES;
        for group in comparison.edits.chunk_by(share_context) {
            let (Some(first), Some(last)) = (group.first(), group.last()) else {
                continue;
            };
            let lead = first.before.start.min(CONTEXT_LINES);
            let trail = (input.before.len() as u32 - last.before.end).min(CONTEXT_LINES);
            let old = first.before.start - lead..last.before.end + trail;
            let new = first.after.start - lead..last.after.end + trail;
            self.add(&format!("@@ -{} +{} @@\n", span(&old), span(&new)))?;
            let mut done = old.start;
            for edit in group {
                self.add_lines(input, " ", done..edit.before.start)?;
                self.add_lines(input, "-", edit.before.clone())?;
                self.add_lines(input, "+", edit.after.clone())?;
                done = edit.before.end;
            }
            self.add_lines(input, " ", done..old.end)?;
        }
        Ok(())
    }

    fn add_lines(&mut self, input: &InternedInput<&[u8]>, mark: &str, range: Range<u32>) -> Result<(), Invalid> {
        let side = if mark == "+" { &input.after } else { &input.before };
        for token in side.get(range.start as usize..range.end as usize).unwrap_or_default() {
            let line = input.interner[*token];
            self.expect_room_for(line.len())?;
            self.add(mark)?;
            // An agent's read tool may refuse a whole file for one NUL.
            self.add(&String::from_utf8_lossy(line).replace('\0', "␀"))?;
            if !line.ends_with(b"\n") {
                self.add("\n\\ No newline at end of file\n")?;
            }
        }
        Ok(())
    }

    fn add(&mut self, text: &str) -> Result<(), Invalid> {
        self.expect_room_for(text.len())?;
        self.text.push_str(text);
        Ok(())
    }

    fn expect_room_for(&self, bytes: usize) -> Result<(), Invalid> {
        MAX_DIFF.admit("the diff", self.text.len() as u64 + bytes as u64)
    }
}

/// Whether there is more to show than a new name or mode.
fn has_other_content(change: &FileChange) -> bool {
    let (shown_before, after) = change.texts();
    let stored_before = change.before.as_ref().map_or(shown_before, |blob| &blob.bytes);
    // A binary file that is renamed to a program has lines that nobody has seen.
    let has_become_text = shown_before != after && !change.is_binary();
    stored_before != after || has_become_text
}

fn heading(change: &FileChange) -> String {
    let path = change.path();
    let former = change.former_path().unwrap_or(path);
    let mut text = format!("diff --git {} {}\n", quoted("a/", former), quoted("b/", path));
    text += &match (&change.before, &change.after) {
        (None, Some(new)) => format!("new file mode {}\n", new.mode),
        (Some(old), None) => format!("deleted file mode {}\n", old.mode),
        (Some(old), Some(new)) if old.mode != new.mode => format!("old mode {}\nnew mode {}\n", old.mode, new.mode),
        _ => String::new(),
    };
    if former != path {
        text += &format!("rename from {}\nrename to {}\n", quoted("", former), quoted("", path));
    }
    text
}

/// What a diff calls one side of a file.
fn side_name(prefix: &str, blob: Option<&Blob>) -> String {
    match blob {
        Some(blob) => quoted(prefix, &blob.path),
        None => "/dev/null".to_owned(),
    }
}

/// A path after its prefix, in quotes if it holds a character that would break the diff's lines.
fn quoted(prefix: &str, path: &str) -> String {
    let name = format!("{prefix}{path}");
    let is_plain = !name.contains(|character: char| character.is_control() || matches!(character, '"' | '\\'));
    if is_plain { name } else { Value::from(name).to_string() }
}

/// A range of lines as a hunk's header gives it. An empty one is named by the line before it.
fn span(lines: &Range<u32>) -> String {
    format!("{},{}", lines.start + u32::from(!lines.is_empty()), lines.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::verify::change::{LineKind, parse_diff};

    #[test]
    fn a_diff_is_written_as_git_writes_it() {
        let changes = [
            FileChange::of_texts("Cargo.lock", "", "a\n"),
            FileChange::of_texts("a\"b", "1\n2\n", "1\n3"),
        ];
        let expected = r#"diff --git "a/a\"b" "b/a\"b"
--- "a/a\"b"
+++ "b/a\"b"
@@ -1,2 +1,2 @@
 1
-2
+3
\ No newline at end of file
diff --git a/Cargo.lock b/Cargo.lock
new file mode 100644
--- /dev/null
+++ b/Cargo.lock
@@ -0,0 +1,1 @@
+a
"#;
        assert_eq!(unified_diff(&changes).unwrap(), expected);
        assert_eq!(parse_diff(expected).unwrap()[0].path, "a\"b");
    }

    #[test]
    fn a_nul_hides_only_a_file_that_was_never_text() {
        let is_binary = |before| {
            parse_diff(&unified_diff(&[FileChange::of_texts("a", before, "\0")]).unwrap()).unwrap()[0].is_binary
        };
        assert_eq!(["", "\0\0", "text"].map(is_binary), [true, true, false]);
    }

    #[test]
    fn a_nul_hides_no_program_and_nothing_that_is_nearly_text() {
        let is_shown = |change| unified_diff(&[change]).unwrap().contains("\n+run() # ␀");
        let few = "run() # \0\n".to_owned();
        let many = format!("run() # {}\n", "\0".repeat(99));
        let script = format!("#!/bin/sh\n{many}");
        for (path, text) in [("Makefile", &few), ("a.js", &many), ("a.sh", &many), ("a", &script)] {
            assert!(is_shown(FileChange::of_texts(path, "", text)), "{path}");
        }
        assert!(!is_shown(FileChange::of_texts("a.bin", "", &many)));
        let mut renamed = FileChange::of_texts("a.js", &many, &many);
        renamed.before.as_mut().unwrap().path = "a.bin".into();
        assert!(is_shown(renamed));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// Lines that look like a diff's own must not confuse the reader.
        #[test]
        fn the_diff_turns_the_base_into_the_commit(
            before in "((a|b|c|-- a/x|\\+\\+ b/x|@@ -1 \\+1 @@|)\n){0,30}",
            after in "((a|b|c|-- a/x|\\+\\+ b/x|@@ -1 \\+1 @@|)\n){1,30}",
        ) {
            let diff = unified_diff(&[FileChange::of_texts("f", &before, &after)]).unwrap();
            let lines: Vec<_> = parse_diff(&diff).unwrap().into_iter().flat_map(|file| file.lines).collect();
            let is_gone = |number| lines.iter().any(|line| line.number == number && line.kind == LineKind::Removed);
            let mut rebuilt: Vec<_> = (1..).zip(before.lines()).filter(|(n, _)| !is_gone(*n)).map(|(_, it)| it).collect();
            for line in lines.iter().filter(|line| line.kind == LineKind::Added) {
                rebuilt.insert(line.number as usize - 1, line.text);
            }
            prop_assert_eq!(rebuilt, after.lines().collect::<Vec<_>>());
        }
    }
}
