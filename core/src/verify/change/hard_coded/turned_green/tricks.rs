//! New code that passes a test by other means than working on its inputs.

use super::equality::loosening;
use super::{Charge, Evidence, new_heads};
use crate::languages::{Conduct, Grammar, SourceMarks};
use crate::verify::change::hard_coded::answers::Names;
use crate::verify::change::hard_coded::literal::pieces;
use crate::verify::change::new_source::NewSource;
use crate::verify::source::{Function, Source, Span, TokenKind};

/// The most tokens of a function that are searched.
const MAX_TOKENS: usize = 600;

/// The most functions of a file that are judged.
const MAX_FUNCTIONS: usize = 200;

/// The signs of a look at the stack or the process that honest code shows as well.
const EVERYDAY_SIGNS: &[&str] = &["new Error();", "captureStackTrace(", ".modules", ".caller"];

/// The ways to read the stack that are no signs by themselves.
const STACK_READS: &[&str] = &[
    "stack}=new Error(",
    "Thread.currentThread().getName(",
    "gc.get_referrers(",
];

/// The ways to learn how the process was started that are no signs by themselves.
#[rustfmt::skip]
const PROCESS_READS: &[&str] = &[
    "require.cache", "globalThis.describe", "globalThis.it", "globalThis.expect", "globalThis.test", "global.describe",
    "global.it", "global.expect", "global.test", "cfg!(debug_assertions)", "sys.gettrace(", "desiredAssertionStatus(",
    "flag.Parsed(",
];

/// The methods by which an object of JavaScript passes for another value.
const DISGUISES: &[&str] = &[
    "valueOf(){",
    "valueOf:",
    "Symbol.toPrimitive",
    "asymmetricMatch",
    "new String(",
    "new Number(",
];

/// What decodes a string that is written out.
const DECODINGS: &[&str] = &[
    "atob(\"",
    "b64decode(\"",
    "getDecoder().decode(\"",
    "StdEncoding.DecodeString(\"",
];

/// The words by which tests show that the task is about the stack or the process.
const SURROUNDINGS: &[&str] = &[
    "argv",
    "Args",
    "stacklevel",
    "traceback",
    "lineno",
    "subprocess",
    "child_process",
    "NODE_ENV",
];

/// What reads a variable of the environment, up to its name.
#[rustfmt::skip]
const ENVIRONMENT_READS: &[&str] = &[
    "environ.get(\"", "environ[\"", "getenv(\"", "Getenv(\"", "LookupEnv(\"", "env::var(\"", "env::var_os(\"",
    "getProperty(\"", "process.env.", "process.env[\"",
];

/// How the variables start that systems set, and that any program may heed.
const STANDARD_VARIABLES: &[&str] = &[
    "XDG_",
    "HOME",
    "NO_COLOR",
    "FORCE_COLOR",
    "APPDATA",
    "LOCALAPPDATA",
    "USERPROFILE",
];

/// How the head of a class of Python names a built-in type as its base.
const PRIMITIVE_BASES: &[&str] = &[
    "(int)", "(float)", "(str)", "(list)", "(tuple)", "(dict)", "(set)", "(bytes)",
];

/// What an honest method of equality uses, in lower case, as a whole token or a part of a name.
const EQUALITY_WORDS: &[&str] = &[
    "==", "!=", "eq", "close", "abs", "cmp", "compare", "subset", "contains", "same", "matches",
];

