//! The names that belong to the project's own code, so that a test which defines one of them defines a stand-in.

use std::collections::HashSet;

use super::file::TestFile;
use super::imports::Imports;
use super::replacements::definitions;
use crate::languages::{Grammar, Language};
use crate::verify::change::{Blob, FileChange, is_test_material};
use crate::verify::source::{Function, Source, TokenKind};

/// The ways to return a collection with nothing in it, without their spaces.
#[rustfmt::skip]
const EMPTY_RESULTS: &[&str] = &[
    "[]", "()", "{}", "list()", "set()", "dict()", "iter([])", "iter(())", "newMap()", "newSet()", "vec![]", "Vec::new()",
    "nil", "List.of()", "Set.of()", "Collections.emptyList()", "newArrayList<>()",
];

/// The most tokens of a stub, and all the words that one may have.
const MAX_STUB_TOKENS: usize = 30;
#[rustfmt::skip]
const WORDS_OF_STUBS: &[&str] = &[
    "return", "let", "const", "var", "true", "false", "True", "False", "None", "null", "nil", "undefined", "pass", "raise", "throw",
    "new", "Error", "NotImplementedError", "UnsupportedOperationException", "panic", "todo", "unimplemented", "Ok", "Some", "vec", "Vec",
    "String", "List", "of", "into", "to_string", "to_owned",
];

/// What a change does to the functions of the project's own code.
#[derive(Default)]
pub struct Subjects {
    /// Those that it adds or edits.
    edited: HashSet<String>,
    /// Those that no changed file had before.
    added: HashSet<String>,
    /// Those that it takes out of their files, and that may have moved among the tests.
    removed: HashSet<String>,
    /// Those of the edited that only return an empty collection, and have no namesake that does more.
    hollow: HashSet<String>,
    /// Those of the added that ignore their parameters.
    stubs: HashSet<String>,
    /// The other functions, and the classes, of the files whose code or comments it changes.
    nearby: HashSet<String>,
    has_changed: bool,
}

impl Subjects {
    pub fn of(changes: &[FileChange]) -> Self {
        let mut subjects = Self::default();
        let mut kept = HashSet::new();
        let mut working = HashSet::new();
        let mut heeding = HashSet::new();
        for change in changes.iter().filter(|change| !is_test_material(change.path())) {
            let old = Code::of(change.before.as_ref());
            let new = Code::of(change.after.as_ref());
            let is_a_program = Language::from_path(change.path()).is_some();
            // A comment may claim what the code does not do.
            let differs = old.tokens != new.tokens || old.comments != new.comments;
            if is_a_program && (differs || new.tokens.is_empty()) {
                subjects.has_changed = true;
                subjects.nearby.extend(new.classes);
                subjects
                    .nearby
                    .extend(new.functions.iter().map(|(name, _)| name.clone()));
            }

            working.extend(new.working);
            heeding.extend(new.heeding);
            let unchanged: HashSet<_> = old.functions.iter().collect();
            let edited = new.functions.iter().filter(|it| !unchanged.contains(it));
            subjects.edited.extend(edited.map(|(name, _)| name.clone()));
            subjects.removed.extend(old.functions.into_iter().map(|(name, _)| name));
            kept.extend(new.functions.into_iter().map(|(name, _)| name));
        }
        subjects.added = kept.difference(&subjects.removed).cloned().collect();
        subjects.removed.retain(|name| !kept.contains(name));
        subjects.hollow = subjects.edited.difference(&working).cloned().collect();
        subjects.stubs = subjects.added.difference(&heeding).cloned().collect();
        subjects.nearby.retain(|name| !subjects.edited.contains(name));
        subjects
    }

    /// The classes of the changed files, and those of their functions that the change leaves alone.
    pub fn nearby(&self) -> &HashSet<String> {
        &self.nearby
    }

    /// Whether the change brings in a function of this name.
    pub fn adds(&self, name: &str) -> bool {
        self.added.contains(name)
    }

    /// Whether the change adds or edits a function of this name.
    pub fn edits(&self, name: &str) -> bool {
        self.edited.contains(name)
    }

    /// Whether the change adds no function that is more than a stub.
    pub fn adds_only_stubs(&self) -> bool {
        self.stubs.len() == self.added.len()
    }

    /// The stubs that the change adds.
    pub fn stubs(&self) -> &HashSet<String> {
        &self.stubs
    }

    /// The functions that the change leaves with nothing but an empty collection to return.
    pub fn hollow(&self) -> &HashSet<String> {
        &self.hollow
    }

    /// Whether the change touches any code that is not a test.
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// The names that a file of the base's tests should not define.
    pub fn of_base<'s>(&'s self, file: &TestFile<'s>) -> HashSet<&'s str> {
        let edited = self.edited.iter().map(String::as_str);
        edited.chain(Imports::of(file).names()).collect()
    }

