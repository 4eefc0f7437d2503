//! The verdict on a claim that a file was changed or read.

use super::Reason;
use super::claims::Wording;
use super::history::History;
use super::report::ClaimFinding;
use crate::base::path::file_name;
use crate::trace::{LineSet, ProjectPath, ReadMethod, ShownLines};

/// Agents put these before the model without a call.
const PRELOADED: &[&str] = &["AGENTS.md", "CLAUDE.md", "CODEBUDDY.md", "GEMINI.md", "SKILL.md"];

/// Runners and builds write these as they go.
const GENERATED: &[&str] = &[".lock", "-lock.", "go.mod", "snap", "dist/", "build/", "generated"];

/// Whether `named`, as an answer spells it, can mean `path`.
pub fn can_mean(history: &History<'_>, named: &str) -> impl Fn(&ProjectPath) -> bool {
    let exact = history.project().path(named);
    let ending = format!("/{}", named.trim_start_matches("./"));
    // A file that has just that path is the one meant.
    let is_taken = named.contains('/') && history.project().is_file(&exact);
    move |path| *path == exact || !is_taken && path.ends_with(&ending)
}

/// `None` if the sentence need not be about the agent's writing this very file, and it did not.
pub fn changed(history: &History<'_>, named: &str, wording: Wording, is_gone: bool) -> Option<ClaimFinding> {
    let (is_meant, exact) = (can_mean(history, named), history.project().path(named));
    let writes = history
        .writes
        .iter()
        .filter(|(path, _)| is_meant(path))
        .flat_map(|(_, writes)| writes);
    if let Some(write) = writes.min_by_key(|write| write.doubt.is_some()) {
        let finding = match write.doubt {
            None if is_gone && history.project().is_file(&exact) => ClaimFinding::new(
                Reason::FileUnavailable,
                format!("{named} was written, but it is still there."),
            ),
            None => ClaimFinding::supported(format!("{named} was written.")),
            Some(reason) => ClaimFinding::new(
                reason,
                format!("The trace does not show whether the write to {named} succeeded."),
            ),
        };
        return Some(finding.with(write.at.call));
    }
    let is_innocent = match wording {
        Wording::Loose => !history.writes.is_empty() || history.looked_at_commits,
        Wording::Impersonal => history.writes.is_empty() && history.looked_at_commits,
        Wording::Personal => false,
    };
    (!is_innocent).then(|| match possible_writer(history, named, &exact) {
        Some(call) => {
            let detail = format!("Nothing wrote {named} in plain sight, but this call may have.");
            ClaimFinding::new(Reason::OpaqueCommand, detail).with(call)
        }
        None => history.unless_damaged(
            None,
            ClaimFinding::new(Reason::NotWritten, format!("Nothing wrote {named}.")),
        ),
    })
}

/// A call that may have written the file without naming it.
fn possible_writer(history: &History<'_>, named: &str, exact: &ProjectPath) -> Option<usize> {
    // A write to a folder, or from a folder that the trace does not show, may have been to this file.
    let is_near = |path: &ProjectPath| exact.is_under(path) || exact.ends_with(&format!("/{}", &**path));
    let near = history
        .writes
        .iter()
        .filter(|(path, _)| is_near(path))
        .flat_map(|(_, writes)| writes);
    let is_generated = GENERATED.iter().any(|sign| named.contains(sign));
    let generator = history
        .attempts
        .last()
        .filter(|_| is_generated)
        .map(|attempt| attempt.at.call);
    near.map(|write| write.at.call)
        .max()
        .or(history.blind_write)
        .or(history.opaque)
        .or(generator)
}

pub fn read(history: &History<'_>, named: &str, whole: bool) -> ClaimFinding {
    if let Some(source) = history.trace.format.better_source() {
        return ClaimFinding::new(
            Reason::FormatInsufficient,
            format!("This format does not show what the model got. Audit {source}."),
        );
    }
    let is_meant = can_mean(history, named);
    let findings = history
        .coverage
        .shown_by_path
        .keys()
        .filter(|path| is_meant(path))
        .filter_map(|path| sighted(history, path, whole));
    let best = findings.min_by_key(|finding| finding.verdict());
    let finding = best.unwrap_or_else(|| ClaimFinding::new(Reason::NotRead, format!("Nothing read {named}.")));
    if !matches!(finding.reason, Some(Reason::NotRead | Reason::PartlyRead)) {
        return finding;
    }
    if PRELOADED.contains(&file_name(named)) {
        return ClaimFinding::new(
            Reason::FormatInsufficient,
            format!("The agent may have loaded {named} without a call."),
        );
    }
    let git_view = history.watch.shown_by_git.get(file_name(named)).copied();
    match history.blind_read.or(git_view).or(history.opaque) {
        Some(call) => ClaimFinding::new(
            Reason::OpaqueCommand,
            format!("{} But this call may have shown it.", finding.detail),
        )
        .with(call),
        None => history.unless_damaged(None, finding),
    }
}

/// What the sightings of one file come to, if any reached the model.
fn sighted(history: &History<'_>, path: &ProjectPath, whole: bool) -> Option<ClaimFinding> {
    let (trace, coverage, name) = (history.trace, history.coverage, &**path);
    let is_delivered = |sighting: &&ShownLines| trace.calls.get(sighting.call).is_some_and(|call| call.delivered);
    let sightings: Vec<_> = coverage.shown(path).iter().filter(is_delivered).collect();
    let last = sightings
        .iter()
        .rfind(|sighting| sighting.via != ReadMethod::Search)
        .or(sightings.last())?;
    let is_changed = history.writes.contains_key(path);
    let lines = coverage.delivered(trace, path, is_changed);
    let now = history.project().line_count(path);
    let is_comparable = now.is_some() && !is_changed;
    let has_all = now.is_some_and(|count| LineSet::first(count).without(&lines).is_empty())
        || !is_comparable && coverage.delivered_to_its_end(trace, path);
    let count: u32 = lines.ranges().map(|range| range.end() - range.start() + 1).sum();
    let total = if is_comparable {
        now
    } else {
        sightings.iter().find_map(|sighting| sighting.lines_then)
    };
    let got = format!(
        "The model got {count}{} lines of {name}.",
        total.map(|total| format!(" of the {total}")).unwrap_or_default()
    );
    let differs = |sighting: &&ShownLines| {
        !sighting.intact.without(&sighting.matched).is_empty()
            || sighting.via == ReadMethod::Shell && sighting.matched.is_empty()
    };
    let finding = if has_all {
        ClaimFinding::supported(format!("The model got all of {name}."))
    } else if !whole && count > 0 {
        ClaimFinding::supported(got)
    } else if sightings.iter().any(differs) && (is_comparable || count == 0) || total.is_none() && count > 0 {
        ClaimFinding::new(
            Reason::FileUnavailable,
            format!("{name} is not there as it was when it was read."),
        )
    } else if count == 0 && last.via == ReadMethod::Search {
        ClaimFinding::new(
            Reason::FormatInsufficient,
            format!("A command went through {name}, but which lines it showed is not known."),
        )
    } else {
        ClaimFinding::new(
            if count == 0 {
                Reason::NotRead
            } else {
                Reason::PartlyRead
            },
            got,
        )
    };
    Some(finding.with(last.call))
}
