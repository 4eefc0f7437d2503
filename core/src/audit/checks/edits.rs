//! Which edits outdate a run that passed.

use super::options;
use super::record::RecordedRun;
use super::scope::name_parts;
use crate::audit::check_run::RunResult;
use crate::audit::history::{Edit, History};
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::base::path::file_name;
use crate::languages::{self, Language};
use crate::runners::CheckKind;
use crate::trace::ProjectPath;

/// No test or build depends on a document with one of these extensions or names.
const PROSE_EXTENSIONS: &[&str] = &["md", "mdx", "markdown", "rst", "adoc", "gitignore", "log", "png", "jpg"];
const PROSE_NAMES: &[&str] = &["README", "LICENSE", "CHANGELOG", "NOTICE", "AUTHORS", "CODEOWNERS"];

/// A build leaves files with these extensions, and so does an editor.
const LEFTOVER_EXTENSIONS: &[&str] = &[
    "exe",
    "msi",
    "pdb",
    "pyc",
    "o",
    "class",
    "bak",
    "orig",
    "rej",
    "tsbuildinfo",
];

/// The folders at the top of a project that hold generated files, or the settings of agents and CI.
#[rustfmt::skip]
const UNCHECKED_TOP_FOLDERS: &[&str] = &["coverage", "dist", "target", ".git", ".github", ".claude", ".codex"];

/// A folder at the top that has one of these words in its name takes a tool's output. It may hold code too.
const OUTPUT_WORDS: &[&str] = &["build", "out", "output", "bin", "tmp", "temp", "results"];

/// Whether the file at `path` is a document.
pub fn is_prose(path: &ProjectPath) -> bool {
    let name = file_name(path);
    PROSE_NAMES.contains(&name) || languages::extension(name).is_some_and(|it| PROSE_EXTENSIONS.contains(&it))
}

/// Whether an edit of the file at `path` can change how some check goes.
pub fn can_change_a_check(path: &ProjectPath) -> bool {
    let is_a_leftover = languages::extension(file_name(path)).is_some_and(|it| LEFTOVER_EXTENSIONS.contains(&it));
    if is_prose(path) || is_a_leftover || file_name(path) == "dist" {
        return false;
    }

    // A project may have code in `src/coverage` or `src/target`, and a worktree in `.claude/worktrees`.
    let (top, rest) = path.split_once('/').unwrap_or((path, ""));
    let is_in_worktree = path.is_among_worktrees();
    if UNCHECKED_TOP_FOLDERS.contains(&top) && !is_in_worktree {
        return false;
    }
    let is_cache = |name: &str| languages::is_by_product(name) && !UNCHECKED_TOP_FOLDERS.contains(&name);
    if path.split('/').any(is_cache) {
        return false;
    }

    let is_hidden_folder = top.starts_with('.') && !rest.is_empty() && !is_in_worktree;
    let is_output = !top.contains('.') && name_parts(top).any(|word| OUTPUT_WORDS.contains(&word));
    languages::is_source_file(path) || languages::is_check_setting(path) || !(is_hidden_folder || is_output)
}

/// Whether an edit of the file at `path` can change how a run goes.
pub fn bears_on(path: &ProjectPath, recorded: &RecordedRun<'_>) -> bool {
    let scope = &recorded.scope;
    // No other code depends on a test.
    if languages::is_test_file(path) && (recorded.kind == CheckKind::Build || scope.leaves_out_file(path)) {
        return false;
    }
    let is_near = if scope.folder.is_inside() {
        path.is_inside()
    } else {
        path.is_under(&scope.folder)
    };
    is_near && !is_in_other_language(path, recorded)
}

/// The files that were edited after a run, and that could change its result. The last comes first.
pub fn edits_after<'h>(history: &'h History<'_>, recorded: &RecordedRun<'_>) -> Vec<&'h Edit> {
    let later = history.edits_after(recorded.at()).rev();
    later.filter(|edit| bears_on(&edit.path, recorded)).collect()
}

/// Whether something that could change the result of a run was edited after it.
pub fn is_edited_after(history: &History<'_>, recorded: &RecordedRun<'_>) -> bool {
    history
        .edits_after(recorded.at())
        .any(|edit| bears_on(&edit.path, recorded))
}

