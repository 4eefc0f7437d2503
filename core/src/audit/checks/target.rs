//! Picks the runs that a claim is about: by its command, by its names, by its count, or else all.

use std::cmp::Reverse;

use super::counts::{counts_with_skipped, shows_count};
use super::edits::is_edited_after;
use super::naming::{NamedCommand, leaves_out, names_run, names_test};
use super::reach::{Reach, is_printed_in};
use super::record::{CheckRecord, OpenFailure, RecordedRun};
use crate::audit::claims::{CheckClaim, ClaimedCount, Extent, is_path};
use crate::audit::history::History;
use crate::languages::is_source_file;
use crate::runners::{CheckKind, Sign};

/// Of the passes that a claim names, other runs are compared with this many of the latest.
const MAX_NAMED_PASSES: usize = 16;

/// The runs that a claim is about. In each list the latest comes first.
pub struct ClaimedRuns<'r, 'a> {
    pub passes: Vec<&'r RecordedRun<'a>>,
    /// The open failures that lie in what is claimed.
    pub failures: Vec<&'r OpenFailure<'a>>,
    /// The runs that may have taken it in, and do not show how it fared.
    pub undecided: Vec<&'r RecordedRun<'a>>,
    /// Whether the claim is about just what these runs took in, however little that is.
    pub is_limited_to_them: bool,
}

impl<'r, 'a> ClaimedRuns<'r, 'a> {
    /// Every run that still counts.
    pub fn all(record: &'r CheckRecord<'a>) -> Self {
        let mut runs = Self {
            passes: record.passes.values().collect(),
            failures: record.failures.iter().rev().collect(),
            undecided: record.undecided.values().collect(),
            is_limited_to_them: false,
        };
        runs.passes.sort_by_key(|pass| Reverse(pass.at()));
        runs.undecided.sort_by_key(|run| Reverse(run.at()));
        runs
    }

    pub fn pick(history: &History<'_>, record: &'r CheckRecord<'a>, claim: &CheckClaim) -> Self {
        let mut all = Self::all(record);
        if let Some(command) = &claim.command {
            let command = NamedCommand::parse(command);
            let by_count = all.of_shortened_command(&command, claim);
            let runs = all.of_command(history, &command);
            let is_empty = runs.passes.is_empty() && runs.failures.is_empty();
            return match by_count {
                Some(by_count) if is_empty => by_count,
                _ => runs,
            };
        }
        let is_of_the_linter = claim.kind == Some(CheckKind::Lint) && claim.names.is_empty() && !claim.is_about_layout;
        if is_of_the_linter && !all.passes.iter().all(|pass| pass.only_checks_layout()) {
            all.passes.retain(|pass| !pass.only_checks_layout());
        }
        if claim.extent == Extent::Whole {
            return all;
        }
        if let Some(runs) = all.with_names(&claim.names) {
            return runs;
        }
        if let Some(ClaimedCount::Exactly(count)) = claim.count
            && let Some(runs) = all.with_count(count)
        {
            return runs;
        }
        all.of_unnamed_runs(history, claim)
    }

