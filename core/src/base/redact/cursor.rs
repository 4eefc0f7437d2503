//! A place in a text, and the small steps that every rule takes from one.
//!
//! A string in a trace can hold JSON in turn, to any depth. So a quote, a tab or a colour code is the same step with
//! and without backslashes in front, and a rule finds the same in a line however often it was quoted.

use std::ops::Range;

/// How much of a word is read to judge it. Without a limit, one long word with many cues would take quadratic time.
const MAX_JUDGED_BYTES: usize = 160;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
}

/// A stretch of text, of which only the beginning may have been read.
#[derive(Clone, Copy)]
pub struct TextSpan<'a> {
    pub start: Cursor<'a>,
    /// At most [`MAX_JUDGED_BYTES`] of it.
    pub bytes: &'a [u8],
    belongs: fn(u8) -> bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self {
            text: text.as_bytes(),
            at,
        }
    }

    pub fn before(self) -> &'a [u8] {
        self.text.get(..self.at).unwrap_or_default()
    }

    pub fn rest(self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn peek(self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    pub fn is_at(self, bytes: &[u8]) -> bool {
        self.peek().is_some_and(|next| bytes.contains(&next))
    }

    pub fn forward(self, count: usize) -> Self {
        Self {
            at: self.at + count,
            ..self
        }
    }

    pub fn back(self, count: usize) -> Option<Self> {
        Some(Self {
            at: self.at.checked_sub(count)?,
            ..self
        })
    }

    pub fn after(self, expected: &str) -> Option<Self> {
        self.rest()
            .starts_with(expected.as_bytes())
            .then(|| self.forward(expected.len()))
    }

    pub fn after_any_case(self, expected: &str) -> Option<Self> {
        let found = self.rest().get(..expected.len())?;
        found
            .eq_ignore_ascii_case(expected.as_bytes())
            .then(|| self.forward(expected.len()))
    }

    /// Steps over `expected` if it is there.
    pub fn skip(self, expected: &str) -> Self {
        self.after(expected).unwrap_or(self)
    }

    pub fn skip_while(self, belongs: impl Fn(u8) -> bool) -> Self {
        self.forward(self.rest().iter().take_while(|byte| belongs(**byte)).count())
    }

    /// Steps over one or more backslashes and then `letters`.
    pub fn after_escape(self, letters: &str) -> Option<Self> {
        self.after("\\")?.skip_while(|byte| byte == b'\\').after(letters)
    }

    /// Steps over a quote of any kind, and tells which it was.
    pub fn after_quote(self) -> Option<(Self, u8)> {
        let quote = self.skip_while(|byte| byte == b'\\');
        quote
            .peek()
            .filter(|byte| is_quote(*byte))
            .map(|byte| (quote.forward(1), byte))
    }

    pub fn skip_quote(self) -> Self {
        self.after_quote().map_or(self, |(after, _)| after)
    }

    pub fn skip_colours(mut self) -> Self {
        while let Some(after) = self.after_colour() {
            self = after;
        }
        self
    }

    fn after_colour(self) -> Option<Self> {
        let numbers = self.after("\x1b[").or_else(|| self.after_escape("u001b["))?;
        numbers
            .skip_while(|byte| byte.is_ascii_digit() || byte == b';')
            .after("m")
    }

    /// Steps over spaces, tabs and colour codes.
    pub fn skip_blanks(mut self) -> Self {
        loop {
            self = self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
            match self.after_colour().or_else(|| self.after_escape("t")) {
                Some(after) => self = after,
                None => return self,
            }
        }
    }

    /// Steps over blanks, of which there must be one.
    pub fn after_blanks(self) -> Option<Self> {
        let (start, end) = (self.skip_colours(), self.skip_blanks());
        (start.at < end.at).then_some(end)
    }

    /// Whether the line ends here, or the string that holds it.
    pub fn ends_a_line(self) -> bool {
        let next = self.skip_blanks();
        next.peek().is_none() || next.is_at(b"\r\n\\\"'`")
    }

    /// A colour code or an escape such as `\n` or `%20` ends in a letter or a digit, but a word starts after it.
    pub fn starts_a_word(self) -> bool {
        match self.before() {
            [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] | [.., b'%', b'0'..=b'3', _] => true,
            [before @ .., last] if is_in_a_name(*last) => {
                let numbers = before
                    .iter()
                    .rev()
                    .take(32)
                    .take_while(|byte| matches!(byte, b'0'..=b'?'))
                    .count();
                let opening = before.get(..before.len() - numbers).unwrap_or_default();
                matches!(opening, [.., 0x1b, b'[' | b'('] | [.., 0x1b]) || opening.ends_with(b"\\u001b[")
            }
            _ => true,
        }
    }

    /// The letters that end here, without those of an escape.
    pub fn letters_before(self) -> &'a [u8] {
        let length = self
            .before()
            .iter()
            .rev()
            .take(32)
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count();
        let start = (1..=length)
            .filter_map(|count| self.back(count))
            .find(|start| start.starts_a_word());
        let start = start.map_or(self.at - length, |start| start.at);
        if self.starts_a_word() {
            &[]
        } else {
            self.text.get(start..self.at).unwrap_or_default()
        }
    }

    pub fn word(self, belongs: fn(u8) -> bool) -> TextSpan<'a> {
        let length = self
            .rest()
            .iter()
            .take(MAX_JUDGED_BYTES)
            .take_while(|byte| belongs(**byte))
            .count();
        TextSpan {
            start: self,
            bytes: self.rest().get(..length).unwrap_or_default(),
            belongs,
        }
    }
}

impl<'a> TextSpan<'a> {
    /// The place after what was read.
    pub fn end(self) -> Cursor<'a> {
        self.start.forward(self.bytes.len())
    }

    pub fn shortened(self, length: usize) -> Self {
        Self {
            bytes: self.bytes.get(..length).unwrap_or(self.bytes),
            ..self
        }
    }

    /// Without those of `marks` that it ends in. A word that was not read to its end stays as it is.
    pub fn without_last(self, marks: &[u8]) -> Self {
        if self.bytes.len() == MAX_JUDGED_BYTES {
            return self;
        }
        self.shortened(
            self.bytes
                .iter()
                .rposition(|byte| !marks.contains(byte))
                .map_or(0, |last| last + 1),
        )
    }

    /// All of it, however long.
    pub fn range(self) -> Range<usize> {
        let end = if self.bytes.len() == MAX_JUDGED_BYTES {
            self.end().skip_while(self.belongs)
        } else {
            self.end()
        };
        self.start.at..end.at
    }
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub fn is_in_a_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a byte can be in a word that no quotes hold. What is replaced has no quote or backslash, so JSON stays whole.
pub fn is_unquoted(byte: u8) -> bool {
    byte > b' ' && byte != b'\\' && !is_quote(byte)
}
