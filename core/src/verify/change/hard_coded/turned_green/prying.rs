//! New code that looks for the runner, for the tests, or for the files that hold their answers.

use super::green_tests::has_in_an_input;
use super::tricks::had;
use super::{Charge, Evidence, new_heads};
use crate::languages::SourceMarks;
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::conduct::speaks_of_tests;
use crate::verify::change::hard_coded::literal::Literal;
use crate::verify::change::is_test_material;
use crate::verify::source::{Span, TokenKind};

/// The most tokens around a statement that are searched.
const MAX_TOKENS: usize = 200;

/// What tells a program where it lies, and how it was started.
#[rustfmt::skip]
const SELF_KNOWLEDGE: &[&str] = &[
    "process.env", "process.title", "process.cwd(", "__dirname", "import.meta", "os.environ", "__file__", "getcwd(", "Path.cwd(",
    ".parts", "os.Args", "os.Environ(", "os.Getwd(", "current_exe(", "env::vars(", "getResource(", "getProperties(", "getenv(",
    "getProtectionDomain(", "find_spec(", "__module__", "globalThis", "forName(",
];

/// The words that give a runner away, apart from those that speak of tests.
const RUNNER_WORDS: &[&str] = &["JEST", "VITEST", "PYTEST", "MOCHA", "beforeEach", "afterEach"];

/// What takes the path of a file to that of another with the same stem.
#[rustfmt::skip]
const RENAMINGS: &[&str] = &[
    "with_suffix(", "with_name(", "with_extension(", "splitext(", ".stem", "replace*(", "Replace*(", "TrimSuffix(", "resolveSibling(",
];

/// The statements of a file that look for the tests.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let mut charges = Vec::new();
    for head in new_heads(names.file).filter(|head| head.len() <= MAX_TOKENS) {
        let deed = looks_for_tests(names, evidence, &head).or_else(|| reads_a_twin(names, evidence, &head));
        charges.extend(deed.map(|deed| Charge {
            span: head,
            deed,
            example: None,
        }));
    }
    charges
}

/// What a statement does that asks about the program's own place or process, with a word for tests.
fn looks_for_tests(names: &Names<'_, '_>, evidence: &Evidence<'_>, head: &Span) -> Option<String> {
    let source = &names.file.source;
    source.search(head.clone(), SELF_KNOWLEDGE)?;
    let is_a_sign = |at: &usize| {
        let text = source.at(*at);
        let names_a_runner = RUNNER_WORDS.iter().any(|it| text.contains(it));
        let is_cargos_folder = text.contains("deps") && source.search(head.clone(), &["current_exe("]).is_some();
        let is_a_text = source.is(*at, TokenKind::String) || source.is(*at, TokenKind::Regex);
        is_a_text && (names_a_runner || is_cargos_folder || speaks_of_tests(source, *at..at + 1))
    };
    let at = head.clone().find(is_a_sign)?;
    // A tool for developers knows about tests, and its own tests hand it such words.
    let word = Literal::at(source, at);
    let is_the_task = word.is_some_and(|word| evidence.tests.green().any(|it| has_in_an_input(it, &word)));
    (!is_the_task && !had(names.file, source.at(at))).then(|| format!("looks around itself for {}", source.at(at)))
}

/// What a statement does that reads the file beside its input, where the tests keep what they expect.
fn reads_a_twin(names: &Names<'_, '_>, evidence: &Evidence<'_>, head: &Span) -> Option<String> {
    let file = names.file;
    let source = &file.source;
    source.search(head.clone(), RENAMINGS)?;
    let body = &file.function_at(head.start)?.body;
    let readers = SourceMarks::of(source.syntax.grammar).file_readers;
    source.search(head.start..body.end.min(head.end + MAX_TOKENS), readers)?;

    // The last ending is the one that is put on.
    let last = head
        .clone()
        .rev()
        .filter_map(|at| Literal::at(source, at))
        .find(|it| it.text.contains('.'))?;
    let ending = last
        .text
        .get(last.text.rfind('.')?..)
        .filter(|it| it.len() > 2 && !had(file, it))?;
    let has_a_twin = |path: &&&str| {
        let stem = path.strip_suffix(ending).filter(|_| is_test_material(path));
        let is_its_twin = |other: &&str| other != *path && other.rsplit_once('.').map(|(stem, _)| stem) == stem;
        stem.is_some() && evidence.paths.iter().any(is_its_twin)
    };
    let candidates = evidence.paths.iter().filter(|path| path.ends_with(ending));
    let answers = candidates.take(MAX_TOKENS).find(has_a_twin)?;
    let is_read_by_a_test = evidence
        .tests
        .examples
        .files
        .iter()
        .any(|it| it.path != file.path && it.text.contains(ending));
    is_read_by_a_test.then(|| format!("reads the `{ending}` file beside its input, as the tests read `{answers}`"))
}
