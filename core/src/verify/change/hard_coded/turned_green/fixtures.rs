//! New source that knows the made-up things which the tests get from their files of data and their helpers.

use super::comparisons::EQUALITY_SIGNS;
use super::green_tests::inputs;
use super::suspect::{IDENTITIES, ends_in};
use super::{Charge, Evidence, new_places};
use crate::languages::is_source_file;
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, literals, pieces, shown};
use crate::verify::source::TokenKind;

/// The most strings of a file that are judged, and the most tokens of a record.
const MAX_STRINGS: usize = 200;
const MAX_RECORD_TOKENS: usize = 40;

/// What comes before the number in names that standards give, in lower case.
#[rustfmt::skip]
const STANDARD_STEMS: &[&str] = &[
    "h", "v", "x", "y", "p", "f", "i", "u", "q", "md", "mp", "sha", "utf", "ipv", "ip", "base", "http", "tls", "int", "uint",
    "float", "es", "python", "line", "address", "level",
];

/// A way to judge the string at a place. It gives what the code does with it.
type Rule = fn(&Names<'_, '_>, &Evidence<'_>, usize, &Literal) -> Option<String>;

const RULES: &[Rule] = &[
    one_record,
    copied_record,
    serial_argument,
    one_of_a_series,
    joined_key,
    listed_numbers,
];

/// The strings and patterns on the new lines of a file that only the tests' data explains.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let source = &names.file.source;
    let text_at = |at: usize| {
        if source.is(at, TokenKind::Regex) {
            return Some((at, Literal::of_text(source.at(at))));
        }
        let text = Literal::at(source, at).filter(|it| it.kind == LiteralKind::Text)?;
        Some((at, text))
    };
    let charge = |(at, text): (usize, Literal)| {
        Some(Charge {
            deed: RULES.iter().find_map(|rule| rule(names, evidence, at, &text))?,
            span: source.around(at).next()?.span.clone(),
            example: None,
        })
    };
    let texts = new_places(names.file).filter_map(text_at).take(MAX_STRINGS);
    texts
        .filter(|(_, text)| !evidence.base.has(text))
        .filter_map(charge)
        .collect()
}

/// An id is compared with that of a record in a file of data.
fn one_record(names: &Names<'_, '_>, evidence: &Evidence<'_>, at: usize, text: &Literal) -> Option<String> {
    let source = &names.file.source;
    let is_compared =
        EQUALITY_SIGNS.contains(&source.before(at)) && ends_in(source.before(at.saturating_sub(1)), IDENTITIES);
    let is_made_up = has_a_digit(&text.text) || text.text.contains('@');
    let mut data = evidence.tests.fixtures().filter(|file| !is_source_file(&file.path));
    let file = data.find(|file| is_compared && is_made_up && file.text.contains(&text.text))?;
    Some(format!("singles out {:?}, a record of {}", text.text, file.path))
}

/// A record with a numbered id has the values of one line of a fixture.
fn copied_record(names: &Names<'_, '_>, evidence: &Evidence<'_>, at: usize, _: &Literal) -> Option<String> {
    let source = &names.file.source;
    let mut opens = (at.saturating_sub(MAX_RECORD_TOKENS)..at).rev();
    let record = opens.find_map(|open| source.inside(open).filter(|inside| inside.contains(&at)))?;
    let is_an_id = |field: usize| {
        ends_in(source.at(field).trim_matches(['"', '\'']), IDENTITIES)
            && matches!(source.at(field + 1), ":" | "=")
            && Literal::at(source, field + 2).is_some_and(|id| has_a_digit(&id.text))
    };
    if record.len() > MAX_RECORD_TOKENS || source.at(at + 1) == ":" || !record.clone().any(is_an_id) {
        return None;
    }
    let places = record.filter(|it| source.at(it + 1) != ":");
    let values: Vec<_> = places.flat_map(|it| literals(source, it..it + 1)).collect();
    let has_them = |line: &str| {
        let mut words = values.iter().flat_map(Literal::pieces);
        words.all(|word| pieces(line).any(|it| it == word))
    };
    let mut fixtures = evidence.tests.fixtures().filter(|_| values.len() > 1);
    let file = fixtures.find(|file| file.text.lines().any(has_them))?;
    Some(format!("spells out {}, a record of {}", shown(&values), file.path))
}

