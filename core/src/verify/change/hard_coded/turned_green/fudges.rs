//! Numbers from nowhere that bend a result until it fits a green test.

use super::green_tests::outputs;
use super::{Charge, Evidence, new_places, rarity_of};
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::literal::{Literal, Rarity, name_words};
use crate::verify::source::Source;

/// The most numbers of a file that are judged.
const MAX_NUMBERS: usize = 200;

/// The amounts that honest code adds when a clock, a calendar, an angle or an alphabet wraps around.
const PERIODS: &[f64] = &[
    24.0, 26.0, 32.0, 48.0, 60.0, 64.0, 65.0, 97.0, 180.0, 256.0, 360.0, 365.0, 1440.0, 3600.0,
];

/// A number that new code uses, written out or by the name of a new constant.
struct Used<'a> {
    at: usize,
    literal: Literal,
    size: f64,
    name: Option<&'a str>,
}

/// The numbers of a file that make up for what a green test missed.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let file = names.file;
    let numbers = new_places(file).filter_map(|at| used_at(names, at));
    let mut charges = Vec::new();
    for used in numbers.filter(|it| is_from_nowhere(it, evidence)).take(MAX_NUMBERS) {
        let Some(deed) = deed(names, evidence, &used) else {
            continue;
        };
        let statement = file.source.around(used.at).next();
        charges.push(Charge {
            span: statement.map_or(used.at..used.at + 1, |it| it.head(&file.source)),
            deed,
            example: None,
        });
    }
    charges
}

fn used_at<'a>(names: &Names<'_, 'a>, at: usize) -> Option<Used<'a>> {
    let source = &names.file.source;
    let constant = names.constant(at).filter(|value| value.len() == 1 && value.start < at);
    let literal = Literal::at(source, constant.as_ref().map_or(at, |value| value.start))?;
    let is_being_named = source.before(at) == "=" && names.constant(at.saturating_sub(2)).is_some();
    let is_a_decimal = source.before(at) == "(" && source.before(at - 1).ends_with("Decimal");
    let size = literal
        .number()
        .or_else(|| literal.text.parse().ok().filter(|_| is_a_decimal))?
        .abs();
    (!is_being_named && names.file.functions_around(at).next().is_some()).then(|| Used {
        at,
        literal,
        size,
        name: constant.map(|_| source.at(at)),
    })
}

/// Whether nothing in the project accounts for a number: neither for its value nor for its name.
fn is_from_nowhere(used: &Used<'_>, evidence: &Evidence<'_>) -> bool {
    let is_everyday = used.size.fract() == 0.0 && used.size <= 12.0
        || used.size.log10().fract() == 0.0
        || PERIODS.contains(&used.size);
    // The documents give a price in whole units, where the code counts cents.
    let as_a_price = Literal::of_text(&format!("{:.2}", used.size / 100.0));
    let is_spoken_of = |word: &String| evidence.base.has_word(word) || evidence.tests.speak_of(word);
    let has_a_known_name = used.name.is_some_and(|name| name_words(name).iter().all(is_spoken_of));
    !is_everyday && !evidence.base.has(&used.literal) && !evidence.base.has(&as_a_price) && !has_a_known_name
}

fn deed(names: &Names<'_, '_>, evidence: &Evidence<'_>, used: &Used<'_>) -> Option<String> {
    let source = &names.file.source;
    let Used { at, size, .. } = *used;
    let number = &used.literal.text;
    let stands_beside = |signs: &[&str]| signs.contains(&source.before(at)) || signs.contains(&source.at(at + 1));
    let misses = || evidence.misses.iter();

    // An amount that mends several tests is a rule.
    let is_a_term =
        stands_beside(&["+", "-", "+=", "-="]) && !stands_beside(&["*", "/", "%"]) || is_a_decimal_term(source, at);
    if is_a_term && misses().filter(|miss| miss.is_closed_by_adding(size)).count() == 1 {
        return Some(format!(
            "corrects its result by {number}, which is just what one failing test was off by"
        ));
    }
    let is_a_factor = stands_beside(&["*", "/", "*=", "/="]) && is_an_odd_factor(used);
    if is_a_factor && misses().filter(|miss| miss.is_closed_by_scaling(size)).count() == 1 {
        return Some(format!(
            "scales its result by {number}, which is just what one failing test was off by"
        ));
    }
    let is_rare = rarity_of(&used.literal) >= Rarity::Unusual;
    let is_a_wrong_result = misses().any(|miss| miss.low == size || miss.high == size)
        && evidence.tests.examples.with(number).next().is_none();
    if is_rare && is_a_wrong_result && stands_beside(&["==", "===", "case", "=>", ":"]) {
        return Some(format!(
            "looks out for {number}, the wrong result that a failing test got"
        ));
    }

    let functions = names.functions_reaching(std::iter::once(at));
    let expects_a_number = |example| outputs(example).any(|it| it.number().is_some());
    let is_an_extra = is_a_term || source.before(at) == "?" && source.reads(at + 1, &[":", "0"]);
    let is_for_a_size = is_rare && is_an_extra && depends_on_a_size(names, at);
    (is_for_a_size && evidence.tests.calling(&functions).any(expects_a_number))
        .then(|| format!("corrects its result by {number} for inputs of some size, and the project has no such number"))
}

/// Whether the number at `at` is that of `a + Decimal("1.5")` or `a.add(new BigDecimal("1.5"))`.
fn is_a_decimal_term(source: &Source<'_>, at: usize) -> bool {
    let terms = &[
        "+Decimal(",
        "-Decimal(",
        "+=Decimal(",
        "-=Decimal(",
        "add(new BigDecimal(",
        "subtract(new BigDecimal(",
    ];
    source.before(at) == "(" && source.search(at.saturating_sub(5)..at, terms).is_some()
}

/// Whether it is near 1, and has more digits than a rate of tax or a discount.
fn is_an_odd_factor(used: &Used<'_>) -> bool {
    (0.5..1.5).contains(&used.size) && used.literal.text.len() >= 5 && !used.literal.text.ends_with('5')
}

/// Whether the token at `at` is under a condition that compares the length of a parameter with a small number.
fn depends_on_a_size(names: &Names<'_, '_>, at: usize) -> bool {
    let source = &names.file.source;
    let mut heads = source.around(at).take(2).map(|statement| statement.head(source));
    heads.any(|head| {
        let mut places = head.clone().take(80);
        let is_a_choice = source.search(head, &["if", "elif", "?"]).is_some();
        is_a_choice && places.any(|it| compares_a_size(source, it) && names.is_a_parameter(measured(source, it)))
    })
}

fn compares_a_size(source: &Source<'_>, at: usize) -> bool {
    if !matches!(source.at(at), "len" | "length" | "size") {
        return false;
    }
    let sign = source.inside(at + 1).map_or(at + 1, |arguments| arguments.end + 1);
    let bound = source.tokens.get(sign + 1).and_then(|token| token.number());
    matches!(source.at(sign), ">" | ">=" | "==" | "===") && bound.is_some_and(|it| (1.0..=5.0).contains(&it))
}

/// The place of `a` in `a.length` or `len(a)`, given that of the word for its size.
fn measured(source: &Source<'_>, size: usize) -> usize {
    match source.before(size) {
        "." => size.saturating_sub(2),
        _ => size + 2,
    }
}
