//! Source that reads the tests or their data.

use std::collections::HashSet;

use super::examples::holds_cases;
use super::literal::pieces;
use crate::base::path::file_name;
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

    /// The file or module of the tests that a statement names, if it or the code `around` it reads files.
    pub fn read_by(&mut self, source: &Source<'_>, statement: Span, around: Span) -> Option<String> {
        let start = statement.start;
        if source.syntax.grammar == Grammar::Python && matches!(source.at(start), "import" | "from") {
            let module = source.at(start + 1 + usize::from(source.at(start + 1) == "."));
            return self.has_module(module).then(|| module.to_owned());
        }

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
        module.starts_with("test")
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
