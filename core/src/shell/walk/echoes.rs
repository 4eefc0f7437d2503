//! Collects the lines that a script prints about its own statuses.

use super::Walker;
use crate::shell::context::CommandContext;
use crate::shell::status::StepStatus;
use crate::shell::status_echo::{EchoedCodes, EchoedMarker, StatusEcho, printed_line};
use crate::shell::step::{ShellStep, ShownOutput};

/// A script with more such lines than this is taken to have none.
const MAX_ECHOES: usize = 64;

impl Walker {
    /// Notes the exit codes that `step` prints, as `echo "exit: $?"` does.
    pub(super) fn note_codes(&mut self, step: &ShellStep, context: &CommandContext) {
        if step.background || self.echoes.len() > MAX_ECHOES {
            return;
        }
        let Some(line) = printed_line(step) else {
            return;
        };
        let is_printed_once = context.unconditional && !context.in_loop;
        let Some(codes) = EchoedCodes::parse(&line, &self.shell.statuses, is_printed_once) else {
            return;
        };
        let can_be_found = match step.output.shown {
            ShownOutput::All => true,
            ShownOutput::Part => !codes.is_bare(),
            ShownOutput::Nothing => false,
        };
        if can_be_found {
            self.echoes.push(StatusEcho::Codes(codes));
        }
    }

    /// Notes the fixed line that the step at `index` prints, if it prints one. That step runs only after `status`.
    pub(super) fn note_marker(&mut self, index: usize, status: &StepStatus, marks_success: bool, absence_counts: bool) {
        let Some(step) = self.steps.get(index) else {
            return;
        };
        if step.output.shown == ShownOutput::Nothing || step.background || self.echoes.len() > MAX_ECHOES {
            return;
        }
        let Some(text) = printed_line(step) else {
            return;
        };
        // A line such as `---` is in the output of many programs.
        if !status.can_fail() || text.contains(['$', '*', '?', '~', '{']) || !text.contains(char::is_alphabetic) {
            return;
        }
        self.echoes.push(StatusEcho::Marker(EchoedMarker {
            text,
            status: status.clone(),
            marks_success,
            absence_counts: absence_counts && step.output.shown == ShownOutput::All,
        }));
    }

    /// The lines that were noted, without the markers that another step prints too.
    pub(super) fn distinct_echoes(&mut self) -> Vec<StatusEcho> {
        if self.echoes.is_empty() || self.echoes.len() > MAX_ECHOES {
            return Vec::new();
        }
        let printed: Vec<String> = self.steps.iter().filter_map(printed_line).collect();
        let mut echoes = std::mem::take(&mut self.echoes);
        echoes.retain(|echo| match echo {
            StatusEcho::Codes(_) => true,
            StatusEcho::Marker(marker) => printed.iter().filter(|line| **line == marker.text).count() == 1,
        });
        echoes
    }
}
