//! The commands that run before there is a run: set-up, and the checks on the base. They share the checks' runner.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::argv_line;
use agentkit_core::protocol::check::{CheckResult, log_ref};
use agentkit_core::protocol::profile::{Check, Stage};
use agentkit_core::verify::change::{FileChange, Notice, is_test_material, passing_on_base};
use agentkit_core::verify::proof::{ExecutedCommand, ProofMember};

use super::plan::RunPlan;
use super::progress::ProgressLine;
use crate::failure::{ErrorKind, Result, fail};
use crate::platform::host::Program;
use crate::platform::system::{LaunchPurpose, System};
use crate::services::checkout::isolation::CheckoutIsolation;
use crate::services::checkout::{self, Checkout};
use crate::services::checks::{self, CheckEnvironment, CheckLimits, FinishedCommand};

/// What pip says when `PIP_REQUIRE_VIRTUALENV` stops it.
const PIP_REFUSES: &str = "Could not find an activated virtualenv (required)";

/// Their logs wait here for the run's folder.
pub struct SetupRunner<'w, 'a> {
    pub system: &'a System<'a>,
    pub plan: &'w RunPlan<'a>,
    pub checkout: &'w Checkout<'a>,
    pub progress: &'w ProgressLine<'a>,
    pub logs: Vec<ProofMember>,
}

enum Purpose<'c> {
    SetUp,
    Check(&'c Check),
}

impl SetupRunner<'_, '_> {
    pub async fn set_up(&mut self, tree: &AbsPath) -> Result<Vec<ExecutedCommand>> {
        let mut done = Vec::new();
        for command in &self.plan.config.setup {
            self.progress.step("setting up:", &command.to_string());
            let Some(finished) = self.execute(tree, command.words(), Purpose::SetUp).await? else {
                fail!(
                    CheckRuntimeFailure,
                    "the set-up `{command}` cannot run: found no program `{}`",
                    command.program()
                );
            };
            if !finished.ending.is_success() {
                let (how, output) = (finished.ending, finished.last_lines.trim_end());
                if output.contains(PIP_REFUSES) {
                    fail!(
                        CheckRuntimeFailure,
                        "the set-up `{command}` installs with pip. {}",
                        checkout::pip_advice()
                    );
                }
                let output = if output.is_empty() {
                    String::new()
                } else {
                    format!(". Its output ends:\n{output}")
                };
                fail!(
                    CheckRuntimeFailure,
                    "the set-up `{command}` {how}, which is no verdict on the commit{output}"
                );
            }
            done.push(self.record(command.words(), Some(finished)));
        }
        Ok(done)
    }

    /// Runs the checks on the base, under the commit's test files. Returns their records, and the notice that they raise.
    pub async fn try_on_base(&mut self, changes: &[FileChange]) -> Result<(Vec<ExecutedCommand>, Option<Notice>)> {
        let (plan, tree) = (self.plan, self.checkout.tree().join("../base"));
        self.progress.step("checking out the base", &plan.base);
        let entries = plan.origin.entries(&plan.base).await?;
        checkout::fill(self.system, &plan.origin, &plan.base, &entries, &tree).await?;
        let tests = changes
            .iter()
            .flat_map(FileChange::paths)
            .filter(|path| is_test_material(path));
        checkout::overlay(self.system, &tree, &plan.commit, tests).await?;
        self.set_up(&tree)
            .await
            .map_err(|failure| failure.within("on the base"))?;
        let mut done = Vec::new();
        let mut results = Vec::new();
        for check in plan.inputs.profile.checks(Stage::Smoke) {
            self.progress.step("checking the base:", &argv_line(&check.argv));
            let finished = self
                .execute(&tree, &self.words_of(check), Purpose::Check(check))
                .await?;
            let summary = finished
                .as_ref()
                .map(|finished| finished.summary.clone())
                .unwrap_or_default();
            let executed = self.record(&check.argv, finished);
            results
                .push(CheckResult::new(check, executed.exit_code, executed.log_digest).with_objection_from(&summary));
            done.push(executed);
        }
        self.system.remove_all(&tree);
        Ok((done, passing_on_base(&results, changes)))
    }

    /// A profile that was given says where its programs are. Otherwise each tree has its own.
    fn words_of(&self, check: &Check) -> Vec<String> {
        let paths = &self.plan.inputs.profile.runtime.executable_paths;
        let given = paths.get(check.argv.head()).filter(|_| self.plan.has_own_profile);
        let program = given.map_or_else(|| check.argv.head().clone(), AbsPath::to_string);
        std::iter::once(program)
            .chain(check.argv.iter().skip(1).cloned())
            .collect()
    }

    /// `None` if there is no such program.
    async fn execute(&self, tree: &AbsPath, argv: &[String], purpose: Purpose<'_>) -> Result<Option<FinishedCommand>> {
        let (profile, isolation) = (
            &self.plan.inputs.profile,
            CheckoutIsolation {
                system: self.system,
                memo: &self.plan.memo,
                tree,
            },
        );
        let surroundings = isolation.surroundings(profile);
        let Some(path) = argv.first().and_then(|name| isolation.find(name, &surroundings)) else {
            return Ok(None);
        };
        isolation.admit(&path)?;
        let CheckEnvironment {
            variables: env,
            redactor,
        } = surroundings;
        let mut program = Program::command(&path, argv, tree, env);
        let timeout_ms = match purpose {
            Purpose::SetUp => {
                checkout::admit_program(self.system, &path)?;
                isolation.confine_pip(&mut program, argv)?;
                self.plan.memo.timeout_ms
            }
            Purpose::Check(check) => {
                program.cwd = tree.join(&check.cwd_rel).to_string();
                check.timeout_ms.get()
            }
        };
        let launch_purpose = match purpose {
            Purpose::SetUp => LaunchPurpose::SetUp,
            Purpose::Check(_) => LaunchPurpose::Check,
        };
        let limits = CheckLimits {
            timeout_ms,
            max_log_bytes: profile.runtime.max_log_bytes.get(),
        };
        let child = self
            .system
            .launch(launch_purpose, &program)
            .map_err(|failure| match failure.kind {
                ErrorKind::Interrupted => failure,
                _ => failure.with_kind(ErrorKind::CheckRuntimeFailure),
            })?;
        checks::watch(child, &self.checkout.lock, limits, &redactor)
            .await
            .map(Some)
    }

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
