//! Redaction for what a proof or a page holds. Unlike a log's, it moves no line and leaves JSON whole.
//!
//! It works line by line, so a line comes out the same in a file, in the diff and in a trace that quotes either.

use std::borrow::Cow;

use super::found::{FoundSecret, replace};
use super::keys::{self, KeyLines, has_marker};
use super::lines::lines_with_endings;
use super::{Redactor, pem, shapes};
use crate::base::json::Value;

/// Redacts files, diffs and traces, and keeps each line in its place.
///
/// ```
/// use agentkit_core::base::redact::Scrubber;
///
/// let record = r#"{"user": "app", "password": "walnut77"}"#;
/// assert_eq!(Scrubber::default().json(record), r#"{"user": "app", "password": "[REDACTED]"}"#);
/// ```
#[derive(Default)]
pub struct Scrubber {
    redactor: Redactor,
    keys: KeyLines,
}

impl Scrubber {
    /// A scrubber that knows the values of the variables whose names say that they are secret.
    pub fn for_environment(variables: &[(String, String)]) -> Self {
        let mut redactor = Redactor::for_environment(variables);
        redactor.values.forget_short_words();
        Self {
            redactor,
            keys: KeyLines::default(),
        }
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

    /// `text` with its secrets replaced.
    pub fn text(&self, text: &str) -> String {
        self.scrub(text, &KeyLines::from_text(text)).into_owned()
    }

    /// JSON, or lines of it, with the secrets replaced that each string holds once it is decoded.
    pub fn json(&self, text: &str) -> String {
        let keys = KeyLines::from_text(text);
        let mut clean = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            self.scrub_json_line(line, &keys, &mut clean);
        }
        clean
    }

    fn scrub_json_line(&self, line: &str, keys: &KeyLines, clean: &mut String) {
        let mut rest = line;
        let mut previous_literal = "";
        while let Some((before, literal, after)) = next_string(rest) {
            let is_a_value = before.trim() == ":";
            let name = if is_a_value { previous_literal } else { "" };
            clean.push_str(before);
            if is_a_label(name, literal, after) {
                clean.push_str(literal);
            } else {
                clean.push_str(&self.scrub_json_string(name, literal, keys));
            }
            previous_literal = literal;
            rest = after;
        }

        // After a record's last string come only numbers and brackets. Anything else is a stray or torn line.
        let ends_a_record = rest.trim_end().ends_with('}') && rest != line;
        if ends_a_record {
            clean.push_str(rest);
        } else {
            clean.push_str(&self.scrub(rest, keys));
        }
    }

    /// A JSON string, which keeps its spelling unless it holds a secret. `name` is that of its member, with its quotes,
    /// or is empty.
    fn scrub_json_string<'a>(&self, name: &str, literal: &'a str, keys: &KeyLines) -> Cow<'a, str> {
        let decoded = match literal.get(1..literal.len() - 1) {
            Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain),
            _ => match serde_json::from_str::<String>(literal) {
                Ok(decoded) => Cow::Owned(decoded),
                Err(_) => return self.scrub(literal, keys),
            },
        };
        let mut found = self.find(&decoded, keys);
        if shapes::has_keyword(name) {
            found.extend(secrets_of_a_member(name, &decoded));
        }
        if found.is_empty() {
            return literal.into();
        }
        Value::from(replace(&decoded, found)).to_string().into()
    }

    fn scrub<'a>(&self, text: &'a str, keys: &KeyLines) -> Cow<'a, str> {
        replace(text, self.find(text, keys))
    }

    /// The secrets in `text`. `keys` are those of the whole of which it is a part.
    fn find(&self, text: &str, keys: &KeyLines) -> Vec<FoundSecret> {
        let mut found = self.redactor.find(text);
        let known = [&self.keys, keys];
        let has_markers = has_marker(text.as_bytes());
        let mut start = 0;
        for (line, end) in lines_with_endings(text) {
            let blocks = if has_markers { pem::blocks(line) } else { Vec::new() };
            let ranges = blocks.into_iter().chain(keys::find(line, &known));
            found.extend(ranges.map(|range| FoundSecret::likely(start + range.start..start + range.end)));
            start += line.len() + end.len();
        }
        found
    }
}

