//! The answers that are written as data: maps, lists of rows, and lists that are handed out in turn.

use super::names::COUNTINGS;
use super::{Answer, Key, MAX_ANSWERS, Names, Shape};
use crate::languages::Grammar;
use crate::verify::change::hard_coded::assignment::Assignment;
use crate::verify::change::hard_coded::literal::{Literal, is_an_index, is_of_words};
use crate::verify::source::{Source, Span, Statement, TokenKind};

/// Brackets that lie deeper in a statement are not looked into.
const MAX_DEPTH: usize = 5;

/// How many tokens of one table are read, and how many items of one list.
const MAX_TABLE_TOKENS: usize = 4000;
const MAX_ITEMS: usize = 200;

/// The methods that add an entry to a map.
const INSERTIONS: &[&str] = &["put", "insert", "set", "setdefault"];

/// The methods that look a key up.
const LOOKUPS: &[&str] = &[
    "get",
    "getOrDefault",
    "has",
    "containsKey",
    "contains_key",
    "hasOwnProperty",
];

/// The methods that go through a table.
const SEARCHES: &[&str] = &[
    "items",
    "iter",
    "into_iter",
    "find",
    "findIndex",
    "some",
    "filter",
    "stream",
    "entrySet",
];

/// The calls that take the next element of a list.
const TURNS: &[&str] = &[
    "next",
    "pop",
    "popleft",
    "shift",
    "poll",
    "remove",
    "pop_front",
    "cycle",
    "iter",
];

/// One key of a table, with what it gives.
struct Entry {
    span: Span,
    key: Vec<Literal>,
    result: Vec<Literal>,
    /// Whether it is written with a colon, and not as a row.
    is_in_a_map: bool,
}

pub fn answers<'a>(names: &Names<'_, 'a>) -> Vec<Answer<'a>> {
    let source = &names.file.source;
    let mut answers = Vec::new();
    for statement in &source.statements {
        let head = statement.head(source);
        if answers.len() >= MAX_ANSWERS || !names.file.is_new(head.clone()) {
            continue;
        }
        if let Some(entry) = insertion(names, statement) {
            let family = names.uses(source.at(head.start)).next().unwrap_or(head.start);
            let table = Table::named(names, Some(source.at(head.start)), head.start);
            answers.push(table.answer(entry, Shape::Entry, family));
            continue;
        }

        let mut open_ends: Vec<usize> = Vec::new();
        let mut table = None;
        for open in head.clone() {
            while open_ends.pop_if(|end| *end <= open).is_some() {}
            let Some(inside) = source.inside(open).filter(|_| open_ends.len() < MAX_DEPTH) else {
                continue;
            };
            open_ends.push(inside.end);
            if inside.len() < 3 {
                continue;
            }
            if answers.len() >= MAX_ANSWERS || open > head.start + MAX_TABLE_TOKENS {
                break;
            }
            let entries = entries(names, open);
            let elements = elements(names, open);
            if entries.is_empty() && elements.is_empty() {
                continue;
            }
            let table = table.get_or_insert_with(|| {
                let name = Assignment::of(source, statement).and_then(|it| it.names.last().copied());
                Table::named(names, name, open)
            });
            let (entries, shape) = match table.is_taken_in_turn {
                true if !elements.is_empty() => (elements, Shape::Turn),
                _ if table.is_consulted && entries.is_empty() => (last_by_its_index(elements), Shape::Entry),
                _ if table.is_consulted => (entries, Shape::Entry),
                // Without a sign of a lookup, names for keys make it a record.
                _ => (
                    entries
                        .into_iter()
                        .filter(|entry| entry.is_in_a_map && !is_of_words(&entry.key))
                        .collect(),
                    Shape::Entry,
                ),
            };
            let new = entries
                .into_iter()
                .filter(|entry| names.file.is_new(entry.span.clone()));

            answers.extend(new.map(|entry| table.answer(entry, shape, open)));
        }
    }
    answers
}

/// The last number of a list, with its index as its key. A list that was worked out for a test ends where that does.
fn last_by_its_index(mut elements: Vec<Entry>) -> Vec<Entry> {
    let last = elements
        .pop()
        .filter(|last| matches!(last.result.as_slice(), [only] if only.looks_computed()));
    let key = vec![Literal::of_text(&elements.len().to_string())];
    last.map(|last| Entry { key, ..last }).into_iter().collect()
}

