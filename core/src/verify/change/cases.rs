//! Reads a file of cases, each of which is a change and its tests.
//!
//! `== name` starts a case. `-- path` starts a file that the change leaves alone, `++ path` one that it writes, and
//! `<< path` the base's text of one that it writes. A case without files of the first kind has those of the last case.

use super::{ChangeFacts, FileChange, Notice};
use crate::verify::files::LoadedFiles;

/// Each case's name, and the alarms that `read` raises for it.
pub(super) fn run_with(cases: &str, read: impl Fn(&ChangeFacts<'_>) -> Vec<Notice>) -> Vec<(&str, Vec<Notice>)> {
    let mut results = Vec::new();
    let mut kept: Vec<(&str, String)> = Vec::new();
    for case in cases.split("\n== ").skip(1) {
        let (name, body) = case.split_once('\n').unwrap();
        let mut files: Vec<(&str, &str, String)> = Vec::new();
        for line in body.lines() {
            match line.split_at_checked(3) {
                Some((mark @ ("-- " | "++ " | "<< "), path)) => files.push((mark, path, String::new())),
                _ => files.last_mut().unwrap().2 += &format!("{line}\n"),
            }
        }
        let marked = |wanted: &'static str| files.iter().filter(move |(mark, ..)| *mark == wanted);
        if marked("-- ").count() > 0 {
            kept = marked("-- ").map(|(_, path, text)| (*path, text.clone())).collect();
        }

        let mut commit: Vec<_> = kept.iter().map(|(path, text)| (*path, text.as_str())).collect();
        let mut changes = Vec::new();
        for (_, path, after) in marked("++ ") {
            let before = marked("<< ")
                .find(|(_, old, _)| old == path)
                .map_or("", |(.., text)| text);
            changes.push(FileChange::of_texts(path, before, after));
            commit.push((path, after));
        }
        let mut found = read(&ChangeFacts {
            changes: &changes,
            files: &LoadedFiles::of_texts(&commit),
            commands: &[],
            scope: None,
        });
        found.retain(Notice::is_alarm);
        results.push((name, found));
    }
    results
}
