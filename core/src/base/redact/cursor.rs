//! A place in a text, and the small steps that every rule takes from one.
//!
//! A string in a trace can hold JSON in turn, to any depth. So a quote, a tab or a colour code is the same step with
//! and without backslashes in front, and a rule finds the same in a line however often it was quoted.

use std::ops::Range;

/// How much of a word is read to judge it. Without a limit, one long word with many cues would take quadratic time.
const MAX_JUDGED_BYTES: usize = 160;

/// How far back a run of bytes is followed, for the same reason.
const MAX_LOOK_BACK_BYTES: usize = 32;

/// A place in a text.
///
/// Each step gives a new cursor. A step named `after…` gives `None` if the text is otherwise, and one named `skip…`
/// then stays where it is.
#[derive(Clone, Copy)]
pub struct TextCursor<'a> {
    text: &'a [u8],
    /// The offset in bytes.
    pub at: usize,
}

/// A stretch of text, of which only the beginning may have been read.
#[derive(Clone, Copy)]
pub struct TextSpan<'a> {
    pub start: TextCursor<'a>,
    /// At most [`MAX_JUDGED_BYTES`] of it.
    pub bytes: &'a [u8],
    belongs: fn(u8) -> bool,
}

impl<'a> TextCursor<'a> {
    /// The place `at` bytes into `text`.
    pub fn new(text: &'a str, at: usize) -> Self {
        Self {
            text: text.as_bytes(),
            at,
        }
    }

    /// All the text before this place.
    pub fn before(self) -> &'a [u8] {
        self.text.get(..self.at).unwrap_or_default()
    }

    /// All the text from this place on.
    pub fn rest(self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next byte.
    pub fn peek(self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    /// Whether the next byte is one of `bytes`.
    pub fn is_at(self, bytes: &[u8]) -> bool {
        self.peek().is_some_and(|next| bytes.contains(&next))
    }

    /// The place `count` bytes further on.
    pub fn forward(self, count: usize) -> Self {
        Self {
            at: self.at + count,
            ..self
        }
    }

    /// The place `count` bytes earlier, unless that is before the text.
    pub fn back(self, count: usize) -> Option<Self> {
        Some(Self {
            at: self.at.checked_sub(count)?,
            ..self
        })
    }

    /// Steps over `expected`.
    pub fn after(self, expected: &str) -> Option<Self> {
        self.rest()
            .starts_with(expected.as_bytes())
            .then(|| self.forward(expected.len()))
    }

    /// Steps over `expected`, in upper or lower case.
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

    /// Steps over the bytes that `belongs` accepts.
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
        let byte = quote.peek()?;
        is_quote(byte).then(|| (quote.forward(1), byte))
    }

    /// Steps over a quote if there is one.
    pub fn skip_quote(self) -> Self {
        self.after_quote().map_or(self, |(after, _)| after)
    }

    /// Steps over a terminal's colour codes.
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
        let start = self.skip_colours();
        let end = self.skip_blanks();
        (start.at < end.at).then_some(end)
    }

    /// Whether the line ends here, or the string that holds it.
    pub fn ends_a_line(self) -> bool {
        let next = self.skip_blanks();
        next.peek().is_none() || next.is_at(b"\r\n\\\"'`")
    }

    /// Whether a word can start here. A colour code or an escape such as `\n` or `%20` ends in a letter or a digit, but
    /// a word starts after it.
    pub fn starts_a_word(self) -> bool {
        match self.before() {
            [.., b'\\', b'n' | b'r' | b't'] | [.., b'\\', b'u', _, _, _, _] | [.., b'%', b'0'..=b'3', _] => true,
            [.., last] if is_in_a_name(*last) => self.ends_a_terminal_escape(),
            _ => true,
        }
    }

    /// Whether the byte before this place is the last of a terminal's escape sequence, such as `ESC [ 1 ; 31 m`.
    fn ends_a_terminal_escape(self) -> bool {
        let Some(last) = self.back(1) else {
            return false;
        };
        let parameters = last.run_before(|byte| matches!(byte, b'0'..=b'?'));
        let opening = last.before().get(..last.at - parameters.len()).unwrap_or_default();
        matches!(opening, [.., 0x1b, b'[' | b'('] | [.., 0x1b]) || opening.ends_with(b"\\u001b[")
    }

    /// The bytes that end here and that `belongs` accepts, up to [`MAX_LOOK_BACK_BYTES`] of them.
    pub fn run_before(self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        let before = self.before();
        let backwards = before.iter().rev().take(MAX_LOOK_BACK_BYTES);
        let length = backwards.take_while(|byte| belongs(**byte)).count();
        before.get(before.len() - length..).unwrap_or_default()
    }

    /// The letters that end here, without those of an escape.
    pub fn letters_before(self) -> &'a [u8] {
        if self.starts_a_word() {
            return &[];
        }
        let letters = self.run_before(|byte| byte.is_ascii_alphabetic());
        let mut earlier = (1..=letters.len()).filter_map(|count| self.back(count));
        match earlier.find(|place| place.starts_a_word()) {
            Some(start) => start.text_until(self),
            None => letters,
        }
    }

    /// The text from here to `end`.
    pub fn text_until(self, end: Self) -> &'a [u8] {
        self.text.get(self.at..end.at).unwrap_or_default()
    }

    /// The bytes from here on that `belongs` accepts.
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
    pub fn end(self) -> TextCursor<'a> {
        self.start.forward(self.bytes.len())
    }

    /// Its first `length` bytes.
    pub fn shortened(self, length: usize) -> Self {
        Self {
            bytes: self.bytes.get(..length).unwrap_or(self.bytes),
            ..self
        }
    }

    /// The span without those of `marks` that it ends in. One that was not read to its end stays as it is.
    pub fn without_last(self, marks: &[u8]) -> Self {
        if self.may_go_on() {
            return self;
        }
        let last_kept = self.bytes.iter().rposition(|byte| !marks.contains(byte));
        self.shortened(last_kept.map_or(0, |last| last + 1))
    }

    /// Where all of it is, however long.
    pub fn range(self) -> Range<usize> {
        let end = if self.may_go_on() {
            self.end().skip_while(self.belongs)
        } else {
            self.end()
        };
        self.start.at..end.at
    }

    /// Whether the reading stopped at the limit, and so perhaps before the end.
    fn may_go_on(self) -> bool {
        self.bytes.len() == MAX_JUDGED_BYTES
    }
}

/// Whether a byte is a quote of any kind.
pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// Whether a byte can be in the name of a variable.
pub fn is_in_a_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a byte is one of Base64's, or its padding.
pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Whether a byte can be in a word that no quotes hold. What is replaced has no quote or backslash, so JSON stays whole.
pub fn is_unquoted(byte: u8) -> bool {
    byte > b' ' && byte != b'\\' && !is_quote(byte)
}
