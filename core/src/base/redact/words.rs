//! Tells what people write, such as words, names and paths, from what a generator makes.

/// Words that settings, types, placeholders and test runners' summaries are made of. None is taken for a secret.
/// They are in the order of the alphabet, for a binary search.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "a", "aarch", "access", "admin", "all", "always", "amd", "an", "and", "android", "any", "api", "app", "args", "arm",
    "array", "as", "assertions", "at", "auth", "authentication", "authorization", "auto", "bad", "bar", "base", "based",
    "basic", "be", "bearer", "bool", "boolean", "broken", "buffer", "build", "by", "bytes", "cancelled", "change",
    "changeit", "changeme", "char", "chrome", "chromium", "ci", "client", "config", "coverage", "credential",
    "credentials", "current", "darwin", "data", "database", "db", "debug", "default", "demo", "deselected", "dev",
    "development", "disabled", "do", "dummy", "duration", "empty", "enabled", "encrypted", "env", "error", "errors",
    "es", "example", "examples", "expected", "expired", "fail", "failed", "failing", "failure", "failures", "fake",
    "false", "field", "file", "files", "filtered", "firefox", "flaky", "float", "foo", "for", "from", "github", "good",
    "hashed", "header", "headers", "headless", "here", "hidden", "id", "if", "ignored", "in", "incomplete", "info",
    "inherit", "input", "int", "integer", "integration", "invalid", "is", "it", "jwt", "key", "keys", "latest", "linux",
    "local", "localhost", "macos", "main", "masked", "master", "me", "measured", "memory", "missing", "mock", "my",
    "mysql", "name", "never", "new", "nightly", "nil", "no", "node", "none", "noninteractive", "not", "null", "number",
    "oauth", "object", "of", "off", "ok", "old", "on", "optional", "or", "other", "out", "packages", "pass", "passed",
    "passes", "passing", "passphrase", "passwd", "password", "pending", "placeholder", "plaintext", "postgres",
    "postgresql", "private", "prod", "production", "pw", "pwd", "py", "python", "ran", "read", "redacted", "redis",
    "refresh", "release", "replace", "required", "result", "root", "run", "runs", "sample", "sandbox", "scheme",
    "secret", "secrets", "self", "session", "set", "sha", "skip", "skipped", "skips", "some", "spec", "specs", "sqlite",
    "stable", "staging", "str", "string", "succeeded", "success", "successful", "suite", "suites", "test", "testing",
    "tests", "text", "the", "this", "to", "todo", "token", "tokens", "total", "trace", "true", "type", "uint",
    "undefined", "unit", "unknown", "unset", "up", "user", "username", "utf", "valid", "value", "verbose", "warn",
    "warning", "warnings", "wasm", "webkit", "windows", "with", "write", "wrong", "x", "xfailed", "xpassed", "xxx",
    "yes", "your",
];

const MAX_COMMON_BYTES: usize = 16;

/// A shorter text says too little about how it was made.
const MIN_RANDOM_BYTES: usize = 10;

/// The words and numbers of a name: `getHTTPToken_v2` has `get`, `HTTP`, `Token`, `v` and `2`.
pub fn parts(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        text = text.get(text.iter().position(u8::is_ascii_alphanumeric)?..)?;
        let count = |from: usize, kind: fn(&u8) -> bool| text.iter().skip(from).take_while(|byte| kind(byte)).count();
        let length = match count(0, u8::is_ascii_uppercase) {
            0 => count(0, u8::is_ascii_lowercase).max(count(0, u8::is_ascii_digit)),
            1 => 1 + count(1, u8::is_ascii_lowercase),
            // The last capital opens the next word.
            capitals if text.get(capitals).is_some_and(u8::is_ascii_lowercase) => capitals - 1,
            capitals => capitals,
        };
        let (part, rest) = text.split_at_checked(length)?;
        text = rest;
        Some(part)
    })
}

/// The parts of a name that are not numbers.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    parts(text).filter(|part| !is_number(part))
}

