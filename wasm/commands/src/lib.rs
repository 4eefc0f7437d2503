//! The agentkit commands, in three layers: `cli` parses and prints, `services` do the work, and `platform` has effects.
//!
//! Every effect goes through one [`Host`]. Nothing here decides a rule, or knows which host it is on.

mod cli;
mod failure;
mod installation;
mod platform;
mod services;

pub use platform::host::{self, Host};
use platform::system::System;

/// Runs the command line `words`, which lacks the program's name, and returns its exit code.
pub async fn run(host: &dyn Host, words: &[String]) -> u8 {
    installation::identify(host);
    let system = System::new(host);
    let reply = cli::dispatch(&cli::commands::AGENTKIT, &system, words).await;
    reply.deliver(&system)
}
