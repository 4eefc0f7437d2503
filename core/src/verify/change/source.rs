//! Source code without its comments, and without the text of its strings.

use super::paths::Language;

/// Two views of a file, in which every byte keeps its offset.
pub struct MaskedSource {
    /// Comments are blank.
    pub plain: Vec<u8>,
    /// Strings are blank between their quotes too.
    pub bare: Vec<u8>,
}

impl MaskedSource {
    pub fn new(text: &[u8], language: Language) -> Self {
        let mut source = Self {
            plain: text.to_vec(),
            bare: text.to_vec(),
        };
        let mut at = 0;
        while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
            if let Some(length) = comment(rest, language) {
                blank(&mut source.plain, at, at + length);
                blank(&mut source.bare, at, at + length);
                at += length;
            } else if let Some(length) = string(rest, language) {
                blank(&mut source.bare, at + 1, at + length - 1);
                at += length;
            } else {
                // Outside a string, a backslash is a regular expression's, and hides a quote or a slash.
                at += if rest.starts_with(b"\\") { 2 } else { 1 };
            }
        }
        source
    }
}

fn blank(bytes: &mut [u8], from: usize, to: usize) {
    bytes
        .get_mut(from..to)
        .unwrap_or_default()
        .iter_mut()
        .filter(|byte| **byte != b'\n')
        .for_each(|byte| *byte = b' ');
}

/// The length of the comment that `text` starts with.
fn comment(text: &[u8], language: Language) -> Option<usize> {
    let end = match (language, text) {
        (Language::Python, [b'#', ..]) => memchr::memchr(b'\n', text),
        (Language::Python, _) => return None,
        // A build constraint is code to Go.
        (Language::Go, _) if text.starts_with(b"//go:build") => return None,
        (_, [b'/', b'/', ..]) => memchr::memchr(b'\n', text),
        (_, [b'/', b'*', rest @ ..]) => memchr::memmem::find(rest, b"*/").map(|at| at + 4),
        _ => return None,
    };
    Some(end.unwrap_or(text.len()))
}

/// The length of the string or character that `text` starts with, quotes included.
fn string(text: &[u8], language: Language) -> Option<usize> {
    use Language::*;
    // The quote's length, what closes it, whether backslashes escape, and whether it may span lines.
    let (opening, close, escapes, spans_lines): (usize, &[u8], bool, bool) = match (language, text) {
        (Python | Java, [b'"', b'"', b'"', ..]) => (3, b"\"\"\"", true, true),
        (Python, [b'\'', b'\'', b'\'', ..]) => (3, b"'''", true, true),
        (Rust, [b'r', b'#', b'#', b'"', ..]) => (4, b"\"##", false, true),
        (Rust, [b'r', b'#', b'"', ..]) => (3, b"\"#", false, true),
        (Rust, [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..]) => (1, b"'", true, false),
        (Rust, [b'\'', ..]) => return None,
        (JavaScript | Go, [b'`', ..]) => (1, b"`", language == JavaScript, true),
        (_, [b'"', ..]) => (1, b"\"", true, language == Rust),
        (_, [b'\'', ..]) => (1, b"'", true, false),
        _ => return None,
    };
    let mut at = opening;
    loop {
        match text.get(at..).unwrap_or_default() {
            rest if rest.starts_with(close) => return Some(at + close.len()),
            [] => return Some(text.len()),
            [b'\n', ..] if !spans_lines => return Some(at),
            [b'\\', ..] if escapes => at += 2,
            _ => at += 1,
        }
    }
}
