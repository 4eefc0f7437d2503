//! Every rule of agentkit, as functions from values to values.
//!
//! Nothing here reads a file, a clock, randomness or the environment, and nothing knows a flag or an exit code.

pub mod artifact;
pub mod audit;
pub mod change;
pub mod check;
pub mod checkout;
pub mod config;
pub mod contract;
pub mod digest;
pub mod evidence;
pub mod field;
pub mod folder;
pub mod handoff;
pub mod id;
pub mod inputs;
pub mod invalid;
pub mod journal;
pub mod json;
pub mod launch;
pub mod ledger;
pub mod limit;
pub mod loops;
pub mod order;
pub mod outcome;
pub mod path;
pub mod profile;
pub mod proof;
pub mod redact;
pub mod reflection;
pub mod review;
pub mod run;
pub mod scaffold;
pub mod setup;
pub mod shell;
pub mod skill;
pub mod terminal;
pub mod time;
pub mod trace;
pub mod view;
pub mod worker;
