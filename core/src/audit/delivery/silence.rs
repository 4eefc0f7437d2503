//! Whether a step that only speaks up when it fails is known to have run in silence.

use super::commit_ids::is_commit_id;
use super::observer::CallSigns;
use crate::shell::ShellStep;

/// Git, its hooks and the clients of forges have one of these in the last lines that they print on a failure.
#[rustfmt::skip]
const TROUBLE_WORDS: &[&str] = &[
    "error", "fatal", "fail", "hint:", "reject", "refus", "denied", "abort", "block", "conflict", "cannot", "could not",
    "unable", "not found", "not allowed", "no such", "nothing ", "no changes", "please", "graphql:", "http 4", "http 5",
    "status code", "no pull requests", "no checks", "usage:", "unknown", "invalid", "timed out", "killed", "✖", "✗", "❌",
];

/// The programs that always say why they fail.
const OUTSPOKEN: &[&str] = &["cd", "git", "gh", "glab", "sleep", "echo"];

/// The commands of git that can fail without a word, since their status is their answer.
const GIT_TESTS: &[&str] = &[
    "diff",
    "grep",
    "merge-base",
    "rev-parse",
    "check-ignore",
    "show-ref",
    "ls-remote",
];

/// Whether a line could be the message of a failure.
pub fn sounds_like_trouble(line: &str) -> bool {
    // The frameworks that run hooks list each by its name, and git lists files and commits by theirs.
    let is_a_list = ["Passed", "Skipped", "+", "-"]
        .iter()
        .any(|ending| line.ends_with(ending))
        || [
            " create mode ",
            " delete mode ",
            "warning: in the working copy",
            "A  ",
            "M  ",
            " M ",
            "?? ",
        ]
        .iter()
        .any(|start| line.starts_with(start))
        || line.split(' ').next().is_some_and(is_commit_id);
    if is_a_list {
        return false;
    }
    let line = line.to_lowercase();
    line.starts_with("x ") || TROUBLE_WORDS.iter().any(|word| line.contains(word))
}

/// Whether the step with that `index` ran, and would have been heard if it had failed.
pub fn ran_in_silence(steps: &[ShellStep], index: usize, signs: &CallSigns) -> bool {
    !signs.has_trouble
        && !signs.is_cut
        && steps.get(index).is_some_and(|step| is_heard(step, signs))
        && has_started(steps, index, signs)
}

/// Whether a step started, given that no step complained.
pub fn has_started(steps: &[ShellStep], index: usize, signs: &CallSigns) -> bool {
    if steps.get(index).is_some_and(|step| step.unconditional) {
        return true;
    }
    let mut guards = steps.iter().filter(|step| step.guarded.contains(&index)).peekable();
    guards.peek().is_some_and(|first| first.unconditional)
        && guards.all(|guard| !guard.fallible || is_heard(guard, signs))
}

fn is_heard(step: &ShellStep, signs: &CallSigns) -> bool {
    let may_be_cut_off = step
        .output
        .may_hide_failure_from
        .is_some_and(|limit| signs.line_count as u64 >= limit);
    OUTSPOKEN.contains(&step.program.as_str())
        && step.git().is_none_or(|git| !GIT_TESTS.contains(&git.subcommand))
        && step.output.shows_any_message
        && !step.background
        && !may_be_cut_off
}
