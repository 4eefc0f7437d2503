//! A text as lines.

use std::borrow::Cow;

use crate::base::blocks::positions;

/// A file as lines: decoded as UTF-8, split at line feeds only, without a byte-order mark or the CR of a CRLF.
#[derive(Debug)]
pub struct FileText {
    text: String,
    /// Where each line ends.
    ends: Vec<usize>,
}

impl FileText {
    /// The lines of a file with these bytes.
    pub fn new(bytes: Vec<u8>) -> Self {
        let mut text = decode(&bytes).into_owned();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n");
        }
        Self {
            ends: positions(text.as_bytes(), b'\n').collect(),
            text,
        }
    }

    /// How many lines it has.
    pub fn line_count(&self) -> u32 {
        u32::try_from(self.ends.len()).unwrap_or(u32::MAX)
    }

    /// All of its lines, each with a line feed after it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line with that number, counting from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.lines(number, number)
    }

    /// Whether the line with that number is `text`.
    pub fn has_line(&self, number: u32, text: &str) -> bool {
        // In WebAssembly, `==` compares byte by byte.
        self.line(number)
            .is_some_and(|line| memchr::arch::all::is_equal(line.as_bytes(), text.as_bytes()))
    }

    /// The lines from `from` to `to`, with line feeds between them, if they all exist.
    pub fn lines(&self, from: u32, to: u32) -> Option<&str> {
        let end_of = |number: u32| self.ends.get(number.checked_sub(1)? as usize).copied();
        let start = if from == 1 {
            0
        } else {
            end_of(from.checked_sub(1)?)? + 1
        };
        self.text.get(start..end_of(to)?)
    }

    /// The bytes of memory that it takes.
    pub(super) fn size_in_memory(&self) -> usize {
        self.text.len() + size_of_val(self.ends.as_slice())
    }
}

/// Decodes UTF-8, with U+FFFD for bad bytes. `String::from_utf8_lossy` would take a fifth of the time that a trace takes.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _had_errors) = encoding_rs::UTF_8.decode_without_bom_handling(bytes);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_feed_ends_a_line() {
        let file = FileText::new(b"\xef\xbb\xbfa\rb\x0cc\r\n\r\r\ncaf\xe9".to_vec());
        assert_eq!(
            [1, 2, 3].map(|number| file.line(number)),
            [Some("a\rb\x0cc"), Some("\r"), Some("caf\u{fffd}")]
        );
        assert_eq!(
            (file.line(0), file.line(4), file.lines(2, 3)),
            (None, None, Some("\r\ncaf\u{fffd}"))
        );
        assert_eq!(
            ["", "\n", "a\n"].map(|text| FileText::new(text.into()).line_count()),
            [0, 1, 1]
        );
    }
}
