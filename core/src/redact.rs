//! Takes secrets out of text before it is stored or shown.
//!
//! Each rule is a scanner of its own, linear in the text: logs and traces run to many megabytes, and a regular
//! expression engine small enough for this module is too slow for that.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use crate::json::Value;

const REDACTED: &str = "[REDACTED]";

/// A variable holds a secret if its name, in lower case, holds one of these.
const SECRET_NAMES: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "apikey",
    "api_key",
    "api-key",
    "accesskey",
    "access_key",
    "access-key",
    "privatekey",
    "private_key",
    "private-key",
];

/// The shape of a vendor's token: one of the prefixes, then a body of some length.
struct Token {
    prefixes: &'static [&'static str],
    body: fn(u8) -> bool,
    length: Range<usize>,
}

const TOKENS: &[Token] = &[
    Token { prefixes: &["ghp-", "glpat-", "sk-"], body: |byte| is_word(byte) || byte == b'-', length: 12..usize::MAX },
    Token {
        prefixes: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"],
        body: |byte| byte.is_ascii_alphanumeric(),
        length: 20..usize::MAX,
    },
    Token { prefixes: &["github_pat_"], body: is_word, length: 20..usize::MAX },
    Token {
        prefixes: &["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-"],
        body: |byte| byte.is_ascii_alphanumeric() || byte == b'-',
        length: 10..usize::MAX,
    },
    Token {
        prefixes: &["AKIA", "ASIA"],
        body: |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        length: 16..17,
    },
];

/// Redacts the well-known shapes of secrets, and the values of the secret variables that it was given.
#[derive(Default)]
pub struct Redactor {
    /// Longest first, so that a secret that holds another leaves nothing.
    values: Vec<String>,
}

impl Redactor {
    pub fn for_environment(variables: &[(String, String)]) -> Self {
        let is_secret = |name: &str| SECRET_NAMES.iter().any(|word| name.to_ascii_lowercase().contains(word));
        let secrets = variables.iter().filter(|(name, value)| is_secret(name) && !value.is_empty());
        let mut values: Vec<_> = secrets.map(|(_, value)| value.clone()).collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self { values }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for value in &self.values {
            replace(&mut text, REDACTED, &|text, from| find(text, from, value).map(|at| at..at + value.len()));
        }
        replace(&mut text, REDACTED, &private_key);
        replace(&mut text, "Bearer [REDACTED]", &bearer);
        replace(&mut text, REDACTED, &vendor_token);
        replace(&mut text, REDACTED, &url_password);
        text
    }
}

/// Redacts what a person or an agent wrote for others to read: secrets, and paths in home folders too.
pub fn prose(text: &str) -> String {
    let mut text = Redactor::default().text(text);
    replace(&mut text, "[LOCAL_PATH]", &home_path);
    text.into_owned()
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

/// Finds the next match at or after an offset.
type Scanner<'a> = &'a dyn Fn(&str, usize) -> Option<Range<usize>>;

fn replace(text: &mut Cow<'_, str>, replacement: &str, scan: Scanner<'_>) {
    let (mut redacted, mut done) = (String::new(), 0);
    while let Some(found) = scan(text, done) {
        redacted.extend([text.get(done..found.start).unwrap_or_default(), replacement]);
        done = found.end;
    }
    if done > 0 {
        *text = Cow::Owned(redacted + rest(text, done));
    }
}

fn private_key(text: &str, from: usize) -> Option<Range<usize>> {
    let marker = |opening: &str, from: usize| {
        occurrences(text, from, opening).find_map(|start| {
            let label_start = start + opening.len();
            let label_end = run_end(text, label_start, |character| character != '-' && character != '\n');
            let label = text.get(label_start..label_end)?;
            (label.contains("PRIVATE KEY") && rest(text, label_end).starts_with("-----"))
                .then_some(start..label_end + 5)
        })
    };
    let begin = marker("-----BEGIN ", from)?;
    Some(begin.start..marker("-----END ", begin.end).map_or(text.len(), |end| end.end))
}

fn bearer(text: &str, from: usize) -> Option<Range<usize>> {
    let mut starts = memchr::memchr2_iter(b'b', b'B', rest(text, from).as_bytes()).map(|offset| from + offset);
    starts.find_map(|start| {
        let word_end = start + "bearer".len();
        if !(text.get(start..word_end)?.eq_ignore_ascii_case("bearer") && starts_a_word(text, start)) {
            return None;
        }
        let token_start = run_end(text, word_end, char::is_whitespace);
        let end = run_end(text, token_start, is_unquoted);
        (word_end < token_start && token_start < end).then_some(start..end)
    })
}

fn vendor_token(text: &str, from: usize) -> Option<Range<usize>> {
    let tail = rest(text, from).as_bytes();
    let could_open = |pair: &[u8]| matches!(pair, b"gh" | b"gi" | b"gl" | b"sk" | b"xo" | b"AK" | b"AS");
    let mut starts = tail.windows(2).enumerate().filter(|(_, pair)| could_open(pair)).map(|(offset, _)| from + offset);
    starts.find_map(|start| TOKENS.iter().find_map(|token| token.at(text, start)))
}

impl Token {
    fn at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let prefix = self.prefixes.iter().find(|prefix| rest(text, start).starts_with(**prefix))?;
        if !starts_a_word(text, start) {
            return None;
        }
        let body_start = start + prefix.len();
        let end = run_end(text, body_start, |character| u8::try_from(character).is_ok_and(self.body));
        let length = text.get(body_start..end)?.trim_end_matches('-').len();
        self.length.contains(&length).then_some(start..body_start + length)
    }
}

