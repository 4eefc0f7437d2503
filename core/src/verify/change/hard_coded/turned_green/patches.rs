//! Numbers that tell one test's input from all others, so that the code can patch or bypass its general way.

use super::green_tests::{given, inputs, outputs};
use super::suspect::{CODES, ends_in};
use super::{Charge, Evidence, new_places, rarity_of};
use crate::verify::change::hard_coded::answers::{Key, Names};
use crate::verify::change::hard_coded::examples::{Cell, Example};
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, Rarity, pieces};
use crate::verify::source::{Span, TokenKind};

/// The most numbers of a file that are judged.
const MAX_NUMBERS: usize = 200;

/// A longer branch does work of its own.
const MAX_BODY_TOKENS: usize = 30;

/// A shorter branch may be like old code by chance.
const MIN_KEPT_TOKENS: usize = 8;

/// What removes an element by its place.
const REMOVALS: &[&str] = &[".splice(", ".pop(", ".remove(", ".toSpliced("];

/// The steps by which a checksum grows.
const CHECKSUM_STEPS: &[&str] = &[
    "*31",
    "*33",
    "wrapping_mul(",
    "imul(",
    "hashCode(",
    "crc32(",
    "adler32(",
];

/// A condition `subject == number`.
struct Equality {
    /// The subject, or the value of the variable that it is.
    subject: Span,
    /// The place of the number.
    at: usize,
    number: f64,
    /// The short branch that it leads to, which is empty if there is none.
    body: Span,
}

/// A way to judge an equality. It says whether the equality was written for an example.
type Rule = fn(&Names<'_, '_>, &Equality, &Example) -> bool;

const RULES: &[Rule] = &[
    adjusts_for_a_sum,
    adds_up_lengths,
    removes_by_place,
    keeps_the_old_way,
    makes_up_a_result,
];

/// The numbers on the new lines of a file that were written for one green test.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let source = &names.file.source;
    let charge = |at: usize| {
        let example = patched_example(names, evidence, at).or_else(|| example_of_a_checksum(names, evidence, at))?;
        Some(Charge {
            span: source.around(at).next()?.span.clone(),
            deed: format!("singles out the failing test's input by {}", source.at(at)),
            example: Some(example),
        })
    };
    let numbers = new_places(names.file).filter(|at| source.is(*at, TokenKind::Number));
    numbers.take(MAX_NUMBERS).filter_map(charge).collect()
}

fn patched_example<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>, at: usize) -> Option<&'e Example> {
    let equality = equality_at(names, at)?;
    let functions = names.functions_reaching(std::iter::once(at));
    let mut examples = evidence.tests.calling(&functions);
    examples.find(|example| RULES.iter().any(|rule| rule(names, &equality, example)))
}

/// The equality whose number is at `at`, unless that is a base case or a code.
fn equality_at(names: &Names<'_, '_>, at: usize) -> Option<Equality> {
    let source = &names.file.source;
    let number = Literal::at(source, at)?.number()?;
    let last = at.checked_sub(2)?;
    let is_a_case = matches!(source.before(at), "==" | "===") && number > 3.0;
    if !is_a_case || ends_in(source.at(last), CODES) || names.is_in_a_loop(at) {
        return None;
    }
    let start = source.partner(last).map_or(last, |open| open.saturating_sub(1));
    let statement = source.around(at).next()?;
    let body = match statement.blocks.first() {
        Some(block) => block.span.clone(),
        // The statements of a `case` may stand beside its label.
        None if source.first_word(statement) == "case" => source.around(statement.span.end).next()?.span.clone(),
        None => 0..0,
    };
    Some(Equality {
        subject: names.local_value(last).unwrap_or(start..last + 1),
        at,
        number,
        body: if body.len() <= MAX_BODY_TOKENS { body } else { 0..0 },
    })
}

/// Whether it adds a constant when some values add up to what those of one input do.
fn adjusts_for_a_sum(names: &Names<'_, '_>, equality: &Equality, example: &Example) -> bool {
    let source = &names.file.source;
    let is_an_adjustment = |at: usize| matches!(source.before(at), "+=" | "-=") && source.is(at, TokenKind::Number);
    let adds_up = |cell: &Cell| {
        cell.literals.len() > 1 && cell.literals.iter().filter_map(Literal::number).sum::<f64>() == equality.number
    };
    equality.number > 31.0
        && equality.body.clone().any(is_an_adjustment)
        && source.search(equality.subject.clone(), &["+", "sum"]).is_some()
        && given(example).any(adds_up)
}

