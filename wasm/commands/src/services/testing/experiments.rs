//! Runs the checks on the base and on the mixtures of old and new files, side by side.

use std::cell::{OnceCell, RefCell};

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::json;
use agentkit_core::base::terminal::one_line;
use agentkit_core::protocol::profile::Check;
use agentkit_core::shell::{CommandLine, Script, ShellStep};
use agentkit_core::verify::change::ChangeFacts;
use agentkit_core::verify::experiments::{self, CheckOutcome, Mixture, Narrowed, Trials};

use super::{BASE_TREE, NoProgress, ProgressStep, ResultMemory, Revision, TreeContent, TreeRunner};
use crate::failure::{ErrorKind, Result};
use crate::services::checkout::Checkout;

/// The name of the tree in which the base's tests meet the new code.
const OLD_TESTS_TREE: &str = "old-tests";

/// A check in an experiment may take this many times as long as on the change, and [`GRACE_MS`] more.
///
/// The change may be what mends an endless loop.
const MAX_SLOWDOWN: u64 = 4;
const GRACE_MS: u64 = 20_000;

/// How much is kept of why an experiment could not be made.
const MAX_OBSTACLE_WIDTH: usize = 240;

/// The outcome of each check in one tree, unless the tree could not be set up or a check gave no result.
type Outcomes = Option<Vec<CheckOutcome>>;

/// The experiments on one change.
pub struct Experiments<'e> {
    runner: TreeRunner<'e>,
    commit: &'e Revision,
    base: &'e Revision,
    old_tests: Option<Mixture>,
    /// The same with nothing left out, for when the outcomes call for it.
    all_old_tests: Option<Mixture>,
    new_tests: Option<Mixture>,
    /// The earlier results, in a warm checkout.
    pub memory: Option<&'e ResultMemory<'e>>,
    /// The longest that the checks have taken before. A warm tree is much quicker than one that must build first.
    pub longest_earlier_ms: u64,
    /// The set-up of the base's code, if its files call for another than the change's do.
    pub base_setup: Option<&'e [CommandLine]>,
    check_limit: OnceCell<u64>,
    settings: Digest,
    obstacles: RefCell<Vec<String>>,
}

/// One run of the checks in a tree beside the change's.
#[derive(Clone, Copy)]
struct Experiment<'e> {
    tree_name: &'e str,
    content: TreeContent<'e>,
    /// The only files of tests that need to run, unless all do.
    test_files: Option<&'e [String]>,
}

impl<'e> Experiments<'e> {
    /// Plans the experiments on the change from `base` to `commit`.
    pub fn new(runner: TreeRunner<'e>, commit: &'e Revision, base: &'e Revision, facts: &ChangeFacts<'_>) -> Self {
        Self {
            runner,
            commit,
            base,
            old_tests: experiments::old_tests_on_new_code(facts),
            all_old_tests: experiments::all_old_tests_on_new_code(facts),
            new_tests: experiments::new_tests_on_old_code(facts),
            memory: None,
            longest_earlier_ms: 0,
            base_setup: None,
            check_limit: OnceCell::new(),
            settings: runner.digest_of_settings(),
            obstacles: RefCell::default(),
        }
    }

    /// Runs the checks on the change by `run_change`, with the experiments beside them if those are sure to be needed.
    pub async fn beside(&self, run_change: impl AsyncFn() -> Result<Vec<CheckOutcome>>) -> Result<Trials> {
        if self.commit.entries == self.base.entries || !self.are_surely_needed() {
            let change = run_change().await?;
            self.remember_for_a_later_base(&change);
            return self.after(change).await;
        }

        let run_and_set_the_limit = async {
            let change = run_change().await?;
            self.begin_to_wait(&change);
            Ok(change)
        };
        let system = self.runner.system;
        let (mut change, mut trials) = system.side_by_side(run_and_set_the_limit, self.run_all()).await?;
        if change.iter().any(CheckOutcome::lacked_a_port) {
            change = run_change().await?;
        }
        self.remember_for_a_later_base(&change);
        trials.change = change;
        self.settle(trials).await
    }

    /// Makes the experiments that the outcomes on the `change` call for.
    pub async fn after(&self, change: Vec<CheckOutcome>) -> Result<Trials> {
        let mut trials = Trials::default();
        if self.commit.entries == self.base.entries {
            trials.base = Some(change.clone());
        } else if self.old_tests.is_some() || change.iter().any(CheckOutcome::shows_tests) {
            self.begin_to_wait(&change);
            trials = self.run_all().await?;
        }
        trials.change = change;
        self.settle(trials).await
    }

