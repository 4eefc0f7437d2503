//! The checks of a run against a scope or a policy. Each prints one JSON document, even for input that it cannot use.

use agentkit_core::scope::inventory::Inventory;
use agentkit_core::scope::reads::UnusableInput;
use agentkit_core::scope::review::SourceRoles;
use agentkit_core::scope::{ReportBlock, TraceFailure};

use crate::cli::flags::traces::{ProjectRootFlag, TraceFlag};
use crate::cli::render::traces::print_verdict;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::scope::{
    self, CheckExecutionRequest, CheckNativeRequest, CheckReadsRequest, LineCounts, ScopeFile, ScopedRun,
};

/// Check that a run read what it had to, and wrote only what it might.
#[derive(clap::Args)]
pub struct CheckReads {
    #[command(flatten)]
    run: ScopedRunFlags,

    /// Also check the review report in the run's answer.
    #[arg(long)]
    review_quotes: bool,
}

impl Command for CheckReads {
    const NAME: &str = "check-reads";
    const EXAMPLE: &str = "--project-root . --scope scope.json --trace run.jsonl";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        with_failure_as_verdict(system, || {
            let request = CheckReadsRequest {
                run: self.run.read(system)?,
                checks_review: self.review_quotes,
            };
            let evidence = scope::check_reads(system, &request)?;
            Ok(print_verdict(system, &evidence, evidence.passed))
        })
    }
}

/// Print the JSON Schema of the report that a reviewer must give.
#[derive(clap::Args)]
pub struct PrintReviewSchema {
    #[command(flatten)]
    scope: ScopeFlag,
}

impl Command for PrintReviewSchema {
    const NAME: &str = "review-schema";
    const EXAMPLE: &str = "--scope scope.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        with_failure_as_verdict(system, || {
            let scope = system.input_object(&self.scope.file)?;
            Ok(match SourceRoles::parse(&scope) {
                Ok(roles) => Reply::json(&roles.report_schema()),
                Err(problem) => print_unusable(system, TraceFailure::ReviewRoleScopeInvalid, problem.to_string()),
            })
        })
    }
}

/// Check a corrected review report against what the run read.
#[derive(clap::Args)]
pub struct CheckCorrectedReport {
    #[command(flatten)]
    run: ScopedRunFlags,

    /// The corrected review report.
    #[arg(long, value_name = "FILE")]
    report: String,
}

impl Command for CheckCorrectedReport {
    const NAME: &str = "check-report";
    const EXAMPLE: &str = "--project-root . --scope scope.json --trace run.jsonl --report report.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        with_failure_as_verdict(system, || {
            let check = scope::check_report(system, &self.run.read(system)?, &self.report)?;
            Ok(print_verdict(system, &check, check.passed))
        })
    }
}

/// List a project's files with their digests, before a run.
#[derive(clap::Args)]
pub struct TakeInventory {
    #[command(flatten)]
    project_root: ProjectRootFlag,
}

impl Command for TakeInventory {
    const NAME: &str = "inventory";
    const EXAMPLE: &str = "--project-root . > ../inventory.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        with_failure_as_verdict(system, || {
            let root = self.project_root.resolve(system)?;
            let entries = scope::take_inventory(system, &root, LineCounts::Included)?;
            Ok(Reply::json(&Inventory::new(entries)))
        })
    }
}

/// Check a run's tools, skills, changes and own report against a scope.
#[derive(clap::Args)]
pub struct CheckNative {
    #[command(flatten)]
    run: ScopedRunFlags,

    /// How the agent's process ended.
    #[arg(long, value_name = "FILE")]
    process: String,

    #[command(flatten)]
    legacy_report: LegacyReportFlag,
}

impl Command for CheckNative {
    const NAME: &str = "check-native";
    const EXAMPLE: &str = "--project-root . --scope ../scope.json --trace ../run.jsonl --process ../process.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        with_failure_as_verdict(system, || {
            let run = ScopedRun {
                project_root: self.run.project_root.resolve(system)?,
                scope: ScopeFile::read(system, &self.run.scope.file)?,
                trace_file: &self.run.trace.file,
            };
            let request = CheckNativeRequest {
                run,
                process_file: &self.process,
                report_block: self.legacy_report.report_block(),
            };
            let execution = scope::check_native(system, &request)?;
            Ok(print_verdict(system, &execution, execution.report.passed))
        })
    }
}

/// Check that a run gave a helper script only the commands of a policy.
#[derive(clap::Args)]
pub struct CheckExecution {
    #[command(flatten)]
    trace: TraceFlag,

    /// The commands that the run might give.
    #[arg(long, value_name = "FILE")]
    policy: String,

    /// Your own audit of the run.
    #[arg(long, value_name = "FILE")]
    core: String,

    /// The run's final message.
    #[arg(long, value_name = "FILE")]
    report: String,

    #[command(flatten)]
    legacy_report: LegacyReportFlag,
}

impl Command for CheckExecution {
    const NAME: &str = "check-execution";
    const EXAMPLE: &str = "--trace run.jsonl --policy policy.json --core core.json --report final.txt";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let request = CheckExecutionRequest {
            trace_file: &self.trace.file,
            policy_file: &self.policy,
            audit_file: &self.core,
            message_file: &self.report,
            report_block: self.legacy_report.report_block(),
        };
        with_failure_as_verdict(system, || {
            let report = scope::check_execution(system, &request)?;
            Ok(print_verdict(system, &report, report.passed))
        })
    }
}

#[derive(clap::Args)]
struct ScopedRunFlags {
    #[command(flatten)]
    project_root: ProjectRootFlag,

    #[command(flatten)]
    scope: ScopeFlag,

    #[command(flatten)]
    trace: TraceFlag,
}

impl ScopedRunFlags {
    fn read(&self, system: &System<'_>) -> Result<ScopedRun<'_>> {
        Ok(ScopedRun {
            scope: ScopeFile::read(system, &self.scope.file)?,
            project_root: self.project_root.resolve(system)?,
            trace_file: &self.trace.file,
        })
    }
}

#[derive(clap::Args)]
struct ScopeFlag {
    /// What the run was to read and might write.
    #[arg(id = "scope", long, value_name = "FILE")]
    file: String,
}

#[derive(clap::Args)]
struct LegacyReportFlag {
    /// Skip the report block; the result is then no pass.
    #[arg(long)]
    legacy_report: bool,
}

impl LegacyReportFlag {
    fn report_block(&self) -> ReportBlock {
        if self.legacy_report {
            ReportBlock::Skipped
        } else {
            ReportBlock::Required
        }
    }
}

/// Runs a check. If its input cannot be judged, that is printed as a verdict too, and not as an error.
fn with_failure_as_verdict(system: &System<'_>, check: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
    Ok(match check() {
        Ok(reply) => reply,
        Err(failure) => print_unusable(system, TraceFailure::InvalidOrUnsupportedEvidence, failure.to_string()),
    })
}

fn print_unusable(system: &System<'_>, failure: TraceFailure, detail: String) -> Reply {
    print_verdict(system, &UnusableInput::new(failure, detail), false)
}
