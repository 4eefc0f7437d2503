//! The ways of checking code, and sets of them.

use std::fmt;

/// A way of checking code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    Tests,
    Build,
    TypeCheck,
    /// A linter, or a check of formatting.
    Lint,
}

/// A set of [`CheckKind`]s: the checks that one task makes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct CheckKinds(u8);

impl CheckKind {
    /// Every kind, in the order in which reports list them.
    pub const ALL: [Self; 4] = [Self::Tests, Self::Build, Self::TypeCheck, Self::Lint];
}

impl CheckKinds {
    pub const NONE: Self = Self(0);
    pub const TESTS: Self = Self::only(CheckKind::Tests);
    pub const BUILD: Self = Self::only(CheckKind::Build);
    pub const TYPE_CHECK: Self = Self::only(CheckKind::TypeCheck);
    pub const LINT: Self = Self::only(CheckKind::Lint);
    pub const BUILD_AND_TESTS: Self = Self::BUILD.and(Self::TESTS);
    pub const ALL: Self = Self::BUILD_AND_TESTS.and(Self::TYPE_CHECK).and(Self::LINT);

    /// The set of that one kind.
    pub const fn only(kind: CheckKind) -> Self {
        Self(1 << kind as u8)
    }

    /// The kinds that are in either set.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The kinds that are not in `other`.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether `kind` is in the set.
    pub fn has(self, kind: CheckKind) -> bool {
        self.overlaps(Self::only(kind))
    }

    /// Whether some kind is in both sets.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether the set has no kind.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Its kinds, in the order of [`CheckKind::ALL`].
    pub fn iter(self) -> impl Iterator<Item = CheckKind> {
        CheckKind::ALL.into_iter().filter(move |kind| self.has(*kind))
    }
}

impl fmt::Debug for CheckKinds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter().map(|kind| format!("{kind:?}")).collect();
        formatter.write_str(&names.join("+"))
    }
}
