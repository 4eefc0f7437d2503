//! Claims that a file holds some text.

use super::clauses::Clause;
use super::files::path_of;
use super::model::{QuotationClaim, Subject};
use super::moods::Mood;
use super::passages::Passage;
use super::paths;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, matches, splits};
use super::tokens::{Token, has};
use super::word_class::WordClass::*;

/// "says, word for word:".
const SAYS: Pattern = &[Many(&[Filler, Verbatim]), One(&[Quotes]), Many(&[Filler, Verbatim])];

/// What a passage quotes from a file, inline or in the block after it.
pub fn claim(passage: &Passage) -> Option<Subject> {
    let is_present = |clause: &Clause| {
        matches!(clause.mood, Mood::Statement | Mood::Report) && !clause.is_negative && !clause.is_past
    };
    let clauses = &passage.clauses;
    if !clauses.iter().any(|clause| clause.has(&[Path, Citation])) || !clauses.iter().all(is_present) {
        return None;
    }
    // Commas and colons fall anywhere in these sentences, so they are read as one run of words.
    let words: Vec<Token> = clauses
        .iter()
        .filter(|clause| !clause.is_aside)
        .flat_map(|clause| clause.words.clone())
        .collect();
    // In "`a.ts` reads `window.config` first", it is the code that reads.
    let ends_a_clause = |word: &Token| {
        clauses
            .iter()
            .filter_map(|clause| clause.words.last())
            .any(|last| last.text == word.text)
    };
    let (file, quoted) = splits(&[ANYTHING, One(&[Path, Citation])], &words).find_map(|(before, after)| {
        let is_source =
            matches(&[Many(&[Verbatim]), One(&[From]), One(&[Path, Citation]), End], before) && after.is_empty();
        let quoted = match splits(SAYS, after).next() {
            Some((_, [])) => passage.block.clone(),
            Some((_, [quoted, ..])) if quoted.is(Code) && ends_a_clause(quoted) => Some(quoted.text.clone()),
            None if is_source => passage.block.clone(),
            _ => None,
        };
        Some((before.last()?, quoted.filter(|quoted| !quoted.trim().is_empty())?))
    })?;
    Some(Subject::Quotation(QuotationClaim {
        path: path_of(file)?,
        lines: paths::citation(&file.text).map(|(_, lines)| lines),
        quoted,
        is_verbatim: has(&words, &[Verbatim]),
    }))
}
