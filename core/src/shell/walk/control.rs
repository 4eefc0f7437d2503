//! Lists, chains, pipelines and branches: which commands run, and what becomes of their exit statuses.

use std::mem;

use super::Walker;
use crate::shell::context::CommandContext;
use crate::shell::path::PathArgument;
use crate::shell::status::StepStatus;
use crate::shell::syntax::{Chain, ChainOperator, CommandBody, Conditional, Pipeline, ShellWord};

impl Walker {
    /// Walks a list, and returns the status of its last chain.
    pub(super) fn list(&mut self, list: &[Chain], context: &CommandContext) -> StepStatus {
        self.depth += 1;
        let mut status = StepStatus::default();
        for chain in list {
            if chain.background {
                self.in_subshell(&context.in_background(), |walker, context| walker.chain(chain, context));
                status = StepStatus::default();
                self.shell.statuses.last = StepStatus::default();
                self.shell.statuses.stages.clear();
            } else {
                status = self.chain(chain, context);
            }
        }
        self.depth -= 1;
        status
    }

    fn chain(&mut self, chain: &Chain, context: &CommandContext) -> StepStatus {
        let mut status = StepStatus::default();
        // Whether the stages of a later pipeline can be told from those of one that ended the chain early.
        let mut stages_are_known = true;
        let mut is_past_or = false;
        // The options after the last pipeline that is sure to have run.
        let mut sure_options = self.shell.options;

        for (index, pipeline) in chain.pipelines.iter().enumerate() {
            let is_last = index + 1 == chain.pipelines.len();
            let mut inner = match pipeline.operator {
                ChainOperator::First => context.clone(),
                ChainOperator::And => context.after_and(status.can_fail()),
                ChainOperator::Or => context.in_branch(),
            };
            inner.ignores_errexit |= !is_last || pipeline.negated;

            if pipeline.operator == ChainOperator::Or {
                self.shell.options.keep_only(sure_options);
            }
            let first_step = self.steps.len();
            let own = match pipeline.operator {
                ChainOperator::First => self.pipeline(pipeline, &inner),
                ChainOperator::And => self.guarded_pipeline(pipeline, &status, context, &inner),
                ChainOperator::Or => self.fallback(pipeline, &status, context, &inner),
            };
            is_past_or |= pipeline.operator == ChainOperator::Or;
            if !is_past_or && !status.can_fail() {
                sure_options = self.shell.options;
            }
            if !is_past_or {
                self.note_guarded(&status, first_step);
            }
            if self.shell.options.errexit && !inner.ignores_errexit && pipeline.can_trigger_errexit() {
                self.may_give_up(&own, &inner);
            }

            if is_past_or || !stages_are_known {
                self.shell.statuses.stages.clear();
            }
            for stage in &mut self.shell.statuses.stages {
                stage.add(&status);
            }
            stages_are_known &= !own.can_fail() || (pipeline.stages.len() == 1 && !pipeline.negated);

            match pipeline.operator {
                ChainOperator::First | ChainOperator::And => status.add(&own),
                ChainOperator::Or => status = own,
            }
            self.shell.statuses.last = status.clone();
            if pipeline.operator == ChainOperator::Or || is_last {
                self.shell.options.keep_only(sure_options);
            }
        }
        status
    }

    /// Notes that the steps from `first_step` on start only if `earlier` is 0.
    fn note_guarded(&mut self, earlier: &StepStatus, first_step: usize) {
        let end = self.steps.len();
        for index in &earlier.proven {
            if let Some(step) = self.steps.get_mut(*index) {
                let start = if step.guarded.is_empty() {
                    first_step
                } else {
                    step.guarded.start
                };
                step.guarded = start..end;
            }
        }
    }

    /// Walks the pipeline after `&&` or `||`, and notes the marker that it may print about `earlier`.
    fn guarded_pipeline(
        &mut self,
        pipeline: &Pipeline,
        earlier: &StepStatus,
        chain_context: &CommandContext,
        context: &CommandContext,
    ) -> StepStatus {
        let first_step = self.steps.len();
        let absence_counts = self.is_surely_reached(chain_context);
        let status = self.pipeline(pipeline, context);
        if pipeline.starts_at_once() && !context.in_loop {
            let marks_success = pipeline.operator == ChainOperator::And;
            self.note_marker(first_step, earlier, marks_success, absence_counts);
        }
        status
    }

    /// Walks the pipeline after `||`, and returns the status of the chain up to its end.
    fn fallback(
        &mut self,
        pipeline: &Pipeline,
        earlier: &StepStatus,
        chain_context: &CommandContext,
        context: &CommandContext,
    ) -> StepStatus {
        let suspects_before = self.early_exits.suspects.len();
        let exited_before = self.shell.may_have_exited;
        let status = self.guarded_pipeline(pipeline, earlier, chain_context, context);

        if pipeline.exits_with_last_status() {
            self.shell.may_have_exited = exited_before;
        } else if !pipeline.exits_with_failure() || self.shell.may_have_exited != exited_before {
            // Success shows nothing about either side.
            return status.unproven();
        }
        // `|| exit 1` only passes on the failure of what stands before it.
        self.early_exits.suspects.truncate(suspects_before);
        self.may_give_up(earlier, chain_context);
        earlier.clone()
    }

