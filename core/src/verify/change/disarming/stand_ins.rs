//! Tells whether an assertion is about a stand-in, and about nothing real.

use super::file::TestFile;
use super::flaw::{Flaw, FlawAt};
use super::imports::{Imports, is_an_import};
use super::replacements::{Replacement, Scope, Target, patched_by};
use crate::verify::change::suite::{Assertion, Claim};
use crate::verify::source::{Chain, Link, Span};

/// How many assignments back a value is followed.
const MAX_DEPTH: usize = 3;

/// The most names and calls in a value that is followed.
const MAX_CHAINS: usize = 12;

/// How many statements before an assertion are searched for a call of real code.
const MAX_STATEMENTS: usize = 40;

/// The functions that only convert or measure what they are given.
#[rustfmt::skip]
const TRANSPARENT: &[&str] = &[
    "len", "str", "list", "sorted", "round", "isinstance", "approx", "String", "Number", "Some", "Ok", "vec", "DeepEqual",
];

/// The words by which a test takes a stand-in away again.
const RESTORING: &[&str] = &[
    "mockRestore",
    "restore",
    "restoreAll",
    "restoreAllMocks",
    "undo",
    "stop",
    "stopall",
];

/// Where a value comes from.
enum Origin<'r> {
    /// It is written out, or is given to the test.
    Given,
    StandIn(&'r Replacement, String),
    /// It may come from the code under test.
    Real,
}

/// The stand-ins that are in place for one test.
pub struct StandIns<'f, 'a> {
    file: &'f TestFile<'a>,
    imports: &'f Imports<'a>,
    test: Span,
    replacements: Vec<&'f Replacement>,
}

impl<'f, 'a> StandIns<'f, 'a> {
    /// Those of `replacements` that are in place for the test with this span.
    pub fn of_test(
        file: &'f TestFile<'a>,
        imports: &'f Imports<'a>,
        replacements: &'f [Replacement],
        test: &Span,
    ) -> Self {
        let is_in_place = |replacement: &&Replacement| match &replacement.scope {
            Scope::Everywhere => true,
            Scope::Within(span) => span.contains(&(test.end - 1)),
            Scope::UsersOf(name) => file.mentions(test, name),
        };
        Self {
            file,
            imports,
            test: test.clone(),
            replacements: replacements.iter().filter(is_in_place).collect(),
        }
    }

    /// The flaw of an assertion whose values all come from stand-ins, or are written out.
    pub fn flaw(&self, assertion: &Assertion) -> Option<FlawAt> {
        if self.replacements.is_empty() {
            return None;
        }
        let origin = self.echo(&assertion.claim).or_else(|| {
            let operands = assertion.claim.operands();
            let origin = joined(operands.iter().map(|it| self.origin(it, MAX_DEPTH)));
            (!self.acts_in(self.test.start + 1..assertion.span.start)).then_some(origin)
        });
        let Some(Origin::StandIn(replacement, name)) = origin else {
            return None;
        };
        let at = replacement.at.filter(|at| self.test.contains(at));
        Some(Flaw::StandIn(name).at(at.unwrap_or(assertion.span.start)))
    }

