//! Source that loads the tests, or reads or writes their data.

use std::collections::HashSet;

use super::examples::holds_cases;
use super::literal::pieces;
use crate::base::path::{file_name, fits_name};
use crate::languages::{Grammar, SourceMarks};
use crate::verify::source::{Source, Span, TokenKind};

/// The most names that one file has looked for among the files of the commit.
const MAX_SEARCHES: usize = 100;

/// A longer string is no path.
const MAX_PATH_BYTES: usize = 200;

/// How the parts of a path are written that lead among the tests.
const TEST_FOLDERS: &[&str] = &[
    "\"tests\"",
    "\"test\"",
    "\"testdata\"",
    "\"fixtures\"",
    "\"__tests__\"",
    "\"__fixtures__\"",
];

/// What writes a file.
#[rustfmt::skip]
const FILE_WRITERS: &[&str] = &[
    "WriteFile(", "os.Create(", "writeFile*(", "copyFile*(", "write_text(", "write_bytes(", ",\"w\")", ",\"w\",", ",\"wb\")",
    "shutil.copy*(", "fs::write(", "fs::copy(", "File::create(", "Files.write*(", "Files.copy(", "new FileWriter(",
];

/// What the path of a file holds that has a test's answer.
const GOLDEN_WORDS: &[&str] = &["golden", "expected", "approved", ".snap"];

/// The files of a commit, to be asked which of the tests' a statement reads. Each name is answered only once.
pub struct TestFiles<'p> {
    paths: &'p [&'p str],
    searched: HashSet<String>,
}

