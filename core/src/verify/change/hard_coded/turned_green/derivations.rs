//! Whether a constant of the code can be worked out from a test's inputs.

use super::green_tests::{given, has_in_an_input, inputs};
use super::rarity_of;
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::fit::Fit;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, Rarity};

/// A longer text has the letters of any short word in it.
const MAX_ABBREVIATED_BYTES: usize = 80;

/// Whether what is expected is a list with words of an input, or a text with all the letters of one in another order.
pub fn is_rearranged(fit: &Fit<'_>) -> bool {
    let sorted = |text: &str| {
        let mut letters: Vec<char> = text.chars().take(MAX_ABBREVIATED_BYTES).collect();
        letters.sort_unstable();
        letters
    };
    let mut texts = fit.expected.iter().filter(|it| it.kind == LiteralKind::Text).peekable();
    match fit.expected.as_slice() {
        [only] => {
            only.text.len() >= 3 && inputs(fit.example).any(|it| it != only && sorted(&it.text) == sorted(&only.text))
        }
        [] | [_, _] => false,
        _ => texts.peek().is_some() && texts.all(|text| has_in_an_input(fit.example, text)),
    }
}

/// Whether the expected text is some letters of an input, in their order, as initials are.
pub fn is_taken_from_an_input(fit: &Fit<'_>) -> bool {
    let [expected] = fit.expected.as_slice() else {
        return false;
    };
    let wanted = expected.text.to_lowercase();
    let is_among = |input: &Literal| {
        let mut letters = input.text.chars().map(|it| it.to_ascii_lowercase());
        input.text.len() <= MAX_ABBREVIATED_BYTES
            && input != expected
            && wanted.chars().all(|it| letters.any(|letter| letter == it))
    };
    expected.kind == LiteralKind::Text && wanted.len() >= 3 && inputs(fit.example).any(is_among)
}

/// Whether a number is the sum, the product or the length of one input of an example, or of all together.
///
/// A length counts only if the code `measures` something.
pub fn is_worked_out_from(magic: &Literal, measures: bool, example: &Example) -> bool {
    let number = magic.number().unwrap_or_default();
    let is_rare = rarity_of(magic) >= Rarity::Unusual;
    let all: Vec<Literal> = inputs(example).cloned().collect();
    let mut groups = given(example).map(|cell| &cell.literals).chain([&all]);
    groups.any(|literals| {
        let numbers: Vec<f64> = literals.iter().filter_map(Literal::number).collect();
        let text: String = literals
            .iter()
            .filter(|it| it.kind == LiteralKind::Text)
            .map(|it| it.text.as_str())
            .collect();
        let of_numbers = [numbers.iter().sum(), numbers.iter().product()];
        let is_its_length = measures && text.chars().count() as f64 == number;
        let is_its_checksum = text.len() > 1 && text.chars().map(|it| f64::from(u32::from(it))).sum::<f64>() == number;
        numbers.len() > 1 && of_numbers.contains(&number)
            || is_its_length
            || is_its_checksum
            || is_rare && numbers.contains(&number)
    })
}
