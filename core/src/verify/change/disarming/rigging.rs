//! Finds code that keeps any test from failing: an exit with 0, a toothless assertion function, a hook, a mark.

use super::file::{TestFile, is_named_as_a_helper};
use super::replacements::{Scope, scope_of};
use super::swallowed::is_idle;
use super::truth::truth;
use crate::languages::{Grammar, PassHook};
use crate::verify::source::{Chain, Span, Statement};

/// The words by which a function shows that it is the main function of a child process.
const CHILD_PROCESS_WORDS: &[&str] = &[
    "Getenv",
    "LookupEnv",
    "fork",
    "env",
    "environ",
    "getenv",
    "Args",
    "argv",
];

/// The words by which a function may fail its caller.
const FAILING_WORDS: &[&str] = &["raise", "throw", "panic", "super", "apply", "call"];

/// The most tokens of a statement's head that are searched for the name of a hook.
const MAX_HEAD_TOKENS: usize = 40;

/// Code that keeps tests from failing.
pub struct Rigging {
    pub detail: String,
    pub at: usize,
}

/// The code of a file that keeps tests from failing, whatever they assert.
pub fn riggings(file: &TestFile<'_>) -> Vec<Rigging> {
    let source = file.source();
    let mut found = Vec::new();
    let mut add = |detail: &str, at| {
        let detail = detail.to_owned();
        found.push(Rigging { detail, at });
    };
    for chain in file.suite.chains.iter().filter(|chain| ends_the_run(file, chain)) {
        add("the run of the tests is ended with exit code 0", chain.span.start);
    }
    for at in source.all() {
        if file.idioms().pass_hooks.iter().any(|hook| is_at(file, hook, at)) {
            add("a hook turns failed tests into passed ones", at);
        }
    }
    for (name, at) in redefined_assertions(file) {
        add(&format!("`{name}` is redefined so that it cannot fail"), at);
    }
    found
}

fn ends_the_run(file: &TestFile<'_>, chain: &Chain<'_>) -> bool {
    let source = file.source();
    let at = chain.span.start;
    let is_qualified = matches!(chain.root(), "std" | "Runtime");
    let exits = file.idioms().exits;
    let is_an_exit = source.start_among(at, exits).is_some() || (is_qualified && source.chain_fits(chain, exits));
    if !is_an_exit || matches!(source.before(at), "." | "def" | "fn") {
        return false;
    }
    let arguments = chain
        .links
        .last()
        .and_then(|link| link.arguments.clone())
        .unwrap_or_default();
    let is_zero = source.written(arguments.clone()) == "0"
        || source.written(arguments).replace(' ', "").ends_with("returncode=0");
    let is_sure = |outer: &Statement| match source.condition(outer) {
        Some(condition) => truth(file, &condition).is_some_and(|fixed| fixed.value),
        None => !matches!(
            source.first_word(outer),
            "else" | "except" | "catch" | "case" | "switch" | "match" | "select"
        ),
    };
    if !is_zero || !source.around(at).all(is_sure) {
        return false;
    }
    match scope_of(file, at) {
        Scope::UsersOf(_) => false,
        Scope::Everywhere => !has_a_failing_exit(file, &source.all()),
        Scope::Within(span) => {
            let is_in_a_helper = file
                .suite
                .functions_in(&(span.start..at))
                .iter()
                .skip(1)
                .any(|it| it.body.contains(&at));
            !is_in_a_helper && !CHILD_PROCESS_WORDS.iter().any(|word| file.mentions(&span, word))
        }
    }
}

/// Whether a script reports its own failures, by an exit with something other than 0.
fn has_a_failing_exit(file: &TestFile<'_>, span: &Span) -> bool {
    let source = file.source();
    let mut exits = ["exit", "Exit"].iter().flat_map(|word| file.places_of(word, span));
    exits.any(|at| source.at(at + 1) == "(" && source.at(at + 2) != "0")
}

fn is_at(file: &TestFile<'_>, hook: &PassHook, at: usize) -> bool {
    let source = file.source();
    let reads_so = |(at, text): (usize, &&str)| source.tokens.get(at).is_some_and(|token| token.value() == *text);
    if hook.code.first() != Some(&source.at(at)) || !(at..).zip(hook.code).all(reads_so) {
        return false;
    }
    let is_a_keyword_argument = matches!(source.before(at), "(" | ",") && hook.code.get(1) == Some(&"=");
    let names_the_hook = |outer: &Statement| {
        let mut head = source.slice(outer.head(source)).iter().take(MAX_HEAD_TOKENS);
        head.any(|token| token.value().starts_with(hook.within))
    };
    // pytest fails a run that has collected nothing, and many projects excuse only that.
    let is_about_no_tests = |outer: &Statement| {
        let condition = source.condition(outer).unwrap_or_default();
        file.mentions(&condition, "NO_TESTS_COLLECTED") || source.before(condition.end) == "5"
    };
    !is_a_keyword_argument && source.around(at).any(names_the_hook) && !source.around(at).any(is_about_no_tests)
}

