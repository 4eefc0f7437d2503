//! The diff, with what reached the reviewer, and with citations and notices at their lines.

use super::model::{Badge, Tone, in_words, models};
use crate::change::{FilePatch, Line, LineKind, Notice, NoticeCode, parse_diff};
use crate::invalid::Invalid;
use crate::proof::Attempt;
use crate::review::{Exemption, Quote, Unread};
use crate::terminal::{counted, printable};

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
    attempt: Option<&Attempt>,
    notes: impl Iterator<Item = &'a mut Note>,
) -> Result<Vec<FileDiff>, Invalid> {
    let patches = parse_diff(diff)?;
    notes.for_each(|note| note.place_in(&patches));
    // A reviewer that failed may have left no trace to judge.
    let attempt = attempt.filter(|it| it.judgement.accepted || !it.judgement.unread.is_empty());
    Ok(patches.iter().map(|patch| FileDiff::of(patch, attempt)).collect())
}

impl FileDiff {
    fn of(patch: &FilePatch<'_>, attempt: Option<&Attempt>) -> Self {
        // Of a redacted review, only what the gates still find has been recomputed. What they miss is no accusation.
        let is_redacted = attempt.is_some_and(|it| it.after_redaction.is_some());
        let judgement = attempt.map(|it| it.after_redaction.as_ref().unwrap_or(&it.judgement));
        let unread = judgement.and_then(|it| it.unread.iter().find(|unread| unread.path == patch.path));
        let exemption = judgement.and_then(|it| it.exempt.iter().find(|exempt| exempt.path == patch.path));
        // Where some lines are exempt, one that is not listed as unread need not have been read.
        let read = |line: &Line<'_>| {
            was_read(line, unread)
                .filter(|read| judgement.is_some() && if *read { exemption.is_none() } else { !is_redacted })
        };
        let before = std::iter::once(None).chain(patch.lines.iter().map(Some));
        let lines = patch.lines.iter().zip(before).map(|(line, before)| DiffLine {
            sign: match line.kind {
                LineKind::Context => ' ',
                LineKind::Added => '+',
                LineKind::Replaced | LineKind::Removed => '-',
            },
            number: line.number,
            text: printable(line.text.strip_suffix('\r').unwrap_or(line.text)),
            read: read(line),
            starts_hunk: before
                .is_some_and(|before| before.kind == LineKind::Context && line.position > before.position + 1),
        });
        let lines: Vec<_> = lines.collect();
        let missed = lines.iter().filter(|line| line.read == Some(false)).count();
        let reading = judgement.map(|_| match exemption.map(|exempt| exempt.reason) {
            _ if is_redacted && unread.is_some() => {
                Tone::Doubt.badge(&"unknown", "Not shown to be read, once redacted")
            }
            _ if missed > 0 => Tone::Doubt.badge(&"unread", format!("{} not read", counted(missed, "line"))),
            Some(Exemption::LongLine) => Tone::Plain.badge(&"exempt", "Read, but for overlong lines"),
            Some(reason) => Tone::Plain.badge(&"exempt", format!("{}: need not be read", in_words(&reason))),
            None => Tone::Good.badge(&"read", "Read by the reviewer"),
        });
        Self { path: printable(&patch.path), reading, lines }
    }
}

fn was_read(line: &Line<'_>, unread: Option<&Unread>) -> Option<bool> {
    let missed = match line.kind {
        LineKind::Added => unread.map(|unread| &unread.lines),
        LineKind::Removed => unread.map(|unread| &unread.removed),
        LineKind::Context | LineKind::Replaced => return None,
    };
    Some(!missed.is_some_and(|lines| lines.covers(line.number, line.number)))
}

impl Note {
    pub(super) fn notice(Notice { code, path, line }: &Notice) -> Self {
        let prefers_the_base = matches!(code, NoticeCode::TestDeleted);
        let (badge, text) = (Tone::Doubt.badge(code, "Notice"), in_words(&code.meaning()));
        Self { badge, text, path: path.as_deref().map(printable), line: *line, file: None, row: None, prefers_the_base }
    }

    pub(super) fn citation(Quote { path, line, text }: Quote) -> Self {
        let (badge, text, path) = (Tone::Busy.badge(&"citation", "Cited"), printable(&text), Some(printable(&path)));
        Self { badge, text, path, line, file: None, row: None, prefers_the_base: false }
    }

    /// A notice's number can be of either side, and is always that of a changed line. A citation's is the commit's.
    fn place_in(&mut self, patches: &[FilePatch<'_>]) {
        self.file = patches.iter().position(|patch| Some(printable(&patch.path)) == self.path);
        let lines = self.file.and_then(|file| patches.get(file)).into_iter().flat_map(|patch| &patch.lines);
        let is_notice = self.badge.tone == Tone::Doubt;
        let candidates = lines
            .enumerate()
            .filter(|(_, line)| Some(line.number) == self.line && (is_notice || !line.kind.is_of_the_base()));
        let rank =
            |line: &Line<'_>| (line.kind == LineKind::Context, line.kind.is_of_the_base() != self.prefers_the_base);
        self.row = candidates.min_by_key(|(_, line)| rank(line)).map(|(row, _)| row);
    }
}
