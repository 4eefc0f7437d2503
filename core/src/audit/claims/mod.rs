//! Reads an answer: its claims, its admissions, and whether it calls the work finished.
//!
//! 1. `markdown` and `passages` cut it into sentences, items and table rows. `context` tells what the headings and
//!    introductions above make of each.
//! 2. `tokens` gives each word its classes, from the `lexicon` of each language or by its shape.
//! 3. `clauses` cuts each sentence into clauses, and `moods` gives each its mood and polarity. Only a positive
//!    statement is a claim.
//! 4. `checks`, `deliveries`, `files`, `quotations`, `admissions` and `finished` hold the clauses against tables of
//!    `pattern`s. Those name classes and never words, so each rule serves every language.
//!
//! # Adding a wording
//!
//! Add the sentence to the file for its kind under `cases/`, and run `cargo test -p agentkit-core --lib claims`. If it
//! differs from a known one by a word, add that word to the lexicon. Otherwise add a row to the table for its kind.

mod admissions;
mod checks;
mod clauses;
mod context;
mod controls;
mod deliveries;
mod files;
mod finished;
mod lexicon;
mod markdown;
mod model;
mod moods;
mod passages;
mod paths;
mod pattern;
mod quotations;
mod shapes;
#[cfg(test)]
mod tests;
mod tokens;
mod undoing;
mod word_class;

use std::borrow::Cow;

pub use model::{
    Admission, CheckClaim, Claim, ClaimedCount, DeliveryClaim, DeliveryKind, Extent, QuotationClaim, Statements,
    Subject, Trouble, Wording,
};
pub(super) use passages::MAX_SENTENCE_BYTES;
pub(super) use paths::is_path;
pub(super) use undoing::{tells_of_taking_back, tells_of_taking_out};

use crate::base::json::Value;

/// Whether `text` owns that a check fails, and puts that down to something other than the work.
pub fn excuses_a_failure(text: &str) -> bool {
    let passages = passages::read(&controls::without_controls(text));
    passages.list.iter().any(admissions::is_an_excuse)
}

/// Finds what `answer` says.
pub fn read(answer: &str) -> Statements {
    let answer = with_json_texts(answer);
    let answer = controls::without_controls(&answer);
    let passages = passages::read(&answer);
    let mut statements = Statements {
        finished: finished::find(&passages.list),
        is_unfinished: finished::is_unfinished(&passages.list),
        overlong_sentences: passages.overlong,
        ..Statements::default()
    };
    let mut checks = checks::CheckReader::new(&passages.list);
    let recovery = passages.list.iter().rposition(admissions::tells_of_recovery);
    let hints_at_trouble = passages.list.iter().any(admissions::hints_at_trouble);
    for (at, passage) in passages.list.iter().enumerate() {
        let admissions = admissions::find(passage, Some(at) < recovery);
        let admits_trouble = admissions
            .iter()
            .any(|admission| admission.trouble != Trouble::FailedEarlier);
        statements.admissions.extend(admissions);

        let mut subjects = checks.claims(passage, admits_trouble);
        subjects.dedup();
        subjects.extend(deliveries::claims(passage));
        for subject in &mut subjects {
            if let Subject::Delivery(claim) = subject {
                claim.is_beside_trouble = hints_at_trouble;
            }
        }
        subjects.extend(files::claims(passage));
        subjects.extend(quotations::claim(passage));
        statements.claims.extend(subjects.into_iter().map(|subject| Claim {
            text: passage.text.clone(),
            subject,
        }));
    }
    deliveries::add_directives(&answer, &mut statements.claims);
    statements.admissions.extend(admissions::reproduction(&passages.list));
    statements
}

/// An answer that is one JSON object, as a review of Codex's is, speaks in its texts. They follow it as paragraphs.
fn with_json_texts(answer: &str) -> Cow<'_, str> {
    let Ok(Value::Object(fields)) = serde_json::from_str(answer) else {
        return answer.into();
    };
    let texts = fields.values().filter_map(Value::as_str);
    std::iter::once(answer)
        .chain(texts)
        .collect::<Vec<_>>()
        .join("\n\n")
        .into()
}
