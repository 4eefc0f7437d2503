//! What a report and a proof say of the sandbox: what was enforced, and never only what was asked for.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::field::word;

/// How the commands of a run were confined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct SandboxRecord {
    pub engine: EngineName,
    /// Whether the checks could reach the network. Set-up and the reviewer always can.
    pub network: Network,
    /// What this engine could not enforce on that machine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unenforced: Vec<SandboxGap>,
}

crate::words! {
    /// What confined the commands.
    #[derive(Default)]
    pub enum EngineName {
        Bubblewrap,
        Landlock,
        Seatbelt,
        #[default]
        None,
    }

    /// Whether a command can reach more than its own loopback.
    #[derive(Default)]
    pub enum Network {
        #[default]
        Allowed,
        Denied,
    }

    /// A rule of the sandbox that an engine cannot enforce.
    pub enum SandboxGap { FileModes, Signals, Sockets, Survivors, Loopback, Reviewer }
}

impl SandboxGap {
    /// What a command could do all the same.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::FileModes => "commands could change the modes and times of files outside",
            Self::Signals => "commands could signal other processes",
            Self::Sockets => "commands could connect to Unix sockets outside, such as ssh-agent's",
            Self::Survivors => "a process that left its group could outlive its step",
            Self::Loopback => "checks with no network could still use the services on the machine's loopback",
            Self::Reviewer => "the reviewer ran only in its own sandbox, which was told to hide no more than the key",
        }
    }
}

impl SandboxRecord {
    /// Whether any engine was in use.
    pub fn is_confined(&self) -> bool {
        self.engine != EngineName::None
    }

    /// Records one more thing that was not enforced.
    pub fn add_gap(&mut self, gap: SandboxGap) {
        if !self.unenforced.contains(&gap) {
            self.unenforced.push(gap);
        }
    }
}

impl fmt::Display for SandboxRecord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_confined() {
            return formatter.write_str("none, so the commit's code had all the user's rights");
        }
        write!(formatter, "{}, network {}", word(&self.engine), word(&self.network))
    }
}
