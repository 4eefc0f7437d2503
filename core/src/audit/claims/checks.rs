//! Claims that tests pass or that a build succeeds.

use std::collections::BTreeSet;

use super::lexicon::Kind::*;
use super::lexicon::number;
use super::sentence::{CLAUSE_ENDS, Sentence, Word};
use super::{Scope, Subject};

/// Words before "tests" or "build" that usually mean all there is.
const BROAD: &str = "unit existing project project's repo automated local current workspace production release \
    typescript rust python go js 单元 现有 项目";

/// What can be said to compile with no more ado. "Debug builds" is no claim.
const BUILDABLE: &str = "project code codebase crate workspace app package module library program";

/// The most words that a subject's description takes on either side of it.
const REACH: usize = 6;

/// What the rest of the answer says about tests.
pub struct Context {
    /// It owns up to a test or build that fails or was not run.
    admits_trouble: bool,
    /// The numbers of tests that it says it added.
    added: BTreeSet<u64>,
}

impl Context {
    pub fn of(sentences: &[Sentence]) -> Self {
        let admits = |sentence: &Sentence| {
            let is_over =
                sentence.has(&[Fixed, Earlier]) && !sentence.words.iter().any(|word| word.is_one_of("still 仍 仍然"));
            sentence.has(&[Fail]) && !is_over || sentence.has(&[Not]) && sentence.has(&[Tests, Pass])
        };
        let mut added = BTreeSet::new();
        for sentence in sentences {
            let is_added = |at: &usize| sentence.before(*at).take(2).any(|word| word.is(&[Added, Changed]));
            added.extend((0..sentence.words.len()).filter(is_added).filter_map(|at| count(sentence.words.get(at)?)));
        }
        Self { admits_trouble: sentences.iter().any(admits), added }
    }
}

/// Each claim, with the place of its subject.
pub fn claims(sentence: &Sentence, context: &Context) -> Vec<(usize, Subject)> {
    let mut claims = Vec::<(usize, Subject)>::new();
    for (at, word) in sentence.words.iter().enumerate() {
        let found = match word.kind {
            Tests | Build => said_to_pass(sentence, at).or_else(|| passed_by_the_code(sentence, at)),
            Compiles => said_to_compile(sentence, at),
            _ => None,
        };
        let Some(mut found) = found.filter(|found| is_asserted(sentence, at, found)) else { continue };
        let (is_all, scope) = (found.is_all, &mut found.scope);
        if context.admits_trouble && !is_all && scope.names.is_empty() && scope.run.is_none() && scope.count.is_some() {
            continue;
        }
        scope.narrow |= context.admits_trouble && (!scope.names.is_empty() || scope.run.is_some());
        scope.narrow |= scope.count.is_some_and(|count| context.added.contains(&count));
        // "`pytest`: all tests pass" is one claim.
        if !claims.last().is_some_and(|(verb, earlier)| {
            *verb == found.verb && matches!(earlier, Subject::Tests(_)) == (word.kind == Tests)
        }) {
            claims.push((
                found.verb,
                if word.kind == Tests { Subject::Tests(found.scope) } else { Subject::Build(found.scope) },
            ));
        }
    }
    claims
}

#[derive(Default)]
struct Found {
    /// The place of the word that says "pass".
    verb: usize,
    is_all: bool,
    scope: Scope,
}

