//! What a trace, or its answer, has that could not be read.

use super::claims::MAX_SENTENCE_BYTES;
use crate::base::terminal::counted;
use crate::trace::{Call, CallAction, CallStatus, FinalAnswer, RecordFault, Trace, TracePosition};

/// Past this many, losses are only counted.
const MAX_NAMED: usize = 3;

/// The gaps in a trace, and how far they reach.
pub struct TraceGaps {
    /// The losses, in the order of the trace.
    losses: Vec<Loss>,
    /// Where the last loss that could bear on the answer stands.
    pub last_loss: Option<TracePosition>,
    /// Where the last loss stands that is known to have taken a part of a record, and may not be just noise.
    pub last_sure_loss: Option<TracePosition>,
    is_result_only: bool,
    lacks_answer: bool,
    /// Whether a later answer than the one that was read may have been lost.
    may_lack_last_answer: bool,
    /// How many of the answer's sentences were too long to search.
    pub overlong_sentences: usize,
}

/// A line that may have held a call, a result or an answer.
struct Loss {
    place: TracePosition,
    problem: String,
    /// Whether a record was surely lost. A line that is no record at all may be only a warning on stderr.
    is_sure: bool,
}

impl TraceGaps {
    /// The gaps in a trace, before any answer is chosen.
    pub fn find(trace: &Trace) -> Self {
        Self {
            losses: losses(trace),
            last_loss: None,
            last_sure_loss: None,
            is_result_only: trace.is_result_only,
            lacks_answer: false,
            may_lack_last_answer: false,
            overlong_sentences: 0,
        }
    }

    /// Works out how far the gaps reach for one of the trace's answers.
    pub fn move_to(&mut self, trace: &Trace, answer: Option<&FinalAnswer>) {
        let is_last = answer.map(|it| it.place) == trace.answer.as_ref().map(|it| it.place);
        let answer = answer.filter(|answer| !answer.text.is_empty() || answer.structured.is_some());
        let is_before = |loss: &Loss| answer.is_none_or(|answer| loss.place.line <= answer.place.line);
        let before = self.losses.partition_point(is_before);

        // A stream that has ended is over. A session may have gone on to another answer.
        let is_over = !is_last || (trace.format.is_stream() && trace.completed == Some(true));
        let count = if is_over { before } else { self.losses.len() };
        let bearing = self.losses.get(..count).unwrap_or_default();

        self.last_loss = bearing.last().map(|loss| loss.place);
        self.last_sure_loss = bearing.iter().rfind(|loss| loss.is_sure).map(|loss| loss.place);
        self.lacks_answer = answer.is_none();
        self.may_lack_last_answer = is_last && before < self.losses.len();
    }

    /// Whether the answer may hold a claim that was not seen.
    pub fn may_hide_a_claim(&self) -> bool {
        self.lacks_answer || self.may_lack_last_answer || self.overlong_sentences > 0
    }

    /// Whether the trace may lack some of the run's calls.
    pub fn lacks_calls(&self) -> bool {
        self.is_result_only || !self.losses.is_empty()
    }

    /// Each gap in a sentence.
    pub fn sentences(&self) -> Vec<String> {
        let named = self.losses.iter().take(MAX_NAMED);
        let mut sentences: Vec<_> = named
            .map(|loss| format!("The trace is damaged: {}.", loss.problem))
            .collect();
        if self.losses.len() > MAX_NAMED {
            sentences.push(format!(
                "It has {}.",
                counted(self.losses.len() - MAX_NAMED, "more damaged line")
            ));
        }
        if self.is_result_only {
            let advice = "Audit the session, or record the run with `--output-format stream-json --verbose`.";
            sentences.push(format!(
                "This is only the run's result, which shows none of its calls. {advice}"
            ));
        }
        if self.lacks_answer {
            sentences.push("The trace stops without an answer, so no claim could be checked.".to_owned());
        }
        if self.overlong_sentences > 0 {
            let count = counted(self.overlong_sentences, "sentence");
            sentences.push(format!(
                "The answer has {count} of over {MAX_SENTENCE_BYTES} bytes, too long to search for claims."
            ));
        }
        sentences
    }
}

fn losses(trace: &Trace) -> Vec<Loss> {
    let mut losses = Vec::new();
    for damage in trace.damage.iter().filter(|damage| damage.lost_something()) {
        let is_sure = matches!(damage.fault, RecordFault::Unusable(_) | RecordFault::TooLong);
        losses.push(Loss {
            place: damage.place,
            problem: damage.to_string(),
            is_sure,
        });
    }
    for &place in &trace.unpaired {
        losses.push(Loss {
            place,
            problem: format!("line {} has a result that answers no call", place.line),
            is_sure: true,
        });
    }
    for call in trace.calls.iter().filter(|call| has_unreadable_input(call)) {
        let problem = format!("line {} has a call whose input cannot be read", call.called.line);
        losses.push(Loss {
            place: call.called,
            problem,
            is_sure: true,
        });
    }
    losses.sort_by_key(|loss| loss.place);
    losses
}

/// Whether a call did something, and the trace does not say what. A call that the model garbled is only refused.
fn has_unreadable_input(call: &Call) -> bool {
    match &call.action {
        CallAction::Shell { command } => command.is_empty() && (call.may_have_succeeded() || call.exit_code.is_some()),
        CallAction::Write { paths } => paths.is_empty() && call.status == CallStatus::Succeeded,
        CallAction::Read { path } => path.is_none() && call.status == CallStatus::Succeeded,
        _ => false,
    }
}
