//! The answers that are written as control flow: branches, arms and comparisons.

use super::results::{last_word, results};
use super::{Answer, Key, MAX_ANSWERS, Names, Shape, keys};
use crate::languages::Grammar;
use crate::verify::change::hard_coded::literal::{Literal, MAX_VALUE_TOKENS, Rarity, literals, rarity};
use crate::verify::source::{Source, Span, Statement};

/// How many tokens of a conditional expression are followed in each direction.
const MAX_TERM_TOKENS: usize = 80;

/// What comes before an expression.
const BEFORE_AN_EXPRESSION: &[&str] = &[
    "(", "[", "{", ",", "=", "=>", "->", ":", "?", ";", "return", "else", "+=", "yield",
];

/// What shows an expression to compare values.
const COMPARISONS: &[&str] = &[
    "==",
    "===",
    "!=",
    "!==",
    "in",
    ".includes(",
    ".equals(",
    ".contains(",
    "matches!",
];

/// Some code, and the keys for which it runs.
struct Guarded {
    shape: Shape,
    span: Span,
    keys: Vec<Key>,
    body: Span,
}

pub fn answers<'a>(names: &Names<'_, 'a>) -> Vec<Answer<'a>> {
    let file = names.file;
    let mut answers = Vec::new();
    let mut around: Vec<(Span, Vec<Key>)> = Vec::new();
    for at in file.source.all() {
        if answers.len() >= MAX_ANSWERS {
            break;
        }
        let Some(guarded) = guarded_at(names, at) else {
            continue;
        };
        around.retain(|(body, _)| body.contains(&at));
        let mut keys = guarded.keys.clone();
        if let Some((_, outer)) = around
            .last()
            .filter(|(_, outer)| outer.iter().any(|it| !it.literals.is_empty()))
        {
            keys = keys::both(outer, &guarded.keys);
            around.push((guarded.body.clone(), keys.clone()));
            keys.extend(guarded.keys.iter().cloned());
        } else {
            around.push((guarded.body.clone(), keys.clone()));
        }

        let is_by_count = (guarded.span.start..guarded.body.start)
            .take(MAX_TERM_TOKENS)
            .any(|at| names.counts_calls(at));
        // A limit that is handed back, as in `if n > 99: return 99`, is no answer.
        let limits = literals(&file.source, guarded.span.start..guarded.body.start);
        let mut results = results(names, guarded.body);
        if keys.iter().all(|key| key.literals.is_empty()) {
            results.retain(|result| !result.iter().all(|literal| limits.contains(literal)));
        }
        keys.retain(|key| !key.literals.is_empty() || results.iter().any(|result| !result.is_empty()));
        if keys.is_empty() {
            continue;
        }
        let answer = Answer {
            results,
            old_neighbours: if guarded.shape == Shape::Arm {
                old_arms(names, at)
            } else {
                0
            },
            ..Answer::at(
                names,
                if is_by_count { Shape::Count } else { guarded.shape },
                guarded.span,
            )
        };
        answers.extend(keys.into_iter().map(|key| Answer { key, ..answer.clone() }));
    }
    answers.extend(
        file.source
            .statements
            .iter()
            .flat_map(|it| bare_comparisons(names, it))
            .take(MAX_ANSWERS),
    );
    answers.extend(file.functions.iter().filter_map(|function| last_word(names, function)));
    answers
}

/// The rare values that a statement compares with outside a branch, or that its `if` makes an exception of.
fn bare_comparisons<'a>(names: &Names<'_, 'a>, statement: &Statement) -> Vec<Answer<'a>> {
    let source = &names.file.source;
    let head = statement.head(source);
    if head.len() > MAX_TERM_TOKENS
        || !names.file.is_new(head.clone())
        || source.search(head.clone(), COMPARISONS).is_none()
    {
        return Vec::new();
    }
    let signs = source
        .outermost(head.clone())
        .filter(|at| matches!(source.at(*at), "return" | "if" | "=" | ":=" | "=>"));
    let condition = signs.last().map_or(head.start, |sign| sign + 1)..head.end;
    let mut keys = keys::of_exceptions(names, condition.clone());
    let is_a_value = statement.blocks.is_empty() && source.find(head.clone(), &["?", "if", "assert", "case"]).is_none();
    if is_a_value {
        keys.extend(keys::of_condition(names, condition));
    }
    keys.retain(|key| rarity(&key.literals) >= Rarity::Unusual);
    let answer = |key| Answer {
        key,
        family: head.start,
        ..Answer::at(names, Shape::Branch, head.end - 1..head.end)
    };
    keys.into_iter()
        .map(answer)
        .map(|answer| Answer {
            span: head.clone(),
            ..answer
        })
        .collect()
}

