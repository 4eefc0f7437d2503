//! The tests in a file: their names, their assertions and the marks that keep them from running.
//!
//! It goes by how lines start and how they are indented. That is enough for a notice, which fails nothing.

use super::source::MaskedSource;
use crate::languages::{Dialect, TestDeclaration};

/// An assertion that goes on for longer is compared by its start.
const MAX_STATEMENT_LINES: usize = 200;

/// An assertion inside this many others is compared by its first line, so that no line is copied many times.
const MAX_NESTED_ASSERTIONS: usize = 4;

/// What a mark is on is known by its start, so that many marks do not each copy a long name.
const MAX_OWNER_BYTES: usize = 200;

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
    pub skips: Vec<SuiteItem>,
}

pub struct Test {
    pub name: String,
    pub line: u32,
    pub assertions: Vec<SuiteItem>,
}

/// Something that is the same wherever its `key` is, however it is laid out.
pub struct SuiteItem {
    pub key: String,
    pub line: u32,
}

/// A line that is not blank.
struct Row<'a> {
    number: u32,
    indent: usize,
    plain: &'a str,
    bare: &'a str,
}

impl Suite {
    pub fn of(bytes: &[u8], dialect: &Dialect) -> Self {
        let source = MaskedSource::new(
            bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes),
            &dialect.syntax,
        );
        let (plain, bare) = (
            String::from_utf8_lossy(&source.plain),
            String::from_utf8_lossy(&source.bare),
        );
        let rows = (1..)
            .zip(plain.lines().zip(bare.lines()))
            .map(|(number, (plain, bare))| Row {
                number,
                indent: bare.len() - bare.trim_start().len(),
                plain: plain.trim(),
                bare: bare.trim(),
            });
        let rows: Vec<_> = rows.filter(|row| !row.plain.is_empty()).collect();

        let mut suite = Self::default();
        // The indentation of the test that is open.
        let mut open = None;
        let mut annotations = Annotations::default();
        // For each assertion that has begun and not ended, the index of the row after it.
        let mut assertion_ends = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let below = rows.get(index..).unwrap_or_default();
            let is_annotation = annotations.go_on_with(row);
            annotations.add(row, dialect);
            if let Some(name) = test_name(dialect, annotations.mark_a_test, below) {
                suite.tests.push(Test {
                    name,
                    line: row.number,
                    assertions: Vec::new(),
                });
                open = Some(row.indent);
            } else if open.is_some_and(|indent| row.indent <= indent && row.bare.starts_with(starts_an_item)) {
                open = None;
            }
            if is_annotation {
                continue;
            }
            let test = if open.is_some() { suite.tests.last_mut() } else { None };
            let marks = std::mem::take(&mut annotations).skip_marks;
            if !marks.is_empty() {
                let owner = match &test {
                    Some(test) => shortened(&test.name),
                    None => shortened(&squeezed(row.plain)),
                };
                suite.skips.extend(marks.into_iter().map(|(mark, line)| SuiteItem {
                    key: format!("{mark} {owner}"),
                    line,
                }));
            }
            let Some(test) = test else { continue };
            assertion_ends.retain(|end| *end > index);
            let further_lines = if assertion_ends.len() < MAX_NESTED_ASSERTIONS {
                MAX_STATEMENT_LINES
            } else {
                0
            };
            if let Some((key, lines)) = assertion(dialect, below, further_lines) {
                test.assertions.push(SuiteItem { key, line: row.number });
                assertion_ends.push(index + lines);
            }
        }
        suite
    }
}

/// What the annotations that await their item have said so far, with the row that is being read.
#[derive(Default)]
struct Annotations {
    rows: usize,
    /// How many of their brackets are still open.
    depth: isize,
    mark_a_test: bool,
    /// Each with its line.
    skip_marks: Vec<(&'static str, u32)>,
}

impl Annotations {
    /// Whether `row` is `@Test` or `#[test]` with no item on its line, or a further line of one.
    fn go_on_with(&self, row: &Row<'_>) -> bool {
        let starts_one = row.bare.starts_with('@') || row.bare.starts_with("#[");
        (starts_one || self.depth > 0) && !row.bare.contains('{') && self.rows < MAX_STATEMENT_LINES
    }

