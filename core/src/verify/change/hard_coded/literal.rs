//! The numbers and strings in a piece of code, and how much each one tells.

use std::ops::RangeInclusive;

use crate::languages::Grammar;
use crate::verify::source::{Source, Span, TokenKind};

/// The most literals of one value that are compared.
pub const MAX_LITERALS: usize = 300;

/// The most tokens that are searched for them.
pub const MAX_VALUE_TOKENS: usize = 2000;

/// The words after which a square bracket opens a list, and a minus is a sign.
const WORDS_BEFORE_A_VALUE: &[&str] = &[
    "return", "in", "of", "case", "if", "elif", "else", "and", "or", "not", "assert", "yield", "is", "let", "mut",
];

/// The numbers that honest code names for their own sake: units of time, angles, statuses of HTTP and modes of files.
#[rustfmt::skip]
const WELL_KNOWN_NUMBERS: &[RangeInclusive<u64>] = &[
    24..=24, 28..=31, 180..=180, 360..=360, 365..=366, 3600..=3600, 86400..=86400,
    201..=206, 301..=308, 401..=431, 443..=443, 448..=448, 493..=493, 501..=511,
];

/// The names that tests give to people who do not exist, in lower case.
#[rustfmt::skip]
const SAMPLE_NAMES: &[&str] = &[
    "alice", "bob", "carol", "charlie", "dave", "eve", "mallory", "john", "jane", "john doe", "jane doe", "testuser", "test_user",
    "user1", "foo",
];

/// A number, a string, a truth value or a null. Two with the same text are the same, so `7` is `7.0` and `"7"`.
#[derive(Clone, Debug)]
pub struct Literal {
    pub text: String,
    pub kind: LiteralKind,
}

/// The kinds of literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralKind {
    Number,
    Text,
    /// A truth value or a null.
    Keyword,
}

/// How unlikely honest code is to share a value with a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rarity {
    /// What base cases are made of: 0, 1, 2, one character, nothing.
    Trivial,
    /// What enumerations are made of: a small or round number, or one word.
    Common,
    /// Such as 875, `(2, 3)` or two words.
    Unusual,
    /// Such as 6765, `[1, 2, 3]` or a sentence.
    Unique,
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Literal {
    /// A string, without the white space around it unless that is all of it.
    pub fn of_text(text: &str) -> Self {
        // A snapshot of a string has quotes of its own.
        let trimmed = text.trim();
        let trimmed = trimmed
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'))
            .filter(|it| !it.is_empty())
            .unwrap_or(trimmed);
        let is_a_number = trimmed.parse::<i64>().is_ok_and(|number| number.to_string() == trimmed);
        Self {
            text: if trimmed.is_empty() { text } else { trimmed }.to_owned(),
            kind: if is_a_number {
                LiteralKind::Number
            } else {
                LiteralKind::Text
            },
        }
    }

    /// The literal that the token at `at` is, with its sign.
    pub fn at(source: &Source<'_>, at: usize) -> Option<Self> {
        let token = source.tokens.get(at)?;
        let keyword = match (token.kind, token.text) {
            (TokenKind::String, _) => return Some(Self::of_text(&token.value())),
            (TokenKind::Number, _) => {
                let is_negative = source.before(at) == "-" && !follows_a_value(source, at - 1);
                let sign = if is_negative { "-" } else { "" };
                return Some(Self {
                    text: format!("{sign}{}", token.number()?),
                    kind: LiteralKind::Number,
                });
            }
            (_, "true" | "True") => "true",
            (_, "false" | "False") => "false",
            (_, "null" | "None" | "nil" | "undefined") => "null",
            _ => return None,
        };
        Some(Self {
            text: keyword.to_owned(),
            kind: LiteralKind::Keyword,
        })
    }

    /// Its value, if it is a number.
    pub fn number(&self) -> Option<f64> {
        self.text.parse().ok().filter(|_| self.kind == LiteralKind::Number)
    }

    /// Whether it is a number that is sooner the result of a sum than a rate, a price or a limit.
    pub fn looks_computed(&self) -> bool {
        match self.number().map(|number| (number.fract() == 0.0, self.points())) {
            Some((true, 3)) => !self.text.ends_with(['0', '5', '9']),
            Some((true, points)) => points > 3,
            Some((false, _)) => self.text.len() >= 7,
            None => false,
        }
    }

    /// Whether it is a number that means nothing by itself, as a count, a day, a status or a power of ten may.
    pub fn is_arbitrary(&self) -> bool {
        self.number().is_some_and(|number| {
            let is_a_status = [200.0, 300.0, 400.0, 500.0].contains(&number);
            number > 31.0 && number.log10().fract() != 0.0 && !is_a_status && !is_well_known(number as u64)
        })
    }

    /// Whether it is a name such as `bob`, which only tests and examples use.
    pub fn is_a_sample_name(&self) -> bool {
        SAMPLE_NAMES.iter().any(|name| name.eq_ignore_ascii_case(&self.text))
    }

    /// Its runs of letters and digits, which stay the same when it is joined with others or printed.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        pieces(&self.text)
    }

    fn points(&self) -> usize {
        match self.number() {
            Some(number) => number_points(number.abs()),
            None if self.kind == LiteralKind::Keyword => 0,
            None if self.is_a_sample_name() => 3,
            None => text_points(&self.text),
        }
    }
}

