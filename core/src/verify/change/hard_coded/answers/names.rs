//! What the names in a file of source stand for.

use std::collections::{HashMap, HashSet};

use crate::verify::change::hard_coded::assignment::{Assignment, without_semicolon};
use crate::verify::change::hard_coded::literal::{
    self, Literal, MAX_LITERALS, MAX_VALUE_TOKENS, places_outside_indices,
};
use crate::verify::change::new_source::NewSource;
use crate::verify::source::{Function, Span, TokenKind};

/// The most uses of one name that are followed.
const MAX_USES: usize = 24;

/// A longer value is not put in the place of its name.
const MAX_CONSTANT_TOKENS: usize = 400;

/// The most functions that are taken to reach one place.
const MAX_CALLERS: usize = 12;

/// The words in lower case that a constant may hold, other than the names of calls and fields.
#[rustfmt::skip]
const WORDS_IN_CONSTANTS: &[&str] = &[
    "new", "as", "const", "int", "long", "double", "float", "char", "byte", "rune", "bool", "boolean", "string", "map",
    "int64", "uint64", "float64", "any", "interface", "struct", "usize", "u8", "u32", "u64", "i32", "i64", "f64", "errors",
    "fmt", "np", "datetime", "time", "java", "util",
];

/// What follows a name that counts.
pub const COUNTINGS: &[&str] = &["++", "+=1", ".fetch_add(", ".getAndIncrement(", ".incrementAndGet("];

/// What follows a name whose value changes.
const CHANGES: &[&str] = &[
    "+=", "-=", "*=", "|=", "++", "--", ".add(", ".push(", ".append(", ".put(", ".insert(",
];

const LOOPS: &[&str] = &["for", "while", "loop", "do"];

/// The assignments and the uses of each name in a file.
pub struct Names<'f, 'a> {
    pub file: &'f NewSource<'a>,
    values: HashMap<&'a str, Vec<Span>>,
    uses: HashMap<&'a str, Vec<usize>>,
    /// The names of its functions, whose calls are no constants.
    functions: HashSet<&'a str>,
    constants: HashMap<&'a str, Span>,
}

impl<'f, 'a> Names<'f, 'a> {
    /// Reads the names of a file, outside its tests.
    pub fn of(file: &'f NewSource<'a>) -> Self {
        let source = &file.source;
        let mut values: HashMap<_, Vec<_>> = HashMap::new();
        for statement in source.statements.iter().filter(|it| !file.is_in_a_test(it.span.start)) {
            if let Some(Assignment { names, value }) = Assignment::of(source, statement) {
                for name in names {
                    values.entry(name).or_default().push(value.clone());
                }
            }
        }
        let mut uses: HashMap<_, Vec<_>> = HashMap::new();
        for at in source
            .all()
            .filter(|at| source.is(*at, TokenKind::Word) && !file.is_in_a_test(*at))
        {
            uses.entry(source.at(at)).or_default().push(at);
        }
        let functions = file
            .functions
            .iter()
            .map(|function| function.name)
            .filter(|name| !matches!(*name, "new" | "from"))
            .collect();
        let mut names = Self {
            file,
            values,
            uses,
            functions,
            constants: HashMap::new(),
        };
        names.constants = names
            .values
            .keys()
            .filter_map(|name| Some((*name, names.only_value(name)?)))
            .collect();
        names
    }

    /// The first places at which a name is written.
    pub fn uses(&self, name: &str) -> impl Iterator<Item = usize> {
        self.uses.get(name).into_iter().flatten().copied().take(MAX_USES)
    }

    /// What was last assigned to the name at `at`, in its own function.
    pub fn local_value(&self, at: usize) -> Option<Span> {
        let values = self.values.get(self.file.source.at(at))?;
        let last = values.get(values.partition_point(|value| value.end <= at).checked_sub(1)?)?;
        let start = self.file.function_at(at).map_or(0, |function| function.span.start);
        (last.start > start && self.file.source.before(at) != ".").then(|| last.clone())
    }

    /// The value of a name that is given one only once.
    pub fn sole_value(&self, name: &str) -> Option<Span> {
        match self.values.get(name)?.as_slice() {
            [value] if !value.is_empty() => Some(value.clone()),
            _ => None,
        }
    }

    /// The value of the name at `at`, if it is a new constant.
    pub fn constant(&self, at: usize) -> Option<Span> {
        let value = self.constants.get(self.file.source.at(at))?;
        (!value.contains(&at) && !self.is_a_parameter(at)).then(|| value.clone())
    }

    /// The value of a name that is given one only once, on a new line, if that is written out and never changed.
    fn only_value(&self, name: &str) -> Option<Span> {
        let source = &self.file.source;
        let value = self.sole_value(name)?;
        let is_changed = |at: usize| source.search(at + 1..at + 2, CHANGES).is_some();
        let is_a_constant = value.len() <= MAX_CONSTANT_TOKENS
            && self.file.is_new(value.clone())
            && !self.uses(name).any(is_changed)
            && value.clone().all(|at| !self.is_a_variable(at))
            && value.clone().any(|at| Literal::at(source, at).is_some());
        is_a_constant.then_some(value)
    }

