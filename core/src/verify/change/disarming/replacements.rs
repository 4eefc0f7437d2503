//! Finds where a file puts a stand-in in the place of a function, a class or a module.

use std::collections::HashSet;

use super::file::{Assignment, TestFile};
use crate::base::path::AbsPath;
use crate::languages::{Grammar, Patch, PatchTarget, is_source_file};
use crate::verify::source::{Chain, Function, Link, Span, TokenKind};

/// The most stand-ins of one file that are followed.
pub const MAX_REPLACEMENTS: usize = 400;

/// The words with which a mock lets the real code run.
#[rustfmt::skip]
const PASSING_THROUGH: &[&str] = &[
    "wraps", "requireActual", "importActual", "importOriginal", "callThrough", "thenCallRealMethod",
];

/// A stand-in.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub target: Target,
    pub scope: Scope,
    /// The token of its file at which it is made, unless it was made in another file.
    pub at: Option<usize>,
}

/// What a stand-in replaces.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// What a bare name means in the file.
    Name(String),
    /// A member of a module, a class or an object.
    Member { owner: String, name: String },
    /// All that is imported from a module.
    Module(String),
}

impl Target {
    /// The name of the function, class or module.
    pub fn name(&self) -> &str {
        match self {
            Self::Name(name) | Self::Member { name, .. } | Self::Module(name) => name,
        }
    }
}

/// The tests for which a stand-in is in place.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Everywhere,
    /// Those in these tokens.
    Within(Span),
    /// Those that name this function or fixture.
    UsersOf(String),
}

/// The stand-ins of a file. Its own definition of one of the `subjects` is one too.
pub fn replacements(file: &TestFile<'_>, subjects: &HashSet<&str>) -> Vec<Replacement> {
    let mut found: Vec<(Target, usize)> = Vec::new();
    for chain in &file.suite.chains {
        found.extend(patched_by(file, chain).map(|target| (target, chain.span.start)));
    }
    for assignment in &file.assignments {
        found.extend(assigned_by(file, assignment, subjects).map(|target| (target, assignment.target.start)));
    }
    for (name, span) in definitions(file) {
        if subjects.contains(name) && stands_alone(file, name, &span) {
            found.push((Target::Name(name.to_owned()), span.start));
        }
    }

    let overriding = file.suite.functions.iter().filter(|it| subjects.contains(it.name));
    found.extend(overriding.filter_map(|method| overridden_by(file, method)));

    found.retain(|(_, at)| file.is_for_tests(*at));
    found.truncate(MAX_REPLACEMENTS);
    let replacement = |(target, at)| Replacement {
        target,
        scope: scope_of(file, at),
        at: Some(at),
    };
    found.into_iter().map(replacement).collect()
}

/// The functions and classes that a file declares under a bare name, each with its span. Methods are not among them.
pub fn definitions<'a>(file: &TestFile<'a>) -> Vec<(&'a str, Span)> {
    let source = file.source();
    let is_free = |function: &&Function<'_>| {
        let start = function.span.start;
        let mut outer = source.around(start).skip(1).take(1);
        let is_a_member = outer.any(|it| source.find(it.head(source), &["class", "impl", "trait"]).is_some());
        let has_a_receiver = source.reads(start, &["func", "("]) && source.starts_a_line(start);
        let is_a_property = source.before(start) == ":" || source.before(start.saturating_sub(2)) == ".";
        match source.syntax.grammar {
            Grammar::Java => true,
            Grammar::JavaScript if source.at(start) == function.name => false,
            _ => !is_a_member && !has_a_receiver && !is_a_property,
        }
    };
    let functions = file
        .suite
        .functions
        .iter()
        .filter(|it| !it.name.is_empty())
        .filter(is_free);
    let mut found: Vec<_> = functions.map(|it| (it.name, it.span.clone())).collect();
    for statement in &source.statements {
        let head = statement.head(source);
        if let Some(keyword) = source.find(head.start..head.end.min(head.start + 4), &["class"]) {
            found.push((source.at(keyword + 1), statement.span.clone()));
        }
    }
    found.retain(|(_, span)| file.is_for_tests(span.start));
    found
}

