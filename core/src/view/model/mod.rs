//! The types that cross to the page. The page only lays them out, so each verdict, colour and word is chosen here.
//!
//! `npm/viewer/generated/models.ts` is generated from them, and the page uses their names.

/// Gives each of the types the derives that it needs to cross to the page.
macro_rules! models {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )+};
}

mod ledger;
mod parts;
mod trace;
mod verification;

pub use ledger::{AttachmentView, AttemptView, EdgeStyle, EdgeView, LedgerView, NodeView, Table};
pub use parts::{Badge, Fact, Tone, VerdictBasis, in_words};
pub use trace::{CallFilter, CallKind, CallRow, ClaimView, FileView, Mark, StateView, TraceView};
pub use verification::{
    AuditView, CheckView, DiffLine, FileDiff, FindingView, Note, RequirementView, VerificationView,
};

use crate::base::terminal::printable;

models! {
    /// One input, checked.
    pub struct View {
        /// What it is, such as `Proof`.
        pub kind: &'static str,
        pub verdict: Badge,
        /// What the work was for.
        pub subject: String,
        /// Why it cannot be relied on, such as what was altered.
        pub alarms: Vec<String>,
        pub facts: Vec<Fact>,
        pub grounds: Vec<VerdictBasis>,
        /// Whether a signers file would have a say.
        pub takes_signers: bool,
        /// Null if nothing in it can be believed.
        pub body: Option<Body>,
    }

    /// What a view shows below its verdict.
    #[serde(tag = "type")]
    pub enum Body {
        Verification(Box<VerificationView>),
        Trace(TraceView),
        Ledger(LedgerView),
    }
}

impl View {
    /// A view with nothing but its verdict.
    pub(super) fn new(kind: &'static str, verdict: Badge) -> Self {
        Self {
            kind,
            verdict,
            subject: String::new(),
            alarms: Vec::new(),
            facts: Vec::new(),
            grounds: Vec::new(),
            takes_signers: false,
            body: None,
        }
    }

    /// The view of an input that is not what was recorded, for these reasons.
    pub(super) fn altered(kind: &'static str, reasons: &[String]) -> Self {
        let mut view = Self::new(kind, Badge::new(Tone::Bad, "altered", "Altered: do not trust it"));
        view.alarms = reasons.iter().map(|reason| printable(reason)).collect();
        view
    }
}
