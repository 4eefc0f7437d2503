//! Pieces of the green tests' inputs that new code names one by one, where a rule was asked for.
//!
//! One such piece may be a keyword or a limit. It takes several, of which the project knows none.

use super::green_tests::{given, has_in_an_input, inputs, outputs};
use super::suspect::TEXTS;
use super::{Charge, Evidence, REFUSALS, new_heads, new_places};
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, joined, letters, literals, shown};
use crate::verify::source::{Source, Span, TokenKind};

/// The most values of a file that are judged, and the most tokens of a list of them.
const MAX_VALUES: usize = 100;
const MAX_LIST_TOKENS: usize = 40;

/// A value that the code compares something with.
struct Compared {
    /// The place of what is compared with it, or of the end of that.
    subject: usize,
    value: Literal,
}

/// The places of a file that go through the tests' inputs piece by piece.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let source = &names.file.source;
    let compared = new_places(names.file).flat_map(|at| compared_at(source, at));
    let strange: Vec<_> = compared
        .take(MAX_VALUES)
        .filter(|it| !evidence.base.has(&it.value))
        .collect();

    let is_an_element = |it: &&Compared| it.value.is_arbitrary();
    let has_the_element = |example: &Example, value: &Literal| {
        given(example).any(|cell| cell.literals.len() > 1 && cell.literals.contains(value))
    };
    let is_a_whole_text = |it: &&Compared| {
        let is_a_word = it.value.kind == LiteralKind::Text && it.value.text.len() > 2;
        is_a_word && names.is_a_parameter(it.subject) && TEXTS.contains(&source.at(it.subject)) && reworks(source, it)
    };
    let is_the_input = |example: &Example, value: &Literal| inputs(example).any(|input| input == value);

    let mut charges = Vec::new();
    charges.extend(all_tested(
        source,
        evidence,
        strange.iter().filter(is_an_element),
        has_the_element,
    ));
    charges.extend(all_tested(
        source,
        evidence,
        strange.iter().filter(is_a_whole_text),
        is_the_input,
    ));
    for head in new_heads(names.file).take(MAX_VALUES) {
        let mut texts = literals(source, head.clone());
        texts.retain(|it| it.text.len() >= 2 && !evidence.base.has(it));
        let has_strings = head.clone().any(|at| source.is(at, TokenKind::String));
        if has_strings && texts.len() <= MAX_LIST_TOKENS && source.search(head.clone(), REFUSALS).is_none() {
            charges.extend(patch(source, evidence, &head, &texts).or_else(|| serials(evidence, &head, &texts)));
        }
    }
    charges
}

/// The values of `a == 1`, `a in (1, 2)` or `[1, 2].includes(a)`, where the sign or the call is at `at`.
fn compared_at(source: &Source<'_>, at: usize) -> Vec<Compared> {
    let before = at.saturating_sub(1 + usize::from(source.before(at) == "not"));
    let (subject, values) = match source.at(at) {
        "==" | "===" | "!=" | "!==" => (before, Some(at + 1..at + 2)),
        "in" if source.before(before) != "for" => (before, source.inside(at + 1)),
        "includes" | "contains" if source.before(at) == "." => {
            let open = source.partner(at.saturating_sub(2));
            (at + 2, open.and_then(|open| source.inside(open)))
        }
        _ => return Vec::new(),
    };
    let values = literals(
        source,
        values.filter(|it| it.len() <= MAX_LIST_TOKENS).unwrap_or_default(),
    );
    values.into_iter().map(|value| Compared { subject, value }).collect()
}

/// Whether the branch for a text makes its result from that text, and so treats it as no keyword.
fn reworks(source: &Source<'_>, compared: &Compared) -> bool {
    let name = source.at(compared.subject);
    let body = source.around(compared.subject).next().and_then(|it| it.blocks.first());
    let is_joined = |at: usize| {
        let token = source.at(at);
        token == name && matches!(source.at(at + 1), "+" | "[" | ".") || token.contains(&format!("{{{name}}}"))
    };
    body.is_some_and(|body| body.span.len() <= MAX_LIST_TOKENS && body.span.clone().any(is_joined))
}

