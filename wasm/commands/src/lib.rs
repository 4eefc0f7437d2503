//! The agentkit commands, in three layers: `cli` parses and prints, `services` do the work, and `platform` has effects.
//!
//! Every effect goes through one [`Host`]. Nothing here decides a rule, or knows which host it is on.

mod cli;
mod failure;
mod installation;
mod platform;
mod services;

pub use cli::commands::Part;
pub use platform::host::{self, Host};