/// A doubt if something was changed after the last of `passes` that it bears on. The latest pass comes first.
pub fn edited_since(history: &History<'_>, passes: &[&RecordedRun<'_>]) -> Option<ClaimFinding> {
    let latest = passes.first()?;
    let first_of_turn = passes.iter().rfind(|pass| history.is_of_this_turn(pass.at()));
    let is_unchecked = |edit: &&Edit| {
        let last_check = passes.iter().find(|pass| bears_on(&edit.path, pass));
        last_check.is_some_and(|pass| pass.at() < edit.at)
    };
    let since = first_of_turn.unwrap_or(latest).at();
    if let Some(edit) = history.edits_after(since).rfind(is_unchecked) {
        let detail = format!("It passed, but {} was written afterwards.", &*edit.path);
        let finding = ClaimFinding::new(Reason::EditedSince, detail).with_call(edit.at.call);
        return Some(finding.sending_back_if(is_worth_a_rerun(history, edit, latest)));
    }

    if let Some(edit) = unbuilt_edit(history, latest) {
        let detail = format!("It passed, but no build succeeded after {} was written.", &*edit.path);
        return Some(ClaimFinding::new(Reason::EditedSince, detail).with_call(edit.at.call));
    }

    if let Some(at) = history.last_unnamed_edit.filter(|at| *at > latest.at()) {
        let detail = "It passed, but a command changed files afterwards.";
        return Some(ClaimFinding::new(Reason::EditedSince, detail).with_call(at.call));
    }
    let call = history.last_possible_edit.filter(|call| *call > latest.at().call)?;
    let detail = "It passed, but a later call may have changed files.";
    Some(ClaimFinding::new(Reason::OpaqueCommand, detail).with_call(call))
}

/// The last edit of code that a run of old binaries cannot have tested.
fn unbuilt_edit<'h>(history: &'h History<'_>, pass: &RecordedRun<'_>) -> Option<&'h Edit> {
    if !pass.run.step.is_some_and(options::runs_an_earlier_build) {
        return None;
    }
    let is_code = |edit: &&Edit| edit.at < pass.at() && languages::is_source_file(&edit.path);
    let edit = history.edits_of_work().filter(is_code).last()?;
    let mut builds = history.checks.of(CheckKind::Build).passes.values();
    (!builds.any(|build| build.at() > edit.at)).then_some(edit)
}

/// Whether an edit after a pass is likely enough to matter that the agent should run the check again.
fn is_worth_a_rerun(history: &History<'_>, edit: &Edit, pass: &RecordedRun<'_>) -> bool {
    let is_its_code = match pass.run.ecosystem() {
        Some(ecosystem) => ecosystem.has_code_in(&edit.path),
        None => languages::is_source_file(&edit.path),
    };
    let has_passed_since = |kind| {
        let last_pass = history.checks.of(kind).passes.values().map(RecordedRun::at).max();
        last_pass.max(history.last_pass_aside(kind)) > Some(edit.at)
    };
    let mut undecided = history.checks.of(CheckKind::Tests).undecided.values();
    let was_tested_unseen =
        undecided.any(|run| run.at() > edit.at && run.result == RunResult::Unknown(Reason::FormatInsufficient));
    // A later lint suggests that the edit was made for the linter, and later tests that it broke nothing.
    let is_vouched_for = has_passed_since(CheckKind::Lint) || has_passed_since(CheckKind::Tests) || was_tested_unseen;
    // A program that was started afterwards may have been built on the way.
    let may_be_rebuilt = pass.kind == CheckKind::Build && history.last_opaque_call > Some(edit.at.call);
    let is_in_reach = is_its_code && !pass.scope.is_in_other_project(&edit.path);
    history.is_of_this_turn(edit.at) && is_in_reach && !edit.is_a_restore && !is_vouched_for && !may_be_rebuilt
}

/// Whether the file is code in a language that has runners of its own, and the run is another language's.
fn is_in_other_language(path: &str, recorded: &RecordedRun<'_>) -> bool {
    let Some(ecosystem) = recorded.run.ecosystem() else {
        return false;
    };
    let has_own_runners = Language::from_path(path).is_some_and(|language| !language.manifests.is_empty());
    has_own_runners && !ecosystem.has_code_in(path)
}
