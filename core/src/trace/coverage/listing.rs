//! The lines that a read tool returned.

use super::{CallResult, ReadMethod, ShownFile, ShownLines, split_line_number};
use crate::base::blocks::split_lines;
use crate::trace::line_set::LineSetBuilder;
use crate::trace::{FileText, Format, NoteTags, TextLayout};

/// What the result of a read tool showed of the file that the model called `path`.
pub fn shown_by_read(result: &CallResult<'_>, path: &str, format: Format) -> ShownFile {
    let path = result.resolve(path);
    let file = result.project.text(&path);
    let shown = result.output.shown;

    let mut listing = Listing {
        file: file.as_deref(),
        ..Listing::default()
    };
    match result.output.layout {
        TextLayout::Text => {}
        TextLayout::Numbered {
            separators,
            notes,
            total,
        } => {
            listing.total = total;
            for (number, rest) in without_notes(shown, notes).filter_map(split_line_number) {
                if let Some(text) = separators.iter().find_map(|separator| rest.strip_prefix(separator)) {
                    listing.add(number, text);
                }
            }
        }
        TextLayout::Bare { first, total } => {
            listing.total = total;
            for (number, text) in (first..u32::MAX).zip(split_lines(shown)) {
                listing.add(number, text);
            }
        }
    }

    if format.spec().read_tool.is_some_and(|tool| tool.shows_line_past_end) {
        listing.discount_line_past_end();
    }
    (path, listing.finish())
}

/// The lines of one result so far, held against the file as it is now.
#[derive(Default)]
struct Listing<'a> {
    file: Option<&'a FileText>,
    /// The number of lines that the tool says the file has.
    total: Option<u32>,
    returned: LineSetBuilder,
    matched: LineSetBuilder,
    not_intact: LineSetBuilder,
    /// The number of the last line so far, if that is empty.
    empty_last_line: Option<u32>,
}

impl Listing<'_> {
    fn add(&mut self, number: u32, mut text: &str) {
        if number == 1 {
            text = text.strip_prefix('\u{feff}').unwrap_or(text);
        }

        if self.matches_file(number, text) {
            self.matched.add_line(number);
        } else if is_shortened(text) {
            self.not_intact.add_line(number);
        }
        self.returned.add_line(number);
        self.empty_last_line = text.is_empty().then_some(number);
    }

    fn matches_file(&self, number: u32, text: &str) -> bool {
        let Some(file) = self.file else {
            return false;
        };
        let is_just_past_the_end = text.is_empty() && number.checked_sub(1) == Some(file.line_count());
        is_just_past_the_end || file.has_line(number, text)
    }

    /// Takes out the empty line that some tools show, and count, after a file's final line feed.
    fn discount_line_past_end(&mut self) {
        if let Some(last) = self.empty_last_line
            && self.total.is_none_or(|total| total == last)
        {
            self.not_intact.add_line(last);
            self.total = self.total.map(|total| total.saturating_sub(1));
        }
    }

    fn finish(self) -> ShownLines {
        let returned = self.returned.finish();
        ShownLines {
            via: ReadMethod::ReadTool,
            intact: returned.without(&self.not_intact.finish()),
            returned,
            matched: self.matched.finish(),
            lines_then: self.total,
            lines_now: self.file.map(FileText::line_count),
            ..ShownLines::default()
        }
    }
}

/// Whether a line ends as one does that a read tool has shortened. To be safe, the marks of every format count.
fn is_shortened(line: &str) -> bool {
    Format::ALL
        .iter()
        .filter_map(|format| format.spec().read_tool?.shortened_line_mark)
        .any(|mark| line.ends_with(mark))
}

/// The lines of `text` that are in none of the agent's own notes.
fn without_notes<'a>(text: &'a str, tags: &NoteTags) -> impl Iterator<Item = &'a str> {
    let mut is_note_open = false;
    split_lines(text).filter(move |line| {
        let is_in_note = is_note_open || line.starts_with(tags.open);
        is_note_open = is_in_note && !line.contains(tags.close);
        !is_in_note
    })
}
