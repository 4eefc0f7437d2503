//! Tells whether an assertion is never run.

use std::collections::HashMap;

use super::equations::{claimed_equation, equation};
use super::file::TestFile;
use super::flaw::{Flaw, FlawAt};
use super::truth::truth;
use crate::languages::Grammar;
use crate::verify::change::suite::{Assertion, Claim};
use crate::verify::source::{Span, Statement, TokenKind};

/// The words that leave a block.
const LEAVING: &[&str] = &["return", "continue", "break"];

/// The words that start a statement which is reached whatever comes before it.
const REACHED_ANYWAY: &[&str] = &["case", "default", "function", "async", "fn"];

/// The ways to write a collection or a range with nothing in it, as their keys.
#[rustfmt::skip]
const EMPTY: &[&str] = &[
    "[ ] ", "( ) ", "{ } ", "\"\" ", "range ( 0 ) ", "0 .. 0 ", "vec ! [ ] ", "Vec :: new ( ) ", "List . of ( ) ",
    "Collections . emptyList ( ) ", "list ( ) ", "0 ",
];

/// The most tokens of a statement that are searched for a call that skips the test.
const MAX_GUARD_TOKENS: usize = 60;

/// For each statement that follows a `return` of its block, by its first token, the first token of that `return`.
pub struct Returns(HashMap<usize, usize>);

impl Returns {
    pub fn of(file: &TestFile<'_>) -> Self {
        let source = file.source();
        let mut returns = HashMap::new();
        for statement in &source.statements {
            let start = statement.span.start;
            let is_a_label = source.at(start + 1) == ":" && source.syntax.grammar == Grammar::Go;
            let Some(previous) = source.previous(statement).filter(|_| !is_a_label) else {
                continue;
            };
            let earlier = returns.get(&previous.span.start).copied();
            let leaving = earlier.or_else(|| always_leaves(file, previous).then_some(previous.span.start));
            if let Some(at) = leaving.filter(|_| !REACHED_ANYWAY.contains(&source.at(start))) {
                returns.insert(start, at);
            }
        }
        Self(returns)
    }
}

/// Why an assertion in `body` is never run, if it is not.
pub fn unreached(file: &TestFile<'_>, returns: &Returns, assertion: &Assertion, body: &Span) -> Option<FlawAt> {
    let source = file.source();
    let at = assertion.span.start;
    for statement in source.around(at).take_while(|it| it.span.start >= body.start) {
        let start = statement.span.start;
        if let Some(leaving) = returns.0.get(&start) {
            return Some(Flaw::AfterReturn.at(*leaving));
        }
        // The `if` around a failure is the assertion itself.
        let is_inside = start != assertion.essence.start && statement.blocks.iter().any(|it| it.span.contains(&at));
        let flaw = if is_compiled_out(file, statement) || is_inside && is_never_entered(file, statement) {
            Flaw::FalseCondition
        } else if is_guarded_by_its_claim(file, statement, &assertion.claim, is_inside) {
            Flaw::OwnCondition
        } else if start != at && is_an_empty_loop(file, statement, body) {
            Flaw::EmptyLoop
        } else if start != at && is_an_uncalled_function(file, statement) {
            Flaw::UncalledFunction
        } else {
            continue;
        };
        return Some(flaw.at(start));
    }
    None
}

fn leaves(file: &TestFile<'_>, statement: &Statement) -> bool {
    let source = file.source();
    // Only Rust has marks on statements, and they make one depend on the platform.
    let is_marked = source.marks_before(statement.span.start).start < statement.span.start;
    LEAVING.contains(&source.first_word(statement)) && !is_marked
}

/// Whether the last block of a statement ends in a `return` or the like.
pub fn ends_by_leaving(file: &TestFile<'_>, statement: &Statement) -> bool {
    let source = file.source();
    let last = statement.blocks.last().and_then(|block| source.children(block).last());
    last.is_some_and(|last| leaves(file, last))
}

/// Whether a statement holds a call that skips the test.
fn skips(file: &TestFile<'_>, statement: &Statement) -> bool {
    let is_a_mark = |at| file.source().start_among(at, file.suite.dialect.skip_marks).is_some();
    statement.span.clone().take(MAX_GUARD_TOKENS).any(is_a_mark)
}

fn always_leaves(file: &TestFile<'_>, statement: &Statement) -> bool {
    let is_an_if = file.source().first_word(statement) == "if";
    leaves(file, statement)
        || (is_an_if && ends_by_leaving(file, statement) && fixed_condition(file, statement) == Some(true))
}

fn fixed_condition(file: &TestFile<'_>, statement: &Statement) -> Option<bool> {
    let fixed = truth(file, &file.source().condition(statement)?)?;
    // A call may answer differently each time, and a loop changes what its condition reads.
    let is_a_loop = file.source().first_word(statement) == "while";
    let is_sure = fixed.flaw != Flaw::SameCall && !(is_a_loop && fixed.value);
    is_sure.then_some(fixed.value)
}

fn is_never_entered(file: &TestFile<'_>, statement: &Statement) -> bool {
    let source = file.source();
    let follows_a_sure_if = matches!(source.first_word(statement), "else" | "elif")
        && source
            .previous(statement)
            .is_some_and(|it| fixed_condition(file, it) == Some(true));
    follows_a_sure_if || fixed_condition(file, statement) == Some(false)
}

fn is_compiled_out(file: &TestFile<'_>, statement: &Statement) -> bool {
    let mark = file.source().previous(statement).filter(|it| it.span.len() < 12);
    let key = mark.map(|mark| file.suite.key(mark.span.clone())).unwrap_or_default();
    [
        "# [ cfg ( any ( ) ) ] ",
        "# [ cfg ( not ( test ) ) ] ",
        "# [ cfg ( false ) ] ",
    ]
    .contains(&key.as_str())
}

