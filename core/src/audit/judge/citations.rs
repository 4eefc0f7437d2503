//! The verdict on a citation such as `src/a.ts:290`.

use std::ops::RangeInclusive;

use super::damage::unless_damaged;
use super::files::NamedPath;
use crate::audit::history::History;
use crate::audit::listing::ProjectListing;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::base::path::file_name;
use crate::trace::{Call, CallAction, Project, ProjectPath};

/// Whether the file that the answer calls `named` has these lines.
pub fn judge(
    history: &History<'_>,
    listing: &ProjectListing<'_>,
    named: &str,
    lines: &RangeInclusive<u64>,
) -> ClaimFinding {
    let project = history.project();
    let path = NamedPath::new(project, named);

    let mut candidates: Vec<_> = history
        .touched_paths()
        .filter(|it| path.can_mean(it))
        .cloned()
        .collect();
    if project.is_file(&path.exact) {
        candidates.push(path.exact.clone());
    }
    if let Some(finding) = find_lines(project, &candidates, lines) {
        return finding;
    }

    // Listing the whole project is slow, so that comes last.
    let namesakes = listing
        .files_named(file_name(named))
        .iter()
        .map(|file| project.path(file));
    candidates.extend(namesakes.filter(|it| path.can_mean(it)));
    if let Some(finding) = find_lines(project, &candidates, lines) {
        return finding;
    }

    let Some(first) = candidates.first() else {
        return missing(history, listing, named);
    };
    let name = &**first;
    let last_line = u32::try_from(*lines.end()).unwrap_or(u32::MAX);
    match project.line_count(first) {
        Some(length) if !candidates.iter().any(|it| may_have_had_line(history, it, last_line)) => {
            let finding = ClaimFinding::new(Reason::LineOutOfRange, format!("{name} has only {length} lines."));
            unless_damaged(history, finding)
        }
        _ => ClaimFinding::new(
            Reason::FileUnavailable,
            format!("{name} is not there as it was during the run."),
        ),
    }
}

/// The finding that one of the `files` has these lines, if one does.
fn find_lines(project: &Project<'_>, files: &[ProjectPath], lines: &RangeInclusive<u64>) -> Option<ClaimFinding> {
    files.iter().find_map(|path| {
        let length = project.line_count(path)?;
        let has_lines = *lines.start() > 0 && *lines.end() <= u64::from(length);
        has_lines.then(|| ClaimFinding::supported(format!("{} has {length} lines.", &**path)))
    })
}

/// Whether the file may have had that line at some time during the run.
fn may_have_had_line(history: &History<'_>, path: &ProjectPath, line: u32) -> bool {
    if history.writes.contains_key(path) {
        return true;
    }
    history
        .coverage
        .shown(path)
        .iter()
        .any(|view| view.intact.covers(line, line) || view.lines_then.is_some_and(|length| length >= line.max(1)))
}

/// The finding on a file that neither the project nor the trace's reads and writes have.
fn missing(history: &History<'_>, listing: &ProjectListing<'_>, named: &str) -> ClaimFinding {
    if may_be_elsewhere(history, listing, named) || !listing.is_complete() {
        return ClaimFinding::new(Reason::FileUnavailable, format!("{named} is not at hand to check."));
    }
    let detail = format!("Neither the project nor the trace has a {named}.");
    unless_damaged(history, ClaimFinding::new(Reason::NoSuchFile, detail))
}

/// Whether there is a sign of the file outside the project as it is now, such as in a library or an old commit.
fn may_be_elsewhere(history: &History<'_>, listing: &ProjectListing<'_>, named: &str) -> bool {
    let name = file_name(named);
    let names_it = |call: &Call| {
        call.may_have_succeeded() && matches!(&call.action, CallAction::Shell { command } if command.contains(named))
    };
    !history.project().path(named).is_inside()
        || (history.observer.cited_files.contains(name) && listing.files_named(name).is_empty())
        || history.observer.shown_by_git.contains_key(name)
        || history.trace.calls.iter().any(names_it)
}
