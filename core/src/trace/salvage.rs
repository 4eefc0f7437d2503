//! The whole records in a damaged line.
//!
//! Two writers that share a file, or one that was killed and started again, leave records back to back, or a torn one
//! followed by a whole one.

use super::event::{Field, leading};

/// The most records that are taken from the end of one line.
const MAX_TRAILING_RECORDS: usize = 64;

/// What could be saved of a damaged line.
pub struct Salvage<'a> {
    pub records: Vec<&'a str>,
    /// Whether nothing else is on the line.
    pub is_complete: bool,
}

/// The whole records at the start of `line`, and then those at its end.
pub fn salvage(line: &str) -> Salvage<'_> {
    let mut records = Vec::new();
    let mut rest = line.trim_ascii();
    while let Some((record, after)) = split_leading_object(rest) {
        records.push(record);
        rest = after.trim_ascii_start();
    }
    let is_complete = rest.is_empty();

    let mut trailing = Vec::new();
    while trailing.len() < MAX_TRAILING_RECORDS
        && let Some((before, record)) = split_trailing_object(rest)
    {
        trailing.push(record);
        rest = before.trim_ascii_end();
    }
    records.extend(trailing.into_iter().rev());

    Salvage { records, is_complete }
}

/// The JSON object that `text` starts with, and what follows it.
fn split_leading_object(text: &str) -> Option<(&str, &str)> {
    if !text.starts_with('{') {
        return None;
    }
    let (value, rest) = leading::<Field>(text)?;
    Some((value.json()?, rest))
}

/// What comes before the JSON object that `text` ends with, and that object.
fn split_trailing_object(text: &str) -> Option<(&str, &str)> {
    let (before, record) = text.split_at_checked(start_of_last_value(text.as_bytes())?)?;
    // After one of these, it may be a value inside the torn record, such as a tool's input.
    if before.trim_ascii_end().ends_with([':', ',', '[']) {
        return None;
    }
    split_leading_object(record)?;
    Some((before, record))
}

/// Walks back from a closing brace to its opening one, since the quotes of a torn record before it cannot be trusted.
fn start_of_last_value(bytes: &[u8]) -> Option<usize> {
    let is_escaped = |at: usize| {
        let backslashes = bytes.iter().take(at).rev().take_while(|&&byte| byte == b'\\');
        backslashes.count() % 2 == 1
    };
    let mut depth = 0_usize;
    let mut is_in_string = false;
    for (at, byte) in bytes.iter().enumerate().rev() {
        match byte {
            b'"' if !is_escaped(at) => is_in_string = !is_in_string,
            b'}' if !is_in_string => depth += 1,
            b'{' if !is_in_string => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return Some(at);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(line: &str, records: &[&str], is_complete: bool) {
        let found = salvage(line);
        assert_eq!(
            (found.records.as_slice(), found.is_complete),
            (records, is_complete),
            "{line}"
        );
    }

    #[test]
    fn whole_records_are_found_at_both_ends() {
        check(r#"{"a":1} {"b":"}"}"#, &[r#"{"a":1}"#, r#"{"b":"}"}"#], true);
        check(
            r#"{"a":1}{"torn":"x{"b":"\"{"}{"c":3}"#,
            &[r#"{"a":1}"#, r#"{"b":"\"{"}"#, r#"{"c":3}"#],
            false,
        );
        check("\0\0{\"a\":1}", &[r#"{"a":1}"#], false);
    }

    #[test]
    fn a_value_inside_a_torn_record_is_no_record() {
        check(r#"{"input":{"type":"result"}"#, &[], false);
        check("[]", &[], false);
    }
}
