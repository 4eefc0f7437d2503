//! The lines that a read tool returned.

use super::{Found, ReadMethod, Scene, ShownLines, numbered};
use crate::trace::lines::{LineSetBuilder, split};
use crate::trace::{FileText, Format, LineSet, TextLayout};

/// How read tools end a line that is too long for them.
const SHORTENED: [&str; 2] = ["... [truncated]", "... (line truncated to 2000 chars)"];

pub fn read(scene: &Scene<'_>, path: &str, format: Format) -> Found {
    let (path, shown) = (scene.path(path), scene.output.shown);
    let file = scene.project.text(&path);
    let mut tally = Tally {
        file: file.as_deref(),
        ..Tally::default()
    };
    let mut total = match scene.output.layout {
        TextLayout::Text => None,
        TextLayout::Numbered { separators, total } => {
            for (number, rest) in without_reminders(shown).filter_map(numbered) {
                if let Some(text) = separators.iter().find_map(|separator| rest.strip_prefix(separator)) {
                    tally.add(number, text);
                }
            }
            total
        }
        TextLayout::Bare { first, total } => {
            (first..u32::MAX)
                .zip(split(shown))
                .for_each(|(number, text)| tally.add(number, text));
            total
        }
    };
    if let Some(last) = tally
        .ends_empty_at
        .filter(|&last| format.shows_line_past_end() && total.is_none_or(|it| it == last))
    {
        tally.not_intact.add(last, last);
        total = total.map(|total| total.saturating_sub(1));
    }
    let returned = tally.returned.finish();
    let sighting = ShownLines {
        via: ReadMethod::ReadTool,
        intact: returned.without(&tally.not_intact.finish()),
        returned,
        matched: tally.matched.finish(),
        asked: LineSet::default(),
        lines_then: total,
        lines_now: file.as_deref().map(FileText::line_count),
        ..ShownLines::default()
    };
    (path, sighting)
}

#[derive(Default)]
struct Tally<'a> {
    file: Option<&'a FileText>,
    returned: LineSetBuilder,
    matched: LineSetBuilder,
    not_intact: LineSetBuilder,
    /// The number of the last line so far, if that is empty.
    ends_empty_at: Option<u32>,
}

impl Tally<'_> {
    fn add(&mut self, number: u32, text: &str) {
        let text = if number == 1 {
            text.strip_prefix('\u{feff}').unwrap_or(text)
        } else {
            text
        };
        let is_just_past_the_end =
            |file: &FileText| text.is_empty() && number.checked_sub(1) == Some(file.line_count());
        if self
            .file
            .is_some_and(|file| file.has_line(number, text) || is_just_past_the_end(file))
        {
            self.matched.add(number, number);
        } else if SHORTENED.iter().any(|mark| text.ends_with(mark)) {
            self.not_intact.add(number, number);
        }
        self.returned.add(number, number);
        self.ends_empty_at = text.is_empty().then_some(number);
    }
}

/// A reminder that the agent adds to a result can quote numbered lines of any file.
fn without_reminders(text: &str) -> impl Iterator<Item = &str> {
    let mut is_open = false;
    split(text).filter(move |line| {
        let is_reminder = is_open || line.starts_with("<system-reminder");
        is_open = is_reminder && !line.contains("</system-reminder>");
        !is_reminder
    })
}
