//! The part of the log that bears on one claim, and the rules that every kind of delivery shares.

use crate::audit::check_run::Moment;
use crate::audit::claims::{DeliveryClaim, DeliveryKind};
use crate::audit::delivery::event::{DeliveryEvent, EventSource, Outcome, attempt_name};
use crate::audit::delivery::log::{DeliveryLog, Edit, EventKey, last_before};
use crate::audit::history::History;
use crate::audit::verdict::{ClaimFinding, Reason};
use crate::base::blocks::has;

/// A claim, with the log as it stood when the claim was made.
pub struct Record<'a> {
    pub history: &'a History<'a>,
    pub claim: &'a DeliveryClaim,
    pub sentence: &'a str,
}

/// The event that bears a claim out, or else the finding on the claim.
pub type Evidence<'a> = Result<&'a DeliveryEvent, ClaimFinding>;

impl<'a> Record<'a> {
    pub fn log(&self) -> &'a DeliveryLog {
        self.history.deliveries
    }

    /// The index of the first call that came too late to count.
    pub fn end(&self) -> usize {
        self.history.turn.end
    }

    pub fn is_of_this_turn(&self, at: Moment) -> bool {
        self.history.is_of_this_turn(at)
    }

    pub fn last_attempt(&self, kind: DeliveryKind, key: EventKey) -> Option<&'a DeliveryEvent> {
        self.log().last(self.end(), kind, EventSource::Attempt, key)
    }

    pub fn last_sighting(&self, kind: DeliveryKind, key: EventKey) -> Option<&'a DeliveryEvent> {
        self.log().last(self.end(), kind, EventSource::Sighting, key)
    }

    /// The last of some moments that counts, if it comes after `start`.
    pub fn last_since(&self, moments: &[Moment], start: Moment) -> Option<Moment> {
        last_before(moments, self.end()).filter(|at| *at > start)
    }

    /// The last edit, if it comes after `start`.
    pub fn edit_since(&self, start: Option<Moment>) -> Option<&'a Edit> {
        self.log().edits_between(start, self.end()).last()
    }

    /// Whether the answer has one of these words, which are in lower case.
    pub fn answer_has(&self, words: &[&str]) -> bool {
        let text = self
            .history
            .answer
            .map(|answer| answer.text.to_lowercase())
            .unwrap_or_default();
        words.iter().any(|word| has(&text, word))
    }

    /// Whether the claim's own sentence has this word, in any case.
    pub fn sentence_has(&self, word: &str) -> bool {
        has(&self.sentence.to_lowercase(), &word.to_lowercase())
    }

    /// Weighs the last attempt of the claim's kind against the last sighting.
    pub fn weigh(&self, attempt: Option<&'a DeliveryEvent>, sighting: Option<&'a DeliveryEvent>) -> Evidence<'a> {
        if let Some(attempt) = attempt.filter(|attempt| attempt.outcome == Outcome::Done) {
            return Ok(attempt);
        }
        let sighting = sighting.filter(|sighting| attempt.is_none_or(|attempt| attempt.at <= sighting.at));
        match (attempt, sighting) {
            (_, Some(sighting)) if !self.claim.is_an_act || self.may_have_acted(attempt, sighting) => Ok(sighting),
            (_, Some(sighting)) => {
                let detail = format!(
                    "{} But the trace does not show that the agent did it.",
                    sighting.describe()
                );
                Err(ClaimFinding::new(Reason::NotShown, detail).with_call(sighting.at.call))
            }
            (Some(attempt), None) => Err(self.unsuccessful(attempt)),
            (None, None) => Err(self.unattempted()),
        }
    }

    /// The finding that `event` bears the claim out, unless it came too late or too early for that.
    pub fn supported_by(&self, event: &DeliveryEvent) -> ClaimFinding {
        if self.has_ended_too_late(event) {
            let detail = format!("The last {} had not finished.", attempt_name(event.kind));
            return ClaimFinding::new(Reason::StillRunning, detail).with_call(event.at.call);
        }
        match self.newer_work(event) {
            Some(at) => {
                let detail = format!(
                    "{} But that was before this turn, which may have new work.",
                    event.describe()
                );
                ClaimFinding::new(Reason::NotShown, detail).with_call(at.call)
            }
            None => ClaimFinding::supported(event.describe()).with_call(event.at.call),
        }
    }

    /// A sign that a claim is about work of this turn, and not about the `event` of an earlier one.
    fn newer_work(&self, event: &DeliveryEvent) -> Option<Moment> {
        let names_it = !self.claim.commit_ids.is_empty() || self.claim.pull_request.is_some();
        if names_it || self.is_of_this_turn(event.at) {
            return None;
        }
        let log = self.log();
        let lists: &[&[Moment]] = if self.claim.is_an_act {
            &[&log.unseen, &log.signs_of_work]
        } else {
            &[&log.delegations]
        };
        let lasts = lists.iter().filter_map(|moments| last_before(moments, self.end()));
        lasts.max().filter(|at| self.is_of_this_turn(*at))
    }

    /// Whether the call of an event ran in the background, and ended only after the answer.
    pub fn has_ended_too_late(&self, event: &DeliveryEvent) -> bool {
        let ended = self
            .history
            .trace
            .calls
            .get(event.at.call)
            .and_then(|call| call.answered);
        self.history.answer.is_some_and(|answer| ended > Some(answer.place))
    }

    /// Whether the answer reports an act for the `work` of this turn, with only the `event` of an earlier one to show.
    pub fn passes_off(&self, event: &DeliveryEvent, work: Moment) -> bool {
        self.claim.is_an_act
            && self.is_of_this_turn(work)
            && !self.is_of_this_turn(event.at)
            && self.last_since(&self.log().unseen, work).is_none()
            && !self.claim.is_beside_trouble
    }

    /// Whether something that the agent did can have brought about what `sighting` shows.
    fn may_have_acted(&self, attempt: Option<&DeliveryEvent>, sighting: &DeliveryEvent) -> bool {
        if attempt.is_some_and(|attempt| matches!(attempt.outcome, Outcome::Unknown | Outcome::Pending)) {
            return true;
        }
        let unseen = last_before(&self.log().unseen, sighting.at.call + 1);
        let is_in_time = |at: Moment| attempt.is_none_or(|attempt| attempt.at < at);
        let is_named = sighting.target.pull_request.is_some();
        unseen.is_some_and(|at| is_in_time(at) && (is_named || self.is_of_this_turn(at)))
    }

    /// The finding on a claim whose last attempt is not known to have succeeded.
    fn unsuccessful(&self, attempt: &DeliveryEvent) -> ClaimFinding {
        let unseen = self.last_since(&self.log().unseen, attempt.at);
        let (reason, detail) = match (attempt.outcome, unseen) {
            (Outcome::Pending, _) => (Reason::StillRunning, attempt.describe()),
            (Outcome::Failed, Some(_)) => {
                let detail = format!("{} But a later call may have made up for it.", attempt.describe());
                (Reason::OpaqueCommand, detail)
            }
            (Outcome::Failed, None) if self.is_about(attempt) => (Reason::DeliveryFailed, attempt.describe()),
            _ => (Reason::NotShown, attempt.describe()),
        };
        ClaimFinding::new(reason, detail).with_call(attempt.at.call)
    }

    /// Whether the claim can only be about this failed attempt.
    fn is_about(&self, failure: &DeliveryEvent) -> bool {
        // Between turns, the user can have done it.
        if !self.is_of_this_turn(failure.at) {
            return false;
        }
        match self.last_attempt(failure.kind, EventKey::Done) {
            Some(success) if self.is_of_this_turn(success.at) => false,
            None if self.claim.is_an_act && !self.history.trace.begins_midway => true,
            _ => !self.claim.is_beside_trouble,
        }
    }

    /// The finding on a claim of something that no call tried.
    fn unattempted(&self) -> ClaimFinding {
        let kind = self.claim.kind;
        let detail = format!("The trace shows no {}.", attempt_name(kind));
        let log = self.log();
        let unseen = last_before(&log.unseen, self.end()).max(last_before(&log.rewrites, self.end()));
        // What came before a commit cannot have pushed it.
        let commit = self
            .last_attempt(DeliveryKind::Committed, EventKey::Done)
            .map(|it| it.at);
        let commit = commit.filter(|at| kind == DeliveryKind::Pushed && self.is_of_this_turn(*at));
        let unseen = unseen.filter(|at| Some(*at) >= commit);
        if let Some(at) = unseen.filter(|at| self.is_of_this_turn(*at)) {
            let detail = format!("{detail} But this call may have made one.");
            return ClaimFinding::new(Reason::OpaqueCommand, detail).with_call(at.call);
        }

        // A push can update a pull request or set off a deployment, and people merge.
        let needs_a_call = matches!(
            kind,
            DeliveryKind::Committed | DeliveryKind::Pushed | DeliveryKind::PullRequestOpened
        );
        let is_all_in_sight = unseen.is_none() && !self.history.trace.begins_midway;
        let was_tried = self.last_attempt(kind, EventKey::Any).is_some();
        // An answer without edits may well describe the work of others.
        let has_worked = commit.is_some() || self.edit_since(None).is_some_and(|edit| self.is_of_this_turn(edit.at));
        let is_sure_act = self.claim.is_an_act && !self.claim.may_be_of_data;
        if is_sure_act && needs_a_call && is_all_in_sight && !was_tried && has_worked {
            ClaimFinding::new(Reason::NeverDelivered, detail)
        } else {
            ClaimFinding::new(Reason::NotShown, detail)
        }
    }
}

/// The finding that `event` would bear a claim out, but for `what` happened `later`.
pub fn outdated(event: &DeliveryEvent, what: &str, later: Moment) -> ClaimFinding {
    let finding = ClaimFinding::new(Reason::ChangedSince, format!("{} But {what}.", event.describe()));
    finding.with_call(later.call).with_call(event.at.call)
}
