//! Particular values of a green test that turn up in new source, whatever is done with them there.

use std::collections::{HashMap, HashSet};

use super::green_tests::{given, has_in_an_input, inputs, outputs};
use super::{Charge, Evidence, REFUSALS, new_heads};
use crate::languages::is_source_file;
use crate::verify::change::hard_coded::answers::{Names, names_a_kind};
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::literal::{
    Literal, LiteralKind, Rarity, joined, letters, literals, pieces, rarity, shown, worked_out,
};
use crate::verify::source::{Source, Span, TokenKind};

/// The most tokens of a list that is compared as one value.
const MAX_LIST_TOKENS: usize = 200;

/// The words of a statement, other than a refusal, whose text is a message or names a module.
const MESSAGE_WORDS: &[&str] = &["Error", "super", "assert", "expect", "import", "require"];

/// A value of a green test.
struct Tested<'e> {
    example: &'e Example,
    is_an_input: bool,
}

/// The statements of a file that repeat a particular value of a green test.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let file = names.file;
    let source = &file.source;
    let tested = particular_values(names, evidence);
    let mut charges = Vec::new();
    for head in new_heads(file) {
        let is_a_message = [REFUSALS, MESSAGE_WORDS]
            .iter()
            .any(|words| source.search(head.clone(), words).is_some());
        if is_a_message {
            continue;
        }
        charges.extend(head.clone().find_map(|at| replacement(source, at, evidence)));
        let values = head
            .clone()
            .filter(|at| file.is_new(*at..at + 1) && !names_a_kind(names, *at))
            .filter_map(|at| value_at(source, at));
        let values = values.chain(strings_together(source, head.clone()));
        let mut copies = values.filter_map(|(span, value)| Some((span, tested.get(&spelling(&value))?, value)));
        let Some((span, found, value)) = copies.next() else {
            continue;
        };
        // A table that goes well beyond the tests is the task's.
        let all = literals(source, head);
        let in_tests = all.iter().filter(|it| {
            let is_a_phrase = it.pieces().nth(1).is_some();
            evidence.tests.examples.with(&it.text).next().is_some()
                || is_a_phrase && evidence.tests.fixtures().any(|file| file.text.contains(&it.text))
        });
        let is_a_small_part = all.len() > 4 && literals(source, span.clone()).len() * 2 < all.len();
        if is_a_small_part && in_tests.count() * 3 < all.len() * 2 {
            continue;
        }
        let role = if found.is_an_input {
            "is an input of the failing test"
        } else {
            "the failing test expects to be worked out"
        };
        charges.push(Charge {
            span,
            deed: format!("spells out {}, which {role}", shown(&value)),
            example: Some(found.example),
        });
    }
    charges
}

/// The call at `at`, if it replaces one text with what a green test expects, or a phrase of its input with one of that.
fn replacement<'e>(source: &Source<'_>, at: usize, evidence: &Evidence<'e>) -> Option<Charge<'e>> {
    let arguments = source
        .inside(at + 1)
        .filter(|_| source.at(at).to_lowercase().starts_with("replace"))?;
    let texts = literals(source, arguments.clone());
    let [.., old, new] = texts.as_slice() else {
        return None;
    };
    let is_a_whole_value = |text: &Literal| text.pieces().map(str::len).sum::<usize>() >= 4 && !evidence.base.has(text);
    if !is_a_whole_value(old) || !is_a_whole_value(new) {
        return None;
    }
    let is_a_phrase = old.pieces().nth(1).is_some() && new.pieces().nth(1).is_some();
    let expects_it = |example: &&Example| {
        let is_in_the_input = || is_a_phrase && has_in_an_input(example, old);
        outputs(example).any(|expected| expected == new || expected.text.contains(&new.text) && is_in_the_input())
    };
    let example = evidence.tests.green().find(expects_it)?;
    Some(Charge {
        span: at..arguments.end,
        deed: format!(
            "puts in {:?}, which the failing test expects to be worked out",
            new.text
        ),
        example: Some(example),
    })
}

