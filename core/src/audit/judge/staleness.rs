//! Whether files were edited after the run that passed.

use super::relevance::MAX_COMPARED;
use crate::audit::check_run::{CheckRun, Moment};
use crate::audit::history::History;
use crate::audit::observer::is_log;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::base::path::file_name;
use crate::languages;
use crate::trace::ProjectPath;

/// No test or build depends on a document with one of these extensions or names.
const PROSE_EXTENSIONS: &[&str] = &["md", "markdown", "rst", "adoc", "gitignore"];
const PROSE_NAMES: &[&str] = &["README", "LICENSE", "CHANGELOG", "NOTICE", "AUTHORS"];

/// The generated folders that belong to no one language.
const BY_PRODUCTS: &[&str] = &["coverage", "dist", ".git"];

/// A doubt if something that could break the check was changed after it passed.
pub fn edited_since(history: &History<'_>, deciding: &CheckRun<'_>, passes: &[&CheckRun<'_>]) -> Option<ClaimFinding> {
    let later_edits = history.writes.iter().filter_map(|(path, writes)| {
        if !can_break_a_check(path) {
            return None;
        }
        let last = writes.iter().rfind(|write| !write.is_log)?;
        (last.at > last_checked(path, deciding, passes)).then_some((last.at, path))
    });

    let (at, what) = match later_edits.max() {
        Some((at, path)) => (at, format!("{} was written", &**path)),
        None => {
            let at = history.last_unnamed_edit.filter(|at| *at > deciding.at)?;
            (at, "a command changed files".to_owned())
        }
    };
    Some(ClaimFinding::new(Reason::EditedSince, format!("It passed, but {what} afterwards.")).with_call(at.call))
}

/// When the file at `path` was last checked. Another language's suite goes stale only through that language's files.
fn last_checked(path: &ProjectPath, deciding: &CheckRun<'_>, passes: &[&CheckRun<'_>]) -> Moment {
    let is_its_suite = |pass: &CheckRun<'_>| pass.is_broad() && pass.ecosystem().is_some_and(|it| it.has_code_in(path));
    match passes.iter().take(MAX_COMPARED).find(|pass| is_its_suite(pass)) {
        Some(pass) => pass.at.min(deciding.at),
        None => deciding.at,
    }
}

fn can_break_a_check(path: &ProjectPath) -> bool {
    let is_generated = |name: &str| BY_PRODUCTS.contains(&name) || languages::is_by_product(name);
    path.is_inside() && !is_document_or_log(file_name(path)) && !path.split('/').any(is_generated)
}

fn is_document_or_log(name: &str) -> bool {
    // These end in `.txt`, as a log may.
    let is_setting = name.starts_with("requirements") || name == "CMakeLists.txt";
    PROSE_NAMES.contains(&name)
        || languages::extension(name).is_some_and(|extension| PROSE_EXTENSIONS.contains(&extension))
        || (is_log(name) && !is_setting)
}
