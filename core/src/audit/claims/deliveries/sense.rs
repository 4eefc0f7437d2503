//! Whether "commit" and "push" are meant as in git. A program also commits a transaction, and pushes to a queue.

use crate::audit::claims::clauses::Clause;
use crate::audit::claims::tokens::Token;
use crate::audit::claims::word_class::WordClass::*;

/// What is committed or pushed.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Git,
    Unsure,
    Data,
}

/// The sense of the verb in `clause`, which is one of `sentence`.
pub fn of(sentence: &[Clause], clause: &Clause) -> Sense {
    let has = |classes| sentence.iter().any(|clause| clause.has(classes));
    let names_git = has(&[Branch, CommitId, PullRequest, Repository]);
    if names_git {
        return Sense::Git;
    }
    let is_of_work = clause.has(&[Work, Path]);
    if clause.has(&[Payload]) {
        return if is_of_work { Sense::Unsure } else { Sense::Data };
    }

    let has_both_verbs = has(&[Commit, Committed]) && has(&[Push, Pushed]);
    if has_both_verbs || clause.has(&[Destination]) || !clause.words.iter().any(is_foreign) {
        Sense::Git
    } else if clause.has(&[To]) {
        // In Chinese and Japanese, the same verbs are the everyday ones for "submit" and "send".
        if clause.has(&[Aspect]) && !is_of_work {
            Sense::Data
        } else {
            Sense::Unsure
        }
    } else if is_of_work {
        Sense::Git
    } else {
        Sense::Unsure
    }
}

/// Whether a word names something that is not known to belong to the work.
fn is_foreign(word: &Token) -> bool {
    word.is(Content) && !word.is_any(&[Work, Commit, Push, Path, Code, File, Tests, Broad])
}