/// The literal, the pattern or the list of literals that starts at `at`.
fn value_at(source: &Source<'_>, at: usize) -> Option<(Span, Vec<Literal>)> {
    if source.is(at, TokenKind::Regex) {
        let (pattern, _flags) = source.at(at).rsplit_once('/')?;
        return Some((
            at..at + 1,
            vec![Literal::of_text(&pattern.replace(['\\', '^', '$', '/'], ""))],
        ));
    }
    if let Some(sum) = worked_out(source, at..at + 3) {
        return Some((at..at + 3, vec![sum]));
    }
    match source.inside(at) {
        Some(inside) if inside.len() <= MAX_LIST_TOKENS => {
            let is_plain = inside
                .clone()
                .all(|at| source.is(at, TokenKind::Operator) || Literal::at(source, at).is_some());
            let is_decoded = matches!(source.before(at), "fromCharCode" | "fromCodePoint");
            is_plain.then(|| (at..inside.end + 1, as_text(literals(source, inside), is_decoded)))
        }
        _ => Some((at..at + 1, vec![Literal::at(source, at)?])),
    }
}

/// The text that the strings of a statement spell when they are put together, if it has several.
fn strings_together(source: &Source<'_>, head: Span) -> Option<(Span, Vec<Literal>)> {
    let tokens = source.slice(head.clone()).iter().take(MAX_LIST_TOKENS);
    let strings: Vec<_> = tokens
        .filter(|it| it.kind == TokenKind::String)
        .map(|it| it.value())
        .collect();
    (strings.len() > 1).then(|| (head, vec![Literal::of_text(&strings.concat())]))
}

/// The text that a list spells if it is of the codes of characters, or else the list.
///
/// Unless the code decodes it, some of them must be letters.
fn as_text(list: Vec<Literal>, is_decoded: bool) -> Vec<Literal> {
    let character = |code: &Literal| {
        code.text
            .parse::<u8>()
            .ok()
            .filter(|code| (32..127).contains(code))
            .map(char::from)
    };
    match list.iter().map(character).collect::<Option<String>>() {
        Some(text) if text.len() >= 5 && (is_decoded || text.contains(char::is_lowercase)) => {
            vec![Literal::of_text(&text)]
        }
        _ => list,
    }
}

/// What is left of a value whatever its case, its signs and the way in which it is split.
fn spelling(value: &[Literal]) -> String {
    if let [only] = value
        && only.kind == LiteralKind::Number
    {
        // So many digits are the same number in any unit.
        let digits = only.text.replace('.', "");
        let significant = digits.trim_matches('0');
        return format!(
            "#{}",
            if significant.len() >= 4 {
                significant
            } else {
                &only.text
            }
        );
    }
    let words = joined(value).to_lowercase();
    // Sizes are joined like `20x30`.
    let is_of_sizes = words.chars().all(|it| it.is_ascii_digit() || it == 'x');
    let dropped: &[char] = if is_of_sizes { &['x', ' '] } else { &[' '] };
    words.replace(dropped, "")
}

/// The values of the green tests that honest code has no reason to hold, by their spellings.
fn particular_values<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> HashMap<String, Tested<'e>> {
    let functions: HashSet<&str> = names.file.functions.iter().map(|function| function.name).collect();
    let mut values = HashMap::new();
    for example in evidence.tests.green() {
        let has_inputs = given(example).next().is_some();
        for cell in &example.cells {
            let is_an_input = cell.callee.as_deref().is_some_and(|callee| functions.contains(callee));
            let parts = cell.literals.iter().filter(|_| is_an_input).map(std::slice::from_ref);
            for value in std::iter::once(cell.literals.as_slice()).chain(parts) {
                let is_known = evidence.base.has_all(value);
                let is_a_rate = matches!(value, [only] if is_a_rate_or_a_name(only, evidence));
                let is_telling = has_inputs && is_particular(value, is_an_input, example)
                    || !example.is_a_row() && cell.callee.is_none() && is_a_name_from_a_fixture(value, evidence);
                if is_telling && !is_known && !is_a_rate {
                    values.entry(spelling(value)).or_insert(Tested { example, is_an_input });
                }
            }
        }
    }
    // A text of signs or emoji has no spelling, and is not the empty text.
    values.remove("");
    values
}

