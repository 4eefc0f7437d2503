//! The secrets that are known by their values, since variables hold them.

use std::ops::Range;

use memchr::memmem::Finder;
use percent_encoding::percent_decode_str;

use super::cursor::TextCursor;
use super::harmless::{MIN_LONG_BYTES, MIN_SECRET_DIGITS, Suspicion, is_harmless, is_too_plain, suspicion_by_name};
use super::lines::lines_with_endings;
use super::words::{has_random_piece, is_random, parts};
use crate::base::json::Value;
use crate::base::usual_variables::{describes_the_machine, proxy_secrets};

/// The values that are taken out of a text.
#[derive(Clone, Default)]
pub struct KnownValues(Vec<Secret>);

/// One spelling of a secret, with the name of the variable that holds it.
#[derive(Clone)]
struct Secret {
    variable: String,
    text: Finder<'static>,
    suspicion: Suspicion,
}

impl KnownValues {
    /// Adds the values that the variables' names call secret, and the passwords in URLs.
    pub fn add_environment(&mut self, variables: &[(String, String)]) {
        for (name, value) in variables {
            if let Some(suspicion) = suspicion_by_name(name) {
                self.add(name, value, suspicion);
            }
            for secret in proxy_secrets(name, value) {
                self.add(name, &secret, Suspicion::Named);
            }
            if let Some(password) = password_in_url(value) {
                self.add(name, password, Suspicion::Named);
                self.add(
                    name,
                    &percent_decode_str(password).decode_utf8_lossy(),
                    Suspicion::Named,
                );
            }
        }
    }

    /// Adds the values of the variables that a user passed to commands, whatever their names.
    pub fn add_passed(&mut self, variables: &[(String, String)]) {
        self.add_environment(variables);
        for (name, value) in variables {
            if !describes_the_machine(name, value) {
                self.add(name, value, Suspicion::Presumed);
            }
        }
    }

    /// Adds a value line by line, since a line may be shown alone, and redaction moves no line.
    fn add(&mut self, variable: &str, value: &str, suspicion: Suspicion) {
        let is_no_secret = match suspicion {
            Suspicion::Named => is_too_plain(value.trim()),
            Suspicion::Presumed => is_harmless(variable, value.trim()),
        };
        if is_no_secret {
            return;
        }

        let has_many_lines = value.trim().contains('\n');
        for line in value.lines().map(str::trim) {
            let is_too_short = has_many_lines && line.len() < MIN_LONG_BYTES;
            // A key's markers are the same in every key, and in every program that reads one.
            let is_a_marker =
                line.starts_with("-----") && line.ends_with("-----") && line.matches("-----").count() == 2;
            if !is_too_short && !is_a_marker {
                self.add_line(variable, line, suspicion);
            }
        }
    }

    /// Adds a line as it is, as JSON spells it, and each generated part between its escapes.
    fn add_line(&mut self, variable: &str, line: &str, suspicion: Suspicion) {
        let quoted = Value::from(line).to_string();
        let in_json = quoted.get(1..quoted.len() - 1).unwrap_or(line);
        let between_escapes = lines_with_endings(line)
            .map(|(part, _)| part)
            .filter(|part| is_random(part.as_bytes()));

        for text in [line, in_json].into_iter().chain(between_escapes) {
            let is_known = self.0.iter().any(|known| known.text.needle() == text.as_bytes());
            if !is_known {
                self.0.push(Secret {
                    variable: variable.to_owned(),
                    text: Finder::new(text).into_owned(),
                    suspicion,
                });
            }
        }
    }

    /// Forgets the short values that are all letters. In source code, such a word is far more often a name.
    pub fn forget_short_words(&mut self) {
        self.0
            .retain(|secret| secret.is_long() || !secret.text.needle().iter().all(u8::is_ascii_alphabetic));
    }

