//! Takes the secrets out of a file with one setting to a line, such as `.npmrc` or Cargo's `config.toml`.

use super::secrets::{has_known_token, may_hold_a_secret, names_a_variable, without_logins};

/// The settings that send a tool to a folder that the sandbox does not lend. Without them it uses its usual one.
#[rustfmt::skip]
const FOLDER_SETTINGS: &[&str] = &[
    "cache", "cache-dir", "cacheDir", "store-dir", "storeDir", "target-dir", "build-dir", "GOCACHE", "GOMODCACHE", "GOPATH",
    "GOTMPDIR",
];

/// The settings that only say how a login is found. Cargo asks no private registry without one.
const PROVIDER_SETTINGS: &[&str] = &["credential-provider", "global-credential-providers"];

/// How the names end of the settings that say where packages come from. They hold names such as `@compass` or `turnkey`.
const SOURCE_SETTINGS: &[&str] = &[":registry", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "trusted-host"];

/// How the headings of variables start. People choose those names, so none tells a secret.
const VARIABLE_SECTIONS: &[&str] = &["[env]", "[env."];

/// What opens a value whose end cannot be told from how its lines are indented.
const LONG_STRINGS: &[&str] = &["\"\"\"", "'''"];

/// The lines without comments and secrets, or `None` if a secret goes on for who knows how long.
pub(super) fn harmless<'a>(lines: impl Iterator<Item = &'a str>, variables: &[(String, String)]) -> Option<String> {
    let mut kept = String::new();
    let mut is_in_variables = false;
    let mut lines = lines.filter(|line| !is_a_comment(line)).peekable();

    while let Some(line) = lines.next() {
        if line.trim_start().starts_with('[') {
            is_in_variables = VARIABLE_SECTIONS
                .iter()
                .any(|start| line.trim_start().starts_with(start));
        }
        if is_in_variables {
            continue;
        }
        if let Some(harmless) = harmless_line(line, variables) {
            kept.extend([&harmless, "\n"]);
            continue;
        }

        let is_open = |quotes: &&str| line.matches(quotes).count() == 1;
        if LONG_STRINGS.iter().any(is_open) || line.ends_with('\\') {
            return None;
        }
        while lines.next_if(|next| indent(next) > indent(line)).is_some() {}
        if line.trim_end().ends_with(['[', '{']) {
            lines.find(|next| next.trim_end().ends_with([']', '}']));
        }
    }
    Some(kept)
}

/// What can stay of one line.
fn harmless_line(line: &str, variables: &[(String, String)]) -> Option<String> {
    let line = without_logins(without_comment(line));
    let (name, value) = line
        .split_once('=')
        .or_else(|| line.split_once(": "))
        .unwrap_or((&line, ""));
    if FOLDER_SETTINGS.contains(&name.trim()) {
        return None;
    }

    let is_a_heading = line.trim().starts_with('[') && line.trim().ends_with(']') && value.is_empty();
    let names_cargos_own =
        PROVIDER_SETTINGS.contains(&name.trim()) && value.trim_matches([' ', '[', ']', '"']) == "cargo:token";
    let is_no_secret = is_a_heading || names_cargos_own || names_a_variable(value, variables);
    let names_a_source = SOURCE_SETTINGS.iter().any(|end| name.trim().ends_with(end)) && !has_known_token(value);
    if !may_hold_a_secret(&line) || ((is_no_secret || names_a_source) && !has_known_token(name)) {
        return Some(line);
    }
    if may_hold_a_secret(name) {
        return None;
    }
    Some(format!("{name}= {{{}}}", harmless_fields(value, variables)?))
}

/// What can stay in the braces of a table such as `{ url = "…", token = "…" }`.
fn harmless_fields(value: &str, variables: &[(String, String)]) -> Option<String> {
    let fields = value.trim().strip_prefix('{')?.strip_suffix('}')?;
    let mut kept = Vec::new();
    for field in fields.split(',') {
        // Otherwise the comma may be one in a secret.
        let is_whole = field.contains('=') && field.matches('"').count() == 2 && !field.contains(['{', '[', '\\']);
        if !is_whole {
            return None;
        }
        kept.extend(harmless_line(field, variables));
    }
    Some(kept.join(","))
}

fn is_a_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with(['#', ';'])
}

/// The line without a comment at its end, where people keep their earlier token.
fn without_comment(line: &str) -> &str {
    let mut starts = line.match_indices(" #").filter_map(|(at, _)| line.get(..at));
    let outside_strings = |before: &&str| {
        ['"', '\'']
            .iter()
            .all(|quote| before.matches(*quote).count().is_multiple_of(2))
    };
    starts.find(outside_strings).unwrap_or(line)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
