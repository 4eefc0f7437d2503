//! The secrets that are known by their values, since variables hold them.

use std::ops::Range;

use memchr::memmem::Finder;
use percent_encoding::percent_decode_str;

use super::cursor::Cursor;
use super::pieces;
use super::words::{has_random_piece, is_among, is_common, is_number, is_random, parts, words};
use crate::base::json::Value;
use crate::base::usual_variables::{describes_the_machine, proxy_secrets};

/// A variable may hold a secret if its name, in lower case and without `_` and `-`, holds one of these.
const SECRET_WORDS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "apikey",
    "accesskey",
    "privatekey",
];

/// It may hold one too if the last word of its name is one of these.
const SECRET_ENDINGS: &[&str] = &["auth", "cookie", "dsn", "key", "pass", "pat", "pw", "pwd", "webhook"];

/// The last words of the names of settings whose values are names that a project's code and logs are full of.
#[rustfmt::skip]
const SETTING_ENDINGS: &[&str] = &[
    "arch", "backend", "branch", "browser", "cc", "crate", "cxx", "dir", "editor", "encoding", "env", "environment",
    "features", "file", "flags", "format", "generator", "image", "lang", "language", "level", "locale", "log",
    "logname", "mode", "model", "module", "os", "package", "path", "platform", "profile", "pythonpath", "region",
    "shell", "tags", "target", "term", "toolchain", "toxenv", "type", "tz", "user", "version",
];

/// A path in one of these folders is harmless even if it has a generated name, as temporary folders have.
#[rustfmt::skip]
const TOP_FOLDERS: &[&str] = &[
    "Users", "Volumes", "builds", "etc", "home", "mnt", "nix", "opt", "private", "root", "run", "srv", "tmp", "usr",
    "var", "workspace",
];

/// A shorter value can turn up in other text by chance.
const MIN_LONG_BYTES: usize = 8;

/// Shorter numbers are counts, ports and line numbers, whichever variable holds one too.
const MIN_SECRET_DIGITS: usize = 6;

/// The values that are taken out of a text.
#[derive(Clone, Default)]
pub struct Values(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    variable: String,
    text: Finder<'static>,
    origin: Origin,
}

/// Why a value is taken for a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// Its variable's name says so, or it is the password in a URL.
    Named,
    /// It may be one, and is not plainly harmless.
    Presumed,
}

impl Values {
    /// Adds the values that the variables' names call secret, and the passwords in URLs.
    pub fn add_environment(&mut self, variables: &[(String, String)]) {
        for (name, value) in variables {
            if let Some(origin) = origin_by_name(name) {
                self.add(name, value, origin);
            }
            for secret in proxy_secrets(name, value) {
                self.add(name, &secret, Origin::Named);
            }
            if let Some(password) = password_in_url(value) {
                self.add(name, password, Origin::Named);
                self.add(name, &percent_decode_str(password).decode_utf8_lossy(), Origin::Named);
            }
        }
    }

    /// Adds the values of the variables that a user passed to commands, whatever their names.
    pub fn add_passed(&mut self, variables: &[(String, String)]) {
        self.add_environment(variables);
        for (name, value) in variables {
            if !describes_the_machine(name, value) {
                self.add(name, value, Origin::Presumed);
            }
        }
    }

