//! The number that says which builds can go on with a run, a ledger, a loop or a sealed contract.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The version of what stored state means. A build continues work of the versions that it supports, whichever build
/// began it.
///
/// Raise [`Self::CURRENT`] when an older build would misread new state, as it would by ignoring a new field that a
/// gate rests on. Raise [`Self::OLDEST_SUPPORTED`] only when older work can no longer be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct StateProtocol(u32);

impl StateProtocol {
    /// The state of `@cr1992/agentkit`, which can be audited but not continued.
    pub const ORIGINAL: Self = Self(0);

    /// The protocol of our first release, which did not write the number down.
    pub const FIRST: Self = Self(1);

    /// The protocol of the work that this build begins.
    pub const CURRENT: Self = Self(1);

    /// The oldest protocol that this build continues.
    pub const OLDEST_SUPPORTED: Self = Self(1);

    /// Whether this build can continue work of this protocol.
    pub fn is_supported(self) -> bool {
        (Self::OLDEST_SUPPORTED..=Self::CURRENT).contains(&self)
    }
}

impl fmt::Display for StateProtocol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
