//! The first checks of a run, and the experiments that follow them.

use std::cell::RefCell;

use agentkit_core::protocol::profile::{Check, Stage};
use agentkit_core::verify::change::ChangeFacts;
use agentkit_core::verify::check_report::CheckSummary;
use agentkit_core::verify::experiments::CheckOutcome;
use agentkit_core::verify::proof::OBSERVATIONS_FILE;

use super::ProvingJob;
use crate::failure::Result;
use crate::services::testing::{
    Experiments, FolderFiles, Progress, ProgressStep, Revision, TreeRunner, check_commands,
};
use crate::services::verification::stages::{self, Watcher};

/// Tells the caller of each check of a stage, and keeps the outcomes.
struct StageWatcher<'a> {
    progress: &'a dyn Progress,
    outcomes: RefCell<Vec<CheckOutcome>>,
}

impl ProvingJob<'_> {
    /// Runs the checks of a stage, unless they have run.
    pub(super) async fn run_stage_if_due(&mut self, stage: Stage) -> Result<()> {
        if self.run().status != stage.awaited_in() {
            return Ok(());
        }
        let watcher = StageWatcher {
            progress: self.progress,
            outcomes: RefCell::default(),
        };
        stages::run_stage(&mut self.writer, stage, &watcher).await?;
        self.outcomes = watcher.outcomes.into_inner();
        Ok(())
    }

    /// Makes the experiments, unless they were made, and stores what they show.
    ///
    /// They follow the checks, since a run beside those could make them fail, and a proof would say so for good.
    pub(super) async fn make_experiments_if_due(&mut self) -> Result<()> {
        if !self.state.are_experiments_due {
            return Ok(());
        }
        let artifact = &self.run().artifact_ref;
        let [revision, base] = Revision::load(&self.origin, [&artifact.artifact_sha, &artifact.base_sha]).await?;
        let tree = self.checkout.tree();
        let runner = TreeRunner {
            system: self.system,
            origin: &self.origin,
            checkout: &self.checkout,
            state: &self.state,
            profile: &self.inputs.profile,
            setup: &self.commands.config.setup,
            progress: self.progress,
            check_limit: None,
        };
        let facts = ChangeFacts {
            changes: &self.change.files,
            files: &FolderFiles {
                system: self.system,
                top: &tree,
                revision: &revision,
            },
            commands: &check_commands(runner.profile, runner.setup),
            scope: None,
        };

        // An earlier command ran the checks, and was stopped before it had made the experiments.
        let mut outcomes = self.outcomes.clone();
        if outcomes.is_empty() {
            for check in runner.checks() {
                outcomes.push(runner.run_for_verdict(&tree, check, &base.commit).await?);
            }
        }
        let mut experiments = Experiments::new(runner, &revision, &base, &facts);
        experiments.base_setup = self.commands.base_setup.as_deref();
        let trials = experiments.after(outcomes).await?;
        experiments.remove_trees();

        let mut read = self.observations.notices.clone();
        read.extend(self.state.replaced_checks.alarm(&trials));
        let mut notices = trials.notices(&facts, read);
        for notice in &mut notices {
            notice.scrub(&self.change.scrubber);
        }
        notices.dedup();
        self.observations.notices = notices;
        self.observations.checks = trials.change.iter().map(CheckSummary::from).collect();
        self.writer.folder.put_json(OBSERVATIONS_FILE, &self.observations)?;
        self.trials = trials;
        self.state.are_experiments_due = false;
        self.checkout.save(&self.state)
    }
}

impl Watcher for StageWatcher<'_> {
    fn started(&self, check: &Check) {
        self.progress.starting(ProgressStep::Check(&check.argv));
    }

    fn ended(&self, outcome: CheckOutcome) {
        self.outcomes.borrow_mut().push(outcome);
    }
}
