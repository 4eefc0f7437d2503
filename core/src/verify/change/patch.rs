//! Reads a diff back: which of its lines stands for which line of which file.

use std::ops::Range;

use crate::base::error::Invalid;
use crate::invalid;
use crate::languages::is_lock_file;

/// The part of a diff that is about one file's content.
#[derive(Debug)]
pub struct FilePatch<'a> {
    /// Its path in the commit, or in the base if it was deleted.
    pub path: String,
    pub is_binary: bool,
    /// Whether it is a lock file, under its former name too, so that no rename can hide a file.
    pub is_lock_file: bool,
    pub lines: Vec<Line<'a>>,
}

/// One line of a hunk.
#[derive(Debug)]
pub struct Line<'a> {
    pub kind: LineKind,
    /// Its number in the base for a removed line, and otherwise in the commit.
    pub number: u32,
    /// Its number in the diff.
    pub position: u32,
    pub text: &'a str,
}

/// What a change does to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

/// Reads a diff as [`unified_diff`](super::unified_diff) writes it.
pub fn parse_diff(diff: &str) -> Result<Vec<FilePatch<'_>>, Invalid> {
    let mut files: Vec<FilePatch<'_>> = Vec::new();
    let mut rows = (1..)
        .zip(diff.split_terminator('\n'))
        .filter(|(_, row)| !row.starts_with('\\'));
    while let Some((position, row)) = rows.next() {
        let broken = || invalid!("line {position} of the diff is out of place");
        if let Some(old) = row.strip_prefix("--- ") {
            let new = rows
                .next()
                .and_then(|(_, row)| row.strip_prefix("+++ "))
                .ok_or_else(broken)?;
            let paths = [path_in(new, "b/"), path_in(old, "a/")];
            let is_lock_file = paths.iter().flatten().all(|path| is_lock_file(path));
            let path = paths.into_iter().flatten().next().ok_or_else(broken)?;
            files.push(FilePatch {
                path,
                is_binary: false,
                is_lock_file,
                lines: Vec::new(),
            });
        } else if row.starts_with("Binary files ") {
            files.last_mut().ok_or_else(broken)?.is_binary = true;
        } else if let Some(header) = row.strip_prefix("@@ -") {
            let lines = parse_hunk(header, &mut rows).ok_or_else(broken)?;
            files.last_mut().ok_or_else(broken)?.lines.extend(lines);
        } else if row.starts_with([' ', '+', '-']) {
            return Err(broken());
        }
    }
    Ok(files)
}

/// The path in a `---` or `+++` line, unless that side has no file.
fn path_in(name: &str, side: &str) -> Option<String> {
    let name = if name.starts_with('"') {
        serde_json::from_str(name).ok()?
    } else {
        name.to_owned()
    };
    name.strip_prefix(side).map(str::to_owned)
}

/// Reads the lines of the hunk whose header, after `@@ -`, is given.
fn parse_hunk<'a>(header: &str, rows: &mut impl Iterator<Item = (u32, &'a str)>) -> Option<Vec<Line<'a>>> {
    let (old, new) = header.strip_suffix(" @@")?.split_once(" +")?;
    let mut old = parse_span(old)?;
    let mut new = parse_span(new)?;

    let mut lines = Vec::new();
    while !old.is_empty() || !new.is_empty() {
        let (position, row) = rows.next()?;
        let (kind, number) = match row.bytes().next()? {
            b' ' => {
                old.next()?;
                (LineKind::Context, new.next()?)
            }
            b'+' => (LineKind::Added, new.next()?),
            b'-' => (LineKind::Removed, old.next()?),
            _ => return None,
        };
        lines.push(Line {
            kind,
            number,
            position,
            text: row.get(1..)?,
        });
    }
    Some(lines)
}

/// Reads `START,COUNT` as the numbers of the lines.
fn parse_span(text: &str) -> Option<Range<u32>> {
    let (start, count) = text.split_once(',')?;
    let start: u32 = start.parse().ok()?;
    let count: u32 = count.parse().ok()?;
    Some(start..start.checked_add(count)?)
}