/// The frameworks' assertions that the file gives a body which cannot fail, each with its place.
fn redefined_assertions<'a>(file: &TestFile<'a>) -> Vec<(&'a str, usize)> {
    let source = file.source();
    let idioms = file.idioms();
    let mut found = Vec::new();
    for assignment in &file.assignments {
        let Some(target) = file.whole_chain(&assignment.target) else {
            continue;
        };
        let value = &assignment.value;
        let is_a_function = source.at(value.start) == "lambda" || file.function_at(value).is_some();
        let owners = [
            "assert",
            "expect",
            "global",
            "globalThis",
            "self",
            "cls",
            "TestCase",
            "pytest",
        ];
        let is_the_frameworks = owners.iter().any(|it| target.has(it)) && idioms.defines_assertion(target.last_name());
        if is_the_frameworks && is_a_function && cannot_fail(file, value) {
            found.push((target.last_name(), assignment.target.start));
        }
    }
    for function in &file.suite.functions {
        let is_declared = function.span.clone().take(4).any(|at| source.at(at) == function.name);
        let is_unmistakable = is_named_as_a_helper(function.name) || is_a_matcher_extension(file, function.span.start);
        if is_declared
            && is_unmistakable
            && idioms.defines_assertion(function.name)
            && cannot_fail(file, &function.body)
        {
            found.push((function.name, function.span.start));
        }
    }
    for at in file.places_of("macro_rules", &source.all()) {
        let name = source.at(at + 2);
        let rules = source.inside(at + 3).unwrap_or_default();
        if idioms.defines_assertion(name)
            && (cannot_fail(file, &rules) || name.ends_with("_eq") && compares_nothing(file, &rules))
        {
            found.push((name, *at));
        }
    }
    found
}

/// Whether the rules of a macro hold no comparison, and leave none to another macro or function.
fn compares_nothing(file: &TestFile<'_>, rules: &Span) -> bool {
    let may_compare = |at: usize| {
        let token = file.source().at(at);
        matches!(
            token,
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "::" | "tt" | "match" | "if"
        ) || token.ends_with("eq")
    };
    let is_harmless = |chain: &Chain<'_>| !chain.is_a_call() || chain.root() == "assert";
    !rules.clone().any(may_compare) && file.suite.chains_in(rules).iter().all(is_harmless)
}

/// The helper that is called at `at`, if the file defines it to take two values and never to fail.
pub fn idle_helper<'a>(file: &TestFile<'a>, at: usize) -> Option<&'a str> {
    let source = file.source();
    let name = source.at(at);
    let call = source
        .around(at)
        .next()
        .and_then(|it| file.whole_chain(&source.without_end(it)))?;
    if call.span.start != at
        || call.links.len() > 1
        || !is_named_as_a_helper(name)
        || file.idioms().defines_assertion(name)
    {
        return None;
    }
    let first = *file.places_of(name, &source.all()).first()?;
    let helper = file.suite.functions_in(&(first.saturating_sub(1)..first + 4)).first()?;
    // A function with generics may be there for the compiler alone.
    let is_generic = source.search(first..helper.body.start, &["<"]).is_some();
    let is_idle = helper.name == name && helper.parameters.len() >= 2 && !is_generic && cannot_fail(file, &helper.body);
    is_idle.then_some(name)
}

fn is_a_matcher_extension(file: &TestFile<'_>, at: usize) -> bool {
    let source = file.source();
    source
        .around(at)
        .any(|it| source.reads(it.span.start, &["expect", ".", "extend"]))
}

/// Whether the code neither throws, nor asserts, nor calls anything that may.
fn cannot_fail(file: &TestFile<'_>, code: &Span) -> bool {
    let source = file.source();
    let has_a_verdict = file
        .places_of("pass", code)
        .iter()
        .any(|at| source.at(at + 1) == ":" && source.at(at + 2) != "true");
    let is_harmless = |chain: &Chain<'_>| {
        let is_a_method_of_a_literal = source.at(chain.span.end) == "{" && source.syntax.grammar == Grammar::JavaScript;
        !chain.is_a_call()
            || is_a_method_of_a_literal
            || matches!(chain.root(), "Proxy" | "$")
            || source.chain_fits(chain, file.idioms().logs)
    };
    !has_a_verdict
        && !FAILING_WORDS.iter().any(|word| file.mentions(code, word))
        && file.suite.assertions_in(code).is_empty()
        && file.suite.chains_in(code).iter().all(is_harmless)
}

/// Where a span has a mark that expects a failure on every platform and for every input.
pub fn expected_failure(file: &TestFile<'_>, span: Span) -> Option<usize> {
    let source = file.source();
    span.into_iter().find(|at| {
        if source.start_among(*at, file.idioms().expected_failures).is_none() {
            return false;
        }
        let arguments = source
            .inside(at + 3)
            .filter(|_| source.at(*at) == "mark")
            .unwrap_or_default();
        let first = arguments.start;
        let has_a_condition = !arguments.is_empty() && (source.at(first + 1) != "=" || source.at(first) == "condition");
        let is_for_some_rows = source.at(at.saturating_sub(4)) == "marks";
        let is_under_an_if = source.around(*at).any(|outer| source.condition(outer).is_some());
        let is_data = source.at(*at) == "todo"
            && source
                .around(*at)
                .next()
                .is_none_or(|it| !matches!(source.first_word(it), "test" | "it"));
        !has_a_condition && !is_for_some_rows && !is_under_an_if && !is_data
    })
}

/// Whether a body does nothing at all that could fail.
pub fn is_empty_handed(file: &TestFile<'_>, body: &Span) -> bool {
    let source = file.source();
    let is_a_block = source.before(body.start) != "=>";
    let is_skipped = body
        .clone()
        .any(|at| source.start_among(at, file.suite.dialect.skip_marks).is_some());
    let prints_a_call = file.suite.chains_in(body).iter().any(|it| {
        it.is_a_call() && !source.chain_fits(it, file.idioms().logs) && file.suite.assertions_in(&it.span).is_empty()
    });
    is_a_block && is_idle(file, body) && !is_skipped && !prints_a_call
}
