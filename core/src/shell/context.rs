//! What the commands around a command do with its output, and whether they let it run.

use super::lines::LineFilter;
use super::step::{OutputTarget, ShownOutput};

/// The pipes, redirections and operators that surround a command, as far as they matter to it.
#[derive(Clone)]
pub struct CommandContext {
    /// The filters that its output passes through before it is shown, or `None` if it is not shown.
    pub filters: Option<Vec<LineFilter>>,
    /// The file that takes its output.
    pub log: Option<String>,
    /// Whether its input comes from a pipe.
    pub is_piped: bool,
    /// Whether it starts whatever the commands before it return.
    pub unconditional: bool,
    /// Whether it starts once its own shell has, unless that shell has ended.
    pub surely_runs: bool,
    /// Whether it may run several times.
    pub in_loop: bool,
    /// Whether `set -e` has no effect, as in a condition or before `&&`, even inside a subshell.
    pub ignores_errexit: bool,
    pub background: bool,
    /// Whether its standard error goes to a file.
    pub hides_errors: bool,
}

impl CommandContext {
    /// The context of a whole command, whose output the agent sees.
    pub fn top_level() -> Self {
        Self {
            filters: Some(Vec::new()),
            log: None,
            is_piped: false,
            unconditional: true,
            surely_runs: true,
            in_loop: false,
            ignores_errexit: false,
            background: false,
            hides_errors: false,
        }
    }

    /// The context of a command that is followed by `&`.
    pub fn in_background(&self) -> Self {
        Self {
            background: true,
            ..self.clone()
        }
    }

    /// The context of a command that follows `&&`.
    pub fn after_and(&self, earlier_can_fail: bool) -> Self {
        if earlier_can_fail {
            self.in_branch()
        } else {
            self.clone()
        }
    }

    /// The context of a command that may or may not run.
    pub fn in_branch(&self) -> Self {
        Self {
            unconditional: false,
            surely_runs: false,
            ..self.clone()
        }
    }

    /// The context of a command that may run any number of times.
    pub fn in_loop(&self) -> Self {
        Self {
            in_loop: true,
            ..self.in_branch()
        }
    }

    /// The context inside `$(…)`, whose output may be shown in any form.
    pub fn in_substitution(&self) -> Self {
        Self {
            filters: Some(vec![LineFilter::Alter]),
            log: None,
            ..self.clone()
        }
    }

    /// The context inside `(…)`, where giving up only sets the status of that shell.
    pub fn in_subshell(&self) -> Self {
        Self {
            surely_runs: true,
            ..self.clone()
        }
    }

    /// The context inside `bash -c`, which knows nothing of the operators around it.
    pub fn in_new_shell(&self) -> Self {
        Self {
            ignores_errexit: false,
            ..self.clone()
        }
    }

    /// Puts a filter before the others. With `None`, nothing of the output gets through.
    pub fn prepend_filter(&mut self, filter: Option<LineFilter>) {
        match (filter, &mut self.filters) {
            (Some(filter), Some(later)) => later.insert(0, filter),
            _ => self.filters = None,
        }
    }

    /// Where the output of a command in this context ends up.
    pub fn output_target(&self) -> OutputTarget {
        let shown = match &self.filters {
            None => ShownOutput::Nothing,
            Some(filters) if filters.iter().all(|filter| *filter == LineFilter::Copy) => ShownOutput::All,
            Some(_) => ShownOutput::Part,
        };
        let filters = self.filters.iter().flatten();
        let only_cuts = filters
            .clone()
            .all(|filter| matches!(filter, LineFilter::Copy | LineFilter::Cut(_)));
        OutputTarget {
            shown,
            shows_any_message: only_cuts && shown != ShownOutput::Nothing && !self.hides_errors,
            filters: self.filters.clone().unwrap_or_default(),
            hides_errors: self.hides_errors,
            log: self.log.clone(),
            may_hide_failure_from: filters.filter_map(LineFilter::may_hide_failure_from).min(),
        }
    }
}