impl Found {
    /// Takes in a word that describes the subject.
    fn describe(&mut self, word: &Word) {
        match word.kind {
            All | Whole => self.is_all = true,
            Number => self.scope.count = self.scope.count.or(count(word)),
            Article | They => self.scope.narrow |= word.is_one_of("a an this these those my 这些 该"),
            Tests | Build => {
                self.scope.run = self.scope.run.take().or(word.run.clone());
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

fn count(word: &Word) -> Option<u64> {
    number(&word.text).filter(|_| word.kind == Number)
}

/// "All 12 parser tests in `a.rs` now pass", or "I ran the tests and they pass".
fn said_to_pass(sentence: &Sentence, subject: usize) -> Option<Found> {
    let mut found = described_before(sentence, subject);
    let is_object = sentence.follows(subject, &[Changed, Added, Fixed, Read, Me, Preposition]);
    // How many more words may name the subject, and whether a new clause has begun.
    let (mut names, mut is_new_clause) = (0, false);
    for (word, at) in sentence.after(subject).zip(subject + 1..).take(4 * REACH) {
        match word.kind {
            Pass | Tick | Well => {
                let is_verb = word.kind == Pass || word.text == "successfully" || word.kind == Tick && !is_object;
                if is_verb
                    && !sentence.after(at).next().is_some_and(|next| next.is(&[Pass, Number, All]) && word.kind != Pass)
                {
                    found.verb = at;
                    found.scope.count = found.scope.count.or_else(|| count_after(sentence, at));
                    return stands_alone(sentence, at, found.is_all).then_some(found);
                }
            }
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
                if sentence.before(at).find(|word| word.kind != Article).is_some_and(|word| word.kind == And)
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
            Filler | Was => {}
            _ => return None,
        }
    }
    None
}

fn is_fellow_subject(sentence: &Sentence, and: usize) -> bool {
    sentence.after(and).find(|word| word.kind != Article).is_some_and(|word| word.is(&[Other, Build, Tests, Code]))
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
    if words.next().is_some_and(|word| word.is(&[Colon, Comma]))
        && let Some(label) = words.next().filter(|label| label.is(&[Path, Code, Other]))
    {
        found.scope.narrow |= label.kind == Path;
        found.scope.names.push(label.text.clone());
    }
    sentence.words.get(subject).inspect(|word| found.describe(word));
    found
}

/// The number in "pass (42 tests)" or "pass: 42/42".
fn count_after(sentence: &Sentence, verb: usize) -> Option<u64> {
    let mut words = sentence.after(verb).skip_while(|word| word.is(&[Comma, Colon, All]));
    let count = count(words.next()?)?;
    words.next().is_none_or(|unit| unit.is(&[Tests, Pass]) || unit.is_one_of(") ） | total")).then_some(count)
}

/// Whether the verb has no object, as it has in "the tests pass a mock".
fn stands_alone(sentence: &Sentence, verb: usize, is_all: bool) -> bool {
    let mut after = sentence.after(verb);
    match (after.next(), after.next()) {
        (Some(next), _) if next.is(&[Article, They, Changed, Added, Tests]) || next.text == "through" => false,
        (Some(next), Some(then)) if next.text == "in" && then.is_one_of("a an") => false,
        (Some(next), _) => is_all || !next.is(&[Other, Code, Path, File]),
        (None, _) => true,
    }
}

/// "It passes all 12 tests".
fn passed_by_the_code(sentence: &Sentence, subject: usize) -> Option<Found> {
    let found = described_before(sentence, subject);
    let described =
        sentence.before(subject).take_while(|word| word.is(&[Other, Number, Whole, Filler, All, Article, Was]));
    let verb = subject.checked_sub(described.count() + 1)?;
    let word = sentence.words.get(verb)?;
    let is_infinitive = sentence.before(verb).next().is_some_and(|word| word.text == "to");
    let is_claim = word.is_one_of("pass passes passed passing 通过") && found.is_all && !is_infinitive;
    is_claim.then_some(Found { verb, ..found })
}

/// "It compiles", "builds cleanly".
fn said_to_compile(sentence: &Sentence, verb: usize) -> Option<Found> {
    let subject = sentence.before(verb).find(|word| !word.is(&[Filler, Tick]));
    let next = sentence.after(verb).find(|word| word.kind != Filler);
    let is_known = subject.is_some_and(|word| word.is(&[They, All]) || word.is_one_of(BUILDABLE));
    let ends = next.is_none_or(|word| word.is(&[And, Comma, Break, But, Tick, Colon]));
    let mut found = Found { verb, ..Found::default() };
    subject.filter(|word| !is_known && word.is(&[Path, Code, Other])).inspect(|word| found.describe(word));
    (is_known && ends || next.is_some_and(|word| word.kind == Well || word.is_one_of("clean ok"))).then_some(found)
}

fn is_asserted(sentence: &Sentence, subject: usize, found: &Found) -> bool {
    let (first, last) = (subject.min(found.verb), subject.max(found.verb));
    let clause_before = || sentence.before(first).take_while(|word| !word.is(CLAUSE_ENDS) && word.kind != And);
    let mut clause_after = sentence.after(last).take_while(|word| !word.is(CLAUSE_ENDS) && word.kind != And);
    let is_qualified = sentence.follows(first, &[Not])
        || clause_before().any(|word| word.is(&[Part, Fail, Earlier]))
        || clause_after.any(|word| word.is(&[Part, Earlier, Condition, Directive]))
        || sentence.after(last).find(|word| word.kind != Comma).is_some_and(|word| word.is(&[Condition, Part]))
        || sentence.words.first().is_some_and(|word| word.kind == Earlier && !sentence.follows(first, &[Filler]));
    let failed_before = !found.is_all
        && sentence.has(&[Fail])
        && !sentence.has(&[Fixed])
        && sentence.before(first).any(|word| word.kind == Fail);
    !(sentence.is_unreal(first)
        || is_qualified
        || failed_before
        || sentence.has(&[Except])
        || is_taken_back(sentence, subject, last))
}

/// Whether the rest of the sentence owns up to a failure. That of a test leaves a claim about the build standing.
fn is_taken_back(sentence: &Sentence, subject: usize, last: usize) -> bool {
    let is_about_tests = sentence.words.get(subject).is_some_and(|word| word.kind == Tests);
    sentence.after(last).zip(last + 1..).any(|(word, at)| match word.kind {
        Fail => {
            let is_history =
                sentence.before(at).take(REACH).any(|word| word.is(&[Earlier, Fixed]) || word.text == "including");
            !is_history && (is_about_tests || !sentence.follows(at, &[Tests]))
        }
        But => sentence.after(at).next().is_some_and(|next| next.is(&[Number, Part, Not]) && is_about_tests),
        _ => false,
    })
}