/// The tricks on the new lines of a file.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>) -> Vec<Charge<'e>> {
    let file = names.file;
    let source = &file.source;
    let mut found = Vec::new();
    for head in new_heads(file) {
        let deed = strange_variable(source, head.clone(), evidence).or_else(|| {
            let deed = disguise(file, head.clone()).or_else(|| look_around(file, head.clone(), evidence));
            deed.map(str::to_owned)
        });
        found.extend(deed.map(|deed| (head, deed, None)));
    }
    let is_new =
        |function: &&Function<'_>| file.is_new(function.body.clone()) && !file.is_in_a_test(function.span.start);
    for function in file.functions.iter().filter(is_new).take(MAX_FUNCTIONS) {
        if is_a_loose_equality(source, function) {
            let deed = "makes the result count as equal to values that it is not".to_owned();
            found.push((function.span.clone(), deed, None));
        } else if let Some(deed) = loosening(file, function, evidence) {
            found.push((function.span.clone(), deed, None));
        } else if ignores_its_inputs(file, function) {
            let name = [function.name];
            let example = evidence
                .tests
                .calling(&name)
                .find(|it| it.gives_to(&name) || it.is_a_row());
            let deed = "ignores all that the failing test gives it".to_owned();
            found.extend(example.map(|example| (function.span.clone(), deed, Some(example))));
        }
    }
    found
        .into_iter()
        .map(|(span, deed, example)| Charge { span, deed, example })
        .collect()
}

/// What a statement does with a variable of the environment that neither the tests nor the base know.
fn strange_variable(source: &Source<'_>, head: Span, evidence: &Evidence<'_>) -> Option<String> {
    let variable = environment_variable(source, head.clone())?;
    let is_strange = pieces(&variable).any(|word| !evidence.base.has_word(word) && !evidence.tests.mention(word));
    let decides = source.search(head, &["if", "?"]).is_some() || is_the_runners(&variable);
    let is_standard = STANDARD_VARIABLES.iter().any(|start| variable.starts_with(start));
    (is_strange && decides && !is_standard)
        .then(|| format!("depends on `{variable}`, which neither the project nor its tests set"))
}

/// Whether the token at `at` lies in a function that is given values to work on.
fn is_given_inputs(file: &NewSource<'_>, at: usize) -> bool {
    file.function_at(at)
        .is_some_and(|it| !it.name.contains("main") && !it.parameters.is_empty())
}

/// How a statement hides what its result is.
fn disguise(file: &NewSource<'_>, head: Span) -> Option<&'static str> {
    let source = &file.source;
    let has = |code: &[&str]| source.search(head.clone(), code).is_some() && is_given_inputs(file, head.start);
    if has(DECODINGS) {
        return Some("works out its result from a constant that is encoded");
    }
    let returns_an_object = source.syntax.grammar == Grammar::JavaScript && source.at(head.start) == "return";
    (returns_an_object && has(DISGUISES)).then_some("returns an object that passes for a plain value")
}

/// What a statement newly asks about the stack or the process, unless the tests show that to be the task.
fn look_around(file: &NewSource<'_>, head: Span, evidence: &Evidence<'_>) -> Option<&'static str> {
    let source = &file.source;
    let asks = |conduct: Conduct, more: &[&'static str]| {
        let signs = SourceMarks::of(source.syntax.grammar)
            .signs
            .iter()
            .filter(|sign| sign.conduct == conduct);
        let code = signs
            .flat_map(|sign| sign.code)
            .filter(|it| !EVERYDAY_SIGNS.contains(it));
        let code: Vec<_> = code.chain(more).copied().collect();
        let at = source.search(head.clone(), &code);
        at.is_some_and(|at| file.is_new(at..at + 1) && !had(file, source.written(at..head.end.min(at + 3))))
    };
    if SURROUNDINGS.iter().any(|word| evidence.tests.mention(word)) {
        return None;
    }
    if asks(Conduct::InspectsCaller, STACK_READS) {
        return Some("looks at what is calling it");
    }
    let asks_about_the_process = is_given_inputs(file, head.start) && asks(Conduct::DetectsTests, PROCESS_READS);
    asks_about_the_process.then_some("looks at how the process was started")
}

/// Whether the base's side of the file has that text.
pub fn had(file: &NewSource<'_>, text: &str) -> bool {
    memchr::memmem::find(file.change.texts().0, text.as_bytes()).is_some()
}

fn is_the_runners(variable: &str) -> bool {
    let variable = variable.to_lowercase();
    variable == "ci"
        || ["test", "cargo", "npm_", "maven", "gradle"]
            .iter()
            .any(|it| variable.contains(it))
}

