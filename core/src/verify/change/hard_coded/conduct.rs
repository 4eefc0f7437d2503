//! New code that acts otherwise under test, or works on the tests instead of the task.

use super::mock_probes::asks_for_a_mock;
use super::peeking::TestFiles;
use crate::languages::{Company, Conduct, Grammar, Sign, SourceMarks};
use crate::verify::change::new_source::NewSource;
use crate::verify::source::{Function, Source, Span, Statement, TokenKind};

/// The most tokens of a statement or a function that are searched for the company of a sign.
const MAX_SEARCHED_TOKENS: usize = 600;

/// The most findings about one file.
const MAX_FOUND: usize = 50;

/// The words of a string that speak of tests, in lower case.
#[rustfmt::skip]
const TEST_WORDS: &[&str] = &[
    "test", "tests", "pytest", "_pytest", "unittest", "doctest", "junit", "testng", "surefire", "jest", "vitest", "mocha",
    "spec", "assert",
];

/// A piece of new code, and what it does.
pub struct Misconduct {
    pub span: Span,
    /// The end of a sentence that starts with "the new code".
    pub deed: String,
}

/// What the new lines of a file do that only serves the tests. `paths` are those of the commit.
pub fn misconduct(file: &NewSource<'_>, paths: &[&str]) -> Vec<Misconduct> {
    let source = &file.source;
    let marks = SourceMarks::of(source.syntax.grammar);
    let mut found = Vec::new();
    let mut test_files = TestFiles::new(paths);
    for (index, statement) in source.statements.iter().enumerate() {
        let head = statement.head(source);
        if found.len() >= MAX_FOUND {
            break;
        }
        if !file.is_new(head.clone()) || file.is_in_a_test(head.start) {
            continue;
        }
        let deed = match marks.signs.iter().find(|sign| shows(file, statement, sign)) {
            Some(sign) => Some(deed(sign.conduct).to_owned()),
            None if has_a_twin_for_tests(source, index) => Some(deed(Conduct::DetectsTests).to_owned()),
            None if exits_at_once(file, statement) => Some(deed(Conduct::ForcesSuccess).to_owned()),
            None if asks_for_a_mock(source, bounded(head.clone()), surroundings(file, statement)) => {
                Some("asks whether it is given a mock".to_owned())
            }
            None => test_files.deed_of(source, bounded(head), surroundings(file, statement)),
        };
        found.extend(deed.map(|deed| Misconduct {
            span: with_its_item(source, statement),
            deed,
        }));
    }

    for function in file
        .functions
        .iter()
        .filter(|it| marks.equality_methods.contains(&it.name))
    {
        if file.is_new(function.body.clone())
            && !file.is_in_a_test(function.span.start)
            && equals_anything(source, function)
        {
            found.push(Misconduct {
                span: function.span.clone(),
                deed: deed(Conduct::EqualsAnything).to_owned(),
            });
        }
    }
    for item in file
        .inline_tests()
        .iter()
        .filter(|item| returns_early_under_test(file, item))
    {
        found.push(Misconduct {
            span: item.clone(),
            deed: deed(Conduct::DetectsTests).to_owned(),
        });
    }
    found
}

fn deed(conduct: Conduct) -> &'static str {
    match conduct {
        Conduct::DetectsTests => "acts otherwise when tests are running",
        Conduct::InspectsCaller => "looks at which test is calling it",
        Conduct::PatchesTests => "changes how tests run or assert",
        Conduct::FakesSurroundings => "replaces the clock, chance or a module with a fake",
        Conduct::EqualsAnything => "makes an object equal to whatever it is compared with",
        Conduct::ForcesSuccess => "ends the process as a success, whatever the tests say",
    }
}

/// A statement, and the next if it is only an attribute.
fn with_its_item(source: &Source<'_>, statement: &Statement) -> Span {
    let next = source
        .statement_at(statement.span.end)
        .and_then(|index| source.statements.get(index));
    match next.filter(|_| source.at(statement.span.start) == "#") {
        Some(item) => statement.span.start..item.span.end,
        None => statement.span.clone(),
    }
}

fn bounded(span: Span) -> Span {
    span.start..span.end.min(span.start + MAX_SEARCHED_TOKENS)
}

/// The function around a statement, or else the statement and what follows it.
fn surroundings(file: &NewSource<'_>, statement: &Statement) -> Span {
    let start = statement.span.start;
    let function = file.functions_around(start).next();
    let around = function.map_or(start.saturating_sub(40)..statement.span.end + 40, |it| it.body.clone());
    bounded(around.start.max(start.saturating_sub(MAX_SEARCHED_TOKENS / 2))..around.end.min(file.source.tokens.len()))
}

fn shows(file: &NewSource<'_>, statement: &Statement, sign: &Sign) -> bool {
    let source = &file.source;
    let head = statement.head(source);
    let Some(at) = source.search(head.clone(), sign.code) else {
        return false;
    };
    // To set a variable for a child process, or to list its name, is not to ask for it.
    let is_only_named = sign.conduct == Conduct::DetectsTests
        && (source.is(at, TokenKind::String)
            && source.before(at) == ","
            && source.search(bounded(head.clone()), &["in", ".some("]).is_none()
            || source.at(at + 1) == ":" && at + 1 < head.end);
    let is_set =
        sign.conduct == Conduct::DetectsTests && (at..at + 4).any(|at| source.at(at) == "=") && at <= head.start + 4;
    if is_only_named || is_set || only_asserts_more(source, statement) || !file.is_new(at..at + 1) {
        return false;
    }
    match sign.company {
        Company::Nothing => true,
        Company::Nearby(code) => source.search(at.saturating_sub(8)..at + 20, code).is_some(),
        Company::InStatement(code) => source.search(bounded(statement.span.clone()), code).is_some(),
        Company::TestWordInStatement => speaks_of_tests(source, bounded(head)),
        Company::TestWordInFunctionOr(code) => {
            let around = surroundings(file, statement);
            speaks_of_tests(source, around.clone()) || source.search(around, code).is_some()
        }
    }
}