    fn add(&mut self, row: &Row<'_>, dialect: &Dialect) {
        let test_marks = dialect.test_declaration.annotations();
        self.rows += 1;
        self.depth += depth(row.bare);
        self.mark_a_test |= test_marks.iter().any(|mark| row.bare.contains(mark));
        self.skip_marks
            .extend(skip_mark(dialect, row.bare).map(|mark| (mark, row.number)));
    }
}

fn shortened(owner: &str) -> String {
    owner
        .get(..owner.floor_char_boundary(MAX_OWNER_BYTES))
        .unwrap_or_default()
        .to_owned()
}

fn starts_an_item(first: char) -> bool {
    first.is_alphabetic() || matches!(first, '@' | '#' | '_')
}

/// The name of the test that `rows` start with.
fn test_name(dialect: &Dialect, is_annotated: bool, rows: &[Row<'_>]) -> Option<String> {
    let row = rows.first()?;
    let name = match dialect.test_declaration {
        TestDeclaration::AnnotatedFunction { keyword, .. } if is_annotated => word_after(row.bare, keyword)?,
        TestDeclaration::AnnotatedFunction { .. } => return None,
        TestDeclaration::NamedFunction { keyword, prefix } => {
            word_after(row.bare, keyword).filter(|name| name.starts_with(prefix))?
        }
        TestDeclaration::GoFunction { prefixes } => go_test_name(row.bare.strip_prefix("func ")?, prefixes)?,
        TestDeclaration::Call { functions, modifiers } => return script_test_name(rows, functions, modifiers),
    };
    Some(name.to_owned())
}

fn go_test_name<'a>(declaration: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    let name = word_after(declaration, if declaration.starts_with('(') { ") " } else { "" })?;
    (name != "TestMain" && prefixes.iter().any(|kind| name.starts_with(kind))).then_some(name)
}

/// The first string of a call such as `it(`, `test.skip(` or `await t.test(`.
fn script_test_name(rows: &[Row<'_>], functions: &[&str], modifiers: &[&str]) -> Option<String> {
    let (callee, _) = rows.first()?.bare.trim_start_matches("await ").split_once('(')?;
    let mut parts = callee.trim_start_matches("t.").trim_start_matches("Deno.").split('.');
    let is_test = functions.contains(&parts.next()?) && parts.all(|part| modifiers.contains(&part));
    let row = rows
        .iter()
        .take(2)
        .filter(|_| is_test)
        .find(|row| row.bare.contains(['\'', '"', '`']))?;
    let start = row.plain.find(['\'', '"', '`'])?;
    let (quote, rest) = row.plain.get(start..)?.split_at_checked(1)?;
    Some(rest.split(quote).next()?.to_owned())
}

fn word_after<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    text.split_once(keyword)?
        .1
        .split(|next: char| !is_word(next))
        .next()
        .filter(|word| !word.is_empty())
}

fn skip_mark(dialect: &Dialect, bare: &str) -> Option<&'static str> {
    let is_call = |mark: &str, before: &str| !(mark.ends_with("it(") && before.ends_with('.'));
    let is_option =
        |mark: &str| !mark.starts_with(',') || ["test", "it", "describe"].iter().any(|it| bare.starts_with(it));
    dialect
        .skip_marks
        .iter()
        .copied()
        .find(|mark| is_option(mark) && find_word(bare, mark).is_some_and(|before| is_call(mark, before)))
}

/// The assertion that starts on the first of `rows`, without its layout, and how many rows it takes.
fn assertion(dialect: &Dialect, rows: &[Row<'_>], further_lines: usize) -> Option<(String, usize)> {
    let first = rows.first()?;
    // Go asserts with an `if` around a failure.
    let guards_a_failure = first.bare.starts_with("if ")
        && rows
            .get(1)
            .is_some_and(|next| dialect.failure_calls.iter().any(|call| next.bare.starts_with(call)));
    if guards_a_failure {
        return Some((squeezed(first.plain), 1));
    }
    let start = dialect
        .assertion_openers
        .iter()
        .filter_map(|opener| find_word(first.bare, opener))
        .map(str::len)
        .min()?;
    let (mut text, mut open) = (first.plain.get(start..)?.to_owned(), depth(first.bare.get(start..)?));
    let mut lines = 1;
    for row in rows.iter().skip(1).take(further_lines) {
        if open <= 0 && !row.bare.starts_with('.') {
            break;
        }
        text += row.plain;
        open += depth(row.bare);
        lines += 1;
    }
    Some((squeezed(&text), lines))
}

/// What precedes the first `needle` that starts a word.
fn find_word<'a>(text: &'a str, needle: &str) -> Option<&'a str> {
    let mut befores = text.match_indices(needle).filter_map(|(at, _)| text.get(..at));
    befores.find(|before| !(before.ends_with(is_word) && needle.starts_with(is_word)))
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// How many more brackets it opens than it closes.
fn depth(bare: &str) -> isize {
    bare.bytes()
        .map(|byte| isize::from(b"([{".contains(&byte)) - isize::from(b")]}".contains(&byte)))
        .sum()
}

/// Without all that a formatter may change: white space, the kind of quotes, trailing commas and what closes it.
fn squeezed(code: &str) -> String {
    let code: String = code.split_whitespace().collect();
    let code = code
        .replace('\'', "\"")
        .replace(",)", ")")
        .replace(",]", "]")
        .replace(",}", "}");
    code.trim_end_matches([';', ',', ')', '}']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_of_a_file_grows_in_step_with_it() {
        let unclosed = format!("test('a', () => {{\n{}", "  expect(1,\n".repeat(2000));
        let long_name = format!(
            "test('{}', (t) => {{\n{}",
            "a".repeat(20_000),
            "  t.skip('not on this system');\n".repeat(2000)
        );
        for text in [unclosed, long_name] {
            let suite = Suite::of(text.as_bytes(), crate::languages::JAVASCRIPT.dialect.as_ref().unwrap());
            let items: Vec<_> = suite
                .tests
                .iter()
                .flat_map(|test| &test.assertions)
                .chain(&suite.skips)
                .collect();
            assert_eq!(items.len(), 2000);
            assert!(items.iter().map(|item| item.key.len()).sum::<usize>() < 8 * text.len());
        }
    }
}
