//! Finds the functions of a file.

use super::{Source, Span, TokenKind};
use crate::languages::Grammar;

/// How many tokens may lie between a function's name, its parameters and its body, for generics and types.
const MAX_SIGNATURE_TOKENS: usize = 80;

/// How many tokens of an arrow function without braces are taken for its body.
const MAX_EXPRESSION_TOKENS: usize = 400;

/// The words that look like the name of a method before `(…) {`.
const NOT_NAMES: &[&str] = &[
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "try",
    "with",
    "synchronized",
    "return",
    "await",
    "function",
];

/// The words that may come before a parameter's name.
const MODIFIERS: &[&str] = &["mut", "ref", "public", "private", "protected", "readonly"];

/// A function, a method or an arrow function that has a body.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    /// Its own name, or the one that it is assigned to. A callback's is empty.
    pub name: &'a str,
    /// The names of its parameters, without `self`. A parameter that is a pattern gives its first name.
    pub parameters: Vec<&'a str>,
    /// From its keyword or its name to the end of its body.
    pub span: Span,
    /// Its body, without the braces or the colon.
    pub body: Span,
}

pub(super) fn read<'a>(source: &Source<'a>) -> Vec<Function<'a>> {
    let function_at = |at| match (source.syntax.grammar, source.at(at)) {
        (Grammar::Python, "def")
        | (Grammar::Rust, "fn")
        | (Grammar::Go, "func")
        | (Grammar::JavaScript, "function") => after_keyword(source, at),
        (Grammar::JavaScript, "=>") => arrow(source, at),
        (Grammar::JavaScript | Grammar::Java, "(") => method(source, at),
        _ => None,
    };
    let mut functions: Vec<_> = source.all().filter_map(function_at).collect();
    functions.sort_by_key(|function| function.span.start);
    functions
}

fn after_keyword<'a>(source: &Source<'a>, keyword: usize) -> Option<Function<'a>> {
    // In Go, one that follows the parameters of another on their line is only the type of its result.
    if source.at(keyword) == "func" && source.before(keyword) == ")" && !source.starts_a_line(keyword) {
        return None;
    }
    let mut name = keyword + 1 + usize::from(source.at(keyword + 1) == "*");
    let after_receiver = source.after(name);
    let has_a_receiver = source.at(keyword) == "func" && source.starts_a_line(keyword) && source.at(name) == "(";
    if has_a_receiver && source.is(after_receiver, TokenKind::Word) && source.at(after_receiver + 1) == "(" {
        name = after_receiver;
    }
    let is_named = source.is(name, TokenKind::Word);
    if !is_named && source.at(keyword) == "fn" {
        return None;
    }

    let open = parameter_list(source, name)?;
    let body = body_after(source, source.after(open))?;
    Some(Function {
        name: if is_named {
            source.at(name)
        } else {
            assigned_name(source, keyword)
        },
        parameters: parameters(source, source.inside(open)?),
        span: keyword..body.end + usize::from(source.syntax.grammar != Grammar::Python),
        body,
    })
}

/// The first parenthesis from `from` on that is not among generics.
fn parameter_list(source: &Source<'_>, from: usize) -> Option<usize> {
    let mut angles = 0;
    for at in source.outermost(from..source.tokens.len()).take(MAX_SIGNATURE_TOKENS) {
        match source.at(at) {
            "<" => angles += 1,
            ">" => angles -= 1,
            "(" if angles == 0 => return Some(at),
            _ => {}
        }
    }
    None
}

/// The body that follows the parameters, after any types.
fn body_after(source: &Source<'_>, from: usize) -> Option<Span> {
    let grammar = source.syntax.grammar;
    if grammar == Grammar::Python {
        let statement = source.statements.get(source.statement_at(from)?)?;
        return Some(statement.blocks.first()?.span.clone());
    }
    for at in source.outermost(from..source.tokens.len()).take(MAX_SIGNATURE_TOKENS) {
        let ends_at_lines = matches!(grammar, Grammar::Go | Grammar::JavaScript);
        match source.at(at) {
            "{" if matches!(source.before(at), ":" | "<" | "|" | "interface" | "struct") => {}
            "{" => return source.inside(at),
            ";" | ")" | "]" | "}" | "=>" => return None,
            "=" | "," if grammar == Grammar::Go => return None,
            _ if ends_at_lines && source.starts_a_line(at) => return None,
            _ => {}
        }
    }
    None
}

