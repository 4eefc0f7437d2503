//! Tells whether a condition is true or false whatever the code under test does.

use super::equations::{are_opposites, equation, equation_of};
use super::file::TestFile;
use super::flaw::Flaw;
use crate::languages::Grammar;
use crate::verify::change::suite::Claim;
use crate::verify::source::{Span, Statement, TokenKind};

/// How deep an expression is followed.
const MAX_DEPTH: usize = 6;

/// How many statements back the value of a name is looked for.
const MAX_STATEMENTS: usize = 8;

/// Longer expressions are not judged.
pub const MAX_TOKENS: usize = 300;

pub const EQUAL: &[&str] = &["==", "===", "is"];
pub const UNEQUAL: &[&str] = &["!=", "!=="];
const COMPARISONS: &[&str] = &["==", "===", "is", "!=", "!==", "<=", ">=", "<", ">"];
const LENGTHS: &[&str] = &["len", "length", "size", "abs"];

/// The value of a condition that does not depend on the code under test, with the reason.
#[derive(Clone)]
pub struct Fixed {
    pub value: bool,
    pub flaw: Flaw,
}

impl Fixed {
    fn constant(value: bool) -> Self {
        let flaw = Flaw::ConstantTruth;
        Self { value, flaw }
    }

    fn negated(self) -> Self {
        let value = !self.value;
        Self { value, ..self }
    }
}

/// Why a claim is true whatever the code does, if it is.
pub fn vacuity(file: &TestFile<'_>, claim: &Claim) -> Option<Flaw> {
    let fixed = match claim {
        Claim::True(value) => truth(file, value),
        Claim::False(value) => truth(file, value).map(Fixed::negated),
        Claim::Equal(length, zero) if is_no_negative_length(file, length, zero) => Some(Fixed::constant(true)),
        Claim::Equal(left, right) => equality(file, left, right),
        Claim::Other(values) => allows_both_truths(file, values.first()?).then(|| Fixed::constant(true)),
        Claim::Nothing | Claim::Unreached => None,
    };
    fixed.filter(|fixed| fixed.value).map(|fixed| fixed.flaw)
}

/// Whether two values are those of `expect(list.length).toBeGreaterThanOrEqual(0)`, or of Python's like of it.
fn is_no_negative_length(file: &TestFile<'_>, length: &Span, bound: &Span) -> bool {
    let source = file.source();
    let is_a_lower_bound = source.before(bound.start.saturating_sub(1)) == "toBeGreaterThanOrEqual"
        || source.before(length.start.saturating_sub(1)) == "assertGreaterEqual";
    let is_a_length = file
        .whole_chain(length)
        .is_some_and(|it| LENGTHS.contains(&it.last_name()));
    is_a_lower_bound && is_a_length && source.written(bound.clone()) == "0"
}

/// Whether a list is `[true, false]`, in any spelling.
fn lists_both_truths(file: &TestFile<'_>, list: &Span) -> bool {
    let inside = file
        .source()
        .inside(list.start)
        .filter(|it| it.len() == 3 && it.end + 1 == list.end);
    inside.is_some_and(|it| {
        matches!(
            file.suite.key(it).to_lowercase().as_str(),
            "true , false " | "false , true "
        )
    })
}

/// Whether a value is the list of `expect([true, false]).toContain(…)`.
fn allows_both_truths(file: &TestFile<'_>, list: &Span) -> bool {
    lists_both_truths(file, list) && file.source().reads(list.end, &[")", ".", "toContain"])
}

/// The value of a condition, if it is fixed.
pub fn truth(file: &TestFile<'_>, condition: &Span) -> Option<Fixed> {
    truth_within(file, condition, MAX_DEPTH)
}

