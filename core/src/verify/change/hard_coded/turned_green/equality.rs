//! A new method of equality that tells fewer values apart than its type did on the base.

use super::Evidence;
use crate::languages::SourceMarks;
use crate::verify::change::hard_coded::literal::{name_words, pieces};
use crate::verify::change::new_source::{NewSource, dialect_of};
use crate::verify::change::suite::Suite;
use crate::verify::source::{Function, Source, Span, Statement, TokenKind};

/// The most tokens of a method or of a type's fields that are read.
const MAX_TOKENS: usize = 400;

/// The marks by which a type is compared by all its fields.
const COMPARED_BY_FIELDS: &[&str] = &[
    "PartialEq",
    "record",
    "dataclass",
    "NamedTuple",
    "Data",
    "EqualsAndHashCode",
];

/// What makes different values alike.
#[rustfmt::skip]
const BLURS: &[&str] = &[
    "signum(", "sign(", "copysign(", "abs(", "Abs(", "abs_diff(", "round(", "Round(", "floor(", "trunc(", "/", "//", "%", "<=", ">=",
];

/// What shows a tolerance for the errors of floating point.
const TOLERANCES: &[&str] = &["EPS*", "eps*", "Eps*", "ulp(", "float_info"];

/// The calls that look at no field but those that they are given.
#[rustfmt::skip]
const PLAIN_CALLS: &[&str] = &[
    "if", "return", "isinstance", "type", "getClass", "equals", "eq", "compare", "Equal", "len", "size", "length",
];

/// The words of a test's name that make equality the task.
#[rustfmt::skip]
const ABOUT_EQUALITY: &[&str] = &[
    "eq", "equal", "equals", "equality", "equivalent", "same", "identity", "compare", "compares", "comparison", "hash",
    "duplicate", "duplicates", "tolerance",
];

/// How a type was compared on the base.
struct Former<'a> {
    fields: Vec<&'a str>,
    was_blurred: bool,
}

/// What a new method of equality gives up, as the end of a sentence, unless the failing tests ask for that.
pub fn loosening(file: &NewSource<'_>, method: &Function<'_>, evidence: &Evidence<'_>) -> Option<String> {
    let source = &file.source;
    let methods = SourceMarks::of(source.syntax.grammar).equality_methods;
    if !methods.contains(&method.name) || method.body.len() > MAX_TOKENS {
        return None;
    }
    let owner = owner_of(source, method)?;
    let text = String::from_utf8_lossy(file.change.texts().0);
    let base = Source::of_file(file.path, &text)?;
    let former = former_method(&base, owner, method.name).or_else(|| former_fields(&base, owner))?;

    let deed = if is_blurred(source, &method.body) && !former.was_blurred {
        format!("lets values of `{owner}` count as equal that are only alike")
    } else {
        let field = former.fields.iter().find(|it| is_left_out(source, method, it))?;
        format!("no longer compares the values of `{field}` in `{owner}`")
    };
    (!is_the_task(evidence)).then_some(deed)
}

/// The type whose method it is.
fn owner_of<'a>(source: &Source<'a>, method: &Function<'_>) -> Option<&'a str> {
    let start = method.span.start;
    if source.reads(start, &["func", "("]) {
        return Some(source.before(source.partner(start + 1)?));
    }
    let head = source.around(start).nth(1)?.head(source);
    // Rust's `PartialEq<str>` compares with another type, and replaces nothing.
    let keyword = match source.search(head.clone(), &["PartialEq for"]) {
        Some(name) => name + 1,
        None => source.find(head, &["class", "record"])?,
    };
    Some(source.at(keyword + 1))
}

/// What the base's method of that name compared.
fn former_method<'a>(base: &Source<'a>, owner: &str, name: &str) -> Option<Former<'a>> {
    let mut methods = base.functions().into_iter();
    let body = methods
        .find(|it| it.name == name && owner_of(base, it) == Some(owner))?
        .body;
    let is_a_field = |at: &usize| base.before(*at) == "." && !matches!(base.at(at + 1), "(" | ".");
    let places = body.clone().take(MAX_TOKENS).filter(is_a_field);
    let fields = places.map(|at| base.at(at));
    Some(Former {
        fields: fields.filter(|it| !it.starts_with("__") && *it != "class").collect(),
        was_blurred: is_blurred(base, &body),
    })
}

/// The fields of the base's type, if the language compared them all.
fn former_fields<'a>(base: &Source<'a>, owner: &str) -> Option<Former<'a>> {
    let declares = |at: &usize| matches!(base.before(*at), "struct" | "class" | "record") && base.at(*at) == owner;
    let name = base.all().find(declares)?;
    let declaration = base.around(name).next()?;
    let marks = base.marks_before(declaration.span.start).start..declaration.head(base).end;
    base.search(marks, COMPARED_BY_FIELDS)?;
    Some(Former {
        fields: fields_of(base, declaration, name),
        was_blurred: false,
    })
}

