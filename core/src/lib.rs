//! Every rule of agentkit, as functions from values to values.
//!
//! Nothing here reads a file, a clock, randomness or the environment, and nothing knows a flag or an exit code.

pub mod contract;
pub mod digest;
pub mod field;
pub mod id;
pub mod invalid;
pub mod json;
pub mod path;
pub mod redact;
pub mod shell;
pub mod skill;
pub mod terminal;
pub mod time;
pub mod trace;
