//! What every view is made of. The page only lays these out, so each verdict, colour and word is chosen here.

use serde::Serialize;

use super::ledger::LedgerView;
use super::trace::TraceView;
use super::verification::VerificationView;
use crate::base::field::word;
use crate::base::terminal::printable;

/// Defines types that cross to the page. `npm/viewer/generated/models.ts` is generated from them.
macro_rules! models {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )+};
}
pub(super) use models;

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

    #[serde(tag = "type")]
    pub enum Body {
        Verification(Box<VerificationView>),
        Trace(TraceView),
        Ledger(LedgerView),
    }

    pub struct Badge {
        pub tone: Tone,
        /// As the commands' JSON spells it.
        pub code: String,
        pub label: String,
    }

    /// From best to worst.
    #[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Tone { Good, Plain, Busy, Doubt, Bad }

    pub struct Fact {
        pub label: &'static str,
        pub value: String,
        /// The first characters of an id, which stand for it.
        pub short: Option<String>,
    }

    /// One thing that the verdict rests on.
    pub struct VerdictBasis {
        pub topic: &'static str,
        pub badge: Badge,
        pub detail: String,
    }
}

impl View {
    pub(super) fn new(kind: &'static str, verdict: Badge) -> Self {
        let (subject, alarms, facts, grounds) = Default::default();
        Self {
            kind,
            verdict,
            subject,
            alarms,
            facts,
            grounds,
            takes_signers: false,
            body: None,
        }
    }

    pub(super) fn altered(kind: &'static str, alarms: Vec<String>) -> Self {
        let alarms = alarms.iter().map(|alarm| printable(alarm)).collect();
        Self {
            alarms,
            ..Self::new(kind, Tone::Bad.badge(&"altered", "Altered: do not trust it"))
        }
    }
}

impl Tone {
    pub(super) fn badge(self, code: &impl Serialize, label: impl Into<String>) -> Badge {
        Badge {
            tone: self,
            code: word(code),
            label: label.into(),
        }
    }

    /// A badge whose code, in words, is its label.
    pub(super) fn named(self, code: &impl Serialize) -> Badge {
        self.badge(code, in_words(code))
    }
}

impl Badge {
    pub(super) fn on(self, topic: &'static str, detail: impl Into<String>) -> VerdictBasis {
        VerdictBasis {
            topic,
            badge: self,
            detail: detail.into(),
        }
    }
}

impl Fact {
    pub(super) fn text(label: &'static str, value: impl ToString) -> Self {
        Self {
            label,
            value: value.to_string(),
            short: None,
        }
    }

    pub(super) fn id(label: &'static str, value: impl ToString) -> Self {
        let value = value.to_string();
        Self {
            label,
            short: Some(value.trim_start_matches("sha256:").chars().take(12).collect()),
            value,
        }
    }

    pub(super) fn time(label: &'static str, time: &str) -> Self {
        let minute = time.get(..16).filter(|_| time.ends_with('Z'));
        Self::text(
            label,
            minute.map_or_else(|| time.to_owned(), |minute| minute.replace('T', " ") + " UTC"),
        )
    }
}

/// `awaiting_verification` as `Awaiting verification`.
pub(super) fn in_words(code: &impl Serialize) -> String {
    let mut words = word(code).replace('_', " ");
    words.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    words
}
