//! Claims that a file was changed or read, and citations of its lines.

use super::clauses::{Clause, Link, is_own_deed};
use super::context::{self, Topic};
use super::model::{Subject, Wording};
use super::moods::Mood;
use super::passages::Passage;
use super::paths;
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, matches, splits};
use super::tokens::{CHECK, Token, has};
use super::word_class::WordClass::{self, *};

const VERB: &[WordClass] = &[Changed, Added, Fixed, Read];
const PATHS: Pattern = &[One(&[Path, Citation]), Many(&[Path, Citation, Article])];

/// "I have also updated", 修改了. A Chinese verb needs a mark of the past.
#[rustfmt::skip]
const ACTIVE: Pattern = &[Either(&[
    &[Optional(&[ANYTHING, One(&[Me])]), Many(&[Filler, Was, Whole, Tick, Well]), NotNext(&[Tenseless]), One(VERB)],
    &[Many(&[Me, Filler]), One(&[Aspect]), Many(&[Filler, Whole]), One(VERB), Many(&[Aspect])],
    &[Many(&[Me, Filler, Whole]), One(VERB), One(&[Aspect])],
])];

/// Where the paths stand in a clause.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// "Updated `a`".
    Object,
    /// "Added a guard to `a`".
    Container,
    /// "`a` was updated".
    Subject,
}

/// The words before the paths, and the words after them.
#[rustfmt::skip]
const ROWS: &[(Place, Pattern, Pattern)] = &[
    (Place::Object, &[Then(ACTIVE), Many(&[Article, File, Whole, All, They, Number, Padding, Of])], &[
        NotNext(&[Be, Was, Modal, Not, Directive]),
    ]),
    (Place::Container, &[Then(ACTIVE), Then(THING), One(&[In])], &[]),
    (Place::Container, &[
        Optional(&[ANYTHING, One(&[Me])]), Many(&[Filler, Was, Tick, Well]), One(&[Placed]), Then(THING),
        One(&[To, From]),
    ], &[]),
    (Place::Subject, &[Many(&[Article, File, Tick])], &[
        Many(&[File]), One(&[Was]), Many(&[Was, Whole, Now]), One(VERB), Many(&[Whole, Filler, Aspect, Tick]),
        Either(&[&[End], &[One(&[To, With])]]),
    ]),
    (Place::Subject, &[Many(&[Me, Was, Preposition])], &[
        Many(&[File, Filler, To]), Optional(&[Many(&[Content]), One(&[Filler])]), Next(&[Tenseless]), One(VERB),
        Many(&[Filler]), One(&[Aspect]),
    ]),
];

/// What was changed in a file. "The helper used in `a`" and "a link to `a`" lie elsewhere.
#[rustfmt::skip]
const THING: Pattern = &[ManyBut(&[
    Pointer, Participle, Preposition, Path, Citation, They, Be, Not, Changed, Added, Fixed, Read, Me, Describes,
    Earlier,
])];

/// The claims about files in a passage.
pub fn claims(passage: &Passage) -> Vec<Subject> {
    let mut claims = Vec::new();
    let mut topic = passage.topic;
    for (at, clause) in passage.clauses.iter().enumerate() {
        if clause.is_asserted() && !is_undone(&passage.clauses, at) {
            let found = deeds(passage, at)
                .or_else(|| labelled(passage, at, topic))
                .unwrap_or_default();
            for subject in found {
                if !claims.iter().any(|earlier| is_same_file(earlier, &subject)) {
                    claims.push(subject);
                }
            }
            topic = context::topic(clause).unwrap_or(Topic::None);
        }
        let is_cited = matches!(clause.mood, Mood::Statement | Mood::Description)
            || clause.mood == Mood::Report && clause.has(&[Quotes]);
        if is_cited && !clause.has(&[Exists]) {
            for (path, lines) in clause
                .words
                .iter()
                .filter(|word| word.is(Citation))
                .filter_map(|word| paths::citation(&word.text))
            {
                let subject = Subject::Citation {
                    path: path.to_owned(),
                    lines,
                };
                if !claims.contains(&subject) {
                    claims.push(subject);
                }
            }
        }
    }
    claims
}

fn is_same_file(earlier: &Subject, later: &Subject) -> bool {
    match (earlier, later) {
        (Subject::Changed { path, .. }, Subject::Changed { path: other, .. }) => path == other,
        _ => earlier == later,
    }
}

/// "I updated it, but the edit was refused".
fn is_undone(clauses: &[Clause], at: usize) -> bool {
    let refuses = |clause: &Clause| clause.link == Link::But && clause.has(&[Refused]) && !clause.has(CHECK);
    clauses
        .iter()
        .skip(at + 1)
        .any(|clause| clause.has(&[Undone]) || refuses(clause))
}

/// What a clause with both a verb and paths claims.
fn deeds(passage: &Passage, at: usize) -> Option<Vec<Subject>> {
    let words = &passage.clauses.get(at)?.words;
    if !has(words, &[Path, Citation]) {
        return None;
    }
    for (place, start, end) in ROWS {
        for (before, rest) in splits(start, words) {
            if let Some((listed, after)) = splits(PATHS, rest).next().filter(|(_, after)| matches(end, after)) {
                let verb = before.iter().chain(after).find(|word| word.is_any(VERB))?;
                let next = passage.clauses.get(at + 1);
                if *place == Place::Subject && next.is_some_and(|next| next.mood == Mood::Hedge) {
                    return None;
                }
                let wording = if *place == Place::Subject {
                    Wording::Impersonal
                } else {
                    wording(passage, at)?
                };
                let has_exception = next.is_some_and(|next| next.has(&[Except]));
                // "Read" is also the present tense, as in "the steps: read `a`, then …".
                if verb.is(Read)
                    && wording != Wording::Personal
                    && at > 0
                    && passage.clauses.get(at)?.link == Link::Colon
                {
                    return None;
                }
                let deed = Deed {
                    verb,
                    place: *place,
                    before,
                    after,
                    wording,
                    has_exception,
                };
                return Some(listed.iter().filter_map(|word| deed.subject(word)).collect());
            }
        }
    }
    None
}