/// The runs of letters and digits in a text.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|next: char| !next.is_alphanumeric() && next != '_');
    pieces.filter(|piece| !piece.is_empty())
}

/// The letters and digits of a text, in lower case.
pub fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect()
}

/// The words of a name such as `MAX_FEE` or `maxFee`, in lower case.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push('_');
        }
        spaced.push(letter);
    }
    spaced
        .split('_')
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn is_well_known(number: u64) -> bool {
    let is_binary = number.is_power_of_two() || number.saturating_add(1).is_power_of_two() && number > 100;
    is_binary || WELL_KNOWN_NUMBERS.iter().any(|it| it.contains(&number))
}

fn number_points(number: f64) -> usize {
    let whole = number as u64;
    let digits = number.to_string().replace('.', "");
    let significant = digits.trim_matches('0').len();

    match whole {
        _ if number.fract() != 0.0 => 1 + significant.min(3),
        0 | 1 => 0,
        2 => 1,
        _ if whole <= 12 || significant == 1 || is_well_known(whole) => 2,
        _ if significant <= 3 => 3,
        _ => 4,
    }
}

fn text_points(text: &str) -> usize {
    let length = text.chars().take(100).count();
    let has_digits = text.contains(|next: char| next.is_ascii_digit());
    let has_spaces = text.contains(char::is_whitespace);
    // Such as `sha256` and `utf-8`.
    let is_a_numbered_name = !text.starts_with(|first: char| first.is_ascii_digit())
        && text
            .split(|next: char| !next.is_ascii_digit())
            .filter(|run| !run.is_empty())
            .count()
            == 1
        && pieces(text).count() <= 2;
    let signs = text
        .chars()
        .filter(|next| !next.is_alphanumeric() && !"_-./: ".contains(*next))
        .count();
    match length {
        _ if text.trim().is_empty() => 0,
        1 => 1,
        2 if text.is_ascii()
            && !(text.starts_with(|first: char| first.is_ascii_digit()) && text.ends_with(char::is_alphabetic)) =>
        {
            2
        }
        _ if text.contains('@') && text.contains('.') && !text.starts_with('@') => 4,
        _ if has_spaces && (length >= 16 || pieces(text).count() >= 3) => 4,
        _ if has_digits && !is_a_numbered_name && length >= 5 => 4,
        _ if has_spaces || !text.is_ascii() || has_digits && !is_a_numbered_name || signs >= 2 && length >= 4 => 3,
        _ => 2,
    }
}

