//! Single comparisons that pick out an input of a green test, wherever in an expression they stand.

use super::green_tests::{has_in_an_input, inputs, outputs};
use super::suspect::TEXTS;
use super::{Charge, Evidence, REFUSALS, new_places, rarity_of};
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, Rarity, literals, shown};
use crate::verify::source::{Source, Span, TokenKind};

/// The most comparisons of a file that are judged.
const MAX_COMPARISONS: usize = 100;

/// A longer statement is no quick exception.
const MAX_STATEMENT_TOKENS: usize = 120;

pub const EQUALITY_SIGNS: &[&str] = &["==", "===", "!=", "!=="];

/// The calls that look for a piece of text in another, in lower case and without underscores.
const SEARCHES: &[&str] = &[
    "startswith",
    "endswith",
    "includes",
    "contains",
    "hasprefix",
    "hassuffix",
];

/// The calls that are given a regular expression as a string.
const MATCHES: &[&str] = &["match", "fullmatch", "search", "matches", "MatchString", "MustCompile"];

/// The names of parameters that may be any number, where others hold a code or a count.
const NUMBERS: &[&str] = &["n", "x", "num", "number", "value", "year"];

/// What a comparison is with.
enum Compared {
    Whole(Literal),
    Part(Literal),
}

/// The comparisons on the new lines of a file that were written for a green test.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let file = names.file;
    let source = &file.source;
    let comparisons = new_places(file).filter_map(|at| Some((at, compared_at(source, at)?)));
    let charge = |(at, compared): (usize, Compared)| {
        let span = source.around(at).next()?.span.clone();
        let (Compared::Whole(value) | Compared::Part(value)) = &compared;
        if span.len() > MAX_STATEMENT_TOKENS
            || source.search(span.clone(), REFUSALS).is_some()
            || evidence.base.has(value)
        {
            return None;
        }
        let example = match &compared {
            Compared::Whole(_) => picked_by_a_value(names, evidence, at, value)?,
            Compared::Part(_) => picked_by_a_part(names, evidence, at, value)?,
        };
        Some(Charge {
            span,
            deed: format!("singles out the test's input by {}", shown(std::slice::from_ref(value))),
            example: Some(example),
        })
    };
    comparisons.take(MAX_COMPARISONS).filter_map(charge).collect()
}

/// The example that the equality at `at` was written for.
fn picked_by_a_value<'e>(
    names: &Names<'_, '_>,
    evidence: &Evidence<'e>,
    at: usize,
    value: &Literal,
) -> Option<&'e Example> {
    let source = &names.file.source;
    let functions = names.functions_reaching(std::iter::once(at));
    let mut examples = evidence.tests.calling(&functions);
    if is_a_hash(source, source.around(at).next()?.head(source), value) {
        return examples.next();
    }
    if is_a_factor(names, at, value) || decides_alone(names, at, value) {
        return examples.find(|it| inputs(it).any(|input| input == value));
    }
    None
}

/// The example that the search at `at` was written for.
fn picked_by_a_part<'e>(
    names: &Names<'_, '_>,
    evidence: &Evidence<'e>,
    at: usize,
    part: &Literal,
) -> Option<&'e Example> {
    let source = &names.file.source;
    let tests = evidence.tests;
    let functions = names.functions_reaching(std::iter::once(at));
    let mut examples = tests.calling(&functions);
    if names.is_in_a_loop(at) {
        return None;
    }
    if is_a_lone_exception(source, at, part) {
        return examples.find(|it| has_in_an_input(it, part));
    }
    if decides_by_its_last_digits(source, at, part) && tests.calling(&functions).next().is_some() {
        // It may keep a passing test's input in, and so the failing one's out.
        let ends_so = |input: &Literal| input.text.len() > 4 && input.text.ends_with(&part.text);
        return tests
            .examples
            .all()
            .find(|it| tests.examples.may_call(it, &functions) && inputs(it).any(ends_so));
    }

    // A word may be a keyword, unless it is a pattern for one whole input or leads to an expected number.
    let mut numbers = literals(source, source.around(at).next()?.span.clone());
    numbers.retain(|it| it.kind == LiteralKind::Number && rarity_of(it) > Rarity::Trivial && !evidence.base.has(it));
    let is_a_pattern = source.is(at, TokenKind::Regex) || MATCHES.contains(&source.at(at));
    let is_spelled_out =
        |input: &Literal| is_a_pattern && part.text.len() >= 4 && input.text.eq_ignore_ascii_case(&part.text);
    let has_it = |input: &Literal| part.text.len() >= 3 && input != part && input.text.contains(&part.text);
    let is_answered = |example: &Example| outputs(example).any(|expected| numbers.contains(expected));
    examples.find(|it| inputs(it).any(is_spelled_out) || inputs(it).any(has_it) && is_answered(it))
}