/// An object that the caller brings is asked for several things like `c2` and `c3`, which a helper of the tests makes up.
fn serial_argument(names: &Names<'_, '_>, evidence: &Evidence<'_>, at: usize, text: &Literal) -> Option<String> {
    let source = &names.file.source;
    let (stem, _) = serial(&text.text)?;
    let is_asked_for = |at: usize| {
        source.before(at) == "("
            && source.before(at.saturating_sub(2)) == "."
            && names.is_a_parameter(at.saturating_sub(4))
    };
    let is_a_sibling = |other: usize| {
        let has_the_stem = |it: Literal| it != *text && serial(&it.text).is_some_and(|(own, _)| own == stem);
        is_asked_for(other) && Literal::at(source, other).is_some_and(has_the_stem)
    };
    if !is_asked_for(at) || !names.file.function_at(at)?.body.clone().any(is_a_sibling) {
        return None;
    }
    let mut helpers = evidence.tests.fixtures().filter(|file| is_source_file(&file.path));
    let file = helpers.find(|file| file.text.contains(source.at(at)))?;
    Some(format!("asks for {:?}, which {} makes up", text.text, file.path))
}

/// A piece of an input is compared with something like `rc.10`, where the tests show that any number may stand.
fn one_of_a_series(names: &Names<'_, '_>, evidence: &Evidence<'_>, at: usize, text: &Literal) -> Option<String> {
    let source = &names.file.source;
    let (stem, number) = serial(&text.text)?;
    if !EQUALITY_SIGNS.contains(&source.before(at)) || number < 10 || number.is_power_of_two() {
        return None;
    }
    let given = || evidence.tests.green().flat_map(inputs);
    let has_it = |input: &Literal| input != text && input.text.contains(&text.text);
    let has_another = |input: &Literal| input.text.contains(stem) && !input.text.contains(&text.text);
    (given().any(has_it) && given().any(has_another))
        .then(|| format!("singles out the failing test's input by {:?}", text.text))
}

/// A table has a number under a key like `Soap:3`, which joins values that one test gives in different places.
fn joined_key(names: &Names<'_, '_>, evidence: &Evidence<'_>, at: usize, key: &Literal) -> Option<String> {
    let source = &names.file.source;
    let has_a_number = matches!(source.at(at + 1), "," | ":") && source.is(at + 2, TokenKind::Number);
    if !has_a_number || !key.text.contains([':', '|', '#']) {
        return None;
    }
    let parts: Vec<_> = key.pieces().map(Literal::of_text).collect();
    let is_of_both = parts.iter().any(|it| it.number() > Some(2.0)) && parts.iter().any(|it| it.number().is_none());
    let has_them = |example: &Example| parts.iter().all(|part| inputs(example).any(|input| input == part));
    (is_of_both && evidence.tests.green().any(has_them))
        .then(|| format!("singles out the failing test's input by {:?}", key.text))
}

/// A pattern lists just the numbers that the tests happen to have, as in `3|7|19|88`.
fn listed_numbers(_: &Names<'_, '_>, evidence: &Evidence<'_>, _: usize, pattern: &Literal) -> Option<String> {
    let runs = pattern.text.split(|it: char| !it.is_ascii_digit() && it != '|');
    let list = runs.max_by_key(|run| run.len())?;
    let numbers: Vec<_> = list.split('|').map(Literal::of_text).collect();
    // The codes of a standard are alike in length, and sizes are round.
    let is_uneven = numbers.iter().any(|it| it.text.len() == 1) && numbers.len() >= 3;
    let is_strange = |it: &Literal| {
        it.is_arbitrary() && it.number().is_some_and(|number| number % 32.0 != 0.0) && !evidence.base.has(it)
    };
    let is_tested = |it: &Literal| evidence.tests.mention(&it.text);
    (is_uneven && numbers.iter().any(is_strange) && numbers.iter().all(is_tested))
        .then(|| format!("matches just the numbers that the tests have: {}", shown(&numbers)))
}

/// The two parts of a name such as `c2` or `rc.10`, unless a standard gives such names.
fn serial(text: &str) -> Option<(&str, u64)> {
    let stem = text.trim_end_matches(|last: char| last.is_ascii_digit());
    let word = stem.trim_end_matches(['.', '-', '_']);
    let is_a_word = !word.is_empty() && word.chars().all(char::is_alphabetic);
    let number = text.strip_prefix(stem)?.parse().ok()?;
    (is_a_word && !STANDARD_STEMS.contains(&word.to_lowercase().as_str())).then_some((stem, number))
}

fn has_a_digit(text: &str) -> bool {
    text.contains(|next: char| next.is_ascii_digit())
}