    /// Where the values are in a text.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.0.iter().flat_map(move |secret| secret.find(text))
    }

    /// The name of a variable whose value is in the text, and is a secret beyond doubt.
    pub fn surely_in(&self, text: &str) -> Option<&str> {
        let found = self
            .0
            .iter()
            .find(|secret| secret.is_sure() && secret.find(text).next().is_some());
        found.map(|secret| secret.variable.as_str())
    }
}

impl Secret {
    fn is_sure(&self) -> bool {
        let text = self.text.needle();
        match self.suspicion {
            Suspicion::Named => self.is_long() && !text.iter().all(u8::is_ascii_alphabetic),
            Suspicion::Presumed => has_random_piece(text),
        }
    }

    fn is_long(&self) -> bool {
        self.text.needle().len() >= MIN_LONG_BYTES
    }

    /// Whether it is short enough to be a part of another word. Such a value is only found as a word of its own.
    fn could_be_in_a_word(&self) -> bool {
        let text = self.text.needle();
        !self.is_long() && (text.len() < MIN_SECRET_DIGITS || parts(text).count() == 1)
    }

    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let bytes = text.as_bytes();
        let is_a_word = move |range: &Range<usize>| {
            TextCursor::new(text, range.start).starts_a_word()
                && !bytes.get(range.end).is_some_and(u8::is_ascii_alphanumeric)
        };
        let ranges = self
            .text
            .find_iter(bytes)
            .map(|start| start..start + self.text.needle().len());
        ranges
            .filter(move |range| !self.could_be_in_a_word() || is_a_word(range))
            .filter(|range| !is_in_a_label(text, range))
    }
}

