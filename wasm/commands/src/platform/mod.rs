//! Files, child processes, Git and stored state, all reached through the host.

pub mod git;
pub mod store;
pub mod system;

pub use agentkit_host as host;