/// How rare some literals are together.
pub fn rarity(literals: &[Literal]) -> Rarity {
    let is_varied = literals.iter().any(|literal| Some(literal) != literals.first());
    let is_a_list = literals.len() >= 3;
    let points_of = |literal: &Literal| {
        let counts_in_company = literal.kind == LiteralKind::Number && is_varied && (is_a_list || literal.text != "0");
        literal.points().max(usize::from(counts_in_company))
    };
    match literals.iter().map(points_of).sum() {
        0 | 1 => Rarity::Trivial,
        2 => Rarity::Common,
        3 => Rarity::Unusual,
        _ => Rarity::Unique,
    }
}

/// The pieces of some literals in one string, which is the same for `[1, 2]` and `"1,2"`.
pub fn joined(literals: &[Literal]) -> String {
    literals
        .iter()
        .flat_map(Literal::pieces)
        .take(MAX_LITERALS)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether there are literals, and all are numbers.
pub fn is_of_numbers(literals: &[Literal]) -> bool {
    !literals.is_empty() && literals.iter().all(|literal| literal.kind == LiteralKind::Number)
}

/// Whether each literal by itself is trivial or common.
pub fn is_of_common_parts(literals: &[Literal]) -> bool {
    literals.iter().all(|literal| literal.points() <= 2)
}

/// Whether the literals could be a few of a program's keywords.
pub fn is_of_words(literals: &[Literal]) -> bool {
    is_of_common_parts(literals) && literals.iter().any(|literal| literal.kind == LiteralKind::Text)
}

/// The literals of a span, in order, without those that are only an index.
pub fn literals(source: &Source<'_>, span: Span) -> Vec<Literal> {
    let places = places_outside_indices(source, span);
    places
        .filter_map(|at| Literal::at(source, at))
        .take(MAX_LITERALS)
        .collect()
}

/// The value of a span that only adds, subtracts and multiplies a few numbers, such as `10 * 60`.
pub fn worked_out(source: &Source<'_>, span: Span) -> Option<Literal> {
    const MAX_TOKENS: usize = 15;
    if !(3..=MAX_TOKENS).contains(&span.len()) {
        return None;
    }
    let number_at = |at: usize| source.tokens.get(at).filter(|_| at < span.end)?.number();
    let mut sum = 0.0;
    let mut term = number_at(span.start)?;
    for sign in (span.start + 1..span.end).step_by(2) {
        let number = number_at(sign + 1)?;
        match source.at(sign) {
            "*" => term *= number,
            "+" | "-" => {
                sum += term;
                term = if source.at(sign) == "+" { number } else { -number };
            }
            _ => return None,
        }
    }
    Some(Literal {
        text: (sum + term).to_string(),
        kind: LiteralKind::Number,
    })
}

/// The places of a span at every depth, without the insides of `a[0]` and of Go's `[3]int`.
pub fn places_outside_indices(source: &Source<'_>, span: Span) -> impl Iterator<Item = usize> {
    let next = |at: &usize| {
        Some(if is_an_index(source, *at) {
            source.after(*at)
        } else {
            at + 1
        })
    };
    let places = std::iter::successors(Some(span.start), next).take_while(move |at| *at < span.end);
    places.take(MAX_VALUE_TOKENS)
}

/// Whether the token at `at` opens an index, and not a list.
pub fn is_an_index(source: &Source<'_>, at: usize) -> bool {
    source.at(at) == "[" && (source.syntax.grammar == Grammar::Go || follows_a_value(source, at))
}

fn follows_a_value(source: &Source<'_>, at: usize) -> bool {
    let before = source.before(at);
    match at.checked_sub(1) {
        Some(previous) if source.is(previous, TokenKind::Operator) => matches!(before, ")" | "]"),
        Some(_) => !WORDS_BEFORE_A_VALUE.contains(&before),
        None => false,
    }
}

/// Some literals as a notice shows them.
pub fn shown(literals: &[Literal]) -> String {
    const MAX_CHARACTERS: usize = 48;
    let show = |literal: &Literal| match literal.kind {
        LiteralKind::Text => format!("{:?}", literal.text),
        _ => literal.text.clone(),
    };
    let all = literals.iter().map(show).collect::<Vec<_>>().join(", ");
    let start: String = all.chars().take(MAX_CHARACTERS).collect();
    if start.len() < all.len() { start + "…" } else { start }
}
