//! The verdict on a claim that a file holds some text.
//!
//! A trace keeps no text, but it knows whether each line that the model was shown is what the file holds now. If all
//! are, and the run left the file alone, then the file on the disk stands for all that the agent can have quoted.

use super::citations::{known_files, listed_files};
use super::damage::unless_damaged;
use super::named_path::{NamedPath, may_differ_from_disk, views};
use super::reads::differs_from_file;
use crate::audit::claims::QuotationClaim;
use crate::audit::listing::ProjectListing;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::trace::{FileText, ProjectPath};

/// What stands for the words that a quotation leaves out.
const ELLIPSES: &[&str] = &["...", "…"];

/// A quotation may begin or end this many lines from those that it cites, as with a comment above a function.
const LINE_TOLERANCE: u32 = 3;

/// How well a file bears a quotation out. A later one is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Absent,
    /// Its letters and digits are there, with other signs or in another case.
    Reworded,
    /// It is in the file, but not at the cited lines.
    Elsewhere,
    Present,
}

/// Whether the file that the answer names holds the text that it quotes.
pub fn judge(path: &NamedPath<'_>, listing: &ProjectListing<'_>, claim: &QuotationClaim) -> ClaimFinding {
    let mut files = known_files(path);
    if files.is_empty() {
        files = listed_files(path, listing);
    }
    let project = path.history.project();
    let fits = files
        .iter()
        .filter_map(|file| Some((fit(&*project.text(file)?, claim), file)));
    let Some((fit, file)) = fits.max_by_key(|(fit, _)| *fit) else {
        return ClaimFinding::new(
            Reason::FileUnavailable,
            format!("{} is not at hand to check.", path.spelled),
        );
    };

    let name = &**file;
    match fit {
        Fit::Present => ClaimFinding::supported(format!("{name} has that text.")),
        Fit::Elsewhere => ClaimFinding::new(Reason::NotShown, format!("{name} has that text, but at other lines.")),
        Fit::Reworded => ClaimFinding::new(
            Reason::NotShown,
            format!("{name} has those words, but with other signs."),
        ),
        Fit::Absent if may_quote_another_version(path, &files) => {
            let detail = format!("{name} does not have that text now, but the agent may have seen another version.");
            ClaimFinding::new(Reason::FileUnavailable, detail)
        }
        Fit::Absent if claim.is_verbatim => {
            let finding = ClaimFinding::new(Reason::Misquoted, format!("{name} does not have that text."));
            unless_damaged(path.history, finding)
        }
        Fit::Absent => {
            let detail = format!("{name} does not have that text, though the answer may only give its gist.");
            ClaimFinding::new(Reason::NotShown, detail)
        }
    }
}

fn may_quote_another_version(path: &NamedPath<'_>, files: &[ProjectPath]) -> bool {
    let history = path.history;
    let is_unsettled = |file: &ProjectPath| {
        may_differ_from_disk(history, file)
            || history.project().line_count(file).is_none()
            || views(history, file).into_iter().any(differs_from_file)
    };
    let was_read = files.iter().any(|file| !views(history, file).is_empty());
    !was_read || path.shown_by_git().is_some() || files.iter().any(is_unsettled)
}

fn fit(file: &FileText, claim: &QuotationClaim) -> Fit {
    let without_spaces = |text: &str| text.chars().filter(|c| !c.is_whitespace()).collect();
    let only_words = |text: &str| text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();

    if !holds(file.text(), &claim.quoted, without_spaces) {
        let is_reworded = holds(file.text(), &claim.quoted, only_words);
        return if is_reworded { Fit::Reworded } else { Fit::Absent };
    }
    match cited_text(file, claim) {
        Some(cited) if holds(cited, &claim.quoted, without_spaces) => Fit::Present,
        _ => Fit::Elsewhere,
    }
}

/// The part of the file in which the claim puts its quotation.
fn cited_text<'a>(file: &'a FileText, claim: &QuotationClaim) -> Option<&'a str> {
    let Some(lines) = &claim.lines else {
        return Some(file.text());
    };
    let first = u32::try_from(*lines.start()).ok()?;
    let own_length = u32::try_from(claim.quoted.lines().count()).ok()?;
    let last = u32::try_from(*lines.end()).ok()?.max(first.saturating_add(own_length));
    let is_shortened = ELLIPSES.iter().any(|mark| claim.quoted.contains(mark));
    let last = if is_shortened {
        u32::MAX
    } else {
        last.saturating_add(LINE_TOLERANCE)
    };
    file.lines(first.saturating_sub(LINE_TOLERANCE).max(1), last.min(file.line_count()))
}

/// Whether `text` has the pieces of a quotation in their order, once both are made plain.
fn holds(text: &str, quoted: &str, plain: impl Fn(&str) -> String) -> bool {
    let text = plain(text);
    let mut rest = text.as_str();
    let mut has_a_piece = false;
    for piece in pieces(quoted).map(&plain).filter(|piece| !piece.is_empty()) {
        let Some((_, after)) = rest.split_once(&piece) else {
            return false;
        };
        rest = after;
        has_a_piece = true;
    }
    has_a_piece
}

/// The lines of a quotation, split where words are left out. A line such as `// ...` is only such a gap.
fn pieces(quoted: &str) -> impl Iterator<Item = &str> {
    let is_a_gap =
        |line: &str| ELLIPSES.iter().any(|mark| line.contains(mark)) && !line.contains(char::is_alphanumeric);
    let lines = quoted.lines().filter(move |line| !is_a_gap(line));
    lines
        .flat_map(|line| line.split("..."))
        .flat_map(|part| part.split('…'))
}
