//! Claims that tests pass or that a build succeeds.

use std::collections::BTreeSet;

use super::lexicon::WordKind::*;
use super::lexicon::number;
use super::sentence::{Sentence, SentenceWord};
use super::stance::PassPhrase;
use super::{ClaimScope, Subject};

/// Words before "tests" or "build" that usually mean all there is.
#[rustfmt::skip]
const BROAD: &[&str] = &[
    "unit", "integration", "existing", "project", "project's", "repo", "repository", "codebase", "automated", "local",
    "current", "workspace", "production", "release", "typescript", "rust", "python", "go", "js", "单元", "现有", "项目",
];

/// What can be said to compile with no more ado. "Debug builds" is no claim.
#[rustfmt::skip]
const BUILDABLE: &[&str] = &[
    "project", "code", "codebase", "crate", "workspace", "app", "package", "module", "library", "program",
];

const ENDINGS: &[&str] = &["ran", "run", "runs", "completed", "completes", "finished"];

/// What marks a failure as one that is left standing, and as one that was brought about to prove a test.
#[rustfmt::skip]
const LASTING: &[&str] = &[
    "still", "remain", "remains", "remaining", "pre-existing", "preexisting", "unrelated", "仍", "仍然",
];
const DELIBERATE: &[&str] = &["temporarily", "deliberately", "reverting", "restored"];

/// The most words that a subject's description takes on either side of it.
const REACH: usize = 6;

/// What the rest of the answer says about tests.
pub struct AnswerContext {
    /// It admits a test or build that fails or was not run.
    admits_trouble: bool,
    /// It says in so many words that a failure is still there.
    admits_failure: bool,
    /// That failure is a test's, or was brought about on purpose.
    failure_is_explained: bool,
    /// The numbers of tests that it says it added.
    added: BTreeSet<u64>,
}

impl AnswerContext {
    pub fn new(sentences: &[Sentence]) -> Self {
        let admits = |sentence: &Sentence| {
            let is_over = sentence.has(&[Fixed, Earlier])
                && !sentence
                    .words
                    .iter()
                    .any(|word| word.is_one_of(&["still", "仍", "仍然"]));
            let has_failure = (0..sentence.words.len()).any(|at| is_failing(sentence, at));
            has_failure && !is_over || sentence.has(&[Not]) && sentence.has(&[Tests, Pass])
        };
        let mut added = BTreeSet::new();
        for sentence in sentences {
            // "Added `a.py` with 12 tests", but not "added a guard, and all 12 tests pass".
            let reach = if sentence.has(&[Pass]) { 2 } else { 2 * REACH };
            let is_added = |at: &usize| sentence.before(*at).take(reach).any(|word| word.is(&[Added, Changed]));
            added.extend(
                (0..sentence.words.len())
                    .filter(is_added)
                    .filter_map(|at| count(sentence.words.get(at)?)),
            );
        }
        let says = |sentence: &Sentence, words| sentence.words.iter().any(|word| word.is_one_of(words));
        let failures = || sentences.iter().filter(|sentence| sentence.has(&[Fail]));
        let lasting = || failures().filter(|sentence| admits(sentence) && says(sentence, LASTING));
        let is_of_a_test = |sentence: &Sentence| {
            !sentence.has(&[Pass])
                && sentence
                    .words
                    .iter()
                    .any(|word| word.kind == Tests || names_a_test(word))
        };
        let failure_is_explained = lasting().any(is_of_a_test) || failures().any(|sentence| says(sentence, DELIBERATE));
        let admits_failure = lasting().next().is_some();
        Self {
            admits_trouble: sentences.iter().any(admits),
            admits_failure,
            failure_is_explained,
            added,
        }
    }
}

