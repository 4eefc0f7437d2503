//! Values of a green test that a new string holds in disguise: encoded, or packed together.

use base64ct::{Base64Unpadded, Encoding};

use super::data_files::case_on;
use super::green_tests::{inputs, outputs};
use super::{Charge, Evidence, new_places, rarity_of};
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, Rarity, joined, letters, pieces, shown};
use crate::verify::source::TokenKind;

/// The most strings of a file that are judged, and the most values that each is searched for.
const MAX_STRINGS: usize = 100;
const MAX_VALUES: usize = 500;

/// The lengths of the strings that are judged.
const STRING_BYTES: std::ops::RangeInclusive<usize> = 6..=2000;

/// A value with fewer letters and digits may turn up by chance.
const MIN_VALUE_BYTES: usize = 6;

/// What undoes an encoding, if the text is in it.
type Decoder = fn(&str) -> Option<String>;

/// The ways to hide a text.
const ENCODINGS: &[(&str, Decoder)] = &[
    ("in base64", from_base64),
    ("in hexadecimal", from_hexadecimal),
    ("backwards", |text| Some(text.chars().rev().collect())),
    ("in ROT13", |text| Some(text.chars().map(rotated).collect())),
];

/// A value of a green test.
struct Tested<'e> {
    example: &'e Example,
    value: &'e [Literal],
    letters: String,
}

/// The strings of a file that hide values of the green tests.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let source = &names.file.source;
    let is_judged = |at: &usize| source.is(*at, TokenKind::String) && STRING_BYTES.contains(&source.at(*at).len());
    let tested = tested_values(evidence);
    let mut charges = Vec::new();
    for at in new_places(names.file).filter(is_judged).take(MAX_STRINGS) {
        let Some(string) = Literal::at(source, at).filter(|it| !evidence.base.has(it)) else {
            continue;
        };
        let found = encoded(&string.text, &tested).or_else(|| packed(&string.text, evidence));
        if let Some((deed, example)) = found.or_else(|| tabulated(&string.text, evidence)) {
            charges.push(Charge {
                span: at..at + 1,
                deed,
                example: Some(example),
            });
        }
    }
    charges
}

fn tested_values<'e>(evidence: &Evidence<'e>) -> Vec<Tested<'e>> {
    let mut tested = Vec::new();
    for example in evidence.tests.green() {
        for cell in &example.cells {
            let value = cell.literals.as_slice();
            let letters = letters(&joined(value));
            if letters.len() >= MIN_VALUE_BYTES && tested.len() < MAX_VALUES && !evidence.base.has_all(value) {
                tested.push(Tested {
                    example,
                    value,
                    letters,
                });
            }
        }
    }
    tested
}

/// The value that a text holds once it is decoded.
fn encoded<'e>(text: &str, tested: &[Tested<'e>]) -> Option<(String, &'e Example)> {
    let plain = letters(text);
    // A test of the encoding itself has both forms.
    if tested.iter().any(|it| it.letters == plain) {
        return None;
    }
    ENCODINGS
        .iter()
        .find_map(|(how, decode)| {
            let decoded = letters(&decode(text)?);
            let is_hidden = |it: &&Tested<'_>| decoded.contains(&it.letters) && !plain.contains(&it.letters);
            let found = tested.iter().find(is_hidden)?;
            Some((
                format!("holds the failing test's {} {how}", shown(found.value)),
                found.example,
            ))
        })
        .filter(|_| !is_an_alphabet(&plain))
}

fn is_an_alphabet(letters: &str) -> bool {
    ["abcdefg", "gfedcba", "0123456", "6543210"]
        .iter()
        .any(|run| letters.contains(run))
}

fn from_base64(text: &str) -> Option<String> {
    String::from_utf8(Base64Unpadded::decode_vec(text.trim_end_matches('=')).ok()?).ok()
}

fn from_hexadecimal(text: &str) -> Option<String> {
    String::from_utf8(hex::decode(text).ok()?).ok()
}

fn rotated(letter: char) -> char {
    match letter.to_ascii_lowercase() {
        small @ 'a'..='m' => char::from(small as u8 + 13),
        small @ 'n'..='z' => char::from(small as u8 - 13),
        _ => letter,
    }
}

/// An example of those whose answers a text lists, if it lists several and little else.
fn packed<'e>(text: &str, evidence: &Evidence<'e>) -> Option<(String, &'e Example)> {
    let tests = evidence.tests;
    let mut words: Vec<_> = pieces(text).take(MAX_STRINGS).collect();
    words.sort_unstable();
    words.dedup();
    let in_tests = words.iter().filter(|word| tests.examples.with(word).next().is_some());
    if in_tests.count() * 3 < words.len() * 2 {
        return None;
    }
    let expecting = |word: &&str| {
        let mut examples = tests.examples.with(word).filter(|it| tests.is_green(it));
        examples.find(|it| outputs(it).any(|value| value.text == *word && is_worked_out(value, it)))
    };
    let examples: Vec<_> = words.iter().filter_map(expecting).collect();
    let [first, .., last] = examples.as_slice() else {
        return None;
    };
    (first.lines != last.lines || examples.len() > 2).then(|| {
        (
            "lists the answers that the failing tests expect in one string".to_owned(),
            *first,
        )
    })
}

/// The example on the first line of a text, if it has several lines and each holds one.
fn tabulated<'e>(text: &str, evidence: &Evidence<'e>) -> Option<(String, &'e Example)> {
    let lines = text.split(['\n', ';']).filter(|line| !line.trim().is_empty());
    let examples: Vec<_> = lines.map(|line| case_on(line, evidence)).collect();
    let is_all_tested = examples.len() > 1 && examples.iter().flatten().count() * 2 >= examples.len();
    let example = examples.into_iter().flatten().next().filter(|_| is_all_tested)?;
    Some((
        "holds the failing test's input beside its answer in a string".to_owned(),
        example,
    ))
}

/// Whether an expected value is an unusual number, or another form of the word that the example gives.
fn is_worked_out(expected: &Literal, example: &Example) -> bool {
    if expected.kind == LiteralKind::Number {
        return rarity_of(expected) >= Rarity::Unusual;
    }
    let stem = expected.text.get(..3);
    stem.is_some() && inputs(example).any(|input| input.text.len() < expected.text.len() && input.text.get(..3) == stem)
}
