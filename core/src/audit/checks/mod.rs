//! How the tests, the build, the type check and the lint stand, and what that shows of a claim.
//!
//! A claim is judged by the runs that it is about, and not by the last one:
//!
//! 1. `scope` says what a run took in, and `reach` whether one run took in what another did.
//! 2. `record` follows the runs of one kind, and keeps the passes and the failures that nothing has cleared.
//! 3. `target` picks those that a claim is about, and `naming` reads the claim's words for it.
//! 4. `judge` gives the verdict. `failures` weighs what failed; `counts`, `edits` and `extent` weigh what passed.
//!
//! `state` reports the same record whatever the answer says.

mod counts;
mod edits;
mod extent;
mod failures;
mod judge;
mod naming;
mod options;
mod reach;
mod record;
mod scope;
mod state;
mod target;
mod words;

pub use edits::{can_change_a_check, is_edited_after, is_prose};
pub use judge::{is_about_ci, judge};
pub use reach::Reach;
pub use record::CheckRecords;
pub use scope::RunScope;
pub use state::{state, unmentioned_failure};
pub use target::ClaimedRuns;
