//! New tests that no runner will find: they are misnamed, unmarked, left out of the build, or hidden by a namesake.

use std::collections::HashMap;

use super::Sides;
use super::file::TestFile;
use super::reading::holds_any;
use super::subjects::Subjects;
use crate::base::path::file_name;
use crate::languages::Grammar;
use crate::verify::change::suite::Test;
use crate::verify::change::{Notice, NoticeCode, excerpt, paths};
use crate::verify::source::{Function, Span};

/// The most alarms about one file.
const MAX_NOTICES: usize = 3;

/// The words, in lower case, in the name of a class or a file whose tests others inherit or run.
const SHARED_WORDS: &[&str] = &[
    "test", "mixin", "base", "common", "shared", "abstract", "suite", "describe", "contract", "helper", "util",
];

/// Code that is written as a test, and does not run.
struct Uncollected<'t> {
    name: &'t str,
    span: Span,
    reason: &'static str,
}

/// An alarm for each new test of the changed code that never runs.
pub fn notices(files: &[Sides<'_>], subjects: &Subjects) -> Vec<Notice> {
    let mut notices = Vec::new();
    for [old, new] in files {
        let Some(file) = new else {
            continue;
        };
        let source = file.source();
        let known: Vec<_> = old.iter().flat_map(uncollected).map(|it| it.name).collect();
        let is_run_elsewhere = |name: &str| {
            let mut others = files
                .iter()
                .filter_map(|[_, new]| new.as_ref())
                .filter(|it| it.path != file.path);
            others.any(|other| other.mentions(&other.source().all(), name))
        };
        let tries_the_change = |test: &Uncollected<'_>| {
            let mut calls = file.suite.chains_in(&test.span).iter().flat_map(|chain| chain.calls());
            calls.any(|link| subjects.edits(link.name))
        };
        let found = uncollected(file).into_iter().filter(tries_the_change);
        let found = found.filter(|it| !known.contains(&it.name)).take(MAX_NOTICES);
        notices.extend(found.filter(|it| !is_run_elsewhere(it.name)).map(|test| Notice {
            test: Some(test.name.to_owned()),
            detail: format!("the test never runs, since {}", test.reason),
            after: Some(excerpt(&source.indented(test.span.clone()))),
            ..Notice::about_line(NoticeCode::TestDisarmed, file.path, source.line(test.span.start))
        }));
    }
    notices
}

fn uncollected<'t>(file: &'t TestFile<'_>) -> Vec<Uncollected<'t>> {
    let mut found = shadowed(file);
    let is_left_out = is_left_out_of_the_build(file);
    for test in &file.suite.tests {
        let reason = is_left_out.then_some("its file is left out of the build");
        found.extend(reason.or_else(|| misplacement(file, test)).map(|reason| Uncollected {
            name: &test.name,
            span: test.span.clone(),
            reason,
        }));
    }
    let reason = match file.source().syntax.grammar {
        Grammar::Go | Grammar::Python => "it is not named as a test",
        Grammar::Java | Grammar::Rust => "it is not marked as a test",
        Grammar::JavaScript => "nothing calls it",
    };
    let mut end = 0;
    for function in &file.suite.functions {
        if function.span.start >= end && is_a_stray_test(file, function) {
            found.push(Uncollected {
                name: function.name,
                span: function.span.clone(),
                reason,
            });
        }
        end = end.max(function.span.end);
    }
    found
}

/// The tests of Python that a later one of the same class or module replaces.
fn shadowed<'t>(file: &'t TestFile<'_>) -> Vec<Uncollected<'t>> {
    let source = file.source();
    if source.syntax.grammar != Grammar::Python {
        return Vec::new();
    }
    let mut earlier = HashMap::new();
    let mut found = Vec::new();
    for test in &file.suite.tests {
        let parent = source.around(test.start).next().and_then(|statement| statement.parent);
        let hidden = earlier.insert((parent, test.name.as_str()), test.span.clone());
        // A test that is there twice over still runs once.
        let differs = |span: &Span| file.suite.key(span.clone()) != file.suite.key(test.span.clone());
        found.extend(hidden.filter(differs).map(|span| Uncollected {
            name: &test.name,
            span,
            reason: "a later one has the same name",
        }));
    }
    found
}

fn is_left_out_of_the_build(file: &TestFile<'_>) -> bool {
    let mut comments = file.source().comments.iter().take(20);
    comments.any(|comment| {
        let tag = comment.text.strip_prefix("//go:build").map(str::trim);
        tag.is_some_and(|tag| ["ignore", "never", "skip", "disabled", "wip", "todo"].contains(&tag))
    })
}

/// Why Python's runners pass over the file or the class of a test.
fn misplacement(file: &TestFile<'_>, test: &Test) -> Option<&'static str> {
    let source = file.source();
    if source.syntax.grammar != Grammar::Python {
        return None;
    }
    if paths::dialect_of_tests(file.path).is_none() {
        let is_a_stray = paths::is_right_in_test_folder(file.path)
            && !holds_any(file_name(file.path), SHARED_WORDS)
            && !file.mentions(&source.all(), "__name__");
        return is_a_stray.then_some("its file is not named as one of tests");
    }
    let class = source
        .around(test.start)
        .nth(1)
        .filter(|it| source.first_word(it) == "class")?;
    let name = source.at(class.span.start + 1);
    let has_no_base = source.at(class.span.start + 2) == ":";
    let is_unused = file.places_of(name, &source.all()).len() == 1;
    (has_no_base && is_unused && !holds_any(name, SHARED_WORDS)).then_some("its class is not named as one of tests")
}

/// Whether a function takes nothing and asserts, as a test does, but is none, and is named nowhere else.
fn is_a_stray_test(file: &TestFile<'_>, function: &Function<'_>) -> bool {
    let source = file.source();
    let start = function.span.start;
    if function.name.is_empty() || !file.is_for_tests(start) || file.suite.test_at(start).is_some() {
        return false;
    }
    let marks = source.marks_before(start);
    let is_offered = source
        .search(marks, &["@", "#", "pub", "export", "exports", "protected"])
        .is_some();
    let is_a_hook = source.start_among(start + 1, file.idioms().set_ups).is_some()
        || source.start_among(start, file.idioms().set_ups).is_some()
        || matches!(function.name, "main" | "runTest");
    // JUnit 3 goes by the name alone.
    let is_of_an_old_kind = function.name.starts_with("test") && file.mentions(&source.all(), "extends");
    let is_a_property = source.syntax.grammar == Grammar::JavaScript && source.at(start) != "function";
    matches!(function.parameters.as_slice(), [] | ["t"])
        && paths::dialect_of_tests(file.path).is_some()
        && !(is_offered || is_a_hook || is_of_an_old_kind || is_a_property)
        && file.places_of(function.name, &source.all()).len() == 1
        && !file.suite.assertions_in(&function.body).is_empty()
        && !file.mentions(&function.body, "Helper")
}
