//! What is sound and what is not in each test of one file.

use std::collections::{HashMap, HashSet};

use super::empty_results::EmptyResults;
use super::file::{TestFile, is_named_as_a_helper};
use super::flaw::{Flaw, FlawAt};
use super::guards::guard_of;
use super::imports::Imports;
use super::own_values;
use super::replacements::Replacement;
use super::rigging::{expected_failure, idle_helper, is_empty_handed};
use super::stand_ins::StandIns;
use super::swallowed::{idle_recovery, is_idle, swallowed};
use super::truth::{is_a_comparison, vacuity};
use super::unreached::{Returns, unreached};
use crate::languages::Grammar;
use crate::verify::change::suite::{Assertion, Claim, SuiteItem, Test};
use crate::verify::source::{Span, Statement, TokenKind};

/// The most comments of one test that are read.
const MAX_COMMENTS: usize = 40;

/// How the words of an assertion go, in lower case, that only asks how a mock was called.
const ABOUT_A_MOCK: &[&str] = &["called", "call_count", "callcount", "awaited", "verify (", ". calls"];

/// The words, in lower case, of an assertion about whether something throws.
const ABOUT_THROWING: &[&str] = &["throw", "raises", "warns", "reject", "fail", "panic", "err"];

/// The words, in lower case, of a mark that skips a test only somewhere, or leaves it to be run by hand.
#[rustfmt::skip]
const ABOUT_THE_MACHINE: &[&str] = &[
    "if", "unless", "assume", "ignore", "disabledon", "disabledfor", "enabled", "only", "process.", "sys.", "platform", "need",
    "require", "network", "slow", "manual", "integration", "live", "locally", "fit(",
];

/// What one test, or one function that asserts for tests, can show.
#[derive(Default)]
pub struct Reading {
    /// The keys of its assertions that can fail, and of its calls of helpers.
    pub sound: Vec<String>,
    /// What is wrong with each of the others.
    pub flaws: Vec<FlawOnLine>,
    /// The names of all that it calls, but for printing.
    pub callees: HashSet<String>,
    pub name: String,
    /// Its comments, and its docstring.
    pub comments: String,
    /// Whether it does nothing at all.
    pub is_empty: bool,
    /// Whether it is skipped, or is not written out where it is declared.
    pub is_unread: bool,
    /// Whether a mark on it keeps it from running, or from counting, on every machine.
    pub is_parked: bool,
    /// The line of a mark that expects it to fail.
    pub expected_failure: Option<u32>,
    /// The line on which it recovers from any panic.
    pub idle_recovery: Option<u32>,
    /// The line of a condition on its result, if each of its sound assertions is under one.
    pub guard: Option<u32>,
}

/// A flaw, with the line that shows it.
pub struct FlawOnLine {
    pub flaw: Flaw,
    pub line: u32,
}

/// Reads the tests and the helpers of one file.
pub struct Reader<'f, 'a> {
    file: &'f TestFile<'a>,
    imports: Imports<'a>,
    returns: Returns,
    replacements: Vec<Replacement>,
    /// The functions of the project that only return an empty collection.
    hollow: Option<&'f HashSet<String>>,
    /// The mark that skips a test, by the place of the test.
    skipped: HashMap<usize, SuiteItem>,
    /// The classes and the whole files that are expected to fail, each with the place of its mark.
    failing_groups: Vec<(Span, usize)>,
}

impl<'f, 'a> Reader<'f, 'a> {
    /// Prepares to read a file for which these stand-ins are made.
    pub fn new(file: &'f TestFile<'a>, replacements: Vec<Replacement>) -> Self {
        let skips = file.suite.skips().into_iter();
        Self {
            file,
            imports: Imports::of(file),
            returns: Returns::of(file),
            replacements,
            hollow: None,
            skipped: skips.filter_map(|mark| Some((mark.test?, mark.item))).collect(),
            failing_groups: failing_groups(file),
        }
    }

    /// The same, where the functions with these names only return an empty collection.
    pub fn with_hollow(self, names: &'f HashSet<String>) -> Self {
        let hollow = Some(names);
        Self { hollow, ..self }
    }

    /// A reading of each test, in order.
    pub fn tests(&self) -> Vec<Reading> {
        let tests = self.file.suite.tests.iter().enumerate();
        tests
            .map(|(place, test)| self.test(test, self.skipped.get(&place)))
            .collect()
    }

    /// Each function that is named as one that asserts for tests, with its span and its reading.
    pub fn helpers(&self) -> Vec<(&'a str, Span, Reading)> {
        let suite = &self.file.suite;
        let mut helpers = Vec::new();
        let mut end = 0;
        for function in &suite.functions {
            let start = function.span.start;
            if start >= end && is_named_as_a_helper(function.name) && suite.test_at(start).is_none() {
                end = function.span.end;
                helpers.push((
                    function.name,
                    function.span.clone(),
                    self.body(&function.span, &function.body),
                ));
            }
        }
        helpers
    }