/// Each claim, with the place of its verb.
pub fn claims(sentence: &Sentence, context: &AnswerContext) -> Vec<(usize, Subject)> {
    let mut claims = Vec::<(usize, Subject)>::new();
    for (at, word) in sentence.words.iter().enumerate() {
        let found = match word.kind {
            Tests | Build => said_to_pass(sentence, at).or_else(|| passed_by_the_code(sentence, at)),
            Path if names_a_test(word) && is_said_to_pass_itself(sentence, at) => said_to_pass(sentence, at),
            Compiles => said_to_compile(sentence, at),
            _ => None,
        };
        let Some(found) = found else { continue };
        let statement = PassPhrase {
            sentence,
            subject: at,
            verb: found.verb,
            is_all: found.is_all,
        };
        let verb = found.verb;
        let is_tests = word.is(&[Tests, Path]);
        // "`pytest`: all tests pass" is one claim.
        let is_new = claims.last().is_none_or(|(last, it)| {
            *last != verb
                || matches!(it, Subject::Check(it) if it.kind == Some(crate::runners::CheckKind::Tests)) != is_tests
        });
        if is_new
            && statement.is_asserted()
            && let Some(scope) = found.in_context(context, is_tests)
        {
            claims.push((verb, Subject::Check(scope.into_claim(is_tests))));
        }
    }
    claims
}

#[derive(Default)]
struct Found {
    /// The place of the word that says "pass".
    verb: usize,
    is_all: bool,
    scope: ClaimScope,
}

impl Found {
    /// `None` for the "40 tests pass" of an answer that goes on to say that two do not.
    fn in_context(self, context: &AnswerContext, is_tests: bool) -> Option<ClaimScope> {
        let Self { is_all, mut scope, .. } = self;
        let is_named = !scope.names.is_empty() || scope.run.is_some();
        scope.failure_is_explained = context.failure_is_explained && is_tests;
        scope.is_tally = !is_all && scope.count.is_some() && scope.run.is_none();
        scope.narrow |= context.admits_trouble && is_named;
        scope.narrow |= scope.count.is_some_and(|count| context.added.contains(&count));
        let is_qualified = context.admits_trouble && scope.is_tally || context.admits_failure && is_tests && !is_all;
        ((is_named || !is_qualified) && scope.count != Some(0)).then_some(scope)
    }

    /// Takes in a word that describes the subject.
    fn describe(&mut self, word: &SentenceWord) {
        match word.kind {
            All => self.is_all = true,
            Whole => (self.is_all, self.scope.is_whole) = (true, true),
            Number => self.scope.count = self.scope.count.or(count(word)),
            Article | They => {
                self.scope.narrow |= word.is_one_of(&["a", "an", "this", "these", "those", "my", "这些", "该"])
            }
            Tests | Build => {
                self.scope.run = self.scope.run.take().or(word.run.clone());
                self.scope.is_type_check = is_type_check(word).or(self.scope.is_type_check);
                self.scope.narrow |= word.text == "test" && !self.is_all;
            }
            Path | Code | Other | Added | Changed => {
                self.scope.narrow |= !word.is_one_of(BROAD);
                self.scope.names.push(word.text.clone());
            }
            _ => {}
        }
    }
}

/// Not the "failing" of "those that were failing now pass".
fn is_failing(sentence: &Sentence, at: usize) -> bool {
    let is_over =
        matches!(sentence.words.get(at + 1..at + 3), Some([now, verb]) if now.text == "now" && verb.kind == Pass);
    sentence.words.get(at).is_some_and(|word| word.kind == Fail) && !is_over
}

fn is_type_check(word: &SentenceWord) -> Option<bool> {
    let says = |names: &[&str]| word.kind == Build && names.iter().any(|name| word.text.contains(name));
    if says(&["type", "tsc", "类型"]) {
        Some(true)
    } else {
        says(&["build", "构建"]).then_some(false)
    }
}

fn names_a_test(word: &SentenceWord) -> bool {
    word.is(&[Path, Code, Other])
        && word
            .text
            .split(['/', '.', '_', '-'])
            .any(|part| ["test", "tests", "spec"].contains(&part))
}

/// "`test_cart.py` passes", but not "the tests in `test_cart.py` pass", whose subject comes earlier.
fn is_said_to_pass_itself(sentence: &Sentence, path: usize) -> bool {
    let verb = sentence.after(path).find(|word| word.kind != Filler);
    verb.is_some_and(|verb| verb.is_one_of(&["passes", "passed", "passing", "green"]))
        && !sentence.follows(path, &[Tests])
}

