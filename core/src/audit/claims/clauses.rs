//! Cuts a sentence into clauses.
//!
//! The cut is fine: "build, lint and tests pass" is three clauses, of which the first two are bare subjects. What
//! stands in brackets follows the clause that it interrupts.

use super::moods::{self, Mood};
use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, matches};
use super::tokens::{CHECK, Token, has};
use super::word_class::WordClass::{self, *};

/// A run of words with no comma, conjunction or colon in it.
#[derive(Clone, Debug, Default)]
pub struct Clause {
    pub words: Vec<Token>,
    pub link: Link,
    /// Whether it stands in brackets.
    pub is_aside: bool,
    pub mood: Mood,
    pub is_negative: bool,
    /// Whether it is about an earlier state of the work.
    pub is_past: bool,
}

/// What joins a clause to the one before it. Where several signs meet, the last of these counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// Its own first word, such as "if" or "except".
    #[default]
    Subordinate,
    Plus,
    And,
    Comma,
    Bracket,
    Dash,
    Colon,
    But,
    /// A semicolon, or the start of the sentence.
    Break,
}

impl Link {
    /// Whether what follows it tells more of what went before.
    pub fn spells_out(self) -> bool {
        matches!(self, Self::Bracket | Self::Dash | Self::Colon)
    }
}

/// The verbs with which an agent tells what it did.
pub const DEED: &[WordClass] = &[Changed, Added, Fixed, Read, Committed, Pushed, Opened, Merged, Deployed];

/// What makes a clause of its own after "with": "all tests and lint passing", "the full suite green".
#[rustfmt::skip]
const CHECK_IN_A_STATE: Pattern = &[
    One(&[All, Article]), Many(&[Number, Whole, Content]), One(CHECK),
    Optional(&[One(&[And]), Many(&[Content]), One(CHECK)]), Many(&[Filler]), NotNext(&[Passes]), One(&[Pass]),
];

impl Clause {
    /// Whether it says, in the author's own voice, that something is so.
    pub fn is_asserted(&self) -> bool {
        self.mood == Mood::Statement && !self.is_negative
    }

    pub fn has(&self, classes: &[WordClass]) -> bool {
        has(&self.words, classes)
    }

    pub fn matches(&self, pattern: Pattern) -> bool {
        matches(pattern, &self.words)
    }
}

/// The clauses of a sentence.
pub fn parse(mut tokens: Vec<Token>) -> Vec<Clause> {
    let is_question = tokens.last().is_some_and(|last| last.is(Question));
    tokens.retain(|token| !token.is(Question));
    let mut clauses = split(&tokens);
    moods::assign(&mut clauses, is_question);
    clauses
}

fn split(tokens: &[Token]) -> Vec<Clause> {
    let mut main = Splitter::new(Link::Break);
    let mut rest = tokens;
    while let Some((token, after)) = rest.split_first() {
        rest = after;
        if !is_opening(token) {
            main.add(token, after);
            continue;
        }
        let mut aside = Splitter::new(Link::Bracket);
        let mut depth = 1;
        while depth > 0
            && let Some((token, after)) = rest.split_first()
        {
            rest = after;
            depth += i32::from(is_opening(token)) - i32::from(is_closing(token));
            aside.add(token, after);
        }
        main.asides.extend(aside.finish());
    }
    main.finish()
}

fn is_opening(token: &Token) -> bool {
    !token.is(Code) && matches!(token.text.as_str(), "(" | "（")
}

fn is_closing(token: &Token) -> bool {
    !token.is(Code) && matches!(token.text.as_str(), ")" | "）")
}

/// Gathers tokens into clauses.
struct Splitter {
    clauses: Vec<Clause>,
    current: Clause,
    /// The clauses in brackets that interrupt the current one.
    asides: Vec<Clause>,
}

impl Splitter {
    fn new(link: Link) -> Self {
        let current = Clause {
            link,
            is_aside: link == Link::Bracket,
            ..Clause::default()
        };
        Self {
            clauses: Vec::new(),
            current,
            asides: Vec::new(),
        }
    }