    fn pipeline(&mut self, pipeline: &Pipeline, context: &CommandContext) -> StepStatus {
        let mut stages = Vec::with_capacity(pipeline.stages.len());
        if let [only] = pipeline.stages.as_slice() {
            stages.push(self.command(only, context));
        } else {
            for (stage, context) in pipeline.stages.iter().zip(self.stage_contexts(pipeline, context)) {
                stages.push(self.in_subshell(&context, |walker, context| walker.command(stage, context)));
            }
        }

        let mut status = StepStatus::default();
        let deciding = if self.shell.options.pipefail { stages.len() } else { 1 };
        for stage in stages.iter().rev().take(deciding) {
            status.add(stage);
        }
        self.shell.statuses.stages = stages;
        if pipeline.negated {
            // Even a step that cannot fail then makes the pipeline do so.
            status.suspects.extend(self.steps.len().checked_sub(1));
            status.suspects.dedup();
            return status.unproven();
        }
        status
    }

    /// Walks an `if`.
    pub(super) fn conditional(&mut self, conditional: &Conditional, context: &CommandContext) -> StepStatus {
        let absence_counts = self.is_surely_reached(context);
        let condition_context = CommandContext {
            ignores_errexit: true,
            ..context.clone()
        };
        let condition = self.list(&conditional.condition, &condition_context);

        let mut status = StepStatus::default();
        for (branch, marks_success) in [(&conditional.then, true), (&conditional.otherwise, false)] {
            let first_step = self.steps.len();
            self.shell.statuses.last = condition.clone();
            status.add(&self.branches(branch, &context.in_branch()));

            let first_pipeline = branch.first().and_then(|chain| chain.pipelines.first());
            if first_pipeline.is_some_and(Pipeline::starts_at_once) && !context.in_loop {
                self.note_marker(first_step, &condition, marks_success, absence_counts);
            }
        }
        status
    }

    /// Walks commands of which each may or may not run.
    pub(super) fn branches(&mut self, list: &[Chain], context: &CommandContext) -> StepStatus {
        let folder_before = self.shell.folder.clone();
        let first_step = self.steps.len();
        let options_before = self.shell.options;
        self.list(list, context);
        // A `set` or a `cd` in a branch may or may not have run.
        self.shell.options.keep_only(options_before);
        if self.shell.folder != folder_before {
            self.shell.folder = PathArgument::Unknown;
        }

        let steps = self.steps.iter().enumerate().skip(first_step);
        StepStatus {
            proven: Vec::new(),
            suspects: steps
                .filter(|(_, step)| step.fallible)
                .map(|(index, _)| index)
                .collect(),
        }
    }

    /// Follows an `exit` whose own step has the status `own`, and returns the status with which the shell ends there.
    pub(super) fn exit(&mut self, arguments: &[ShellWord], own: StepStatus, context: &CommandContext) -> StepStatus {
        let statuses = &self.shell.statuses;
        let passed_on = match arguments {
            [] => Some(&statuses.last),
            [word] => statuses.in_word(&word.text),
            _ => None,
        };
        let status = passed_on.cloned().unwrap_or(own);
        self.may_give_up(&status, context);
        status
    }

    /// Notes that the shell ends here with `status`, unless that is 0.
    fn may_give_up(&mut self, status: &StepStatus, context: &CommandContext) {
        self.may_have_given_up |= status.can_fail();
        if context.surely_runs && !self.shell.may_have_exited {
            self.early_exits.add(status);
        } else {
            self.early_exits.add(&status.unproven());
        }
    }

    /// Whether a command at this point starts, whatever happened before.
    fn is_surely_reached(&self, context: &CommandContext) -> bool {
        context.unconditional && !self.may_have_given_up && !self.shell.may_have_exited
    }

    /// Walks the commands of another shell, and returns the status with which it ends.
    pub(super) fn in_subshell(
        &mut self,
        context: &CommandContext,
        walk: impl FnOnce(&mut Self, &CommandContext) -> StepStatus,
    ) -> StepStatus {
        let outer = self.shell.clone();
        let outer_exits = mem::take(&mut self.early_exits);
        let last = walk(self, &context.in_subshell());
        let status = self.final_status(&last);
        self.early_exits = outer_exits;
        self.shell = outer;
        status
    }

    /// The status with which the present shell ends, if that of its last command is `last`.
    pub(super) fn final_status(&mut self, last: &StepStatus) -> StepStatus {
        let mut status = mem::take(&mut self.early_exits);
        if self.shell.may_have_exited {
            status.add(&last.unproven());
        } else {
            status.add(last);
        }
        for indexes in [&mut status.proven, &mut status.suspects] {
            indexes.sort_unstable();
            indexes.dedup();
        }
        status
    }
}

impl Pipeline {
    /// Whether `set -e` acts on its status. In a group or a branch, it acts on the commands inside.
    fn can_trigger_errexit(&self) -> bool {
        match self.stages.as_slice() {
            [only] => matches!(only.body, CommandBody::Simple(_) | CommandBody::Subshell(_)),
            _ => true,
        }
    }

    /// Whether its first step runs whenever it does, and prints straight to where the pipeline prints.
    fn starts_at_once(&self) -> bool {
        let [only] = self.stages.as_slice() else {
            return false;
        };
        matches!(
            only.body,
            CommandBody::Simple(_) | CommandBody::Group(_) | CommandBody::Subshell(_)
        )
    }
}