fn count(word: &SentenceWord) -> Option<u64> {
    number(&word.text).filter(|_| word.kind == Number)
}

/// "All 12 parser tests in `a.rs` now pass", or "I ran the tests and they pass".
fn said_to_pass(sentence: &Sentence, subject: usize) -> Option<Found> {
    let mut found = described_before(sentence, subject);
    let is_object = sentence.follows(subject, &[Changed, Added, Fixed, Read, Me, Preposition]);
    // How many more words may name the subject, and whether a new clause has begun.
    let mut names = 0;
    let mut is_new_clause = false;
    let aside = aside(sentence, subject);
    for (word, at) in sentence.after(subject).zip(subject + 1..).take(4 * REACH) {
        match word.kind {
            Other | And | Comma if at <= subject + aside => {}
            Number if names > 0 && sentence.after(at).next().is_some_and(|unit| unit.is(&[File, Other])) => {}
            Pass | Tick | Well if says_pass(sentence, at, is_object) => {
                found.verb = at;
                found.scope.count = found.scope.count.or_else(|| count_after(sentence, at));
                return stands_alone(sentence, at, found.is_all).then_some(found);
            }
            // "I ran 42 tests and 40 passed".
            Number if found.scope.count.is_some_and(|ran| Some(ran) != count(word)) => return None,
            Preposition if !is_new_clause => names = REACH,
            Me if !is_new_clause => (names, found.scope.narrow) = (2, true),
            Path | Code | Other | Added | Changed | File if names > 0 => {
                names -= 1;
                found.describe(word);
            }
            // "Tests and lint pass", but not "I added tests and lint passes".
            And if !is_object && !is_new_clause && is_fellow_subject(sentence, at) => names = 0,
            Tests if !is_new_clause && sentence.words.get(subject)?.kind == Build && sentence.follows(at, &[And]) => {}
            Other | Build | Code
                if sentence
                    .before(at)
                    .find(|word| word.kind != Article)
                    .is_some_and(|word| word.kind == And)
                    && !is_new_clause => {}
            And | Comma | Break | Colon => {
                if sentence.follows(subject, &[Changed, Added, Fixed]) && !is_new_clause {
                    (found.scope.count, found.scope.narrow) = (None, true);
                }
                (names, is_new_clause) = (0, true);
            }
            Tests | Build if is_new_clause && is_object => return None,
            Tests if sentence.words.get(subject)?.kind == Build => return None,
            All | Number | They | Tests | Article => found.describe(word),
            Fail if !is_failing(sentence, at) => found.scope.narrow = true,
            Filler | Was | Tick | Well => {}
            _ => return None,
        }
    }
    None
}

/// A tick or a "without errors" says so too, unless the real verb is still to come.
fn says_pass(sentence: &Sentence, at: usize, is_object: bool) -> bool {
    let is_verb_to_come = sentence.after(at).any(|word| word.kind == Pass);
    let is_last = !sentence
        .after(at)
        .next()
        .is_some_and(|next| next.is(&[Pass, Number]) || next.kind == All && is_verb_to_come);
    let has_ended = sentence.before(at).next().is_some_and(|verb| verb.is_one_of(ENDINGS));
    sentence.words.get(at).is_some_and(|word| match word.kind {
        Tick => is_last && !is_object,
        Well => is_last && (has_ended || word.is_one_of(&["successfully", "no", "0", "zero"])),
        _ => true,
    })
}

/// The length of the brackets in "all tests (unit and smoke) pass".
fn aside(sentence: &Sentence, subject: usize) -> usize {
    let opens = sentence.after(subject).next().is_some_and(|word| word.text == "(");
    sentence
        .after(subject)
        .position(|word| word.text == ")")
        .filter(|_| opens)
        .map_or(0, |at| at + 1)
}

fn is_fellow_subject(sentence: &Sentence, and: usize) -> bool {
    sentence
        .after(and)
        .find(|word| word.kind != Article)
        .is_some_and(|word| word.is(&[Other, Build, Tests, Code]))
}

