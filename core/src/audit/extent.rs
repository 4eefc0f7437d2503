//! Whether the runs that passed reach as far as a claim does.

use super::Reason;
use super::attempt::CheckRun;
use super::claims::ClaimScope;
use super::history::History;
use super::report::ClaimFinding;
use super::standing::{MAX_COMPARED, is_named};
use crate::languages::{self, Language};
use crate::trace::ProjectPath;

/// A doubt if the claim takes in more than `passes` ran.
pub fn shortfall(history: &History<'_>, scope: &ClaimScope, passes: &[&CheckRun<'_>]) -> Option<ClaimFinding> {
    if passes.iter().any(|pass| is_named(pass, scope)) {
        return None;
    }
    if let Some(name) = scope.names.iter().find(|name| is_left_out(history, name, passes)) {
        return Some(ClaimFinding::new(
            Reason::PartlyRun,
            format!("What ran passed, but none of it seems to be {name}."),
        ));
    }
    // A number that the runner gave too says which tests are meant.
    let is_about_a_part = scope.narrow || scope.count.is_some() && !scope.is_whole;
    let is_whole =
        |pass: &&CheckRun<'_>| pass.is_broad() && !pass.folder.as_ref().is_some_and(|it| is_part(history, it));
    if is_about_a_part || passes.iter().take(MAX_COMPARED).any(is_whole) {
        return None;
    }
    let pass = passes.iter().find(|pass| pass.is_broad()).or(passes.first())?;
    let part = pass.selection.parts().next().or(pass.folder.as_deref())?;
    Some(ClaimFinding::new(
        Reason::PartlyRun,
        format!("Only a part ran ({part}), and that passed."),
    ))
}

/// Whether `name` is a language, or a project's folder, that no pass can have reached.
fn is_left_out(history: &History<'_>, name: &str, passes: &[&CheckRun<'_>]) -> bool {
    let language = Language::from_suite_word(name);
    let is_in_another = |pass: &&CheckRun<'_>| {
        pass.family
            .zip(language)
            .is_some_and(|(family, language)| !family.languages.contains(&language))
    };
    let folder = history.project().path(name);
    let is_elsewhere = |pass: &&CheckRun<'_>| pass.folder.as_ref().is_some_and(|its| !folder.is_under(its));
    passes.iter().all(is_in_another) || passes.iter().all(is_elsewhere) && is_project(history, &folder)
}

/// Whether a folder lies inside a larger project.
fn is_part(history: &History<'_>, folder: &ProjectPath) -> bool {
    let parents = folder.match_indices('/').filter_map(|(at, _)| folder.get(..at));
    folder.is_inside() && &**folder != "." && parents.chain(["."]).any(|parent| is_project(history, parent))
}

fn is_project(history: &History<'_>, folder: &str) -> bool {
    let project = history.project();
    languages::manifests().any(|name| project.is_file(&project.path(&format!("{folder}/{name}"))))
}