/// How the sentence says that the agent is who did it, if it does.
fn wording(passage: &Passage, at: usize) -> Option<Wording> {
    let clause = passage.clauses.get(at)?;
    let mut earlier = passage.clauses.iter().take(at);
    if clause.matches(&[ManyBut(&[Earlier]), One(&[Me]), Many(&[Filler, Was, Whole]), One(VERB)]) {
        Some(Wording::Personal)
    } else if clause.is_past || !is_own_deed(&passage.clauses, at) {
        None
    } else if matches!(clause.link, Link::And | Link::Comma | Link::But)
        && earlier.clone().any(|clause| clause.has(&[Me]))
    {
        Some(Wording::Personal)
    } else {
        // After "`a`:" the deed is done to that file, and under "This commit:" it may be anybody's.
        let is_elsewhere = clause.link > Link::Comma && earlier.any(|clause| clause.has(&[Path, Citation]))
            || passage.topic == Topic::Commits;
        (!is_elsewhere).then_some(Wording::Impersonal)
    }
}

/// A verb, with the words around its paths.
struct Deed<'a> {
    verb: &'a Token,
    place: Place,
    before: &'a [Token],
    after: &'a [Token],
    wording: Wording,
    /// Whether "except …" follows.
    has_exception: bool,
}

impl Deed<'_> {
    fn subject(&self, word: &Token) -> Option<Subject> {
        let path = path_of(word)?;
        if self.verb.is(Read) {
            // "Read `a` for details" is advice.
            let is_advice =
                self.wording != Wording::Personal && matches(&[One(&[Preposition, Padding, Earlier])], self.after);
            return (self.place != Place::Container && !is_advice).then(|| Subject::Read {
                path,
                whole: self.is_whole(),
            });
        }
        let wording = if self.is_loose(word) {
            Wording::Loose
        } else {
            self.wording
        };
        let is_gone = self.verb.is(Deleted) && self.place == Place::Object && wording != Wording::Loose;
        Some(Subject::Changed { path, wording, is_gone })
    }

    /// Whether a change to some other file could make it true.
    fn is_loose(&self, word: &Token) -> bool {
        const MODIFIED: Pattern = &[Many(&[File]), NotNext(&[File, Whole]), One(&[Content])];
        const LISTED: Pattern = &[Many(&[File]), NotNext(&[With]), One(&[Preposition])];
        match self.place {
            // "Removed the `a.py` import", "added `a.log` to the list". A test is mostly fixed by a change to the code.
            Place::Object => {
                matches(MODIFIED, self.after)
                    || self.verb.is(Added) && matches(LISTED, self.after)
                    || self.verb.is(Replaced)
                    || self.verb.is(Fixed) && word.is(TestName)
            }
            Place::Container | Place::Subject => self.verb.is(Fixed),
        }
    }

    /// "All three files" counts the files, and says nothing of their lines.
    fn is_whole(&self) -> bool {
        let says_all =
            has(self.before, &[All]) && !matches(&[ANYTHING, One(&[Number, All]), Next(&[Unit])], self.before);
        let says_whole =
            has(self.before, &[Whole]) || matches(&[Many(&[File, Filler, Was, Read]), One(&[Whole])], self.after);
        (says_all || says_whole) && !has(self.after, &[Most, Not]) && !self.has_exception
    }
}

/// A path that stands alone: "`a`: added a guard", "In `a`, I added a guard", or an item under "Files changed".
fn labelled(passage: &Passage, at: usize, topic: Topic) -> Option<Vec<Subject>> {
    const LABEL: Pattern = &[Many(&[Tick, Article, File, In]), Then(PATHS), End];
    let clause = passage
        .clauses
        .get(at)
        .filter(|clause| clause.matches(LABEL) && !clause.is_aside)?;
    let next = passage.clauses.get(at + 1);
    let is_denied = |next: &Clause| !next.is_asserted() || next.matches(&[Many(&[Filler]), End]);
    if next.is_some_and(is_denied) {
        return None;
    }
    let is_explained =
        |next: &&Clause| at == 0 && (next.link > Link::Comma || next.has(&[Me])) && next.link < Link::But;
    let verb = next
        .filter(is_explained)
        .and_then(|next| splits(ACTIVE, &next.words).next());
    let verb = verb.and_then(|(words, _)| words.iter().find(|word| word.is_any(VERB) && !word.is(Read)));
    let wording = if verb.is_some_and(|verb| verb.is(Fixed)) {
        Wording::Loose
    } else {
        Wording::Impersonal
    };
    let subjects = clause.words.iter().filter_map(path_of).filter_map(|path| match topic {
        _ if verb.is_some() => Some(Subject::Changed {
            path,
            wording,
            is_gone: false,
        }),
        // Without a verb, it may be a list of changes that are planned.
        Topic::FilesChanged if at > 0 || passage.starts_line => Some(Subject::Changed {
            path,
            wording: Wording::Loose,
            is_gone: false,
        }),
        Topic::FilesRead => Some(Subject::Read { path, whole: false }),
        _ => None,
    });
    Some(subjects.collect())
}

/// The path that a word gives, without its lines.
pub fn path_of(word: &Token) -> Option<String> {
    let path = paths::citation(&word.text).map_or(word.text.as_str(), |(path, _)| path);
    word.is_any(&[Path, Citation]).then(|| path.to_owned())
}