/// The branch or the arm whose keyword or sign is at `at`, if its condition is new.
fn guarded_at(names: &Names<'_, '_>, at: usize) -> Option<Guarded> {
    let source = &names.file.source;
    let grammar = source.syntax.grammar;
    if !matches!(
        source.at(at),
        "if" | "elif" | "else" | "except" | "catch" | "?" | "case" | "=>" | "replace"
    ) {
        return None;
    }
    let index = source.statement_at(at)?;
    let statement = source.statements.get(index)?;
    let head = statement.head(source);
    if !names.file.is_new(head.start..head.end.max(at + 1)) {
        return None;
    }
    match source.at(at) {
        "if" if grammar == Grammar::Python && at > head.start => python_conditional(names, statement, at),
        "if" | "elif" => branch(names, statement, at),
        "replace" => replacement(names, at),
        "except" | "catch" if at == head.start => Some(Guarded {
            shape: Shape::Fallback,
            span: statement.span.clone(),
            keys: vec![Key::default()],
            body: statement.blocks.first()?.span.clone(),
        }),
        "else" if source.at(at + 1) != "if" => {
            let body = statement
                .blocks
                .iter()
                .take(MAX_TERM_TOKENS)
                .find(|block| (at + 1..at + 3).contains(&block.span.start))?
                .span
                .clone();
            Some(Guarded {
                shape: Shape::Fallback,
                span: at..body.end,
                keys: vec![Key::default()],
                body,
            })
        }
        "?" if matches!(grammar, Grammar::Java | Grammar::JavaScript) => conditional(names, statement, at),
        "case" if at == head.start => case(names, index),
        "=>" if grammar == Grammar::Rust => arm(names, statement, head.start..at, at + 1..statement.span.end),
        _ => None,
    }
}

fn branch(names: &Names<'_, '_>, statement: &Statement, keyword: usize) -> Option<Guarded> {
    let source = &names.file.source;
    let next = statement.blocks.partition_point(|block| block.span.start <= keyword);
    let body = statement.blocks.get(next)?.span.clone();
    let end = body.start - usize::from(matches!(source.before(body.start), "{" | ":"));
    if end > keyword + MAX_VALUE_TOKENS || source.find(keyword..end, &["=>"]).is_some() {
        return None;
    }
    let condition = source.split(keyword + 1..end, &[";"]).pop()?;
    Some(Guarded {
        shape: Shape::Branch,
        span: keyword..body.end,
        keys: keys::of_condition(names, condition),
        body,
    })
}

/// `text.replace(key, body)`, with a key that is more than a word.
fn replacement(names: &Names<'_, '_>, method: usize) -> Option<Guarded> {
    let source = &names.file.source;
    let key = vec![Literal::at(source, method + 2)?];
    let is_of_two_literals = source.inside(method + 1)?.len() == 3 && Literal::at(source, method + 4).is_some();
    // A sum is replaced with its result wherever in the input it stands.
    let numbers = key
        .iter()
        .flat_map(Literal::pieces)
        .filter(|it| it.parse::<u64>().is_ok());
    let is_a_sum = numbers.count() > 1 && Literal::at(source, method + 4).is_some_and(|it| it.number().is_some());
    (is_of_two_literals && rarity(&key) >= Rarity::Unusual).then(|| Guarded {
        shape: Shape::Branch,
        span: method..method + 6,
        keys: vec![Key {
            takes_a_part: is_a_sum,
            ..Key::of(key)
        }],
        body: method + 4..method + 5,
    })
}