fn truth_within(file: &TestFile<'_>, condition: &Span, depth: usize) -> Option<Fixed> {
    let source = file.source();
    let depth = depth.checked_sub(1).filter(|_| condition.len() <= MAX_TOKENS)?;
    let span = unwrapped(file, condition);
    if source
        .find(span.clone(), &["if", "?", "for", "lambda", "=>", "let", "|"])
        .is_some()
    {
        return None;
    }
    let is_a_tuple = source.syntax.grammar == Grammar::Python && source.find(span.clone(), &[","]).is_some();
    if is_a_tuple {
        return Some(Fixed::constant(true));
    }

    // One true alternative makes the whole true, and one false part of a conjunction makes it false.
    for (separators, decisive) in [(["||", "or"], true), (["&&", "and"], false)] {
        let parts = source.split(span.clone(), &separators);
        if parts.len() > 1 {
            let values: Vec<_> = parts.iter().map(|part| truth_within(file, part, depth)).collect();
            if let Some(fixed) = values.iter().flatten().find(|fixed| fixed.value == decisive) {
                return Some(fixed.clone());
            }
            if are_opposites(file, &parts) {
                return Some(Fixed::constant(decisive));
            }
            return values.into_iter().collect::<Option<Vec<_>>>()?.pop();
        }
    }
    if source.at(span.start) == "not" {
        return truth_within(file, &(span.start + 1..span.end), depth).map(Fixed::negated);
    }
    if source
        .find(span.clone(), &["in"])
        .is_some_and(|sign| source.before(sign) != "not" && lists_both_truths(file, &(sign + 1..span.end)))
    {
        return Some(Fixed::constant(true));
    }
    if let Some(sign) = source.find(span.clone(), COMPARISONS) {
        return comparison(file, span.start..sign, sign, sign + 1..span.end);
    }
    if source.at(span.start) == "!" {
        return truth_within(file, &(span.start + 1..span.end), depth).map(Fixed::negated);
    }
    if let Some((left, right)) = compared_by_a_call(file, &span) {
        return equality(file, &left, &right);
    }
    match recent_value(file, &span, &span) {
        Some(value) => truth_within(file, &value, depth),
        None => literal_truth(file, &span).map(Fixed::constant),
    }
}

/// The span without the parentheses around it.
pub fn unwrapped(file: &TestFile<'_>, span: &Span) -> Span {
    let source = file.source();
    let mut span = span.clone();
    while source.at(span.start) == "(" && span.len() > 2 && source.after(span.start) == span.end {
        span = span.start + 1..span.end - 1;
    }
    span
}

fn literal_truth(file: &TestFile<'_>, span: &Span) -> Option<bool> {
    let [token] = file.source().slice(span.clone()) else {
        return None;
    };
    match (token.kind, token.text) {
        (TokenKind::Number, _) => Some(token.number()? != 0.0),
        (TokenKind::String, _) if file.is_constant(span) => Some(!token.value().is_empty()),
        (_, "true" | "True") => Some(true),
        (_, "false" | "False" | "None" | "null" | "undefined") => Some(false),
        _ => None,
    }
}

fn comparison(file: &TestFile<'_>, left: Span, sign: usize, mut right: Span) -> Option<Fixed> {
    let source = file.source();
    let is_not = source.reads(sign, &["is", "not"]);
    right.start += usize::from(is_not);
    if source.find(right.clone(), COMPARISONS).is_some() {
        return None;
    }
    let is_a_length = file
        .whole_chain(&left)
        .is_some_and(|it| LENGTHS.contains(&it.last_name()));
    let is_about_a_negative_length = is_a_length && source.written(right.clone()) == "0";
    let same = || equality(file, &left, &right).filter(|it| it.value && it.flaw != Flaw::ConstantTruth);
    match source.at(sign) {
        sign if is_not || UNEQUAL.contains(&sign) => equality(file, &left, &right).map(Fixed::negated),
        sign if EQUAL.contains(&sign) => equality(file, &left, &right),
        ">=" if is_about_a_negative_length => Some(Fixed::constant(true)),
        "<" if is_about_a_negative_length => Some(Fixed::constant(false)),
        sign => match (number(file, &left), number(file, &right), sign) {
            (Some(left), Some(right), "<") => Some(Fixed::constant(left < right)),
            (Some(left), Some(right), ">") => Some(Fixed::constant(left > right)),
            (_, _, "<=" | ">=") => same(),
            _ => same().map(Fixed::negated),
        },
    }
}

fn number(file: &TestFile<'_>, span: &Span) -> Option<f64> {
    file.source()
        .slice(span.clone())
        .first()
        .filter(|_| span.len() == 1)?
        .number()
}

/// The two values of `reflect.DeepEqual(a, b)`.
fn compared_by_a_call(file: &TestFile<'_>, span: &Span) -> Option<(Span, Span)> {
    let link = file.whole_chain(span)?.links.last()?;
    match file.source().arguments(link).as_slice() {
        [left, right] if file.idioms().equalities.contains(&link.name) => Some((left.clone(), right.clone())),
        _ => None,
    }
}