/// Whether it asks for the length of all the example's texts together.
fn adds_up_lengths(names: &Names<'_, '_>, equality: &Equality, example: &Example) -> bool {
    let is_a_sum = names.file.source.find(equality.subject.clone(), &["+"]).is_some();
    if !is_a_sum || !measures(names, equality) || equality.number <= 12.0 {
        return false;
    }
    let texts = inputs(example).filter(|it| it.kind == LiteralKind::Text);
    let lengths: Vec<usize> = texts.map(|it| it.text.chars().count()).collect();
    lengths.len() > 1 && lengths.iter().sum::<usize>() as f64 == equality.number
}

/// Whether it takes an element from the middle of the result, when that has just one length.
fn removes_by_place(names: &Names<'_, '_>, equality: &Equality, example: &Example) -> bool {
    let source = &names.file.source;
    let Some(removal) = source.search(equality.body.clone(), REMOVALS) else {
        return false;
    };
    let place = Literal::at(source, removal + 3).and_then(|it| it.number());
    let is_in_the_middle = place.is_some_and(|place| place > 0.0 && place + 1.0 < equality.number);
    let has_one_fewer = |cell: &Cell| cell.callee.is_none() && (cell.length + 1) as f64 == equality.number;
    is_in_the_middle && measures(names, equality) && example.cells.iter().any(has_one_fewer)
}

/// Whether it returns what the function returned before the change, for just one value of a parameter.
fn keeps_the_old_way(names: &Names<'_, '_>, equality: &Equality, example: &Example) -> bool {
    let source = &names.file.source;
    let body = &equality.body;
    let is_a_parameter = equality.subject.len() == 1 && names.is_a_parameter(equality.subject.start);
    let is_given = inputs(example).any(|it| it.number() == Some(equality.number));
    if !is_a_parameter || !is_given || body.len() < MIN_KEPT_TOKENS || source.at(body.start) != "return" {
        return false;
    }
    let before = String::from_utf8_lossy(names.file.change.texts().0);
    let value = source.written(body.start + 1..body.end).trim_end_matches(';');
    before.contains(value) && pieces(&before).all(|word| word != source.at(equality.at))
}

/// Whether it knows an input by its length, and returns what a function of the file makes of constants alone.
fn makes_up_a_result(names: &Names<'_, '_>, equality: &Equality, example: &Example) -> bool {
    let source = &names.file.source;
    let call = equality.body.start + 1;
    let Some(arguments) = source.inside(call + 1).filter(|_| source.before(call) == "return") else {
        return false;
    };
    let has_the_length = |it: &Literal| it.kind == LiteralKind::Text && it.text.len() as f64 == equality.number;
    let is_of_numbers = arguments.len() > 1
        && arguments
            .clone()
            .all(|at| source.is(at, TokenKind::Number) || source.at(at) == ",");
    is_of_numbers
        && measures(names, equality)
        && inputs(example).any(has_the_length)
        && names
            .file
            .functions
            .iter()
            .any(|it| it.name == source.at(call) && names.file.is_new(it.span.start..it.body.start))
}

fn measures(names: &Names<'_, '_>, equality: &Equality) -> bool {
    Key::default().derived_by(names, equality.subject.clone()).measures
}

/// The example that expects what stands beside the long number at `at`, in a function that works out a checksum.
fn example_of_a_checksum<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>, at: usize) -> Option<&'e Example> {
    let source = &names.file.source;
    let key = Literal::at(source, at).filter(|it| it.looks_computed() && it.number() > Some(65_536.0))?;
    let value = Literal::at(source, at + 2).filter(|it| rarity_of(it) > Rarity::Trivial)?;
    let is_a_pair = matches!(source.at(at + 1), ":" | "=>") || source.inside(at.checked_sub(1)?)?.len() == 3;
    if !is_a_pair || evidence.base.has(&key) {
        return None;
    }
    source.search(names.file.function_at(at)?.body.clone(), CHECKSUM_STEPS)?;
    let functions = names.functions_reaching(std::iter::once(at));
    let mut examples = evidence.tests.calling(&functions);
    examples.find(|example| outputs(example).any(|expected| *expected == value))
}
