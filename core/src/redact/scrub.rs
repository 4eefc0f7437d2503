//! Redaction for what a proof or a page holds. Unlike a log's, it moves no line and leaves JSON whole.
//!
//! It works line by line, so a line comes out the same in a file, in the diff and in a trace that quotes either.

use std::borrow::Cow;

use super::keys::{KeyLines, has_marker};
use super::{REDACTED, Redactor, pieces, replace};
use crate::json::Value;
use crate::order;

#[derive(Default)]
pub struct Scrubber {
    redactor: Redactor,
    keys: KeyLines,
}

impl Scrubber {
    /// Knows the values of the variables whose names say that they are secret.
    pub fn for_environment(variables: &[(String, String)]) -> Self {
        let mut redactor = Redactor::for_environment(variables);
        redactor.values.forget_short_words();
        Self { redactor, keys: KeyLines::default() }
    }

    /// Also knows the values of the variables that a user passed to commands, unless they are plainly harmless.
    pub fn with_passed(mut self, variables: &[(String, String)]) -> Self {
        self.redactor.values.add_passed(variables);
        self.redactor.values.forget_short_words();
        self
    }

    /// A redactor that knows the same values.
    pub fn into_redactor(self) -> Redactor {
        self.redactor
    }

    /// Learns the keys and certificates in a text, so that a part of one is known where its markers are not.
    pub fn learn(&mut self, text: &str) {
        self.keys.learn(text);
    }

    /// Like [`Self::learn`]. Decoded, a binary file takes up to three times its size, so only one with a marker is.
    pub fn learn_file(&mut self, bytes: &[u8]) {
        if has_marker(bytes) {
            self.learn(&String::from_utf8_lossy(bytes));
        }
    }

    pub fn text(&self, text: &str) -> String {
        self.by_line(text, &KeyLines::of(text)).into_owned()
    }

    /// For JSON, or lines of it: redacts each string as it reads once decoded.
    pub fn json(&self, text: &str) -> String {
        let (keys, mut clean) = (KeyLines::of(text), String::with_capacity(text.len()));
        for line in text.split_inclusive('\n') {
            let mut rest = line;
            while let Some((before, literal, after)) = next_string(rest) {
                clean += before;
                clean += &self.json_string(literal, &keys);
                rest = after;
            }
            // After a record's last string come only numbers and brackets. Anything else is a stray or torn line.
            let ends_a_record = rest.trim_end().ends_with('}') && rest != line;
            clean += &if ends_a_record { rest.into() } else { self.by_line(rest, &keys) };
        }
        clean
    }

    /// It keeps its spelling unless it holds a secret.
    fn json_string<'a>(&self, literal: &'a str, keys: &KeyLines) -> Cow<'a, str> {
        match serde_json::from_str::<String>(literal).as_deref().map(|text| self.by_line(text, keys)) {
            Ok(Cow::Borrowed(_)) => literal.into(),
            Ok(Cow::Owned(changed)) => Value::from(changed).to_string().into(),
            Err(_) => self.by_line(literal, keys),
        }
    }

    /// `keys` are those of the whole of which `text` is a part.
    fn by_line<'a>(&self, text: &'a str, keys: &KeyLines) -> Cow<'a, str> {
        let redact = |text| self.redactor.text_knowing(text, &[&self.keys, keys]);
        if !text.contains('\\') && matches!(redact(text), Cow::Borrowed(_)) {
            return Cow::Borrowed(text);
        }
        // What looks like an escape may be a part of a known value, so those go before the text is cut into pieces.
        let mut values: Vec<_> = self.redactor.values.find(text).map(|range| (range, REDACTED)).collect();
        order::sort_by_key(&mut values, |(range, _)| range.start);
        let without_values = replace(text, &mut values.into_iter());
        let redact = |text| self.redactor.text_knowing(text, &[&self.keys, keys]);
        let clean: String = pieces(&without_values).flat_map(|(line, end)| [redact(line), end.into()]).collect();
        if clean == text { Cow::Borrowed(text) } else { Cow::Owned(clean) }
    }
}

/// What precedes the next JSON string, that string with its quotes, and what follows it.
fn next_string(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_at_checked(text.find('"')?)?;
    let mut end = 1;
    loop {
        end += memchr::memchr2(b'"', b'\\', rest.as_bytes().get(end..)?)?;
        if rest.as_bytes().get(end) == Some(&b'"') {
            return rest.split_at_checked(end + 1).map(|(literal, after)| (before, literal, after));
        }
        end += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::json;

    #[test]
    fn a_backslash_before_a_secret_does_not_hide_it() {
        for (before, secret) in [(r"HOST\", "top-secret-value"), (r"C:\u", "c0ffee-and-cake")] {
            let scrubber = Scrubber::for_environment(&[("API_TOKEN".to_owned(), secret.to_owned())]);
            assert_eq!(scrubber.text(&format!("{before}{secret}")), format!("{before}{REDACTED}"));
        }
    }

    #[test]
    fn a_key_goes_and_every_line_keeps_its_place_and_its_mark() {
        let body = "b3BlbnNzaC1rZXk+djE".repeat(3);
        let file = format!("-----BEGIN PRIVATE KEY-----\n{body}\nc2hvcnQ5OQ==\n-----END PRIVATE KEY-----\nafter\n");
        let mut scrubber = Scrubber::default();
        assert_eq!(scrubber.text(&file), "[REDACTED]\n[REDACTED]\n[REDACTED]\n-----END PRIVATE KEY-----\nafter\n");
        scrubber.learn(&file);
        assert_eq!(scrubber.text(&format!("7\t+{body}\n")), "7\t+[REDACTED]\n");
    }

    #[test]
    fn a_heading_in_source_code_hides_nothing_after_it() {
        assert_eq!(Scrubber::default().text("a(\"-----BEGIN PRIVATE KEY-----\nb();\n"), "a(\"[REDACTED]\nb();\n");
    }

    #[test]
    fn json_stays_json_at_every_depth() {
        let variables = [("A_TOKEN", "12345678"), ("B_TOKEN", "é\"é\"é\"é"), ("MAX_TOKENS", "1")];
        let scrubber = Scrubber::for_environment(&variables.map(|(name, value)| (name.into(), value.into())));
        let record = |secret: &str| {
            let inner = json!({"quote": format!("Bearer {secret}\n1")}).to_string();
            format!("{}\nstray Bearer {secret}\n", json!({"count": 12_345_678, "text": inner, "last": 1}))
        };
        assert_eq!(scrubber.json(&record("abc")), record("[REDACTED]"));
        assert_eq!(scrubber.json(r#"{"a": "12345678 \u00e9\"é\"é\"é"}"#), r#"{"a": "[REDACTED] [REDACTED]"}"#);
    }
}
