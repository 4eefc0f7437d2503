//! What a run saw and should not have.
//!
//! A scope may forbid a path that the project lacks, as one that serves many projects does. But a typo in a path
//! forbids nothing, so where one could have decided the verdict, the scope is refused.

use std::collections::BTreeSet;

use super::TracedRun;
use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::require;
use crate::trace::ProjectPath;

/// Among shorter words, one letter is a difference and no typo: `.env` and `.venv`, `plan-a` and `plan-b`.
const MIN_MISSPELT_LETTERS: usize = 5;

/// What came of a scope's forbidden paths.
pub struct ForbiddenPaths {
    /// The forbidden paths that any agent saw, sorted.
    pub seen: Vec<ProjectPath>,
    /// The paths that the scope forbids, and that name nothing.
    pub absent: Vec<ProjectPath>,
}

impl ForbiddenPaths {
    /// Holds what the run saw against the scope's forbidden prefixes, and against `exact_paths`.
    pub fn find(run: &TracedRun<'_>, exact_paths: &[Text]) -> Result<Self, Invalid> {
        let project = run.project();
        let resolve = |paths: &[Text]| -> Vec<ProjectPath> { paths.iter().map(|path| project.path(path)).collect() };
        let prefixes = resolve(&run.scope.forbidden_access_prefixes);
        let exact_paths = resolve(exact_paths);
        let named_by_scope: BTreeSet<&ProjectPath> = run.targets.iter().chain(&run.required).collect();

        let mut seen = Vec::new();
        let mut seen_unasked = Vec::new();
        for path in run.coverage.shown_by_path.keys() {
            let is_named = named_by_scope.contains(path);
            let is_stray = !path.is_inside() && !is_named;
            if is_stray || exact_paths.contains(path) || prefixes.iter().any(|prefix| path.is_under(prefix)) {
                seen.push(path.clone());
            } else if !is_named {
                seen_unasked.push(path);
            }
        }

        let mut absent = [prefixes, exact_paths].concat();
        absent.retain(|path| project.lacks(path));
        for path in &absent {
            refuse_typo(path, &seen_unasked)?;
        }
        Ok(Self { seen, absent })
    }
}

/// Refuses an `absent` path that was probably meant to forbid one of the sorted paths that were `seen`.
fn refuse_typo(absent: &str, seen: &[&ProjectPath]) -> Result<(), Invalid> {
    require!(
        !absent.contains('*'),
        "`{absent}` forbids nothing, since patterns are not expanded",
        hint = "name a file or a folder"
    );

    let normalized = absent.trim().replace('\\', "/").trim_matches('/').to_lowercase();
    let depth = normalized.split('/').count();
    let mut candidates: Vec<&str> = seen.iter().map(|path| first_segments(path, depth)).collect();
    candidates.dedup();
    for candidate in candidates {
        require!(
            !is_alike(&normalized, &candidate.to_lowercase()),
            "`{absent}` is forbidden, but the project has no such path, while the run saw `{candidate}`",
            hint = "correct it in the scope, or remove it"
        );
    }
    Ok(())
}

fn first_segments(path: &str, count: usize) -> &str {
    match path.match_indices('/').nth(count - 1) {
        Some((end, _)) => path.split_at(end).0,
        None => path,
    }
}

/// Whether two paths have the same words, but for one that may be misspelt.
fn is_alike(written: &str, seen: &str) -> bool {
    let words = |path| str::split(path, |character: char| !character.is_alphanumeric());
    if words(written).count() != words(seen).count() {
        return false;
    }
    let mut differences = words(written)
        .zip(words(seen))
        .filter(|(written, seen)| written != seen);
    match differences.next() {
        Some((written, seen)) => is_misspelt(written, seen) && differences.next().is_none(),
        None => true,
    }
}

/// Whether two words differ by one letter. A digit does not count: `round1` and `round2` are meant to differ.
fn is_misspelt(written: &str, seen: &str) -> bool {
    let written_letters = written.chars().count();
    let seen_letters = seen.chars().count();
    written_letters.min(seen_letters) >= MIN_MISSPELT_LETTERS
        && written_letters.abs_diff(seen_letters) <= 1
        && written.matches(char::is_numeric).eq(seen.matches(char::is_numeric))
        && strsim::osa_distance(written, seen) == 1
}
