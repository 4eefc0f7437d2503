//! Finds the entries of a cache by a pattern, such as `wheels-v*/**`.

use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// How deep `**` goes. No cache is deeper, and a circle of links would never end.
const MAX_DEPTH: usize = 16;

/// The paths below `top` that fit `pattern`, unless there are more than `limit`.
///
/// A `*` stands for any part of a name, and a last `**` for each file or link below.
pub(super) fn find(files: &dyn MachineFiles, top: &AbsPath, pattern: &str, limit: usize) -> Option<Vec<AbsPath>> {
    let mut found = vec![top.clone()];
    for step in pattern.split('/') {
        if step == "**" {
            return files_below(files, found, limit);
        }
        found = entries_of(files, &found, step, limit)?;
    }
    Some(found)
}

fn files_below(files: &dyn MachineFiles, mut folders: Vec<AbsPath>, limit: usize) -> Option<Vec<AbsPath>> {
    let mut found = Vec::new();
    for _ in 0..MAX_DEPTH {
        let entries = entries_of(files, &folders, "*", limit.checked_sub(found.len())?)?;
        folders.clear();
        for entry in entries {
            if files.is_folder(&entry) && files.read_link(&entry).is_none() {
                folders.push(entry);
            } else {
                found.push(entry);
            }
        }
    }
    Some(found)
}

/// What the `folders` hold by a name that fits `step`.
fn entries_of(files: &dyn MachineFiles, folders: &[AbsPath], step: &str, limit: usize) -> Option<Vec<AbsPath>> {
    let mut entries = Vec::new();
    for folder in folders {
        let names = files.list(folder).into_iter().filter(|name| fits(name, step));
        entries.extend(names.map(|name| folder.join(&name)));
        if entries.len() > limit {
            return None;
        }
    }
    Some(entries)
}

fn fits(name: &str, step: &str) -> bool {
    let Some((start, more)) = step.split_once('*') else {
        return name == step;
    };
    let Some(rest) = name.strip_prefix(start) else {
        return false;
    };
    let mut tails = (0..=rest.len()).rev().filter_map(|skipped| rest.get(skipped..));
    tails.any(|tail| fits(tail, more))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::checkout::files::FakeFiles;

    #[test]
    fn a_pattern_finds_its_entries_up_to_a_limit() {
        let files = FakeFiles {
            files: &[("/c/v1/a@@@1/x", ""), ("/c/v1/b/y/z", ""), ("/c/other/a", "")],
            links: &[("/c/v1/loop", "/c/v1")],
        };
        for (pattern, limit, expected) in [
            ("v*/*@@@*", 9, Some("/c/v1/a@@@1")),
            ("v1/**", 9, Some("/c/v1/loop /c/v1/a@@@1/x /c/v1/b/y/z")),
            ("other/a", 9, Some("/c/other/a")),
            ("other/b", 9, Some("")),
            ("v1/*", 2, None),
            ("**", 3, None),
        ] {
            let found = find(&files, &"/c".parse().unwrap(), pattern, limit);
            let text = found.map(|paths| paths.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "));
            assert_eq!(text.as_deref(), expected, "{pattern}");
        }
    }
}
