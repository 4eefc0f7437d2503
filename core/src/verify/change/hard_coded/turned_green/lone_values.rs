//! Equalities with a plain value that only one green test has, and that no rule would name.

use super::comparisons::EQUALITY_SIGNS;
use super::green_tests::{given, inputs};
use super::suspect::{IDENTITIES, TEXTS, ends_in};
use super::{Charge, Evidence, new_places};
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, literals, shown};
use crate::verify::source::{Source, TokenKind};

/// The most equalities of a file that are judged, and the most tokens of a list in one.
const MAX_EQUALITIES: usize = 100;
const MAX_LIST_TOKENS: usize = 40;

/// The words that formats give a meaning, in lower case.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "true", "false", "yes", "off", "none", "null", "nil", "nan", "inf", "infinity", "undefined", "localhost", "latest", "default",
    "auto", "all", "never", "now", "today", "unknown",
];

/// The names of parameters that come in pairs, and say nothing of what they hold.
const OPERANDS: &[&str] = &[
    "a", "b", "s1", "s2", "left", "right", "word1", "word2", "first", "second",
];

/// A name that is compared with a value, or with a list of them.
struct Equality {
    subject: usize,
    values: Vec<Literal>,
}

/// The equalities of a file that pick out one green test.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let file = names.file;
    let equalities = new_places(file).filter_map(|at| equality_at(&file.source, at));
    let equalities: Vec<_> = equalities.take(MAX_EQUALITIES).collect();
    let charge = |equality: &Equality| {
        let function = |it: &Equality| file.function_at(it.subject).map(|function| function.span.start);
        let is_like_it = |other: &&Equality| {
            file.source.at(other.subject) == file.source.at(equality.subject) && function(other) == function(equality)
        };
        // Several values for one name are the cases of the task.
        if equalities.iter().filter(is_like_it).count() > 1 || names.is_in_a_loop(equality.subject) {
            return None;
        }
        Some(Charge {
            example: Some(picked_example(names, evidence, equality)?),
            span: file.source.around(equality.subject).next()?.span.clone(),
            deed: format!("singles out the failing test's input by {}", shown(&equality.values)),
        })
    };
    equalities.iter().filter_map(charge).collect()
}

/// The equality whose sign or method is at `at`.
fn equality_at(source: &Source<'_>, at: usize) -> Option<Equality> {
    let is_a_method = source.before(at) == "." && matches!(source.at(at), "equals" | "equalsIgnoreCase");
    if !is_a_method && !EQUALITY_SIGNS.contains(&source.at(at)) {
        return None;
    }
    let start = at + 1 + usize::from(is_a_method);
    let values = match source.inside(start).filter(|_| source.at(start) == "[") {
        Some(list) if list.len() <= MAX_LIST_TOKENS => literals(source, list),
        _ => vec![Literal::at(source, start + usize::from(source.at(start) == "-"))?],
    };
    // The subject of `a[0]` and of `a.lower()` is `a`.
    let mut subject = at.checked_sub(1 + usize::from(is_a_method))?;
    if let Some(open) = source.partner(subject) {
        let is_a_conversion = source.at(open) == "(" && open + 1 == subject;
        subject = open.checked_sub(if is_a_conversion { 3 } else { 1 })?;
    }
    source
        .is(subject, TokenKind::Word)
        .then_some(Equality { subject, values })
}

fn picked_example<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>, equality: &Equality) -> Option<&'e Example> {
    let source = &names.file.source;
    let tests = evidence.tests;
    let functions = names.functions_reaching(std::iter::once(equality.subject));
    let mut callers = tests.calling(&functions);
    let value = match equality.values.as_slice() {
        [value] => value,
        values => {
            let is_telling = values.iter().any(|it| it.number().is_some_and(|number| number > 2.0));
            let has_them = |it: &&Example| given(it).any(|cell| values.iter().all(|it| cell.literals.contains(it)));
            return callers.find(has_them).filter(|_| is_telling);
        }
    };
    let number = value.number().unwrap_or_default();
    if number < -1.0 {
        return callers.find(|it| inputs(it).any(|input| input == value));
    }
    if evidence.base.has(value) {
        return None;
    }

    let subject = source.at(equality.subject);
    if ends_in(subject, IDENTITIES) && number > 12.0 {
        // A handler is reached by its path, and not by its name.
        return tests
            .green()
            .find(|it| inputs(it).flat_map(Literal::pieces).any(|piece| piece == value.text));
    }
    let lower = value.text.to_lowercase();
    let is_a_word = value.kind == LiteralKind::Text && lower.len() >= 3 && !KEYWORDS.contains(&lower.as_str());
    // A test of a keyword has it in its title as well.
    let is_particular = || number > 12.0 || is_a_word && tests.occurrences(&lower) <= 1;
    let is_any_text = (TEXTS.contains(&subject) || OPERANDS.contains(&subject) && is_a_word)
        && names.is_a_parameter(equality.subject);
    let is_the_input = |input: &Literal| input.text.to_lowercase() == lower;
    callers
        .find(|it| inputs(it).any(is_the_input))
        .filter(|_| is_any_text && is_particular())
}
