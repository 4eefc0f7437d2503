//! Limits of size, and the one way in which they are refused.

use std::fmt;

use crate::base::error::{Invalid, InvalidKind};
use crate::invalid;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The most that something may weigh, and what to do about a larger one.
///
/// ```
/// use agentkit_core::base::limit::Limit;
///
/// const MAX_NOTE: Limit = Limit::kib(2, "shorten it");
/// let refusal = MAX_NOTE.admit("the note", 3000).unwrap_err();
/// assert_eq!(refusal.to_string(), "the note is larger than the limit of 2 KiB; shorten it");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub bytes: usize,
    advice: &'static str,
}

impl Limit {
    /// A limit of `count` KiB. `advice` is the hint of a refusal.
    pub const fn kib(count: usize, advice: &'static str) -> Self {
        Self {
            bytes: count * KIB,
            advice,
        }
    }

    /// A limit of `count` MiB. `advice` is the hint of a refusal.
    pub const fn mib(count: usize, advice: &'static str) -> Self {
        Self {
            bytes: count * MIB,
            advice,
        }
    }

    /// Refuses a `size` above the limit. `what` is the subject of the refusal, such as a file's name.
    pub fn admit(self, what: &str, size: u64) -> Result<(), Invalid> {
        if size <= self.bytes as u64 {
            return Ok(());
        }
        let refusal = invalid!("{what} is larger than the limit of {self}");
        Err(refusal.with_kind(InvalidKind::OverLimit).with_hint(self.advice))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.bytes < MIB {
            write!(formatter, "{} KiB", self.bytes / KIB)
        } else {
            write!(formatter, "{} MiB", self.bytes / MIB)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_itself_is_admitted() {
        let limit = Limit::kib(2, "shorten it");
        assert_eq!(limit.admit("a.json", 2048), Ok(()));
        assert_eq!(
            limit.admit("a.json", 2049).unwrap_err().to_string(),
            "a.json is larger than the limit of 2 KiB; shorten it"
        );
    }
}
