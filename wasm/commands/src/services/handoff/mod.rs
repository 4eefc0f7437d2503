//! Hands documents to a fresh read-only agent, keeps the records of that session, and takes the step that may follow.
//!
//! Files are named as the user named them, and `-` is stdin.

mod act;
mod attempt;
mod correct;
mod job;
mod reselect;
mod review;
mod session;

pub use act::act;
pub use correct::{CorrectRequest, correct};
pub use job::{HandoffOutcome, HandoffRequest};
pub use reselect::reselect;
pub use review::review;
pub use session::HandoffAgent;
