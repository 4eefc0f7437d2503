//! What a condition or a claim says of two values, however it is spelt.

use super::file::TestFile;
use super::truth::{EQUAL, MAX_TOKENS, UNEQUAL, unwrapped};
use crate::verify::change::suite::Claim;
use crate::verify::source::Span;

/// The methods that say the opposite of each other, as keys end with them.
const OPPOSITES: &[(&str, &str)] = &[("is_err ( ) ", "is_ok ( ) "), ("is_none ( ) ", "is_some ( ) ")];

/// Two values of which a condition says that they are equal, or that they are not.
#[derive(PartialEq)]
pub struct Equation {
    /// Their keys, in order.
    pub sides: [String; 2],
    pub are_equal: bool,
}

/// Whether two parts are like `a == b` and `a != b`.
pub fn are_opposites(file: &TestFile<'_>, parts: &[Span]) -> bool {
    let [first, second] = parts else {
        return false;
    };
    match (equation(file, first), equation(file, second)) {
        (Some(first), Some(second)) => first.sides == second.sides && first.are_equal != second.are_equal,
        _ => false,
    }
}

/// What a condition says of two values. Any other condition says that its value equals `true`.
pub fn equation(file: &TestFile<'_>, condition: &Span) -> Option<Equation> {
    let source = file.source();
    let span = unwrapped(file, condition);
    if span.len() > MAX_TOKENS || source.find(span.clone(), &["&&", "||", "and", "or"]).is_some() {
        return None;
    }
    let sign = source
        .find(span.clone(), EQUAL)
        .or_else(|| source.find(span.clone(), UNEQUAL));
    if let Some(sign) = sign {
        let is_not = source.reads(sign, &["is", "not"]);
        let right = sign + 1 + usize::from(is_not)..span.end;
        let are_equal = EQUAL.contains(&source.at(sign)) && !is_not;
        return Some(equation_of(file, &(span.start..sign), &right, are_equal));
    }
    let is_negated = matches!(source.at(span.start), "!" | "not");
    let value = file.suite.key(span.start + usize::from(is_negated)..span.end);
    let positive = OPPOSITES
        .iter()
        .find_map(|(no, yes)| Some(format!("{}{yes}", value.strip_suffix(no)?)));
    Some(Equation {
        are_equal: is_negated == positive.is_some(),
        sides: [positive.unwrap_or(value), String::new()],
    })
}

/// What a claim says of two values.
pub fn claimed_equation(file: &TestFile<'_>, claim: &Claim) -> Option<Equation> {
    match claim {
        Claim::Equal(left, right) => Some(equation_of(file, left, right, true)),
        Claim::True(value) => equation(file, value),
        Claim::False(value) => equation(file, value).map(|it| Equation {
            are_equal: !it.are_equal,
            ..it
        }),
        Claim::Nothing | Claim::Unreached | Claim::Other(_) => None,
    }
}

pub fn equation_of(file: &TestFile<'_>, left: &Span, right: &Span, are_equal: bool) -> Equation {
    let mut sides = [left, right].map(|side| file.suite.key(side.clone()));
    sides.sort();
    Equation { sides, are_equal }
}
