//! The whole records in a damaged line.
//!
//! Two writers that share a file, or one that was killed and started again, leave records back to back, or a torn one
//! followed by a whole one.

use super::event::{Field, leading};

pub struct Salvage<'a> {
    pub records: Vec<&'a str>,
    /// Nothing else is on the line.
    pub is_complete: bool,
}

pub fn salvage(line: &str) -> Salvage<'_> {
    let mut records = Vec::new();
    let mut rest = line.trim_ascii();
    while let Some((record, after)) = leading_object(rest) {
        records.push(record);
        rest = after.trim_ascii_start();
    }
    let leading = records.len();
    let is_complete = rest.is_empty();
    while let Some((before, record)) = trailing_object(rest) {
        records.insert(leading, record);
        rest = before.trim_ascii_end();
        if records.len() - leading == MAX_TRAILING_RECORDS {
            break;
        }
    }
    Salvage { records, is_complete }
}

const MAX_TRAILING_RECORDS: usize = 64;

fn leading_object(text: &str) -> Option<(&str, &str)> {
    let (value, rest) = text.starts_with('{').then(|| leading::<Field>(text))??;
    Some((value.json()?, rest))
}

/// Walks back from the closing brace, since the quotes of a torn record before it cannot be trusted.
fn trailing_object(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let is_escaped = |at: usize| bytes.iter().take(at).rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    let (mut depth, mut in_string) = (0_usize, false);
    for (at, byte) in bytes.iter().enumerate().rev() {
        match byte {
            b'"' if !is_escaped(at) => in_string = !in_string,
            b'}' if !in_string => depth += 1,
            b'{' if !in_string => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            let (before, record) = text.split_at_checked(at)?;
            // After one of these, it may be a value inside the torn record, such as a tool's input.
            let is_inner = before.trim_ascii_end().ends_with([':', ',', '[']);
            return (!is_inner && leading_object(record).is_some()).then_some((before, record));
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
