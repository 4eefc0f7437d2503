//! The program, and the parts of it that can be linked alone.
//!
//! Node reads and copies a whole module at each start, so each tool that agents call often has a small one.

use super::{AGENTKIT, contract, ledger, loops, orchestrate, trace, verify};
use crate::Host;
use crate::cli::{self, Group, Member};
use crate::platform::system::System;

/// For a line that it [holds](Self::holds), a part does just what the whole does.
#[derive(Clone, Copy)]
pub struct Part {
    root: &'static Group,
    is_whole: bool,
}

macro_rules! only {
    ($tool:expr) => {
        Part {
            root: &Group {
                members: &[Member::Group(&$tool)],
                ..AGENTKIT
            },
            is_whole: false,
        }
    };
}

/// `verify` without its first three commands, which need nearly all of the core.
const VERIFY_STEPS: Group = Group {
    members: &verify::VERIFY.last::<{ verify::VERIFY.members.len() - 3 }>(),
    ..verify::VERIFY
};

impl Part {
    pub const WHOLE: Self = Self {
        root: &AGENTKIT,
        is_whole: true,
    };
    pub const CONTRACT: Self = only!(contract::CONTRACT);
    pub const LEDGER: Self = only!(ledger::EVERYDAY);
    pub const LOOP: Self = only!(loops::LOOPS);
    pub const ORCHESTRATE: Self = only!(orchestrate::ORCHESTRATE);
    pub const TRACE: Self = only!(trace::TRACE);
    pub const VERIFY: Self = only!(VERIFY_STEPS);

    /// Lists of commands, and guesses at a misspelt one, are left to the whole.
    pub fn holds(self, words: &[String]) -> bool {
        self.is_whole || self.root.leads_to_command(words)
    }

    /// Runs the command line `words`, which lacks the program's name, and returns its exit code.
    pub async fn run(self, host: &dyn Host, words: &[String]) -> u8 {
        let system = System::new(host);
        cli::dispatch(self.root, &system, words).await.deliver(&system)
    }
}
