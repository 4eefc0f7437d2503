//! The commands that run before there is a run: set-up, and the checks on the base. They share the checks' runner.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::argv_line;
use agentkit_core::protocol::check::{CheckResult, log_ref};
use agentkit_core::protocol::profile::{Check, Stage};
use agentkit_core::verify::change::{FileChange, Notice, is_test_material, passing_on_base};
use agentkit_core::verify::proof::{ExecutedCommand, ProofMember};
use agentkit_core::verify::sandbox::Role;

use super::start::paths_of;
use super::{ProvingProgress, ProvingStep, RunPlan};
use crate::failure::{ErrorKind, Failure, Result, fail};
use crate::platform::host::Program;
use crate::platform::system::System;
use crate::services::checkout::{self, Checkout, CheckoutIsolation};
use crate::services::checks::{self, CheckLimits, FinishedCommand};

/// What pip says when `PIP_REQUIRE_VIRTUALENV` stops it.
const PIP_REFUSES: &str = "Could not find an activated virtualenv (required)";

/// Runs a plan's commands, and keeps their logs until the run has a folder.
pub struct SetupRunner<'r, 'a> {
    system: &'a System<'a>,
    plan: &'r RunPlan<'a>,
    checkout: &'r Checkout<'a>,
    progress: &'r dyn ProvingProgress,
    logs: Vec<ProofMember>,
}

/// What the checks showed on the base.
pub struct BaseTrial {
    pub checks: Vec<ExecutedCommand>,
    /// The notice that the commit's tests show nothing, if they passed there.
    pub notice: Option<Notice>,
}

/// Why a command is run.
#[derive(Clone, Copy)]
enum CommandRole<'c> {
    SetUp,
    Check(&'c Check),
}

impl<'r, 'a> SetupRunner<'r, 'a> {
    /// A runner that has run nothing yet. Each command holds the lock of `checkout` while it runs.
    pub fn new(
        system: &'a System<'a>,
        plan: &'r RunPlan<'a>,
        checkout: &'r Checkout<'a>,
        progress: &'r dyn ProvingProgress,
    ) -> Self {
        Self {
            system,
            plan,
            checkout,
            progress,
            logs: Vec::new(),
        }
    }

    /// Runs the set-up in `tree`. A command that fails ends it, and is no verdict on the commit.
    pub async fn set_up(&mut self, tree: &AbsPath) -> Result<Vec<ExecutedCommand>> {
        let mut done = Vec::new();
        for command in &self.plan.config.setup {
            self.progress.starting(ProvingStep::SetUp(command.words()));
            let Some(finished) = self.execute(tree, command.words(), CommandRole::SetUp).await? else {
                let program = command.program();
                fail!(
                    CheckRuntimeFailure,
                    "the set-up `{command}` cannot run: found no program `{program}`"
                );
            };
            done.push(self.record(command.words(), Some(finished)));
        }
        Ok(done)
    }

    /// Runs the checks on the base, with the commit's test files laid over it.
    pub async fn try_on_base(&mut self, changes: &[FileChange]) -> Result<BaseTrial> {
        let tree = self.check_out_base(changes).await?;
        let set_up = self.set_up(&tree).await;
        set_up.map_err(|failure| failure.within("on the base"))?;

        let mut checks = Vec::new();
        let mut results = Vec::new();
        for check in self.plan.inputs.profile.checks(Stage::Smoke) {
            self.progress.starting(ProvingStep::CheckBase(&check.argv));
            let words = self.words_of(check);
            let finished = self.execute(&tree, &words, CommandRole::Check(check)).await?;
            let summary = finished.as_ref().map(|finished| finished.summary.clone());
            let executed = self.record(&check.argv, finished);

            let result = CheckResult::new(check, executed.exit_code, executed.log_digest);
            results.push(result.with_objection_from(&summary.unwrap_or_default()));
            checks.push(executed);
        }
        self.system.remove_all(&tree);

        let notice = passing_on_base(&results, changes);
        Ok(BaseTrial { checks, notice })
    }

    /// The logs of all that it ran, by their names in a run's folder.
    pub fn into_logs(self) -> Vec<ProofMember> {
        self.logs
    }

