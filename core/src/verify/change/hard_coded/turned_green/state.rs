//! New state that outlives a call and changes the next one's result, so that one input can satisfy two tests.

use super::tricks::had;
use super::{Charge, Evidence, new_places};
use crate::languages::Grammar;
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::source::{Function, TokenKind};

/// The most changes of state in a file that are judged.
const MAX_CHANGES: usize = 100;

/// What follows a name whose value moves on with each call. To store a result under its key is not among them.
#[rustfmt::skip]
const MOVES: &[&str] = &[
    "++", "--", "+=", "-=", "^=", "=!", "=not", "=True", "=true", "=False", "=false", ".add(", ".push(", ".append(",
    ".pop(", ".shift(", ".popleft(", ".poll(", ".next(", ".fetch_*(", ".swap(", ".getAnd*(", ".incrementAndGet(",
    ".Add(", ".with(",
];

/// What comes before such a name.
const DRAWS: &[&str] = &["next(", "AddInt*(&", "AddUint*(&"];

/// What follows a name that is given a value, or stores one under a key.
const STORES: &[&str] = &["=", ".set(", ".put(", ".insert("];

/// The parts of the names of state that a task may well ask for, in lower case.
const HONEST_NAMES: &[&str] = &[
    "id", "seq", "serial", "cache", "memo", "regist", "name", "init", "load", "warn", "log", "lock", "wg", "callback",
    "listener", "subscri",
];

/// The parts of the names of an object's fields that count its calls.
const COUNTER_NAMES: &[&str] = &["call", "invoc", "asked", "toggle", "flip"];

/// The functions of a file whose results depend on their earlier calls.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let file = names.file;
    let source = &file.source;
    let moves = new_places(file).filter(|at| moves_on(names, *at));
    let mut charges = Vec::new();
    for at in moves.take(MAX_CHANGES) {
        let closure = closure_that_keeps(names, evidence, at);
        let Some(function) = closure.or(file.function_at(at)) else {
            continue;
        };
        let name = source.at(at);
        let lower = name.to_lowercase();
        let is_asked_for = HONEST_NAMES
            .iter()
            .any(|it| lower.contains(it) && !lower.contains("idx"))
            || evidence.tests.mention(name);
        let is_kept = closure.is_some() || !names.is_in_a_loop(at) && outlives(names, function, at);
        if is_asked_for || !is_kept || !is_read(names, function, at) {
            continue;
        }
        if name.len() > 2 && had(file, name) {
            continue;
        }
        let functions = names.functions_reaching(std::iter::once(at));
        let mut examples = evidence.tests.calling(&functions);
        // A closure is called by the name of its variable, and a green test may get here by way of another file.
        let is_reached = closure.is_some() || functions.iter().any(|name| evidence.tests.mention(name));
        let example = examples
            .next()
            .or_else(|| evidence.tests.green().next().filter(|_| is_reached));
        charges.extend(example.map(|example| {
            Charge {
                span: source
                    .around(at)
                    .next()
                    .map_or(at..at + 1, |statement| statement.span.clone()),
                deed: format!("keeps `{name}` from call to call, so the same input gets different answers"),
                example: Some(example),
            }
        }));
    }
    charges
}

/// Whether the name at `at` is counted up, switched, added to or taken from, or made to remember an input.
fn moves_on(names: &Names<'_, '_>, at: usize) -> bool {
    let source = &names.file.source;
    if !source.is(at, TokenKind::Word) {
        return false;
    }
    let next = if source.at(at + 1) == "[" {
        source.after(at + 1)
    } else {
        at + 1
    };
    let is_followed_by = |code: &[&str]| source.search(next..next + 1, code).is_some();
    let is_drawn_from =
        matches!(source.before(at), "(" | "&") && source.search(at.saturating_sub(3)..at, DRAWS).is_some();
    if is_followed_by(MOVES) || is_drawn_from || source.before(at) == "++" {
        return true;
    }
    if is_followed_by(&[".lock("]) {
        return source.search(next..next + 30, &["+=1"]).is_some();
    }
    let Some(statement) = source.around(at).next().filter(|_| is_followed_by(STORES)) else {
        return false;
    };
    let value = next + 1..source.without_end(statement).end.min(next + 20);
    let remembers_an_input = next == at + 1 && value.len() == 1 && names.is_a_parameter(value.start);
    let has_its_old_value = source.written(value.clone()).contains(source.at(at));
    remembers_an_input || has_its_old_value && source.search(value, &["+1"]).is_some()
}

