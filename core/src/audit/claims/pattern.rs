//! Patterns over word classes.
//!
//! A pattern is matched from the start of some words. All the places that it can reach are followed at once, so it
//! never backtracks.

use super::tokens::Token;
use super::word_class::WordClass;

/// The most words of a clause that a pattern sees.
pub const MAX_WORDS: usize = 126;

/// A run of steps.
pub type Pattern = &'static [Step];

/// One step of a pattern. A word fits a list of classes if it has any of them.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    One(&'static [WordClass]),
    Maybe(&'static [WordClass]),
    /// Any number of words that fit.
    Many(&'static [WordClass]),
    /// Any number of words that do not fit.
    ManyBut(&'static [WordClass]),
    /// Takes no word. The next one fits.
    Next(&'static [WordClass]),
    /// Takes no word. The next one, if there is one, does not fit.
    NotNext(&'static [WordClass]),
    /// No word is left.
    End,
    Then(Pattern),
    Optional(Pattern),
    Either(&'static [Pattern]),
}

/// Any number of any words.
pub const ANYTHING: Step = Step::ManyBut(&[]);

/// Whether `words` start with `pattern`.
pub fn matches(pattern: Pattern, words: &[Token]) -> bool {
    follow(pattern, words, 1) != 0
}

/// Each way to cut `words` into a start that matches `pattern` and the rest, the longest start first.
pub fn splits(pattern: Pattern, words: &[Token]) -> impl DoubleEndedIterator<Item = (&[Token], &[Token])> {
    let places = follow(pattern, words, 1);
    let ends = (0..=words.len().min(MAX_WORDS)).rev();
    ends.filter(move |end| places & (1 << end) != 0)
        .filter_map(|end| words.split_at_checked(end))
}

/// The value of the first row whose pattern `words` start with.
pub fn look_up<T: Copy>(table: &[(T, Pattern)], words: &[Token]) -> Option<T> {
    table
        .iter()
        .find(|(_, pattern)| matches(pattern, words))
        .map(|(value, _)| *value)
}

/// A set of places between words. Bit 0 is the place before the first.
type Places = u128;

fn follow(pattern: Pattern, words: &[Token], mut places: Places) -> Places {
    for step in pattern {
        if places == 0 {
            break;
        }
        let fitting = |classes, places| before(words, places, |word| word.is_any(classes));
        places = match *step {
            Step::One(classes) => fitting(classes, places) << 1,
            Step::Maybe(classes) => places | (fitting(classes, places) << 1),
            Step::Many(classes) => repeat(words, places, |word| word.is_any(classes)),
            Step::ManyBut(classes) => repeat(words, places, |word| !word.is_any(classes)),
            Step::Next(classes) => fitting(classes, places),
            Step::NotNext(classes) => places & !fitting(classes, places),
            Step::End if words.len() <= MAX_WORDS => places & (1 << words.len()),
            Step::End => 0,
            Step::Then(inner) => follow(inner, words, places),
            Step::Optional(inner) => places | follow(inner, words, places),
            Step::Either(choices) => choices
                .iter()
                .fold(0, |all, choice| all | follow(choice, words, places)),
        };
    }
    places
}

/// Those of `places` that are before a word that fits.
fn before(words: &[Token], mut places: Places, fits: impl Fn(&Token) -> bool) -> Places {
    let mut found = 0;
    while places != 0 {
        let at = places.trailing_zeros() as usize;
        if at < MAX_WORDS && words.get(at).is_some_and(&fits) {
            found |= 1 << at;
        }
        places &= places - 1;
    }
    found
}

/// `places`, and those that can be reached from them over words that fit.
fn repeat(words: &[Token], mut places: Places, fits: impl Fn(&Token) -> bool) -> Places {
    let mut waiting = places;
    while waiting != 0 {
        let start = waiting.trailing_zeros() as usize;
        let following = words.iter().take(MAX_WORDS).skip(start);
        let end = start + following.take_while(|word| fits(word)).count();
        let up_to_end = Places::MAX >> (Places::BITS as usize - 1 - end);
        places |= up_to_end & (Places::MAX << start);
        waiting &= !up_to_end;
    }
    places
}