    /// Makes a tree beside the commit's that has the base's code and the commit's tests, and returns its path.
    async fn check_out_base(&self, changes: &[FileChange]) -> Result<AbsPath> {
        let plan = self.plan;
        let tree = self.checkout.tree().join("../base");
        self.progress.starting(ProvingStep::CheckOutBase(&plan.base));
        let entries = plan.origin.entries(&plan.base).await?;
        checkout::fill(self.system, &plan.origin, &plan.base, &entries, &tree).await?;

        let changed_paths = changes.iter().flat_map(FileChange::paths);
        let tests = changed_paths.filter(|path| is_test_material(path));
        checkout::overlay(self.system, &tree, &plan.commit, tests).await?;

        // The base has private folders of its own, so that nothing built from it can serve the commit.
        let isolation = CheckoutIsolation::new(self.system, &plan.state, &tree);
        isolation.furnish_sandbox(&plan.inputs.profile, &paths_of(&entries))?;
        Ok(tree)
    }

    /// The words that start a check. A profile that was given says where its programs are, or else each tree has its own.
    fn words_of(&self, check: &Check) -> Vec<String> {
        let paths = &self.plan.inputs.profile.runtime.executable_paths;
        let name = check.argv.head();
        let program = match paths.get(name) {
            Some(path) if self.plan.is_profile_given() => path.to_string(),
            _ => name.clone(),
        };

        let mut words = vec![program];
        words.extend(check.argv.iter().skip(1).cloned());
        words
    }

    /// Runs a command in `tree`. Returns `None` if there is no such program. A set-up that fails is an error.
    async fn execute(&self, tree: &AbsPath, argv: &[String], role: CommandRole<'_>) -> Result<Option<FinishedCommand>> {
        let profile = &self.plan.inputs.profile;
        let isolation = CheckoutIsolation::new(self.system, &self.plan.state, tree);
        let mut environment = isolation.environment(profile);
        let Some(path) = argv.first().and_then(|name| isolation.find_program(name, &environment)) else {
            return Ok(None);
        };
        isolation.admit_program(&path)?;

        let mut program = Program::command(&path, argv, tree, environment.variables.clone());
        let timeout_ms = match role {
            CommandRole::SetUp => {
                checkout::expect_interpreter(self.system, &path)?;
                isolation.confine_pip(&mut program, argv)?;
                if let Some(sandbox) = &mut environment.sandbox {
                    sandbox.role = Role::SetUp;
                }
                self.plan.state.timeout_ms
            }
            CommandRole::Check(check) => {
                program.cwd = tree.join(&check.cwd_rel).to_string();
                check.timeout_ms.get()
            }
        };

        let child = match self.system.launch(&program, environment.sandbox.as_ref()) {
            Ok(child) => child,
            Err(failure) if failure.kind == ErrorKind::Interrupted => return Err(failure),
            Err(failure) => return Err(failure.with_kind(ErrorKind::CheckRuntimeFailure)),
        };
        let limits = CheckLimits {
            timeout_ms,
            max_log_bytes: profile.runtime.max_log_bytes.get(),
        };
        let finished = checks::watch(child, &self.checkout.lock, limits, &environment).await?;
        if !finished.ending.is_success() {
            let advice = environment.blame_sandbox(self.system, &program, &finished);
            match (role, advice) {
                (CommandRole::SetUp, advice) => return Err(setup_failure(&argv_line(argv), &finished, advice)),
                // This failure would pass for a sign that the commit's tests need its change.
                (CommandRole::Check(_), Some(advice)) => {
                    return Err(checks::no_verdict(argv, &finished.last_lines, &advice).within("on the base"));
                }
                (CommandRole::Check(_), None) => {}
            }
        }
        Ok(Some(finished))
    }

    /// Keeps the log of a command, and returns its record. One that could not start has an empty log.
    fn record(&mut self, argv: &[String], finished: Option<FinishedCommand>) -> ExecutedCommand {
        let exit_code = finished.as_ref().and_then(|finished| finished.ending.exit_code());
        let log = finished.map(|finished| finished.log).unwrap_or_default();
        let log_digest = Digest::of_bytes(log.as_bytes());
        self.logs.push((log_ref(log_digest), log));
        ExecutedCommand {
            argv: argv.into(),
            exit_code,
            log_digest,
        }
    }
}

fn setup_failure(command: &str, finished: &FinishedCommand, advice: Option<String>) -> Failure {
    let output = finished.last_lines.trim_end();
    if output.contains(PIP_REFUSES) {
        let message = format!("the set-up `{command}` installs with pip. {}", checkout::pip_advice());
        return ErrorKind::CheckRuntimeFailure.because(message);
    }

    let ending = finished.ending;
    let mut message = format!("the set-up `{command}` {ending}, which is no verdict on the commit");
    if !output.is_empty() {
        message += &format!(". Its output ends:\n{output}");
    }
    if let Some(advice) = advice {
        message += &format!("\nThe likely cause: {advice}");
    }
    ErrorKind::CheckRuntimeFailure.because(message)
}
