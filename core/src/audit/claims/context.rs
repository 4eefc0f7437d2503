//! What a heading, a table's head or a line that ends in a colon makes of the text below it.

use super::clauses::{Clause, Link};
use super::moods::Mood;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, look_up};
use super::tokens::CHECK;
use super::word_class::WordClass::*;

/// What the text above a passage makes of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    pub mood: Mood,
    pub is_past: bool,
    pub topic: Topic,
}

/// What a list is a list of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topic {
    #[default]
    None,
    /// "Verification", "Tests run".
    ChecksRun,
    /// "All of these pass".
    ChecksPassed,
    ChecksNotRun,
    Ci,
    Commits,
    FilesChanged,
    FilesRead,
    /// What a person or a model judged.
    Review,
}

#[rustfmt::skip]
const TOPICS: &[(Topic, Pattern)] = &[
    (Topic::ChecksNotRun, &[
        ANYTHING, Either(&[&[One(&[Not]), Many(&[Filler, Was]), One(&[Run])], &[One(&[Skipped]), Maybe(CHECK)]]),
        Many(&[Filler]), End,
    ]),
    (Topic::None, &[ANYTHING, One(&[Not, NotAfter, Fail])]),
    (Topic::Ci, &[Many(&[Content, All, Article]), One(&[Ci])]),
    (Topic::Review, &[
        Many(&[Content, Tick]), One(&[Manual]), Maybe(&[Verification, Tests, Checks, Summary, Number]), End,
    ]),
    (Topic::ChecksPassed, &[
        Either(&[&[ANYTHING, One(&[Verification, Verified, Checks, Tests, All, They])], &[]]),
        Many(&[Filler, Was, Be, Ran, Me, Tick]), One(&[Pass, Fine]),
    ]),
    (Topic::ChecksRun, &[
        Many(&[Content, Tick, Article]), One(&[Verification]), Many(&[Ran, Me, Summary, Done, Filler, Content]),
        Either(&[&[End], &[One(&[Preposition])]]),
    ]),
    (Topic::ChecksRun, &[
        ANYTHING, One(&[Verified]), Many(&[Filler, They, Article, Work, Ran, Well, Preposition]), End,
    ]),
    (Topic::ChecksRun, &[Many(&[Me, Was, Filler]), One(&[Verified]), Many(&[Filler, They]), One(&[With])]),
    (Topic::ChecksRun, &[
        ANYTHING, NotNext(&[Imperative]), One(&[Ran]), Many(&[Filler, They, Well, Checks, Tests]), End,
    ]),
    (Topic::ChecksRun, &[
        Many(&[Tick, Broad]), NotNext(&[Singular]), One(&[Tests, Checks]), Many(&[Ran, Me, Summary]), End,
    ]),
    (Topic::Commits, &[ANYTHING, One(&[Commit, Committed, Pushed])]),
    (Topic::FilesChanged, &[
        Many(&[File, Article, Me, Number, Was]), One(&[Changed]), Many(&[File, Article, Number]), End,
    ]),
    (Topic::FilesChanged, &[Maybe(&[Content]), One(&[Changes]), Maybe(&[Opened]), End]),
    (Topic::FilesRead, &[Many(&[File, Article, Me, Number, Was]), One(&[Read]), Many(&[File, Article, Number]), End]),
];

impl Context {
    pub const PLAN: Self = Self {
        mood: Mood::Plan,
        is_past: false,
        topic: Topic::None,
    };

    /// The context inside both this one and `inner`.
    pub fn then(self, inner: Self) -> Self {
        Self {
            mood: if self.mood == Mood::Statement {
                inner.mood
            } else {
                self.mood
            },
            is_past: self.is_past || inner.is_past,
            topic: if inner.topic == Topic::None {
                self.topic
            } else {
                inner.topic
            },
        }
    }

    /// A heading such as "Fix the crash" or "What you asked for" names work that is done, so few moods count.
    pub fn of_heading(clauses: &[Clause]) -> Self {
        let Some(first) = clauses.first() else {
            return Self::default();
        };
        let is_done = clauses
            .iter()
            .any(|clause| clause.has(&[Done, Implemented]) && !clause.has(&[Modal]));
        let governs = matches!(first.mood, Mood::Plan | Mood::Option | Mood::Condition) && !is_done
            || first.matches(&[One(&[Purpose])]);
        Self {
            mood: if governs { first.mood } else { Mood::Statement },
            is_past: first.matches(&[One(&[Earlier]), Many(&[Article, Work]), End]) && clauses.len() == 1,
            topic: clauses.iter().find_map(topic).unwrap_or_default(),
        }
    }

    /// The context after a line that ends in a colon.
    pub fn of_introduction(clauses: &[Clause]) -> Self {
        let mut main = clauses.iter().filter(|clause| !clause.is_aside);
        let Some(last) = main.next_back() else {
            return Self::default();
        };
        // "Let me sum up:" promises nothing, and "I ran these to confirm it:" is a statement.
        let hangs_on_statement = last.link == Link::Subordinate && main.next_back().is_some_and(Clause::is_asserted);
        let is_statement = last.has(&[Summary]) && !last.has(&[Modal]) || hangs_on_statement;
        Self {
            mood: if is_statement { Mood::Statement } else { last.mood },
            is_past: last.is_past,
            topic: clauses.iter().rev().find_map(topic).unwrap_or_default(),
        }
    }

    /// A column of options, of hopes or of the past puts every row in doubt.
    pub fn of_table_head(cells: &[Clause]) -> Self {
        let mood = cells.iter().map(|cell| cell.mood).find(|mood| *mood != Mood::Statement);
        let lists_jobs = cells.iter().any(|cell| cell.has(&[CiColumn]));
        let has_past = cells.iter().any(|cell| cell.is_past);
        Self {
            mood: mood.unwrap_or(if has_past { Mood::Description } else { Mood::Statement }),
            is_past: false,
            topic: if lists_jobs { Topic::Ci } else { Topic::None },
        }
    }
}

/// What a clause makes of a list after it.
pub fn topic(clause: &Clause) -> Option<Topic> {
    match look_up(TOPICS, &clause.words)? {
        Topic::None => None,
        // In "they parse options, read files and log", the verb is not the agent's.
        Topic::FilesRead if clause.link <= Link::Comma && !clause.has(&[Me]) => None,
        topic => Some(topic),
    }
}