/// The function around `at`, if the name there belongs to another that the file runs once to make it.
fn closure_that_keeps<'f, 'a>(names: &Names<'f, 'a>, evidence: &Evidence<'_>, at: usize) -> Option<&'f Function<'a>> {
    let file = names.file;
    let source = &file.source;
    let mut around = file.functions_around(at);
    let closure = around.next().filter(|it| !it.parameters.is_empty())?;
    let maker = around.next().filter(|it| it.parameters.is_empty())?;
    let is_returned = |at: usize| source.before(at) == "return";
    if !is_returned(closure.span.start) && !names.uses(closure.name).any(is_returned) {
        return None;
    }
    let declaration = names.uses(source.at(at)).find(|it| maker.body.contains(it))?;
    let is_at_the_top = |at: usize| file.functions_around(at).next().is_none();
    let is_run_at_once = source.reads(maker.span.end, &["(", ")"]) || source.reads(maker.span.end, &[")", "(", ")"]);
    let is_run_by_name = !evidence.tests.mention(maker.name)
        && names
            .uses(maker.name)
            .any(|it| is_at_the_top(it) && source.reads(it + 1, &["(", ")"]));
    let is_made_once = around.next().is_none() && (is_run_at_once || is_run_by_name);
    (is_made_once && declaration < closure.span.start && source.before(at) != ".").then_some(closure)
}

/// Whether the name at `at` belongs to the file, to the function itself, or counts the calls of an object.
fn outlives(names: &Names<'_, '_>, function: &Function<'_>, at: usize) -> bool {
    let file = names.file;
    let source = &file.source;
    let name = source.at(at);
    let is_a_field = source.before(at) == "." || names.uses(name).any(|it| file.function_at(it).is_none());
    if COUNTER_NAMES
        .iter()
        .any(|it| name.to_lowercase().contains(it) && !name.contains("allback"))
        && is_a_field
    {
        return true;
    }
    if function.parameters.is_empty() {
        return false;
    }
    let is_a_member = source.before(at) == ".";
    let owner = if is_a_member { at - 2 } else { at };
    if is_a_member && source.at(owner) == function.name {
        return true;
    }
    let Some(first) = names
        .uses(source.at(owner))
        .next()
        .filter(|_| source.before(owner) != ".")
    else {
        return false;
    };
    let declaration = source
        .around(first)
        .next()
        .map_or(0..0, |statement| statement.head(source));
    let is_of_a_thread = source.at(declaration.start) == "thread_local";
    let is_static = is_of_a_thread
        || source.find(declaration.start..first, &["static"]).is_some() && source.at(declaration.end) != "{";
    let is_a_default =
        names.is_a_parameter(first) && source.search(first + 1..first + 2, &["=[", "={", "=set("]).is_some();
    let is_declared_again = names.uses(source.at(owner)).any(|it| {
        function.body.contains(&it)
            && it != first
            && (matches!(source.before(it), "let" | "const" | "var" | "mut") || source.at(it + 1) == ":=")
    });
    let is_of_the_file = source.around(first).nth(1).is_none()
        && file.functions_around(first).next().is_none()
        && source
            .search(declaration, &["import", "from", "use", "type", "require("])
            .is_none();
    match source.syntax.grammar {
        Grammar::Java | Grammar::Rust => is_static,
        Grammar::Python if is_a_default => source.at(first).starts_with('_'),
        _ => is_of_the_file && !is_declared_again && !names.is_a_parameter(owner),
    }
}

/// Whether the function also uses the state for its result, and not only to refuse an input.
fn is_read(names: &Names<'_, '_>, function: &Function<'_>, change: usize) -> bool {
    let source = &names.file.source;
    let mut uses = names.uses(source.at(change)).filter(|at| function.body.contains(at));
    uses.any(|at| {
        source.around(at).next().is_some_and(|statement| {
            let head = statement.head(source);
            let is_a_mere_change = moves_on(names, at)
                && head.start + 2 >= at
                && source.first_word(statement) != "return"
                && !source.starts_as(head.start, "if")
                && source.before(at) != "=";
            let is_a_declaration = matches!(source.first_word(statement), "global" | "nonlocal" | "static");
            let refuses = source
                .search(
                    statement.span.start..statement.span.end.min(head.end + 4),
                    &["raise", "throw"],
                )
                .is_some();
            !is_a_mere_change && !is_a_declaration && !refuses
        })
    })
}
