//! One verification of one commit, from its checkout to its proof.

pub mod change;
pub mod check_hook;
pub mod check_report;
pub mod checkout;
pub mod commands;
pub mod config;
pub mod detect;
pub mod experiments;
pub mod files;
pub mod ignored;
pub mod mutation;
mod paths;
pub mod proof;
pub mod report;
pub mod resume;
pub mod review;
pub mod run;
pub mod sandbox;
pub mod source;
