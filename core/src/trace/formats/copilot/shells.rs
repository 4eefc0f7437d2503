//! Copilot CLI's commands. The last line of a result says how its shell stands, and each poll repeats all the output.

use std::collections::BTreeMap;

use crate::trace::ResultText;
use crate::trace::formats::text::{between, leading_number, split_last_line};
use crate::trace::recorder::{CallOutcome, Recorder};

/// The commands whose output is still to come, by the id of their shell.
#[derive(Default)]
pub struct Shells(BTreeMap<String, usize>);

/// Whether `tool` polls or stops a shell, or writes to one.
pub fn attends_to_a_shell(tool: &str) -> bool {
    tool.ends_with("_bash") || tool.ends_with("_powershell")
}

impl Shells {
    /// Records the result of the command `call`.
    pub fn read_result(&mut self, call: usize, text: &str, recorder: &mut Recorder<'_>) {
        let report = ShellReport::parse(text);
        if report.outcome == CallOutcome::Running {
            self.0.insert(report.shell.to_owned(), call);
            recorder.add_result(call, report.outcome, &ResultText::default());
        } else {
            report.record(call, recorder);
        }
    }

    /// Records what the result of a poll or a stop tells of an earlier command.
    pub fn read_poll(&mut self, text: &str, recorder: &mut Recorder<'_>) {
        let report = ShellReport::parse(text);
        if report.outcome != CallOutcome::Running
            && let Some(call) = self.0.remove(report.shell)
        {
            report.record(call, recorder);
        }
    }

    /// Records the news that the command in that shell has exited.
    pub fn read_notification(&self, shell: &str, exit_code: Option<i32>, recorder: &mut Recorder<'_>) {
        if let Some(&call) = self.0.get(shell)
            && let Some(code) = exit_code
        {
            recorder.set_outcome(call, CallOutcome::Exited(code));
        }
    }
}

/// The text of a result, taken apart.
struct ShellReport<'a> {
    /// The id of the shell, which is empty if the text names none.
    shell: &'a str,
    outcome: CallOutcome,
    output: &'a str,
}

impl<'a> ShellReport<'a> {
    fn parse(text: &'a str) -> Self {
        let (output, last_line) = split_last_line(text);
        let Some(status) = between(last_line, "<", ">").filter(|_| last_line.starts_with('<')) else {
            return Self {
                shell: "",
                outcome: CallOutcome::Unconfirmed,
                output: text,
            };
        };

        let outcome = if let Some((_, code)) = status.split_once(" with exit code ") {
            CallOutcome::from_exit_code(leading_number(code))
        } else if status.contains("is still running") || status.starts_with("command started in") {
            CallOutcome::Running
        } else {
            CallOutcome::Unconfirmed
        };
        let (_, after_label) = status.split_once("d: ").unwrap_or_default();
        Self {
            shell: after_label.split(' ').next().unwrap_or_default(),
            outcome,
            output,
        }
    }

    fn record(&self, call: usize, recorder: &mut Recorder<'_>) {
        let Some(notice) = self.output.strip_prefix("Output too large to read at once") else {
            recorder.add_result(call, self.outcome, &ResultText::plain(self.output));
            return;
        };
        if let Some(call) = recorder.call_mut(call) {
            call.output_file = between(notice, "Saved to: ", "\n").map(str::to_owned);
        }
        recorder.add_result(call, self.outcome, &ResultText::partial(self.output));
    }
}
