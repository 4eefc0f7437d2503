//! The review of a run: the bundle that a reviewer is given, and the gates that its trace must pass.

mod bundle;
mod extended;
mod gates;
mod reading;

pub use bundle::{Bundle, Instructions, ReviewDispatch, ReviewInput, is_a_bundle};
pub use gates::{CitedQuote, ExaminedReview, GateResult, Gates, ReviewContext, ReviewProblem, ReviewTexts};
pub use reading::{ExemptFile, Exemption, UnreadLines};
