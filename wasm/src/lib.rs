//! The agentkit commands: parse, gather, ask the core, store, print.
//!
//! Every effect goes through one [`Host`]. Nothing here decides a rule, or knows which host it is on.

mod agent;
mod checkout;
mod checks;
mod cli;
mod commands;
mod failure;
mod git;
pub mod host;
mod installation;
mod output;
mod reflections;
mod store;
mod system;

pub use commands::Part;
pub use host::Host;
