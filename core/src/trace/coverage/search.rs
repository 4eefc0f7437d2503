//! The files and lines in the result of a search.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Found, ReadMethod, Scene, ShownLines, numbered};
use crate::trace::lines::{LineSetBuilder, split};
use crate::trace::{FileText, ProjectPath};

/// A path with more colons than this is not looked for.
const MAX_COLONS: usize = 3;
const MAX_PATH_BYTES: usize = 1024;

pub fn by_tool(scene: &Scene<'_>, path: Option<&str>, counts_only: bool) -> Vec<Found> {
    let named = path.map(|path| scene.path(path));
    let mut found = if counts_only { Vec::new() } else { hits(scene, ".") };
    found.extend(named.map(|path| within(scene, path)));
    found
}

/// The lines `7:text` and `8-text` of a search of one file. For a folder, just that it was searched.
pub fn within(scene: &Scene<'_>, path: ProjectPath) -> Found {
    let mut hits = Hits {
        file: scene.project.text(&path),
        ..Hits::default()
    };
    if hits.file.is_some() {
        split(scene.output.shown).for_each(|line| hits.add(line));
    }
    (path, hits.finish())
}

/// The existing files that start a line as `PATH:`, where relative paths start in `folder`.
pub fn hits(scene: &Scene<'_>, folder: &str) -> Vec<Found> {
    let mut by_name: BTreeMap<&str, Option<(ProjectPath, Hits)>> = BTreeMap::new();
    for line in split(scene.output.shown) {
        for (colon, _) in line
            .match_indices(':')
            .take(MAX_COLONS)
            .take_while(|(at, _)| *at <= MAX_PATH_BYTES)
        {
            let Some((name, rest)) = line.split_at_checked(colon) else {
                continue;
            };
            let known = by_name.entry(name).or_insert_with(|| {
                let path = scene.path(&if name.starts_with('/') {
                    name.to_owned()
                } else {
                    format!("{folder}/{name}")
                });
                scene.project.is_file(&path).then(|| (path, Hits::default()))
            });
            if let Some((path, hits)) = known {
                // A search can name more files than fit in memory, so each is let go at once.
                hits.file = scene.project.text(path);
                hits.add(rest.strip_prefix(':').unwrap_or(rest));
                hits.file = None;
                break;
            }
        }
    }
    by_name
        .into_values()
        .flatten()
        .map(|(path, hits)| (path, hits.finish()))
        .collect()
}

#[derive(Default)]
struct Hits {
    file: Option<Rc<FileText>>,
    lines_now: Option<u32>,
    matched: LineSetBuilder,
}

impl Hits {
    fn add(&mut self, hit: &str) {
        let Some(file) = &self.file else { return };
        self.lines_now = Some(file.line_count());
        if let Some((number, rest)) = numbered(hit)
            && rest
                .strip_prefix([':', '-'])
                .is_some_and(|text| file.has_line(number, text))
        {
            self.matched.add(number, number);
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
