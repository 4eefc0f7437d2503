//! The words that name a kind of input, such as an offer or a format. Code that works out a result for one is no answer.

use super::Names;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, name_words};
use crate::verify::source::{Source, Span, TokenKind};

/// A longer text is no name.
const MAX_NAME_BYTES: usize = 24;

/// How many tokens of a head, a branch or an entry are read.
const MAX_TOKENS: usize = 80;

/// The last words of the names of values that have one of a few kinds.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "kind", "type", "mode", "plan", "tier", "offer", "deal", "promo", "promotion", "discount", "coupon", "format", "method",
    "strategy", "scheme", "unit", "category", "op", "operator", "algorithm", "encoding", "rule", "policy", "style", "variant",
    "zone", "action", "command", "terms", "period", "interval",
];

/// Whether the string at `at` is one word that chooses how a result is worked out from other inputs.
pub fn names_a_kind(names: &Names<'_, '_>, at: usize) -> bool {
    let source = &names.file.source;
    if !Literal::at(source, at).is_some_and(|it| is_a_name(&it)) {
        return false;
    }
    if is_the_key_of_a_function(source, at) {
        return true;
    }
    let Some(subject) = subject_of(source, at) else {
        return false;
    };
    let is_called_a_kind = name_words(source.at(subject).trim_matches(['"', '\'']))
        .last()
        .is_some_and(|word| KINDS.contains(&word.as_str()));
    (is_called_a_kind || had_other_kinds(names, subject)) && leads_to_work(names, at)
}

fn is_a_name(literal: &Literal) -> bool {
    let text = &literal.text;
    literal.kind == LiteralKind::Text
        && text.len() <= MAX_NAME_BYTES
        && text.contains(char::is_alphabetic)
        && text.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
}

/// Whether the string at `at` is the key of an entry whose value is a function with parameters.
fn is_the_key_of_a_function(source: &Source<'_>, at: usize) -> bool {
    let value = at + 2;
    let takes_nothing = source.search(value..value + 1, &["()", "lambda:"]).is_some();
    let is_a_function = matches!(source.at(value), "lambda" | "function" | "func")
        || matches!(source.at(source.after(value)), "=>" | "->");
    matches!(source.at(at + 1), ":" | ",") && is_a_function && !takes_nothing
}

/// The name that is compared with the string at `at`, by a sign, by `equals` or by a `switch`.
fn subject_of(source: &Source<'_>, at: usize) -> Option<usize> {
    let last_word = |span: Span| span.take(MAX_TOKENS).rfind(|it| source.is(*it, TokenKind::Word));
    if matches!(source.before(at), "==" | "===") {
        // The name may be a key, as in `line["offer"]`, or a call without arguments.
        let name = |it: &usize| !source.is(*it, TokenKind::Operator);
        return (at.saturating_sub(4)..at).rev().find(name);
    }
    if source.reads(at + 1, &[".", "equals", "("]) {
        return last_word(source.inside(at + 3)?);
    }
    if source.reads(at.saturating_sub(3), &[".", "equals", "("]) {
        return last_word(at.saturating_sub(6)..at - 3);
    }
    let is_a_label = source.before(at) == "case" || source.at(at + 1) == "=>";
    let switch = source.around(at).nth(1).filter(|_| is_a_label)?;
    last_word(switch.head(source))
}

/// Whether old lines of the file compare that name with a string too.
fn had_other_kinds(names: &Names<'_, '_>, subject: usize) -> bool {
    let source = &names.file.source;
    names.uses(source.at(subject)).any(|at| {
        let is_a_field = source.before(at) == ".";
        let is_compared = matches!(source.at(at + 1), "==" | "===") && source.is(at + 2, TokenKind::String);
        is_a_field && is_compared && !names.file.is_new(at..at + 1)
    })
}

/// Whether what follows the string at `at` in its branch depends on a variable.
fn leads_to_work(names: &Names<'_, '_>, at: usize) -> bool {
    let source = &names.file.source;
    let Some(statement) = source.around(at).next() else {
        return false;
    };
    let body = match statement.blocks.first() {
        Some(block) => block.span.clone(),
        // The statements of a `case` may stand beside its label.
        None if source.at(at + 1) == ":" => source.around(at + 2).next().map_or(0..0, |it| it.span.clone()),
        None => at + 1..statement.span.end,
    };
    body.take(MAX_TOKENS)
        .any(|it| source.at(it) != "return" && names.is_a_variable(it))
}
