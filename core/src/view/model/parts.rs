//! The small parts that every view is made of.

use serde::Serialize;

use crate::base::field::word;

/// How many characters of an id stand for it.
const SHORT_ID_CHARACTERS: usize = 12;

models! {
    /// A verdict or a state, as a coloured label.
    pub struct Badge {
        pub tone: Tone,
        /// As the commands' JSON spells it.
        pub code: String,
        pub label: String,
    }

    /// The colour of a badge.
    #[derive(Copy, PartialEq, Eq)]
    pub enum Tone { Good, Plain, Busy, Doubt, Bad }

    /// A labelled value, such as a commit's id.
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

impl Badge {
    /// A badge whose `code` is a string, or a variant as JSON spells it.
    pub fn new(tone: Tone, code: impl Serialize, label: impl Into<String>) -> Self {
        Self {
            tone,
            code: word(&code),
            label: label.into(),
        }
    }

    /// A badge whose label is its code in words.
    pub fn from_code(tone: Tone, code: impl Serialize) -> Self {
        Self::new(tone, &code, in_words(&code))
    }
}

impl Fact {
    /// A value that is shown as it is.
    pub fn text(label: &'static str, value: impl ToString) -> Self {
        Self {
            label,
            value: value.to_string(),
            short: None,
        }
    }

    /// An id or a digest, which is shown shortened.
    pub fn id(label: &'static str, value: impl ToString) -> Self {
        let value = value.to_string();
        let short = value
            .trim_start_matches("sha256:")
            .chars()
            .take(SHORT_ID_CHARACTERS)
            .collect();
        Self {
            label,
            value,
            short: Some(short),
        }
    }

    /// A timestamp, which is shown to the minute if it is in UTC.
    pub fn time(label: &'static str, time: &str) -> Self {
        match time.get(.."YYYY-MM-DDThh:mm".len()) {
            Some(minute) if time.ends_with('Z') => Self::text(label, minute.replace('T', " ") + " UTC"),
            _ => Self::text(label, time),
        }
    }
}

impl VerdictBasis {
    /// What was found on a topic, as a badge and as a sentence.
    pub fn new(topic: &'static str, badge: Badge, detail: impl Into<String>) -> Self {
        Self {
            topic,
            badge,
            detail: detail.into(),
        }
    }

    /// The basis that nothing was altered. `detail` says what was recomputed.
    pub fn intact(detail: impl Into<String>) -> Self {
        Self::new("Integrity", Badge::from_code(Tone::Good, "intact"), detail)
    }
}

/// A code as the start of a sentence: `awaiting_verification` as `Awaiting verification`.
pub fn in_words(code: impl Serialize) -> String {
    let mut words = word(&code).replace('_', " ");
    if let Some(first_letter) = words.get_mut(..1) {
        first_letter.make_ascii_uppercase();
    }
    words
}