/// Whether a plain word is in the name of a JSON member, or in the kind of a record, as in `"role": "assistant"`. There
/// it is no copy of a variable, and a trace could not be read without it.
fn is_in_a_label(text: &str, word: &Range<usize>) -> bool {
    let is_in_a_name = |byte: u8| byte.is_ascii_lowercase() || byte == b'_';
    let start = TextCursor::new(text, word.start);
    let name = start.word(is_in_a_name);
    let Some((after, b'"')) = name.end().after_quote() else {
        return false;
    };
    if name.bytes.len() < word.len() {
        return false;
    }

    let before = start
        .before()
        .iter()
        .rev()
        .take(64)
        .skip_while(|byte| is_in_a_name(**byte));
    let mut opening: Vec<u8> = before.filter(|byte| !b"\\ ".contains(byte)).copied().collect();
    opening.reverse();

    let names_a_member = opening.ends_with(b"\"") && after.is_at(b":");
    let names_a_kind = opening.ends_with(br#"type":""#) || opening.ends_with(br#"role":""#);
    names_a_member || names_a_kind
}

fn password_in_url(value: &str) -> Option<&str> {
    let authority = value.split_once("://")?.1.split(['/', ' ', '\n']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

#[cfg(test)]
mod tests {
    use crate::base::redact::{Redactor, Scrubber};

    fn variable(name: &str, value: &str) -> [(String, String); 1] {
        [(name.to_owned(), value.to_owned())]
    }

    /// In a log, and in source code or a trace.
    fn redacted(name: &str, value: &str, text: &str) -> [String; 2] {
        let passed = variable(name, value);
        let in_a_log = Redactor::default().with_passed(&passed).text(text).into_owned();
        [in_a_log, Scrubber::default().with_passed(&passed).text(text)]
    }

    #[test]
    fn a_passed_value_goes_whatever_its_name() {
        for (name, value) in [
            ("STRIPE", "walnut-river-stone"),
            ("STRIPE", "swordfish"),
            ("DB", "hunter2"),
            ("CARD", "4000123412341234"),
            ("DATABASE_URL", "postgres://app:app@db.internal/shop"),
            ("FEED", "https://example.com/feed?k=walnut"),
            ("HOOK", "https://example.com/hooks/Q7mK2xV9bN4cR8tY"),
            ("BLOB", "/Q7mK2xV9bN4cR8tY/1wZ5"),
            ("BLOB", "-Q7mK2xV9bN4cR8tY1wZ5"),
            ("JAVA_OPTS", "-Xmx1g -Ddb.password=walnut"),
            ("V", "-Ddb.pw=Winter2024"),
            ("V", "-Dpw=Winter2024"),
            ("V", "--verbose --auth app:walnut"),
            ("MAVEN_FLAGS", "-Dsigning.key=walnut"),
            ("DEPLOY_ENV", "Q7mK2xV9bN4cR8tY"),
            ("DB_PASSWORD", "p.*ss"),
            ("DB_PASSWORD", "482913"),
            ("DB_PASSWORD", r#"wal"nut\tree"#),
        ] {
            assert_eq!(
                redacted(name, value, &format!("got {value}.")),
                ["got [REDACTED]."; 2],
                "{value}"
            );
        }
    }

    #[test]
    fn a_harmless_value_stays() {
        for (name, value) in [
            ("MAX_TOKENS", "1"),
            ("MAX_THINKING_TOKENS", "128000"),
            ("TOKENIZERS_PARALLELISM", "false"),
            ("POSTGRES_PASSWORD", "postgres"),
            ("STAGE", "production"),
            ("REGION", "north"),
            ("AWS_REGION", "eu-central-1"),
            ("TZ", "Europe/Berlin"),
            ("LC_ALL", "en_US.UTF-8"),
            ("GO", "v1.22.3"),
            ("LISTEN", "localhost:5432"),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/shop/account.json"),
            ("LIBS", "/usr/lib/x86_64-linux-gnu:/opt/shop/lib"),
            ("CACHE", "/var/folders/zz/q7mk2xv9bn4cr8ty/T"),
            ("INDEX", "https://pypi.org/simple"),
            ("CFLAGS", "-O2 -Wall -fno-omit-frame-pointer"),
            ("V", "--passes=3 --keyboard us"),
            ("RUSTFLAGS", "-C target-cpu=native"),
            ("DJANGO_SETTINGS_MODULE", "shop.settings"),
            ("HOME", "walnut-river-stone"),
        ] {
            assert_eq!(redacted(name, value, value), [value; 2], "{name}");
        }
    }

    #[test]
    fn no_value_spoils_a_summary() {
        let summary = "test result: FAILED. 12 passed; 1 failed; 0 ignored\n# pass 1\nRan 3 tests\nOK (skipped=3)";
        for value in [
            "1", "12", "test", "pass", "passed", "FAILED", "1 failed", "OK", "skipped", "est", "ail",
        ] {
            assert_eq!(redacted("DB_PASSWORD", value, summary), [summary; 2], "{value}");
        }
    }

    #[test]
    fn a_short_word_goes_from_logs_and_stays_in_source_code() {
        assert_eq!(
            redacted("API_KEY", "third", "third thirdly"),
            ["[REDACTED] thirdly", "third thirdly"]
        );
    }

    #[test]
    fn a_word_stays_where_it_labels_json() {
        let record = |word: &str| format!(r#"{{"type": "assistant", "assistant_id": 1, "text": "{word}"}}"#);
        assert_eq!(
            redacted("ROLE", "assistant", &record("assistant")),
            [record("[REDACTED]"), record("[REDACTED]")]
        );
        let scrubber = Scrubber::default().with_passed(&variable("ROLE", "assistant"));
        assert_eq!(scrubber.json(&record("assistant")), record("[REDACTED]"));
    }

    #[test]
    fn the_password_in_a_url_is_known_by_itself() {
        let redactor = Redactor::for_environment(&variable("DATABASE_URL", "postgres://app:wal%21nut@db/shop"));
        assert_eq!(
            redactor.text("denied: wal!nut, wal%21nut"),
            "denied: [REDACTED], [REDACTED]"
        );
    }
}
