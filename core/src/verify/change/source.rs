//! Source code without its comments, and without the text of its strings.

use crate::languages::SourceSyntax;

/// Two views of a file, in which every byte keeps its offset.
pub struct MaskedSource {
    /// The file with its comments blank.
    pub code: Vec<u8>,
    /// The same, with its strings blank between their quotes too.
    pub masked: Vec<u8>,
}

impl MaskedSource {
    /// Masks a file that has that syntax.
    pub fn new(text: &[u8], syntax: &SourceSyntax) -> Self {
        let mut source = Self {
            code: text.to_vec(),
            masked: text.to_vec(),
        };
        let mut at = 0;
        while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
            if let Some(length) = comment(rest, syntax) {
                blank(&mut source.code, at, at + length);
                blank(&mut source.masked, at, at + length);
                at += length;
            } else if let Some(length) = string(rest, syntax) {
                blank(&mut source.masked, at + 1, at + length - 1);
                at += length;
            } else {
                // Outside a string, a backslash is a regular expression's, and hides a quote or a slash.
                at += if rest.starts_with(b"\\") { 2 } else { 1 };
            }
        }
        source
    }
}

/// Overwrites those bytes with spaces, but keeps their line ends.
fn blank(bytes: &mut [u8], from: usize, to: usize) {
    for byte in bytes.get_mut(from..to).unwrap_or_default() {
        if *byte != b'\n' {
            *byte = b' ';
        }
    }
}

/// The length of the comment that `text` starts with.
fn comment(text: &[u8], syntax: &SourceSyntax) -> Option<usize> {
    if starts_with(text, syntax.line_comment) {
        if syntax.directives.iter().any(|directive| starts_with(text, directive)) {
            return None;
        }
        return Some(memchr::memchr(b'\n', text).unwrap_or(text.len()));
    }

    let (open, close) = syntax.block_comment.filter(|(open, _)| starts_with(text, open))?;
    match memchr::memmem::find(text.get(open.len()..)?, close.as_bytes()) {
        Some(inside) => Some(open.len() + inside + close.len()),
        None => Some(text.len()),
    }
}

/// The length of the string or character that `text` starts with, quotes included.
fn string(text: &[u8], syntax: &SourceSyntax) -> Option<usize> {
    let quoting = syntax.strings.iter().find(|quoting| starts_with(text, quoting.open))?;
    let is_one_character = matches!(text, [_, b'\\', ..] | [_, _, b'\'', ..]);
    if syntax.has_lifetimes && quoting.open == "'" && !is_one_character {
        return None;
    }

    let mut at = quoting.open.len();
    loop {
        match text.get(at..).unwrap_or_default() {
            rest if starts_with(rest, quoting.close) => return Some(at + quoting.close.len()),
            [] => return Some(text.len()),
            [b'\n', ..] if !quoting.spans_lines => return Some(at),
            [b'\\', ..] if quoting.has_escapes => at += 2,
            _ => at += 1,
        }
    }
}

/// This is asked at every byte of a file, and the first byte nearly always settles it.
fn starts_with(text: &[u8], start: &str) -> bool {
    text.first() == start.as_bytes().first() && text.starts_with(start.as_bytes())
}
