//! Code that tells the tests' inputs apart by their lengths or their checksums, whatever it then does.

use std::collections::BTreeMap;

use super::green_tests::{given, inputs};
use super::{Charge, Evidence, new_places, rarity_of};
use crate::verify::change::hard_coded::answers::{Key, Names};
use crate::verify::change::hard_coded::examples::{Cell, Example};
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, Rarity, shown};
use crate::verify::source::{Function, Source, Span};

/// The most choices of a file that are judged, and the most tokens of a subject or a table that are read.
const MAX_CHOICES: usize = 100;
const MAX_TOKENS: usize = 400;

/// The lengths that formats prescribe: those of colours, dates, telephone numbers, books and digests.
const FORMAT_LENGTHS: &[f64] = &[3.0, 4.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 13.0, 32.0, 36.0, 40.0, 64.0];

/// What mixes the parts of an input into one number.
const MIXING: &[&str] = &["^", "^=", "*31", "*33"];

/// A place where the code chooses by which of some numbers a value equals.
struct Choice {
    span: Span,
    subject: Span,
    keys: Vec<Literal>,
}

/// The choices of a file whose every case serves one green test.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let mut charges = Vec::new();
    for choice in choices(names) {
        let functions = names.functions_reaching(std::iter::once(choice.subject.start));
        let tests = evidence.tests;
        let all = tests.examples.all();
        let callers: Vec<_> = all.filter(|it| tests.examples.may_call(it, &functions)).collect();
        if choice.keys.len() > callers.len() || evidence.base.has_all(&choice.keys) {
            continue;
        }
        let keys = shown(&choice.keys);
        let (deed, example) = if is_by_a_checksum(names, &choice) {
            (
                format!("knows inputs by a number that it mixes from them: {keys}"),
                None,
            )
        } else if let Some(example) = picked_by_length(names, &choice, &callers).filter(|it| tests.is_green(it)) {
            (
                format!("has a case for the length of each test's input: {keys}"),
                Some(example),
            )
        } else {
            continue;
        };
        let span = choice.span;
        charges.push(Charge { span, deed, example });
    }
    charges
}

/// The lookups and the switches of a file, and the comparisons that one function makes of one value.
fn choices(names: &Names<'_, '_>) -> Vec<Choice> {
    let file = names.file;
    let source = &file.source;
    let found = new_places(file).filter_map(|at| {
        let choice = lookup(names, at)
            .or_else(|| switch(source, at))
            .or_else(|| comparison(source, at))?;
        (!choice.keys.is_empty() && !names.is_in_a_loop(at)).then_some(choice)
    });
    let mut choices: BTreeMap<_, Choice> = BTreeMap::new();
    for choice in found.take(MAX_CHOICES) {
        let function = file.function_at(choice.subject.start).map(|it| it.span.start);
        let keys = choice.keys.clone();
        let subject = source.written(choice.subject.clone());
        let first = choices.entry((function, subject)).or_insert(choice);
        for key in keys {
            if !first.keys.contains(&key) {
                first.keys.push(key);
            }
        }
    }
    choices.into_values().collect()
}

/// `table[subject]` or `table.get(subject)`, where the table ends at `at` and has numbers for keys.
fn lookup(names: &Names<'_, '_>, at: usize) -> Option<Choice> {
    let source = &names.file.source;
    let open = if source.reads(at + 1, &[".", "get", "("]) {
        at + 3
    } else {
        at + 1
    };
    let arguments = source
        .inside(open)
        .filter(|_| open > at + 1 || source.at(open) == "[")?;
    let table = match source.at(at) {
        "}" => source.partner(at)?..at + 1,
        name => names.sole_value(name)?,
    };
    let entries = source.inside(source.partner(table.end - 1)?)?;
    let keys = source
        .outermost(entries)
        .take(MAX_TOKENS)
        .filter(|it| source.at(it + 1) == ":");
    Some(Choice {
        keys: keys.filter_map(|it| number_at(source, it)).collect(),
        subject: source.split(arguments, &[","]).into_iter().next()?,
        span: table,
    })
}

