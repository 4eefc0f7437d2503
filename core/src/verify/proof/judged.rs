//! A review on its way into a proof: judged by the true texts, and stored with redacted ones.

use std::collections::BTreeMap;

use super::observed::{ProofMember, ReviewAttempt, file_member, trace_member};
use crate::base::digest::Digest;
use crate::base::json::Value;
use crate::base::redact::Scrubber;
use crate::verify::review::{Gates, ReviewProblem, ReviewTexts};

/// A review that was judged, as it is to be stored.
pub struct JudgedReview {
    pub attempt: ReviewAttempt,
    /// The redacted trace, and the redacted files that the judgement rests on.
    pub members: Vec<ProofMember>,
    /// The Review Result, redacted and sealed, if it was accepted.
    pub review: Option<Value>,
    pub session_id: Option<String>,
}

/// Something wrong with a review that its trace does not show, such as a failed process or a changed checkout.
pub struct ReviewIncident {
    pub problem: ReviewProblem,
    pub reason: String,
}

impl JudgedReview {
    /// Judges the true `texts`, and keeps redacted ones.
    pub fn new(
        reviewer: &str,
        gates: &Gates<'_>,
        texts: &ReviewTexts,
        incidents: &[ReviewIncident],
        scrubber: &Scrubber,
    ) -> Self {
        let examined = gates.examine(texts);
        let mut judgement = examined.judgement;
        let mut review = examined.review;
        for incident in incidents {
            judgement.reject(incident.problem, &incident.reason);
        }
        // A process that failed explains whatever is wrong with its trace, so it is named first.
        judgement.reasons.rotate_right(incidents.len());

        let kept_paths: &[String] = if judgement.accepted { &examined.consulted } else { &[] };
        let kept = scrub(texts, kept_paths, scrubber);

        // Whoever verifies the proof has only the redacted texts, so the proof says what the gates find in those.
        let mut after_redaction = None;
        if judgement.accepted && !is_unchanged(&kept, texts) {
            let redacted_gates = Gates {
                is_redacted: true,
                ..*gates
            };
            let again = redacted_gates.examine(&kept);
            review = again.review;
            if !again.judgement.finds_the_same_as(&judgement) {
                after_redaction = Some(again.judgement);
            }
            if review.is_none() {
                let reason = "with the secret variables redacted, its answer is unusable";
                judgement.reject(ReviewProblem::ReviewerFailed, reason);
            }
        }

        if !judgement.accepted {
            review = None;
        }
        for reason in &mut judgement.reasons {
            *reason = scrubber.text(reason);
        }

        let mut files = Vec::new();
        let mut members = Vec::new();
        for (path, text) in kept.files {
            let digest = Digest::of_bytes(text.as_bytes());
            files.push((path, digest));
            members.push((file_member(digest), text));
        }
        let trace = Digest::of_bytes(kept.trace.as_bytes());
        members.push((trace_member(trace), kept.trace));

        Self {
            attempt: ReviewAttempt {
                reviewer: scrubber.text(reviewer),
                context: gates.context.clone(),
                judgement,
                after_redaction,
                trace,
                files,
            },
            members,
            review,
            session_id: examined.session_id,
        }
    }
}

/// The texts without their secrets, and with only the files at `kept_paths`.
fn scrub(texts: &ReviewTexts, kept_paths: &[String], scrubber: &Scrubber) -> ReviewTexts {
    let mut files = BTreeMap::new();
    for path in kept_paths {
        if let Some(text) = texts.files.get(path) {
            files.insert(path.clone(), scrubber.text(text));
        }
    }
    ReviewTexts {
        diff: scrubber.text(&texts.diff),
        trace: scrubber.json(&texts.trace),
        files,
    }
}

/// Whether each of the `kept` texts is as it is among the `originals`.
fn is_unchanged(kept: &ReviewTexts, originals: &ReviewTexts) -> bool {
    let is_original = |(path, text): (&String, &String)| originals.files.get(path) == Some(text);
    kept.diff == originals.diff && kept.trace == originals.trace && kept.files.iter().all(is_original)
}