/// The value that the sign, the call or the pattern at `at` compares with.
fn compared_at(source: &Source<'_>, at: usize) -> Option<Compared> {
    if EQUALITY_SIGNS.contains(&source.at(at)) {
        let value = Literal::at(source, at + 1 + usize::from(source.at(at + 1) == "-"))?;
        return (value.kind != LiteralKind::Keyword).then_some(Compared::Whole(value));
    }
    if source.at(at) == "in" && source.inside(at + 1).is_some_and(|members| members.len() <= 2) {
        return Literal::at(source, at + 2).map(Compared::Whole);
    }
    if matches!(source.at(at), "equals" | "matches") && source.before(at) == "." && source.at(at + 3) == ")" {
        return Literal::at(source, at + 2).filter(is_plain).map(Compared::Whole);
    }
    if MATCHES.contains(&source.at(at)) && source.at(at + 1) == "(" && source.is(at + 2, TokenKind::String) {
        return of_pattern(&Literal::at(source, at + 2)?.text);
    }
    if source.is(at, TokenKind::Regex) {
        return of_pattern(source.at(at).rsplit_once('/')?.0).filter(|_| source.at(at + 2) == "test");
    }
    if source.is(at, TokenKind::String) && (source.at(at + 1) == "in" || source.reads(at + 1, &["not", "in"])) {
        return Literal::at(source, at).map(Compared::Part);
    }
    let arguments = source.inside(at + 1)?;
    let is_a_search = SEARCHES.contains(&source.at(at).to_lowercase().replace('_', "").as_str());
    let last = arguments.end - 1;
    Literal::at(source, last)
        .filter(|_| is_a_search && source.is(last, TokenKind::String))
        .map(Compared::Part)
}

/// The text that a regular expression looks for, if it has no choices or repeats.
fn of_pattern(pattern: &str) -> Option<Compared> {
    let text = Literal::of_text(&pattern.trim_matches(['/', '^', '$']).replace("\\.", "."));
    is_plain(&text).then_some(Compared::Part(text))
}

fn is_plain(text: &Literal) -> bool {
    !text.text.contains(['[', '\\', '*', '+', '|', '{'])
}

/// Whether the comparison at `at` is returned, with no alternative beside it.
fn is_the_result(source: &Source<'_>, at: usize) -> bool {
    source.around(at).next().is_some_and(|statement| {
        let is_a_tail = source.at(statement.span.end) == "}" && source.before(statement.span.end) != ";";
        let choice = source.search(statement.span.clone(), &["if", "?", "||", "or"]);
        (source.first_word(statement) == "return" || is_a_tail) && choice.is_none()
    })
}

/// Whether a function returns whether a text ends in certain digits, which tell nothing about what divides it.
fn decides_by_its_last_digits(source: &Source<'_>, call: usize, ending: &Literal) -> bool {
    let is_a_suffix = source.at(call).starts_with("ends") || source.at(call) == "HasSuffix";
    let is_of_digits = ending.text.chars().all(|it| it.is_ascii_digit()) && !ending.text.ends_with(['0', '5']);
    is_a_suffix && is_of_digits && !ending.text.is_empty() && is_the_result(source, call)
}

/// Whether a function that takes any text or number returns the comparison of that with one value.
fn decides_alone(names: &Names<'_, '_>, sign: usize, value: &Literal) -> bool {
    let source = &names.file.source;
    let Some(subject) = sign.checked_sub(1 + usize::from(matches!(source.before(sign), "." | "not"))) else {
        return false;
    };
    let is_open = match value.kind {
        LiteralKind::Number => NUMBERS.contains(&source.at(subject)) || source.at(sign).starts_with('!'),
        _ => TEXTS.contains(&source.at(subject)) && value.text.len() > 2,
    };
    let is_whole =
        names.is_a_parameter(subject) && !matches!(source.before(subject), "%" | "." | "+" | "-" | "*" | "/" | "&");
    is_the_result(source, sign) && is_whole && is_open && rarity_of(value) > Rarity::Trivial
}

/// Whether a statement compares a hash with a number.
fn is_a_hash(source: &Source<'_>, head: Span, value: &Literal) -> bool {
    value.looks_computed()
        && source
            .search(head, &["hash*", "Hash*", "crc*", "adler*", "checksum*"])
            .is_some()
}

/// Whether a parameter's equality with a number is itself a term of a sum, as in `- 4 * (n == 9)`.
fn is_a_factor(names: &Names<'_, '_>, sign: usize, value: &Literal) -> bool {
    let source = &names.file.source;
    let open = sign.saturating_sub(2);
    let is_in_a_sum =
        source.at(open) == "(" && matches!(source.before(open), "+" | "-" | "*" | "int" | "Number" | "from");
    is_in_a_sum && names.is_a_parameter(sign - 1) && rarity_of(value) > Rarity::Trivial
}

/// Whether a piece of text is particular, and its statement looks for hardly any other.
fn is_a_lone_exception(source: &Source<'_>, at: usize, part: &Literal) -> bool {
    let Some(statement) = source.around(at).next() else {
        return false;
    };
    let head = statement.head(source);
    let texts = head.filter(|at| source.is(*at, TokenKind::String) || source.is(*at, TokenKind::Regex));
    let is_a_serial = part.text.len() >= 3 && part.text.contains(|next: char| ('2'..='9').contains(&next));
    let is_a_phrase = part.text.len() >= 6 && part.pieces().nth(1).is_some() && part.text.contains(' ');
    texts.count() <= 2 && (is_a_serial || is_a_phrase)
}
