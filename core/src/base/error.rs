//! The core's one error: input that breaks a rule.

use std::fmt;

/// A broken rule: its kind, a message that names the field or id at fault, and perhaps the next step.
///
/// It prints as `message; hint`. A caller that knows a better next step, such as a flag, replaces the hint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    kind: InvalidKind,
    message: String,
    hint: Option<String>,
}

/// Which rule was broken, where a caller has reason to tell it from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InvalidKind {
    /// The input is larger, or nested deeper, than a stated limit.
    OverLimit,
    /// Any other rule.
    Other,
}

impl Invalid {
    /// An error of no particular kind, with no hint.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            kind: InvalidKind::Other,
            message: message.to_string(),
            hint: None,
        }
    }

    /// One error that lists all of `problems`.
    pub fn all(problems: Vec<Self>) -> Self {
        let texts: Vec<String> = problems.iter().map(Self::to_string).collect();
        Self::new(texts.join("; "))
    }

    /// Sets the kind, in place of any earlier one.
    pub fn with_kind(mut self, kind: InvalidKind) -> Self {
        self.kind = kind;
        self
    }

    /// Sets the next step, in place of any earlier one.
    pub fn with_hint(mut self, hint: impl fmt::Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }

    /// Says where the fault is, such as in which file.
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Which rule was broken.
    pub fn kind(&self) -> InvalidKind {
        self.kind
    }

    /// What is wrong, without the hint.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The next step, if one is known.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        if let Some(hint) = &self.hint {
            write!(formatter, "; {hint}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Invalid {}

/// Makes an [`Invalid`] from a format string. With a hint, both strings name their arguments inline.
///
/// ```
/// let id = "api";
/// let error = agentkit_core::invalid!("node `{id}` has not started", hint = "start `{id}` first");
/// assert_eq!(error.to_string(), "node `api` has not started; start `api` first");
/// ```
#[macro_export]
macro_rules! invalid {
    ($message:literal, hint = $hint:literal $(,)?) => {
        $crate::invalid!($message).with_hint(format_args!($hint))
    };
    ($($message:tt)+) => {
        $crate::base::error::Invalid::new(::std::format!($($message)+))
    };
}

/// Returns an [`Invalid`], or an error made from one, unless the condition holds. The rest is as for [`invalid!`].
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::invalid!($($message)+).into());
        }
    };
}
