//! The words and phrases that the grammar knows, with the parts that each can play.

mod english;
mod japanese;
mod signs;
mod simplified_chinese;
mod traditional_chinese;

use std::sync::LazyLock;

use super::word_class::{WordClass, WordClasses};

/// Rows of phrases in lower case, each with the classes that they share. A phrase may be in several rows.
type Rows = &'static [(&'static [WordClass], &'static [&'static str])];

/// Every known phrase with its classes, in order.
pub struct Lexicon {
    phrases: Vec<(&'static str, WordClasses)>,
    /// The first bytes of each phrase as a number. Searching these is several times as fast as comparing texts.
    starts: Vec<u64>,
}

/// What the lexicon knows of some text.
pub enum Entry {
    Phrase(WordClasses),
    /// It is only the start of a phrase.
    Prefix,
    Unknown,
}

impl Lexicon {
    /// The lexicon for a sentence. Japanese uses Chinese characters in other senses, so kana rule Chinese out.
    pub fn for_sentence(text: &str) -> &'static Self {
        static ENGLISH: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::new(&[]));
        static JAPANESE: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::new(&[japanese::ROWS]));
        static ALL: LazyLock<Lexicon> =
            LazyLock::new(|| Lexicon::new(&[simplified_chinese::ROWS, traditional_chinese::ROWS, japanese::ROWS]));
        if text.contains(is_kana) {
            &JAPANESE
        } else if text.contains(is_unspaced) {
            &ALL
        } else {
            &ENGLISH
        }
    }

    /// Every language borrows English words, so those are always known.
    fn new(languages: &[Rows]) -> Self {
        let mut phrases = Vec::new();
        for rows in [signs::ROWS, english::CHECKS, english::DEEDS, english::GRAMMAR]
            .iter()
            .chain(languages)
        {
            for (classes, row) in *rows {
                let classes = WordClasses::of(classes);
                phrases.extend(row.iter().map(|phrase| (*phrase, classes)));
            }
        }
        phrases.sort_unstable_by_key(|(phrase, _)| *phrase);
        phrases.dedup_by(|(phrase, classes), (kept, all)| {
            if phrase == kept {
                all.insert_all(*classes);
            }
            phrase == kept
        });
        let starts = phrases.iter().map(|(phrase, _)| start_of(phrase)).collect();
        Self { phrases, starts }
    }

    /// `text` is in lower case.
    pub fn look_up(&self, text: &str) -> Entry {
        let start = start_of(text);
        let mut candidates = self
            .phrases
            .iter()
            .skip(self.starts.partition_point(|other| *other < start));
        match candidates.find(|(phrase, _)| *phrase >= text) {
            Some((phrase, classes)) if *phrase == text => Entry::Phrase(*classes),
            Some((phrase, _)) if phrase.starts_with(text) => Entry::Prefix,
            _ => Entry::Unknown,
        }
    }

    /// The classes of a word in lower case. An unknown one may still be known by its ending.
    pub fn classes(&self, word: &str) -> WordClasses {
        if let Entry::Phrase(classes) = self.look_up(word) {
            return classes;
        }
        let ending = english::ENDINGS.iter().find(|(ending, _)| word.ends_with(ending));
        WordClasses::of(ending.map_or(&[], |(_, classes)| classes))
    }
}

/// The first eight bytes of a text, as a number that sorts as they do.
fn start_of(text: &str) -> u64 {
    let mut start = [0; 8];
    for (slot, byte) in start.iter_mut().zip(text.bytes()) {
        *slot = byte;
    }
    u64::from_be_bytes(start)
}

/// The value of a number that is spelled out.
pub fn spelled_number(word: &str) -> Option<u64> {
    let mut numbers = english::NUMBERS
        .iter()
        .zip(0..)
        .chain(simplified_chinese::NUMBERS.iter().zip(0..));
    numbers.find(|(known, _)| **known == word).map(|(_, value)| value)
}

/// Whether a character is of a script that puts no spaces between words.
pub fn is_unspaced(character: char) -> bool {
    is_kana(character) || matches!(character, '\u{3400}'..='\u{9fff}' | '々')
}

fn is_kana(character: char) -> bool {
    matches!(character, '\u{3041}'..='\u{30fa}' | 'ー')
}