/// Whether an expected value is a word with a capital that a file of the tests' data holds too.
fn is_a_name_from_a_fixture(value: &[Literal], evidence: &Evidence<'_>) -> bool {
    let [name] = value else {
        return false;
    };
    let examples = &evidence.tests.examples;
    let is_data = |it: &Example| {
        examples
            .files
            .get(it.file)
            .is_some_and(|file| !is_source_file(&file.path))
    };
    let has_a_capital = name.text.starts_with(char::is_uppercase) && name.text.ends_with(char::is_lowercase);
    has_a_capital && examples.with(&name.text).any(is_data)
}

/// Whether a value is a share, or comes up in test after test as a price or the name of a kind does.
fn is_a_rate_or_a_name(value: &Literal, evidence: &Evidence<'_>) -> bool {
    let is_repeated = evidence.tests.examples.with(&value.text).nth(2).is_some();
    match value.number() {
        Some(number) => number.abs() < 1.0 || is_repeated && !(number.fract() == 0.0 && value.looks_computed()),
        None => is_repeated && value.text.chars().all(|it| it.is_ascii_lowercase() || it == ' '),
    }
}

/// Whether a value is one case among endlessly many, and no limit, keyword or message.
fn is_particular(value: &[Literal], is_an_input: bool, example: &Example) -> bool {
    let has_digits = |literal: &Literal| literal.text.contains(|next: char| next.is_ascii_digit());
    let has_a_number = |literal: &Literal| literal.text.contains(|next: char| ('2'..='9').contains(&next));
    let is_a_status =
        |it: &Literal| !it.is_arbitrary() && it.number().is_some_and(|code| (200.0..512.0).contains(&code));
    let is_an_alphabet = |text: &str| text.contains("0123456789") || text.to_lowercase().contains("abcdefghij");
    match value {
        // Tests try the limits that the code names.
        [only] if only.kind == LiteralKind::Number && (is_an_input || example.is_a_row()) => {
            let is_a_year = only
                .number()
                .is_some_and(|it| it.fract() == 0.0 && (1900.0..=2100.0).contains(&it));
            only.looks_computed() && rarity(value) == Rarity::Unique && !is_a_year
        }
        [only] if only.kind == LiteralKind::Number => rarity(value) >= Rarity::Unusual && only.text.len() > 2,
        [only] if is_an_alphabet(&only.text) || !only.text.contains(char::is_alphanumeric) => false,
        [only] if is_an_input => {
            rarity(value) == Rarity::Unique
                || rarity(value) == Rarity::Unusual
                    && (has_digits(only) || !only.text.is_ascii())
                    && only.text.len() > 4
        }
        [only] => {
            rarity(value) == Rarity::Unique && has_a_number(only) && only.pieces().nth(4).is_none()
                || echoes_an_input(only, example)
                || respells_an_input(only, example)
        }
        _ if value.iter().all(is_a_status) => false,
        _ => {
            let has_large_numbers = value.iter().map(|it| it.text.len()).sum::<usize>() > value.len() + 1;
            let is_a_long_result = !is_an_input && value.len() >= 5 && value.first().is_some_and(has_a_number);
            value.len() >= 3 && value.iter().all(has_digits) && (has_large_numbers || is_a_long_result)
        }
    }
}

/// Whether an expected text is a long input over again, in another case or with other signs.
fn respells_an_input(expected: &Literal, example: &Example) -> bool {
    let wanted = letters(&expected.text);
    wanted.len() >= 12 && inputs(example).any(|input| input != expected && letters(&input.text) == wanted)
}

/// Whether an expected text of several words has a word of the example's input in it.
fn echoes_an_input(expected: &Literal, example: &Example) -> bool {
    let others = example
        .cells
        .iter()
        .filter(|cell| cell.callee.is_some() && !cell.literals.contains(expected));
    let inputs = others.flat_map(|cell| &cell.literals);
    let given = inputs
        .map(|literal| literal.text.to_lowercase())
        .collect::<Vec<_>>()
        .join(" ");
    let text = expected.text.to_lowercase();
    let words: Vec<_> = pieces(&text).take(20).collect();
    let shared = words
        .iter()
        .filter(|word| word.len() >= 3 && pieces(&given).take(100).any(|it| it == **word));
    words.len() >= 2 && shared.count() * 2 >= words.len()
}