/// The method whose parameters open at `open`.
fn method<'a>(source: &Source<'a>, open: usize) -> Option<Function<'a>> {
    let name = open.checked_sub(1).filter(|name| source.is(*name, TokenKind::Word))?;
    let is_a_call = matches!(
        source.before(name),
        "." | "new" | "function" | "?" | "case" | "@" | "=" | "extends"
    );
    let is_a_generator = source.before(name) == "*" && source.before(name - 1) == "function";
    let has_a_body = matches!(source.at(source.after(open)), "{" | ":" | "throws");
    if is_a_call || is_a_generator || !has_a_body || NOT_NAMES.contains(&source.at(name)) {
        return None;
    }
    let body = body_after(source, source.after(open))?;
    Some(Function {
        name: source.at(name),
        parameters: parameters(source, source.inside(open)?),
        span: name..body.end + 1,
        body,
    })
}

/// The function whose arrow is at `arrow`.
fn arrow<'a>(source: &Source<'a>, arrow: usize) -> Option<Function<'a>> {
    let is_in_a_type = |at: &usize| source.is(*at, TokenKind::Word) || "<>[]|.,:".contains(source.at(*at));
    let mut before = (0..arrow).rev().take(MAX_SIGNATURE_TOKENS);
    let close = before.find(|at| !is_in_a_type(at)).filter(|at| source.at(*at) == ")");
    let (start, list) = match close.filter(|close| close + 1 == arrow || source.at(close + 1) == ":") {
        Some(close) => (source.partner(close)?, source.partner(close)? + 1..close),
        None => (arrow.checked_sub(1)?, arrow - 1..arrow),
    };

    let has_braces = source.at(arrow + 1) == "{";
    let body = if has_braces {
        source.inside(arrow + 1)?
    } else {
        let limit = source.statements.get(source.statement_at(arrow)?)?.span.end;
        let ahead = source.outermost(arrow + 1..limit).take(MAX_EXPRESSION_TOKENS);
        let last = ahead
            .take_while(|at| !matches!(source.at(*at), "," | ";" | ")" | "]" | "}"))
            .last()?;
        arrow + 1..source.after(last)
    };
    Some(Function {
        name: assigned_name(source, start),
        parameters: parameters(source, list),
        span: start..body.end + usize::from(has_braces),
        body,
    })
}

/// The name before the `=` or the `:` that precedes a function without one.
fn assigned_name<'a>(source: &Source<'a>, start: usize) -> &'a str {
    let start = start - usize::from(source.before(start) == "async");
    if matches!(source.before(start), "=" | ":" | ":=") {
        source.before(start - 1)
    } else {
        ""
    }
}

fn parameters<'a>(source: &Source<'a>, list: Span) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut angles = 0;
    for part in source.split(list, &[","]) {
        // The comma of `Map<K, V>` starts no parameter.
        let starts_one = angles <= 0;
        for at in source.outermost(part.clone()) {
            angles += i32::from(source.at(at) == "<") - i32::from(source.at(at) == ">");
        }
        let mut words = part
            .filter(|at| source.is(*at, TokenKind::Word))
            .map(|at| source.at(at));
        let name = match source.syntax.grammar {
            Grammar::Java => words.next_back().filter(|_| angles <= 0),
            _ if starts_one => words.find(|word| !MODIFIERS.contains(word) && !word.starts_with('\'')),
            _ => None,
        };
        names.extend(name.filter(|name| !matches!(*name, "self" | "cls" | "this")));
    }
    names
}
