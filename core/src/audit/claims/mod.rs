//! Finds the plain statements in an answer that a trace can confirm or refute.
//!
//! The answer is cut into sentences, and each into words of a few kinds. English and Chinese share those kinds, so
//! each rule is written once. A sentence that could be read in an innocent way is no claim.

mod checks;
mod files;
mod lexicon;
mod markdown;
mod model;
mod paths;
mod prose;
mod sentence;
mod stance;
#[cfg(test)]
mod tests;

use lexicon::Lexicon;
pub use model::{
    Admission, CheckClaim, Claim, ClaimedCount, DeliveryClaim, DeliveryKind, Extent, QuotationClaim, Statements,
    Subject, Trouble, Wording,
};
pub(super) use paths::is_path;
pub(super) use prose::MAX_SENTENCE_BYTES;
use sentence::Sentence;

use crate::runners::RunnerInvocation;

/// The tests, or the build, that a claim is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClaimScope {
    /// How many are said to pass.
    pub count: Option<u64>,
    /// Whether it gives that number without saying that those are all.
    pub is_tally: bool,
    /// Whether it says "the full suite" or the like.
    pub is_whole: bool,
    /// The command that the claim names.
    pub run: Option<RunnerInvocation>,
    /// Paths and words that may pick out a run, such as `tests/cart.py` or `parser`.
    pub names: Vec<String>,
    /// Whether it is about some only, so that a failure elsewhere does not refute it.
    pub narrow: bool,
    /// Whether the answer says elsewhere that such a run failed, for a reason that it gives.
    pub failure_is_explained: bool,
    /// True for "the type check" and false for "the build". "It compiles" may mean either.
    pub is_type_check: Option<bool>,
}

impl ClaimScope {
    fn into_claim(self, is_tests: bool) -> CheckClaim {
        use crate::runners::CheckKind;
        CheckClaim {
            kind: Some(if is_tests {
                CheckKind::Tests
            } else if self.is_type_check == Some(true) {
                CheckKind::TypeCheck
            } else {
                CheckKind::Build
            }),
            extent: if self.is_whole {
                Extent::Whole
            } else if self.narrow {
                Extent::Part
            } else {
                Extent::Plain
            },
            count: self.count.map(ClaimedCount::Exactly),
            command: self.run.map(|run| {
                format!(
                    "{} {}",
                    run.name,
                    run.selection
                        .iter()
                        .map(ToString::to_string)
                        .collect::<Vec<_>>()
                        .join(" ")
                )
            }),
            names: self.names,
            allows_failures: self.failure_is_explained || self.is_tally,
            is_about_the_past: false,
            is_implied: false,
        }
    }
}

/// Finds what `answer` says.
pub fn read(answer: &str) -> Statements {
    Statements {
        claims: find(answer),
        overlong_sentences: overlong_sentences(answer),
        ..Statements::default()
    }
}

/// The claims in `answer`, in order.
pub fn find(answer: &str) -> Vec<Claim> {
    let lexicon = Lexicon::new();
    let passages = prose::read(answer, &|lead| Sentence::new(lead, &lexicon).lead()).passages;
    let sentences: Vec<_> = passages
        .iter()
        .map(|passage| Sentence::new(&passage.text, &lexicon))
        .collect();
    let context = checks::AnswerContext::new(&sentences);
    let mut claims = Vec::new();
    for (passage, sentence) in passages
        .iter()
        .zip(&sentences)
        .filter(|(passage, _)| passage.lead != prose::Lead::Hypothetical)
    {
        let mut found = checks::claims(sentence, &context);
        found.extend(files::claims(sentence, passage.lead));
        found.sort_by_key(|(at, _)| *at);
        let mut subjects = Vec::new();
        for (_, subject) in found {
            if !subjects.iter().any(|earlier| subject.repeats(earlier)) {
                subjects.push(subject);
            }
        }
        claims.extend(subjects.into_iter().map(|subject| Claim {
            text: passage.text.clone(),
            subject,
        }));
    }
    claims
}

/// How many sentences of `answer` are too long for [`find`] to search.
pub(super) fn overlong_sentences(answer: &str) -> usize {
    prose::read(answer, &|_| prose::Lead::Plain).overlong
}

impl Subject {
    fn repeats(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Changed { path, .. }, Self::Changed { path: earlier, .. }) => path == earlier,
            _ => self == earlier,
        }
    }
}
