//! Takes secrets out of text before it is stored or shown.
//!
//! [`Redactor`] is for logs and messages. [`Scrubber`] is for files, diffs and traces, whose lines must stay in place.
//! Both know a secret in three ways:
//!
//! - by its value, since a variable holds it (`values`);
//! - by its shape (`shapes`): a vendor's token (`tokens`), a URL or a header (`web`), a command line (`commands`), or
//!   a value after a telling name (`keywords`, `names`);
//! - as a private key, whole (`pem`) or line by line (`keys`).
//!
//! To add a kind of secret, add a row to one of those tables, and a line to `samples.rs`.

mod commands;
mod cursor;
mod found;
mod harmless;
mod keys;
mod keywords;
mod lines;
mod literal;
mod names;
mod pem;
#[cfg(test)]
mod samples;
mod scrub;
mod separators;
mod shapes;
mod symbol_passwords;
mod tokens;
mod values;
mod web;
mod words;

use std::borrow::Cow;

use cursor::TextCursor;
pub use found::REDACTED;
use found::{FoundSecret, replace};
use keys::KeyLines;
pub use scrub::Scrubber;
use values::KnownValues;

use crate::base::json::Value;

/// Redacts logs and messages: the well-known shapes of secrets, and the values of the variables that it was given.
///
/// ```
/// use agentkit_core::base::redact::Redactor;
///
/// let redactor = Redactor::for_environment(&[("DB_PASSWORD".into(), "walnut-4821".into())]);
/// assert_eq!(redactor.text("denied: walnut-4821"), "denied: [REDACTED]");
/// assert_eq!(redactor.text("amqp://app:quince@queue"), "amqp://app:[REDACTED]@queue");
/// ```
#[derive(Default)]
pub struct Redactor {
    values: KnownValues,
}

impl Redactor {
    /// A redactor that knows the values of the variables whose names say that they are secret.
    pub fn for_environment(variables: &[(String, String)]) -> Self {
        let mut values = KnownValues::default();
        values.add_environment(variables);
        Self { values }
    }

    /// Also knows the values of the variables that a user passed to commands, unless they are plainly harmless.
    pub fn with_passed(mut self, variables: &[(String, String)]) -> Self {
        self.values.add_passed(variables);
        self
    }

    /// `text` with its secrets replaced. A whole private key becomes one replacement, so lines may move.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found = self.find(text);
        found.extend(pem::blocks(text).into_iter().map(FoundSecret::likely));
        found.extend(keys::find(text, &[&KeyLines::from_text(text)]).map(FoundSecret::likely));
        replace(text, found)
    }

    /// The secret in a text, if it holds one beyond doubt. This is for texts that must be stored as they are.
    pub fn sure_secret(&self, text: &str) -> Option<SureSecret<'_>> {
        if let Some(variable) = self.values.surely_in(text) {
            return Some(SureSecret::ValueOf(variable));
        }
        let has_one = shapes::find(text).iter().any(|found| found.is_sure) || !pem::blocks(text).is_empty();
        has_one.then_some(SureSecret::Credential)
    }

    /// Every secret but private keys. Each rule sees the original: a short secret that went first could break up a
    /// longer one.
    fn find(&self, text: &str) -> Vec<FoundSecret> {
        let mut found = shapes::find(text);
        found.extend(self.values.find(text).map(FoundSecret::likely));
        found
    }
}

/// The kind of secret that a text surely holds. It can be shown, since it does not repeat the secret.
#[derive(Debug, PartialEq, Eq)]
pub enum SureSecret<'a> {
    /// The value of the variable of this name.
    ValueOf(&'a str),
    /// A vendor's token, a private key, or a generated password in a URL.
    Credential,
}

impl std::fmt::Display for SureSecret<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::ValueOf(variable) => write!(formatter, "the value of {variable}"),
            Self::Credential => formatter.write_str("a token, a key or a password"),
        }
    }
}

/// Redacts what a person or an agent wrote for others to read: secrets, and paths in home folders too.
pub fn prose(text: &str) -> String {
    let text = Redactor::default().text(text);
    replace(&text, home_paths(&text)).into_owned()
}

