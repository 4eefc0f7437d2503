//! The limit on the number of values in a document.
//!
//! Parsed, a value takes up to some hundred bytes, however short it is written. So values are counted in the text,
//! before any is made.

use crate::base::error::Invalid;
use crate::require;

/// The most values in an input. What agentkit writes reaches its limit of 16 MiB first.
pub const MAX_VALUES: usize = 1_000_000;

/// The most values in a stored file. Inputs of 16 MiB were once stored whatever they held, and none holds as many.
pub const MAX_STORED_VALUES: usize = 10_000_000;

const ADVICE: &str = "check that it is the right file, or split it";

/// Refuses JSON that holds more than `limit` values.
pub fn admit_json(text: &str, limit: usize) -> Result<(), Invalid> {
    // Each value takes a byte at least, so most documents need no counting.
    require!(
        text.len() <= limit || json_values(text) <= limit,
        "it holds more than the limit of {limit} values; {ADVICE}"
    );
    Ok(())
}

/// Refuses TOML that holds too many tokens. Its parser keeps a record of each key, value, sign, comment and stretch of
/// white space.
pub fn admit_toml(text: &str) -> Result<(), Invalid> {
    let mut tokens = toml_parser::Source::new(text).lex();
    require!(
        tokens.nth(MAX_VALUES).is_none(),
        "it holds more than the limit of {MAX_VALUES} values and other tokens; {ADVICE}"
    );
    Ok(())
}

/// How many values there are, if `text` is JSON. Each but the outermost follows a comma or is the first in its brackets.
fn json_values(text: &str) -> usize {
    let mut bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).peekable();
    let mut count = 1;
    while let Some(byte) = bytes.next() {
        match byte {
            b',' => count += 1,
            b'[' | b'{' if !matches!(bytes.peek(), Some(b']' | b'}')) => count += 1,
            b'"' => skip_string(&mut bytes),
            _ => {}
        }
    }
    count
}

fn skip_string(bytes: &mut impl Iterator<Item = u8>) {
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => return,
            b'\\' => {
                let _escaped = bytes.next();
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_counts_once_and_nothing_in_a_string_does() {
        for (text, values) in [
            ("1", 1),
            ("[ ]", 1),
            (r#"[{}, [], [[0]], {"a": null, "b": {"c": ""}}]"#, 10),
            (r#"{"a,[\"": "{,\\", "b": ["]"]}"#, 4),
        ] {
            assert_eq!(json_values(text), values, "{text}");
        }
    }

    #[test]
    fn the_limit_itself_is_admitted() {
        assert_eq!(admit_json("[1,2]", 3), Ok(()));
        assert!(
            admit_json("[1,2,3]", 3)
                .unwrap_err()
                .to_string()
                .contains("the limit of 3 values")
        );
    }
}
