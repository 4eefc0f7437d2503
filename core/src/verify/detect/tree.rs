//! A project's files, with the questions that every ecosystem asks of them.

use std::collections::BTreeSet;

use super::Project;
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::base::path::{AbsPath, below, file_name, fits_name, folders_above, parent_folder};
use crate::invalid;
use crate::languages::{Language, is_in_folder, is_source_file};

/// The folders that hold other people's code, or the data of tests. What lies there is no test of the project.
#[rustfmt::skip]
const FOREIGN_FOLDERS: &[&str] = &[
    "node_modules", "site-packages", "vendor", "_vendor", "vendored", "third_party", "third-party", "thirdparty",
    "testdata", "test-data", "test_data", "fixture", "fixtures", "__fixtures__", "test-fixtures",
];

/// The folders whose projects show or measure the main one, or are made from it.
#[rustfmt::skip]
const SIDE_FOLDERS: &[&str] = &[
    "bench", "benches", "benchmark", "benchmarks", "demo", "demos", "doc", "docs", "example", "examples", "_examples",
    "fuzz", "playground", "playgrounds", "sample", "samples", "template", "templates", "website",
];

/// The folders of tests. A manifest below one is a test's data, or belongs to tests that need more than a checkout.
pub(super) const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "e2e"];

/// A language with a quarter of the source files is a main one.
const MAIN_SHARE: usize = 4;

/// The files of a project, and the programs of its machine.
pub(super) struct Tree<'a> {
    project: &'a Project<'a>,
    /// Every path, in order.
    paths: Vec<&'a str>,
}

impl<'a> Tree<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        let mut paths = project.files.paths();
        paths.sort_unstable();
        Self { project, paths }
    }

    pub fn has_program(&self, name: &str) -> bool {
        (self.project.has_program)(name)
    }

    pub fn paths(&self) -> &[&'a str] {
        &self.paths
    }

    /// The files at any depth below a folder.
    pub fn files_below(&self, folder: &str) -> &[&'a str] {
        if folder.is_empty() {
            return &self.paths;
        }
        let prefix = format!("{folder}/");
        let start = self.paths.partition_point(|path| *path < prefix.as_str());
        let rest = self.paths.get(start..).unwrap_or_default();
        let length = rest.partition_point(|path| path.starts_with(&prefix));
        rest.get(..length).unwrap_or_default()
    }

    /// Whether `folder` has a file of that name or relative path.
    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.paths.binary_search(&joined(folder, name).as_str()).is_ok()
    }

    /// The first of the names that `folder` has a file of.
    pub fn first_of<'n>(&self, folder: &str, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(folder, name))
    }

    /// The text of a file, if it was read.
    pub fn read(&self, path: &str) -> Option<String> {
        let text = self.project.files.text(path)?;
        Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }

    /// The text of a file in a folder. It is empty if there is none.
    pub fn text(&self, folder: &str, name: &str) -> String {
        self.read(&joined(folder, name)).unwrap_or_default()
    }

    /// A JSON file in a folder. It is null if there is none, or if it is damaged.
    pub fn json(&self, folder: &str, name: &str) -> Value {
        // Package managers accept a key that is given twice.
        serde_json::from_str(&self.text(folder, name)).unwrap_or_default()
    }

    /// A TOML file in a folder. It has no keys if there is none, or if it is damaged.
    pub fn toml(&self, folder: &str, name: &str) -> Value {
        json::from_toml(self.text(folder, name).as_bytes()).unwrap_or_default()
    }

    /// Refuses a manifest at the top that does not parse. Read as empty, it would give commands that mislead.
    pub fn expect_sound_manifests(&self) -> Result<(), Invalid> {
        for name in ["Cargo.toml", "pyproject.toml"] {
            json::from_toml(self.text("", name).as_bytes()).map_err(|problem| problem.within(name))?;
        }
        let text = self.text("", "package.json");
        match serde_json::from_str::<Value>(&text) {
            Err(error) if !text.is_empty() => Err(invalid!("package.json is not JSON: {error}")),
            _ => Ok(()),
        }
    }

    /// The folders that have a file of one of these names. A folder comes before those in it.
    pub fn folders_with(&self, names: &[&str]) -> BTreeSet<&'a str> {
        let files = self.paths.iter().filter(|path| names.contains(&file_name(path)));
        files
            .filter(|path| !is_foreign(path))
            .map(|path| parent_folder(path))
            .collect()
    }

    /// Whether a good share of the project's own source files is in this language.
    pub fn is_mainly_in(&self, language: &Language) -> bool {
        let mut all = 0;
        let mut in_language = 0;
        for path in &self.paths {
            if is_source_file(path) && !is_foreign(path) {
                all += 1;
                in_language += usize::from(language.has_tested_code_in(path));
            }
        }
        in_language * MAIN_SHARE >= all
    }
}

