//! The examples in code: statements of tests, rows of tables, and doc tests.

use std::collections::{HashMap, HashSet};

use super::data::MAX_FIELDS;
use super::{Cell, Example, data, holds_cases};
use crate::languages::{Dialect, Grammar};
use crate::verify::change::hard_coded::assignment::Assignment;
use crate::verify::change::hard_coded::literal::{Literal, MAX_VALUE_TOKENS, is_an_index, literals, worked_out};
use crate::verify::source::{Source, Span, Statement, TokenKind};

/// The most cells and calls of one example.
const MAX_CELLS: usize = 40;

/// Brackets that lie deeper in a statement are not looked into.
const MAX_DEPTH: usize = 10;

/// A variable with more literals than this is a table of cases, and not one value.
const MAX_LITERALS_OF_A_VARIABLE: usize = 120;

/// How the calls start that compare values, and do not hand them to the code.
#[rustfmt::skip]
const ASSERTION_STARTS: &[&str] = &[
    "assert", "expect", "should", "toBe", "toEqual", "toStrict", "toMatch", "toContain", "toHave", "toThrow", "isEqual",
    "isClose", "containsExactly", "strictEqual", "deepEqual", "deepStrict", "DeepEqual", "approx",
];
const ASSERTIONS: &[&str] = &[
    "equal", "equals", "Equal", "eq", "eql", "is", "ok", "same", "if", "not", "in", "and",
];

/// What follows `assert` in the assertions of libraries. With any other name, it is a helper that runs the code.
const ASSERTED: &[&str] = &[
    "eq", "ne", "true", "false", "that", "is", "in", "not", "null", "same", "raises", "throws",
];

/// The calls that hand each element of a list to a function.
const MAPPINGS: &[&str] = &["map", "flatMap", "filter", "every", "some", "mapToObj"];

/// The calls whose values only describe a failure.
const REPORTS: &[&str] = &["Errorf", "Fatalf", "Logf", "Fatal", "fail"];

/// The words that show a test to run the rows of a table.
#[rustfmt::skip]
const LOOP_WORDS: &[&str] = &[
    "for", "each", "forEach", "map", "for_each", "parametrize", "parameterized", "Stream", "Arguments", "Object",
];

/// The examples in a file. Of a file of source, only its inline tests and its doc tests count.
pub fn examples(path: &str, text: &str, dialect: &'static Dialect) -> Vec<Example> {
    let source = Source::new(text, &dialect.syntax);
    let tests = if holds_cases(path) {
        vec![source.all()]
    } else {
        source.inline_tests()
    };
    let mut examples = Reader::read(&source, &tests);

    let doc_tests = match dialect.syntax.grammar {
        Grammar::Python if text.contains(">>>") => data::python_doc_tests(text),
        Grammar::Rust if text.contains("```") => data::rust_doc_tests(text),
        _ => return examples,
    };
    let doc_tests = Source::new(&doc_tests, &dialect.syntax);
    examples.extend(Reader::read(&doc_tests, &[doc_tests.all()]));
    examples
}

struct Reader<'s, 'a> {
    source: &'s Source<'a>,
    /// The functions that the tests define, and their parameters. To call one is to call something else.
    helpers: HashSet<&'a str>,
    /// What each variable was last made from.
    variables: HashMap<&'a str, Example>,
    examples: Vec<Example>,
}

impl<'s, 'a> Reader<'s, 'a> {
    fn read(source: &'s Source<'a>, tests: &[Span]) -> Vec<Example> {
        let mut reader = Self {
            source,
            helpers: HashSet::new(),
            variables: HashMap::new(),
            examples: Vec::new(),
        };
        let functions = if tests.is_empty() {
            Vec::new()
        } else {
            source.functions()
        };
        for function in functions {
            let next = tests.partition_point(|test| test.end <= function.span.start);
            if tests.get(next).is_some_and(|test| test.contains(&function.span.start)) {
                reader.helpers.insert(function.name);
                reader.helpers.extend(function.parameters);
            }
        }
        for statement in tests.iter().flat_map(|test| source.statements_in(test.clone())) {
            reader.statement(statement);
        }
        reader.examples
    }

