//! Redaction for what a proof or a page holds. Unlike a log's, it moves no line and leaves JSON whole.
//!
//! It works line by line, so a line comes out the same in a file, in the diff and in a trace that quotes either.

use std::borrow::Cow;

use super::{Redactor, secret_values};

/// A shorter value, such as the `1` of `MAX_THINKING_TOKENS=1`, would be found all over a trace.
const MIN_SECRET_BYTES: usize = 8;

/// The lines of a private key's body are longer than this, but for the last.
const MIN_KEY_LINE_BYTES: usize = 40;

#[derive(Clone, Default)]
pub struct Scrubber {
    secrets: Vec<String>,
}

impl Scrubber {
    pub fn for_environment(variables: &[(String, String)]) -> Self {
        let lines = secret_values(variables).flat_map(pieces).map(|(line, _)| line.trim());
        Self { secrets: lines.filter(|line| line.len() >= MIN_SECRET_BYTES).map(str::to_owned).collect() }
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(String::as_str)
    }

    /// Learns the private keys in a text, so that a part of one is known where its heading is not.
    pub fn learn(&mut self, text: &str) {
        if !text.contains("PRIVATE KEY") {
            return;
        }
        let (mut is_in_key, mut last) = (false, "");
        for (line, _) in pieces(text).filter(|(line, _)| !line.trim().is_empty()) {
            let runs = line.split(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it));
            let body = runs.max_by_key(|run| run.len()).unwrap_or_default().trim_start_matches('+');
            if line.contains("PRIVATE KEY") && line.contains("-----") {
                self.secrets.extend((is_in_key && last.len() >= MIN_SECRET_BYTES).then(|| last.to_owned()));
                (is_in_key, last) = (line.contains("-----BEGIN "), "");
            } else if is_in_key && body.len() >= MIN_KEY_LINE_BYTES && body.contains(|it: char| it.is_ascii_digit()) {
                self.secrets.push(body.to_owned());
                last = body;
            } else if !last.is_empty() {
                last = body;
            }
        }
        self.secrets.sort_unstable();
        self.secrets.dedup();
    }

    /// Like [`Self::learn`]. Decoded, a binary file takes up to three times its size, so only one with a key is.
    pub fn learn_file(&mut self, bytes: &[u8]) {
        if memchr::memmem::find(bytes, b"PRIVATE KEY").is_some() {
            self.learn(&String::from_utf8_lossy(bytes));
        }
    }

    pub fn text(&self, text: &str) -> String {
        let redactor = self.redactor_with_keys_of(text);
        by_line(&redactor, text).into_owned()
    }

    /// For JSON, or lines of it: redacts each string as it reads once decoded.
    pub fn json(&self, text: &str) -> String {
        let (redactor, mut clean) = (self.redactor_with_keys_of(text), String::with_capacity(text.len()));
        for line in text.split_inclusive('\n') {
            let mut rest = line;
            while let Some((before, literal, after)) = next_string(rest) {
                clean += before;
                clean += &match serde_json::from_str::<String>(literal).as_deref().map(|it| by_line(&redactor, it)) {
                    Ok(Cow::Borrowed(_)) => literal.into(),
                    Ok(Cow::Owned(changed)) => crate::json::Value::from(changed).to_string().into(),
                    Err(_) => by_line(&redactor, literal),
                };
                rest = after;
            }
            // After a record's last string come only numbers and brackets. Anything else is a stray or torn line.
            clean +=
                &if rest.trim_end().ends_with('}') && rest != line { rest.into() } else { by_line(&redactor, rest) };
        }
        clean
    }

    fn redactor_with_keys_of(&self, text: &str) -> Redactor {
        let mut informed = self.clone();
        informed.learn(text);
        Redactor::for_values(informed.secrets())
    }
}

fn by_line<'a>(redactor: &Redactor, text: &'a str) -> Cow<'a, str> {
    if !text.contains('\\') && matches!(redactor.text(text), Cow::Borrowed(_)) {
        return Cow::Borrowed(text);
    }
    let clean: String = pieces(text).flat_map(|(line, end)| [redactor.text(line), end.into()]).collect();
    if clean == text { Cow::Borrowed(text) } else { Cow::Owned(clean) }
}

/// Each line with what ends it. An escape ends one too, since a string can hold JSON in turn.
fn pieces(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let start = memchr::memchr2(b'\n', b'\\', text.as_bytes()).unwrap_or(text.len());
        let (line, rest) = text.split_at_checked(start).filter(|_| !text.is_empty())?;
        let backslashes = rest.bytes().take_while(|byte| *byte == b'\\').count();
        let letter = rest.as_bytes().get(backslashes).is_some_and(|next| b"nrt\"\n".contains(next));
        let (end, rest) = rest.split_at_checked(backslashes + usize::from(letter))?;
        text = rest;
        Some((line, end))
    })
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
