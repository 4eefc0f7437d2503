//! What the commands around a command do with its output and its exit status.

use super::lines::LineFilter;
use super::step::{OutputTarget, ShownOutput, StatusSource};
use super::syntax::{Chain, Pipeline};

/// The pipes, redirections and operators that surround a command, as far as they matter to it.
#[derive(Clone)]
pub struct CommandContext {
    /// The filters that its output passes through before it is shown, or `None` if it is not shown.
    pub filters: Option<Vec<LineFilter>>,
    /// The file that takes its output.
    pub log: Option<String>,
    /// Whether its input comes from a pipe.
    pub is_piped: bool,
    pub status_source: StatusSource,
    /// What would show that the shell gave up here, by `set -e` or `|| exit 1`.
    pub abort_source: StatusSource,
    pub unconditional: bool,
    pub background: bool,
    /// Whether its standard error goes to a file.
    pub hides_errors: bool,
    /// How many of the constructs around it drop its status.
    pub masks: usize,
}

impl CommandContext {
    /// The context of a whole command, whose output and status the agent sees.
    pub fn top_level() -> Self {
        Self {
            filters: Some(Vec::new()),
            log: None,
            is_piped: false,
            status_source: StatusSource::Exit,
            abort_source: StatusSource::Exit,
            unconditional: true,
            background: false,
            hides_errors: false,
            masks: 0,
        }
    }

    /// The same context, but nothing shows the status.
    pub fn masked(&self) -> Self {
        Self {
            status_source: StatusSource::Masked,
            abort_source: StatusSource::Masked,
            masks: self.masks + 1,
            ..self.clone()
        }
    }

    /// The context of a command that is followed by `&`.
    pub fn in_background(&self) -> Self {
        Self {
            background: true,
            ..self.masked()
        }
    }

    /// The context of a command in an `if` or a loop.
    pub fn in_branch(&self) -> Self {
        Self {
            unconditional: false,
            ..self.masked()
        }
    }

    /// The context inside `$(…)`, whose output may be shown in any form.
    pub fn in_substitution(&self) -> Self {
        Self {
            filters: Some(vec![LineFilter::Alter]),
            log: None,
            ..self.masked()
        }
    }

    /// The context inside `(…)` or `bash -c`, where giving up only sets the status of that shell.
    pub fn in_subshell(&self) -> Self {
        Self {
            abort_source: self.status_source.clone(),
            ..self.clone()
        }
    }

    /// The context of a command that is followed by `next`. Its status is lost, unless `next` prints it.
    pub fn before(&self, next: &Chain) -> Self {
        let status_source = match echoed_status(next) {
            Some(echo) if self.filters.is_some() => echo,
            _ => StatusSource::Masked,
        };
        Self {
            status_source,
            masks: self.masks + 1,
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
            log: self.log.clone(),
            may_hide_failure_from: filters.filter_map(LineFilter::may_hide_failure_from).min(),
        }
    }
}

/// The line that `chain` prints, if it starts with an `echo` of `$?` and fixed text.
fn echoed_status(chain: &Chain) -> Option<StatusSource> {
    let (program, words) = chain
        .pipelines
        .first()
        .and_then(Pipeline::simple_words)?
        .split_first()?;
    if program.text != "echo" {
        return None;
    }

    let words: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
    let line = words.join(" ");
    if line.matches('$').count() != 1 {
        return None;
    }
    let (before, after) = line.split_once("$?")?;
    Some(StatusSource::Echo {
        before: before.trim().to_owned(),
        after: after.trim().to_owned(),
    })
}
