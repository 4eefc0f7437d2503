//! Takes secrets out of text before it is stored or shown.

mod keys;
mod scrub;
mod shapes;
mod values;
mod words;

use std::borrow::Cow;
use std::ops::Range;

use keys::KeyLines;
pub use scrub::Scrubber;
use shapes::{SHAPES, home_path, matches};
use values::Values;

use crate::json::Value;
use crate::order;

pub const REDACTED: &str = "[REDACTED]";

/// Redacts logs and messages: the well-known shapes of secrets, and the values of the variables that it was given.
#[derive(Default)]
pub struct Redactor {
    values: Values,
}

impl Redactor {
    /// Knows the values of the variables whose names say that they are secret.
    pub fn for_environment(variables: &[(String, String)]) -> Self {
        let mut values = Values::default();
        values.add_environment(variables);
        Self { values }
    }

    /// Also knows the values of the variables that a user passed to commands, unless they are plainly harmless.
    pub fn with_passed(mut self, variables: &[(String, String)]) -> Self {
        self.values.add_passed(variables);
        self
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.text_knowing(text, &[&KeyLines::of(text)])
    }

    fn text_knowing<'a>(&self, text: &'a str, known: &[&KeyLines]) -> Cow<'a, str> {
        // Every rule sees the original: a short secret that was replaced first could break up a longer one.
        let mut found: Vec<_> = self.values.find(text).map(|range| (range, REDACTED)).collect();
        for (scan, replacement) in SHAPES {
            found.extend(matches(text, scan).map(|range| (range, replacement)));
        }
        found.extend(keys::find(text, known).map(|range| (range, REDACTED)));
        order::sort_by_key(&mut found, |(range, _)| range.start);
        replace(text, &mut found.into_iter())
    }
}

/// Redacts what a person or an agent wrote for others to read: secrets, and paths in home folders too.
pub fn prose(text: &str) -> String {
    let text = Redactor::default().text(text);
    replace(&text, &mut matches(&text, home_path).map(|range| (range, "[LOCAL_PATH]"))).into_owned()
}

/// Applies `redact` to every string value inside `value`.
pub fn strings(value: &mut Value, redact: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = redact(text),
        Value::Array(items) => items.iter_mut().for_each(|item| strings(item, redact)),
        Value::Object(object) => object.values_mut().for_each(|item| strings(item, redact)),
        _ => {}
    }
}

/// Takes ranges in the order of their starts. Those that overlap share the first one's replacement.
fn replace<'a>(text: &'a str, found: &mut dyn Iterator<Item = (Range<usize>, &str)>) -> Cow<'a, str> {
    let (mut redacted, mut done) = (String::new(), 0);
    for (range, replacement) in found {
        redacted.extend(text.get(done..range.start).into_iter().flat_map(|kept| [kept, replacement]));
        done = done.max(range.end);
    }
    if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(redacted + text.get(done..).unwrap_or_default()) }
}

/// Each line with what ends it. An escape ends one too, since a string can hold JSON in turn.
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let start = memchr::memchr2(b'\n', b'\\', text.as_bytes()).unwrap_or(text.len());
        let (line, rest) = text.split_at_checked(start).filter(|_| !text.is_empty())?;
        let backslashes = rest.bytes().take_while(|byte| *byte == b'\\').count();
        let escaped = match rest.as_bytes().get(backslashes..)? {
            [b'n' | b'r' | b't' | b'"' | b'\n', ..] => 1,
            [b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) => 5,
            _ => 0,
        };
        let (end, rest) = rest.split_at_checked(backslashes + escaped)?;
        text = rest;
        Some((line, end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    pub fn check(text: &str, expected: &str) {
        assert_eq!(Redactor::default().text(text), expected);
    }

    #[test]
    fn a_token_starts_at_a_word_or_after_a_colour() {
        check("task-abcdefgh1234", "task-abcdefgh1234");
        check("\x1b[1;31msk-abcdefgh1234\x1b[0m", "\x1b[1;31m[REDACTED]\x1b[0m");
    }

    #[test]
    fn a_token_starts_after_an_escaped_line_end() {
        check(r"a\nsk-abcdefgh1234", r"a\n[REDACTED]");
    }

    #[test]
    fn a_short_secret_does_not_break_up_a_token() {
        let redactor = Redactor::for_environment(&[("USE_TOKEN".into(), "1".into())]);
        assert_eq!(redactor.text("Bearer a1b sk-abcd1efgh234"), "Bearer [REDACTED] [REDACTED]");
    }

    #[test]
    fn bearer_tokens_go_whole() {
        check("\x1b[1mBearer\x1b[0m abc", "\x1b[1mBearer [REDACTED]");
        check("auth: bearer  a%3D|b' next", "auth: Bearer [REDACTED]' next");
        check("forbearer of bearers", "forbearer of bearers");
    }

    #[test]
    fn only_the_password_leaves_a_url() {
        check("postgres://app:p@ss@db/main", "postgres://app:[REDACTED]@db/main");
        check("https://u:ab/cd+ef@h/x", "https://u:[REDACTED]@h/x");
        check("http://[::1]:80/@scope", "http://[::1]:80/@scope");
        check("redis://:pass@cache", "redis://:[REDACTED]@cache");
        check("http://host:8080/a@b git://me@host:22", "http://host:8080/a@b git://me@host:22");
    }

    #[test]
    fn a_private_key_goes_to_its_end_or_the_texts() {
        check("a -----BEGIN RSA PRIVATE KEY-----\nxx\n-----END RSA PRIVATE KEY----- b", "a [REDACTED] b");
        check("a -----BEGIN PRIVATE KEY-----\nxx", "a [REDACTED]");
        check("-----BEGIN CERTIFICATE-----", "-----BEGIN CERTIFICATE-----");
    }

    #[test]
    fn a_secret_inside_a_secret_leaves_nothing() {
        let variables = [("A_TOKEN", "one"), ("my_Api-Key", "one-more"), ("REGION", "north"), ("B_TOKEN", "")];
        let redactor = Redactor::for_environment(&variables.map(|(name, value)| (name.into(), value.into())));
        assert_eq!(redactor.text("one one-more north"), "[REDACTED] [REDACTED] north");
    }

    #[test]
    fn prose_loses_home_paths_too() {
        assert_eq!(
            prose("see '/home/dev/a.log' and /Users/dev or /home/"),
            "see '[LOCAL_PATH]' and [LOCAL_PATH] or /home/"
        );
    }
}
