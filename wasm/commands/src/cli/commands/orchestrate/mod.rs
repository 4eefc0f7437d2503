//! The tools of `agentkit orchestrate` that need no ledger.

mod budget;
mod preflight;
mod reflection;

pub use budget::REVIEW_BUDGET;
pub use preflight::PREFLIGHT;
pub use reflection::REFLECTIONS;
