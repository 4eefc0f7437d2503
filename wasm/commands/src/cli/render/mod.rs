//! The printed forms that several tools share.

pub mod ledger;
pub mod proofs;
pub mod traces;
pub mod verification;
