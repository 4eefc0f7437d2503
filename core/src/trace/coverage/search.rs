//! The files and lines in the result of a search.

use std::collections::BTreeMap;

use super::{CallResult, ReadMethod, ShownFile, ShownLines, split_line_number};
use crate::base::blocks::split_lines;
use crate::trace::line_set::LineSetBuilder;
use crate::trace::{FileText, ProjectPath};

/// A path with more colons than this is not looked for.
const MAX_COLONS: usize = 3;

/// A path that is longer than this is not looked for.
const MAX_PATH_BYTES: usize = 1024;

/// What shows that a text before a colon is code or prose. Most lines of a search are, and each look costs system calls.
const NOT_IN_NAMES: [char; 7] = ['"', '`', ';', '|', '<', '>', '\t'];

/// What the result of an agent's search tool showed. `path` is the file or folder that the call named.
pub fn shown_by_search_tool(result: &CallResult<'_>, path: Option<&str>, counts_only: bool) -> Vec<ShownFile> {
    let searched = path.map(|path| result.resolve(path));
    let mut shown_files = if counts_only {
        Vec::new()
    } else {
        hits_in_named_files(result, ".")
    };
    if let Some(path) = searched {
        let hits = hits_in_one_file(result, &path);
        shown_files.push((path, hits));
    }
    shown_files
}

/// The lines `7:text` and `8-text` of a search of one file. For a folder, it has no lines.
pub fn hits_in_one_file(result: &CallResult<'_>, path: &ProjectPath) -> ShownLines {
    let mut hits = Hits::default();
    if let Some(file) = result.project.text(path) {
        for line in split_lines(result.output.shown) {
            hits.add(&file, line);
        }
    }
    hits.finish()
}

/// The hits of the existing files that start a line as `PATH:`, where relative paths start in `folder`.
pub fn hits_in_named_files(result: &CallResult<'_>, folder: &str) -> Vec<ShownFile> {
    // A name that is no file is kept as `None`, so that it is looked up only once.
    let mut by_name: BTreeMap<&str, Option<(ProjectPath, Hits)>> = BTreeMap::new();
    for line in split_lines(result.output.shown) {
        for (name, hit) in possible_names(line) {
            let known = by_name.entry(name).or_insert_with(|| {
                let path = existing_file(result, folder, name)?;
                Some((path, Hits::default()))
            });
            let Some((path, hits)) = known else {
                continue;
            };
            // A search can name more files than fit in memory, so none is held on to.
            if let Some(file) = result.project.text(path) {
                hits.add(&file, hit);
            }
            break;
        }
    }

    let files = by_name.into_values().flatten();
    files.map(|(path, hits)| (path, hits.finish())).collect()
}

/// Each way of splitting `line` at a colon into a file's name and a hit, with the shortest name first.
fn possible_names(line: &str) -> impl Iterator<Item = (&str, &str)> {
    line.match_indices(':')
        .take(MAX_COLONS)
        .take_while(|(colon, _)| *colon <= MAX_PATH_BYTES)
        .filter_map(|(colon, _)| Some((line.get(..colon)?, line.get(colon + 1..)?)))
        .take_while(|(name, _)| may_be_a_name(name))
}

fn may_be_a_name(text: &str) -> bool {
    let is_a_line_number = text.bytes().all(|byte| byte.is_ascii_digit());
    !is_a_line_number && !text.starts_with(' ') && !text.contains("  ") && !text.contains(NOT_IN_NAMES)
}

fn existing_file(result: &CallResult<'_>, folder: &str, name: &str) -> Option<ProjectPath> {
    let path = if name.starts_with('/') {
        result.resolve(name)
    } else {
        result.resolve(&format!("{folder}/{name}"))
    };
    result.project.is_file(&path).then_some(path)
}

/// The hits in one file so far.
#[derive(Default)]
struct Hits {
    lines_now: Option<u32>,
    matched: LineSetBuilder,
}

impl Hits {
    /// Takes a hit, `7:text`, or a line of its context, `8-text`.
    fn add(&mut self, file: &FileText, hit: &str) {
        self.lines_now = Some(file.line_count());
        if let Some((number, rest)) = split_line_number(hit)
            && let Some(text) = rest.strip_prefix([':', '-'])
            && file.has_line(number, text)
        {
            self.matched.add_line(number);
        }
    }

    fn finish(self) -> ShownLines {
        ShownLines {
            via: ReadMethod::Search,
            matched: self.matched.finish(),
            lines_now: self.lines_now,
            ..ShownLines::default()
        }
    }
}
