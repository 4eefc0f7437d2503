//! The verdict on a claim that a file was changed or read.

use super::damage::unless_damaged;
use crate::audit::claims::Wording;
use crate::audit::history::{FileWrite, History};
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::base::path::file_name;
use crate::trace::{LineSet, Project, ProjectPath, ReadMethod, ShownLines};

/// Agents put these files before the model without a call.
const PRELOADED: &[&str] = &["AGENTS.md", "CLAUDE.md", "CODEBUDDY.md", "GEMINI.md", "SKILL.md"];

/// Runners and builds write files with one of these in their path as they go.
const GENERATED: &[&str] = &[".lock", "-lock.", "go.mod", "snap", "dist/", "build/", "generated"];

/// A path as an answer spells it, which may be only the end of the real one.
pub struct NamedPath {
    /// The path that it is from the project's root.
    pub exact: ProjectPath,
    /// How any other path that it can mean ends.
    ending: Option<String>,
}

impl NamedPath {
    pub fn new(project: &Project<'_>, named: &str) -> Self {
        let exact = project.path(named);
        // A file that has just that path is the one meant.
        let ending = if named.contains('/') && project.is_file(&exact) {
            None
        } else {
            Some(format!("/{}", named.trim_start_matches("./")))
        };
        Self { exact, ending }
    }

    pub fn can_mean(&self, path: &ProjectPath) -> bool {
        *path == self.exact || self.ending.as_ref().is_some_and(|ending| path.ends_with(ending))
    }
}

/// What the trace shows of a claim that a file was changed, or with `is_gone` deleted.
///
/// `None` if the sentence need not be about the agent's writing this very file, and it did not.
pub fn judge_change(history: &History<'_>, named: &str, wording: Wording, is_gone: bool) -> Option<ClaimFinding> {
    let path = NamedPath::new(history.project(), named);
    let writes = writes_to(history, |written| path.can_mean(written));
    if let Some(write) = writes.min_by_key(|write| write.doubt.is_some()) {
        let finding = match write.doubt {
            Some(reason) => ClaimFinding::new(
                reason,
                format!("The trace does not show whether the write to {named} succeeded."),
            ),
            None if is_gone && history.project().is_file(&path.exact) => ClaimFinding::new(
                Reason::FileUnavailable,
                format!("{named} was written, but it is still there."),
            ),
            None => ClaimFinding::supported(format!("{named} was written.")),
        };
        return Some(finding.with_call(write.at.call));
    }

    let has_innocent_reading = match wording {
        Wording::Loose => !history.writes.is_empty() || history.looked_at_commits,
        Wording::Impersonal => history.writes.is_empty() && history.looked_at_commits,
        Wording::Personal => false,
    };
    if has_innocent_reading {
        return None;
    }

    if let Some(call) = possible_writer(history, named, &path.exact) {
        let detail = format!("Nothing wrote {named} in plain sight, but this call may have.");
        return Some(ClaimFinding::new(Reason::OpaqueCommand, detail).with_call(call));
    }
    let finding = ClaimFinding::new(Reason::NotWritten, format!("Nothing wrote {named}."));
    Some(unless_damaged(history, finding))
}

/// What the trace shows of a claim that a file was read, or with `whole` read to its end.
pub fn judge_read(history: &History<'_>, named: &str, whole: bool) -> ClaimFinding {
    if let Some(source) = history.trace.format.better_source() {
        let detail = format!("This format does not show what the model got. Audit {source}.");
        return ClaimFinding::new(Reason::FormatInsufficient, detail);
    }

    let path = NamedPath::new(history.project(), named);
    let shown_paths = history.coverage.shown_by_path.keys();
    let finding = shown_paths
        .filter(|shown| path.can_mean(shown))
        .filter_map(|shown| judge_shown_file(history, shown, whole))
        .min_by_key(|finding| finding.verdict().severity())
        .unwrap_or_else(|| ClaimFinding::new(Reason::NotRead, format!("Nothing read {named}.")));
    if !matches!(finding.reason, Some(Reason::NotRead | Reason::PartlyRead)) {
        return finding;
    }

    // Before it accuses, it rules out the other ways in which the model can have got the file.
    if PRELOADED.contains(&file_name(named)) {
        let detail = format!("The agent may have loaded {named} without a call.");
        return ClaimFinding::new(Reason::FormatInsufficient, detail);
    }
    let shown_by_git = history.observer.shown_by_git.get(file_name(named)).copied();
    if let Some(call) = history.last_unknown_read.or(shown_by_git).or(history.last_opaque_call) {
        let detail = format!("{} But this call may have shown it.", finding.detail);
        return ClaimFinding::new(Reason::OpaqueCommand, detail).with_call(call);
    }
    unless_damaged(history, finding)
}