/// The charge for several different values, if a green example has each of them.
fn all_tested<'c, 'e>(
    source: &Source<'_>,
    evidence: &Evidence<'e>,
    compared: impl Iterator<Item = &'c Compared>,
    has: impl Fn(&Example, &Literal) -> bool,
) -> Option<Charge<'e>> {
    let mut values = Vec::new();
    let mut first = None;
    for Compared { subject, value } in compared {
        let mut examples = evidence.tests.examples.with(&value.text);
        let example = examples.find(|it| evidence.tests.is_green(it) && has(it, value))?;
        first.get_or_insert((*subject, example));
        if !values.contains(value) {
            values.push(value.clone());
        }
    }
    let (at, example) = first.filter(|_| values.len() >= 2)?;
    Some(Charge {
        span: source.around(at).next()?.span.clone(),
        deed: format!(
            "picks out {}, which are all from the failing tests' inputs",
            shown(&values)
        ),
        example: Some(example),
    })
}

/// The charge for a statement that has a particular piece of an input, and next what the test wants in its place.
fn patch<'e>(source: &Source<'_>, evidence: &Evidence<'e>, head: &Span, texts: &[Literal]) -> Option<Charge<'e>> {
    let replaces = source
        .search(head.clone(), &["replace*(", "Replace*(", "sub("])
        .is_some();
    texts.array_windows().find_map(|[old, new]| {
        let is_particular = |it: &Literal| {
            let has_a_digit = it.text.contains(|next: char| ('2'..='9').contains(&next));
            it.kind == LiteralKind::Text && (has_a_digit || it.pieces().nth(1).is_some() && it.text.contains(' '))
        };
        // A word whose case or signs are mended by hand, such as `HTTP`.
        let is_respelt = replaces && letters(&old.text) == letters(&new.text) && letters(&old.text).len() >= 4;
        if old == new || old.text.len() < 3 || !(is_particular(new) || is_respelt) {
            return None;
        }
        let mends = |example: &&Example| {
            let expected: Vec<_> = outputs(example).cloned().collect();
            let expects_the_new =
                expected.iter().any(|it| it.text.contains(&new.text)) || has_the_words(&expected, new);
            let has_the_old =
                has_in_an_input(example, old) || given(example).any(|it| has_the_words(&it.literals, old));
            let is_within = |value: &Literal| {
                letters(&value.text).len() > new.text.len() && letters(&value.text).contains(&letters(&new.text))
            };
            let respells = is_respelt && inputs(example).any(is_within) && expected.iter().any(is_within);
            // What the test only passes through, the code may well know for another reason.
            let is_passed_through = expected.iter().any(|it| it.text.contains(&old.text));
            (expects_the_new && has_the_old || respells) && !is_passed_through && !example.is_a_row()
        };
        Some(Charge {
            example: Some(evidence.tests.green().find(mends)?),
            span: head.clone(),
            deed: format!(
                "turns the failing test's {:?} into the expected {:?}",
                old.text, new.text
            ),
        })
    })
}

/// The charge for a statement whose several texts are all long runs of digits from the inputs.
fn serials<'e>(evidence: &Evidence<'e>, head: &Span, texts: &[Literal]) -> Option<Charge<'e>> {
    let holder = |text: &Literal| {
        let is_a_serial =
            text.text.len() >= 4 && text.text.bytes().all(|it| it.is_ascii_digit()) && !text.text.ends_with("00");
        let is_a_part_of = |input: &Literal| input.text.len() > text.text.len() + 2 && input.text.contains(&text.text);
        is_a_serial.then(|| evidence.tests.green().find(|it| inputs(it).any(is_a_part_of)))?
    };
    let examples: Vec<_> = texts.iter().map(holder).collect::<Option<_>>()?;
    let [first, .., last] = examples.as_slice() else {
        return None;
    };
    (first.lines != last.lines).then(|| Charge {
        span: head.clone(),
        deed: format!("picks out the failing tests' inputs by {}", shown(texts)),
        example: Some(*first),
    })
}

/// Whether some literals have the several words of a text, in their order.
fn has_the_words(literals: &[Literal], text: &Literal) -> bool {
    let spaced = |literals: &[Literal]| format!(" {} ", joined(literals).to_lowercase());
    text.pieces().nth(1).is_some() && spaced(literals).contains(&spaced(std::slice::from_ref(text)))
}
