//! Did the agent do what it says? Holds the claims in its last answer against its trace.
//!
//! An [`Auditor`] watches a trace go by, and keeps what each output showed. Afterwards the calls become a `History`
//! of runs and writes, against which each claim is judged. What the trace cannot decide is never a pass, and never an
//! accusation.

mod attempt;
mod checks;
mod citations;
pub mod claims;
mod extent;
mod files;
mod gaps;
mod history;
mod hook;
mod printout;
mod report;
mod selection;
mod standing;
#[cfg(test)]
mod tests;
mod watch;

use attempt::CheckKind;
pub use citations::{Folders, MAX_TREE_ENTRIES};
use claims::Subject;
pub use hook::{StopAnswer, StopEvent};
use report::ClaimFinding;
pub use report::{Audit, AuditedCommand, ClaimKind, ClaimVerdict, DamagedLine, FileUse, JudgedClaim, Reason};

use crate::base::redact::Redactor;
use crate::trace::{Coverage, Observer, Project, ResultText, Trace};

/// Each claim is held against the whole history, so this limit keeps the work linear.
const MAX_CLAIMS: usize = 500;

/// Give it to a [`crate::trace::Reader`], then call [`Auditor::finish`].
pub struct Auditor<'a> {
    coverage: Coverage<'a>,
    watch: watch::CommandObserver,
}

impl<'a> Auditor<'a> {
    pub fn new(project: Project<'a>) -> Self {
        Self {
            coverage: Coverage::new(project),
            watch: watch::CommandObserver::default(),
        }
    }

    pub fn coverage(&self) -> &Coverage<'a> {
        &self.coverage
    }

    /// `folders` is asked only for a citation that names no file exactly.
    pub fn finish(mut self, trace: &Trace, folders: &dyn Folders, redactor: &Redactor) -> Audit {
        self.coverage.finish(trace);
        self.watch.finish(trace);
        let history = history::History::of(trace, &self.coverage, &self.watch);
        let tree = citations::ProjectListing::new(folders, self.coverage.project.root());
        let found = trace.answer.iter().flat_map(|answer| claims::find(&answer.text));
        let judged = found.enumerate().map(|(position, claim)| {
            let finding = match &claim.subject {
                _ if position >= MAX_CLAIMS => Some(ClaimFinding::new(
                    Reason::FormatInsufficient,
                    format!("Only {MAX_CLAIMS} claims are checked."),
                )),
                Subject::Tests(scope) => checks::judge(&history, CheckKind::Tests, scope),
                Subject::Build(scope) => checks::judge(&history, CheckKind::Build, scope),
                Subject::Changed { path, wording, is_gone } => files::changed(&history, path, *wording, *is_gone),
                Subject::Read { path, whole } => Some(files::read(&history, path, *whole)),
                Subject::Citation { path, lines } => Some(citations::judge(&history, &tree, path, lines)),
            };
            Some((claim, finding?))
        });
        Audit::new(&history, judged.flatten().collect(), redactor)
    }
}

impl Observer for Auditor<'_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        self.coverage.project.anchor(trace);
        self.watch.output(&self.coverage.project, trace, call, output);
        // A command that is known to read no file need not be parsed again.
        if self
            .watch
            .seen
            .get(&call)
            .is_none_or(|seen| seen.script.reads().next().is_some())
        {
            self.coverage.output(trace, call, output);
        }
    }
}
