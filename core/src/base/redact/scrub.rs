//! Redaction for what a proof or a page holds. Unlike a log's, it moves no line and leaves JSON whole.
//!
//! It works line by line, so a line comes out the same in a file, in the diff and in a trace that quotes either.

use std::borrow::Cow;

use super::keys::{self, KeyLines, has_marker};
use super::shapes::{self, FoundSecret};
use super::{Redactor, pem, pieces, replace};
use crate::base::json::Value;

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

    pub fn text(&self, text: &str) -> String {
        self.by_line(text, &KeyLines::of(text)).into_owned()
    }

    /// For JSON, or lines of it: redacts each string as it reads once decoded.
    pub fn json(&self, text: &str) -> String {
        let (keys, mut clean) = (KeyLines::of(text), String::with_capacity(text.len()));
        for line in text.split_inclusive('\n') {
            let mut rest = line;
            let mut previous = "";
            while let Some((before, literal, after)) = next_string(rest) {
                let name = if before.trim() == ":" { previous } else { "" };
                clean += before;
                let is_a_label = after.starts_with(':') || matches!(name, "\"type\"" | "\"subtype\"" | "\"role\"");
                // A trace could not be read without such a word, even if a variable happens to hold it too.
                if is_a_label
                    && literal
                        .bytes()
                        .all(|byte| byte.is_ascii_lowercase() || b"_\"".contains(&byte))
                {
                    clean += literal;
                } else {
                    clean += &self.json_string(name, literal, &keys);
                }
                previous = literal;
                rest = after;
            }
            // After a record's last string come only numbers and brackets. Anything else is a stray or torn line.
            let ends_a_record = rest.trim_end().ends_with('}') && rest != line;
            clean += &if ends_a_record {
                rest.into()
            } else {
                self.by_line(rest, &keys)
            };
        }
        clean
    }

    /// It keeps its spelling unless it holds a secret. `name` is that of its member, with its quotes, or is empty.
    fn json_string<'a>(&self, name: &str, literal: &'a str, keys: &KeyLines) -> Cow<'a, str> {
        let decoded = match literal.get(1..literal.len() - 1) {
            Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain),
            _ => match serde_json::from_str::<String>(literal) {
                Ok(decoded) => Cow::Owned(decoded),
                Err(_) => return self.by_line(literal, keys),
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

    fn by_line<'a>(&self, text: &'a str, keys: &KeyLines) -> Cow<'a, str> {
        replace(text, self.find(text, keys))
    }

    /// `keys` are those of the whole of which `text` is a part.
    fn find(&self, text: &str, keys: &KeyLines) -> Vec<FoundSecret> {
        let mut found = self.redactor.find(text);
        let known = [&self.keys, keys];
        let has_markers = has_marker(text.as_bytes());
        let mut start = 0;
        for (line, end) in pieces(text) {
            let blocks = if has_markers { pem::blocks(line) } else { Vec::new() };
            let ranges = blocks.into_iter().chain(keys::find(line, &known));
            found.extend(ranges.map(|range| FoundSecret::likely(start + range.start..start + range.end)));
            start += line.len() + end.len();
        }
        found
    }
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
            return rest
                .split_at_checked(end + 1)
                .map(|(literal, after)| (before, literal, after));
        }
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
