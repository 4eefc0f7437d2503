//! The files around workers that no ledger holds: the host cache, the user's model policy, and reflections.
//!
//! A *host* here is the agent product that runs the workers.

pub mod cache;
pub mod config;
pub mod model_policy;
pub mod reflections;
