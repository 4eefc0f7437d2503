//! The documents of a verification: what is asked for, what was checked, and the Evidence.

pub mod artifact;
pub mod check;
pub mod contract;
pub mod evidence;
pub mod inputs;
pub mod outcome;
pub mod profile;
pub mod readiness;
pub mod reflection;
pub mod review;
pub mod review_budget;
#[cfg(test)]
pub(crate) mod samples;
pub mod scaffold;
pub mod skill;
pub mod tree_gate;