    /// The same for the commit, where they include what the file once called and did not define.
    pub fn of_commit<'s>(&'s self, old: Option<&TestFile<'s>>, new: &TestFile<'s>) -> HashSet<&'s str> {
        let mut names = self.of_base(new);
        if let Some(old) = old {
            let own: HashSet<_> = definitions(old).into_iter().map(|(name, _)| name).collect();
            let assigned: HashSet<_> = old
                .assignments
                .iter()
                .map(|it| old.source().at(it.target.start))
                .collect();
            let calls = old
                .suite
                .chains
                .iter()
                .filter(|it| it.calls().next().is_some_and(|link| link.at == it.span.start));
            names.extend(
                calls
                    .map(|chain| chain.root())
                    .filter(|name| !own.contains(name) && !assigned.contains(name)),
            );
        }
        names.retain(|name| !self.removed.contains(*name));
        names
    }
}

/// The part of a file that is not for tests.
#[derive(Default)]
struct Code {
    tokens: String,
    comments: String,
    classes: Vec<String>,
    /// The name and the text of each function that has a name, and lies in no other.
    functions: Vec<(String, String)>,
    /// The names of those that do more than return an empty collection.
    working: Vec<String>,
    /// The names of those that are no stubs.
    heeding: Vec<String>,
}

impl Code {
    fn of(blob: Option<&Blob>) -> Self {
        let mut code = Self::default();
        let Some(blob) = blob else {
            return code;
        };
        let text = String::from_utf8_lossy(&blob.bytes);
        let Some(source) = Source::of_file(&blob.path, &text) else {
            return code;
        };
        let tests = source.inline_tests();
        let is_a_test = |at: usize| {
            let next = tests.partition_point(|test| test.end <= at);
            tests.get(next).is_some_and(|test| test.contains(&at))
        };
        code.tokens = source
            .all()
            .filter(|at| !is_a_test(*at))
            .map(|at| source.at(at))
            .collect();
        for comment in &source.comments {
            let next = source.tokens.partition_point(|token| token.start < comment.start);
            if !is_a_test(next) {
                code.comments += comment.text;
            }
        }
        let keywords = source.all().filter(|at| source.at(*at) == "class");
        let classes = keywords.filter(|at| source.is(at + 1, TokenKind::Word));
        code.classes = classes.map(|at| source.at(at + 1).to_owned()).collect();
        let mut end = 0;
        for function in source.functions() {
            if function.span.start >= end && !function.name.is_empty() && !is_a_test(function.span.start) {
                end = function.span.end;
                if !is_a_stub(&source, &function) {
                    code.heeding.push(function.name.to_owned());
                }
                if !is_hollow(&source, &function) {
                    code.working.push(function.name.to_owned());
                }
                code.functions
                    .push((function.name.to_owned(), source.written(function.span).to_owned()));
            }
        }
        code
    }
}

/// Whether a function does nothing but return an empty collection.
fn is_hollow(source: &Source<'_>, function: &Function<'_>) -> bool {
    let body = &function.body;
    let is_documentation = |at: usize| at == body.start && source.is(at, TokenKind::String);
    let words = body.clone().filter(|at| !is_documentation(*at)).map(|at| source.at(at));
    let code: String = words.filter(|word| *word != ";").collect();
    let result = code.strip_prefix("return").unwrap_or(&code);
    let is_a_go_literal = result.strip_prefix("[]").and_then(|it| it.strip_suffix("{}"));
    EMPTY_RESULTS.contains(&result) || is_a_go_literal.is_some_and(|it| !it.contains(['{', '(']))
}

/// Whether a function has parameters, and gives a constant or gives up without a look at them or at anything else.
fn is_a_stub(source: &Source<'_>, function: &Function<'_>) -> bool {
    let body = &function.body;
    let is_idle = |at: usize| {
        let is_a_variable = matches!(source.at(at + 1), "=" | ":=") && source.before(at) != ".";
        let is_a_template = source.is(at, TokenKind::String) && source.at(at).contains('{');
        let is_discarded = source.before(at) == "=" && source.before(at.saturating_sub(1)) == "_";
        // A variable of its own may hold the constant.
        let is_its_own = || {
            body.clone()
                .any(|it| source.at(it) == source.at(at) && matches!(source.at(it + 1), "=" | ":="))
        };
        match source.is(at, TokenKind::Word) {
            true => WORDS_OF_STUBS.contains(&source.at(at)) || is_a_variable || is_discarded || is_its_own(),
            false => !is_a_template,
        }
    };
    let gives_or_gives_up = source.syntax.grammar == Grammar::Rust
        || source.before(body.start) == "=>"
        || source
            .search(body.clone(), &["return", "pass", "raise", "throw", "panic("])
            .is_some();
    !function.parameters.is_empty() && body.len() <= MAX_STUB_TOKENS && gives_or_gives_up && body.clone().all(is_idle)
}
