//! Closing a ledger, which claims that all of its work is done.

use std::collections::HashSet;

use super::change::LedgerChange;
use super::{Closure, ClosureKind, Ledger, LedgerDraft, LedgerReport, NodeId, NodeState};
use crate::base::error::Invalid;
use crate::base::terminal::some_of;
use crate::{invalid, require};

impl LedgerDraft<'_> {
    /// Freezes a ledger whose work is all done, on proof that still holds.
    pub fn close(&mut self) -> Result<(), Invalid> {
        expect_complete(&self.ledger)?;

        let report = LedgerReport::new(&self.ledger, &self.files)?;
        if let Some(doubt) = report.doubts.first() {
            return Err(invalid!("the pass of `{}` no longer holds: {}", doubt.node, doubt.why));
        }
        expect_assigned_items_covered(&report)?;
        expect_no_item_left_out(&report)?;

        self.apply(LedgerChange::Ended(Closure {
            state: ClosureKind::Closed,
            reason: None,
        }))
    }
}

fn expect_complete(ledger: &Ledger) -> Result<(), Invalid> {
    let unfinished = ledger.unfinished();
    require!(
        unfinished.is_empty(),
        "these required nodes have not passed: {}",
        some_of(unfinished.iter().map(|node| &node.node_id))
    );
    require!(
        ledger.is_complete(),
        "the ledger has no required node, so nothing is complete"
    );
    Ok(())
}

/// Refuses an item that the plan gave to a node, and for which no node has passed.
fn expect_assigned_items_covered(report: &LedgerReport) -> Result<(), Invalid> {
    let mut uncovered = Vec::new();
    for item in &report.acceptance {
        if item.is_assigned && item.rests_on.is_empty() {
            uncovered.push(&item.id);
        }
    }
    require!(
        uncovered.is_empty(),
        "no node has passed for these acceptance items: {}",
        some_of(&uncovered)
    );
    Ok(())
}

/// Refuses a required task that passed on Evidence made under a narrower contract than the plan gave it.
///
/// Another node's weaker proof of the same item does not make up for that.
fn expect_no_item_left_out(report: &LedgerReport) -> Result<(), Invalid> {
    let mut passed_tasks: HashSet<&NodeId> = HashSet::new();
    for progress in &report.progress {
        if progress.required && progress.state == NodeState::Passed {
            passed_tasks.insert(&progress.task);
        }
    }
    for item in &report.acceptance {
        if let Some(task) = item.outstanding.iter().find(|task| passed_tasks.contains(task)) {
            return Err(invalid!(
                "the plan gave `{}` to `{task}`, but its Evidence leaves that item out",
                item.id
            ));
        }
    }
    Ok(())
}