    /// Removes the trees of the experiments.
    pub fn remove_trees(&self) {
        self.runner.remove_tree(BASE_TREE);
        self.runner.remove_tree(OLD_TESTS_TREE);
    }

    fn are_surely_needed(&self) -> bool {
        let runs_tests = |check: &Check| Script::from_argv(&check.argv).steps.iter().any(ShellStep::runs_tests);
        self.old_tests.is_some() || self.runner.checks().any(runs_tests)
    }

    fn begin_to_wait(&self, change: &[CheckOutcome]) {
        let longest_ms = change
            .iter()
            .map(|outcome| outcome.duration_ms)
            .max()
            .unwrap_or_default();
        let limit_ms = MAX_SLOWDOWN * longest_ms.max(self.longest_earlier_ms) + GRACE_MS;
        self.check_limit.get_or_init(|| limit_ms);
        self.runner.progress.starting(ProgressStep::Experiments);
    }

    async fn run_all(&self) -> Result<Trials> {
        let on_old_code = async {
            let base = self.run(Some(self.plain(BASE_TREE, self.base))).await?;
            Ok((base, self.run(self.new_tests_on_old_code()).await?))
        };
        let on_new_code = self.run(self.old_tests_on_new_code());
        let ((base, new_tests), old_tests) = self.runner.system.side_by_side(on_old_code, on_new_code).await?;
        Ok(Trials {
            base,
            old_tests_on_new_code: old_tests,
            new_tests_on_old_code: new_tests,
            ..Trials::default()
        })
    }

    /// Repeats, alone, the experiments that lacked a port, and then the checks that may be flaky.
    async fn settle(&self, mut trials: Trials) -> Result<Trials> {
        for (trial, experiment) in [
            (&mut trials.base, Some(self.plain(BASE_TREE, self.base))),
            (&mut trials.old_tests_on_new_code, self.old_tests_on_new_code()),
            (&mut trials.new_tests_on_old_code, self.new_tests_on_old_code()),
        ] {
            if trial.iter().flatten().any(CheckOutcome::lacked_a_port) {
                *trial = self.run(experiment).await?;
            }
        }
        if trials.calls_for_another_try() {
            let attempt = self.try_again(&trials.change).await;
            trials.again = self.note_any_obstacle("the second try", attempt)?;
        }
        if let Some(mixture) = self.all_old_tests.as_ref().filter(|_| trials.calls_for_all_old_tests()) {
            let experiment = Experiment::mixed(OLD_TESTS_TREE, mixture, self.commit, self.base);
            trials.old_tests_on_new_code = self.run(Some(experiment)).await?;
        }
        trials.obstacles = self.obstacles.take();
        trials.obstacles.dedup();
        Ok(trials)
    }

    /// Runs the failed checks again, in the tree as they left it.
    async fn try_again(&self, first: &[CheckOutcome]) -> Result<Vec<CheckOutcome>> {
        self.runner.progress.starting(ProgressStep::AnotherTry);
        let mut outcomes = Vec::new();
        for (check, outcome) in self.runner.checks().zip(first) {
            if outcome.passed || outcome.timed_out {
                outcomes.push(outcome.clone());
            } else {
                outcomes.push(self.repeat(check, outcome).await?);
            }
        }
        Ok(outcomes)
    }

    /// Most failures come again in their own files, which is quick. Only the whole check can show one to be flaky.
    async fn repeat(&self, check: &Check, first: &CheckOutcome) -> Result<CheckOutcome> {
        let tree = self.runner.checkout.tree();
        let failing_files = first.failing_files(&self.commit.paths());
        let failing_tests = Experiment {
            test_files: failing_files.as_deref(),
            ..self.plain(Checkout::TREE, self.commit)
        };
        let argv = failing_tests.command_for(check);
        let again = self.runner.run_check(&tree, check, &argv).await?;
        if !again.is_narrowed || again.has_each_failure_of(first) {
            return Ok(again);
        }
        self.runner.run_check(&tree, check, &check.argv).await
    }

