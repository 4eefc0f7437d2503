//! The commands that run before there is a run: set-up, and the checks on the base. They share the checks' runner.

use agentkit_core::change::{FileChange, is_test_material};
use agentkit_core::check::{Stage, log_ref};
use agentkit_core::digest::Digest;
use agentkit_core::path::AbsPath;
use agentkit_core::proof::{Executed, Part};
use agentkit_core::terminal::argv_line;

use super::plan::Plan;
use super::progress::Progress;
use crate::checkout::isolation::Isolation;
use crate::checkout::{self, Checkout};
use crate::checks::{self, Finished, Limits, Surroundings};
use crate::failure::{Code, Result, fail};
use crate::git::Git;
use crate::host::Program;
use crate::system::{Ending, System};

/// Their logs wait here for the run's folder.
pub struct Workshop<'w, 'a> {
    pub system: &'a System<'a>,
    pub plan: &'w Plan<'a>,
    pub checkout: &'w Checkout<'a>,
    pub progress: &'w Progress<'a>,
    pub logs: Vec<Part>,
}

impl Workshop<'_, '_> {
    pub async fn set_up(&mut self, tree: &AbsPath) -> Result<Vec<Executed>> {
        let mut done = Vec::new();
        for command in &self.plan.config.setup {
            self.progress.step("setting up:", &command.to_string());
            let Some(finished) = self.execute(tree, ".", command.words(), self.plan.memo.timeout_ms).await? else {
                fail!(
                    CheckRuntimeFailure,
                    "the set-up `{command}` cannot run: found no program `{}`",
                    command.program()
                );
            };
            let how = match finished.ending {
                Ending::Exited(0) => {
                    done.push(self.record(command.words(), Some(finished)));
                    continue;
                }
                Ending::Exited(code) => format!("exited with {code}"),
                Ending::Killed(signal) => format!("was killed by signal {signal}"),
                Ending::TimedOut => "timed out".to_owned(),
            };
            let output = finished.last_lines.trim_end();
            let output = if output.is_empty() { String::new() } else { format!(". Its output ends:\n{output}") };
            fail!(CheckRuntimeFailure, "the set-up `{command}` {how}, which is no verdict on the commit{output}");
        }
        Ok(done)
    }

    /// Runs the checks on the base, under the commit's test files. Returns them, and whether all passed.
    pub async fn try_on_base(&mut self, changes: &[FileChange]) -> Result<(Vec<Executed>, bool)> {
        let (plan, tree) = (self.plan, self.checkout.dir.join("base"));
        self.progress.step("checking out the base", &plan.base);
        checkout::fill(self.system, &plan.origin, &plan.base, &tree).await?;
        let tests: String = changes
            .iter()
            .flat_map(FileChange::paths)
            .filter(|it| is_test_material(it))
            .flat_map(|it| [it, "\0"])
            .collect();
        if !tests.is_empty() {
            let args = ["restore", "--source", &plan.commit, "--pathspec-from-file=-", "--pathspec-file-nul"];
            let args = [&checkout::NO_HOOKS[..], &args].concat();
            Git::new(self.system, tree.clone()).ask_with(&args, &[], tests.into())?.bytes().await?;
        }
        let mut done = self.set_up(&tree).await.map_err(|failure| failure.within("on the base"))?;
        let mut all_passed = true;
        for check in plan.inputs.profile.checks(Stage::Smoke) {
            self.progress.step("checking the base:", &argv_line(&check.argv));
            let mut argv = check.argv.to_vec();
            let paths = &plan.inputs.profile.runtime.executable_paths;
            if let Some((name, path)) =
                argv.first_mut().zip(paths.get(check.argv.head())).filter(|_| plan.has_own_profile)
            {
                *name = path.to_string();
            }
            let finished = self.execute(&tree, &check.cwd_rel, &argv, check.timeout_ms.get()).await?;
            let executed = self.record(&check.argv, finished);
            all_passed &= executed.exit_code.is_some_and(|code| check.expected_exit_codes.contains(&code));
            done.push(executed);
        }
        self.system.remove_all(&tree);
        Ok((done.split_off(plan.config.setup.len()), all_passed))
    }

    /// `None` if there is no such program.
    async fn execute(
        &self,
        tree: &AbsPath,
        folder: &str,
        argv: &[String],
        timeout_ms: u64,
    ) -> Result<Option<Finished>> {
        let (profile, isolation) =
            (&self.plan.inputs.profile, Isolation { system: self.system, memo: &self.plan.memo, tree });
        let surroundings = isolation.surroundings(profile);
        let Some((name, args)) = argv.split_first() else { return Ok(None) };
        let Some(path) = isolation.find(name, &surroundings) else { return Ok(None) };
        isolation.admit(&path)?;
        let Surroundings { variables: env, redactor } = surroundings;
        let (path, cwd) = (path.to_string(), tree.join(folder).to_string());
        let program = Program { path, args: args.into(), cwd, env, stdin: Vec::new(), reopens_output: true };
        let limits = Limits { timeout_ms, max_log_bytes: profile.runtime.max_log_bytes.get() };
        let child = self.system.spawn(&program).map_err(|failure| match failure.code {
            Code::Interrupted => failure,
            _ => Code::CheckRuntimeFailure.because(failure.message),
        })?;
        checks::watch(child, &self.checkout.lock, limits, &redactor).await.map(Some)
    }

    fn record(&mut self, argv: &[String], finished: Option<Finished>) -> Executed {
        let exit_code = finished
            .as_ref()
            .and_then(|it| if let Ending::Exited(code) = it.ending { Some(code.into()) } else { None });
        let log = finished.map(|finished| finished.log).unwrap_or_default();
        let log_digest = Digest::of_bytes(log.as_bytes());
        self.logs.push((log_ref(log_digest), log));
        Executed { argv: argv.into(), exit_code, log_digest }
    }
}