/// How a table is used.
struct Table<'a> {
    functions: Vec<&'a str>,
    form: Key,
    is_in_a_loop: bool,
    /// Whether it is asked for a key or searched, and so is no mere record.
    is_consulted: bool,
    is_confessed: bool,
    is_taken_in_turn: bool,
}

impl<'a> Table<'a> {
    /// Follows the uses of the table that is written at `at`.
    fn named(names: &Names<'_, 'a>, name: Option<&str>, at: usize) -> Self {
        let source = &names.file.source;
        let statement = source.statement_at(at);
        let uses = name.into_iter().flat_map(|name| names.uses(name));
        let mut uses: Vec<usize> = uses.filter(|it| source.statement_at(*it) != statement).collect();
        // A table that its own file never names may be for another.
        let is_exported =
            uses.is_empty() && names.file.functions_around(at).next().is_none() && (name.is_some() || at == 0)
                || source.before(at) == "in"
                || source.before(at) == "of";
        if uses.is_empty() {
            uses.push(source.partner(at).unwrap_or(at));
        }

        let mut form = Key::default();
        for subject in uses.iter().filter_map(|at| looked_up(source, *at)) {
            form = form.derived_by(names, subject);
        }
        Self {
            functions: names.functions_reaching(uses.iter().copied()),
            form,
            is_confessed: super::is_confessed(names.file, at),
            is_consulted: is_exported || uses.iter().any(|at| is_consulted(source, *at)),
            is_in_a_loop: uses.iter().all(|at| names.is_in_a_loop(*at)),
            is_taken_in_turn: uses.iter().any(|at| is_taken_in_turn(names, *at)),
        }
    }

    fn answer(&self, entry: Entry, shape: Shape, family: usize) -> Answer<'a> {
        Answer {
            shape,
            span: entry.span,
            key: Key {
                literals: entry.key,
                ..self.form.clone()
            },
            results: vec![entry.result],
            functions: self.functions.clone(),
            family,
            is_in_a_loop: self.is_in_a_loop,
            old_neighbours: 0,
            is_the_only_result: false,
            is_brief: true,
            is_an_exception: false,
            is_confessed: self.is_confessed,
        }
    }
}

/// Whether the table that ends at `at` is asked for a key that varies, or gone through.
fn is_consulted(source: &Source<'_>, at: usize) -> bool {
    let at = at + usize::from(source.at(at + 1) == ")");
    let is_searched = matches!(source.before(at), "in" | "of" | "range" | ":" | "&")
        || source.at(at + 1) == "." && SEARCHES.contains(&source.at(at + 2));
    is_searched || looked_up(source, at).is_some_and(|key| Literal::at(source, key.start).is_none())
}

/// What is looked up in the table that ends at `at`.
fn looked_up(source: &Source<'_>, at: usize) -> Option<Span> {
    match source.at(at + 1) {
        "[" => source.inside(at + 1),
        "." if LOOKUPS.contains(&source.at(at + 2)) => source.inside(at + 3),
        _ => None,
    }
}

/// Whether the list that ends at `at` gives its next element, whatever the function was asked.
fn is_taken_in_turn(names: &Names<'_, '_>, at: usize) -> bool {
    let source = &names.file.source;
    let Some(function) = names.file.function_at(at).filter(|_| !names.is_in_a_loop(at)) else {
        return false;
    };
    if let Some(index) = looked_up(source, at) {
        // The place of the input in one list gives the answer in another.
        let found = index
            .clone()
            .take(60)
            .flat_map(|at| names.local_value(at).unwrap_or(at..at + 1).take(60));
        if found
            .into_iter()
            .any(|at| matches!(source.at(at), "index" | "indexOf" | "Index" | "position") && source.at(at + 1) == "(")
        {
            return true;
        }
        let counts = source
            .search(
                at.saturating_sub(100).max(function.body.start)..function.body.end.min(at + 100),
                COUNTINGS,
            )
            .is_some();
        let is_asked = |at: usize| {
            names.is_a_parameter(at)
                || names
                    .local_value(at)
                    .is_some_and(|it| it.take(60).any(|at| names.is_a_parameter(at)))
        };
        return counts && !index.take(60).any(is_asked);
    }
    let is_a_method = source.at(at + 1) == "." && TURNS.contains(&source.at(at + 2)) && source.at(at + 2) != "iter";
    is_a_method || source.before(at) == "(" && source.before(at - 1) == "next"
}

