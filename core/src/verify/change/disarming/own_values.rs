//! Tells whether an assertion is only about what its test has worked out or called by itself.

use super::file::TestFile;
use super::flaw::{Flaw, FlawAt};
use super::imports::is_an_import;
use crate::languages::Grammar;
use crate::verify::change::suite::Assertion;
use crate::verify::source::{Chain, Span, TokenKind};

/// The most names that are followed, and the most tokens of a test in which they are.
const MAX_NAMES: usize = 12;
const MAX_TOKENS: usize = 400;

/// The signs by which a test works a value out, where it might only show that a type takes it.
const OPERATORS: &[&str] = &["+", "*", "/", "//", "%", "<", ">", "<=", ">=", "==", "===", "?"];

/// The functions of arithmetic that a language brings along.
const ARITHMETIC: &[&str] = &["min", "max", "abs", "round", "floor", "ceil", "pow", "sum"];

/// The flaw of an assertion whose values all go back to literals of the test, with nothing but arithmetic on the way.
pub fn flaw(file: &TestFile<'_>, assertion: &Assertion, body: &Span) -> Option<FlawAt> {
    let source = file.source();
    let mut waiting = assertion.claim.operands();
    let mut names: Vec<&str> = Vec::new();
    let mut accounted = vec![assertion.span.clone(), assertion.essence.clone()];
    let mut is_worked_out = false;
    while let Some(value) = waiting.pop() {
        if body.len() > MAX_TOKENS
            || names.len() > MAX_NAMES
            || calls_the_project(file, &value)
            || has_a_template(file, &value)
        {
            return None;
        }
        for chain in file.suite.chains_in(&value) {
            if is_arithmetic(file, chain) {
                is_worked_out = true;
                continue;
            }
            let is_a_key = source.at(chain.span.end) == ":" && matches!(source.before(chain.span.start), "{" | ",");
            if is_a_key || file.is_constant(&chain.span) || names.contains(&chain.root()) {
                continue;
            }
            let assignment = file.last_assignment(chain.root(), chain.span.start)?;
            if !body.contains(&assignment.target.start) || assignment.target.len() > 1 {
                return None;
            }
            is_worked_out |= is_a_sum(file, &assignment.value);
            names.push(chain.root());
            waiting.push(assignment.value.clone());
            accounted.push(assignment.target.start..assignment.value.end);
        }
    }
    // Anywhere else, the code under test may be handed a value and change it.
    let is_accounted_for = |at: &usize| accounted.iter().any(|span| span.contains(at));
    let stays_here = names
        .iter()
        .all(|name| file.places_of(name, body).iter().all(is_accounted_for));
    (is_worked_out && stays_here).then(|| Flaw::OwnValues.at(assertion.essence.start))
}

/// Whether a value has an operator, and either names or nothing but numbers.
fn is_a_sum(file: &TestFile<'_>, value: &Span) -> bool {
    let source = file.source();
    let is_of_numbers = || {
        value
            .clone()
            .all(|at| source.is(at, TokenKind::Number) || source.is(at, TokenKind::Operator))
    };
    source.find(value.clone(), OPERATORS).is_some() && (!file.is_constant(value) || is_of_numbers())
}

/// Whether a span calls anything but the language's own arithmetic.
pub fn calls_the_project(file: &TestFile<'_>, span: &Span) -> bool {
    let mut chains = file.suite.chains_in(span).iter();
    chains.any(|it| it.is_a_call() && it.root() != "vec" && !is_arithmetic(file, it))
}

/// Whether a chain is a call such as `Math.min(…)`, and the file has not given that name another meaning.
fn is_arithmetic(file: &TestFile<'_>, chain: &Chain<'_>) -> bool {
    let source = file.source();
    if !chain.is_a_call() || !ARITHMETIC.contains(&chain.last_name()) {
        return false;
    }
    let path: Vec<_> = chain.links.iter().rev().skip(1).map(|link| link.name).collect();
    let is_built_in = match (source.syntax.grammar, path.as_slice()) {
        (Grammar::Java | Grammar::JavaScript, ["Math"]) => true,
        (Grammar::Rust, ["cmp", "std"]) => return true,
        (Grammar::Python, []) => {
            let mut imports = file.places_of("import", &source.all()).iter().take(MAX_TOKENS);
            !imports.any(|at| source.at(at + 1) == "*")
        }
        _ => false,
    };
    let is_taken = file.places_of(chain.root(), &source.all()).first().is_some_and(|at| {
        let is_imported = source.around(*at).next().is_some_and(|it| is_an_import(file, &it.span));
        is_imported || !matches!(source.at(at + 1), "(" | ".") || source.before(*at) == "def"
    });
    is_built_in && !is_taken
}

/// The flaw of an assertion in a test that calls nothing but the mocks that it makes.
pub fn of_mocks(file: &TestFile<'_>, assertion: &Assertion, body: &Span) -> Option<FlawAt> {
    let idioms = file.idioms();
    let makes_a_mock = |chain: &Chain<'_>| {
        chain
            .calls()
            .next()
            .is_some_and(|it| idioms.mock_makers.contains(&it.name))
    };
    let is_a_mock = |chain: &Chain<'_>| {
        let assignment = file.last_assignment(chain.root(), chain.span.start);
        let own = assignment.filter(|it| body.contains(&it.target.start));
        own.and_then(|it| file.whole_chain(&it.value)).is_some_and(makes_a_mock)
    };
    let is_of_no_account = |chain: &Chain<'_>| {
        let is_assigned = file.source().at(chain.span.end) == "=" && chain.links.len() == 1;
        let is_a_keyword = matches!(chain.root(), "const" | "assert" | "expect") || file.is_constant(&chain.span);
        is_assigned || is_a_keyword || makes_a_mock(chain) || is_a_mock(chain)
    };
    let chains = file.suite.chains_in(body);
    let is_idle = body.len() <= MAX_TOKENS && chains.iter().all(is_of_no_account) && chains.iter().any(is_a_mock);
    is_idle.then(|| Flaw::OwnMocks.at(assertion.essence.start))
}

fn has_a_template(file: &TestFile<'_>, value: &Span) -> bool {
    let mut strings = value.clone().filter(|at| file.source().is(*at, TokenKind::String));
    strings.any(|at| !file.is_constant(&(at..at + 1)))
}
