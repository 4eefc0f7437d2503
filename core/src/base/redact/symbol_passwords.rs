//! Generated passwords that are full of symbols. These can spell the beginning of any placeholder or call.

use super::cursor::is_in_a_name;
use super::words::{is_among, is_random, parts, words};

const MIN_BYTES: usize = 8;
const MIN_PARTS: usize = 4;

/// Whether a whole value is a generated mix of letters, digits and symbols, and is neither a placeholder nor plain code.
pub fn is_symbol_password(value: &[u8]) -> bool {
    let has_symbols = value.iter().any(|byte| !is_in_a_name(*byte) && !b"-./".contains(byte));
    if value.len() < MIN_BYTES || !has_symbols || !value.iter().all(u8::is_ascii_graphic) {
        return false;
    }

    let kinds = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    let is_mixed = kinds.iter().filter(|kind| value.iter().any(kind)).count() >= 2;
    let part_count = parts(value).count();
    let letters_and_digits = value.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
    // The words and numbers that people write have three characters or more, on average.
    let has_short_parts = part_count >= MIN_PARTS && letters_and_digits < part_count * 3;
    is_mixed && has_short_parts && !is_well_formed_code(value)
}

fn is_well_formed_code(value: &[u8]) -> bool {
    is_reference(value) || has_variable(value) || is_regex(value) || is_between_strings(value)
}

/// Whether all of it refers to a plain name, as `$dbPw`, `{{.db.pw}}`, `<myPw1>` and `db[0].getPw()` do.
fn is_reference(value: &[u8]) -> bool {
    let mut path = value;
    if let [b'$' | b'%' | b'#' | b'&' | b'*' | b'@' | b':', rest @ ..] = path {
        path = rest;
    }
    if let [rest @ .., b',' | b';' | b'%'] = path {
        path = rest;
    }
    let is_in_a_path = |byte: &u8| is_in_a_name(*byte) || b".-:()[]{}<>".contains(byte);
    path.iter().all(is_in_a_path) && is_balanced(path) && !is_random(path)
}

/// Whether each bracket is closed, in the right order.
fn is_balanced(value: &[u8]) -> bool {
    let mut awaited = Vec::new();
    for byte in value {
        match byte {
            b'(' => awaited.push(b')'),
            b'[' => awaited.push(b']'),
            b'{' => awaited.push(b'}'),
            b'<' => awaited.push(b'>'),
            b')' | b']' | b'}' | b'>' if awaited.pop() != Some(*byte) => return false,
            _ => {}
        }
    }
    awaited.is_empty()
}

/// Whether it holds a whole `${NAME}` or `${NAME:-default}`.
fn has_variable(value: &[u8]) -> bool {
    let mut bodies = value
        .split(|byte| *byte == b'$')
        .skip(1)
        .filter_map(|rest| rest.strip_prefix(b"{"));
    let names_a_variable = |body: &[u8]| {
        let length = body
            .iter()
            .take_while(|byte| is_in_a_name(**byte) || **byte == b'.')
            .count();
        length > 0 && matches!(body.get(length), Some(b'}' | b':'))
    };
    bodies.any(names_a_variable) && is_balanced(value)
}

/// Whether it is a regular expression with a range of characters or a group.
fn is_regex(value: &[u8]) -> bool {
    value
        .windows(3)
        .any(|range| matches!(range, b"a-z" | b"A-Z" | b"a-f" | b"0-9" | b"(?:"))
}

/// Whether it is what lies between two strings: the code in `"pw="+a.b[1]+"&"`, or JSON's numbers and brackets.
fn is_between_strings(value: &[u8]) -> bool {
    matches!(value, [b'+', .., b'+'] | [b'.', b'$', .., b'.'])
        || words(value).all(|word| is_among(word, &["e", "true", "false", "null"]))
}