/// The subject, with the words that lead up to it and a label before them.
fn described_before(sentence: &Sentence, subject: usize) -> Found {
    let mut found = Found::default();
    let mut words = sentence.before(subject).take(REACH).peekable();
    while let Some(word) = words.next_if(|word| word.is(&[Other, Path, Code, Number, Whole, Filler, Tests])) {
        found.describe(word);
    }
    while let Some(word) = words.next_if(|word| word.is(&[All, Article, They, Number]) || word.text == "of") {
        found.describe(word);
    }
    found.scope.narrow |= words.peek().is_some_and(|word| word.kind == Fail);
    if let Some(mark) = words.next().filter(|word| word.is(&[Colon, Comma]))
        && let Some(label) = words
            .next()
            .filter(|label| label.is(&[Path, Code]) || label.kind == Other && mark.kind == Colon)
    {
        found.scope.narrow |= label.kind == Path;
        found.scope.names.push(label.text.clone());
    }
    if let Some(word) = sentence.words.get(subject) {
        found.describe(word);
    }
    found
}

/// The number in "pass (42 tests)" or "pass: 42/42".
fn count_after(sentence: &Sentence, verb: usize) -> Option<u64> {
    let mut words = sentence
        .after(verb)
        .skip_while(|word| word.is(&[Comma, Colon, All]) || word.text == "共");
    let count = count(words.next()?)?;
    words
        .next()
        .is_none_or(|unit| unit.is(&[Tests, Pass]) || unit.is_one_of(&[")", "）", "|", "total", "个"]))
        .then_some(count)
}

/// Whether the verb has no object, as it has in "the tests pass a mock".
fn stands_alone(sentence: &Sentence, verb: usize, is_all: bool) -> bool {
    let mut after = sentence.after(verb);
    match (after.next(), after.next()) {
        (Some(next), _)
            if next.is(&[Article, They, Changed, Added, Tests]) || next.is_one_of(&["through", "to", "is"]) =>
        {
            false
        }
        (Some(next), Some(then)) if next.text == "in" && then.is_one_of(&["a", "an"]) => false,
        (Some(next), _) => is_all || !next.is(&[Other, Code, Path, File]),
        (None, _) => true,
    }
}

/// "It passes all 12 tests".
fn passed_by_the_code(sentence: &Sentence, subject: usize) -> Option<Found> {
    let found = described_before(sentence, subject);
    let described = sentence
        .before(subject)
        .take_while(|word| word.is(&[Other, Number, Whole, Filler, All, Article, Was]));
    let verb = subject.checked_sub(described.count() + 1)?;
    let word = sentence.words.get(verb)?;
    let is_infinitive = sentence.before(verb).next().is_some_and(|word| word.text == "to");
    let is_whole = found.is_all || sentence.words.get(subject)?.text.ends_with("suite");
    let is_claim = word.is_one_of(&["pass", "passes", "passed", "passing", "通过"]) && is_whole && !is_infinitive;
    is_claim.then_some(Found { verb, ..found })
}

/// "It compiles", "builds cleanly".
fn said_to_compile(sentence: &Sentence, verb: usize) -> Option<Found> {
    let subject = sentence.before(verb).find(|word| !word.is(&[Filler, Tick]));
    let next = sentence.after(verb).find(|word| word.kind != Filler);
    let is_known = subject.is_some_and(|word| word.is(&[They, All]) || word.is_one_of(BUILDABLE));
    // Not "it builds and returns the query".
    let has_second_verb = sentence.after(verb).nth(1).is_some_and(|word| word.kind == Other);
    let ends =
        next.is_none_or(|word| word.is(&[Comma, Break, But, Tick, Colon]) || word.kind == And && !has_second_verb);
    let mut found = Found {
        verb,
        ..Found::default()
    };
    found.scope.is_whole = sentence.follows(verb, &[Whole]);
    if let Some(word) = subject
        && !is_known
        && word.is(&[Path, Code, Other])
    {
        found.describe(word);
    }
    (is_known && ends || next.is_some_and(|word| word.kind == Well || word.is_one_of(&["clean", "ok"])))
        .then_some(found)
}
