//! The two times at which a run's checks are run.

crate::words! {
    /// A round of checks: `smoke` comes before the review, and `final` after it.
    pub enum Stage { Smoke, Final }
}

impl Stage {
    /// The two stages, in the order in which they run.
    pub const BOTH: [Self; 2] = [Self::Smoke, Self::Final];
}
