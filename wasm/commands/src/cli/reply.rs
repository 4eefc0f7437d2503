//! What a command prints, and its exit code.

use agentkit_core::base::json;
use serde::Serialize;

use crate::platform::host::{STDERR, STDOUT};
use crate::platform::system::System;

/// The rendered answer of a command.
#[derive(Default)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit: u8,
}

impl Reply {
    pub fn text(stdout: String) -> Self {
        Self {
            stdout,
            ..Self::default()
        }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::text(json::pretty(value))
    }

    /// One line on stderr, and nothing on stdout.
    pub fn error(line: &str, exit: u8) -> Self {
        Self {
            stdout: String::new(),
            stderr: format!("{line}\n"),
            exit,
        }
    }

    /// The answer for a tool of the protocol that this installation lacks.
    pub fn not_built(tool: &str) -> Self {
        let advice = "`agentkit docs orchestrate isolation-fallback` shows how to do without";
        Self::error(&format!("error: `agentkit {tool}` is not built yet; {advice}"), 127)
    }

    /// Sets the exit code, unless the command `succeeded`.
    pub fn exit_unless(mut self, succeeded: bool, exit: u8) -> Self {
        if !succeeded {
            self.exit = exit;
        }
        self
    }

    /// Prints the reply, and returns its exit code.
    pub fn deliver(mut self, system: &System<'_>) -> u8 {
        if let Err(failure) = system.print(STDOUT, &self.stdout) {
            self.stderr += &format!("error: {failure}\n");
            self.exit = 3;
        }
        // If stderr fails too, there is nobody left to tell.
        let _ = system.print(STDERR, &self.stderr);
        self.exit
    }
}
