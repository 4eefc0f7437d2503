//! Whether the runs that passed reach as far as a claim does: in their number of tests, and in what they cover.

use super::relevance::{JudgedRun, MAX_COMPARED, is_named};
use crate::audit::check_run::CheckRun;
use crate::audit::claims::ClaimScope;
use crate::audit::history::History;
use crate::audit::output::OutputVisibility;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::languages::{self, Language};
use crate::trace::{Project, ProjectPath};

/// A finding if the claim gives a number of tests that no run bears out. `started` also has the runs that were replaced.
pub fn miscount(scope: &ClaimScope, passes: &[&CheckRun<'_>], started: &[JudgedRun<'_>]) -> Option<ClaimFinding> {
    let claimed = scope.count?;
    let in_all = passed_in(passes.iter().copied());
    let in_broad = passed_in(passes.iter().copied().filter(|pass| pass.is_broad()));
    if claimed == in_all || claimed == in_broad || (scope.narrow && claimed < in_all) {
        return None;
    }

    let narrow_passes = started
        .iter()
        .filter(|judged| judged.has_passed() && !judged.run.is_broad());
    let mut candidates = passes.iter().copied().chain(narrow_passes.map(|judged| judged.run));
    if candidates.any(|pass| shows_count(pass, claimed)) {
        return None;
    }

    if !passes.iter().all(|pass| is_fully_counted(pass)) {
        let detail = format!("The run passed, but its output does not show {claimed} tests.");
        return Some(ClaimFinding::new(Reason::FormatInsufficient, detail));
    }
    let counted = if in_broad > 0 { in_broad } else { in_all };
    let detail = format!("The runner counted {counted} passed, not {claimed}.");
    Some(ClaimFinding::new(Reason::CountMismatch, detail))
}

/// A doubt if the claim takes in more than `passes` ran.
pub fn shortfall(history: &History<'_>, scope: &ClaimScope, passes: &[&CheckRun<'_>]) -> Option<ClaimFinding> {
    let project = history.project();
    if passes.iter().any(|pass| is_named(pass, scope)) {
        return None;
    }
    if let Some(name) = scope.names.iter().find(|name| is_left_out(project, name, passes)) {
        let detail = format!("What ran passed, but none of it seems to be {name}.");
        return Some(ClaimFinding::new(Reason::PartlyRun, detail));
    }

    // A number that the runner gave too says which tests are meant.
    let is_about_a_part = scope.narrow || (scope.count.is_some() && !scope.is_whole);
    if is_about_a_part
        || passes
            .iter()
            .take(MAX_COMPARED)
            .any(|pass| covers_project(project, pass))
    {
        return None;
    }

    let pass = passes.iter().find(|pass| pass.is_broad()).or(passes.first())?;
    let part = pass.selection.parts().next().or(pass.folder.as_deref())?;
    let detail = format!("Only a part ran ({part}), and that passed.");
    Some(ClaimFinding::new(Reason::PartlyRun, detail))
}

fn passed_in<'a>(runs: impl Iterator<Item = &'a CheckRun<'a>>) -> u64 {
    runs.filter_map(CheckRun::passed_count).fold(0, u64::saturating_add)
}

/// Whether `count` tests passed in the run, or in one part of it.
fn shows_count(run: &CheckRun<'_>, count: u64) -> bool {
    run.passed_count().unwrap_or(0) == count || run.summary.parts.iter().any(|part| part.passed == count)
}

/// Whether the counts in the output are those of every test that ran.
fn is_fully_counted(run: &CheckRun<'_>) -> bool {
    run.summary.is_total || (run.visibility == OutputVisibility::Whole && !run.summary.parts.is_empty())
}

/// Whether `name` is a language, or a project's folder, that no pass can have reached.
fn is_left_out(project: &Project<'_>, name: &str, passes: &[&CheckRun<'_>]) -> bool {
    let language = Language::from_suite_word(name);
    let is_in_other_language = |pass: &&CheckRun<'_>| match (pass.ecosystem(), language) {
        (Some(ecosystem), Some(language)) => !ecosystem.languages.contains(&language),
        _ => false,
    };
    if passes.iter().all(is_in_other_language) {
        return true;
    }

    let folder = project.path(name);
    let is_in_other_folder = |pass: &&CheckRun<'_>| pass.folder.as_ref().is_some_and(|its| !folder.is_under(its));
    passes.iter().all(is_in_other_folder) && has_manifest(project, &folder)
}

fn covers_project(project: &Project<'_>, pass: &CheckRun<'_>) -> bool {
    pass.is_broad()
        && !pass
            .folder
            .as_ref()
            .is_some_and(|folder| is_part_of_project(project, folder))
}

/// Whether a folder lies inside a larger project.
fn is_part_of_project(project: &Project<'_>, folder: &ProjectPath) -> bool {
    if !folder.is_inside() || &**folder == "." {
        return false;
    }
    let parents = folder.match_indices('/').filter_map(|(at, _)| folder.get(..at));
    parents.chain(["."]).any(|parent| has_manifest(project, parent))
}

fn has_manifest(project: &Project<'_>, folder: &str) -> bool {
    languages::manifests().any(|name| project.is_file(&project.path(&format!("{folder}/{name}"))))
}
