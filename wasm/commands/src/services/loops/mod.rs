//! A loop: bounded rounds of implementing and verifying one goal, kept in a state root.

pub mod audit;
pub mod control;
pub mod iterate;
pub mod root;
pub mod session;
pub mod start;
