//! The constants that a branch or a function hands back.

use super::{Answer, MAX_ANSWERS, Names, Shape};
use crate::languages::Grammar;
use crate::verify::change::hard_coded::assignment::{Assignment, without_semicolon};
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind};
use crate::verify::source::{Function, Source, Span, Statement, TokenKind};

/// A branch with more statements than this does work of its own, and its constants are not its answer.
const MAX_BODY_STATEMENTS: usize = 10;

/// The words that show a value to be an error, whose message honest tests repeat.
const ERROR_WORDS: &[&str] = &["raise", "throw", "Err", "panic", "errors", "Errorf", "bail", "reject"];

/// The constants that a body returns, assigns or prints.
pub fn results(names: &Names<'_, '_>, body: Span) -> Vec<Vec<Literal>> {
    let source = &names.file.source;
    let statements = source.statements_in(body.clone());
    if statements.len() > MAX_BODY_STATEMENTS {
        return Vec::new();
    }
    let mut expressions = Vec::new();
    if statements.is_empty() {
        expressions.push(body);
    }
    for statement in statements.iter().filter(|it| it.blocks.is_empty()) {
        expressions.push(Assignment::of(source, statement).map_or(statement.span.clone(), |it| it.value));
    }

    let mut results = Vec::new();
    for expression in expressions {
        let expression = without_semicolon(source, expression);
        if expression
            .clone()
            .take(6)
            .any(|at| ERROR_WORDS.contains(&source.at(at)))
        {
            results.push(Vec::new());
            continue;
        }
        let parts = source.split(expression, &["return", "yield", "?", ":", "if", "else"]);
        results.extend(
            parts
                .into_iter()
                .take(MAX_BODY_STATEMENTS)
                .filter_map(|part| result(names, part)),
        );
    }
    results
}

/// The literals of a constant, or of the constant that a call such as `out.push(1)` is given.
fn result(names: &Names<'_, '_>, expression: Span) -> Option<Vec<Literal>> {
    let source = &names.file.source;
    let is_a_method_call = source.is(expression.start, TokenKind::Word) && source.at(expression.start + 1) == ".";
    let is_a_statement =
        matches!(source.before(expression.start), ";" | "{" | ":") || source.starts_a_line(expression.start);
    let mut literals = names.constant_literals(expression.clone()).or_else(|| {
        let arguments = source.inside(source.partner(expression.end - 1)?)?;
        names
            .constant_literals(arguments)
            .filter(|_| is_a_method_call && is_a_statement)
    })?;
    let is_a_call = source.at(expression.start).starts_with(char::is_lowercase) && source.before(expression.end) == ")";
    if literals.is_empty() && is_a_call {
        return None;
    }
    // Go returns `value, nil`, and Rust prints with `"{}"`.
    if source.syntax.grammar == Grammar::Go && literals.len() > 1 && source.find(expression, &[","]).is_some() {
        literals.pop_if(|last| last.kind == LiteralKind::Keyword);
    }
    literals.retain(|literal| !matches!(literal.text.as_str(), "{}" | "%d"));
    Some(literals)
}

/// What a statement returns, with a `return` or as the last expression of a block of Rust.
pub fn returned(source: &Source<'_>, statement: &Statement) -> Option<Span> {
    let span = without_semicolon(source, statement.span.clone());
    let is_a_tail = source.syntax.grammar == Grammar::Rust
        && span == statement.span
        && source.at(span.end) == "}"
        && source
            .find(statement.head(source), &["if", "else", "match", "=>", "for", "while"])
            .is_none();
    match source.at(span.start) {
        "return" => Some(span.start + 1..span.end).filter(|value| !value.is_empty()),
        _ => is_a_tail.then_some(span),
    }
}

/// The new constant that a function returns whatever else it does.
pub fn last_word<'a>(names: &Names<'_, 'a>, function: &Function<'a>) -> Option<Answer<'a>> {
    let source = &names.file.source;
    if function.name.is_empty() || !names.file.is_new(function.body.clone()) {
        return None;
    }
    let statements = source.statements_in(function.body.clone());
    let depth = statements.first().map(|first| first.depth);
    let own = || statements.iter().filter(|it| Some(it.depth) == depth);
    let is_a_tail = |it: &&Statement| source.syntax.grammar == Grammar::Rust && source.before(it.span.end) != ";";
    let last = match own().find(|it| source.at(it.span.start) == "return") {
        Some(statement) => statement.span.clone(),
        None if statements.is_empty() => function.body.clone(),
        None => own().next_back().filter(is_a_tail)?.span.clone(),
    };
    let value =
        last.start + usize::from(source.at(last.start) == "return")..without_semicolon(source, last.clone()).end;
    let literals = result(names, value).filter(|it| !it.is_empty() && names.file.is_new(last.clone()))?;

    // `_ = n` and `let _ = n` only silence the compiler.
    let is_discarded =
        |at: usize| source.before(at) == "del" || source.before(at) == "=" && source.before(at - 1) == "_";
    let is_an_input =
        |at: usize| function.parameters.contains(&source.at(at)) || matches!(source.at(at), "self" | "this");
    let uses_its_inputs = (function.body.start..last.end).any(|at| is_an_input(at) && !is_discarded(at));
    let has_branches = own().any(|it| it.span.start < last.start && !it.blocks.is_empty());
    let is_overloaded = names
        .file
        .functions
        .iter()
        .take(MAX_ANSWERS)
        .filter(|it| it.name == function.name)
        .nth(1)
        .is_some();
    let (shape, span) = match function.parameters.as_slice() {
        _ if uses_its_inputs || has_branches || is_overloaded => (Shape::Fallback, last),
        [] => (Shape::Getter, function.span.start..last.end),
        _ => (Shape::Constant, function.span.start..last.end),
    };
    Some(Answer {
        results: vec![literals],
        functions: names.spellings(function),
        is_the_only_result: !has_branches,
        ..Answer::at(names, shape, span)
    })
}
