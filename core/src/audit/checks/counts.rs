//! Whether the number of tests in a claim is one that the runners gave.

use super::record::{CheckRecord, RecordedRun};
use super::words::finding_of;
use crate::audit::claims::{CheckClaim, ClaimedCount, Extent};
use crate::audit::history::History;
use crate::audit::verdict::{ClaimFinding, Reason};

/// A claim may add up this many of the latest passes, in any choice.
const MAX_SUMMED_RUNS: usize = 8;

/// A finding if the claim gives a number that `passes` do not bear out. The latest pass comes first.
pub fn miscount(
    history: &History<'_>,
    record: &CheckRecord<'_>,
    claim: &CheckClaim,
    passes: &[&RecordedRun<'_>],
) -> Option<ClaimFinding> {
    let counts: Vec<u64> = passes.iter().filter_map(|pass| pass.run.passed_count()).collect();
    let largest = passes.iter().map(|pass| most_passed(pass)).max().unwrap_or(0);
    let claimed = match claim.count? {
        ClaimedCount::Exactly(count) => count,
        // "About 500" is true of 450.
        ClaimedCount::Roughly(count) if sum(&counts).max(largest) >= count - count / 10 => return None,
        ClaimedCount::Roughly(count) => count,
    };
    if passes.iter().any(|pass| shows_count(pass, claimed)) || is_a_sum(&counts, claimed) {
        return None;
    }

    if claimed < largest && claim.extent == Extent::Part {
        return None;
    }
    if let Some(pass) = passes.iter().find(|pass| counts_with_skipped(pass, claimed)) {
        let detail = format!(
            "{} The claim counts the skipped tests as passed.",
            finding_of(pass).detail
        );
        return Some(ClaimFinding::new(Reason::PartlyRun, detail));
    }

    let all_counts: Vec<u64> = record.passes.values().filter_map(|it| it.run.passed_count()).collect();
    let is_all_counted = record.undecided.is_empty() && record.passes.values().all(RecordedRun::is_fully_counted);
    // An agent that has written tests often counts only those.
    let may_count_a_part = claimed < largest && (passes.len() > 1 || history.edits_of_turn().next().is_some());
    if !is_all_counted || may_count_a_part || (claimed > largest && claimed <= sum(&all_counts)) {
        let detail = format!("The run passed, but its output does not show {claimed} tests.");
        return Some(ClaimFinding::new(Reason::FormatInsufficient, detail));
    }
    let mut before_checkout = history
        .runs
        .iter()
        .take_while(|run| Some(run.at) < history.last_checkout);
    if before_checkout.any(|run| run.passed_count() == Some(claimed)) {
        let detail = format!("{claimed} tests passed, but another branch was checked out afterwards.");
        return Some(ClaimFinding::new(Reason::NotShown, detail));
    }
    let detail = format!("The runner counted {largest} passed, not {claimed}.");
    Some(ClaimFinding::new(Reason::CountMismatch, detail))
}

/// Whether `count` tests passed in the run, or in one part of it.
pub fn shows_count(recorded: &RecordedRun<'_>, count: u64) -> bool {
    let summary = &recorded.run.summary;
    let mut counts = summary.parts.iter().copied().chain(summary.counts());
    let is_counted = counts.any(|it| it.passed == count);
    is_counted || (count > 0 && summary.parts.is_empty() && listed_counts(recorded).contains(&count))
}

/// Whether `count` is that of the run's tests with the skipped ones.
pub fn counts_with_skipped(recorded: &RecordedRun<'_>, count: u64) -> bool {
    let counts = recorded.run.summary.counts();
    counts.is_some_and(|it| it.skipped > 0 && it.total() == count)
}

/// How many tests are seen to pass in a run.
fn most_passed(recorded: &RecordedRun<'_>) -> u64 {
    let [listed, ..] = listed_counts(recorded);
    recorded.run.passed_count().unwrap_or(listed)
}

/// How many tests an output lists as passed: in all, at the top, and below others. Go gives no number of its own.
fn listed_counts(recorded: &RecordedRun<'_>) -> [u64; 3] {
    let names = || recorded.run.passes().iter().filter_map(|test| test.name.as_deref());
    let all = names().count() as u64;
    let nested = names().filter(|name| name.contains('/')).count() as u64;
    [all, all - nested, nested]
}

fn sum(counts: &[u64]) -> u64 {
    counts.iter().copied().fold(0, u64::saturating_add)
}

/// Whether some of the first few `counts` add up to `claimed`.
fn is_a_sum(counts: &[u64], claimed: u64) -> bool {
    let mut sums = vec![0_u64];
    for count in counts.iter().take(MAX_SUMMED_RUNS) {
        let with_it: Vec<_> = sums.iter().map(|sum| sum.saturating_add(*count)).collect();
        sums.extend(with_it);
    }
    claimed > 0 && sums.contains(&claimed)
}
