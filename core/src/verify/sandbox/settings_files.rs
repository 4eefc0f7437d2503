//! Copies of the user's settings files that have no login in them.
//!
//! A copy keeps the user's registries. A private one then refuses, where with no file at all a package of the same
//! name would be taken from the public one.

use crate::base::redact::Redactor;
use crate::base::url::UrlWithLogin;

/// A line with one of these, in any case, may hold a secret.
const SECRET_WORDS: &[&str] = &["auth", "cred", "key", "pass", "pwd", "secret", "token"];

/// How a line ends whose value goes on in the next.
const CONTINUATIONS: &[&str] = &["\\", "=", ":", "[", "{", ">", "|", "\"\"\"", "'''"];

/// How a settings file is freed of its secrets.
#[derive(Clone, Copy)]
pub(super) enum SettingsFormat {
    /// Each line stays that has no secret.
    Lines,
    /// Only such lines stay as start with one of these. It is for a file in which people choose the names.
    LinesStartingWith(&'static [&'static str]),
    /// Maven's `settings.xml`, which loses its comments and its servers.
    MavenXml,
}

impl SettingsFormat {
    /// The text without its secrets, or `None` if they cannot be told from the rest.
    pub fn without_secrets(self, text: &str) -> Option<String> {
        let text = text.trim_start_matches('\u{feff}');
        match self {
            Self::Lines => harmless_lines(text.lines()),
            Self::LinesStartingWith(starts) => {
                let is_wanted = |line: &&str| {
                    let line = line.trim_start().to_ascii_lowercase();
                    starts.iter().any(|start| line.starts_with(start))
                };
                harmless_lines(text.lines().filter(is_wanted))
            }
            Self::MavenXml => {
                let rest = without_spans(&without_spans(text, "<!--", "-->"), "<servers>", "</servers>");
                (!rest.lines().any(may_hold_a_secret)).then_some(rest)
            }
        }
    }
}

/// Whether a line of a settings file may hold a secret.
pub(super) fn may_hold_a_secret(line: &str) -> bool {
    let lower_case = line.to_ascii_lowercase();
    let has_secret_word = SECRET_WORDS.iter().any(|word| lower_case.contains(word));
    has_secret_word || without_logins(line) != line || Redactor::for_environment(&[]).text(line) != line
}

fn harmless_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut kept = String::new();
    for line in lines.map(without_logins) {
        if !may_hold_a_secret(&line) {
            kept.extend([&line, "\n"]);
        } else if CONTINUATIONS.iter().any(|end| line.trim_end().ends_with(end)) && !is_padded_value(&line) {
            return None;
        }
    }
    Some(kept)
}

/// Whether the `=` that ends a line is the padding of a value in Base64.
fn is_padded_value(line: &str) -> bool {
    line.trim_end().ends_with('=') && line.trim_end().trim_end_matches('=').contains('=')
}

/// The line with no login in any of its URLs.
fn without_logins(line: &str) -> String {
    let mut pieces = line.split("://");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text += "://";
        text += UrlWithLogin::parse(piece).map_or(piece, |url| url.rest);
    }
    text
}

/// The text without each span from `start` to `end`. A span that is not closed takes the rest.
fn without_spans(text: &str, start: &str, end: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, inside)) = rest.split_once(start) {
        kept += before;
        rest = inside.split_once(end).map_or("", |(_, after)| after);
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use super::SettingsFormat::{Lines, LinesStartingWith, MavenXml};

    #[test]
    fn a_copy_keeps_the_registries_and_loses_the_logins() {
        for (format, text, expected) in [
            (
                Lines,
                "\u{feff}registry=https://mirror.example/\r\n//mirror.example/:_authToken=made-up\r\n_auth=bWU6aQ==\r\n",
                Some("registry=https://mirror.example/\n"),
            ),
            (
                Lines,
                "[global]\nindex-url = https://me:made-up@pypi.example/simple\n",
                Some("[global]\nindex-url = https://pypi.example/simple\n"),
            ),
            (Lines, "[registry]\ntoken = \"\"\"\nmade-up\"\"\"\n", None),
            (Lines, "npmAuthToken:\n  made-up\n", None),
            (
                LinesStartingWith(&["org.gradle."]),
                "nexusLogin=made-up\norg.gradle.caching=true\norg.gradle.project.password=made-up\n",
                Some("org.gradle.caching=true\n"),
            ),
            (
                MavenXml,
                "<a><!-- password --><servers><password>made-up</password></servers><mirrors/></a>",
                Some("<a><mirrors/></a>"),
            ),
            (MavenXml, "<proxy><password>\nmade-up\n</password></proxy>", None),
        ] {
            assert_eq!(format.without_secrets(text).as_deref(), expected, "{text}");
        }
    }
}
