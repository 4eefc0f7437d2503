//! Judging a finished run against what was agreed before it.
//!
//! There are four checks: [`reads`], [`review`], [`native`] and [`execution`]. Each watches a trace as it is read,
//! and then lists its [`TraceFailure`]s. A run passes only if there is none.

pub mod execution;
mod execution_report;
mod failure;
mod forbidden;
pub mod inventory;
pub mod native;
mod policy;
mod read_coverage;
mod read_scope;
mod readback;
pub mod reads;
mod report_block;
pub mod review;
mod run;
mod trace_health;

pub use execution_report::ExecutionReport;
pub use failure::TraceFailure;
pub use policy::ExecutionPolicy;
pub use read_coverage::ReadCoverage;
pub use read_scope::ReadScope;
pub use report_block::{NATIVE_MARKER, ReportBlock};
pub use run::TracedRun;
pub use trace_health::refuse_damage;

#[cfg(test)]
mod tests;
