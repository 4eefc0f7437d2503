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
mod reflections;
mod store;
mod system;

pub use host::Host;

/// Runs the command line `words`, which lacks the program's name, and returns its exit code.
pub async fn run(host: &dyn Host, words: &[String]) -> u8 {
    let system = system::System::new(host);
    cli::dispatch(&commands::AGENTKIT, &system, words).await.deliver(&system)
}
