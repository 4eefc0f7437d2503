//! The diff, with what reached the reviewer, and with citations and notices at their lines.

use std::collections::HashMap;

use super::model::{Badge, Tone, in_words, models};
use crate::base::error::Invalid;
use crate::base::terminal::{counted, printable};
use crate::verify::change::{FilePatch, Line, LineKind, Notice, NoticeCode, parse_diff};
use crate::verify::review::{CitedQuote, Exemption, GateResult, UnreadLines};

models! {
    pub struct FileDiff {
        pub path: String,
        /// How much of it reached the reviewer. Null without a reviewer's trace.
        pub reading: Option<Badge>,
        pub lines: Vec<DiffLine>,
    }

    pub struct DiffLine {
        /// `+`, `-` or a space.
        pub sign: char,
        /// In the base for a `-`, else in the commit.
        pub number: u32,
        pub text: String,
        /// Null if the reviewer did not have to read it.
        pub read: Option<bool>,
        pub starts_hunk: bool,
    }

    /// A notice or a citation.
    pub struct Note {
        pub badge: Badge,
        pub text: String,
        pub path: Option<String>,
        pub line: Option<u32>,
        /// The index of its file in the diff, if that has it.
        pub file: Option<usize>,
        /// The index of its line in that file's diff, if that has it.
        pub row: Option<usize>,
        #[serde(skip)]
        prefers_the_base: bool,
    }
}

/// Also gives each of `notes` its place.
pub(super) fn files<'a>(
    diff: &str,
    gaps: Option<ReviewGaps<'_>>,
    notes: impl Iterator<Item = &'a mut Note>,
) -> Result<Vec<FileDiff>, Invalid> {
    let patches = parse_diff(diff)?;
    let mut indexes = HashMap::new();
    for (index, patch) in patches.iter().enumerate() {
        indexes.entry(printable(&patch.path)).or_insert(index);
    }
    for note in notes {
        note.file = note.path.as_ref().and_then(|path| indexes.get(path).copied());
        note.row = note.file.and_then(|file| note.row_in(patches.get(file)?));
    }
    Ok(patches
        .iter()
        .map(|patch| FileDiff::of(patch, gaps.as_ref().map(|gaps| gaps.in_file(&patch.path))))
        .collect())
}

/// What did not reach the reviewer, and what did not have to, by path.
pub(super) struct ReviewGaps<'a> {
    unread: HashMap<&'a str, &'a UnreadLines>,
    exempt: HashMap<&'a str, Exemption>,
    is_redacted: bool,
}

/// The same, of one file.
#[derive(Clone, Copy)]
struct Gap<'a> {
    unread: Option<&'a UnreadLines>,
    exemption: Option<Exemption>,
    /// Only what the gates still find has been recomputed then, and what they miss is no accusation.
    is_redacted: bool,
}

impl<'a> ReviewGaps<'a> {
    pub(super) fn of(judgement: &'a GateResult, is_redacted: bool) -> Self {
        // Paths that are not UTF-8 can be alike, and then the first counts.
        Self {
            unread: judgement
                .unread
                .iter()
                .rev()
                .map(|unread| (unread.path.as_str(), unread))
                .collect(),
            exempt: judgement
                .exempt
                .iter()
                .rev()
                .map(|exempt| (exempt.path.as_str(), exempt.reason))
                .collect(),
            is_redacted,
        }
    }

    fn in_file(&self, path: &str) -> Gap<'a> {
        let (unread, exemption) = (self.unread.get(path).copied(), self.exempt.get(path).copied());
        Gap {
            unread,
            exemption,
            is_redacted: self.is_redacted,
        }
    }
}

impl Gap<'_> {
    /// `None` if it did not have to be, or if that cannot be told.
    fn was_read(self, line: &Line<'_>) -> Option<bool> {
        let missed = match line.kind {
            LineKind::Added => self.unread.map(|unread| &unread.lines),
            LineKind::Removed => self.unread.map(|unread| &unread.removed),
            LineKind::Context => return None,
        };
        if missed.is_some_and(|lines| lines.covers(line.number, line.number)) {
            return (!self.is_redacted).then_some(false);
        }
        // Where some lines are exempt, one that is not listed as unread need not have been read.
        self.exemption.is_none().then_some(true)
    }

    fn badge(self, lines: &[DiffLine]) -> Badge {
        let missed = lines.iter().filter(|line| line.read == Some(false)).count();
        match self.exemption {
            _ if self.is_redacted && self.unread.is_some() => {
                Tone::Doubt.badge(&"unknown", "Not shown to be read, once redacted")
            }
            _ if missed > 0 => Tone::Doubt.badge(&"unread", format!("{} not read", counted(missed, "line"))),
            Some(Exemption::LongLine) => Tone::Plain.badge(&"exempt", "Read, but for overlong lines"),
            Some(reason) => Tone::Plain.badge(&"exempt", format!("{}: need not be read", in_words(&reason))),
            None => Tone::Good.badge(&"read", "Read by the reviewer"),
        }
    }
}

impl FileDiff {
    fn of(patch: &FilePatch<'_>, gap: Option<Gap<'_>>) -> Self {
        let before = std::iter::once(None).chain(patch.lines.iter().map(Some));
        let lines = patch.lines.iter().zip(before).map(|(line, before)| DiffLine {
            sign: match line.kind {
                LineKind::Context => ' ',
                LineKind::Added => '+',
                LineKind::Removed => '-',
            },
            number: line.number,
            text: printable(line.text.strip_suffix('\r').unwrap_or(line.text)),
            read: gap.and_then(|gap| gap.was_read(line)),
            starts_hunk: before
                .is_some_and(|before| before.kind == LineKind::Context && line.position > before.position + 1),
        });
        let lines: Vec<_> = lines.collect();
        Self {
            path: printable(&patch.path),
            reading: gap.map(|gap| gap.badge(&lines)),
            lines,
        }
    }
}

impl Note {
    pub(super) fn notice(Notice { code, path, line }: &Notice) -> Self {
        let prefers_the_base = matches!(code, NoticeCode::TestDeleted);
        let (badge, text) = (Tone::Doubt.badge(code, "Notice"), in_words(&code.meaning()));
        Self {
            badge,
            text,
            path: path.as_deref().map(printable),
            line: *line,
            file: None,
            row: None,
            prefers_the_base,
        }
    }

    pub(super) fn citation(CitedQuote { path, line, text }: CitedQuote) -> Self {
        let (badge, text, path) = (
            Tone::Busy.badge(&"citation", "Cited"),
            printable(&text),
            Some(printable(&path)),
        );
        Self {
            badge,
            text,
            path,
            line,
            file: None,
            row: None,
            prefers_the_base: false,
        }
    }

    /// A notice's number can be of either side, and is always that of a changed line. A citation's is the commit's.
    fn row_in(&self, patch: &FilePatch<'_>) -> Option<usize> {
        let (number, is_notice) = (self.line?, self.badge.tone == Tone::Doubt);
        let fits = |line: &Line<'_>| line.number == number && (is_notice || line.kind != LineKind::Removed);
        let rank = |line: &Line<'_>| {
            (
                line.kind == LineKind::Context,
                (line.kind == LineKind::Removed) != self.prefers_the_base,
            )
        };
        let candidates = patch.lines.iter().enumerate().filter(|(_, line)| fits(line));
        candidates.min_by_key(|(_, line)| rank(line)).map(|(row, _)| row)
    }
}
