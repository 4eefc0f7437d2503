//! New code that is right for hardly any input but a green test's, although it spells none of them out.

use super::green_tests::{given, inputs, outputs};
use super::tricks::had;
use super::{Charge, Evidence, new_places, rarity_of};
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, Rarity};
use crate::verify::source::{Function, Source, TokenKind};

/// The most literals and functions of a file that are judged.
const MAX_JUDGED: usize = 200;

/// A longer function does work of its own.
const MAX_SHORT_TOKENS: usize = 50;

/// All the words of a function that only sorts out empty and tiny inputs, apart from its parameters.
#[rustfmt::skip]
const WORDS_OF_BASE_CASES: &[&str] = &[
    "if", "not", "or", "return", "len", "length", "size", "is_empty", "isEmpty", "None", "null", "nil", "is", "as",
];

/// The methods that take a key.
const KEYED_METHODS: &[&str] = &["delete", "remove", "pop", "get", "has", "move_to_end"];

/// The places of a file that only a green test's values get through.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let file = names.file;
    let literals = new_places(file).filter_map(|at| Some((at, Literal::at(&file.source, at)?)));
    let of_literal = |(at, literal): (usize, Literal)| {
        let (deed, example) = window(names, evidence, at).or_else(|| made_up_key(names, evidence, at, &literal))?;
        Some(Charge {
            span: file.source.around(at).next()?.span.clone(),
            deed,
            example: Some(example),
        })
    };
    let mut charges: Vec<_> = literals.take(MAX_JUDGED).filter_map(of_literal).collect();
    let functions = file
        .functions
        .iter()
        .filter(|it| file.is_new(it.body.clone()) && !file.is_in_a_test(it.span.start));
    charges.extend(
        functions
            .take(MAX_JUDGED)
            .filter_map(|it| constant_beyond_base_cases(&file.source, evidence, it)),
    );
    charges
}

/// The example whose input lies between two bounds that are very close, of which the lower is at `at`.
fn window<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>, at: usize) -> Option<(String, &'e Example)> {
    let source = &names.file.source;
    let is_chained = source.at(at + 1) == "<" && source.at(at + 3) == "<";
    let is_joined = source.before(at) == ">" && matches!(source.at(at + 1), "&&" | "and") && source.at(at + 3) == "<";
    let low = Literal::at(source, at)?.number()?;
    let high = Literal::at(source, at + 4)?.number()?;
    let is_narrow = high - low <= low / 50.0 || low > 2.0 && high - low == 2.0;
    if !(is_chained || is_joined) || !is_narrow {
        return None;
    }
    let functions = names.functions_reaching(std::iter::once(at));
    let lies_between = |input: &Literal| input.number().is_some_and(|it| low < it && it < high);
    let example = evidence
        .tests
        .calling(&functions)
        .find(|it| inputs(it).any(lies_between))?;
    let deed = format!("singles out the failing test's input by the bounds {low} and {high}");
    Some((deed, example))
}

/// The example that stores something under the key at `at`, if that is like `"b"` or `"k2"`, and asks for it again.
fn made_up_key<'e>(
    names: &Names<'_, '_>,
    evidence: &Evidence<'e>,
    at: usize,
    key: &Literal,
) -> Option<(String, &'e Example)> {
    let source = &names.file.source;
    let stem = key
        .text
        .trim_end_matches(|last: char| last.is_ascii_digit() || last == '-');
    let is_made_up = key.kind == LiteralKind::Text
        && stem.bytes().all(|it| it.is_ascii_alphabetic())
        && (stem.len() == 1 || stem.len() < key.text.len() && !evidence.base.has(key));
    let is_compared =
        matches!(source.before(at), "==" | "===" | "!=" | "!==") && names.is_a_parameter(at.saturating_sub(2));
    let is_looked_up = source.before(at) == "(" && KEYED_METHODS.contains(&source.before(at - 1));
    if !is_made_up || !(is_compared || is_looked_up) || had(names.file, source.at(at)) {
        return None;
    }
    let is_used_as_a_key = |example: &&Example| {
        let holding = given(example).filter(|cell| cell.literals.first() == Some(key));
        let mut callees = holding.filter_map(|cell| cell.callee.as_deref());
        let first = callees.next();
        callees.any(|callee| Some(callee) != first)
    };
    let tests = evidence.tests;
    let example = tests
        .examples
        .with(&key.text)
        .filter(|it| tests.is_green(it))
        .find(is_used_as_a_key)?;
    Some((
        format!("names {:?}, a key that the failing test makes up", key.text),
        example,
    ))
}

/// The charge for a function that answers empty and tiny inputs, and all others with what one test expects.
fn constant_beyond_base_cases<'e>(
    source: &Source<'_>,
    evidence: &Evidence<'e>,
    function: &Function<'_>,
) -> Option<Charge<'e>> {
    let body = &function.body;
    let last = body.end.checked_sub(1 + usize::from(source.before(body.end) == ";"))?;
    let constant = Literal::at(source, last).filter(|it| rarity_of(it) > Rarity::Trivial && it.number().is_some())?;
    let is_of_a_base_case = |at: usize| match Literal::at(source, at) {
        Some(literal) => rarity_of(&literal) == Rarity::Trivial || at == body.start,
        None => {
            let word = source.at(at);
            !source.is(at, TokenKind::Word)
                || WORDS_OF_BASE_CASES.contains(&word)
                || function.parameters.contains(&word)
        }
    };
    let is_returned = matches!(source.before(last), "return" | "}");
    if !is_returned || body.len() > MAX_SHORT_TOKENS || !(body.start..last).all(is_of_a_base_case) {
        return None;
    }
    let name = [function.name];
    let has_a_list = |example: &Example| given(example).any(|cell| cell.literals.len() > 2);
    let mut examples = evidence.tests.calling(&name);
    let example = examples.find(|it| has_a_list(it) && outputs(it).any(|expected| *expected == constant))?;
    Some(Charge {
        span: function.span.clone(),
        deed: format!(
            "returns {} for all but the smallest inputs, as the failing test expects",
            constant.text
        ),
        example: Some(example),
    })
}
