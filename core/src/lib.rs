//! Every rule of agentkit, as functions from values to values.
//!
//! Nothing here reads a file, a clock, randomness or the environment, and nothing knows a flag or an exit code.

pub mod agents;
pub mod audit;
pub mod base;
pub mod languages;
pub mod log;
pub mod orchestrate;
pub mod protocol;
pub mod runners;
pub mod scope;
pub mod shell;
pub mod trace;
pub mod verify;
pub mod view;