    /// A value is kept line by line, since a line may be shown alone, and redaction moves no line.
    fn add(&mut self, variable: &str, value: &str, origin: Origin) {
        let is_secret = |text: &str| match origin {
            Origin::Named => !is_too_plain(text),
            Origin::Presumed => !is_harmless(variable, text),
        };
        if !is_secret(value.trim()) {
            return;
        }
        let has_lines = value.trim().contains('\n');
        for line in value
            .lines()
            .map(str::trim)
            .filter(|line| !has_lines || line.len() >= MIN_LONG_BYTES)
        {
            // A key's markers are the same in every key, and in every program that reads one.
            if line.starts_with("-----") && line.ends_with("-----") && line.matches("-----").count() == 2 {
                continue;
            }
            let in_json = Value::from(line).to_string();
            let in_json = in_json.get(1..in_json.len() - 1).unwrap_or(line);
            let between_escapes = pieces(line)
                .map(|(piece, _)| piece)
                .filter(|piece| is_random(piece.as_bytes()));
            for text in [line, in_json].into_iter().chain(between_escapes) {
                if !self.0.iter().any(|known| known.text.needle() == text.as_bytes()) {
                    let text = Finder::new(text).into_owned();
                    self.0.push(Secret {
                        variable: variable.to_owned(),
                        text,
                        origin,
                    });
                }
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
        match self.origin {
            Origin::Named => self.is_long() && !text.iter().all(u8::is_ascii_alphabetic),
            Origin::Presumed => has_random_piece(text),
        }
    }

    fn is_long(&self) -> bool {
        self.text.needle().len() >= MIN_LONG_BYTES
    }

    /// Such a value is only found as a word of its own.
    fn could_be_in_a_word(&self) -> bool {
        let text = self.text.needle();
        !self.is_long() && (text.len() < MIN_SECRET_DIGITS || parts(text).count() == 1)
    }

    fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let bytes = text.as_bytes();
        let is_a_word = move |range: &Range<usize>| {
            Cursor::new(text, range.start).starts_a_word()
                && !bytes.get(range.end).is_some_and(u8::is_ascii_alphanumeric)
        };
        let ranges = self
            .text
            .find_iter(bytes)
            .map(|start| start..start + self.text.needle().len());
        let ranges = ranges.filter(move |range| !self.could_be_in_a_word() || is_a_word(range));
        ranges.filter(|range| !is_in_a_label(text, range))
    }
}

/// Whether a plain word is in the name of a JSON member, or in the kind of a record, as in `"role": "assistant"`. There
/// it is no copy of a variable, and a trace could not be read without it.
fn is_in_a_label(text: &str, word: &Range<usize>) -> bool {
    let is_in_a_name = |byte: u8| byte.is_ascii_lowercase() || byte == b'_';
    let start = Cursor::new(text, word.start);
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
    let kinds = ["type\":\"", "role\":\""];
    opening.ends_with(b"\"") && after.is_at(b":") || kinds.iter().any(|kind| opening.ends_with(kind.as_bytes()))
}

/// A name that ends like `DB_PASSWORD` settles it. One like `MAX_TOKENS` or `CACHE_KEY` leaves it to the value.
fn origin_by_name(name: &str) -> Option<Origin> {
    let joined = name.to_ascii_lowercase().replace(['_', '-'], "");
    let last_word = parts(name.as_bytes()).last().unwrap_or_default();
    if SECRET_WORDS.iter().any(|word| joined.ends_with(word)) || joined.ends_with("secretkey") {
        Some(Origin::Named)
    } else if matches!(name, "PWD" | "OLDPWD") {
        None
    } else if is_among(last_word, &["pass", "pw", "pwd"]) {
        Some(Origin::Named)
    } else if SECRET_WORDS.iter().any(|word| joined.contains(word)) || is_among(last_word, SECRET_ENDINGS) {
        Some(Origin::Presumed)
    } else {
        None
    }
}

fn password_in_url(value: &str) -> Option<&str> {
    let authority = value.split_once("://")?.1.split(['/', ' ', '\n']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

/// Whether a secret variable's value is so ordinary that taking it out would hide nothing, and spoil much.
fn is_too_plain(value: &str) -> bool {
    let is_plain = |word: &str| {
        let word = word.as_bytes();
        word.is_empty() || is_common(word) || is_number(word) && word.len() < MIN_SECRET_DIGITS
    };
    value.len() < 3 || value.split([' ', ',']).all(is_plain)
}

/// Whether a value is plainly no secret.
fn is_harmless(variable: &str, value: &str) -> bool {
    let bytes = value.as_bytes();
    if value.len() < MIN_SECRET_DIGITS || is_quantity(value) {
        return true;
    }
    let is_in_a_usual_folder = value.split('/').nth(1).is_some_and(|top| TOP_FOLDERS.contains(&top));
    if is_in_a_usual_folder && is_list_of_paths(value) {
        return true;
    }
    if has_random_piece(bytes) || value.contains('\n') {
        return false;
    }
    if let Some((_, address)) = value.split_once("://") {
        return !address.contains(['@', '?', '#', ';', '=']);
    }
    let is_short_word = value.len() < MIN_LONG_BYTES && bytes.iter().all(u8::is_ascii_alphabetic);
    let is_setting = parts(variable.as_bytes())
        .last()
        .is_some_and(|word| is_among(word, SETTING_ENDINGS));
    // Even a well-known setting, such as `MAVEN_FLAGS`, can hand a secret on.
    if value.starts_with('-') && value.contains(['=', ' ']) && names_a_secret(value) {
        return false;
    }
    is_short_word
        || is_setting
        || is_made_of_common_words(value)
        || is_locale(value)
        || is_list_of_paths(value)
        || is_list_of_flags(value)
}

/// A number of up to nine digits, a version, an address or a size: `4096`, `v1.22.3`, `127.0.0.1:5432`, `1024MB`.
fn is_quantity(value: &str) -> bool {
    let digits = value
        .strip_prefix('v')
        .unwrap_or(value)
        .trim_end_matches(char::is_alphabetic);
    let is_short_number = |number: &str| is_number(number.as_bytes()) && number.len() <= 9;
    value.len() - digits.len() <= 3 && digits.split(['.', ':', ',']).all(is_short_number)
}

/// Such as `production`, `test_db`, `x86_64` or `localhost:5432`.
fn is_made_of_common_words(value: &str) -> bool {
    let is_ordinary = |part: &[u8]| is_common(part) || is_number(part) && part.len() < MIN_SECRET_DIGITS;
    value.is_ascii() && words(value.as_bytes()).next().is_some() && parts(value.as_bytes()).all(is_ordinary)
}

fn is_locale(value: &str) -> bool {
    let (language, encoding) = value.split_once('.').unwrap_or((value, ""));
    matches!(language.as_bytes(), b"C" | [_, _, b'_', _, _]) && is_among(encoding.as_bytes(), &["utf-8", "utf8"])
}

fn is_list_of_paths(value: &str) -> bool {
    let is_path = |path: &str| path.starts_with(['/', '.', '~']) && (path.contains('/') || path == ".");
    let is_in_a_path = |character: char| character.is_alphanumeric() || "/._-~@: ".contains(character);
    value.chars().all(is_in_a_path) && value.split(':').all(|path| path.is_empty() || is_path(path))
}

/// Such as `-O2 -Wall` or `-C target-cpu=native`. A flag that names a secret is not among them.
fn is_list_of_flags(value: &str) -> bool {
    let opens_with_a_flag = matches!(value.as_bytes(), [b'-', b'-' | b'A'..=b'Z' | b'a'..=b'z', ..]);
    opens_with_a_flag && !names_a_secret(value)
}

/// Whether a list of settings has a name like a secret variable's, as `-Ddb.pw=…` and `--auth …` have.
fn names_a_secret(settings: &str) -> bool {
    // The letter of a flag such as `-Dpw` is no part of the name.
    let mut names = settings
        .split([' ', '=', ':', ','])
        .map(|name| name.strip_prefix("-D").unwrap_or(name));
    names.any(|name| origin_by_name(name).is_some())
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