/// Whether a word is in a table, in any case.
pub fn is_among(word: &[u8], table: &[&str]) -> bool {
    table.iter().any(|listed| listed.as_bytes().eq_ignore_ascii_case(word))
}

/// Whether a word is one of [`COMMON_WORDS`], in any case.
pub fn is_common(word: &[u8]) -> bool {
    let mut buffer = [0; MAX_COMMON_BYTES];
    let Some(lower_case) = buffer.get_mut(..word.len()) else {
        return false;
    };
    lower_case.copy_from_slice(word);
    lower_case.make_ascii_lowercase();
    COMMON_WORDS
        .binary_search_by(|listed| listed.bytes().cmp(lower_case.iter().copied()))
        .is_ok()
}

/// Whether a name has a common word in it. A word of one or two letters may be there by chance.
pub fn has_common_word(text: &[u8]) -> bool {
    words(text).any(|word| word.len() >= 3 && is_common(word))
}

/// Whether a text is one or more digits.
pub fn is_number(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Whether a generator is likely to have made a text: digits are strewn through it, or little of it can be pronounced.
pub fn is_random(text: &[u8]) -> bool {
    let length: usize = parts(text).map(<[u8]>::len).sum();
    if length < MIN_RANDOM_BYTES || words(text).next().is_none() {
        return false;
    }
    let has_strewn_digits = |piece: &[u8]| parts(piece).filter(|part| is_number(part)).count() >= 3;
    if text.split(|byte| !byte.is_ascii_alphanumeric()).any(has_strewn_digits) {
        return true;
    }
    is_hard_to_pronounce(text)
}

/// Whether half of the words cannot be pronounced, or more than half of the letters are in such words.
fn is_hard_to_pronounce(text: &[u8]) -> bool {
    let mut all_words = 0;
    let mut all_letters = 0;
    let mut odd_words = 0;
    let mut odd_letters = 0;
    for word in words(text) {
        all_words += 1;
        all_letters += word.len();
        if !can_be_pronounced(word) {
            odd_words += 1;
            odd_letters += word.len();
        }
    }

    let has_many_odd_words = odd_words >= 4 && odd_words * 2 >= all_words;
    let is_long_enough_to_tell = all_words >= 3 || all_letters >= 16;
    has_many_odd_words || (is_long_enough_to_tell && odd_letters * 2 > all_letters)
}

/// Whether any piece of a path, an address or a list of flags looks generated.
pub fn has_random_piece(text: &[u8]) -> bool {
    let mut pieces = text.split(|byte| !(byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'+')));
    pieces.any(|piece| piece.len() >= 12 && is_random(piece))
}

fn can_be_pronounced(word: &[u8]) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    let is_easy = word.len() >= 3 && word.iter().any(is_vowel) && word.split(is_vowel).all(|run| run.len() < 5);
    is_easy || (word.len() >= 2 && is_common(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_word_is_found_in_any_case() {
        assert!(COMMON_WORDS.is_sorted());
        for word in COMMON_WORDS {
            assert!(is_common(word.to_uppercase().as_bytes()), "{word}");
        }
    }

    #[test]
    fn a_name_falls_into_its_words() {
        let found: Vec<_> = parts(b"getHTTPToken_v2").map(String::from_utf8_lossy).collect();
        assert_eq!(found, ["get", "HTTP", "Token", "v", "2"]);
    }

    #[test]
    fn names_are_not_random_and_generated_text_is() {
        for name in [
            "parseQuarterlyInvoiceRows",
            "Ed25519PrivateKey",
            "x86_64-unknown-linux-gnu",
            "2024-01-02",
            "a1b2",
        ] {
            assert!(!is_random(name.as_bytes()), "{name}");
        }
        for generated in ["3f9a07c1d2e4", "Q7mK2xV9bN4c", "qzkvhrtwpxmdjfgl", "hTkWqPzRvXnB"] {
            assert!(is_random(generated.as_bytes()), "{generated}");
        }
    }
}
