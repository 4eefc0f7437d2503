//! Files, child processes, Git and stored state, all reached through the host.

pub mod git;
pub mod host;
pub mod store;
pub mod system;