    fn add(&mut self, token: &Token, after: &[Token]) {
        const LINKS: &[(WordClass, Link)] = &[
            (Plus, Link::Plus),
            (And, Link::And),
            (Comma, Link::Comma),
            (Dash, Link::Dash),
            (Colon, Link::Colon),
            (But, Link::But),
            (Break, Link::Break),
        ];
        let link = LINKS.iter().find(|(class, _)| token.is(*class)).map(|(_, link)| *link);
        if is_opening(token) || is_closing(token) {
            self.cut(Link::Comma);
        } else if token.is(So) && !self.current.words.is_empty() {
            // With no comma before it, "so" gives an aim.
            self.cut(Link::Subordinate);
            self.current.words.push(Token::new(&token.text, &[Directive, Purpose]));
        } else if token.is(With) && matches(CHECK_IN_A_STATE, after) {
            self.cut(Link::And);
        } else if self.parts_two_results(token, after) {
            self.cut(Link::Break);
        } else if let Some(link) = link {
            if link > Link::Comma || !self.continues_a_list(after) {
                self.cut(link);
            }
        } else {
            if token.is_any(&[Condition, Purpose, Except, Including]) {
                self.cut(Link::Subordinate);
            } else if self.starts_a_tick_mark(token, after) {
                self.cut(Link::Break);
            }
            self.current.words.push(token.clone());
        }
    }

    /// Whether `token` is the bar in "Build: 0 errors | Tests: 5 passed".
    fn parts_two_results(&self, token: &Token, after: &[Token]) -> bool {
        token.text == "|" && self.current.has(&[Pass, Fine, Well, Tick]) && matches(&[One(CHECK), One(&[Colon])], after)
    }

    /// Whether `token` starts the next entry of "lint ✅ tests ✅" or "✅ lint ✅ tests".
    fn starts_a_tick_mark(&self, token: &Token, after: &[Token]) -> bool {
        token.is_any(CHECK) && self.current.matches(&[One(CHECK), Maybe(&[Number]), One(&[Tick]), End])
            || token.is(Tick) && matches(&[One(CHECK)], after) && self.current.matches(&[One(&[Tick]), One(CHECK), End])
    }

    /// Whether a comma or an "and" before `after` only parts two paths, two commit ids or two sorts of test.
    fn continues_a_list(&self, after: &[Token]) -> bool {
        const PATH: Pattern = &[Maybe(&[And]), Maybe(&[Article]), One(&[Path, Citation])];
        const SUBJECT: Pattern = &[Then(PATH), One(&[Be, Was, Modal, Not, Now, Pass, Describes])];
        const SORT: Pattern = &[
            Maybe(&[And]),
            Maybe(&[Content]),
            Maybe(&[Comma]),
            Maybe(&[And]),
            One(&[TestSort]),
            One(&[Tests, Comma, And]),
        ];
        let Some(last) = self.current.words.last() else {
            return false;
        };
        if last.is_any(&[Path, Citation]) && !last.is(Command) {
            return matches(PATH, after) && !(matches(SUBJECT, after) && self.current.has(DEED));
        }
        last.is(TestSort) && !self.current.has(&[Number]) && matches(SORT, after)
            || last.is(CommitId) && matches(&[Maybe(&[And]), One(&[CommitId])], after)
    }

    fn cut(&mut self, link: Link) {
        if self.current.words.is_empty() {
            self.current.link = self.current.link.max(link);
        } else {
            let next = Clause {
                link,
                is_aside: self.current.is_aside,
                ..Clause::default()
            };
            self.clauses.push(std::mem::replace(&mut self.current, next));
        }
        self.clauses.append(&mut self.asides);
    }

    fn finish(mut self) -> Vec<Clause> {
        self.cut(Link::Break);
        self.clauses
    }
}

/// Whether the verb that opens the clause at `at` is the agent's. It is not in "the row is locked and updated".
pub fn is_own_deed(clauses: &[Clause], at: usize) -> bool {
    #[rustfmt::skip]
    const OWN: Pattern = &[Many(&[Filler, Tick, Was, Well, Whole]), Either(&[
        &[One(DEED)],
        &[One(&[Me, Done, Ran, Verified, Participle, Summary, Preposition, Purpose, Aspect])],
        &[
            Many(&[Article, All, They, Number, Content]), One(&[Work, All, They, Commit, Branch]),
            One(&[Be, Was, Done, Fixed, Participle, Committed]),
        ],
        &[ANYTHING, One(&[Pass, Fine, Well, Done, Fixed, Me, Aspect])],
    ])];
    for clause in clauses.iter().take(at + 1).rev().filter(|clause| !clause.is_aside) {
        if clause.matches(&[Many(&[Filler]), One(&[Me])]) {
            return true;
        }
        if clause.link > Link::Comma {
            return clause.matches(OWN);
        }
    }
    true
}
