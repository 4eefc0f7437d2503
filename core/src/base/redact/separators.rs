//! What stands between a name and its value, in settings, headers, queries and source code.

use super::cursor::{TextCursor, is_in_a_name};
use super::literal::symbol_password_fills_the_line;

/// What a debug print or a constructor puts before a string.
const WRAPPERS: &[&str] = &[
    "Some(",
    "Ok(",
    "String(",
    "String::from(",
    "Secret(",
    "SecretStr(",
    "[]string{",
    "[]byte(",
];

/// The operators that assign or compare.
const OPERATORS: &[&str] = &["=>", ":=", "?=", "===", "==", "!==", "!="];

/// What joins a name to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// `name=value`
    TightEquals,
    /// `name = value`, `name := value` or `name => value`
    Equals,
    /// `name: value`
    Colon,
    /// `{Name:value Next:1}`, as Go prints a struct.
    GoField,
    /// `<name>value</name>`
    Tag,
    /// `name value` or `name is value`
    Space,
    /// `"name", "value"`, `name("value")` or `name:value`, which all have other meanings too.
    Loose,
}

/// The separator after a name, and where the value begins.
pub fn after_name(name_end: TextCursor<'_>) -> Option<(Separator, TextCursor<'_>)> {
    let closed = name_end.skip_quote();
    let is_quoted = closed.at > name_end.at;
    let end = closed.skip("[").skip("]").skip_colours();
    let sign = after_a_number(end).unwrap_or(end.skip_blanks());

    if is_quoted && let Some(value) = value_of_a_pair(sign) {
        return Some((Separator::Equals, value));
    }
    // A generated password can begin with the `>` or `=` of an operator.
    if let Some(value) = name_end.after("=")
        && value.is_at(b">=")
        && symbol_password_fills_the_line(value)
    {
        return Some((Separator::TightEquals, value));
    }
    if let Some(after) = OPERATORS.iter().find_map(|operator| sign.after(operator)) {
        return Some((Separator::Equals, after.skip_blanks()));
    }
    if let Some(after) = sign.after("=") {
        let is_tight = sign.at == end.at && !is_quoted;
        if is_tight {
            // A variable that is set to nothing does not take the next word.
            return Some((Separator::TightEquals, after.skip_colours()));
        }
        return Some((Separator::Equals, after.skip_blanks()));
    }

    if let Some(after) = sign.after(":") {
        let value = after.skip_blanks();
        if let Some(value) = after_a_type(value) {
            return Some((Separator::Equals, value));
        }
        let is_tight = value.at == after.at && value.after_quote().is_none();
        let separator = if is_tight { Separator::Loose } else { Separator::Colon };
        return Some((separator, value));
    }

    if let Some(after) = name_end.after(">") {
        return Some((Separator::Tag, after));
    }
    let argument = if is_quoted { sign.after(",") } else { sign.after("(") };
    if let Some(value) = argument.map(TextCursor::skip_blanks) {
        return opens_a_string(value).then_some((Separator::Loose, value));
    }
    if sign.at == end.at {
        return None;
    }
    Some((Separator::Space, sign.skip("is ")))
}

/// The colon in `Unseal Key 1: …`.
fn after_a_number(name_end: TextCursor<'_>) -> Option<TextCursor<'_>> {
    let number = name_end.after(" ")?.word(|byte| byte.is_ascii_digit());
    (number.bytes.len() == 1 && number.end().after(": ").is_some()).then(|| number.end())
}

/// Whether a value opens with its own `name=`. It is then passed over, since the last such name has the true value.
pub fn repeats_its_name(value: TextCursor<'_>) -> bool {
    let name = value.word(is_in_a_name).bytes;
    let Some(earlier) = value.back(name.len() + 1) else {
        return false;
    };
    !name.is_empty()
        && value.forward(name.len()).is_at(b"=")
        && earlier.word(is_in_a_name).bytes == name
        && earlier.starts_a_word()
}

/// Whether a string, or a string of bytes, opens here.
pub fn opens_a_string(start: TextCursor<'_>) -> bool {
    start.skip("b").after_quote().is_some()
}

/// Steps into `Some("…")` and its like, or into a list. A list is often one of messages or rules, so it says less.
pub fn unwrap_value(separator: Separator, value: TextCursor<'_>) -> (Separator, TextCursor<'_>) {
    let mut inside = value;
    while let Some(next) = WRAPPERS.iter().find_map(|wrapper| inside.after(wrapper)) {
        inside = next;
    }
    if opens_a_string(inside) {
        return (separator, inside);
    }
    match value.after("[") {
        Some(item) if separator == Separator::Loose || (separator == Separator::Colon && opens_a_string(item)) => {
            (Separator::Loose, item)
        }
        _ => (separator, value),
    }
}

/// The value in `name="password" value="…"` or `"name": "PASSWORD", "value": "…"`.
fn value_of_a_pair(name_end: TextCursor<'_>) -> Option<TextCursor<'_>> {
    let label = name_end
        .skip(",")
        .skip_blanks()
        .skip_quote()
        .after_any_case("value")?
        .skip_quote()
        .skip_blanks();
    Some(label.after("=").or(label.after(":"))?.skip_blanks())
}

/// The value in `name: &str = "…"`.
fn after_a_type(start: TextCursor<'_>) -> Option<TextCursor<'_>> {
    let end = start.word(|byte| is_in_a_name(byte) || b"&[]<>?".contains(&byte)).end();
    end.after(" = ")
}