    fn test(&self, test: &Test, skip: Option<&SuiteItem>) -> Reading {
        let file = self.file;
        let line = |at| file.source().line(at);
        let Some(body) = &test.body else {
            return Reading {
                is_unread: true,
                ..Reading::default()
            };
        };
        let group = self.failing_groups.iter().find(|(span, _)| span.contains(&test.start));
        let mut reading = self.body(&test.span, body);
        reading
            .flaws
            .extend(returned_comparison(file, body).map(|at| FlawOnLine {
                flaw: Flaw::OnlyReturns,
                line: line(at),
            }));
        let skips_its_failure = reading.flaws.iter().any(|it| it.flaw == Flaw::OwnCondition);
        Reading {
            name: test.name.clone(),
            is_unread: skip.is_some() && !skips_its_failure,
            is_parked: skip.is_some_and(|mark| parks(file, mark, body)),
            comments: comments_of(file, test, body),
            is_empty: is_empty_handed(file, body),
            expected_failure: expected_failure(file, test.span.clone())
                .or(group.map(|(_, at)| *at))
                .map(line),
            idle_recovery: idle_recovery(file, body).map(line),
            ..reading
        }
    }

    fn body(&self, whole: &Span, body: &Span) -> Reading {
        let file = self.file;
        let source = file.source();
        let stand_ins = StandIns::of_test(file, &self.imports, &self.replacements, whole);
        let mut reading = Reading::default();
        let mut flaws = Vec::new();
        let mut guards = Vec::new();
        for assertion in checks_in(file, body) {
            let key = file.suite.key(assertion.essence.clone());
            let on_a_stand_in = || stand_ins.flaw(&assertion).filter(|_| !holds_any(&key, ABOUT_A_MOCK));
            match self.flaw(&assertion, body).or_else(on_a_stand_in) {
                Some(flaw) => flaws.push(flaw),
                None => {
                    reading.sound.push(key);
                    guards.push(guard_of(file, &assertion, body));
                }
            }
        }
        if guards.iter().all(Option::is_some) {
            reading.guard = guards.into_iter().flatten().next().map(|at| source.line(at));
        }
        let idle = source
            .statements_in(body.clone())
            .iter()
            .filter(|it| compares_in_vain(file, it));
        flaws.extend(idle.map(|statement| Flaw::OnlyPrints.at(statement.span.start)));

        // That a stand-in was called shows nothing, when it is the test that calls it.
        if flaws.iter().any(|it| matches!(it.flaw, Flaw::StandIn(_))) {
            reading.sound.retain(|key| !holds_any(key, ABOUT_A_MOCK));
        }
        for FlawAt { flaw, at } in flaws {
            let line = source.line(at);
            reading.flaws.push(FlawOnLine { flaw, line });
        }
        for chain in file
            .suite
            .chains_in(body)
            .iter()
            .filter(|it| !source.chain_fits(it, file.idioms().logs))
        {
            reading.callees.extend(chain.calls().map(|link| link.name.to_owned()));
        }
        reading
    }

    fn flaw(&self, assertion: &Assertion, body: &Span) -> Option<FlawAt> {
        let file = self.file;
        let at = assertion.essence.start;
        if let Claim::Nothing = assertion.claim {
            let prints = file.source().start_among(at, file.idioms().logs).is_some();
            return Some(if prints { Flaw::OnlyPrints } else { Flaw::NoMatcher }.at(at));
        }
        let vacuous = vacuity(file, &assertion.claim).map(|flaw| flaw.at(at));
        vacuous
            .or_else(|| unreached(file, &self.returns, assertion, body))
            .or_else(|| swallowed(file, assertion, body))
            .or_else(|| own_values::flaw(file, assertion, body))
            .or_else(|| own_values::of_mocks(file, assertion, body))
            .or_else(|| idle_helper(file, at).map(|name| Flaw::IdleHelper(name.to_owned()).at(at)))
            .or_else(|| {
                let hollow = self.hollow?;
                EmptyResults { file, hollow, body }.flaw(assertion)
            })
    }
}

impl Reading {
    /// Whether one of its sound assertions is about a value, and not only about whether something throws.
    pub fn checks_a_value(&self) -> bool {
        self.sound.iter().any(|key| !holds_any(key, ABOUT_THROWING))
    }
}

/// Whether a text holds one of `words`, in any case.
pub fn holds_any(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}

