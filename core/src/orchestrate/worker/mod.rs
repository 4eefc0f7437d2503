//! What is settled before a worker is dispatched: what it may do, what its host offers, and which model it gets.
//!
//! A *host* here is the agent product that runs the workers.

pub mod cache;
pub mod descriptor;
mod names;
pub mod policy;
pub mod preflight;
pub mod routing;

pub use names::{Binding, Capability, FactName, HostName, ProfileName};

/// How far ahead of this machine's clock another's may be.
const CLOCK_SKEW_MS: i64 = 5 * 60 * 1000;

const HOUR_MS: i64 = 60 * 60 * 1000;
