//! What a run is doing, shown on stderr when that is a terminal.

use agentkit_core::base::terminal::{argv_line, printable};

use crate::cli::paint::{Paint, Style};
use crate::platform::host::STDERR;
use crate::platform::system::System;
use crate::services::proving::{ProvingProgress, ProvingStep};

/// Prints one line for each step, with the time since the command began.
pub struct ProgressLines<'a> {
    system: &'a System<'a>,
    started_ms: u64,
}

impl<'a> ProgressLines<'a> {
    /// Starts the clock.
    pub fn new(system: &'a System<'a>) -> Self {
        let started_ms = system.host.monotonic_ms();
        Self { system, started_ms }
    }
}

impl ProvingProgress for ProgressLines<'_> {
    fn starting(&self, step: ProvingStep<'_>) {
        if !self.system.host.is_terminal(STDERR) {
            return;
        }
        let seconds = (self.system.host.monotonic_ms() - self.started_ms) / 1000;
        let line = format!(
            "{:>3}:{:02}  {}",
            seconds / 60,
            seconds % 60,
            printable(&describe(step))
        );
        let line = Paint::for_stream(self.system, STDERR).apply(Style::Faint, line) + "\n";
        // A terminal that has gone away is no reason to stop the run.
        let _ = self.system.print(STDERR, &line);
    }
}

fn describe(step: ProvingStep<'_>) -> String {
    match step {
        ProvingStep::CheckOut(commit) => format!("checking out {commit}"),
        ProvingStep::SetUp(argv) => format!("setting up: {}", argv_line(argv)),
        ProvingStep::CheckOutBase(base) => format!("checking out the base {base}"),
        ProvingStep::CheckBase(argv) => format!("checking the base: {}", argv_line(argv)),
        ProvingStep::Check(argv) => format!("checking {}", argv_line(argv)),
        ProvingStep::Review(reviewer) => format!("reviewing with {reviewer}"),
    }
}