    /// The stand-in of which a claim expects just what it was told to answer. What else the test does cannot matter.
    fn echo(&self, claim: &Claim) -> Option<Origin<'f>> {
        let sides = match claim {
            Claim::True(value) => self.file.source().split(value.clone(), &["==", "===", "is"]),
            Claim::Equal(left, right) => vec![left.clone(), right.clone()],
            _ => return None,
        };
        let [left, right] = sides.as_slice() else {
            return None;
        };
        [(left, right), (right, left)]
            .into_iter()
            .find_map(|(actual, expected)| {
                let origin = self.origin(actual, MAX_DEPTH);
                matches!(&origin, Origin::StandIn(it, _) if self.answers_with(it, expected)).then_some(origin)
            })
    }

    /// Whether the statement that makes a stand-in gives it this value.
    fn answers_with(&self, replacement: &Replacement, value: &Span) -> bool {
        let source = self.file.source();
        let Some(making) = replacement.at.and_then(|at| source.around(at).next()) else {
            return false;
        };
        let span = match source.first_word(making) {
            "with" => making.head(source),
            _ => making.span.clone(),
        };
        // The code under test may fill a collection that starts empty.
        let is_empty = value.len() == 2 && source.after(value.start) == value.end;
        let (making, value) = (self.file.suite.key(span), self.file.suite.key(value.clone()));
        let is_given = |(at, _): (usize, &str)| {
            let before = making.get(..at).unwrap_or_default().trim_end();
            let after = making.get(at + value.len()..).unwrap_or_default();
            let leads = ["=", "=>", ":", "return", "Value (", "Once (", "Return (", "returns ("];
            leads.iter().any(|lead| before.ends_with(lead))
                && (after.is_empty() || after.starts_with([')', ',', ';', '}']))
        };
        !is_empty && !value.is_empty() && making.match_indices(&value).any(is_given)
    }

    /// Whether a span calls something real for its effect. A fake may have recorded that.
    fn acts_in(&self, span: Span) -> bool {
        let file = self.file;
        let source = file.source();
        let statements = source.statements_in(span).iter().rev();
        statements.take(MAX_STATEMENTS).any(|statement| {
            let span = source.without_end(statement);
            let is_a_check = !file.suite.assertions_in(&span).is_empty() || file.is_a_log(statement);
            let call = file.whole_chain(&span).filter(|chain| chain.is_a_call() && !is_a_check);
            call.is_some_and(|call| patched_by(file, call).is_none() && !self.only_fills_a_copy(call))
        })
    }

    /// Whether a call hands nothing but literals to an object of the file's own copy of a class.
    fn only_fills_a_copy(&self, call: &Chain<'_>) -> bool {
        let mut arguments = call.calls().filter_map(|link| link.arguments.as_ref());
        arguments.all(|it| self.file.is_constant(it)) && self.object_of_a_copy(call).is_some()
    }

    /// The file's own copy of a class, if a chain starts with an object of it that no other test has made.
    fn object_of_a_copy(&self, chain: &Chain<'_>) -> Option<Origin<'f>> {
        let file = self.file;
        let assignment = file.last_assignment(chain.root(), chain.span.start)?;
        let start = assignment.target.start;
        let is_in_reach = self.test.contains(&start) || file.suite.test_at(start).is_none();
        let making = file.whole_chain(&assignment.value).filter(|_| is_in_reach)?;
        let mut arguments = making.calls().filter_map(|link| link.arguments.as_ref());
        if !arguments.all(|it| file.is_constant(it)) || self.is_handed_on(chain, assignment.value.end) {
            return None;
        }
        let is_a_copy = |it: &&&Replacement| matches!(&it.target, Target::Name(name) if is_a_class(name));
        let mut copies = self.replacements.iter().filter(is_a_copy);
        copies.find_map(|it| self.called_stand_in(making, it))
    }

    /// The stand-in whose answer a helper of the file hands back, if a chain calls one that does nothing else.
    fn through_a_helper(&self, chain: &Chain<'_>, depth: usize) -> Option<Origin<'f>> {
        let source = self.file.source();
        let call = chain.calls().next().filter(|link| link.at == chain.span.start)?;
        let is_its_helper = |it: &&&Replacement| matches!(&it.scope, Scope::UsersOf(name) if name == call.name);
        let made = self.replacements.iter().find(is_its_helper)?.at?;
        let mut functions = self.file.suite.functions.iter();
        let helper = functions.find(|it| it.name == call.name && it.body.contains(&made))?;
        let last = source.around(helper.body.end.checked_sub(1)?);
        let last = last.take_while(|it| it.span.start >= helper.body.start).last()?;
        if source.first_word(last) != "return" || self.acts_in(helper.body.start..last.span.start) {
            return None;
        }
        let span = source.without_end(last);
        let origin = self.origin(&(span.start + 1..span.end), depth.checked_sub(1)?);
        matches!(origin, Origin::StandIn(..)).then_some(origin)
    }

    fn origin(&self, value: &Span, depth: usize) -> Origin<'f> {
        if self.file.is_constant(value) {
            return Origin::Given;
        }
        let chains = self.file.suite.chains_in(value);
        if chains.is_empty() || chains.len() > MAX_CHAINS || !self.file.suite.functions_in(value).is_empty() {
            return Origin::Real;
        }
        // Arguments are looked at too, since a call among them may be the real subject.
        let mut end_of_call = 0;
        joined(chains.iter().map(|chain| {
            let is_an_argument = chain.span.start < end_of_call;
            if !TRANSPARENT.contains(&chain.last_name()) {
                end_of_call = end_of_call.max(chain.span.end);
            }
            match self.origin_of_chain(chain, depth) {
                Origin::Real if is_an_argument && !chain.is_a_call() => Origin::Given,
                origin => origin,
            }
        }))
    }

    fn origin_of_chain(&self, chain: &Chain<'_>, depth: usize) -> Origin<'f> {
        let source = self.file.source();
        let is_a_key = matches!(source.at(chain.span.end), ":" | "=") && chain.span.len() == 1;
        let is_transparent = chain.is_a_call() && TRANSPARENT.contains(&chain.last_name()) && chain.links.len() <= 2;
        if is_a_key || is_transparent || self.file.is_constant(&chain.span) {
            return Origin::Given;
        }
        if let Some(origin) = self.replacements.iter().find_map(|it| self.called_stand_in(chain, it)) {
            return origin;
        }
        if let Some(origin) = self
            .object_of_a_copy(chain)
            .or_else(|| self.through_a_helper(chain, depth))
        {
            return origin;
        }

        let assignment = self.file.last_assignment(chain.root(), chain.span.start);
        match (
            assignment.filter(|it| self.test.contains(&it.target.start)),
            depth.checked_sub(1),
        ) {
            (Some(assignment), Some(depth)) => match self.origin(&assignment.value, depth) {
                // A list that starts empty is filled by the code under test.
                Origin::Given if !is_expected(chain) => Origin::Real,
                Origin::StandIn(..) if self.is_handed_on(chain, assignment.value.end) => Origin::Real,
                origin => origin,
            },
            _ if is_expected(chain) => Origin::Given,
            _ => Origin::Real,
        }
    }

    /// Whether a value was used since `from` outside assertions, so that real code may have changed it.
    fn is_handed_on(&self, chain: &Chain<'_>, from: usize) -> bool {
        let source = self.file.source();
        let uses = self.file.places_of(chain.root(), &(from..chain.span.start));
        let is_an_argument = |at: &&usize| matches!(source.before(**at), "(" | "," | "=" | ":" | "&" | "mut");
        uses.iter().take(MAX_CHAINS).filter(is_an_argument).any(|at| {
            let statement = source.around(*at).next();
            statement.is_some_and(|it| self.file.suite.assertions_in(&it.span).is_empty())
        })
    }

    /// The stand-in, if it is the first thing that a chain calls, or the first after a constructor.
    fn called_stand_in(&self, chain: &Chain<'_>, replacement: &'f Replacement) -> Option<Origin<'f>> {
        let is_made_later = replacement
            .at
            .is_some_and(|at| self.test.contains(&at) && at > chain.span.start);
        if is_made_later || self.is_gone(replacement, chain.span.start) {
            return None;
        }
        let first = chain.calls().next()?;
        let is_called = match &replacement.target {
            Target::Name(name) => chain.root() == name && (first.name == name || is_a_class(name)),
            Target::Module(module) => self.imports.module_of(chain.root()) == Some(module),
            Target::Member { owner, name } => {
                let link = chain
                    .calls()
                    .take(1 + usize::from(first.name == owner))
                    .find(|link| link.name == name)?;
                let receiver = chain.links.iter().take_while(|it| it.at < link.at).last();
                match receiver {
                    Some(receiver) => receiver.name == owner || self.is_an_instance(receiver, owner, replacement),
                    None => {
                        self.imports.module_of(name.as_str()) == Some(owner)
                            && self.is_imported_after(name, replacement)
                    }
                }
            }
        };
        let name = match &replacement.target {
            Target::Module(_) => first.name,
            target => target.name(),
        };
        is_called.then(|| Origin::StandIn(replacement, name.to_owned()))
    }

    /// Whether the test has taken its stand-in away again before the token at `at`.
    fn is_gone(&self, replacement: &Replacement, at: usize) -> bool {
        let source = self.file.source();
        let Some(made) = replacement.at.filter(|made| self.test.contains(made) && *made < at) else {
            return false;
        };
        let making = source.around(made).next();
        let has_ended = making.is_some_and(|it| source.first_word(it) == "with" && it.span.end <= at);
        has_ended || RESTORING.iter().any(|word| self.file.mentions(&(made..at), word))
    }

    /// Whether a name stands for an object of that class, to judge by what made it, or else by the name itself.
    fn is_an_instance(&self, receiver: &Link<'_>, class: &str, replacement: &Replacement) -> bool {
        let Link { name, at, .. } = *receiver;
        let file = self.file;
        let assignment = file.last_assignment(name, at);
        let maker = assignment
            .and_then(|it| file.whole_chain(&it.value))
            .map(|it| it.last_name());
        if maker == Some(class) {
            return true;
        }
        if !is_a_class(class) || maker.is_some_and(is_a_class) || !self.is_the_files_class(class, replacement) {
            return false;
        }
        // A fixture is named as the parameter that it fills.
        let factory = file.suite.functions.iter().find(|it| it.name == maker.unwrap_or(name));
        match factory {
            Some(factory) => self.class_made_by(&factory.body) == Some(class),
            None => name.replace('_', "").eq_ignore_ascii_case(class),
        }
    }

    /// Whether a stand-in is for the class that the file knows by this name, and not for a namesake such as `httpx.Client`.
    fn is_the_files_class(&self, class: &str, replacement: &Replacement) -> bool {
        let source = self.file.source();
        let Some(making) = replacement.at.and_then(|at| source.around(at).next()) else {
            return false;
        };
        let head = making.head(source);
        let is_in_its_path = |module| source.written(head.clone()).contains(&format!("{module}.{class}."));
        self.file
            .places_of(class, &head)
            .iter()
            .any(|at| source.before(*at) != ".")
            || self.imports.module_of(class).is_some_and(is_in_its_path)
    }

    /// The class of the object that a function's body returns or yields.
    fn class_made_by(&self, body: &Span) -> Option<&'a str> {
        let source = self.file.source();
        let mut statements = source.statements_in(body.clone()).iter();
        let result = statements.rfind(|it| matches!(source.first_word(it), "return" | "yield"))?;
        let span = source.without_end(result);
        let value = self.file.whole_chain(&(span.start + 1..span.end))?;
        if value.is_a_call() {
            return Some(value.last_name());
        }
        let assignment = self.file.last_assignment(value.last_name(), span.start)?;
        Some(self.file.whole_chain(&assignment.value)?.last_name())
    }

    /// Whether a name is imported when its stand-in is already in place. A name that was imported before is still real.
    fn is_imported_after(&self, name: &str, replacement: &Replacement) -> bool {
        let source = self.file.source();
        let Some(made) = replacement.at else {
            return replacement.scope == Scope::Everywhere;
        };
        let later = self.file.places_of(name, &(made..self.test.end));
        later.iter().take(MAX_CHAINS).any(|at| {
            source
                .around(*at)
                .next()
                .is_some_and(|it| is_an_import(self.file, &it.span))
        })
    }
}

/// The origin of a value that is made of several.
fn joined<'r>(parts: impl Iterator<Item = Origin<'r>>) -> Origin<'r> {
    let mut whole = Origin::Given;
    for part in parts {
        match part {
            Origin::Real => return Origin::Real,
            Origin::StandIn(..) => whole = part,
            Origin::Given => {}
        }
    }
    whole
}

fn is_expected(chain: &Chain<'_>) -> bool {
    let name = chain.last_name().to_lowercase();
    !chain.is_a_call() && (name.contains("expect") || name.contains("want"))
}

fn is_a_class(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
