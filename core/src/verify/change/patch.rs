//! Reads a diff back: which of its lines stands for which line of which file.

use crate::base::error::Invalid;
use crate::languages::is_lock_file;
use crate::{invalid, require};

/// The part of a diff that is about one file's content.
#[derive(Debug)]
pub struct FilePatch<'a> {
    /// In the commit, or in the base if it was deleted.
    pub path: String,
    pub is_binary: bool,
    /// Under its former name too, so that no rename can hide a file.
    pub is_lock_file: bool,
    pub lines: Vec<Line<'a>>,
}

#[derive(Debug)]
pub struct Line<'a> {
    pub kind: LineKind,
    /// In the base for a removed line, else in the commit.
    pub number: u32,
    /// Its number in the diff.
    pub position: u32,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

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
            let lines = hunk(header, &mut rows).ok_or_else(broken)?;
            files.last_mut().ok_or_else(broken)?.lines.extend(lines);
        } else {
            require!(!row.starts_with([' ', '+', '-']), "{}", broken());
        }
    }
    Ok(files)
}

fn path_in(name: &str, side: &str) -> Option<String> {
    let name = if name.starts_with('"') {
        serde_json::from_str(name).ok()?
    } else {
        name.to_owned()
    };
    name.strip_prefix(side).map(str::to_owned)
}

fn hunk<'a>(header: &str, rows: &mut impl Iterator<Item = (u32, &'a str)>) -> Option<Vec<Line<'a>>> {
    let span = |text: &str| {
        let (start, count) = text.split_once(',')?;
        let start: u32 = start.parse().ok()?;
        Some(start..start.checked_add(count.parse().ok()?)?)
    };
    let (old, new) = header.strip_suffix(" @@")?.split_once(" +")?;
    let (mut old, mut new, mut lines) = (span(old)?, span(new)?, Vec::new());
    while !(old.is_empty() && new.is_empty()) {
        let (position, row) = rows.next()?;
        let (kind, number) = match row.bytes().next()? {
            b' ' => (LineKind::Context, old.next().and(new.next())?),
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
