//! The well-known shapes of secrets.
//!
//! Each is a scanner of its own, linear in the text: logs and traces run to many megabytes, and a regular expression
//! engine small enough for this module is too slow for that.

use std::ops::Range;

use memchr::memmem;

use super::REDACTED;

/// Finds the next match at or after an offset.
type Scanner = fn(&str, usize) -> Option<Range<usize>>;

/// Each with what takes its place.
pub const SHAPES: [(Scanner, &str); 4] =
    [(private_key, REDACTED), (bearer, "Bearer [REDACTED]"), (vendor_token, REDACTED), (url_password, REDACTED)];

pub fn matches(text: &str, scan: Scanner) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(scan(text, 0), move |last| scan(text, last.end))
}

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
    Token { prefixes: &["github_pat_", "sk_live_", "rk_live_"], body: is_word, length: 20..usize::MAX },
    Token { prefixes: &["npm_"], body: |byte| byte.is_ascii_alphanumeric(), length: 36..37 },
    Token { prefixes: &["AIza"], body: |byte| is_word(byte) || byte == b'-', length: 34..36 },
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
        let gap_start = colour_end(text, word_end);
        let token_start = run_end(text, gap_start, char::is_whitespace);
        let end = run_end(text, token_start, is_unquoted);
        (gap_start < token_start && token_start < end).then_some(start..end)
    })
}

fn vendor_token(text: &str, from: usize) -> Option<Range<usize>> {
    let tail = rest(text, from).as_bytes();
    let could_open =
        |pair: &[u8]| matches!(pair, b"gh" | b"gi" | b"gl" | b"sk" | b"xo" | b"AK" | b"AS" | b"AI" | b"rk" | b"np");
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
        let in_authority = |character: char| !character.is_whitespace() && !matches!(character, '/' | '"');
        let mut end = run_end(text, start, in_authority);
        let (user, rest_of_authority) = text.get(start..end)?.split_once(':')?;
        let is_port = rest_of_authority.bytes().all(|byte| byte.is_ascii_digit());
        if !is_port && !rest_of_authority.contains(['@', ']', '$', '{']) {
            // A password in base64 may hold a `/`, though a URL should not.
            let in_password = |character: char| character.is_ascii_alphanumeric() || "+/=".contains(character);
            end = run_end(text, end, in_password) + 1;
        }
        let (password, _host) = text.get(start + user.len() + 1..end)?.rsplit_once('@')?;
        (!password.is_empty()).then(|| start + user.len() + 1..start + user.len() + 1 + password.len())
    })
}

pub fn home_path(text: &str, from: usize) -> Option<Range<usize>> {
    occurrences(text, from, "/").find_map(|start| {
        let homes = ["/Users/", "/home/"].into_iter().find(|homes| rest(text, start).starts_with(homes))?;
        let end = run_end(text, start, is_unquoted);
        (end > start + homes.len()).then_some(start..end)
    })
}

/// Where the colour code at this place ends, or this place if there is none.
fn colour_end(text: &str, at: usize) -> usize {
    let end = run_end(text, at + 2, |character| matches!(character, '0'..='9' | ';'));
    if rest(text, at).starts_with("\x1b[") && rest(text, end).starts_with('m') { end + 1 } else { at }
}

/// A colour code such as `ESC[31m`, or an escape such as `\n`, ends in a letter, but a word starts after it all the same.
pub fn starts_a_word(text: &str, at: usize) -> bool {
    match text.as_bytes().get(..at).unwrap_or_default() {
        [.., b'\\', b'n' | b'r' | b't'] => true,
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

fn occurrences<'a>(text: &'a str, from: usize, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    memmem::find_iter(rest(text, from).as_bytes(), needle).map(move |offset| from + offset)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::tests::check;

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
}
