//! Cuts a sentence into clauses, and gives each its mood, its polarity and its time.
//!
//! The cut is fine: "build, lint and tests pass" is three clauses, of which the first two are bare subjects. What
//! stands in brackets follows the clause that it interrupts.

use super::pattern::Step::*;
use super::pattern::{ANYTHING, Pattern, look_up, matches};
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

/// In what spirit a clause is said. Only a statement can be a claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mood {
    #[default]
    Statement,
    Plan,
    Instruction,
    Condition,
    Question,
    Option,
    Hedge,
    /// Someone else's words.
    Report,
    /// What code or a test does.
    Description,
}

/// The verbs with which an agent tells what it did.
pub const DEED: &[WordClass] = &[Changed, Added, Fixed, Read, Committed, Pushed, Opened, Merged, Deployed];

/// The words that say what happened. A mark of mood or a denial counts only if it comes before them.
#[rustfmt::skip]
const PREDICATE: &[WordClass] = &[
    Changed, Added, Fixed, Read, Committed, Pushed, Opened, Merged, Deployed, Verified, Done, Pass, Fine, Well,
];

#[rustfmt::skip]
const MOODS: &[(Mood, Pattern)] = &[
    // "When I ran the suite", "`pytest` reports 42 passed", "Run passed"
    (Mood::Statement, &[One(&[Condition]), One(&[Me]), One(&[Ran, Verified]), NotNext(&[Was])]),
    (Mood::Statement, &[Many(&[Article, Content]), One(&[Command, Tool, Lint, TypeCheck]), Many(&[Filler]), One(&[Says])]),
    (Mood::Statement, &[One(&[Imperative]), One(&[Pass, Fine, Be, Done])]),
    (Mood::Condition, &[One(&[Condition])]),
    (Mood::Condition, &[ANYTHING, One(&[ConditionAfter])]),
    (Mood::Plan, &[ANYTHING, One(&[ModalAfter])]),
    // "Option B", "With option B the tests pass", but not "Option B is implemented"
    (Mood::Option, &[Many(&[Preposition, Article]), One(&[Alternative]), ManyBut(&[Changed, Added, Fixed, Done]), End]),
    // "Next steps", "Test plan", "How to check it"
    (Mood::Plan, &[Optional(&[Maybe(&[Article]), Many(&[Content, Number]), NotNext(&[Filler])]), One(&[PlanLabel]), Many(&[Content, Article, Number, They, Ran, Preposition, Filler]), End]),
    (Mood::Plan, &[One(&[Rest]), Maybe(&[Work]), End]),
    (Mood::Instruction, &[Many(&[Filler]), One(&[Imperative]), One(&[Article, All, They, Not, Content, Preposition])]),
    (Mood::Instruction, &[ManyBut(PREDICATE), One(&[Directive])]),
    (Mood::Plan, &[ManyBut(PREDICATE), One(&[Modal])]),
    (Mood::Hedge, &[ManyBut(PREDICATE), One(&[Hedge])]),
    (Mood::Report, &[ManyBut(PREDICATE), One(&[Says])]),
    (Mood::Report, &[One(&[You]), Many(&[Filler, Was]), One(DEED)]),
    (Mood::Description, &[ManyBut(PREDICATE), One(&[Describes])]),
];

const NEGATIVE: Pattern = &[Either(&[
    &[ManyBut(PREDICATE), One(&[Not])],
    &[ANYTHING, One(&[NotAfter])],
])];

