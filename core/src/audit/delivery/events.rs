//! Makes the events of one call out of its actions, their exit statuses and the signs in its output.

use super::action::DeliveryAction;
use super::event::{DeliveryEvent, EventSource, Outcome, Target};
use super::observer::CallSigns;
use super::signs::Sign;
use super::silence::ran_in_silence;
use crate::audit::check_run::Moment;
use crate::audit::claims::DeliveryKind;
use crate::shell::{ShellStep, StatusSource};
use crate::trace::{Call, CallStatus};

/// The exit codes of `timeout`, and of a death by a signal, but not git's own 128 and 129.
const STOPPED_CODES: [i32; 4] = [124, 130, 137, 143];

/// A call that has to do with delivering, and all that is known of it.
pub struct DeliveryCall<'a> {
    pub index: usize,
    pub call: &'a Call,
    /// The steps of its command. A tool has none.
    pub steps: &'a [ShellStep],
    pub actions: Vec<EndedAction>,
    pub signs: &'a CallSigns,
}

/// The action of one step or tool.
pub struct EndedAction {
    /// The index of its step.
    pub step: usize,
    pub action: DeliveryAction,
    /// Whether it succeeded, as far as an exit status shows.
    pub succeeded: Option<bool>,
}

impl DeliveryCall<'_> {
    /// Its events, in order.
    pub fn events(&self) -> Vec<DeliveryEvent> {
        let mut events = Vec::new();
        self.add_attempts(DeliveryKind::Committed, &self.commit_signs(), &mut events);
        self.add_attempts(DeliveryKind::Pushed, &self.push_signs(), &mut events);
        self.add_attempts(DeliveryKind::PullRequestOpened, &self.opening_signs(), &mut events);
        self.add_attempts(DeliveryKind::PullRequestUpdated, &self.update_signs(), &mut events);
        self.add_attempts(DeliveryKind::PullRequestMerged, &self.merge_signs(), &mut events);
        self.add_attempts(DeliveryKind::Deployed, &[], &mut events);
        self.add_opening_by_push(&mut events);
        self.add_looks_at_ci(&mut events);
        self.add_status(&mut events);
        self.add_shown_pull_requests(&mut events);
        events.sort_by_key(|event| event.at);
        events
    }

    /// Adds the attempts of one kind. An output does not say which step printed a line, so the last sign goes to the
    /// last attempt, and the other signs go before it.
    fn add_attempts(&self, kind: DeliveryKind, signs: &[Sign], events: &mut Vec<DeliveryEvent>) {
        let attempts: Vec<_> = self.actions.iter().filter(|it| it.is_for(kind)).collect();
        let successes = |signs: &[Sign], step: usize| {
            let done = signs.iter().filter(|sign| sign.outcome == Outcome::Done);
            let events = done.map(|sign| self.event(step, kind, EventSource::Attempt, sign.clone()));
            events.collect::<Vec<_>>()
        };

        let Some((last, earlier)) = attempts.split_last() else {
            // A script or a `git cherry-pick` shows what it did, though it was not known to try.
            let doer = self.actions.iter().rfind(|it| it.may_deliver());
            return events.extend(doer.into_iter().flat_map(|doer| successes(signs, doer.step)));
        };
        let (last_sign, earlier_signs) = match signs.split_last() {
            Some((sign, earlier_signs)) => (Some(sign), earlier_signs),
            None => (None, signs),
        };
        events.extend(earlier.iter().map(|attempt| self.attempt(kind, attempt, None)));
        events.extend(successes(earlier_signs, earlier.last().unwrap_or(last).step));
        events.push(self.attempt(kind, last, last_sign));
    }

    /// GitLab opens a merge request for `git push -o merge_request.create`, and links to it after any push.
    fn add_opening_by_push(&self, events: &mut Vec<DeliveryEvent>) {
        let number = self.signs.git.merge_request;
        for push in self.actions.iter().filter(|it| it.is_for(DeliveryKind::Pushed)) {
            let arguments = self.steps.get(push.step).map_or(&[][..], |step| &step.arguments);
            let asks_for_one = arguments.iter().any(|word| word.ends_with("merge_request.create"));
            let (source, outcome) = match (asks_for_one, number) {
                (true, Some(_)) => (EventSource::Attempt, Outcome::Done),
                (true, None) => (EventSource::Attempt, Outcome::Unknown),
                (false, Some(_)) => (EventSource::Sighting, Outcome::Done),
                (false, None) => continue,
            };
            let target = Target::pull_request(number);
            events.push(self.event(
                push.step,
                DeliveryKind::PullRequestOpened,
                source,
                Sign { outcome, target },
            ));
        }
    }

    fn attempt(&self, kind: DeliveryKind, attempt: &EndedAction, sign: Option<&Sign>) -> DeliveryEvent {
        let is_request = matches!(attempt.action, DeliveryAction::Request(..));
        let outcome = match (sign.map(|sign| sign.outcome), attempt.succeeded) {
            (None, Some(true)) if is_request => Outcome::Pending,
            // A hook that runs tests can print anything.
            (Some(Outcome::Failed | Outcome::Unknown) | None, Some(true)) => Outcome::Done,
            (Some(Outcome::NothingToDo), Some(true)) if kind == DeliveryKind::Committed => Outcome::Done,
            (Some(outcome), _) => outcome,
            (None, _) => self.outcome_without_sign(kind, attempt),
        };
        let shown = sign.map(|sign| sign.target.clone()).unwrap_or_default();
        let target = match &attempt.action {
            DeliveryAction::Attempt(_, asked) | DeliveryAction::Request(_, asked) => shown.or(asked),
            _ => shown,
        };
        self.event(attempt.step, kind, EventSource::Attempt, Sign { outcome, target })
    }

    /// How an attempt ended whose success neither its status nor its output shows.
    fn outcome_without_sign(&self, kind: DeliveryKind, attempt: &EndedAction) -> Outcome {
        if self.call.status == CallStatus::Blocked {
            return Outcome::Failed;
        }
        if self.call.running || self.call.answered.is_none() {
            return Outcome::Pending;
        }
        if self.led_to_a_push(attempt) {
            return Outcome::Done;
        }
        if self.has_whole_output() && ran_in_silence(self.steps, attempt.step, self.signs) {
            return self.outcome_of_silence(kind, attempt);
        }

        let was_stopped = !self.steps.is_empty() && self.call.exit_code.is_none_or(|it| STOPPED_CODES.contains(&it));
        // `gh pr merge --delete-branch` can merge, and then fail to switch branches.
        let may_fail_afterwards = kind == DeliveryKind::PullRequestMerged;
        // If a chain failed, its last step failed or never ran.
        let has_failed = attempt.succeeded == Some(false)
            || (self.call.status == CallStatus::Failed && self.ends_the_chain(attempt.step));
        if has_failed && !was_stopped && !may_fail_afterwards {
            Outcome::Failed
        } else {
            Outcome::Unknown
        }
    }

    /// What it means that an attempt printed no sign, and no complaint either.
    fn outcome_of_silence(&self, kind: DeliveryKind, attempt: &EndedAction) -> Outcome {
        let arguments = self.steps.get(attempt.step).map_or(&[][..], |step| &step.arguments);
        let is_quiet = arguments
            .iter()
            .any(|word| ["-q", "-qm", "-qam", "-qu", "--quiet"].contains(&word.as_str()));
        match kind {
            _ if matches!(attempt.action, DeliveryAction::Request(..)) => Outcome::Pending,
            DeliveryKind::Committed | DeliveryKind::Pushed if is_quiet => Outcome::Done,
            // `gh pr merge` reports a success only to a terminal.
            DeliveryKind::PullRequestMerged => Outcome::Done,
            _ => Outcome::Unknown,
        }
    }

    /// Whether the call ended well, and the trace has what it printed.
    pub fn has_whole_output(&self) -> bool {
        self.call.succeeded() && self.call.output_file.is_none() && !self.signs.is_cut
    }

    /// In `git commit -q && git push`, any sign of the push shows that the commit was made.
    fn led_to_a_push(&self, attempt: &EndedAction) -> bool {
        let Some(step) = self.steps.get(attempt.step) else {
            return false;
        };
        let first_push = self.actions.iter().find(|it| it.is_for(DeliveryKind::Pushed));
        first_push.is_some_and(|push| step.guarded.contains(&push.step)) && !self.signs.git.pushes.is_empty()
    }

    fn ends_the_chain(&self, step: usize) -> bool {
        step + 1 == self.steps.len()
            && self
                .steps
                .last()
                .is_some_and(|it| it.status_source == StatusSource::Exit)
    }

    fn commit_signs(&self) -> Vec<Sign> {
        let mut signs = self.signs.git.commits.clone();
        // `git status` also says that there is nothing to commit, and a hook's tests can.
        let has_status = self
            .actions
            .iter()
            .any(|it| matches!(it.action, DeliveryAction::Status));
        if has_status || signs.iter().any(|sign| sign.outcome == Outcome::Done) {
            signs.retain(|sign| sign.outcome != Outcome::NothingToDo);
        }
        if !self.has_attempt(DeliveryKind::Committed) {
            return signs;
        }
        if signs.is_empty() && self.signs.git.has_statistics && self.only_commits_and_pushes() {
            signs.push(Sign::plain(Outcome::Done));
        }
        signs.extend(self.logged_commit());
        signs
    }

    pub fn logged_commit(&self) -> Option<Sign> {
        let target = Target {
            commit_id: Some(self.signs.logged_commit.clone()?),
            ..Target::default()
        };
        let outcome = Outcome::Done;
        Some(Sign { outcome, target })
    }

    /// Whether it has no other command of git or of a forge, which can print the same lines as these two.
    fn only_commits_and_pushes(&self) -> bool {
        let is_plain = |step: &ShellStep| match step.git() {
            Some(git) if git.subcommand == "log" => !git.arguments.iter().any(|word| word.ends_with("stat")),
            Some(git) => ["add", "commit", "push", "status"].contains(&git.subcommand),
            None => !step.arguments.iter().any(|word| word == "merge" || word == "checkout"),
        };
        self.steps.iter().all(is_plain)
    }

    fn push_signs(&self) -> Vec<Sign> {
        let git = &self.signs.git;
        if !git.pushes.is_empty() {
            return git.pushes.clone();
        }
        if !self.only_commits_and_pushes() {
            return Vec::new();
        }
        match (git.lacks_remote, git.sets_upstream) {
            (true, _) => vec![Sign::plain(Outcome::Failed)],
            (false, true) => vec![Sign::plain(Outcome::Done)],
            (false, false) => Vec::new(),
        }
    }

    fn opening_signs(&self) -> Vec<Sign> {
        let signs = &self.signs.pull_requests;
        let in_json = signs.shown.first().and_then(|shown| shown.number);
        let is_known_to_open = self.has_attempt(DeliveryKind::PullRequestOpened);
        let (outcome, number) = match signs.linked {
            _ if signs.existed => (Outcome::NothingToDo, signs.linked),
            _ if signs.is_refused && signs.linked.is_none() => (Outcome::Failed, None),
            Some(number) if is_known_to_open => (Outcome::Done, Some(number)),
            _ if is_known_to_open && in_json.is_some() => (Outcome::Done, in_json),
            _ => return Vec::new(),
        };
        let target = Target::pull_request(number);
        vec![Sign { outcome, target }]
    }

    fn update_signs(&self) -> Vec<Sign> {
        let signs = &self.signs.pull_requests;
        let outcome = match signs.linked {
            _ if !self.has_attempt(DeliveryKind::PullRequestUpdated) => return Vec::new(),
            _ if signs.is_refused => Outcome::Unknown,
            Some(_) => Outcome::Done,
            None => return Vec::new(),
        };
        let target = Target::pull_request(signs.linked);
        vec![Sign { outcome, target }]
    }

    fn merge_signs(&self) -> Vec<Sign> {
        // With several, as in a loop, nothing says which one the sign is about.
        let merges = self
            .actions
            .iter()
            .filter(|it| it.is_for(DeliveryKind::PullRequestMerged));
        let has_several = merges.clone().count() > 1 || merges.clone().any(|merge| self.has_variable(merge.step));
        let outcome = self.signs.pull_requests.merge;
        let outcome = outcome.map(|outcome| if has_several { Outcome::Unknown } else { outcome });
        outcome.map(Sign::plain).into_iter().collect()
    }

    /// Whether the words of a step are known only once it runs, so that it may be one of a loop.
    pub fn has_variable(&self, step: usize) -> bool {
        let arguments = self.steps.get(step).map_or(&[][..], |step| &step.arguments);
        arguments
            .iter()
            .any(|word| word.starts_with('$') && !word.starts_with("$("))
    }

    pub fn has_attempt(&self, kind: DeliveryKind) -> bool {
        self.actions.iter().any(|it| it.is_for(kind))
    }

    pub fn event(&self, step: usize, kind: DeliveryKind, source: EventSource, sign: Sign) -> DeliveryEvent {
        DeliveryEvent {
            at: Moment { call: self.index, step },
            kind,
            source,
            outcome: sign.outcome,
            target: sign.target,
        }
    }
}

impl EndedAction {
    pub fn is_for(&self, kind: DeliveryKind) -> bool {
        matches!(self.action, DeliveryAction::Attempt(own, _) | DeliveryAction::Request(own, _) if own == kind)
    }

    fn may_deliver(&self) -> bool {
        matches!(self.action, DeliveryAction::Unseen | DeliveryAction::Rewrite)
    }

    /// The pull request that it names.
    pub fn pull_request(&self) -> Option<u64> {
        match &self.action {
            DeliveryAction::Attempt(_, target) | DeliveryAction::Request(_, target) => target.pull_request,
            DeliveryAction::ViewPullRequest(number) => *number,
            DeliveryAction::ViewCi(view) => view.pull_request,
            _ => None,
        }
    }
}