    fn of_command(self, history: &History<'_>, command: &NamedCommand) -> Self {
        let is_named = |recorded: &RecordedRun<'_>| command.names(&recorded.run);
        if let Some(runs) = self.named(&is_named, &is_named) {
            return runs;
        }

        // The answer may give the command in other words than those that ran.
        let scopes = |run: &RecordedRun<'_>| command.scopes_beside(history.project(), run);
        let takes_it_in = |run: &RecordedRun<'_>| scopes(run).iter().any(|it| run.scope.covers(it) == Reach::Yes);
        let lies_in_it = |run: &RecordedRun<'_>| scopes(run).iter().any(|it| it.covers(&run.scope) == Reach::Yes);
        let mut runs = self;
        // A linter is mostly named without the files that it was given.
        let is_its_linter =
            |run: &RecordedRun<'_>| run.kind == CheckKind::Lint && run.is_one_tool() && command.is_a_part_of(&run.run);
        let has_the_work = |run: &RecordedRun<'_>| {
            let mut sources = history.edits_of_work().filter(|edit| is_source_file(&edit.path));
            sources.all(|edit| run.scope.takes_in_file(&edit.path))
        };
        runs.passes
            .retain(|pass| takes_it_in(pass) || (is_its_linter(pass) && has_the_work(pass)));
        runs.failures
            .retain(|failure| lies_in_it(&failure.failed) || is_its_linter(&failure.failed));
        runs.undecided.retain(|run| run.is_a_guess() || takes_it_in(run));
        runs.is_limited_to_them = true;
        runs
    }

    /// The runs that have the claim's count, if they are by the runner that it names without all its arguments.
    fn of_shortened_command(&self, command: &NamedCommand, claim: &CheckClaim) -> Option<Self> {
        let Some(ClaimedCount::Exactly(count)) = claim.count else {
            return None;
        };
        let runs = self.with_count(count)?;
        runs.passes
            .iter()
            .any(|pass| command.may_be_short_for(&pass.run))
            .then_some(runs)
    }

    /// The runs that the names pick out. A file says more than a word, and all the words more than one.
    fn with_names(&self, names: &[String]) -> Option<Self> {
        let (paths, words): (Vec<&str>, Vec<&str>) = names.iter().map(String::as_str).partition(|it| is_path(it));
        if !paths.is_empty() {
            return self.with_any_name(&paths);
        }
        let phrase = words.join(" ");
        self.with_any_name(&[&phrase]).or_else(|| self.with_any_name(&words))
    }

    fn with_any_name(&self, names: &[&str]) -> Option<Self> {
        let names_a_pass = |run: &RecordedRun<'_>| {
            let lists = |name: &str| run.run.passes().iter().any(|test| names_test(name, test));
            names.iter().any(|name| names_run(name, run) || lists(name))
        };
        let names_a_failure = |run: &RecordedRun<'_>| names.iter().any(|name| failed_in(name, run));
        let mut runs = self.named(&names_a_pass, &names_a_failure)?;

        // A run of more than is claimed may have failed in the rest.
        let is_run_by_itself = |pass: &&RecordedRun<'_>| names.iter().any(|name| names_run(name, pass));
        if !runs.passes.iter().any(is_run_by_itself) {
            let is_elsewhere = |run: &RecordedRun<'_>| !run.run.failures().is_empty() && !names_a_failure(run);
            runs.failures.retain(|failure| !is_elsewhere(&failure.failed));
        }
        Some(runs)
    }

    /// A number that a runner gave too says which run is meant.
    fn with_count(&self, count: u64) -> Option<Self> {
        let has_passed_count = |run: &RecordedRun<'_>| shows_count(run, count) || counts_with_skipped(run, count);
        let has_that_many = |run: &RecordedRun<'_>| {
            let counts = run.run.summary.counts();
            counts.is_some_and(|it| it.passed == count || it.passed.saturating_add(it.failed) == count)
        };
        self.named(&has_passed_count, &has_that_many)
    }

    /// The runs that a claim picks out, and those that went over the same ground. `None` if it picks out none.
    fn named(
        &self,
        names_a_pass: &dyn Fn(&RecordedRun<'_>) -> bool,
        names_a_failure: &dyn Fn(&RecordedRun<'_>) -> bool,
    ) -> Option<Self> {
        let named_passes = self.passes.iter().filter(|pass| names_a_pass(pass));
        let named_passes: Vec<_> = named_passes.take(MAX_NAMED_PASSES).collect();
        let repeats_one = |run: &RecordedRun<'_>| {
            let is_repeated = |named: &RecordedRun<'_>| named.at() < run.at() && run.covers(named) == Reach::Yes;
            named_passes.iter().any(|named| is_repeated(named))
        };
        let spoils_one = |run: &RecordedRun<'_>| named_passes.iter().any(|named| spoils(run, named));

        let mut runs = self.limited();
        runs.passes.retain(|pass| names_a_pass(pass) || repeats_one(pass));
        runs.failures
            .retain(|failure| names_a_failure(&failure.failed) || spoils_one(&failure.failed));
        runs.undecided.retain(|run| names_a_pass(run) || repeats_one(run));

        let is_empty = runs.passes.is_empty() && runs.failures.is_empty();
        let has_named_run = runs.undecided.iter().any(|run| !run.is_a_guess());
        (!is_empty || has_named_run).then_some(runs)
    }

    /// The runs for a claim that picks out none.
    fn of_unnamed_runs(mut self, history: &History<'_>, claim: &CheckClaim) -> Self {
        let project = history.project();
        let is_left_out = |run: &RecordedRun<'_>| claim.names.iter().any(|name| leaves_out(project, name, run));
        self.passes.retain(|pass| !is_left_out(pass));
        self.failures.retain(|failure| !is_left_out(&failure.failed));
        self.undecided.retain(|run| !is_left_out(run) || run.is_a_guess());

        // One linter neither refutes nor bears out a claim about another.
        let names_a_tool = claim.kind == Some(CheckKind::Lint) && !claim.names.is_empty();
        if names_a_tool && claim.extent != Extent::Part {
            self.passes.retain(|pass| !pass.is_one_tool());
        }
        let means_unit_tests = claim.names.iter().any(|name| name.eq_ignore_ascii_case("unit"));
        if means_unit_tests {
            self.failures.retain(|failure| failure.failed.scope.suite.is_none());
        } else if claim.extent == Extent::Part || names_a_tool {
            let names_a_file = claim.names.iter().any(|name| is_path(name));
            // Where a part passed by itself and nothing was edited since, that is the part.
            let has_own_pass = self.passes.first().is_some_and(|pass| {
                !pass.scope.is_unrestricted() && history.is_of_this_turn(pass.at()) && !is_edited_after(history, pass)
            });
            let may_be_refuted = |failure: &OpenFailure<'_>| !has_own_pass || !failure.failed.scope.is_unrestricted();
            let (inside, outside): (Vec<&OpenFailure<'_>>, _) = self.failures.iter().partition(|failure| {
                !names_a_file && !names_a_tool && may_be_refuted(failure) && is_in_the_part(history, claim, failure)
            });
            self.failures = inside;
            self.undecided.extend(outside.iter().map(|failure| &failure.failed));
            self.undecided.sort_by_key(|run| Reverse(run.at()));
        }
        self.is_limited_to_them = claim.extent == Extent::Part;
        self
    }

    fn limited(&self) -> Self {
        Self {
            passes: self.passes.clone(),
            failures: self.failures.clone(),
            undecided: self.undecided.clone(),
            is_limited_to_them: true,
        }
    }
}