/// Whether a string is a plain word that names a member or the kind of a record. A trace could not be read without
/// such a word, so it stays even if a variable happens to hold it too.
fn is_a_label(name: &str, literal: &str, after: &str) -> bool {
    let is_in_a_labels_place = after.starts_with(':') || matches!(name, r#""type""# | r#""subtype""# | r#""role""#);
    let is_in_a_plain_word = |byte: u8| byte.is_ascii_lowercase() || matches!(byte, b'_' | b'"');
    is_in_a_labels_place && literal.bytes().all(is_in_a_plain_word)
}

/// What the name of a member gives away in its value, as places in that value.
fn secrets_of_a_member(name: &str, value: &str) -> impl Iterator<Item = FoundSecret> {
    let member = format!("{name}: \"{value}\"");
    let offset = member.len() - value.len() - 1;
    let in_the_value = shapes::find(&member)
        .into_iter()
        .filter(move |found| found.range.start >= offset);
    in_the_value.map(move |found| FoundSecret {
        range: found.range.start - offset..found.range.end - offset,
        ..found
    })
}

/// What precedes the next JSON string, that string with its quotes, and what follows it.
fn next_string(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_at_checked(text.find('"')?)?;
    let mut end = 1;
    loop {
        end += memchr::memchr2(b'"', b'\\', rest.as_bytes().get(end..)?)?;
        if rest.as_bytes().get(end) == Some(&b'"') {
            let (literal, after) = rest.split_at_checked(end + 1)?;
            return Some((before, literal, after));
        }
        // A backslash takes the next byte with it.
        end += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::base::redact::REDACTED;

    #[test]
    fn a_backslash_before_a_secret_does_not_hide_it() {
        for (before, secret) in [(r"HOST\", "top-secret-value"), (r"C:\u", "c0ffee-and-cake")] {
            let scrubber = Scrubber::for_environment(&[("API_TOKEN".to_owned(), secret.to_owned())]);
            assert_eq!(
                scrubber.text(&format!("{before}{secret}")),
                format!("{before}{REDACTED}")
            );
        }
    }

    #[test]
    fn a_key_goes_and_every_line_keeps_its_place_and_its_mark() {
        let body = "b3BlbnNzaC1rZXk+djE".repeat(3);
        let file = format!("-----BEGIN PRIVATE KEY-----\n{body}\nc2hvcnQ5OQ==\n-----END PRIVATE KEY-----\nafter\n");
        let mut scrubber = Scrubber::default();
        assert_eq!(
            scrubber.text(&file),
            file.replace(&body, REDACTED).replace("c2hvcnQ5OQ==", REDACTED)
        );
        scrubber.learn(&file);
        assert_eq!(scrubber.text(&format!("7\t+{body}\n")), "7\t+[REDACTED]\n");
    }

    #[test]
    fn a_heading_in_source_code_hides_nothing_after_it() {
        let code = "a(\"-----BEGIN PRIVATE KEY-----\nb();\n";
        assert_eq!(Scrubber::default().text(code), code);
    }

    #[test]
    fn the_name_of_a_member_counts_for_its_value() {
        let record = |secret: &str| json!({"input": {"password": secret, "user": "walnut77"}}).to_string();
        assert_eq!(Scrubber::default().json(&record("walnut77")), record(REDACTED));
    }

    #[test]
    fn json_stays_json_at_every_depth() {
        let variables = [("A_TOKEN", "12345678"), ("B_TOKEN", "é\"é\"é\"é"), ("MAX_TOKENS", "1")];
        let scrubber = Scrubber::for_environment(&variables.map(|(name, value)| (name.into(), value.into())));
        let record = |secret: &str| {
            let inner = json!({"quote": format!("Bearer {secret}\n1")}).to_string();
            format!(
                "{}\nstray Bearer {secret}\n",
                json!({"count": 12_345_678, "text": inner, "last": 1})
            )
        };
        assert_eq!(scrubber.json(&record("abc123")), record("[REDACTED]"));
        assert_eq!(
            scrubber.json(r#"{"a": "12345678 \u00e9\"é\"é\"é"}"#),
            r#"{"a": "[REDACTED] [REDACTED]"}"#
        );
    }
}