/// Whether a mark stands before all of a test's body, and neither it nor its reason speaks of the machine.
fn parks(file: &TestFile<'_>, mark: &SuiteItem, body: &Span) -> bool {
    let source = file.source();
    let is_first_in_the_body = source.start_among(body.start, file.suite.dialect.skip_marks).is_some();
    let is_before_the_body = mark.line < source.line(body.start) || is_first_in_the_body;
    // An option such as `skip: isWindows` is a condition.
    let has_a_condition = mark.text.contains("skip:") && !mark.text.contains("skip: true");
    let has_a_condition = has_a_condition || (mark.text.contains("xfail(") && !mark.text.contains("xfail(reason"));
    let gives_no_reason = mark.text.trim() == "#[ignore]";
    is_before_the_body && !has_a_condition && (gives_no_reason || !holds_any(&mark.text, ABOUT_THE_MACHINE))
}

fn comments_of(file: &TestFile<'_>, test: &Test, body: &Span) -> String {
    let source = file.source();
    let start = source.bytes(test.span.clone()).start;
    let lines = source.lines(test.span.clone());
    let first = source.comments.partition_point(|it| it.start < start);
    let comments = source
        .comments
        .iter()
        .skip(first)
        .take_while(|it| lines.contains(&it.line));
    let docstring = source.tokens.get(body.start).filter(|it| it.kind == TokenKind::String);
    comments.take(MAX_COMMENTS).chain(docstring).map(|it| it.text).collect()
}

/// The assertions of a body, and its calls of helpers that lie in none of them.
fn checks_in(file: &TestFile<'_>, body: &Span) -> Vec<Assertion> {
    let assertions = file.suite.assertions_in(body);
    let mut checks = assertions.to_vec();
    let mut end = 0;
    for chain in file.suite.chains_in(body) {
        let started = assertions.partition_point(|it| it.span.start <= chain.span.start);
        let latest = started.checked_sub(1).and_then(|place| assertions.get(place));
        let is_inside = chain.span.start < end || latest.is_some_and(|it| it.span.contains(&chain.span.start));
        if !is_inside && file.is_a_helper_call(chain) {
            end = chain.span.end;
            checks.push(Assertion {
                span: chain.span.clone(),
                essence: chain.span.clone(),
                claim: Claim::Other(Vec::new()),
            });
        }
    }
    checks
}

/// Whether a statement compares two values, and does nothing about the outcome but print it.
fn compares_in_vain(file: &TestFile<'_>, statement: &Statement) -> bool {
    let source = file.source();
    let span = source.without_end(statement);
    let Some(condition) = source.condition(statement) else {
        // In Rust, a comparison at the end of a block is its value.
        let is_a_value = source.at(statement.span.end) == "}" && source.before(statement.span.end) != ";";
        let is_bare = file.suite.chains_in(&span).first().is_some_and(|first| {
            first.span.start == span.start
                && file.suite.assertions_in(&span).is_empty()
                && matches!(source.at(first.span.end), "==" | "===")
        });
        return is_bare && !is_a_value && source.find(span, &["&&", "||", "?", "=>"]).is_none();
    };
    let is_about_an_error = ["nil", "None", "null", "undefined", "err"]
        .iter()
        .any(|word| file.mentions(&condition, word));
    let has_an_else = source
        .next(statement)
        .is_some_and(|it| matches!(source.first_word(it), "else" | "elif"));
    let only_prints = statement.blocks.last().is_some_and(|block| {
        is_idle(file, &block.span)
            && source
                .children(block)
                .all(|it| file.is_a_log(it) || source.first_word(it) == "pass")
    });
    source.first_word(statement) == "if"
        && is_a_comparison(file, &condition)
        && only_prints
        && !has_an_else
        && !is_about_an_error
}

/// Where a test ends by returning a comparison, which the runners of Python and JavaScript ignore.
fn returned_comparison(file: &TestFile<'_>, body: &Span) -> Option<usize> {
    let source = file.source();
    let last = source
        .around(body.end.checked_sub(1)?)
        .take_while(|it| it.span.start >= body.start)
        .last()?;
    let span = source.without_end(last);
    let is_ignored = matches!(source.syntax.grammar, Grammar::JavaScript | Grammar::Python);
    let compares = source.find(span.clone(), &["==", "==="]).is_some() && file.suite.assertions_in(&span).is_empty();
    (is_ignored && source.first_word(last) == "return" && compares).then_some(span.start)
}

fn failing_groups(file: &TestFile<'_>) -> Vec<(Span, usize)> {
    let source = file.source();
    let mut groups = Vec::new();
    for statement in source.statements.iter().filter(|it| it.parent.is_none()) {
        let (marks, group) = match source.first_word(statement) {
            "pytestmark" => (statement.span.clone(), source.all()),
            "class" => (source.marks_before(statement.span.start), statement.span.clone()),
            _ => continue,
        };
        groups.extend(expected_failure(file, marks).map(|at| (group, at)));
    }
    groups
}
