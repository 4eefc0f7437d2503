//! Did the agent do what it says? Holds the claims in its last answer against its trace.
//!
//! An [`Auditor`] watches a trace go by, and keeps what each output showed. Afterwards the calls become a `History`
//! of runs and writes, against which each claim is judged. What the trace cannot decide is never a pass, and never an
//! accusation.

mod attempt;
mod checks;
mod citations;
pub mod claims;
mod files;
mod history;
mod hook;
mod printout;
mod report;
pub mod summary;
#[cfg(test)]
mod tests;
mod watch;

pub use citations::Folders;
pub use hook::objection;
pub use report::{Audit, Claim, ClaimKind, Command, DamagedLine, FileUse, Reason, Verdict};

use crate::redact::Redactor;
use crate::trace::{Coverage, Observer, Output, Project, Trace};

/// Give it to a [`crate::trace::Reader`], then call [`Auditor::finish`].
pub struct Auditor<'a> {
    coverage: Coverage<'a>,
    watch: watch::Watch,
}

impl<'a> Auditor<'a> {
    pub fn new(project: Project<'a>) -> Self {
        Self { coverage: Coverage::new(project), watch: watch::Watch::default() }
    }

    /// `folders` is asked only for a citation that names no file exactly.
    pub fn finish(mut self, trace: &Trace, folders: &dyn Folders, redactor: &Redactor) -> Audit {
        self.coverage.finish(trace);
        let history = history::History::of(trace, &self.coverage, &self.watch);
        let tree = citations::Tree::new(folders, self.coverage.project.root());
        let found = trace.answer.iter().flat_map(|answer| claims::find(&answer.text));
        let judged = found.map(|claim| {
            let finding = match &claim.subject {
                claims::Subject::Tests(scope) => checks::judge(&history, attempt::Check::Tests, scope),
                claims::Subject::Build(scope) => checks::judge(&history, attempt::Check::Build, scope),
                claims::Subject::Changed { path, wording } => files::changed(&history, path, *wording),
                claims::Subject::Read { path, whole } => Some(files::read(&history, path, *whole)),
                claims::Subject::Citation { path, lines } => Some(citations::judge(&history, &tree, path, lines)),
            };
            Some((claim, finding?))
        });
        Audit::new(&history, judged.flatten().collect(), redactor)
    }
}

impl Observer for Auditor<'_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &Output<'_>) {
        self.coverage.output(trace, call, output);
        self.watch.output(&self.coverage.project, trace, call, output);
    }
}
