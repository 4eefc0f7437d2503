//! `agentkit check`: the agent says that it is done; is it?

mod report;

use agentkit_core::base::field::AtLeast;
use agentkit_core::base::variable::Variable;
use agentkit_core::verify::check_report::CheckStatus;
use report::CheckScreen;

use crate::cli::flags::proofs::{BaseFlag, JsonResultFlag, RepositoryFlag, seconds};
use crate::cli::flags::verification::RunStateRootFlag;
use crate::cli::paint::Paint;
use crate::cli::render::progress::ProgressLine;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::checking::{self, CheckRequest};
use crate::services::proofs::TraceFiles;
use crate::services::proving::{GivenCommand, ProvingRequest, Purpose};

/// Rerun the tests on your working tree, and see whether their green was earned.
#[derive(clap::Args)]
pub struct CheckWork {
    #[command(flatten)]
    base: BaseFlag,

    /// Must pass. No shell runs it [default: from agentkit.toml, or the project's own files].
    #[arg(long, value_name = "CMD")]
    check: Vec<GivenCommand>,

    /// Run before the checks, such as `npm ci`.
    #[arg(long, value_name = "CMD")]
    setup: Vec<GivenCommand>,

    /// Passed on besides the usual ones, such as PATH.
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<Variable>,

    /// The session whose claims to audit [default: the newest for this folder].
    #[arg(long, value_name = "FILE")]
    trace: Vec<String>,

    /// The limit for each command [default: 1800].
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<AtLeast<1>>,

    /// Also make small faults in the changed lines, and list those that no test notices [default: 60].
    #[arg(long, value_name = "SECONDS", value_parser = seconds, num_args = 0..=1, default_missing_value = "60")]
    mutate: Option<AtLeast<1>>,

    /// Start from nothing: no warm checkout, and no earlier result.
    #[arg(long)]
    fresh: bool,

    /// Give the code under test all your rights.
    #[arg(long)]
    no_sandbox: bool,

    /// Also show each note in full, and how each experiment went.
    #[arg(long)]
    verbose: bool,

    #[command(flatten)]
    repository: RepositoryFlag,

    #[command(flatten)]
    state_root: RunStateRootFlag,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for CheckWork {
    const NAME: &str = "check";
    const EXAMPLE: &str = "";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let run = ProvingRequest {
            purpose: Purpose::Check,
            workdir: self.repository.dir,
            base: self.base.revision,
            state_root: self.state_root.dir,
            checks: self.check,
            setup: self.setup,
            variables: self.env,
            timeout_seconds: self.timeout,
            turns_sandbox_off: self.no_sandbox,
            traces: TraceFiles {
                names: self.trace,
                are_included: false,
            },
            ..ProvingRequest::default()
        };
        let request = CheckRequest {
            run,
            is_fresh: self.fresh,
            mutation_seconds: self.mutate.map(AtLeast::get),
            starting_commit: None,
        };
        let progress = ProgressLine::new(system);
        let findings = checking::check(system, &request, &progress).await?;

        let mut reply = if self.json.is_given {
            Reply::json(&findings.report)
        } else {
            let screen = CheckScreen {
                findings: &findings,
                paint: Paint::for_stream(system, STDOUT),
                is_verbose: self.verbose,
            };
            Reply::text(screen.text())
        };
        reply.exit = match findings.report.status {
            CheckStatus::Pass => 0,
            CheckStatus::Fail => 1,
            CheckStatus::NeedsReview => 4,
        };
        Ok(reply)
    }
}