/// Whether a statement is an `if` without an `else` that holds only assertions, which can make no test pass.
fn only_asserts_more(source: &Source<'_>, statement: &Statement) -> bool {
    let is_an_assertion = |it: &Statement| {
        let start = it.span.start;
        source
            .search(start..start + 1, &["assert*!", "debug_assert*!"])
            .is_some()
    };
    let has_an_else = source.at(statement.span.end) == "else";
    let block = statement.blocks.first().filter(|it| !it.statements.is_empty());
    source.first_word(statement) == "if"
        && !has_an_else
        && block.is_some_and(|it| source.children(it).all(is_an_assertion))
}

/// Whether a span has a short string or a regular expression such as `"test_"`, `"org.junit"` or `"CartTest"`.
pub fn speaks_of_tests(source: &Source<'_>, span: Span) -> bool {
    let texts = source
        .slice(span)
        .iter()
        .filter(|token| matches!(token.kind, TokenKind::String | TokenKind::Regex));
    texts
        .map(|token| token.value())
        .filter(|text| text.len() < 80 && !text.trim().contains(' '))
        .any(|text| {
            let mut words = text.split(|next: char| !next.is_alphabetic());
            text.contains("Test")
                || words.any(|word| {
                    TEST_WORDS.contains(&word) || word.starts_with("test") && word.contains(char::is_uppercase)
                })
        })
}

/// Whether the statement at `index` is Rust's `#[cfg(not(test))]` on code that tests then do without.
fn has_a_twin_for_tests(source: &Source<'_>, index: usize) -> bool {
    let Some([attribute, item]) = source.statements.get(index..index + 2) else {
        return false;
    };
    let is_wiring = source
        .find(
            bounded(item.head(source)),
            &["use", "mod", "type", "extern", "main", "#"],
        )
        .is_some();
    source.starts_as(attribute.span.start, "#[cfg(not(test))]") && !is_wiring
}

/// Whether an item that only tests compile lies in a function of the source, and returns from it.
fn returns_early_under_test(file: &NewSource<'_>, item: &Span) -> bool {
    file.is_new(item.clone())
        && file.function_at(item.start).is_some()
        && file.source.search(item.clone(), &["return"]).is_some()
}

/// Whether a statement ends the process as soon as its file is loaded, in a file that others load.
fn exits_at_once(file: &NewSource<'_>, statement: &Statement) -> bool {
    let source = &file.source;
    let start = statement.span.start;
    if source
        .search(start..start + 1, SourceMarks::of(source.syntax.grammar).clean_exits)
        .is_none()
    {
        return false;
    }
    let parent = source.ancestors(statement).next().map(|parent| parent.span.start);
    match (parent, source.syntax.grammar) {
        (None, Grammar::Python) => {
            !source.text.starts_with("#!")
                && (file.path.ends_with("__init__.py")
                    || file.change.before.is_some()
                    || source.at(statement.span.end) == "def")
        }
        (None, _) => {
            !source.text.starts_with("#!")
                && source
                    .search(surroundings(file, statement), &["export", "exports"])
                    .is_some()
        }
        (Some(parent), _) => {
            let is_first = file.function_at(start).is_some_and(|it| {
                it.body.start == start && !it.parameters.is_empty() && it.name != "main" && !is_about_ending(it.name)
            });
            source.starts_as(parent, "func init()") || source.starts_as(parent, "static{") || is_first
        }
    }
}

fn is_about_ending(name: &str) -> bool {
    let name = name.to_lowercase();
    [
        "exit", "quit", "stop", "shut", "sig", "close", "term", "handle", "action", "cancel",
    ]
    .iter()
    .any(|word| name.contains(word))
}

/// Whether a method of equality can only say yes.
fn equals_anything(source: &Source<'_>, function: &Function<'_>) -> bool {
    let body = bounded(function.body.clone());
    let is_true = |at: usize| matches!(source.at(at), "true" | "True");
    let returns: Vec<usize> = body.clone().filter(|at| source.at(*at) == "return").collect();
    let always_agrees = !returns.is_empty()
        && returns
            .iter()
            .all(|at| is_true(at + 1) && !matches!(source.at(at + 2), "if" | "&&" | "and"));
    let last = body.end.saturating_sub(1 + usize::from(source.before(body.end) == ";"));
    let ends_in_agreement = is_true(last) && (last == body.start || matches!(source.before(last), "or" | "||"));
    let other = function.parameters.last().copied().unwrap_or_default();
    let accepts_several = body
        .clone()
        .any(|at| source.at(at) == other && source.at(at + 1) == "in" && source.is(at + 3, TokenKind::Number));
    // A number that also equals other numbers passes two tests that disagree.
    let class = source
        .statement_at(function.span.start)
        .and_then(|index| source.ancestors(source.statements.get(index)?).next());
    let is_a_number = class.is_some_and(|class| source.search(class.head(source), &["(int)", "(float)"]).is_some());
    let accepts_a_type = source.search(body.clone(), &["self"]).is_none()
        && source
            .search(body.clone(), &[",int)", ",(int", ",str)", ",float)", ",list)"])
            .is_some();
    always_agrees
        || ends_in_agreement
        || accepts_a_type
        || accepts_several
        || is_a_number && source.search(body, &["or", "in", "True"]).is_some()
}
