//! Whether the lines that an agent cites hold the text that it quotes.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::FileText;
use crate::base::field::is_blank;

/// Text that an agent says is in a file, and where.
#[derive(Clone, Copy, Debug)]
pub struct Quotation<'a> {
    pub text: &'a str,
    pub start_line: u32,
    pub end_line: Option<u32>,
}

/// How closely a [`Quotation`] must fit its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuoteMatching {
    /// The text counts as written. Without an end line, it must lie within its start line.
    Exact,
    /// CRLF counts as LF, and a final line end is ignored. Without an end line, it takes as many lines as it has.
    Lenient,
}

impl Quotation<'_> {
    /// The cited lines, if they exist in `file` and hold the text. Blank text is in no lines.
    pub fn locate(&self, file: &FileText, matching: QuoteMatching) -> Option<RangeInclusive<u32>> {
        let text = match matching {
            QuoteMatching::Exact => Cow::Borrowed(self.text),
            QuoteMatching::Lenient => Cow::Owned(with_plain_line_ends(self.text)),
        };
        if is_blank(&text) {
            return None;
        }

        let end_line = match (self.end_line, matching) {
            (Some(end_line), _) => end_line,
            (None, QuoteMatching::Exact) => self.start_line,
            (None, QuoteMatching::Lenient) => {
                let further_lines = u32::try_from(text.matches('\n').count()).ok()?;
                self.start_line.checked_add(further_lines)?
            }
        };
        let cited = file.lines(self.start_line, end_line)?;
        cited.contains(&*text).then_some(self.start_line..=end_line)
    }
}

/// The text with LF for each CRLF, and without a final line end.
fn with_plain_line_ends(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n");
    if text.ends_with('\n') {
        text.pop();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_must_be_in_its_lines() {
        let file = FileText::new(b"one\r\ntwo words\r\nthree\r\n".to_vec());
        // The text, its start line and its end line; then where it is found exactly, and where leniently.
        let cases = [
            ("two", 2, None, Some(2..=2), Some(2..=2)),
            ("two", 1, Some(3), Some(1..=3), Some(1..=3)),
            ("one\ntwo", 1, Some(2), Some(1..=2), Some(1..=2)),
            ("one\ntwo", 1, None, None, Some(1..=2)),
            ("one\r\ntwo", 1, Some(2), None, Some(1..=2)),
            ("three\n", 3, None, None, Some(3..=3)),
            ("two", 1, None, None, None),
            ("two", 2, Some(1), None, None),
            ("two", 2, Some(4), None, None),
            ("one", 0, Some(1), None, None),
            (" ", 2, None, None, None),
            ("one\ntwo", u32::MAX, None, None, None),
        ];
        for (text, start_line, end_line, exact, lenient) in cases {
            let quotation = Quotation {
                text,
                start_line,
                end_line,
            };
            assert_eq!(quotation.locate(&file, QuoteMatching::Exact), exact, "{quotation:?}");
            assert_eq!(
                quotation.locate(&file, QuoteMatching::Lenient),
                lenient,
                "{quotation:?}"
            );
        }
    }
}
