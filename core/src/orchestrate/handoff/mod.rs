//! Handoffs: one fresh, read-only agent session on some documents, judged by its trace before anything follows from it.
//!
//! A [`HandoffReview`] has documents reviewed, and a [`Correction`] delivers a person's correction of the answer. An
//! action or a new selection needs a [`PendingAuthorization`] to be granted, and then a [`Preflight`] to pass.
//!
//! Nothing here retries, widens a scope or stands in for a person's approval.

mod answer;
mod authorization;
mod correction;
mod preflight;
mod problem;
pub mod records;
mod registration;
mod report;
mod review;
mod round;
mod selection;
mod session;
mod task;

pub use authorization::{Authorized, PendingAuthorization};
pub use correction::{Correction, RoundRecords};
pub use preflight::{ClearedAction, Preflight, PreflightOutcome};
pub use problem::{HandoffProblem, HandoffProblemCode};
pub use registration::{SelectionReadback, SelectionRegistration};
pub use report::{HandoffKind, HandoffReport, HandoffStatus};
pub use review::{HandoffReview, RoundOutcome};
pub use round::{HandoffCitation, HandoffFinding, HandoffRound};
pub use selection::{DocumentMention, SelectedDocument, SelectionPreview};
pub use session::{HandoffBrief, HandoffSession};
pub use task::{DocumentPath, FrozenTask, HandoffAction, HandoffTask, SelectionTask};

#[cfg(test)]
mod tests;