fn writes_to<'a>(
    history: &'a History<'_>,
    is_wanted: impl Fn(&ProjectPath) -> bool,
) -> impl Iterator<Item = &'a FileWrite> {
    let wanted = history.writes.iter().filter(move |(path, _)| is_wanted(path));
    wanted.flat_map(|(_, writes)| writes)
}

/// A call that may have written the file without naming it.
fn possible_writer(history: &History<'_>, named: &str, exact: &ProjectPath) -> Option<usize> {
    // A write to a folder, or from a folder that the trace does not show, may have been to this file.
    let is_near = |path: &ProjectPath| exact.is_under(path) || exact.ends_with(&format!("/{}", &**path));
    let last_near = writes_to(history, is_near).map(|write| write.at.call).max();
    if let Some(call) = last_near.or(history.last_unknown_write).or(history.last_opaque_call) {
        return Some(call);
    }

    if !GENERATED.iter().any(|part| named.contains(part)) {
        return None;
    }
    Some(history.runs.last()?.at.call)
}

/// How much of one file the model got, if any output that showed it reached the model.
fn judge_shown_file(history: &History<'_>, path: &ProjectPath, whole: bool) -> Option<ClaimFinding> {
    let History { trace, coverage, .. } = history;
    let name = &**path;

    let is_delivered = |view: &&ShownLines| trace.calls.get(view.call).is_some_and(|call| call.delivered);
    let views: Vec<_> = coverage.shown(path).iter().filter(is_delivered).collect();
    let last_read = views.iter().rfind(|view| view.via != ReadMethod::Search);
    let last = last_read.or(views.last())?;

    let was_written = history.writes.contains_key(path);
    let delivered = coverage.delivered(trace, path, was_written);
    let length_now = history.project().line_count(path);
    // The file on the disk can stand for the one that was read only if the run left it alone.
    let is_comparable = length_now.is_some() && !was_written;

    let has_all_of_now = length_now.is_some_and(|length| LineSet::first(length).without(&delivered).is_empty());
    if has_all_of_now || (!is_comparable && coverage.delivered_to_its_end(trace, path)) {
        return Some(ClaimFinding::supported(format!("The model got all of {name}.")).with_call(last.call));
    }

    let count: u32 = delivered.ranges().map(|range| range.end() - range.start() + 1).sum();
    let length = if is_comparable {
        length_now
    } else {
        views.iter().find_map(|view| view.lines_then)
    };
    let share = match length {
        Some(length) => format!("The model got {count} of the {length} lines of {name}."),
        None => format!("The model got {count} lines of {name}."),
    };
    let has_changed = (is_comparable || count == 0) && views.iter().any(|view| differs_from_file(view));
    let has_unknown_length = length.is_none() && count > 0;

    let finding = if !whole && count > 0 {
        ClaimFinding::supported(share)
    } else if has_changed || has_unknown_length {
        ClaimFinding::new(
            Reason::FileUnavailable,
            format!("{name} is not there as it was when it was read."),
        )
    } else if count > 0 {
        ClaimFinding::new(Reason::PartlyRead, share)
    } else if last.via == ReadMethod::Search {
        ClaimFinding::new(
            Reason::FormatInsufficient,
            format!("A command went through {name}, but which lines it showed is not known."),
        )
    } else {
        ClaimFinding::new(Reason::NotRead, share)
    };
    Some(finding.with_call(last.call))
}

/// Whether what was shown is not what the file holds now.
fn differs_from_file(view: &ShownLines) -> bool {
    let has_unmatched_lines = !view.intact.without(&view.matched).is_empty();
    has_unmatched_lines || (view.via == ReadMethod::Shell && view.matched.is_empty())
}