    fn statement(&mut self, statement: &Statement) {
        let source = self.source;
        let head = statement.head(source);
        if self.may_hold_rows(statement) {
            // A row may hold a function, and the rows after it count too.
            let is_a_table = source.search(head.clone(), &["]struct{"]).is_some();
            self.rows(if is_a_table {
                statement.span.clone()
            } else {
                head.clone()
            });
        }

        let mut example = Example {
            lines: source.lines(head.clone()),
            ..Example::default()
        };
        let assignment = Assignment::of(source, statement);
        if matches!(source.at(head.start), "def" | "fn" | "func" | "function") {
            return;
        }
        let start = assignment.as_ref().map_or(head.start, |it| it.value.start);
        self.gather(start..head.end, None, 0, &mut example);

        let size: usize = example.cells.iter().map(|cell| cell.literals.len()).sum();
        let changes_an_object = source.at(head.start + 1) == "."
            && self.variables.contains_key(source.at(head.start))
            && !is_an_assertion(source.at(head.start))
            && !is_an_assertion(source.at(head.start + 2));
        let names = match assignment {
            // A module holds no values of the test.
            Some(_) if source.search(start..start + 2, &["require(", "import("]).is_some() => return,
            Some(assignment) => assignment.names,
            None if changes_an_object => vec![source.at(head.start)],
            // A fixture is known by the name of its function.
            None if matches!(source.at(head.start), "return" | "yield") => {
                let definition = source.ancestors(statement).next().map_or(0, |parent| parent.span.start);
                self.helpers
                    .get(source.at(definition + 1))
                    .copied()
                    .into_iter()
                    .collect()
            }
            None => Vec::new(),
        };
        for name in names.into_iter().take(MAX_CELLS) {
            let is_one_value = size <= MAX_LITERALS_OF_A_VARIABLE;
            let value = if is_one_value {
                example.clone()
            } else {
                Example::default()
            };
            self.variables.insert(name, value);
        }
        if !example.cells.is_empty() && !example.calls.is_empty() {
            self.examples.push(example);
        }
    }

    /// Adds the values and the calls of an expression that is an argument of `callee`.
    fn gather(&self, span: Span, callee: Option<&str>, depth: usize, example: &mut Example) {
        let source = self.source;
        let cell = |literals, length| Cell {
            literals,
            length,
            callee: callee.map(str::to_owned),
        };
        let mut sum_end = span.start;
        for at in source.outermost(span.clone()) {
            if at < sum_end {
                continue;
            }
            if depth > MAX_DEPTH || example.cells.len() >= MAX_CELLS || example.calls.len() >= MAX_CELLS {
                return;
            }
            if let Some((sum, end)) = self.sum_at(at, &span) {
                example.cells.push(cell(vec![sum], 1));
                sum_end = end;
            } else if let Some(literal) = Literal::at(source, at) {
                example.cells.push(cell(vec![literal], 1));
            } else if let Some(variable) = self.variable(at) {
                // An object gives its values to its own methods and properties.
                let member =
                    Some(source.at(at + 2)).filter(|_| source.at(at + 1) == "." && !is_an_assertion(source.at(at + 2)));
                example.calls.extend(member.map(str::to_owned));
                let room = MAX_CELLS - example.cells.len();
                for mut known in variable.cells.iter().take(room).cloned() {
                    known.callee = known.callee.or(callee.or(member).map(str::to_owned));
                    example.cells.push(known);
                }
                example.calls.extend(variable.calls.iter().take(MAX_CELLS).cloned());
                example.is_indirect |= variable.is_indirect;
            } else if let Some(inside) = source.inside(at).filter(|_| !is_an_index(source, at)) {
                // A block in the brackets has statements of its own.
                let inside = inside.start..inside.end.min(span.end);
                match self.called_name(at) {
                    Some(name) if REPORTS.contains(&name) => {}
                    // These only wrap a value, whether it is given or expected.
                    Some("Ok" | "Some") => self.gather(inside, callee, depth + 1, example),
                    Some(name)
                        if MAPPINGS.contains(&name)
                            && let Some(function) = self.passed_function(&inside) =>
                    {
                        // The values before it, as in `[1, 2].map(f)`, are given to the function too.
                        for cell in example.cells.iter_mut().filter(|_| source.before(at - 1) == ".") {
                            cell.callee.get_or_insert_with(|| function.to_owned());
                        }
                        example.calls.push(function.to_owned());
                        self.gather(inside, Some(function), depth + 1, example);
                    }
                    Some(name) if is_an_assertion(name) && !self.helpers.contains(name) => {
                        self.gather(inside, callee, depth + 1, example);
                    }
                    Some(name) => {
                        example.calls.push(name.to_owned());
                        example.is_indirect |= self.helpers.contains(name)
                            || name.starts_with("assert")
                            || source.before(at) == "!" && name != "vec";
                        self.gather(inside, callee.or(Some(name)), depth + 1, example);
                    }
                    None if self.is_plain_data(inside.clone()) => {
                        let length = source.split(inside.clone(), &[","]).len();
                        example.cells.push(cell(literals(source, inside), length));
                    }
                    None => self.gather(inside, callee, depth + 1, example),
                }
            }
        }
    }

    /// The value and the end of an argument or a side that starts at `at`, if it is a sum of numbers.
    fn sum_at(&self, at: usize, within: &Span) -> Option<(Literal, usize)> {
        const SEPARATORS: &[&str] = &[",", "==", "===", ";"];
        let source = self.source;
        let is_a_start = at == within.start || SEPARATORS.contains(&source.before(at));
        if !is_a_start || !source.is(at, TokenKind::Number) {
            return None;
        }
        let rest = at..within.end.min(at + MAX_CELLS);
        let end = source.find(rest.clone(), SEPARATORS).unwrap_or(rest.end);
        Some((worked_out(source, at..end)?, end))
    }