fn url_password(text: &str, from: usize) -> Option<Range<usize>> {
    occurrences(text, from, "://").find_map(|at| {
        let start = at + "://".len();
        let end = run_end(text, start, |character| !character.is_whitespace() && !matches!(character, '/' | '"'));
        let (user_and_password, _host) = text.get(start..end)?.rsplit_once('@')?;
        let (user, password) = user_and_password.split_once(':')?;
        (!password.is_empty()).then_some(start + user.len() + 1..start + user_and_password.len())
    })
}

fn home_path(text: &str, from: usize) -> Option<Range<usize>> {
    occurrences(text, from, "/").find_map(|start| {
        let homes = ["/Users/", "/home/"].into_iter().find(|homes| rest(text, start).starts_with(homes))?;
        let end = run_end(text, start, is_unquoted);
        (end > start + homes.len()).then_some(start..end)
    })
}

/// A colour code such as `ESC[31m` ends in a letter, but what follows it starts a word all the same.
fn starts_a_word(text: &str, at: usize) -> bool {
    match text.as_bytes().get(..at).unwrap_or_default() {
        [before @ .., last] if is_word(*last) => {
            let mut back = before.iter().rev().skip_while(|byte| matches!(byte, b'0'..=b'?'));
            matches!((back.next(), back.next()), (Some(b'[' | b'('), Some(0x1b)) | (Some(0x1b), _))
        }
        _ => true,
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_unquoted(character: char) -> bool {
    !character.is_whitespace() && !matches!(character, '"' | '\'')
}

fn rest(text: &str, from: usize) -> &str {
    text.get(from..).unwrap_or_default()
}

fn run_end(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> usize {
    rest(text, from).find(|character| !belongs(character)).map_or(text.len(), |length| from + length)
}

fn find(text: &str, from: usize, needle: &str) -> Option<usize> {
    memmem::find(rest(text, from).as_bytes(), needle.as_bytes()).map(|offset| from + offset)
}

fn occurrences<'a>(text: &'a str, from: usize, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    memmem::find_iter(rest(text, from).as_bytes(), needle).map(move |offset| from + offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        assert_eq!(Redactor::default().text(text), expected);
    }

    #[test]
    fn every_prefix_is_found() {
        for token in TOKENS {
            for prefix in token.prefixes {
                check(&format!("é {prefix}{}.", "A".repeat(token.length.start)), "é [REDACTED].");
                let short = format!("{prefix}{}", "A".repeat(token.length.start - 1));
                check(&short, &short);
            }
        }
    }

    #[test]
    fn a_token_starts_at_a_word_or_after_a_colour() {
        check("task-abcdefgh1234", "task-abcdefgh1234");
        check("\x1b[1;31msk-abcdefgh1234\x1b[0m", "\x1b[1;31m[REDACTED]\x1b[0m");
    }

    #[test]
    fn bearer_tokens_go_whole() {
        check("auth: bearer  a%3D|b' next", "auth: Bearer [REDACTED]' next");
        check("forbearer of bearers", "forbearer of bearers");
    }

    #[test]
    fn only_the_password_leaves_a_url() {
        check("postgres://app:p@ss@db/main", "postgres://app:[REDACTED]@db/main");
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
