//! The one way to start a program that is not agentkit's own helper, such as a check or a reviewer.

use super::{Child, System};
use crate::failure::Result;
use crate::platform::host::Program;

/// Why a program is started, which tells whose code it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchPurpose {
    /// A check, which runs the commit's code.
    Check,
    /// A set-up command, which runs the commit's code and may download what the checks need.
    SetUp,
    /// A question to the Python that a check would use, which the commit may have supplied.
    PythonProbe,
    /// An agent CLI that reviews or selects, or a question to one about its settings.
    Agent,
    /// The command of a handoff's action, which the user has authorized.
    Action,
    /// The user's own browser.
    Browser,
}

impl System<'_> {
    /// Starts `program` in a process group of its own.
    ///
    /// Nothing outside `platform` can start a child in another way, so a rule for what a child may reach belongs here.
    /// At present no purpose is confined: each child has the rights of the user.
    pub fn launch(&self, purpose: LaunchPurpose, program: &Program) -> Result<Child<'_>> {
        match purpose {
            LaunchPurpose::Check
            | LaunchPurpose::SetUp
            | LaunchPurpose::PythonProbe
            | LaunchPurpose::Agent
            | LaunchPurpose::Action
            | LaunchPurpose::Browser => self.spawn(program),
        }
    }
}
