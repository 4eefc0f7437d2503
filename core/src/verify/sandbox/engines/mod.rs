//! The engines. Each turns a policy and a command into the words of another command, which enforces it.

mod bubblewrap;
mod landlock;
mod seatbelt;

pub use seatbelt::SEATBELT_PROGRAM;
use serde::{Deserialize, Serialize};

use super::policy::Policy;
use super::record::{EngineName, SandboxGap};
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// An engine, with what it can do on one machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Bubblewrap {
        program: AbsPath,
        has_overlays: bool,
    },
    /// `version` is that of the kernel's interface.
    Landlock {
        version: u32,
    },
    Seatbelt,
}

impl Engine {
    /// Before this version, Landlock cannot keep a command from emptying a file.
    pub const OLDEST_LANDLOCK: u32 = 3;

    pub fn name(&self) -> EngineName {
        match self {
            Self::Bubblewrap { .. } => EngineName::Bubblewrap,
            Self::Landlock { .. } => EngineName::Landlock,
            Self::Seatbelt => EngineName::Seatbelt,
        }
    }

    /// What it cannot enforce.
    pub fn gaps(&self) -> Vec<SandboxGap> {
        match self {
            Self::Bubblewrap { .. } => Vec::new(),
            Self::Landlock { version } => landlock::gaps(*version),
            Self::Seatbelt => seatbelt::GAPS.to_vec(),
        }
    }

    /// A command that succeeds in it if a command there can set up a sandbox of its own, as Codex does.
    ///
    /// `None` if none ever can: Landlock forbids mounts, and Seatbelt a second profile.
    pub fn nesting_trial(&self) -> Option<Vec<String>> {
        match self {
            Self::Bubblewrap { program, .. } => Some(bubblewrap::nesting_trial(program)),
            Self::Landlock { .. } | Self::Seatbelt => None,
        }
    }

    /// The arguments with which the engine's program runs `words` in `folder`, under `policy`.
    ///
    /// Seatbelt's program has no option for the folder, and must be started there.
    pub fn arguments(&self, files: &dyn MachineFiles, policy: &Policy, folder: &str, words: &[String]) -> Vec<String> {
        let mut arguments = match self {
            Self::Bubblewrap { .. } => bubblewrap::options(files, policy, folder),
            Self::Landlock { .. } => landlock::options(files, policy, folder),
            Self::Seatbelt => seatbelt::options(policy),
        };
        arguments.push("--".to_owned());
        arguments.extend_from_slice(words);
        arguments
    }

    /// What the engine's program said, if `output` is nothing but its complaint that it could not start the command.
    pub fn complaint_in<'a>(&self, output: &'a str) -> Option<&'a str> {
        let start = match self {
            Self::Bubblewrap { .. } => "bwrap: ",
            Self::Landlock { .. } => "agentkit-landlock: ",
            Self::Seatbelt => "sandbox-exec: ",
        };
        let line = output.trim();
        (line.starts_with(start) && !line.contains('\n')).then_some(line)
    }

    /// Whether it can put one folder in the place of another.
    pub(super) fn has_mounts(&self) -> bool {
        matches!(self, Self::Bubblewrap { .. })
    }

    /// Whether it can keep the changes to a folder apart from it.
    pub fn has_overlays(&self) -> bool {
        matches!(self, Self::Bubblewrap { has_overlays: true, .. })
    }
}
