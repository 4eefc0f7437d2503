//! Whether a call counts as a write.

use super::{Call, CallAction};
use crate::shell::{Script, ShellStep};

/// What a judge takes on trust. Any other call that could change something counts as a write.
#[derive(Clone, Copy, Debug)]
pub struct WriteRules<'a> {
    pub commands: TrustedCommands,
    /// Whether starting a sub-agent is harmless when its own calls are in the trace, to be judged like any other.
    pub trusts_followed_subagents: bool,
    /// The tools that the caller vouches for. A tool that is known to write files, or to run commands, cannot be one.
    pub read_only_tools: &'a [String],
}

/// Which shell commands do not count as writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrustedCommands {
    /// Every command counts as a write.
    None,
    /// Those that only read, and spell out each file. A pattern, a variable or git could hide which file is shown.
    ReadsOfNamedFiles,
    /// All that only read.
    Reads,
}

impl WriteRules<'_> {
    /// Whether the call wrote something, or may have been meant to.
    pub fn is_write(&self, call: &Call) -> bool {
        match &call.action {
            CallAction::Write { .. } => true,
            CallAction::Shell { command } => !self.commands.include(command),
            CallAction::Delegate { followed: true } if self.trusts_followed_subagents => false,
            CallAction::Skill { .. } | CallAction::Delegate { .. } | CallAction::Other { .. } => {
                !self.read_only_tools.contains(&call.tool)
            }
            CallAction::Read { .. }
            | CallAction::Search { .. }
            | CallAction::Report { .. }
            | CallAction::Harmless { .. } => false,
        }
    }
}

impl TrustedCommands {
    fn include(self, command: &str) -> bool {
        if self == Self::None {
            return false;
        }
        let script = Script::parse(command);
        script.is_read_only() && (self == Self::Reads || names_its_files(&script))
    }
}

fn names_its_files(script: &Script) -> bool {
    let spells_out_paths = script.reads().all(|read| read.path.path().is_some());
    spells_out_paths && !script.steps.iter().any(ShellStep::may_show_text_through_git)
}
