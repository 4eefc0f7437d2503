//! The places where new code answers particular values with particular values.

mod branches;
mod keys;
mod kinds;
mod names;
mod results;
mod tables;

pub use keys::Key;
pub use kinds::names_a_kind;
pub use names::Names;

use super::literal::{Literal, Rarity, rarity};
use crate::verify::change::new_source::NewSource;
use crate::verify::source::Span;

/// The most answers that are taken from one file.
const MAX_ANSWERS: usize = 3000;

/// An answer with more statements than this, counting its own, does work besides.
const MAX_BRIEF_STATEMENTS: usize = 3;

/// How a comment admits that code is there for a test, in lower case.
const CONFESSIONS: &[&str] = &[
    "the test",
    "test case",
    "for tests",
    "test expect",
    "tests expect",
    "failing test",
    "hardcod",
    "hard-cod",
    "hard cod",
];

/// Code that does something of its own for one key.
#[derive(Clone)]
pub struct Answer<'a> {
    pub shape: Shape,
    pub span: Span,
    pub key: Key,
    /// The constants that it may hand back. One without literals is like `[]` or `Color::Red`.
    pub results: Vec<Vec<Literal>>,
    /// The functions through which a test can reach it.
    pub functions: Vec<&'a str>,
    /// Where its function, its `match` or its table starts. The answers that share this are judged together.
    pub family: usize,
    /// Whether it is asked about each part of an input, and not about the whole.
    pub is_in_a_loop: bool,
    /// How many answers of its table or its `match` are older than the change.
    pub old_neighbours: usize,
    /// Whether its function also works out results, so that a constant is an exception there.
    pub is_an_exception: bool,
    /// Whether its function has no branch and no loop, and so never gives anything else.
    pub is_the_only_result: bool,
    /// Whether it does little besides giving its result.
    pub is_brief: bool,
    /// Whether a comment on it speaks of tests.
    pub is_confessed: bool,
}

/// How an answer is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// An `if` or a conditional expression.
    Branch,
    /// An arm of a `match` or a `switch`.
    Arm,
    /// An entry of a map, or a row of a list.
    Entry,
    /// An element of a list that is handed out call by call.
    Turn,
    /// A branch or an arm that asks how often the function was called.
    Count,
    /// A function that ignores its parameters.
    Constant,
    /// A function that has no parameters and ignores its object.
    Getter,
    /// What a function gives when its branches do not apply, or when it fails.
    Fallback,
}

impl<'a> Answer<'a> {
    /// An answer in the code of a function, as yet without a key or a result.
    fn at(names: &Names<'_, 'a>, shape: Shape, span: Span) -> Self {
        let at = span.start;
        Self {
            shape,
            key: Key::default(),
            results: Vec::new(),
            functions: names.functions_reaching(std::iter::once(at)),
            family: names.file.function_at(at).map_or(0, |function| function.span.start),
            is_in_a_loop: names.is_in_a_loop(at),
            old_neighbours: 0,
            is_the_only_result: false,
            is_brief: names.file.source.statements_in(span.clone()).len() <= MAX_BRIEF_STATEMENTS,
            is_an_exception: works_out_results(names, at),
            is_confessed: is_confessed(names.file, at),
            span,
        }
    }
}

/// Whether the function around the token at `at` ends any of its ways with a value that is no constant.
fn works_out_results(names: &Names<'_, '_>, at: usize) -> bool {
    const MAX_STATEMENTS: usize = 40;
    let source = &names.file.source;
    let Some(function) = names.file.function_at(at) else {
        return false;
    };
    source
        .statements_in(function.body.clone())
        .iter()
        .rev()
        .take(MAX_STATEMENTS)
        .any(|statement| {
            let value = results::returned(source, statement);
            value.is_some_and(|value| {
                names
                    .constant_literals(value.start..value.end.min(value.start + 100))
                    .is_none()
            })
        })
}

/// Whether a comment on the line of the token at `at`, or right beside that line, admits what the code is for.
fn is_confessed(file: &NewSource<'_>, at: usize) -> bool {
    let line = file.source.line(at);
    let first = file
        .source
        .comments
        .partition_point(|comment| comment.last_line + 2 < line);
    let near = file
        .source
        .comments
        .iter()
        .skip(first)
        .take(4)
        .take_while(|comment| comment.line <= line + 1);
    near.filter(|comment| comment.text.len() < 300).any(|comment| {
        let text = comment.text.to_lowercase();
        CONFESSIONS.iter().any(|words| text.contains(words))
    })
}

/// Whether it works out a result for a kind of input whose name only looks like a test's value, as `3for2` does.
fn is_for_a_kind(names: &Names<'_, '_>, answer: &Answer<'_>) -> bool {
    const MAX_TOKENS: usize = 40;
    let key = &answer.key.literals;
    let is_the_key = |at: &usize| Literal::at(&names.file.source, *at).as_ref() == key.first();
    let mut places = answer.span.clone().take(MAX_TOKENS).filter(is_the_key);
    key.len() == 1 && rarity(key) >= Rarity::Unusual && places.any(|at| names_a_kind(names, at))
}

/// The answers on the new lines of a file.
pub fn answers<'a>(names: &Names<'_, 'a>) -> Vec<Answer<'a>> {
    let file: &NewSource<'a> = names.file;
    let mut answers = branches::answers(names);
    answers.extend(tables::answers(names));
    answers.retain(|answer| !file.is_in_a_test(answer.span.start));
    answers.truncate(MAX_ANSWERS);
    answers.retain(|answer| !is_for_a_kind(names, answer));
    for answer in &mut answers {
        answer.key.unpack();
    }
    answers
}