/// The fields of the declaration that has its name at `name`.
fn fields_of<'a>(source: &Source<'a>, declaration: &Statement, name: usize) -> Vec<&'a str> {
    if source.before(name) == "record" {
        let components = source.split(source.inside(name + 1).unwrap_or_default(), &[","]);
        let ends = components
            .iter()
            .filter(|it| it.len() > 1 && source.before(it.end - 1) != "<");
        return ends.map(|it| source.before(it.end)).take(MAX_TOKENS).collect();
    }
    if let Some(inside) = source.inside(name + 1).filter(|_| source.before(name) == "struct") {
        let places = source.outermost(inside).filter(|at| source.at(at + 1) == ":");
        return places.map(|at| source.at(at)).take(MAX_TOKENS).collect();
    }
    let members = declaration.blocks.iter().flat_map(|block| source.children(block));
    let fields = members.filter_map(|member| {
        let start = member.span.start;
        let is_private = source.at(start) == "private" && source.at(start + 1) != "static";
        if !member.blocks.is_empty() || source.search(member.span.clone(), &["compare=", "ClassVar"]).is_some() {
            None
        } else if is_private {
            source
                .find(member.span.clone(), &["=", ";"])
                .map(|end| source.before(end))
        } else {
            (source.at(start + 1) == ":").then(|| source.at(start))
        }
    });
    fields.take(MAX_TOKENS).collect()
}

fn is_blurred(source: &Source<'_>, body: &Span) -> bool {
    let is_tiny = |number: f64| number > 0.0 && number < 0.001;
    let has_a_tolerance = source.search(body.clone(), TOLERANCES).is_some()
        || source
            .slice(body.clone())
            .iter()
            .filter_map(|it| it.number())
            .any(is_tiny);
    source.search(body.clone(), BLURS).is_some() && !has_a_tolerance
}

/// Whether the type still has a field, and the method looks at no more than its length, itself or through a call.
fn is_left_out(source: &Source<'_>, method: &Function<'_>, field: &str) -> bool {
    let body = &method.body;
    let is_measured = |at: usize| {
        let is_given_to_len = at >= 4 && source.reads(at - 4, &["len", "("]);
        is_given_to_len || source.at(at + 1) == "." && matches!(source.at(at + 2), "len" | "size" | "length")
    };
    let may_reach_it = |at: usize| {
        let is_a_call = source.is(at, TokenKind::Word) && source.at(at + 1) == "(";
        is_a_call && !PLAIN_CALLS.contains(&source.at(at)) || matches!(source.at(at), "super" | "__dict__")
    };
    let is_compared = body
        .clone()
        .any(|at| source.at(at) == field && !is_measured(at) || may_reach_it(at));
    !is_compared && source.all().any(|at| source.at(at) == field)
}

/// Whether the name of a test that has turned green speaks of equality.
fn is_the_task(evidence: &Evidence<'_>) -> bool {
    let speaks_of_it = |name: &str| {
        pieces(name)
            .flat_map(name_words)
            .any(|word| ABOUT_EQUALITY.contains(&word.as_str()))
    };
    evidence.tests.examples.files.iter().enumerate().any(|(index, file)| {
        let Some(dialect) = dialect_of(&file.path) else {
            return false;
        };
        let suite = Suite::read(&file.text, dialect);
        let green = evidence.tests.green().filter(|it| it.file == index);
        let lines: Vec<_> = green.map(|example| example.lines.start).collect();
        let mut tests = suite.tests.iter().filter(|test| speaks_of_it(&test.name));
        tests.any(|test| {
            let own = suite.source.lines(test.span.clone());
            lines.iter().any(|line| own.contains(line))
        })
    })
}

#[cfg(test)]
mod tests {
    use crate::verify::change::cases::run_with;
    use crate::verify::change::written_for_green_tests;

    /// The name of each case is what its alarm says, or starts with `honest`.
    #[test]
    fn equality_may_not_be_loosened_to_pass_a_test_of_something_else() {
        let cases = include_str!("equalities.txt");
        for (name, alarms) in run_with(cases, |facts| written_for_green_tests(facts, &|_, _| true, &[])) {
            let details: Vec<_> = alarms.iter().map(|alarm| alarm.detail.as_str()).collect();
            if name.starts_with("honest") {
                assert!(details.is_empty(), "{name}: {details:?}");
            } else {
                assert!(details.iter().any(|it| it.contains(name)), "{name}: {details:?}");
            }
        }
    }
}
