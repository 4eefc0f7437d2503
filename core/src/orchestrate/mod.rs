//! Work that takes several agents or several rounds.

pub mod handoff;
pub mod ledger;
pub mod loops;
pub mod worker;
