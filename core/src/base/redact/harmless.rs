//! Tells the variables that may hold secrets from those that plainly do not, by their names and their values.

use super::words::{has_random_piece, is_among, is_common, is_number, parts, words};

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
pub const MIN_LONG_BYTES: usize = 8;

/// Shorter numbers are counts, ports and line numbers, whichever variable holds one too.
pub const MIN_SECRET_DIGITS: usize = 6;

/// Why a value is taken for a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspicion {
    /// Its variable's name says so, or it is the password in a URL.
    Named,
    /// It may be one, and is not plainly harmless.
    Presumed,
}

/// Whether a name says that its variable may hold a secret.
///
/// A name that ends like `DB_PASSWORD` settles it. One like `MAX_TOKENS` or `CACHE_KEY` leaves it to the value.
pub fn suspicion_by_name(name: &str) -> Option<Suspicion> {
    let joined = name.to_ascii_lowercase().replace(['_', '-'], "");
    let last_word = parts(name.as_bytes()).last().unwrap_or_default();
    if SECRET_WORDS.iter().any(|word| joined.ends_with(word)) || joined.ends_with("secretkey") {
        Some(Suspicion::Named)
    } else if matches!(name, "PWD" | "OLDPWD") {
        None
    } else if is_among(last_word, &["pass", "pw", "pwd"]) {
        Some(Suspicion::Named)
    } else if SECRET_WORDS.iter().any(|word| joined.contains(word)) || is_among(last_word, SECRET_ENDINGS) {
        Some(Suspicion::Presumed)
    } else {
        None
    }
}

/// Whether a secret variable's value is so ordinary that taking it out would hide nothing, and spoil much.
pub fn is_too_plain(value: &str) -> bool {
    let is_plain = |word: &str| word.is_empty() || is_ordinary(word.as_bytes());
    value.len() < 3 || value.split([' ', ',']).all(is_plain)
}

/// Whether it is a common word or a small number.
fn is_ordinary(word: &[u8]) -> bool {
    is_common(word) || (is_number(word) && word.len() < MIN_SECRET_DIGITS)
}

/// Whether a value is plainly no secret.
pub fn is_harmless(variable: &str, value: &str) -> bool {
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

/// Whether it is a number of up to nine digits, a version, an address or a size, such as `4096`, `v1.22.3`,
/// `127.0.0.1:5432` or `1024MB`.
fn is_quantity(value: &str) -> bool {
    let digits = value
        .strip_prefix('v')
        .unwrap_or(value)
        .trim_end_matches(char::is_alphabetic);
    let is_short_number = |number: &str| is_number(number.as_bytes()) && number.len() <= 9;
    value.len() - digits.len() <= 3 && digits.split(['.', ':', ',']).all(is_short_number)
}

/// Whether it is like `production`, `test_db`, `x86_64` or `localhost:5432`.
fn is_made_of_common_words(value: &str) -> bool {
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

/// Whether it is like `-O2 -Wall` or `-C target-cpu=native`. A flag that names a secret is not among them.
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
    names.any(|name| suspicion_by_name(name).is_some())
}
