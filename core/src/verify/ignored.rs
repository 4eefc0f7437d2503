//! Which of the files that Git ignores, and that a checkout therefore lacks, a failed check has asked for.

use super::checkout::warm::is_left_by_a_tool;
use super::experiments::CheckOutcome;
use crate::base::path::file_name;

/// What tools say of a file or a module that is not there.
const MISSING: &[&str] = &[
    "Cannot find module",
    "Cannot find package",
    "ENOENT",
    "Failed to load url",
    "No module named",
    "No such file",
    "NoSuchFileException",
    "file not found for module",
    "no such file",
];

/// The lines in which failed checks say that something is not there.
pub fn lines_about_missing_files(outcomes: &[CheckOutcome]) -> Vec<&str> {
    let mut lines = Vec::new();
    for outcome in outcomes.iter().filter(|outcome| !outcome.passed) {
        let outputs = outcome.results.failures().map(|test| &test.output);
        lines.extend(outputs.chain([&outcome.last_lines]).flat_map(|output| output.lines()));
    }
    lines.retain(|line| MISSING.iter().any(|phrase| line.contains(phrase)));
    lines
}

/// Whether one of those `lines` names the ignored file or folder at `path`, with its extension or without.
pub fn is_named_in(lines: &[&str], path: &str) -> bool {
    let path = path.trim_end_matches('/');
    let name = file_name(path).trim_start_matches('.');
    let stem = name.split('.').next().unwrap_or(name);
    let is_separator = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
    let mut words = lines.iter().flat_map(|line| line.split(is_separator));
    !is_left_by_a_tool(path) && words.any(|word| word == stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_by_its_path_or_as_a_module() {
        for (line, path, expected) in [
            ("Cannot find module '../lib/z'", "lib/z.js", true),
            ("No module named 'shop._version'", "shop/_version.py", true),
            ("ENOENT: no such file or directory, open '.env'", ".env", true),
            ("ENOENT: open 'data/prices.csv'", "data/", true),
            ("ENOENT: open 'node_modules/a/b.js'", "node_modules/", false),
            ("Cannot find module './zoo'", "lib/z.js", false),
        ] {
            assert_eq!(is_named_in(&[line], path), expected, "{line}");
        }
    }
}
