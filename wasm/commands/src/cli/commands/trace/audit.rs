//! `agentkit trace audit`: holds an agent's last answer against its trace.

use agentkit_core::audit::ClaimVerdict;
use agentkit_core::base::path::AbsPath;
use agentkit_core::require;

use super::audit_report::{self, TraceName};
use crate::cli::paint::Paint;
use crate::cli::render::traces::print_verdict;
use crate::cli::{Command, Reply};
use crate::failure::{Result, fail};
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::agent::sessions;
use crate::services::log::{self, NamedInput};
use crate::services::traces::{self, Answers};

/// Show how an agent left the work, and hold its answer against what it really did.
#[derive(clap::Args)]
pub struct AuditTrace {
    /// A session or stream, or its id in `agentkit log`; `-` is stdin [default: this folder's newest session].
    #[arg(value_name = "TRACE")]
    trace: Option<String>,

    /// The project's files [default: the folder of the run].
    #[arg(long, value_name = "DIR")]
    project_root: Option<String>,

    /// Audit every answer of the session, each as of its own time.
    #[arg(long)]
    all: bool,

    /// Print the whole audit as JSON.
    #[arg(long)]
    json: bool,

    /// Exit 1 also on a doubt, a gap in the trace, or a failed check that the answer does not admit.
    #[arg(long)]
    strict: bool,
}

impl Command for AuditTrace {
    const NAME: &str = "audit";
    const EXAMPLE: &str = "run.jsonl --strict";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let project_root = self.project_root(system)?;
        let name = match &self.trace {
            Some(word) => named_trace(system, word)?,
            None => newest_session(system, project_root.as_ref())?.to_string(),
        };

        let answers = if self.all { Answers::All } else { Answers::Last };
        let audit = traces::audit_answers(system, &name, project_root.as_ref(), answers)?.audit;
        let passed = if self.strict {
            audit.is_beyond_doubt()
        } else {
            audit.verdict != ClaimVerdict::Contradicted
        };

        if self.json {
            return Ok(print_verdict(system, &audit, passed));
        }
        let source = TraceName {
            name: &name,
            home: system.variable("HOME"),
        };
        let text = audit_report::render(&audit, &source, Paint::for_stream(system, STDOUT));
        Ok(Reply::text(text).exit_unless(passed, 1))
    }
}

impl AuditTrace {
    fn project_root(&self, system: &System<'_>) -> Result<Option<AbsPath>> {
        let Some(folder) = &self.project_root else {
            return Ok(None);
        };
        let root = system.resolve(folder)?;
        require!(
            system.is_dir(&root),
            "--project-root must be a folder, and {root} is none"
        );
        Ok(Some(root))
    }
}

/// The trace that a path or an id stands for.
fn named_trace(system: &System<'_>, word: &str) -> Result<String> {
    match log::find(system, word)? {
        NamedInput::Run(_) => fail!(
            InvalidInput,
            "{word} is a run of `agentkit verify`, not an agent's session",
            hint = "open it with `agentkit view {word}`"
        ),
        trace => Ok(trace.into_path()),
    }
}

/// The newest session of the project, or else of the current folder.
fn newest_session(system: &System<'_>, project_root: Option<&AbsPath>) -> Result<AbsPath> {
    match project_root {
        Some(root) => sessions::newest(system, root),
        None => sessions::newest(system, &system.resolve(".")?),
    }
}
