//! The one rule for whether the stored state of a run, a ledger or a loop is healthy.

/// What has been found about stored state. How the work itself went does not count: a failed run can be healthy.
///
/// ```
/// use agentkit_core::base::health::HealthFacts;
///
/// let sound = HealthFacts::default();
/// assert!(sound.is_healthy());
/// assert!(!HealthFacts { is_locked: true, ..sound }.is_healthy());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HealthFacts {
    /// The cache is ahead of the journal, so events that were written are gone.
    pub has_lost_events: bool,
    /// A crash left something that the next write will repair.
    pub needs_recovery: bool,
    /// A writer holds the lock, or died with it.
    pub is_locked: bool,
    /// The work was begun under a protocol that this build cannot continue.
    pub has_drifted: bool,
    /// An audit found that the stored files do not bear out the journal.
    pub is_damaged: bool,
}

impl HealthFacts {
    /// Whether the state is whole, free, and this installation's to work on.
    pub fn is_healthy(self) -> bool {
        let Self {
            has_lost_events,
            needs_recovery,
            is_locked,
            has_drifted,
            is_damaged,
        } = self;
        !(has_lost_events || needs_recovery || is_locked || has_drifted || is_damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_finding_makes_state_unhealthy() {
        let sound = HealthFacts::default();
        #[rustfmt::skip]
        let cases = [
            (sound, true),
            (HealthFacts { has_lost_events: true, ..sound }, false),
            (HealthFacts { needs_recovery: true, ..sound }, false),
            (HealthFacts { is_locked: true, ..sound }, false),
            (HealthFacts { has_drifted: true, ..sound }, false),
            (HealthFacts { is_damaged: true, ..sound }, false),
        ];
        for (facts, is_healthy) in cases {
            assert_eq!(facts.is_healthy(), is_healthy, "{facts:?}");
        }
    }
}