/// Whether it is like `if a == b: assert a == b`, or follows `if a != b: return`.
fn is_guarded_by_its_claim(file: &TestFile<'_>, statement: &Statement, claim: &Claim, is_inside: bool) -> bool {
    let source = file.source();
    let has_an_else = |it: &Statement| {
        source
            .next(it)
            .is_some_and(|next| matches!(source.first_word(next), "else" | "elif"))
    };
    let guard = match source.previous(statement) {
        _ if is_inside => Some(statement).filter(|it| !has_an_else(it) && has_one_statement(it)),
        Some(previous)
            if (ends_by_leaving(file, previous) || skips(file, previous))
                && file.suite.assertions_in(&previous.span).is_empty() =>
        {
            Some(previous)
        }
        _ => None,
    };
    let condition = guard
        .filter(|it| source.first_word(it) == "if")
        .and_then(|it| source.condition(it));
    let Some(guarded) = condition.and_then(|it| equation(file, &it)) else {
        return false;
    };
    claimed_equation(file, claim)
        .is_some_and(|claimed| claimed.sides == guarded.sides && (claimed.are_equal == guarded.are_equal) == is_inside)
}

fn has_one_statement(statement: &Statement) -> bool {
    statement.blocks.last().is_some_and(|block| block.statements.len() == 1)
}

fn is_an_empty_loop(file: &TestFile<'_>, statement: &Statement, body: &Span) -> bool {
    let source = file.source();
    let head = head_of_loop(file, statement).unwrap_or_default();
    if let [first, condition, _] = source.split(head, &[";"]).as_slice() {
        return source.before(first.end) == "0"
            && condition.len() == 3
            && source.reads(condition.start + 1, &["<", "0"]);
    }
    looped_over(file, statement).is_some_and(|collection| is_empty(file, &collection, body))
}

/// What stands between `for` and its body.
fn head_of_loop(file: &TestFile<'_>, statement: &Statement) -> Option<Span> {
    let source = file.source();
    let start = statement.span.start;
    match source.syntax.grammar {
        _ if source.at(start) != "for" => None,
        Grammar::Java | Grammar::JavaScript => source.inside(start + 1),
        _ => Some(start + 1..statement.head(source).end),
    }
}

/// The collection over which a statement loops, by `for` or by `forEach`.
pub fn looped_over(file: &TestFile<'_>, statement: &Statement) -> Option<Span> {
    let source = file.source();
    let start = statement.span.start;
    if let Some(head) = head_of_loop(file, statement) {
        let keyword = source.find(head.clone(), &["in", "of", "range", ":"])?;
        return Some(keyword + 1..head.end);
    }
    let dot = source.after(start);
    if source.reads(dot, &[".", "forEach"]) {
        return Some(start..dot);
    }
    let chain = file.whole_chain(&source.without_end(statement))?;
    let link = chain.links.last().filter(|link| link.name == "forEach")?;
    (link.at > start).then(|| start..link.at - 1)
}

/// Whether a collection is written as empty, or is a name that is given such a one and used for nothing else.
fn is_empty(file: &TestFile<'_>, collection: &Span, body: &Span) -> bool {
    let source = file.source();
    let is_written_empty = |span: &Span| {
        let is_a_go_literal = source.syntax.grammar == Grammar::Go && source.at(span.start) == "[";
        let is_cut_to_nothing = span.len() > 4 && source.reads(span.end - 4, &["[", ":", "0", "]"]);
        let is_in_the_table = span.len() < 8 && EMPTY.contains(&file.suite.key(span.clone()).as_str());
        is_in_the_table || is_cut_to_nothing || (is_a_go_literal && source.reads(span.end - 2, &["{", "}"]))
    };
    if collection.len() != 1 || !source.is(collection.start, TokenKind::Word) {
        return is_written_empty(collection);
    }
    let name = source.at(collection.start);
    let assignment = file
        .last_assignment(name, collection.start)
        .filter(|it| body.contains(&it.target.start));
    assignment.is_some_and(|it| is_written_empty(&it.value)) && file.places_of(name, body).len() == 2
}

fn is_an_uncalled_function(file: &TestFile<'_>, statement: &Statement) -> bool {
    let source = file.source();
    let start = statement.span.start;
    let is_unused = |name: &str| name == "_" || file.places_of(name, &source.all()).len() == 1;
    let is_a_member = source.ancestors(statement).next().is_some_and(|outer| {
        let head = outer.head(source);
        source.find(head, &["class", "impl", "trait"]).is_some()
    });
    if is_a_member || source.marks_before(start).start < start {
        return false;
    }
    if let Some(assignment) = file.assignment_of(statement) {
        let is_a_name = assignment.target.len() == 1 && is_unused(source.at(assignment.target.start));
        return is_a_name && is_a_function(file, &assignment.value);
    }
    let keyword = start + usize::from(source.at(start) == "async");
    let is_declared = matches!(source.at(keyword), "def" | "function" | "fn");
    source.at(start) == "lambda" || (is_declared && is_unused(source.at(keyword + 1)))
}

fn is_a_function(file: &TestFile<'_>, value: &Span) -> bool {
    let source = file.source();
    let starts_one = matches!(source.at(value.start), "lambda" | "|" | "||" | "move");
    let is_a_future =
        source.syntax.grammar == Grammar::Rust && source.at(value.start) == "async" && source.before(value.end) == "}";
    starts_one || is_a_future || source.at(source.after(value.start)) == "->" || file.function_at(value).is_some()
}