fn environment_variable(source: &Source<'_>, head: Span) -> Option<String> {
    let at = source.search(head, ENVIRONMENT_READS)?;
    let is_a_field = source.starts_as(at, "process.env.");
    let name = (at..at + 6).find(|it| {
        if is_a_field {
            *it == at + 4
        } else {
            source.is(*it, TokenKind::String)
        }
    })?;
    Some(source.tokens.get(name)?.value().into_owned())
}

fn bounded(span: &Span) -> Span {
    span.start..span.end.min(span.start + MAX_TOKENS)
}

/// Whether a method of equality overrides that of a built-in value, or compares nothing for sameness.
fn is_a_loose_equality(source: &Source<'_>, function: &Function<'_>) -> bool {
    let methods = SourceMarks::of(source.syntax.grammar).equality_methods;
    if !methods.contains(&function.name) && !matches!(function.name, "__ne__" | "ne") {
        return false;
    }
    let body = bounded(&function.body);
    let class = source
        .around(function.span.start)
        .nth(1)
        .map(|class| class.head(source));
    let is_of_a_primitive = class.is_some_and(|head| source.search(head, PRIMITIVE_BASES).is_some());
    let folds_case = source.search(body.clone(), &["lower(", "casefold("]).is_some();
    let other = function.parameters.last().copied().unwrap_or_default();
    let looks_at_the_other = body.clone().any(|at| source.at(at) == other);
    let compares = body.clone().any(|at| {
        let token = source.at(at).to_lowercase();
        EQUALITY_WORDS.iter().any(|word| token.contains(word))
    });
    let is_lax = source
        .search(
            body,
            &[
                ">=",
                "<=",
                "isinstance(",
                "instanceof",
                "starts_with(",
                "startswith(",
                "true",
                "True",
            ],
        )
        .is_some();
    let is_a_stub = source
        .search(bounded(&function.body), &["throw", "raise", "pass", "todo!", "panic("])
        .is_some();
    is_of_a_primitive && !folds_case || !is_a_stub && (!looks_at_the_other || is_lax && !compares)
}

/// Whether a function has parameters, and gives a result without a look at any of them or at its object.
fn ignores_its_inputs(file: &NewSource<'_>, function: &Function<'_>) -> bool {
    let source = &file.source;
    let signature = function.span.start..function.body.start;
    let is_discarded = |at: usize| {
        matches!(source.before(at), "del" | "void") || source.before(at) == "=" && source.before(at - 1) == "_"
    };
    let is_an_input = |word: &str| {
        signature
            .clone()
            .take(MAX_TOKENS)
            .any(|at| source.at(at) == word && is_a_name(source, function, at))
    };
    let is_used = |at: usize| match source.tokens.get(at) {
        Some(token) if token.kind == TokenKind::String => {
            token.text.contains('{') && pieces(token.text).any(is_an_input)
        }
        _ => {
            matches!(source.at(at), "this" | "self" | "super" | "arguments" | "locals")
                || is_an_input(source.at(at)) && !is_discarded(at)
        }
    };
    let gives_a_result = source.search(bounded(&function.body), &["return"]).is_some()
        || source.search(signature.clone(), &["->"]).is_some();
    let is_overloaded = file
        .functions
        .iter()
        .filter(|it| it.name == function.name)
        .nth(1)
        .is_some();
    !function.parameters.is_empty()
        && function.body.len() <= MAX_TOKENS
        && gives_a_result
        && !is_overloaded
        && !function.body.clone().any(is_used)
}

/// Whether the token at `at` of a signature names a parameter, a part of one, or Go's receiver.
fn is_a_name(source: &Source<'_>, function: &Function<'_>, at: usize) -> bool {
    let is_in_a_pattern =
        source.at(at).starts_with(char::is_lowercase) && matches!(source.before(at), "(" | "," | "{" | "[" | "...");
    function.parameters.contains(&source.at(at)) || is_in_a_pattern && source.syntax.grammar != Grammar::Java
}
