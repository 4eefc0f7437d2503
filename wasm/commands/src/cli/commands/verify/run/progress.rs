//! What a run is doing, shown on stderr when that is a terminal.

use std::cell::RefCell;

use agentkit_core::base::terminal::{argv_line, printable};
use agentkit_core::protocol::check::CheckResult;
use agentkit_core::protocol::profile::Check;

use crate::cli::paint::{Paint, Style};
use crate::platform::host::STDERR;
use crate::platform::system::System;
use crate::services::verification::stages::Watcher;

pub struct ProgressLine<'a> {
    system: &'a System<'a>,
    started_ms: u64,
    pub failures: RefCell<Vec<FailedCheck>>,
}

pub struct FailedCheck {
    pub command: String,
    pub last_lines: String,
}

impl<'a> ProgressLine<'a> {
    pub fn new(system: &'a System<'a>) -> Self {
        Self {
            system,
            started_ms: system.host.monotonic_ms(),
            failures: RefCell::default(),
        }
    }

    pub fn step(&self, doing: &str, what: &str) {
        if self.system.host.is_terminal(STDERR) {
            let seconds = (self.system.host.monotonic_ms() - self.started_ms) / 1000;
            let line = format!("{:>3}:{:02}  {doing} {}", seconds / 60, seconds % 60, printable(what));
            let _ = self.system.print(
                STDERR,
                &(Paint::for_stream(self.system, STDERR).apply(Style::Faint, line) + "\n"),
            );
        }
    }
}

impl Watcher for ProgressLine<'_> {
    fn started(&self, check: &Check) {
        self.step("checking", &argv_line(&check.argv));
    }

    fn ended(&self, result: &CheckResult, last_lines: String) {
        if !result.passed {
            self.failures.borrow_mut().push(FailedCheck {
                command: argv_line(&result.argv),
                last_lines,
            });
        }
    }
}