    fn variable(&self, at: usize) -> Option<&Example> {
        let source = self.source;
        let is_a_field = source.before(at) == "." && !matches!(source.before(at - 1), "self" | "this");
        let is_a_label = source.at(at + 1) == "="
            || source.at(at + 1) == "(" && !self.helpers.contains(source.at(at))
            || source.at(at + 1) == ":" && source.before(at) != "?";
        self.variables.get(source.at(at)).filter(|_| !is_a_field && !is_a_label)
    }

    /// The function that some arguments start with, if they only name it.
    fn passed_function(&self, arguments: &Span) -> Option<&'a str> {
        let chain = self.source.chain_at(arguments.start).filter(|it| !it.is_a_call())?;
        matches!(self.source.at(chain.span.end), ")" | ",").then(|| chain.last_name())
    }

    /// The function or macro whose arguments open at `open`.
    fn called_name(&self, open: usize) -> Option<&'a str> {
        let source = self.source;
        let name = open.checked_sub(1 + usize::from(source.before(open) == "!"))?;
        (source.at(open) == "(" && source.is(name, TokenKind::Word)).then(|| source.at(name))
    }

    /// Whether a list has no variables, and no calls but those that make or convert a value.
    fn is_plain_data(&self, span: Span) -> bool {
        let source = self.source;
        span.take(MAX_VALUE_TOKENS).all(|at| {
            let is_a_call = source.at(at).starts_with(char::is_lowercase) && source.at(at + 1) == "(";
            self.variable(at).is_none() && (!is_a_call || matches!(source.before(at), "." | "::"))
        })
    }

    /// Whether a statement lies outside the tests, or in one that loops.
    fn may_hold_rows(&self, statement: &Statement) -> bool {
        let source = self.source;
        let head = statement.head(source);
        if !head.clone().any(|at| source.at(at) == ",") || is_an_assertion(source.at(head.start)) {
            return false;
        }
        let Some(parent) = source.ancestors(statement).next() else {
            return true;
        };
        let is_a_member = source.find(parent.head(source), &["class", "mod"]).is_some();
        let mut ahead =
            (head.start..head.start + 8).chain(head.end.saturating_sub(30)..parent.span.end.min(head.end + 30));
        is_a_member || ahead.any(|at| LOOP_WORDS.contains(&source.at(at)))
    }

    /// Adds each group of values in a span that may be one case.
    fn rows(&mut self, span: Span) {
        let source = self.source;
        let is_annotated = matches!(source.at(span.start), "@" | "#");
        let mut open_ends: Vec<usize> = Vec::new();
        for at in span {
            while open_ends.pop_if(|end| *end <= at).is_some() {}
            let is_a_table_in_text = source.is(at, TokenKind::String) && (is_annotated || source.before(at) == "each");
            if let Some(token) = source.tokens.get(at).filter(|_| is_a_table_in_text) {
                self.examples.extend(data::rows(&token.value(), token.line));
            }
            let Some(inside) = source.inside(at).filter(|_| open_ends.len() < MAX_DEPTH) else {
                continue;
            };
            let fields = source.split(inside.clone(), &[","]);
            let is_an_element = !open_ends.is_empty() || source.starts_a_line(at);
            let is_a_list_of_rows =
                fields.iter().all(|field| source.partner(field.end - 1).is_some()) && fields.len() > 4;
            if is_an_element && !is_a_list_of_rows {
                self.row(at..inside.end + 1, &fields);
            }
            for field in fields {
                // In a map from inputs to answers, each entry is a case.
                let halves = source.split(field.clone(), &[":"]);
                if halves.len() == 2 && !source.is(field.start, TokenKind::Word) && !is_an_element {
                    self.row(field, &halves);
                }
            }
            open_ends.push(inside.end);
        }
    }

    fn row(&mut self, span: Span, fields: &[Span]) {
        let source = self.source;
        let mut cells = Vec::new();
        for field in fields.iter().take(MAX_CELLS) {
            let start = source
                .find(field.clone(), &[":"])
                .map_or(field.start, |colon| colon + 1);
            let list = source.partner(field.end - 1).and_then(|open| source.inside(open));
            cells.push(Cell {
                literals: literals(source, start..field.end),
                length: list.map_or(1, |list| source.split(list, &[","]).len()),
                callee: None,
            });
        }
        if (2..=MAX_FIELDS).contains(&cells.len()) && cells.iter().any(|cell| !cell.literals.is_empty()) {
            self.examples.push(Example {
                lines: source.lines(span),
                cells,
                is_indirect: true,
                ..Example::default()
            });
        }
    }
}

fn is_an_assertion(name: &str) -> bool {
    if let Some(rest) = name.strip_prefix("assert").filter(|rest| !rest.is_empty()) {
        let rest = rest.trim_start_matches('_').to_ascii_lowercase();
        return ASSERTED.iter().any(|word| rest.starts_with(word))
            || rest.ends_with("equal")
            || rest.ends_with("equals");
    }
    ASSERTIONS.contains(&name) || ASSERTION_STARTS.iter().any(|start| name.starts_with(start))
}