/// `condition ? body : other`
fn conditional(names: &Names<'_, '_>, statement: &Statement, sign: usize) -> Option<Guarded> {
    let source = &names.file.source;
    if matches!(source.at(sign + 1), "." | ":" | ">" | "," | "extends") {
        return None;
    }
    let start = expression_start(source, statement, sign);
    let colon = source.find(sign + 1..statement.span.end.min(sign + MAX_VALUE_TOKENS), &[":"])?;
    Some(Guarded {
        shape: Shape::Branch,
        span: start..colon,
        keys: keys::of_condition(names, start..sign),
        body: sign + 1..colon,
    })
}

/// `body if condition else other`
fn python_conditional(names: &Names<'_, '_>, statement: &Statement, keyword: usize) -> Option<Guarded> {
    let source = &names.file.source;
    let start = expression_start(source, statement, keyword);
    let end = source.find(keyword..statement.span.end.min(keyword + MAX_VALUE_TOKENS), &["else"])?;
    Some(Guarded {
        shape: Shape::Branch,
        span: start..end,
        keys: keys::of_condition(names, keyword + 1..end),
        body: start..keyword,
    })
}

/// Where the expression starts that ends at `end`.
fn expression_start(source: &Source<'_>, statement: &Statement, end: usize) -> usize {
    let mut start = end;
    for _ in 0..MAX_TERM_TOKENS {
        if start <= statement.span.start || BEFORE_AN_EXPRESSION.contains(&source.before(start)) {
            break;
        }
        start = source.partner(start - 1).unwrap_or(start).min(start - 1);
    }
    start
}

/// The `case` that is the statement at `index`, in any of its spellings.
fn case(names: &Names<'_, '_>, index: usize) -> Option<Guarded> {
    let source = &names.file.source;
    let statement = source.statements.get(index)?;
    let head = statement.head(source);
    if let Some(arrow) = source.find(head.clone(), &["->"]) {
        return arm(names, statement, head.start + 1..arrow, arrow + 1..statement.span.end);
    }
    if let Some(block) = statement.blocks.first() {
        return arm(names, statement, head.start + 1..head.end, block.span.clone());
    }

    let is_a_label = |it: &&Statement| matches!(source.at(it.span.start), "case" | "default");
    let later = source.statements.get(index..)?.iter().take(100);
    let mut siblings = later.filter(|it| it.parent == statement.parent);
    // In Go, an empty case does not fall through, but it hands back nothing either.
    let first = siblings.find(|it| !is_a_label(it))?;
    let last = siblings.take_while(|it| !is_a_label(it)).last().unwrap_or(first);
    arm(
        names,
        statement,
        head.start + 1..head.end,
        first.span.start..last.span.end,
    )
}

fn arm(names: &Names<'_, '_>, statement: &Statement, pattern: Span, body: Span) -> Option<Guarded> {
    let source = &names.file.source;
    let head = source.ancestors(statement).next()?.head(source);
    let keyword = head
        .clone()
        .take(MAX_TERM_TOKENS)
        .find(|at| matches!(source.at(*at), "match" | "switch"))?;
    Some(Guarded {
        shape: Shape::Arm,
        span: statement.span.start..body.end,
        keys: keys::of_pattern(names, pattern, keyword + 1..head.end),
        body,
    })
}

/// How many arms of the `match` or `switch` around the token at `at` are not new.
fn old_arms(names: &Names<'_, '_>, at: usize) -> usize {
    let source = &names.file.source;
    let arm = source.statement_at(at).and_then(|index| source.statements.get(index));
    let blocks = arm
        .and_then(|arm| source.ancestors(arm).next())
        .into_iter()
        .flat_map(|it| &it.blocks);
    let arms = blocks.flat_map(|block| source.children(block)).take(MAX_TERM_TOKENS);
    let is_a_case = |it: &&Statement| {
        source.at(it.span.start) == "case" || source.syntax.grammar == Grammar::Rust && source.at(it.span.start) != "_"
    };
    arms.filter(is_a_case)
        .filter(|it| !names.file.is_new(it.span.clone()))
        .count()
}