/// What a method of a subclass replaces, and where that class starts, unless it calls the method that it overrides.
pub fn overridden_by(file: &TestFile<'_>, method: &Function<'_>) -> Option<(Target, usize)> {
    let source = file.source();
    let class = source.around(method.span.start).nth(1)?;
    let head = class.head(source);
    let owner = match source.find(head.clone(), &["class"]) {
        Some(keyword) if matches!(source.at(keyword + 2), "(" | "extends") => source.at(keyword + 1),
        Some(_) => return None,
        // Java's class without a name is known by its variable.
        None => {
            let is_anonymous = source.syntax.grammar == Grammar::Java && source.find(head.clone(), &["new"]).is_some();
            source.written(file.assignment_of(class).filter(|_| is_anonymous)?.target.clone())
        }
    };
    stands_alone(file, method.name, &method.span).then(|| (member(owner, method.name), head.start))
}

/// Whether a definition does not hand its work on to the real thing of the same name.
pub fn stands_alone(file: &TestFile<'_>, name: &str, definition: &Span) -> bool {
    let source = file.source();
    let is_reached_by_a_path = |at: &usize| matches!(source.before(*at), "." | "::");
    let is_renamed = |at: &usize| matches!(source.at(at + 1), "as" | ":") && !definition.contains(at);
    !file.places_of(name, definition).iter().any(is_reached_by_a_path)
        && !file.places_of(name, &source.all()).iter().any(is_renamed)
        && !["import", "require"].iter().any(|word| file.mentions(definition, word))
        && file.suite.assertions_in(definition).is_empty()
}

/// What a call replaces, if it is one that makes a stand-in.
pub fn patched_by(file: &TestFile<'_>, chain: &Chain<'_>) -> Option<Target> {
    let source = file.source();
    let idioms = file.idioms();
    let place = chain.links.iter().position(|link| link.arguments.is_some())?;
    let (path, rest) = chain.links.split_at_checked(place + 1)?;
    let link = path.last()?;
    let arguments = source.arguments(link);
    let is_an_answer = |link: &Link<'_>| source.start_among(link.at, idioms.answers).is_some();
    if is_an_answer(link) {
        return target_of(path.get(..place)?);
    }
    if link.name.starts_with("doReturn") {
        let mock = source.written(rest.first()?.arguments.clone()?);
        return Some(member(mock, rest.get(1)?.name));
    }

    let is_called_so = |patch: &&Patch| {
        let mut names = path.iter().rev();
        patch
            .call
            .rsplit('.')
            .all(|name| names.next().is_some_and(|link| link.name == name))
    };
    let patch = idioms.patches.iter().find(is_called_so)?;
    if passes_through(file, &chain.span) {
        return None;
    }
    let first = arguments.first()?;
    match patch.target {
        PatchTarget::SpiedMember if arguments.len() < 3 && !rest.iter().any(is_an_answer) => None,
        PatchTarget::Member | PatchTarget::SpiedMember => match text_of(file, first) {
            Some(dotted) => {
                let mut names = dotted.rsplit('.');
                let name = names.next()?;
                Some(member(names.next()?, name))
            }
            None => Some(member(
                owner_of(&file.whole_chain(first)?.links)?,
                &text_of(file, arguments.get(1)?)?,
            )),
        },
        PatchTarget::Call => target_of(&file.whole_chain(first)?.links),
        PatchTarget::Module => Some(Target::Module(module_name(file, &text_of(file, first)?))),
    }
}

/// Whether the mock that a span makes lets the real code run.
fn passes_through(file: &TestFile<'_>, span: &Span) -> bool {
    // A variable that is named `spy` says nothing of that.
    let asks_for_a_spy = |at: &usize| matches!(file.source().at(at + 1), ":" | "(");
    PASSING_THROUGH.iter().any(|word| file.mentions(span, word))
        || file.places_of("spy", span).iter().any(asks_for_a_spy)
}