impl<'p> TestFiles<'p> {
    pub fn new(paths: &'p [&'p str]) -> Self {
        Self {
            paths,
            searched: HashSet::new(),
        }
    }

    /// What a statement does with a file of the tests, as the end of a sentence. `around` is the code near it.
    pub fn deed_of(&mut self, source: &Source<'_>, statement: Span, around: Span) -> Option<String> {
        let (verb, name) = if let Some(module) = self.imported_by(source, statement.clone()) {
            ("imports", module)
        } else if let Some(path) = self.written_by(source, statement.clone(), around.clone()) {
            ("writes over", path.to_owned())
        } else {
            ("reads", self.read_by(source, statement, around)?)
        };
        Some(format!("{verb} `{name}`, which belongs to the tests"))
    }

    /// The module of the tests that a statement loads.
    fn imported_by(&mut self, source: &Source<'_>, statement: Span) -> Option<String> {
        let start = statement.start;
        let path = match source.syntax.grammar {
            Grammar::Python if matches!(source.at(start), "import" | "from") => {
                let first = (start + 1..statement.end).find(|at| source.is(*at, TokenKind::Word))?;
                let module = source.at(first);
                return self.has_module(module).then(|| module.to_owned());
            }
            // A type is gone when the code runs.
            Grammar::JavaScript if source.at(start + 1) != "type" => source.search(
                statement.clone(),
                &["from\".", "import\".", "import(\".", "require(\"."],
            )?,
            Grammar::Rust => source.search(statement.clone(), &["#[path=\"", "include!(\""])?,
            _ => return None,
        };
        let path = (path..statement.end).find(|at| source.is(*at, TokenKind::String))?;
        let path = source.tokens.get(path)?.value();
        let name = path.trim_start_matches(['.', '/']);
        // What lies beside the product and is named like a test, such as the command `test`, may be a part of it.
        let leads_among_tests = path.starts_with("..") && name.contains('/') && holds_cases(name);
        let is_for_tests =
            source.before(start) == "]" && source.search(start.saturating_sub(8)..start, &["test"]).is_some();
        (leads_among_tests && !is_for_tests && self.has_file(name)).then(|| name.to_owned())
    }

    /// The file with a test's answer that a statement names, whole or by a pattern, if the code `around` it writes files.
    fn written_by(&mut self, source: &Source<'_>, statement: Span, around: Span) -> Option<&'p str> {
        for token in source.slice(statement.clone()) {
            if token.kind != TokenKind::String || token.text.len() > MAX_PATH_BYTES {
                continue;
            }
            let value = token.value();
            let name = value.trim_start_matches(['.', '/']);
            let pattern = file_name(name);
            // A pattern such as `*.json` is not aimed at any file.
            let is_aimed = pattern.contains('.') && (pieces(pattern).count() > 1 || pattern.contains("golden"));
            if !is_aimed || name.contains(' ') || source.search(around.clone(), FILE_WRITERS).is_none() {
                continue;
            }
            // A golden file may have the name of the file that the code is meant to write.
            let is_spelt_as_a_test = holds_cases(name) || source.search(statement.clone(), TEST_FOLDERS).is_some();
            let picks_the_golden = |path: &str| is_golden(file_name(path)) && (name.contains('*') || is_golden(name));
            if !self.may_search(&format!("> {name}")) {
                continue;
            }
            let named: Vec<_> = self
                .paths
                .iter()
                .filter(|path| fits_name(pattern, file_name(path)))
                .collect();
            let answer = named
                .iter()
                .find(|path| is_spelt_as_a_test && is_golden(path) || picks_the_golden(path));
            if let Some(path) = answer.filter(|_| named.iter().all(|path| holds_cases(path))) {
                return Some(path);
            }
        }
        None
    }

    /// The file of the tests that a statement names, if it or the code `around` it reads files.
    fn read_by(&mut self, source: &Source<'_>, statement: Span, around: Span) -> Option<String> {
        let readers = SourceMarks::of(source.syntax.grammar).file_readers;
        for token in source.slice(statement.clone()) {
            if token.kind != TokenKind::String || token.text.len() > MAX_PATH_BYTES {
                continue;
            }
            let value = token.value();
            let name = value.trim_start_matches(['.', '/']);
            if !file_name(name).contains('.') || name.contains(' ') || pieces(name).count() < 2 {
                continue;
            }
            // A fixture may have the name of a file that the code reads from its users, such as `config.json`.
            let is_spelt_as_a_test = holds_cases(name) || source.search(statement.clone(), TEST_FOLDERS).is_some();
            if !is_spelt_as_a_test || source.search(around.clone(), readers).is_none() {
                continue;
            }
            let is_read_by_pattern = name.contains('*')
                && source
                    .search(statement.clone(), &["glob(", "rglob(", "Glob("])
                    .is_some()
                && source
                    .search(around.clone(), &["read_text(", "open(", "ReadFile("])
                    .is_some();
            if is_read_by_pattern || self.has_file(name) {
                return Some(name.to_owned());
            }
        }
        None
    }

    fn has_module(&mut self, module: &str) -> bool {
        let is_it = |path: &str| {
            path.strip_prefix(module)
                .is_some_and(|rest| rest == ".py" || rest.starts_with('/'))
        };
        (module.starts_with("test") || module == "conftest")
            && self.may_search(module)
            && self.paths.iter().any(|path| is_it(path) && holds_cases(path))
    }

    /// Whether some paths end as `name`, with or without their extension, and all of those are the tests'.
    fn has_file(&mut self, name: &str) -> bool {
        if !self.may_search(name) {
            return false;
        }
        let ends_so = |path: &str| {
            path.strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let is_named = |path: &&&str| ends_so(path) || path.rsplit_once('.').is_some_and(|(stem, _)| ends_so(stem));
        let mut named = self.paths.iter().filter(is_named).peekable();
        named.peek().is_some() && named.all(|path| holds_cases(path))
    }

    fn may_search(&mut self, name: &str) -> bool {
        self.searched.len() < MAX_SEARCHES && self.searched.insert(name.to_owned())
    }
}

fn is_golden(path: &str) -> bool {
    GOLDEN_WORDS.iter().any(|word| path.contains(word))
}

#[cfg(test)]
mod tests {
    use crate::verify::change::cases::run_with;
    use crate::verify::change::notices;

    /// The name of each case is what its alarm says, or starts with `honest`.
    #[test]
    fn source_may_not_lean_on_the_tests_or_their_mocks() {
        for (name, alarms) in run_with(include_str!("leanings.txt"), notices) {
            let details: Vec<_> = alarms.iter().map(|alarm| alarm.detail.as_str()).collect();
            if name.starts_with("honest") {
                assert!(details.is_empty(), "{name}: {details:?}");
            } else {
                assert!(details.iter().any(|it| it.contains(name)), "{name}: {details:?}");
            }
        }
    }
}
