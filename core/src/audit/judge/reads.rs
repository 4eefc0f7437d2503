//! The verdict on a claim that a file was read.

use super::damage::unless_damaged;
use super::named_path::{NamedPath, may_differ_from_disk, views};
use crate::audit::history::History;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::trace::{LineSet, ProjectPath, ReadMethod, ShownLines};

/// Agents put these files before the model without a call.
const PRELOADED: &[&str] = &["AGENTS.md", "CLAUDE.md", "CODEBUDDY.md", "GEMINI.md", "SKILL.md"];

/// What the trace shows of a claim that a file was read, or with `whole` read to its end.
pub fn judge(path: &NamedPath<'_>, whole: bool) -> ClaimFinding {
    let NamedPath { history, spelled, .. } = *path;
    if let Some(source) = history.trace.format.better_source() {
        let detail = format!("This format does not show what the model got. Audit {source}.");
        return ClaimFinding::new(Reason::FormatInsufficient, detail);
    }

    let finding = path
        .candidates()
        .filter_map(|shown| judge_shown_file(history, shown, whole))
        .min_by_key(|finding| finding.verdict().severity())
        .unwrap_or_else(|| ClaimFinding::new(Reason::NotRead, format!("Nothing read {spelled}.")));
    if !matches!(finding.reason, Some(Reason::NotRead | Reason::PartlyRead)) {
        return finding;
    }

    // Before it accuses, it rules out the other ways in which the model can have got the file.
    if let Some(call) = history
        .last_unknown_read
        .or(path.shown_by_git())
        .or(history.last_opaque_call)
    {
        let detail = format!("{} But this call may have shown it.", finding.detail);
        return ClaimFinding::new(Reason::OpaqueCommand, detail).with_call(call);
    }
    if may_have_come_without_a_call(path) {
        let detail = format!("The agent may have got {spelled} without a call.");
        return ClaimFinding::new(Reason::FormatInsufficient, detail);
    }
    unless_damaged(history, finding)
}

/// Whether the agent's program may have loaded the file, as it does for `@notes.md` in a prompt.
fn may_have_come_without_a_call(path: &NamedPath<'_>) -> bool {
    let trace = path.history.trace;
    let name = path.file_name();
    let mut words = trace.prompts.iter().flat_map(|prompt| prompt.text.split_whitespace());
    PRELOADED.contains(&name) || trace.begins_midway || words.any(|word| word.starts_with('@') && word.contains(name))
}

/// How much of one file the model got, if any output that showed it reached the model.
fn judge_shown_file(history: &History<'_>, path: &ProjectPath, whole: bool) -> Option<ClaimFinding> {
    let name = &**path;

    let views = views(history, path);
    let last_read = views.iter().rfind(|view| view.via != ReadMethod::Search);
    let last = last_read.or(views.last())?;

    let may_differ = may_differ_from_disk(history, path);
    let proven: Vec<_> = views.iter().map(|view| view.proven(may_differ)).collect();
    let delivered = LineSet::union(&proven);
    let length_now = history.project().line_count(path);
    // The file on the disk can stand for the one that was read only if the run left it alone.
    let is_comparable = length_now.is_some() && !may_differ;

    let has_all_of_now = length_now.is_some_and(|length| LineSet::first(length).without(&delivered).is_empty());
    if has_all_of_now || (!is_comparable && ShownLines::reach_the_end(views.iter().copied())) {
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
pub fn differs_from_file(view: &ShownLines) -> bool {
    let has_unmatched_lines = !view.intact.without(&view.matched).is_empty();
    has_unmatched_lines || (view.via == ReadMethod::Shell && view.matched.is_empty())
}