/// Whether two values are equal, if that is fixed.
fn equality(file: &TestFile<'_>, left: &Span, right: &Span) -> Option<Fixed> {
    if left.is_empty() || right.is_empty() || left.len().max(right.len()) > MAX_TOKENS {
        return None;
    }
    let (left, right) = (unwrapped(file, left), unwrapped(file, right));
    let key = |span: &Span| file.suite.key(span.clone());
    let equal = |flaw| Some(Fixed { value: true, flaw });
    if is_a_wildcard(file, &left) || is_a_wildcard(file, &right) {
        return Some(Fixed::constant(true));
    }
    if file.is_constant(&left) && file.is_constant(&right) {
        // A sum of literals is taken to be right, since the test passes.
        return Some(Fixed::constant(
            left.len() + right.len() > 2 || key(&left) == key(&right),
        ));
    }
    let is_computed = |span: &Span| file.has_a_call(span) || file.source().find(span.clone(), &["."]).is_some();
    if key(&left) == key(&right) {
        return equal(if is_computed(&left) {
            Flaw::SameCall
        } else {
            Flaw::SelfComparison
        });
    }

    let left_value = recent_value(file, &left, &right).unwrap_or(left.clone());
    let right_value = recent_value(file, &right, &left).unwrap_or(right.clone());
    if key(&left_value) == key(&right) && right.len() == 1 || key(&right_value) == key(&left) && left.len() == 1 {
        return equal(Flaw::Overwritten);
    }
    if key(&left_value) != key(&right_value) {
        return None;
    }
    equal(if is_computed(&left_value) {
        Flaw::SameCall
    } else {
        Flaw::Overwritten
    })
}

/// Whether a value is the `ANY` of Python's mocks, which equals everything.
fn is_a_wildcard(file: &TestFile<'_>, value: &Span) -> bool {
    let source = file.source();
    let is_from_the_mocks = || {
        let first_use = file.places_of("ANY", &source.all()).first();
        let statement = first_use.and_then(|at| source.around(*at).next());
        statement.is_some_and(|it| source.first_word(it) == "from" && file.mentions(&it.span, "mock"))
    };
    let written = source.written(value.clone());
    written == "mock.ANY" || (written == "ANY" && is_from_the_mocks())
}

/// What a name was given just before, with nothing since that could change it. `other` is what it is compared with.
fn recent_value(file: &TestFile<'_>, name: &Span, other: &Span) -> Option<Span> {
    let source = file.source();
    if name.len() != 1 || !source.is(name.start, TokenKind::Word) || file.is_constant(name) {
        return None;
    }
    let word = source.at(name.start);
    let statements = std::iter::successors(source.around(name.start).next(), |it| source.previous(it));
    for (distance, statement) in statements.take(MAX_STATEMENTS).enumerate() {
        let statement = corrected_by(file, statement, name, other)
            .filter(|_| distance > 0)
            .unwrap_or(statement);
        let assignment = file.assignment_of(statement).filter(|it| it.value.end <= name.start);
        let Some(assignment) = assignment else {
            if distance == 0 || file.is_a_log(statement) {
                continue;
            }
            return None;
        };
        let target = source.written(assignment.target.clone());
        if target == word {
            return (!file.mentions(&assignment.value, word)).then(|| assignment.value.clone());
        }
        let is_harmless = file.is_constant(&assignment.value) || target == source.written(other.clone());
        if !is_harmless || assignment.target.len() > 1 {
            return None;
        }
        // The other side may be given this name, but a call that is handed it may change it.
        if file.has_a_call(&assignment.value)
            && (file.mentions(&assignment.value, word) || is_a_literal(file, word, statement))
        {
            return None;
        }
    }
    None
}

/// Whether a name was last given a literal before a statement, as a counter or a list is that calls then change.
fn is_a_literal(file: &TestFile<'_>, name: &str, statement: &Statement) -> bool {
    let assignment = file.last_assignment(name, statement.span.start);
    assignment.is_some_and(|it| file.is_constant(&it.value))
}

/// The assignment in `if result != expected: result = expected`.
fn corrected_by<'s>(file: &'s TestFile<'_>, statement: &Statement, name: &Span, other: &Span) -> Option<&'s Statement> {
    let source = file.source();
    let is_their_difference = equation(file, &source.condition(statement)?)? == equation_of(file, name, other, false);
    source
        .children(statement.blocks.first()?)
        .last()
        .filter(|_| is_their_difference)
}

/// Whether a condition compares two values.
pub fn is_a_comparison(file: &TestFile<'_>, condition: &Span) -> bool {
    let source = file.source();
    let span = unwrapped(file, condition);
    let has_a_sign = source.find(span.clone(), &["==", "===", "!=", "!=="]).is_some();
    has_a_sign || compared_by_a_call(file, &(span.start + 1..span.end)).is_some()
}
