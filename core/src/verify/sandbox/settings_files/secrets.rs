//! How a secret is told in a line of a settings file.

use crate::base::redact::Redactor;
use crate::base::url::UrlWithLogin;

/// A line with one of these outside its URLs, in any case, may hold a secret.
const SECRET_WORDS: &[&str] = &["auth", "bearer", "cred", "key", "pass", "pwd", "secret", "token"];

/// What ends a URL in a line.
const AFTER_A_URL: &[char] = &[' ', '\t', '"', '\'', '<', '>'];

/// Whether a line may hold a secret.
pub(super) fn may_hold_a_secret(line: &str) -> bool {
    has_secret_word(line) || without_logins(line) != line || has_known_token(line)
}

/// Whether a line has a token of a kind that can be told by its looks.
pub(super) fn has_known_token(line: &str) -> bool {
    Redactor::for_environment(&[]).text(line) != line
}

/// The line with no login in any of its URLs.
pub(super) fn without_logins(line: &str) -> String {
    map_urls(&without_proxy_login(line), &|url| {
        let url = UrlWithLogin::parse(url).map_or(url, |url| url.rest);
        let url = url.split_once('?').map_or(url, |(before, _query)| before);
        // conda's channels have their token in the path.
        match url.split_once("/t/") {
            Some((host, rest)) => format!("{host}/{}", rest.split_once('/').map_or("", |(_token, path)| path)),
            None => url.to_owned(),
        }
    })
}

/// A proxy needs no scheme, as in `proxy = me:made-up@proxy.example:8080`.
fn without_proxy_login(line: &str) -> String {
    let Some(at) = line.to_ascii_lowercase().find("proxy") else {
        return line.to_owned();
    };
    let after_name = line
        .get(at..)
        .unwrap_or_default()
        .trim_start_matches(|c: char| c.is_alphanumeric());
    let value = after_name.trim_start_matches([' ', '\t', '=', ':', '"', '\'']);
    match (line.strip_suffix(value), value.rsplit_once('@')) {
        (Some(start), Some((login, host))) if !login.contains("://") => format!("{start}{host}"),
        _ => line.to_owned(),
    }
}

/// Whether a value is nothing but the name of one of the `variables`, as in `${NPM_TOKEN}`.
pub(super) fn names_a_variable(value: &str, variables: &[(String, String)]) -> bool {
    let Some(reference) = value.trim().trim_matches(['"', '\'']).strip_prefix('$') else {
        return false;
    };
    let name = reference.trim_matches(['{', '}']).trim_start_matches("env.");
    variables.iter().any(|(known, _)| known == name)
}

/// A registry may well be at `packages.turnkey.example`, so the words of URLs do not count.
fn has_secret_word(line: &str) -> bool {
    let words = map_urls(line, &|url| url.split_once('=').map_or("", |_| url).to_owned()).to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| words.contains(word))
}

/// The line with each URL changed. `change` gets what follows the `://`.
fn map_urls(line: &str, change: &dyn Fn(&str) -> String) -> String {
    let mut pieces = line.split("://");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(AFTER_A_URL).unwrap_or(piece.len());
        let (url, rest) = piece.split_at_checked(end).unwrap_or_default();
        text.extend(["://", &change(url), rest]);
    }
    text
}
