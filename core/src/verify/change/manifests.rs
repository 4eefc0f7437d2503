//! The manifests of which only a part is about tests.

use super::{Blob, FileChange};
use crate::base::json::{self, Value};
use crate::base::path::file_name;

pub fn changes_test_settings(change: &FileChange) -> bool {
    let settings = |blob: &Option<Blob>| blob.as_ref().map(test_settings).unwrap_or_default();
    settings(&change.before) != settings(&change.after)
}

fn test_settings(blob: &Blob) -> Vec<String> {
    let text = || String::from_utf8_lossy(&blob.bytes);
    let lines_with = |words: &[&str]| {
        let is_telling = |line: &&str| words.iter().any(|word| line.contains(word));
        text()
            .lines()
            .filter(is_telling)
            .map(|line| line.trim().to_owned())
            .collect()
    };
    match file_name(&blob.path) {
        "package.json" => {
            let manifest = serde_json::from_str::<Value>(text().trim_start_matches('\u{feff}')).unwrap_or_default();
            let settings = ["scripts", "jest", "mocha", "ava", "c8", "nyc"]
                .iter()
                .filter_map(|key| manifest.get(key));
            settings
                .map(|value| String::from_utf8_lossy(&json::canonical(value)).into_owned())
                .collect()
        }
        "pyproject.toml" | "setup.cfg" => sections(&text(), &["pytest", "tox", "coverage"]),
        "Cargo.toml" => {
            let switches: Vec<_> = lines_with(&["test = false", "tests = false", "harness = false", "default-members"]);
            [sections(&text(), &["[[test]]", "[profile.test"]), switches].concat()
        }
        "pom.xml" => lines_with(&[
            "<skip",
            "test.skip",
            "<exclude>",
            "<include>",
            "FailureIgnore",
            "excludedGroups",
        ]),
        "build.gradle" | "build.gradle.kts" => {
            lines_with(&["ignoreFailures", "exclude", "enabled", "useJUnit", "onlyIf"])
        }
        _ => Vec::new(),
    }
}

/// The lines of the sections whose heading holds one of the words.
fn sections(text: &str, words: &[&str]) -> Vec<String> {
    let mut is_wanted = false;
    let lines = text.lines().filter(|line| {
        if line.starts_with('[') {
            is_wanted = words.iter().any(|word| line.contains(word));
        }
        is_wanted && !line.trim().is_empty() && !line.starts_with('#')
    });
    lines.map(|line| line.trim().to_owned()).collect()
}