/// Whether the file at `path` is someone else's, or the data of a test.
pub(super) fn is_foreign(path: &str) -> bool {
    let is_hidden = |folder: &str| folder.starts_with('.') && ![".github", ".config"].contains(&folder);
    let is_a_blank = |folder: &str| folder.contains("{{");
    let mut folders = path.rsplit('/').skip(1);
    is_in_folder(path, FOREIGN_FOLDERS) || folders.any(|folder| is_hidden(folder) || is_a_blank(folder))
}

/// Whether a folder is or lies in one of examples, documents or benchmarks.
pub(super) fn is_illustration(folder: &str) -> bool {
    folder.split('/').any(|name| SIDE_FOLDERS.contains(&name))
}

/// Whether a folder is or lies in one of tests.
pub(super) fn is_among_tests(folder: &str) -> bool {
    folder.split('/').any(|name| TEST_FOLDERS.contains(&name))
}

/// Whether a project in this folder is beside the point, unless a workspace names it.
pub(super) fn is_aside(folder: &str) -> bool {
    is_illustration(folder) || is_among_tests(folder) || folder.starts_with('.')
}

/// The innermost of `folders` that holds the file or folder at `path`.
pub(super) fn nearest<'f>(folders: &BTreeSet<&'f str>, path: &str) -> Option<&'f str> {
    folders_above(path)
        .into_iter()
        .find_map(|folder| folders.get(folder).copied())
}

/// What remains of a path below a folder of the commit, which may be its top.
pub(super) fn within<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    if folder.is_empty() {
        Some(path)
    } else {
        below(path, folder)
    }
}

/// Where `path` leads from `folder`, as a path from the top of the commit.
pub(super) fn joined(folder: &str, path: &str) -> String {
    let place = AbsPath::root().join(folder).join(path);
    place.trim_start_matches('/').to_owned()
}

/// A folder as a message names it.
pub(super) fn shown_folder(folder: &str) -> String {
    match folder {
        "" => "this project".to_owned(),
        folder => format!("{folder}/"),
    }
}

/// The strings of the array at a JSON pointer. A lone string is a list of one.
pub(super) fn strings_at(value: &Value, pointer: &str) -> Vec<String> {
    match value.pointer(pointer) {
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        Some(Value::String(text)) => vec![text.clone()],
        _ => Vec::new(),
    }
}

/// The members of the object at a JSON pointer.
pub(super) fn entries_at<'v>(
    value: &'v Value,
    pointer: &str,
) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
    value.pointer(pointer).and_then(Value::as_object).into_iter().flatten()
}

/// Whether a workspace's patterns name the folder at this path from its top. A pattern with `!` takes folders out.
pub(super) fn is_named_by(patterns: &[String], path: &str) -> bool {
    let mut is_named = false;
    for pattern in patterns {
        match pattern.strip_prefix('!') {
            Some(pattern) if fits(pattern, path) => return false,
            Some(_) => {}
            None => is_named |= fits(pattern, path),
        }
    }
    is_named
}

/// Whether a path fits a pattern with `*` and `**`.
fn fits(pattern: &str, path: &str) -> bool {
    let names: Vec<&str> = path.split('/').collect();
    // The numbers of names that the pattern so far can stand for.
    let mut lengths = BTreeSet::from([0]);
    for piece in pattern.split('/').filter(|piece| !["", "."].contains(piece)) {
        let fits_next = |length: &usize| names.get(*length).is_some_and(|name| fits_name(piece, name));
        lengths = match (piece, lengths.first()) {
            ("**", Some(shortest)) => (*shortest..=names.len()).collect(),
            _ => lengths.into_iter().filter(fits_next).map(|length| length + 1).collect(),
        };
    }
    lengths.contains(&names.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_name_the_members_of_a_workspace() {
        let patterns = ["./packages/*", "apps/**", "!**/old", "lib-*-js/"].map(str::to_owned);
        for (folder, expected) in [
            ("packages/a", true),
            ("packages/a/b", false),
            ("apps/a/b", true),
            ("apps/a/old", false),
            ("lib-a-js", true),
            ("lib-js", false),
        ] {
            assert_eq!(is_named_by(&patterns, folder), expected, "{folder}");
        }
    }
}