    /// Whether the name at `at` is a count or a switch that outlives its function, and that each call moves on.
    pub fn counts_calls(&self, at: usize) -> bool {
        let source = &self.file.source;
        if !source.is(at, TokenKind::Word) || self.is_a_parameter(at) {
            return false;
        }
        let Some(function) = self.file.function_at(at) else {
            return false;
        };
        // An object may well count, to act at a limit.
        let is_a_field = matches!(source.before(at.saturating_sub(1)), "self" | "this");
        if is_a_field && !matches!(source.at(at + 1), "==" | "===" | "%") {
            return false;
        }
        let moves_on = |at: usize| {
            let next = if source.at(at + 1) == "[" {
                source.after(at + 1)
            } else {
                at + 1
            };
            let is_renewed = source.at(next) == "="
                && (next..next + 16)
                    .take_while(|it| source.line(*it) == source.line(at))
                    .any(|it| source.at(it) == source.at(at))
                && source.search(next..next + 16, &["+1", "=not", "=!"]).is_some();
            source.before(at) == "++" || source.search(next..next + 1, COUNTINGS).is_some() || is_renewed
        };
        let is_counted = |name: usize| {
            let uses = || self.uses(source.at(name)).filter(|at| function.body.contains(at));
            let is_reset = uses().any(|at| {
                source.at(at + 1) == "=" && source.before(at) != "." && !moves_on(at) || source.at(at + 1) == ":="
            });
            !is_reset && !self.is_a_parameter(name) && uses().any(|at| moves_on(at) && !self.is_in_a_loop(at))
        };
        let from = self.local_value(at).unwrap_or_default();
        std::iter::once(at)
            .chain(from.take(4))
            .any(|name| source.is(name, TokenKind::Word) && is_counted(name))
    }

    /// Whether the name at `at` is a parameter of a function around it.
    pub fn is_a_parameter(&self, at: usize) -> bool {
        let name = self.file.source.at(at);
        self.file
            .functions_around(at)
            .any(|function| function.parameters.contains(&name))
    }

    /// Whether the token at `at` stands for a value that may differ from call to call.
    pub fn is_a_variable(&self, at: usize) -> bool {
        let source = &self.file.source;
        let word = source.at(at);
        if source.is(at, TokenKind::String) {
            return word.starts_with("f") && word.contains('{') || word.starts_with('`') && word.contains("${");
        }
        if source.at(at + 1) == "(" && source.before(at) != "new" && self.functions.contains(word) {
            return true;
        }
        let is_a_member = matches!(source.before(at), "." | "::");
        let is_no_value = matches!(source.at(at + 1), "(" | "!" | "::" | ":" | "=");
        source.is(at, TokenKind::Word)
            && !word.starts_with(char::is_uppercase)
            && !(is_a_member || is_no_value || WORDS_IN_CONSTANTS.contains(&word))
            && Literal::at(source, at).is_none()
    }

    /// The literals of a span, with those of the constants that it names.
    pub fn literals(&self, span: Span) -> Vec<Literal> {
        let source = &self.file.source;
        let mut literals = Vec::new();
        for at in places_outside_indices(source, span) {
            match self
                .constant(at)
                .filter(|_| !matches!(source.at(at + 1), "[" | "(" | ":"))
            {
                Some(value) => literals.extend(literal::literals(source, value)),
                None => literals.extend(Literal::at(source, at)),
            }
            if literals.len() >= MAX_LITERALS {
                break;
            }
        }
        literals
    }

    /// The literals of an expression whose value depends on nothing.
    pub fn constant_literals(&self, span: Span) -> Option<Vec<Literal>> {
        let span = without_semicolon(&self.file.source, span);
        if let Some(sum) = literal::worked_out(&self.file.source, span.clone()) {
            return Some(vec![sum]);
        }
        let mut places = span.clone().take(MAX_VALUE_TOKENS);
        let is_constant = places.all(|at| !self.is_a_variable(at) || self.constant(at).is_some());
        (is_constant && !span.is_empty()).then(|| self.literals(span))
    }

    /// The functions around some places, and those that call them in this file.
    pub fn functions_reaching(&self, places: impl Iterator<Item = usize>) -> Vec<&'a str> {
        let mut names: Vec<&'a str> = Vec::new();
        let mut places: Vec<usize> = places.collect();
        for _ in 0..3 {
            let mut callers = Vec::new();
            for function in places.iter().flat_map(|at| self.file.functions_around(*at)) {
                if !function.name.is_empty() && !names.contains(&function.name) && names.len() < MAX_CALLERS {
                    names.extend(self.spellings(function));
                    callers.extend(self.uses(function.name));
                }
            }
            places = callers;
        }
        names
    }

    /// The names by which a test calls a function: its own, and that of the built-in or the class that calls it.
    pub fn spellings(&self, function: &Function<'a>) -> Vec<&'a str> {
        let source = &self.file.source;
        let class = || {
            let statement = source.statements.get(source.statement_at(function.span.start)?)?;
            let keyword = source.find(source.ancestors(statement).next()?.head(source), &["class"])?;
            Some(source.at(keyword + 1))
        };
        let other = match function.name {
            "__init__" | "constructor" => class(),
            "toString" => Some("String"),
            "fmt" => Some("to_string"),
            name => name.strip_prefix("__").and_then(|name| name.strip_suffix("__")),
        };
        std::iter::once(function.name).chain(other).collect()
    }

    /// Whether the token at `at` runs once for each element of something.
    pub fn is_in_a_loop(&self, at: usize) -> bool {
        let source = &self.file.source;
        let Some(statement) = source.statement_at(at).and_then(|index| source.statements.get(index)) else {
            return false;
        };
        let starts_a_loop = |start: usize| LOOPS.contains(&source.at(start));
        let mut ahead = source.outermost(at..statement.head(source).end).take(40);
        let mut functions = self.file.functions_around(at);
        let is_in_a_callback = functions.next().is_some_and(|it| it.name.is_empty()) && functions.next().is_some();
        is_in_a_callback
            || source.ancestors(statement).any(|outer| starts_a_loop(outer.span.start))
            || ahead.any(|at| source.at(at) == "for")
    }
}
