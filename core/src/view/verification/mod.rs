//! The view of a verification, from a proof, a run's folder or a bare Evidence Package, and how far it can be trusted.

mod change;
mod details;
mod evidence;
mod grounds;
mod parts;
mod proof;
mod run;

pub use evidence::{evidence_file_view, evidence_view};
pub use proof::open_proof;
pub use run::run_view;