    async fn run(&self, experiment: Option<Experiment<'_>>) -> Result<Outcomes> {
        let Some(experiment) = experiment else {
            return Ok(None);
        };
        let key = self.key_of(&experiment);
        if let Some(outcomes) = self.memory.and_then(|memory| memory.recall(key)) {
            return Ok(Some(outcomes));
        }
        let subject = if experiment.has_old_code() {
            "the base"
        } else {
            "the old tests"
        };
        let trial = self.note_any_obstacle(subject, self.run_afresh(experiment).await)?;
        if let Some(outcomes) = &trial {
            self.remember(key, outcomes);
        }
        Ok(trial)
    }

    async fn run_afresh(&self, experiment: Experiment<'_>) -> Result<Vec<CheckOutcome>> {
        let runner = TreeRunner {
            setup: match self.base_setup {
                Some(setup) if experiment.has_old_code() => setup,
                _ => self.runner.setup,
            },
            progress: &NoProgress,
            check_limit: Some(&self.check_limit),
            ..self.runner
        };
        let tree = runner.prepare(experiment.tree_name, experiment.content).await?;
        let mut outcomes = Vec::new();
        for check in runner.checks() {
            let argv = experiment.command_for(check);
            outcomes.push(runner.run_check(&tree, check, &argv).await?);
        }
        Ok(outcomes)
    }

    /// An experiment that cannot be made is no error of the run's. The judge is told that it has no result.
    fn note_any_obstacle(&self, subject: &str, attempt: Result<Vec<CheckOutcome>>) -> Result<Outcomes> {
        match attempt {
            Ok(outcomes) => Ok(Some(outcomes)),
            Err(failure) if failure.kind == ErrorKind::Interrupted => Err(failure),
            Err(failure) => {
                let cause = one_line(&failure.to_string(), MAX_OBSTACLE_WIDTH);
                self.obstacles
                    .borrow_mut()
                    .push(format!("{subject} could not be run: {cause}"));
                Ok(None)
            }
        }
    }

    /// A failure is not kept, since it may be flaky, and would then excuse a later change that really breaks that test.
    fn remember_for_a_later_base(&self, change: &Vec<CheckOutcome>) {
        if change.iter().all(|outcome| outcome.passed) {
            self.remember(self.key_of(&self.plain(Checkout::TREE, self.commit)), change);
        }
    }

    fn remember(&self, key: Digest, outcomes: &Vec<CheckOutcome>) {
        if let Some(memory) = self.memory
            && !outcomes.iter().any(CheckOutcome::lacked_a_port)
        {
            memory.store(key, outcomes);
        }
    }

    /// It does not name the commit, so the results on a working tree serve once that has become the base.
    fn key_of(&self, experiment: &Experiment<'_>) -> Digest {
        let commands: Vec<_> = self
            .runner
            .checks()
            .map(|check| experiment.command_for(check))
            .collect();
        Digest::of_json(&json!([experiment.content.digest(), commands, self.settings]))
    }

    fn plain(&self, tree_name: &'e str, revision: &'e Revision) -> Experiment<'e> {
        Experiment {
            tree_name,
            content: TreeContent::of(revision),
            test_files: None,
        }
    }

    fn old_tests_on_new_code(&self) -> Option<Experiment<'_>> {
        let mixture = self.old_tests.as_ref()?;
        Some(Experiment::mixed(OLD_TESTS_TREE, mixture, self.commit, self.base))
    }

    fn new_tests_on_old_code(&self) -> Option<Experiment<'_>> {
        let mixture = self.new_tests.as_ref()?;
        Some(Experiment::mixed(BASE_TREE, mixture, self.base, self.commit))
    }
}

impl<'e> Experiment<'e> {
    fn mixed(tree_name: &'e str, mixture: &'e Mixture, code: &'e Revision, tests: &'e Revision) -> Self {
        let content = TreeContent {
            revision: code,
            edits: &mixture.edits,
            other: tests,
        };
        Self {
            tree_name,
            content,
            test_files: mixture.test_files.as_deref(),
        }
    }

    fn has_old_code(&self) -> bool {
        self.tree_name == BASE_TREE
    }

    fn command_for(&self, check: &Check) -> Vec<String> {
        let Some(test_files) = self.test_files.filter(|_| &*check.cwd_rel == ".") else {
            return check.argv.to_vec();
        };
        match experiments::narrow(&check.argv, test_files, &self.content.other.files) {
            Narrowed::Whole => check.argv.to_vec(),
            Narrowed::Command(argv) => argv,
        }
    }
}
