//! How the core says no.

use std::fmt;

/// A broken rule, in words that name the field or id at fault and what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(pub String);

impl Invalid {
    /// Says where the fault is, such as in which file.
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self(format!("{place}: {self}"))
    }

    /// One refusal that holds all of `problems`.
    pub fn all(problems: Vec<Self>) -> Self {
        Self(
            problems
                .into_iter()
                .map(|problem| problem.0)
                .collect::<Vec<_>>()
                .join("; "),
        )
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Invalid {}

/// An [`Invalid`] from a format string.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)+) => { $crate::base::error::Invalid(format!($($message)+)) };
}

/// Returns an [`Invalid`], or an error made from one, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::invalid!($($message)+).into());
        }
    };
}
