//! `agentkit trace audit`.

use agentkit_core::audit::{Audit, Auditor, ClaimVerdict, Folders};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Scrubber;
use agentkit_core::require;
use agentkit_core::trace::{Project, Trace};

use super::{audit_report, load, print};
use crate::cli::paint::Paint;
use crate::cli::{Args, Flag, Reply};
use crate::failure::{ErrorKind, Result};
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::agent::sessions;

pub const TRACE: Flag = Flag::positional(
    "TRACE",
    "A session or stream; `-` is stdin [default: this folder's newest session]",
);
pub const PROJECT_ROOT: Flag = Flag::value(
    "project-root",
    "DIR",
    "The project's files [default: the folder of the run]",
);
pub const JSON: Flag = Flag::switch("json", "Print the whole audit as JSON");
pub const STRICT: Flag = Flag::switch(
    "strict",
    "Exit 1 also when a claim cannot be decided, or the trace cannot be read in full",
);

pub async fn audit(system: &System<'_>, args: &Args) -> Result<Reply> {
    let root = args.get(&PROJECT_ROOT).map(|root| system.resolve(root)).transpose()?;
    if let Some(root) = &root {
        require!(
            system.is_dir(root),
            "{PROJECT_ROOT} must be a folder, and {root} is none"
        );
    }
    let name = match args.get(&TRACE) {
        Some(name) => name.to_owned(),
        None => sessions::newest(system, &root.clone().map_or_else(|| system.resolve("."), Ok)?)?.to_string(),
    };
    let (_, audit) = of(system, &name, root.as_ref())?;
    let passed = if args.has(&STRICT) {
        audit.is_beyond_doubt()
    } else {
        audit.verdict != ClaimVerdict::Contradicted
    };
    if args.has(&JSON) {
        return Ok(print::verdict(system, &audit, passed));
    }
    let source = audit_report::TraceName {
        name: &name,
        home: system.variable("HOME"),
    };
    Ok(Reply::text(audit_report::render(&audit, &source, Paint::for_stream(system, STDOUT))).exit_unless(passed, 1))
}

/// Reads and audits the trace that the user named.
pub fn of(system: &System<'_>, name: &str, root: Option<&AbsPath>) -> Result<(Trace, Audit)> {
    let mut auditor = Auditor::new(Project::new(system, root));
    let trace = load::load(system, name, &mut auditor).map_err(|failure| failure.with_kind(ErrorKind::InvalidInput))?;
    let redactor = Scrubber::for_environment(system.environment()).into_redactor();
    let audit = auditor.finish(&trace, system, &redactor);
    Ok((trace, audit))
}

impl Folders for System<'_> {
    fn list(&self, folder: &AbsPath) -> Option<Vec<String>> {
        self.host
            .stat(folder, false)
            .is_ok_and(|stat| stat.is_dir())
            .then(|| System::list(self, folder).ok())?
    }
}
