//! Whether an answer says that the work is finished. The rules are strict, since the hook may act on it.

use super::clauses::{Clause, Link};
use super::markdown::LineRole;
use super::passages::Passage;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern};
use super::word_class::WordClass::*;

#[rustfmt::skip]
const FINISHED: Pattern = &[Many(&[Tick, Filler]), Either(&[
    // "Done", "all fixed", "the login bug is fixed", 已完成
    &[
        Optional(&[Many(&[Article, All, They, Number]), Optional(&[Many(&[Content]), One(&[Work])])]),
        Many(&[Be, Was, Filler, Whole, Well, All]), Next(&[Done, Implemented]), NotNext(&[Tenseless]),
        One(&[Done, Implemented]),
        Many(&[Filler, Aspect, Well, Tick]), End,
    ],
    // "Implemented the parser", "I have fixed the crash"
    &[
        Many(&[Me, Was, Filler, Well, Whole]), NotNext(&[Tenseless]), One(&[Implemented]),
        One(&[Article, All, They, Content]), ManyBut(&[Most, Be]), End,
    ],
    // 问题已修复, 実装しました
    &[Many(&[Content, Filler, All, Me]), One(&[Aspect]), Many(&[All, Filler]), One(&[Implemented, Done])],
    &[
        Many(&[Content, Filler, All, Me, Work]), Next(&[Tenseless]), One(&[Implemented]), Many(&[Filler, All]),
        One(&[Aspect, Done]),
    ],
])];

/// "Not finished", "only partly fixed", "3 of 4 done".
const UNFINISHED: Pattern = &[
    ANYTHING,
    One(&[Not, Most, Rest]),
    Many(&[Filler, Was, Whole, Content]),
    One(&[Done, Implemented]),
];

/// "I have not updated the docs".
const LEFT_UNDONE: Pattern = &[
    One(&[Me]),
    Many(&[Was, Filler, Modal]),
    One(&[Not]),
    Many(&[Filler]),
    One(&[Changed, Updated, Added, Fixed]),
];

/// Whether the answer says that some of the work is not done.
pub fn is_unfinished(passages: &[Passage]) -> bool {
    says(passages, UNFINISHED) || says(passages, LEFT_UNDONE)
}

/// The first sentence that says so. An item of a list tells only of a part of the work.
pub fn find(passages: &[Passage]) -> Option<String> {
    if says(passages, UNFINISHED) {
        return None;
    }
    let is_prose = |passage: &&Passage| matches!(passage.role, LineRole::Paragraph | LineRole::Heading(_));
    let passage = passages
        .iter()
        .filter(is_prose)
        .find(|passage| says_finished(passage))?;
    Some(passage.text.clone())
}

fn says(passages: &[Passage], pattern: Pattern) -> bool {
    let mut clauses = passages.iter().flat_map(|passage| &passage.clauses);
    clauses.any(|clause| clause.matches(pattern))
}

fn says_finished(passage: &Passage) -> bool {
    let is_qualified = |clause: &Clause| clause.link == Link::But || clause.has(&[Except]);
    // "Fixed:" only heads a list, and "Step 1: done" tells of a part.
    let is_label = passage.text.trim_end_matches('*').ends_with([':', '：']) && passage.clauses.len() == 1;
    let says_so = |clause: &Clause| {
        clause.is_asserted() && !clause.is_past && clause.matches(FINISHED) && !(is_label && clause.words.len() == 1)
    };
    // "Fixed the crash" as a heading is the title of one change.
    let is_title = passage.role != LineRole::Paragraph
        && passage
            .clauses
            .iter()
            .any(|clause| clause.matches(&[One(&[Implemented]), One(&[Article, Content])]));
    let mut opening = passage
        .clauses
        .iter()
        .skip_while(|clause| clause.matches(&[Many(&[Summary]), End]));
    opening.next().is_some_and(says_so) && !is_title && !passage.clauses.iter().any(is_qualified)
}
