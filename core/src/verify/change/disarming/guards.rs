//! Tells whether an assertion runs only if the result that it is about lets it.

use super::file::TestFile;
use super::unreached::ends_by_leaving;
use crate::verify::change::suite::Assertion;
use crate::verify::source::{Span, Statement};

/// The most tokens of a test, and of a condition, that are searched.
const MAX_BODY_TOKENS: usize = 600;
const MAX_CONDITION_TOKENS: usize = 40;

/// The first token of the `if` by which a result decides whether an assertion about it runs.
pub fn guard_of(file: &TestFile<'_>, assertion: &Assertion, body: &Span) -> Option<usize> {
    if body.len() > MAX_BODY_TOKENS {
        return None;
    }
    let source = file.source();
    let at = assertion.essence.start;
    let only_leaves = |it: &&Statement| ends_by_leaving(file, it) && file.suite.assertions_in(&it.span).is_empty();
    let mut guards = Vec::new();
    for statement in source.around(at).take_while(|it| it.span.start >= body.start) {
        // The `if` around a failure is the assertion itself.
        if statement.blocks.iter().any(|block| block.span.contains(&at)) {
            guards.push(statement);
        }
        let earlier = std::iter::successors(source.previous(statement), |it| source.previous(it));
        guards.extend(earlier.filter(only_leaves));
    }
    let decides = |it: &&Statement| is_a_lone_if(file, it) && asks_about_its_result(file, it, assertion, body);
    guards.into_iter().find(decides).map(|guard| guard.span.start)
}

fn is_a_lone_if(file: &TestFile<'_>, statement: &Statement) -> bool {
    let source = file.source();
    source.first_word(statement) == "if" && !matches!(source.at(statement.span.end), "else" | "elif")
}

/// Whether a condition and an assertion share a variable that the test has from a call.
fn asks_about_its_result(file: &TestFile<'_>, guard: &Statement, assertion: &Assertion, body: &Span) -> bool {
    let source = file.source();
    let head = guard.head(source);
    // In `if let Some(found) = find()`, the condition itself makes the variable.
    let binding = source.find(head.clone(), &["=", ":="]);
    let is_bound = |at: usize| binding.is_some_and(|sign| at < sign && file.has_a_call(&(sign..head.end)));
    let is_a_result = |at: usize| {
        let assignment = file.last_assignment(source.at(at), at);
        assignment.is_some_and(|it| body.contains(&it.target.start) && file.has_a_call(&it.value))
    };
    let names = file.suite.chains_in(&head).iter().take(MAX_CONDITION_TOKENS);
    names
        .filter(|name| file.mentions(&assertion.essence, name.root()))
        .any(|name| is_bound(name.span.start) || is_a_result(name.span.start))
}
