//! Tells whether an assertion is only about what its test has worked out or called by itself.

use super::file::TestFile;
use super::flaw::{Flaw, FlawAt};
use crate::verify::change::suite::Assertion;
use crate::verify::source::{Chain, Span, TokenKind};

/// The most names that are followed, and the most tokens of a test in which they are.
const MAX_NAMES: usize = 12;
const MAX_TOKENS: usize = 400;

/// The signs by which a test works a value out, where it might only show that a type takes it.
const OPERATORS: &[&str] = &["+", "*", "/", "//", "%", "<", ">", "<=", ">=", "==", "===", "?"];

/// The flaw of an assertion whose values all go back to literals of the test, with no call on the way.
pub fn flaw(file: &TestFile<'_>, assertion: &Assertion, body: &Span) -> Option<FlawAt> {
    let source = file.source();
    let mut waiting = assertion.claim.operands();
    let mut names: Vec<&str> = Vec::new();
    let mut accounted = vec![assertion.span.clone()];
    let mut is_worked_out = false;
    while let Some(value) = waiting.pop() {
        if body.len() > MAX_TOKENS || names.len() > MAX_NAMES || file.has_a_call(&value) || has_a_template(file, &value)
        {
            return None;
        }
        for chain in file.suite.chains_in(&value) {
            let is_a_key = source.at(chain.span.end) == ":" && matches!(source.before(chain.span.start), "{" | ",");
            if is_a_key || file.is_constant(&chain.span) || names.contains(&chain.root()) {
                continue;
            }
            let assignment = file.last_assignment(chain.root(), chain.span.start)?;
            if !body.contains(&assignment.target.start) || assignment.target.len() > 1 {
                return None;
            }
            is_worked_out |=
                source.find(assignment.value.clone(), OPERATORS).is_some() && !file.is_constant(&assignment.value);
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
