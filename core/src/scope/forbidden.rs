//! What a run saw and should not have.
//!
//! A scope may forbid a path that the project lacks, as one that serves many projects does. But a slip in a path forbids
//! nothing, so where one could have decided the verdict, there is none.

use super::TracedRun;
use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::require;
use crate::trace::ProjectPath;

/// Among shorter words, one letter is a difference and no slip: `.env` and `.venv`, `plan-a` and `plan-b`.
const MIN_MISSPELT_LETTERS: usize = 5;

pub struct Forbidden {
    /// The paths that any agent saw, sorted.
    pub reads: Vec<ProjectPath>,
    /// The paths that the scope forbids, and that name nothing.
    pub absent: Vec<ProjectPath>,
}

impl Forbidden {
    /// `exact` are forbidden besides the scope's prefixes.
    pub fn of(run: &TracedRun<'_>, exact: &[Text]) -> Result<Self, Invalid> {
        let resolved = |paths: &[Text]| paths.iter().map(|path| run.project().path(path)).collect::<Vec<_>>();
        let (prefixes, exact) = (resolved(&run.scope.forbidden_access_prefixes), resolved(exact));
        let mut named = run.targets.clone();
        named.extend(run.required.iter().cloned());
        let is_forbidden = |path: &&ProjectPath| {
            let is_stray = !path.is_inside() && !named.contains(*path);
            is_stray || exact.contains(path) || prefixes.iter().any(|prefix| path.is_under(prefix))
        };
        let (reads, mut others): (Vec<_>, Vec<_>) = run.coverage.shown_by_path.keys().partition(is_forbidden);
        others.retain(|path| !named.contains(*path));
        let absent: Vec<_> = prefixes
            .iter()
            .chain(&exact)
            .filter(|path| run.project().lacks(path))
            .cloned()
            .collect();
        absent.iter().try_for_each(|path| refuse_slip(path, &others))?;
        Ok(Self {
            reads: reads.into_iter().cloned().collect(),
            absent,
        })
    }
}

/// `seen` is sorted.
fn refuse_slip(absent: &str, seen: &[&ProjectPath]) -> Result<(), Invalid> {
    require!(
        !absent.contains('*'),
        "`{absent}` forbids nothing, since patterns are not expanded; name a file or a folder"
    );
    let plain = absent.trim().replace('\\', "/").trim_matches('/').to_lowercase();
    let mut starts: Vec<_> = seen
        .iter()
        .map(|path| first_segments(path, plain.split('/').count()))
        .collect();
    starts.dedup();
    for start in starts {
        require!(
            !is_alike(&plain, &start.to_lowercase()),
            "`{absent}` is forbidden, but the project has no such path, while the run saw `{start}`; \
             correct it in the scope, or remove it"
        );
    }
    Ok(())
}

fn first_segments(path: &str, count: usize) -> &str {
    path.match_indices('/')
        .nth(count - 1)
        .and_then(|(end, _)| path.get(..end))
        .unwrap_or(path)
}

/// Whether they have the same words, but for one that may be misspelt.
fn is_alike(written: &str, seen: &str) -> bool {
    let words = |path| str::split(path, |character: char| !character.is_alphanumeric());
    let mut unequal = words(written)
        .zip(words(seen))
        .filter(|(written, seen)| written != seen);
    words(written).count() == words(seen).count()
        && unequal.next().is_none_or(|(written, seen)| is_misspelt(written, seen))
        && unequal.next().is_none()
}

/// `round1` and `round2` are meant to differ.
fn is_misspelt(written: &str, seen: &str) -> bool {
    let (written_letters, seen_letters) = (written.chars().count(), seen.chars().count());
    written_letters.min(seen_letters) >= MIN_MISSPELT_LETTERS
        && written_letters.abs_diff(seen_letters) <= 1
        && written.matches(char::is_numeric).eq(seen.matches(char::is_numeric))
        && strsim::osa_distance(written, seen) == 1
}
