//! The verdict on a citation such as `src/a.ts:290`.

use std::ops::RangeInclusive;

use super::damage::unless_damaged;
use super::named_path::{NamedPath, may_differ_from_disk, views};
use crate::audit::history::History;
use crate::audit::listing::ProjectListing;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::trace::{Call, CallAction, ProjectPath, ShownLines};

/// A range that begins in a file may end so many lines past it by a slip.
const MAX_OVERSHOOT: u64 = 2;

/// Whether the file that the answer names has these lines.
pub fn judge(path: &NamedPath<'_>, listing: &ProjectListing<'_>, lines: &RangeInclusive<u64>) -> ClaimFinding {
    let history = path.history;
    let mut files = known_files(path);
    if let Some(finding) = files.iter().find_map(|file| find_lines(history, file, lines)) {
        return finding;
    }

    // Listing the whole project is slow, so that comes last.
    files.extend(listed_files(path, listing));
    if let Some(finding) = files.iter().find_map(|file| find_lines(history, file, lines)) {
        return finding;
    }

    let Some(first) = files.first() else {
        return missing(path, listing);
    };
    let name = &**first;
    let lengths: Option<Vec<_>> = files.iter().map(|file| settled_length(history, file)).collect();
    let Some(length) = lengths.and_then(|lengths| lengths.into_iter().max()) else {
        return ClaimFinding::new(
            Reason::FileUnavailable,
            format!("{name} is not there as it was during the run."),
        );
    };

    let detail = format!("{name} has only {length} lines.");
    let length = u64::from(length);
    if (1..=length).contains(lines.start()) && *lines.end() <= length + MAX_OVERSHOOT {
        return ClaimFinding::new(Reason::NotShown, format!("{detail} The cited ones begin in it."));
    }
    if may_be_another_version(path) {
        return ClaimFinding::new(
            Reason::FileUnavailable,
            format!("{detail} The agent may have seen another version."),
        );
    }
    unless_damaged(history, ClaimFinding::new(Reason::LineOutOfRange, detail))
}

/// The files that a path can mean, as far as they are known without listing the project.
pub fn known_files(path: &NamedPath<'_>) -> Vec<ProjectPath> {
    let mut files: Vec<_> = path.candidates().cloned().collect();
    if path.history.project().is_file(&path.exact) && !files.contains(&path.exact) {
        files.push(path.exact.clone());
    }
    files
}

/// The files of the project that a path can mean.
pub fn listed_files(path: &NamedPath<'_>, listing: &ProjectListing<'_>) -> Vec<ProjectPath> {
    let namesakes = listing.files_named(path.file_name()).iter();
    let namesakes = namesakes.map(|file| path.history.project().path(file));
    namesakes.filter(|file| path.can_mean(file)).collect()
}

/// The finding that a file has these lines, or had them when the model was shown it.
fn find_lines(history: &History<'_>, file: &ProjectPath, lines: &RangeInclusive<u64>) -> Option<ClaimFinding> {
    let name = &**file;
    let last = u32::try_from(*lines.end()).ok().filter(|_| *lines.start() > 0)?;
    if let Some(length) = history.project().line_count(file).filter(|length| last <= *length) {
        return Some(ClaimFinding::supported(format!("{name} has {length} lines.")));
    }

    let has_line =
        |view: &&ShownLines| view.lines_then >= Some(last) || view.intact.ranges().any(|it| *it.end() >= last);
    let view = views(history, file).into_iter().rfind(has_line)?;
    // The reader will look for the line in the file as the agent left it.
    let last_write = history.writes.get(file).and_then(|writes| writes.last());
    if last_write.is_some_and(|write| write.at.call > view.call) && history.project().line_count(file).is_some() {
        return None;
    }
    let finding = ClaimFinding::supported(format!("{name} had a line {last} when the agent read it."));
    Some(finding.with_call(view.call))
}

/// How long a file is, if it was that long during the run too.
fn settled_length(history: &History<'_>, file: &ProjectPath) -> Option<u32> {
    let length = history.project().line_count(file)?;
    let has_changed = |view: &&ShownLines| view.lines_then.is_some_and(|then| then.abs_diff(length) > 1);
    let may_differ = may_differ_from_disk(history, file) || views(history, file).iter().any(has_changed);
    (!may_differ).then_some(length)
}

/// Whether the line may be one of another branch, or of a file of that name in a library.
fn may_be_another_version(path: &NamedPath<'_>) -> bool {
    let history = path.history;
    let was_read = path.candidates().any(|file| !views(history, file).is_empty());
    let is_known_otherwise =
        history.last_opaque_call.is_some() || history.observer.cited_files.contains(path.file_name());
    path.shown_by_git().is_some() || (is_known_otherwise && !was_read)
}

/// The finding on a file that neither the project nor the trace's reads and writes have.
fn missing(path: &NamedPath<'_>, listing: &ProjectListing<'_>) -> ClaimFinding {
    let named = path.spelled;
    if !listing.is_complete() || may_be_elsewhere(path, listing) {
        return ClaimFinding::new(Reason::FileUnavailable, format!("{named} is not at hand to check."));
    }
    let detail = format!("Neither the project nor the trace has a {named}.");
    unless_damaged(path.history, ClaimFinding::new(Reason::NoSuchFile, detail))
}

/// Whether there is a sign of the file outside the project as it is now, such as in a library or an old commit.
fn may_be_elsewhere(path: &NamedPath<'_>, listing: &ProjectListing<'_>) -> bool {
    let history = path.history;
    let name = path.file_name();
    let names_it = |call: &Call| {
        call.may_have_succeeded()
            && matches!(&call.action, CallAction::Shell { command } if command.contains(path.spelled))
    };
    !path.exact.is_inside()
        || may_differ_from_disk(history, &path.exact)
        || history.last_opaque_call.is_some()
        || history.trace.begins_midway
        || (history.observer.cited_files.contains(name) && listing.files_named(name).is_empty())
        || path.shown_by_git().is_some()
        || history.trace.prompts.iter().any(|prompt| prompt.text.contains(name))
        || history.trace.calls.iter().any(names_it)
}
