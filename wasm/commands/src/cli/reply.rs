//! What a command prints, and its exit code.

use agentkit_core::base::json;
use serde::Serialize;

use crate::platform::host::{STDERR, STDOUT};
use crate::platform::system::System;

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

    pub fn error(line: &str, exit: u8) -> Self {
        Self {
            stdout: String::new(),
            stderr: format!("{line}\n"),
            exit,
        }
    }

    /// With this exit code unless `succeeded`.
    pub fn exit_unless(self, succeeded: bool, exit: u8) -> Self {
        if succeeded { self } else { Self { exit, ..self } }
    }

    pub fn deliver(self, system: &System<'_>) -> u8 {
        let printed = system.print(STDOUT, &self.stdout);
        let complaint = printed
            .as_ref()
            .err()
            .map(|failure| format!("error: {}\n", failure.to_string()));
        // If stderr fails too, there is nobody left to tell.
        let _ = system.print(STDERR, &(self.stderr + &complaint.unwrap_or_default()));
        if printed.is_ok() { self.exit } else { 3 }
    }
}