fn home_paths(text: &str) -> Vec<FoundSecret> {
    let mut paths = Vec::new();
    let mut next = TextCursor::new(text, 0);
    while next.peek().is_some() {
        let Some(user) = next.after("/Users/").or(next.after("/home/")) else {
            next = next.forward(1);
            continue;
        };
        let end = user.skip_while(|byte| !byte.is_ascii_whitespace() && !matches!(byte, b'"' | b'\''));
        if end.at > user.at {
            paths.push(FoundSecret {
                replacement: "[LOCAL_PATH]",
                ..FoundSecret::likely(next.at..end.at)
            });
        }
        next = end;
    }
    paths
}

/// Applies `redact` to every string value inside `value`.
pub fn strings(value: &mut Value, redact: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = redact(text),
        Value::Array(items) => {
            for item in items {
                strings(item, redact);
            }
        }
        Value::Object(object) => {
            for item in object.values_mut() {
                strings(item, redact);
            }
        }
        _ => {}
    }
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
        assert_eq!(
            redactor.text("Bearer a1b sk-abcd1efgh234"),
            "Bearer [REDACTED] [REDACTED]"
        );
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
        check("redis://:walnut@cache", "redis://:[REDACTED]@cache");
        check(
            "http://host:8080/a@b git://me@host:22",
            "http://host:8080/a@b git://me@host:22",
        );
    }

    #[test]
    fn a_private_key_goes_to_the_end_of_its_body() {
        check(
            "a -----BEGIN RSA PRIVATE KEY-----\nxx\n-----END RSA PRIVATE KEY----- b",
            "a [REDACTED] b",
        );
        let body = "b3BlbnNzaC1rZXk+djE".repeat(2);
        check(
            &format!("a -----BEGIN PRIVATE KEY-----\n{body}\nnot ok 3"),
            "a [REDACTED]\nnot ok 3",
        );
        check(
            &format!("-----BEGIN PRIVATE KEY----- {body} Kg== -----END PRIVATE KEY----- b"),
            "[REDACTED] b",
        );
        check("-----BEGIN CERTIFICATE-----", "-----BEGIN CERTIFICATE-----");
    }

    #[test]
    fn a_secret_inside_a_secret_leaves_nothing() {
        let variables = [
            ("A_TOKEN", "one"),
            ("my_Api-Key", "one-more"),
            ("REGION", "north"),
            ("B_TOKEN", ""),
        ];
        let redactor = Redactor::for_environment(&variables.map(|(name, value)| (name.into(), value.into())));
        assert_eq!(redactor.text("one one-more north"), "[REDACTED] [REDACTED] north");
    }

    #[test]
    fn only_a_secret_beyond_doubt_is_sure() {
        let variables = [
            ("DB_PASSWORD", "walnut-4821"),
            ("STRIPE", "Q7mK2xV9bN4cR8tY"),
            ("PKG", "shop-billing"),
        ];
        let redactor = Redactor::default().with_passed(&variables.map(|(name, value)| (name.into(), value.into())));
        assert_eq!(
            redactor.sure_secret("login walnut-4821"),
            Some(SureSecret::ValueOf("DB_PASSWORD"))
        );
        assert_eq!(
            redactor.sure_secret("pay Q7mK2xV9bN4cR8tY"),
            Some(SureSecret::ValueOf("STRIPE"))
        );
        for text in [
            format!("GH=ghp{}", "_1wZ5Q7mK2xV9cR8tY3bN4"),
            format!("psql pg://app:{}@db", "1wZ5Q7mK2xV9"),
        ] {
            assert_eq!(redactor.sure_secret(&text), Some(SureSecret::Credential), "{text}");
        }
        for honest in [
            "cargo test -p shop-billing",
            "psql postgres://postgres:postgres@localhost/test",
            "pytest --password hunter2 -k sk-learn-is-imported",
            "sh -c 'curl -H \"Authorization: Bearer $TOKEN\" localhost'",
            "grep -rL -e '-----BEGIN RSA PRIVATE KEY-----' -e ghp_aaaaaaaaaaaaaaaaaaaaaaaa .",
            "A request with the header `Authorization: Bearer abc123` is refused",
        ] {
            assert_eq!(redactor.sure_secret(honest), None, "{honest}");
        }
    }

    #[test]
    fn prose_loses_home_paths_too() {
        assert_eq!(
            prose("see '/home/dev/a.log' and /Users/dev or /home/"),
            "see '[LOCAL_PATH]' and [LOCAL_PATH] or /home/"
        );
    }
}
