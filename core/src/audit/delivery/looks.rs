//! Makes the events of a call that only looks: at CI, at the status of git, or at pull requests.

use super::action::{CiScope, CiView, DeliveryAction};
use super::event::{DeliveryEvent, EventSource, Outcome, Target};
use super::events::{DeliveryCall, EndedAction};
use super::observer::shows_rollup;
use super::signs::Sign;
use super::silence::has_started;
use super::visibility::{hides_lines, shows_only_trouble};
use crate::audit::check_run::Moment;
use crate::audit::claims::DeliveryKind;

/// The exit code with which `gh pr checks` says that some are pending.
const PENDING_CODE: i32 = 8;

impl DeliveryCall<'_> {
    pub fn add_looks_at_ci(&self, events: &mut Vec<DeliveryEvent>) {
        let reruns = self.actions.iter().filter(|it| it.is_for(DeliveryKind::CiPasses));
        let pending = |it: &EndedAction| self.look(it.step, Outcome::Pending, None);
        events.extend(reruns.map(pending));

        let Some((look, view)) = self.last_look_at_ci() else {
            return;
        };
        let checks = &self.signs.checks;
        let may_lack_checks = self.signs.is_cut || hides_lines(self.steps, look.step, self.signs);
        let outcome = match checks.outcome() {
            _ if checks.are_all_skipped() && !may_lack_checks => Outcome::Unknown,
            _ if view.status_tells && look.succeeded == Some(true) => Outcome::Done,
            Some(Outcome::Done) if view.status_tells && look.succeeded == Some(false) => Outcome::Unknown,
            Some(Outcome::Done) if may_lack_checks && !checks.shows_whole_run() => Outcome::Unknown,
            // Just after a push, the newest run in a list may still be that of the push before.
            Some(_) if view.scope == CiScope::RunList && self.has_attempt(DeliveryKind::Pushed) => Outcome::Unknown,
            // In a loop, the failure may be that of any pull request.
            Some(Outcome::Failed) if self.has_variable(look.step) => Outcome::Unknown,
            Some(outcome) => outcome,
            None if view.status_tells && self.call.exit_code == Some(PENDING_CODE) => Outcome::Pending,
            None if view.status_tells && self.filtered_out_every_check(look) => Outcome::Done,
            // It asked for something else, or got no answer.
            None => return,
        };
        let shown = self.signs.pull_requests.shown.first().and_then(|shown| shown.number);
        let mut event = self.look(look.step, outcome, view.pull_request.or(shown));
        event.target.refs.extend(checks.branch.clone());
        events.push(event);
    }

    /// Whether it is like `gh pr checks | grep -v pass`, and printed neither a check nor a complaint.
    fn filtered_out_every_check(&self, look: &EndedAction) -> bool {
        let command = self.steps.get(look.step);
        let lists_checks = command.is_some_and(|it| it.arguments.iter().any(|word| word == "checks"));
        lists_checks
            && self.has_whole_output()
            && !self.signs.has_trouble
            && has_started(self.steps, look.step, self.signs)
            && shows_only_trouble(self.steps, look.step)
    }

    /// Whether a step ran, and all that it printed is in the output.
    fn is_in_plain_sight(&self, action: &EndedAction) -> bool {
        let has_run = action
            .succeeded
            .unwrap_or_else(|| !self.signs.has_trouble && has_started(self.steps, action.step, self.signs));
        has_run && !hides_lines(self.steps, action.step, self.signs)
    }

    /// Its last look at CI, with what that covers.
    pub fn last_look_at_ci(&self) -> Option<(&EndedAction, CiView)> {
        self.actions.iter().rev().find_map(|look| match look.action {
            DeliveryAction::ViewCi(view) => Some((look, view)),
            DeliveryAction::ViewPullRequest(pull_request) if self.steps.get(look.step).is_none_or(shows_rollup) => {
                let view = CiView {
                    scope: CiScope::AllChecks,
                    pull_request,
                    status_tells: false,
                };
                Some((look, view))
            }
            _ => None,
        })
    }

    fn look(&self, step: usize, outcome: Outcome, pull_request: Option<u64>) -> DeliveryEvent {
        let target = Target::pull_request(pull_request);
        self.event(
            step,
            DeliveryKind::CiPasses,
            EventSource::Attempt,
            Sign { outcome, target },
        )
    }

    /// Adds what `git status` or `git log` showed to be committed or pushed.
    pub fn add_status(&self, events: &mut Vec<DeliveryEvent>) {
        if !self.has_attempt(DeliveryKind::Committed)
            && let Some(sign) = self.logged_commit()
        {
            events.push(self.event(0, DeliveryKind::Committed, EventSource::Sighting, sign));
        }
        let Some(status) = self
            .actions
            .iter()
            .rfind(|it| matches!(it.action, DeliveryAction::Status))
        else {
            return;
        };

        let git = &self.signs.git;
        let is_whole = self.has_whole_output() && self.is_in_plain_sight(status);
        // The short form prints nothing for a clean tree.
        let is_clean = git.is_clean.unwrap_or(is_whole);
        let mut add =
            |kind| events.push(self.event(status.step, kind, EventSource::Sighting, Sign::plain(Outcome::Done)));
        if is_clean {
            add(DeliveryKind::Committed);
        }
        if git.is_level == Some(true) {
            add(DeliveryKind::Pushed);
        }
    }

    /// When `git status` showed something left to commit. With several, any can have, so the first counts.
    pub fn unclean_tree(&self) -> Option<Moment> {
        let status = self
            .actions
            .iter()
            .find(|it| matches!(it.action, DeliveryAction::Status))?;
        (self.signs.git.is_clean == Some(false)).then_some(Moment {
            call: self.index,
            step: status.step,
        })
    }

    pub fn add_shown_pull_requests(&self, events: &mut Vec<DeliveryEvent>) {
        let asked: Vec<_> = self.actions.iter().filter_map(EndedAction::pull_request).collect();
        // With several in one command, nothing says of which a bare state is.
        let only_asked = asked
            .first()
            .copied()
            .filter(|first| asked.iter().all(|it| it == first));
        let step = self.actions.last().map_or(0, |last| last.step);
        let mut add = |kind, number| {
            let sign = Sign {
                outcome: Outcome::Done,
                target: Target::pull_request(number),
            };
            events.push(self.event(step, kind, EventSource::Sighting, sign));
        };

        for action in self.actions.iter().filter(|it| it.succeeded == Some(true)) {
            if let Some(number) = action.pull_request() {
                add(DeliveryKind::PullRequestOpened, Some(number));
            }
        }
        for shown in &self.signs.pull_requests.shown {
            let number = shown.number.or(only_asked);
            if number.is_some() || shown.is_merged {
                add(DeliveryKind::PullRequestOpened, number);
            }
            if shown.is_merged {
                add(DeliveryKind::PullRequestMerged, number);
            }
        }
    }
}