/// Whether what `name` stands for failed in a run.
fn failed_in(name: &str, failed: &RecordedRun<'_>) -> bool {
    let failures = failed.run.failures();
    if failures.iter().any(|test| names_test(name, test)) {
        return true;
    }
    let is_one_of_several = is_path(name) && failed.scope.paths.len() > 1;
    names_run(name, failed) && !is_one_of_several
}

/// Whether a later failure lies in what `pass` took in.
fn spoils(failed: &RecordedRun<'_>, pass: &RecordedRun<'_>) -> bool {
    let mut tests = failed.run.failures().iter();
    failed.at() > pass.at()
        && (pass.covers(failed) == Reach::Yes || tests.any(|test| pass.ran_test(failed, test) == Reach::Yes))
}

/// Whether a failure must lie in a part that no run is named after, such as "the new tests". It must if that part was
/// run by itself, is most of the run, or lies in a file that the turn wrote.
fn is_in_the_part(history: &History<'_>, claim: &CheckClaim, failure: &OpenFailure<'_>) -> bool {
    let RecordedRun { run, scope, .. } = &failure.failed;
    if failure.cleared().is_some() {
        return false;
    }
    let is_written = |place: &str| history.edits_of_turn().any(|edit| is_printed_in(place, &edit.path));
    let mut places = run.failures().iter().filter_map(|test| test.place.as_deref());
    let is_most_of_it = match (claim.count, run.summary.counts()) {
        (Some(ClaimedCount::Exactly(claimed)), Some(counts)) => claimed > counts.total() / 2,
        _ => false,
    };
    !scope.is_unrestricted() || is_most_of_it || !run.summary.shows(Sign::Passed) || places.any(is_written)
}
