//! What the text of a project's tests shows of their runner and their imports.

use std::collections::BTreeSet;

use crate::base::path::file_name;
use crate::languages::{is_in_folder, is_test_file};
use crate::verify::detect::tree::{Tree, is_illustration, within};

/// The plugins of pytest, each with what shows in a test that it is needed.
const PLUGINS_IN_TESTS: &[(&str, &str)] = &[("pytest_asyncio", "mark.asyncio"), ("pytest_mock", "mocker.patch")];

/// What shows in a test that it may start a program by its name.
const STARTING_WORDS: &[&str] = &[
    "subprocess",
    "import sh\n",
    "pexpect",
    "plumbum",
    "os.system",
    "script_runner",
];

/// What a file of tests can hardly do without. The last is a function with no parameter.
const TESTING_WORDS: &[&str] = &["assert", "expect", "pytest", "Test", "():"];

/// The tests of one project. Its paths start at the project's folder.
#[derive(Clone, Default)]
pub(super) struct Suite {
    /// The files that hold tests.
    pub files: Vec<String>,
    /// The folders of examples, documents and benchmarks that hold tests too.
    pub illustrations: BTreeSet<String>,
    /// The top-level modules that its code imports, in lower case.
    pub imports: BTreeSet<String>,
    /// Those that it imports only at times. Without one of them, a test is often skipped.
    pub optional_imports: BTreeSet<String>,
    /// Whether unittest would miss one of its tests, or one of its fixtures.
    pub needs_pytest: bool,
    /// Whether a test may start a program from `PATH`, such as the project's own.
    pub starts_programs: bool,
    /// Whether a file does not show that its classes are those of unittest.
    pub has_unknown_classes: bool,
}

impl Suite {
    /// Reads the files for which [`is_test_code`] holds.
    pub fn read(tree: &Tree<'_>, folder: &str, paths: &[&str]) -> Self {
        let mut suite = Self::default();
        for path in paths {
            let inner = within(path, folder).unwrap_or(path);
            let first_folder = inner.split_once('/').map_or("", |(first, _)| first);
            if is_illustration(first_folder) {
                suite.illustrations.insert(first_folder.to_owned());
                continue;
            }

            let text = tree.read(path);
            if holds_tests(tree, path) {
                suite.files.push(inner.to_owned());
                suite.has_unknown_classes |= text.as_ref().is_none_or(|text| !text.contains("TestCase"));
                suite.needs_pytest |= text.as_deref().is_none_or(has_test_outside_a_test_case);
            }
            let text = text.unwrap_or_default();
            suite.imports.extend(text.lines().flat_map(imported_modules));
            suite.optional_imports.extend(text.lines().flat_map(optional_modules));
            suite.starts_programs |= STARTING_WORDS.iter().any(|word| text.contains(word));
            let plugins = PLUGINS_IN_TESTS.iter().filter(|(_, sign)| text.contains(sign));
            suite.imports.extend(plugins.map(|(plugin, _)| (*plugin).to_owned()));
            suite.needs_pytest |= file_name(path) == "conftest.py";
        }
        suite.needs_pytest |= suite.imports.contains("pytest");
        suite
    }

    /// Adds what another suite needs.
    pub fn add(&mut self, other: &Self) {
        self.files.extend(other.files.iter().cloned());
        self.imports.extend(other.imports.iter().cloned());
        self.optional_imports.extend(other.optional_imports.iter().cloned());
        self.needs_pytest |= other.needs_pytest;
    }
}

/// Whether the file at `path` is a test, or a helper of tests.
pub(super) fn is_test_code(path: &str) -> bool {
    let is_helper = file_name(path) == "conftest.py" || is_in_folder(path, &["test", "tests"]);
    path.ends_with(".py") && (is_helper || is_test_file(path))
}

/// Whether a file is named as one of tests, and declares one. A file that was not read is taken to.
pub(in crate::verify::detect) fn holds_tests(tree: &Tree<'_>, path: &str) -> bool {
    let declares_test = |line: &str| is_test_function(line.trim_start()) || is_test_class(line);
    // A module of the product may have that name, such as one with the predicates of a template language.
    let is_a_module = |text: &str| {
        file_name(path) == "tests.py"
            && text.contains("return ")
            && !TESTING_WORDS.iter().any(|word| text.contains(word))
    };
    let has_tests = |text: String| text.lines().any(declares_test) && !is_a_module(&text);
    is_test_file(path) && tree.read(path).is_none_or(has_tests)
}

fn is_test_function(line: &str) -> bool {
    line.starts_with("def test") || line.starts_with("async def test")
}

fn is_test_class(line: &str) -> bool {
    line.starts_with("class Test") || (line.starts_with("class ") && line.contains("TestCase"))
}

fn has_test_outside_a_test_case(text: &str) -> bool {
    let is_plain_class =
        |line: &str| line.starts_with("class Test") && (!line.contains('(') || line.contains("(object)"));
    text.lines().any(|line| is_test_function(line) || is_plain_class(line))
}

/// The modules that a line imports inside a block, or through `importorskip`.
fn optional_modules(line: &str) -> Vec<String> {
    match line.split_once("importorskip(") {
        Some((_, rest)) => rest
            .split(['"', '\'', '.'])
            .nth(1)
            .map(str::to_ascii_lowercase)
            .into_iter()
            .collect(),
        None if line.starts_with([' ', '\t']) => imported_modules(line.trim_start()),
        None => Vec::new(),
    }
}

/// The top-level modules that a line imports at the margin.
fn imported_modules(line: &str) -> Vec<String> {
    let names: Vec<&str> = match line.split_once(' ') {
        Some(("import", names)) => names.split(',').collect(),
        Some(("from", rest)) => vec![rest],
        _ => Vec::new(),
    };
    let modules = names
        .iter()
        .filter_map(|name| name.trim_start().split([' ', '.']).next());
    modules
        .filter(|module| !module.is_empty())
        .map(str::to_ascii_lowercase)
        .collect()
}