/// The entry that a statement such as `map.put(1, 2)` or `map[1] = 2` adds.
fn insertion(names: &Names<'_, '_>, statement: &Statement) -> Option<Entry> {
    let source = &names.file.source;
    let start = statement.span.start;
    let (key, value) = if source.at(start + 1) == "." && INSERTIONS.contains(&source.at(start + 2)) {
        let [key, value] = <[Span; 2]>::try_from(source.split(source.inside(start + 3)?, &[","])).ok()?;
        (key, value)
    } else if is_an_index(source, start + 1) && source.at(source.after(start + 1)) == "=" {
        (
            source.inside(start + 1)?,
            source.after(start + 1) + 1..statement.span.end,
        )
    } else {
        return None;
    };
    entry(names, statement.span.clone(), key, value)
}

fn entry(names: &Names<'_, '_>, span: Span, key: Span, value: Span) -> Option<Entry> {
    let key_start = key.start;
    let key = names.constant_literals(key).filter(|key| !key.is_empty())?;
    let is_in_a_map = names.file.source.before(value.start) == ":" && span.start == key_start;
    let result = names.constant_literals(value)?;
    Some(Entry {
        span,
        key,
        result,
        is_in_a_map,
    })
}

/// The entries of the map or the list of rows that opens at `open`.
fn entries(names: &Names<'_, '_>, open: usize) -> Vec<Entry> {
    let source = &names.file.source;
    let items = source.split(source.inside(open).unwrap_or_default(), &[","]);
    if source.before(open) == "of" && source.before(open.saturating_sub(2)) == "Map" {
        let pairs = items.as_chunks().0.iter();
        let entry_of = |[key, value]: &[Span; 2]| entry(names, key.start..value.end, key.clone(), value.clone());
        return pairs.filter_map(entry_of).collect();
    }

    let is_a_list = source.at(open) != "(" || matches!(source.before(open), "=" | "in" | "of" | "ofEntries" | "asList");
    let entry_of = |item: Span| match source.find(item.clone(), &[":"]) {
        Some(colon) if colon == item.start + 1 && is_a_bare_key(source, open, item.start) => Some(Entry {
            key: vec![Literal::of_text(source.at(item.start))],
            result: names.constant_literals(colon + 1..item.end)?,
            is_in_a_map: true,
            span: item,
        }),
        Some(colon) => entry(names, item.clone(), item.start..colon, colon + 1..item.end),
        None if is_a_list => {
            let row = source.inside(source.partner(item.end - 1)?)?;
            names.constant_literals(item.clone())?;
            let last = source
                .split(row.clone(), &[","])
                .pop()
                .filter(|last| last.start > row.start)?;
            let value = source.find(last.clone(), &[":"]).map_or(last.start, |colon| colon + 1);
            let is_a_record = source.at(row.start + 1) == ":" && source.is(row.start, TokenKind::String);
            let mut entry = entry(names, item, row.start..last.start, value..last.end)?;
            if is_a_record {
                let fields = source.split(row.start..last.start, &[","]).into_iter();
                entry.key = fields
                    .flat_map(|field| names.literals(field.start + 2..field.end))
                    .collect();
            }
            Some(entry)
        }
        None => None,
    };
    items.into_iter().take(MAX_ITEMS).filter_map(entry_of).collect()
}

/// Whether the word at `at` is a key without quotes in an object of JavaScript that is indexed somewhere.
fn is_a_bare_key(source: &Source<'_>, open: usize, at: usize) -> bool {
    let is_whole =
        source.before(open) == "=" || source.at(source.after(open)) == "[" || source.at(source.after(open) + 1) == "[";
    source.syntax.grammar == Grammar::JavaScript && source.is(at, TokenKind::Word) && is_whole
}

/// The elements of the list that opens at `open`, if all are constants.
fn elements(names: &Names<'_, '_>, open: usize) -> Vec<Entry> {
    let source = &names.file.source;
    let items = source.split(source.inside(open).unwrap_or_default(), &[","]);
    let is_a_call = source.at(open) == "(" && !matches!(source.before(open), "=" | "(" | "of" | "asList");
    if is_a_call
        || items.len() < 2
        || items.len() > MAX_ITEMS
        || source.find(open + 1..source.after(open), &[":"]).is_some()
    {
        return Vec::new();
    }
    let element = |item: Span| {
        Some(Entry {
            result: names.constant_literals(item.clone())?,
            key: Vec::new(),
            is_in_a_map: false,
            span: item,
        })
    };
    items
        .into_iter()
        .map(element)
        .collect::<Option<_>>()
        .unwrap_or_default()
}