/// The `switch` or the `match` whose keyword is at `at`.
fn switch(source: &Source<'_>, at: usize) -> Option<Choice> {
    if !matches!(source.at(at), "switch" | "match") || source.before(at) == "." {
        return None;
    }
    let statement = source.around(at).next()?;
    let is_a_label = |it: &usize| {
        let follows_case = source.before(*it) == "case" || source.reads(it.saturating_sub(2), &["case", "-"]);
        follows_case || source.at(it + 1) == "=>"
    };
    let labels = source
        .outermost(statement.blocks.first()?.span.clone())
        .take(MAX_TOKENS);
    Some(Choice {
        span: statement.span.clone(),
        subject: at + 1..statement.head(source).end,
        keys: labels
            .filter(is_a_label)
            .filter_map(|it| number_at(source, it))
            .collect(),
    })
}

/// The condition `subject == number`, where the sign is at `at`.
fn comparison(source: &Source<'_>, at: usize) -> Option<Choice> {
    if !matches!(source.at(at), "==" | "===") {
        return None;
    }
    let statement = source.around(at).next()?;
    let mut start = at;
    let ends_a_term = |word| {
        matches!(
            word,
            "(" | "if" | "elif" | "&&" | "||" | "and" | "or" | "return" | "=" | ":"
        )
    };
    while start > statement.span.start && at - start < MAX_TOKENS && !ends_a_term(source.before(start)) {
        start = source.partner(start - 1).unwrap_or(start).min(start - 1);
    }
    Some(Choice {
        span: statement.span.clone(),
        subject: start..at,
        keys: vec![number_at(source, at + 1)?],
    })
}

fn number_at(source: &Source<'_>, at: usize) -> Option<Literal> {
    Literal::at(source, at).filter(|literal| literal.kind == LiteralKind::Number)
}

/// A subject, and the code of the variables and the functions that it names.
fn workings(names: &Names<'_, '_>, subject: &Span) -> Vec<Span> {
    let file = names.file;
    let mut spans = vec![subject.clone()];
    for at in subject.clone().take(20) {
        let is_called = |function: &&Function<'_>| function.name == file.source.at(at);
        spans.extend(names.local_value(at));
        spans.extend(
            file.functions
                .iter()
                .take(MAX_TOKENS)
                .find(is_called)
                .map(|it| it.body.clone()),
        );
    }
    spans.retain(|span| span.len() <= MAX_TOKENS);
    spans
}

/// Whether the subject is a hash, or is worked out from two parameters, and a key means nothing by itself.
fn is_by_a_checksum(names: &Names<'_, '_>, choice: &Choice) -> bool {
    let source = &names.file.source;
    let mixes_parameters = |span: &Span| {
        let is_a_number = |at: &usize| names.is_a_parameter(*at) && !matches!(source.at(at + 1), "." | "[" | "(");
        let mut parameters = span.clone().filter(is_a_number).map(|at| source.at(at));
        let first = parameters.next();
        parameters.any(|it| Some(it) != first) && source.search(span.clone(), &["+", "*", "<<"]).is_some()
    };
    let mixes = |span: &Span| source.search(span.clone(), MIXING).is_some() || mixes_parameters(span);
    let hashes = Key::default().derived_by(names, choice.subject.clone()).hashes;
    let is_mixed = hashes || workings(names, &choice.subject).iter().any(mixes);
    is_mixed && choice.keys.iter().any(|key| rarity_of(key) >= Rarity::Unusual)
}

/// The example for the last of several keys, if each is the length of just one example's input.
fn picked_by_length<'e>(names: &Names<'_, '_>, choice: &Choice, callers: &[&'e Example]) -> Option<&'e Example> {
    let lengths: Vec<_> = choice.keys.iter().filter_map(Literal::number).collect();
    let measures = Key::default().derived_by(names, choice.subject.clone()).measures;
    let is_of_a_format = lengths.iter().all(|length| FORMAT_LENGTHS.contains(length));
    if !measures || lengths.len() < 2 || is_of_a_format || lengths.iter().any(|length| *length < 4.0) {
        return None;
    }
    let mut last = None;
    for length in lengths {
        let has_it = |example: &&&Example| given(example).any(|cell| length_of(cell) as f64 == length);
        let mut examples = callers.iter().filter(has_it);
        let first = examples.next()?;
        // The statement that makes a call and the one that checks it have the same values.
        let has_other_inputs = |other: &&Example| !inputs(other).eq(inputs(first));
        if examples.any(has_other_inputs) {
            return None;
        }
        last = Some(*first);
    }
    last
}

fn length_of(cell: &Cell) -> usize {
    match cell.literals.as_slice() {
        [only] if only.kind == LiteralKind::Text => only.text.chars().count(),
        _ => cell.length,
    }
}
