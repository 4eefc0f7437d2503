//! Putting the skills and the stop hook among an agent's files, and taking them out again.

mod agent;
mod hook;
mod skill;

pub use agent::{AgentFolder, InstallScope};
pub use hook::Hook;
pub use skill::SkillFile;

/// What is to become of one file.
#[derive(Debug, PartialEq, Eq)]
pub enum Edit {
    /// It is as it should be.
    None,
    Write(String),
    /// Nothing of the user's is left in it.
    Delete,
    /// The user has made our part their own.
    Keep,
}