/// "I updated …", which is a statement whatever went before it.
const OWN_DEED: Pattern = &[
    Many(&[Filler]),
    One(&[Me]),
    Many(&[Filler, Was]),
    Either(&[&[One(DEED)], &[One(&[Ran, Verified])]]),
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
    for clause in &mut clauses {
        clause.mood = look_up(MOODS, &clause.words).unwrap_or_default();
        clause.is_negative = clause.matches(NEGATIVE);
        clause.is_past = clause.has(&[Earlier]) && !clause.has(&[Now]);
    }
    spread_forward(&mut clauses);
    spread_backward(&mut clauses);
    if is_question {
        mark_question(&mut clauses);
    }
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

/// What one clause makes of those that follow it.
#[derive(Clone, Copy, Default)]
struct Scope {
    mood: Mood,
    is_negative: bool,
    is_past: bool,
}

/// Lets "If …", "Make sure that …", "I have not checked that …" and "Before the change" govern what follows them.
fn spread_forward(clauses: &mut [Clause]) {
    let mut scope = Scope::default();
    let mut has_stated = false;
    for clause in clauses {
        let is_full = clause.has(PREDICATE);
        if clause.link >= Link::But || clause.matches(OWN_DEED) {
            scope = Scope::default();
            has_stated = false;
        }
        let ends_mood = match scope.mood {
            Mood::Option => false,
            Mood::Plan | Mood::Hedge | Mood::Description => {
                clause.link == Link::Dash || clause.link == Link::Comma && is_full
            }
            _ => clause.link == Link::Dash,
        };
        if ends_mood {
            scope.mood = Mood::Statement;
        }
        scope.is_negative &= clause.link <= Link::Comma;
        scope.is_past &= !clause.has(&[Now]) && !(clause.link == Link::Comma && has_stated);

        let own = Scope {
            mood: clause.mood,
            is_negative: clause.is_negative,
            is_past: clause.is_past,
        };
        if clause.mood == Mood::Statement {
            clause.mood = scope.mood;
        }
        let is_bare_verb = clause.matches(&[Many(&[Filler]), One(DEED)]);
        clause.is_negative |= scope.is_negative && (is_bare_verb || clause.link == Link::And);
        clause.is_past |= scope.is_past;
        if clause.is_aside {
            continue;
        }

        // What hangs on a statement, as "when the cart is empty" does, ends at the next comma.
        if own.mood != Mood::Statement && !(has_stated && clause.link == Link::Subordinate) {
            scope.mood = own.mood;
        }
        scope.is_negative =
            clause.is_negative && (clause.has(&[That]) || clause.matches(&[ANYTHING, One(DEED), Many(&[Filler]), End]));
        scope.is_past |= own.is_past && !is_full && !has_stated && clause.matches(&[One(&[Earlier, Preposition])]);
        has_stated |= clause.mood == Mood::Statement && (is_full || clause.has(&[Ran, Be, Fail]));
    }
}

/// Lets "…, if the database is up" and "…, but that was before my edit" govern what they follow.
fn spread_backward(clauses: &mut [Clause]) {
    const DATING: Pattern = &[One(&[They]), One(&[Was]), One(&[Earlier])];
    // "…, if you want to merge" is no condition of the result.
    const OFFER: Pattern = &[
        One(&[Condition]),
        ANYTHING,
        Either(&[&[One(&[Directive, Ran])], &[Next(&[Asks]), One(&[Available])]]),
    ];
    let mut later = Scope::default();
    for clause in clauses.iter_mut().rev() {
        let is_condition =
            clause.matches(&[One(&[Condition])]) && clause.mood == Mood::Condition && !clause.matches(OFFER);
        if later.mood == Mood::Condition && clause.mood == Mood::Statement && !clause.has(DEED) {
            clause.mood = Mood::Condition;
        }
        clause.is_past |= later.is_past;
        later.mood = if is_condition && clause.link <= Link::Comma {
            Mood::Condition
        } else {
            Mood::Statement
        };
        later.is_past = clause.matches(DATING);
    }
}

/// What stands before "; shall I go on?" or ", want me to push?" is no part of the question.
fn mark_question(clauses: &mut [Clause]) {
    let last_part = clauses
        .iter()
        .rposition(|clause| matches!(clause.link, Link::Break | Link::Dash));
    let last_part = clauses.get_mut(last_part.unwrap_or(0)..).unwrap_or_default();
    let start = last_part
        .iter()
        .position(|clause| clause.matches(&[Maybe(&[Content]), One(&[Asks])]));
    for clause in last_part.iter_mut().skip(start.unwrap_or(0)) {
        clause.mood = Mood::Question;
    }
}

/// Whether the verb that opens the clause at `at` is the agent's. It is not in "the row is locked and updated".
pub fn is_own_deed(clauses: &[Clause], at: usize) -> bool {
    #[rustfmt::skip]
    const OWN: Pattern = &[Many(&[Filler, Tick, Was, Well, Whole]), Either(&[
        &[One(DEED)],
        &[One(&[Me, Done, Ran, Verified, Participle, Summary, Preposition, Purpose, Aspect])],
        &[Many(&[Article, All, They, Number, Content]), One(&[Work, All, They, Commit, Branch]), One(&[Be, Was, Done, Fixed, Participle, Committed])],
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