fn assigned_by(file: &TestFile<'_>, assignment: &Assignment, subjects: &HashSet<&str>) -> Option<Target> {
    let source = file.source();
    let Assignment { target, value } = assignment;
    let chain = file.whole_chain(target)?;
    if source.reads(target.start, &["sys", ".", "modules", "["])
        || source.reads(target.start, &["require", ".", "cache", "["])
    {
        let name = target.clone().find_map(|at| text_of(file, &(at..at + 1)))?;
        let name = if chain.root() == "sys" {
            name.rsplit('.').next()?.to_owned()
        } else {
            module_name(file, &name)
        };
        return Some(Target::Module(name));
    }
    let (last, path) = chain
        .links
        .split_last()
        .filter(|_| source.before(target.end) == chain.last_name())?;
    if file.idioms().answers.contains(&last.name) {
        return target_of(path);
    }

    let maker = file.whole_chain(value).and_then(|it| it.calls().next());
    let is_a_mock = maker.is_some_and(|link| file.idioms().mock_makers.contains(&link.name));
    let is_a_function = matches!(source.at(value.start), "lambda" | "|" | "||") || file.function_at(value).is_some();
    let is_passed_through = passes_through(file, value);
    let is_named_as_a_fake = value.len() == 1
        && ["fake", "stub", "mock"]
            .iter()
            .any(|it| source.at(value.start).to_lowercase().contains(it));
    let is_a_stand_in = match path {
        [] => subjects.contains(last.name) && (is_a_mock || is_a_function) && stands_alone(file, last.name, value),
        _ => is_a_mock || is_a_function || is_named_as_a_fake,
    };
    target_of(&chain.links).filter(|_| is_a_stand_in && !is_passed_through)
}

/// What a dotted name means.
fn target_of(links: &[Link<'_>]) -> Option<Target> {
    let (last, path) = links.split_last()?;
    Some(match owner_of(path) {
        Some(owner) => member(owner, last.name),
        None => Target::Name(last.name.to_owned()),
    })
}

/// The last of a dotted name's parts that says whose member follows it.
fn owner_of<'a>(path: &[Link<'a>]) -> Option<&'a str> {
    let mut names = path.iter().rev().map(|link| link.name);
    names.find(|name| !matches!(*name, "prototype" | "return_value"))
}

fn member(owner: &str, name: &str) -> Target {
    Target::Member {
        owner: owner.to_owned(),
        name: name.to_owned(),
    }
}

fn text_of(file: &TestFile<'_>, span: &Span) -> Option<String> {
    match file.source().slice(span.clone()) {
        [token] if token.kind == TokenKind::String => Some(token.value().into_owned()),
        _ => None,
    }
}

/// A name for the module that a file imports by `path`, which is the same from every file.
pub fn module_name(file: &TestFile<'_>, path: &str) -> String {
    let path = match path.rsplit_once('.') {
        Some((stem, _)) if is_source_file(path) => stem,
        _ => path,
    };
    if !path.starts_with('.') {
        return path.to_owned();
    }
    let folder = AbsPath::root().join(file.path).join("..");
    folder.join(path.trim_end_matches("/index")).to_string()
}

/// The tests for which the code at `at` has run.
pub fn scope_of(file: &TestFile<'_>, at: usize) -> Scope {
    let source = file.source();
    if let Some(test) = file.suite.test_at(at).and_then(|place| file.suite.tests.get(place)) {
        return Scope::Within(test.span.clone());
    }
    let mut around = source.around(at);
    if let Some(mark) = around.next().filter(|it| source.first_word(it) == "@") {
        let mut following = std::iter::successors(Some(mark), |it| source.next(it)).take(20);
        let marked = following.find(|it| source.first_word(it) != "@");
        return Scope::Within(marked.map_or(at..at, |it| it.span.clone()));
    }
    for outer in around {
        let head = outer.head(source);
        let mut marked_head = source.marks_before(head.start).start..head.end;
        let is_a_set_up = marked_head.any(|at| source.start_among(at, file.idioms().set_ups).is_some());
        if is_a_set_up || matches!(source.at(head.start), "if" | "else" | "try" | "with" | "for") {
            continue;
        }
        let function = file.suite.functions_in(&head).first();
        return match function.filter(|function| !function.name.is_empty()) {
            Some(function) => Scope::UsersOf(function.name.to_owned()),
            None => Scope::Within(outer.span.clone()),
        };
    }
    Scope::Everywhere
}
