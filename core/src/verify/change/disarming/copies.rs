//! Finds where a file of tests has its own copy of code that lies in a changed file, and that the change leaves alone.
//!
//! A helper may share its name with such code by chance. So a copy must be plainly cut off from the project.

use std::collections::HashSet;

use super::file::TestFile;
use super::own_values::calls_the_project;
use super::replacements::{MAX_REPLACEMENTS, Replacement, Target, definitions, overridden_by, scope_of, stands_alone};
use crate::verify::source::Span;

/// The classes, functions and overriding methods of a file that stand in for one of `names`.
pub fn copies(file: &TestFile<'_>, names: &HashSet<String>) -> Vec<Replacement> {
    let mut found = Vec::new();
    let namesakes = definitions(file).into_iter().filter(|(name, _)| names.contains(*name));
    for (name, span) in namesakes.take(MAX_REPLACEMENTS) {
        if is_cut_off(file, &span) && stands_alone(file, name, &span) {
            found.push((Target::Name(name.to_owned()), span.start));
        }
    }
    let methods = file.suite.functions.iter().filter(|it| names.contains(it.name));
    for method in methods.take(MAX_REPLACEMENTS) {
        if file.is_for_tests(method.span.start) && !calls_the_project(file, &method.body) {
            found.extend(overridden_by(file, method));
        }
    }
    let replacement = |(target, at)| Replacement {
        target,
        scope: scope_of(file, at),
        at: Some(at),
    };
    found.into_iter().map(replacement).collect()
}

/// Whether a definition has no decorator, and is a class without a base or a function that calls nothing.
fn is_cut_off(file: &TestFile<'_>, definition: &Span) -> bool {
    let source = file.source();
    let Some(statement) = source.around(definition.start).next() else {
        return false;
    };
    let head = statement.head(source);
    if source
        .find(source.marks_before(head.start).start..head.end, &["@"])
        .is_some()
    {
        return false;
    }
    match source.find(head.clone(), &["class"]) {
        Some(keyword) => keyword + 2 == head.end,
        None => {
            let function = file.suite.functions_in(definition).first();
            function.is_some_and(|it| !it.parameters.is_empty() && !calls_the_project(file, &it.body))
        }
    }
}
