//! Holding a stored review and stored checks against today's rules.
//!
//! Under the rules that judged it, the gates must find exactly what the proof states. Under other rules a difference is no
//! sign of forgery: the proof stands, and its review is no longer called checked.

use std::collections::BTreeMap;

use super::observed::file_member;
use super::{Caveat, CaveatCode, DIFF_FILE, Observations, ReviewAttempt, RulesVersion, trace_member};
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::folder::Folder;
use crate::base::json::{self, Value};
use crate::base::lists::distinct;
use crate::base::redact::REDACTED;
use crate::base::terminal::{argv_line, some_of};
use crate::protocol::check::confirm_inherited_passes;
use crate::protocol::evidence::Evidence;
use crate::protocol::inputs::Inputs;
use crate::protocol::profile::Stage;
use crate::protocol::review::ReviewBindings;
use crate::verify::review::{ExaminedReview, GateResult, Gates, ReviewProblem, ReviewTexts};
use crate::{invalid, require};

/// What today's gates make of a review that was accepted.
pub struct ReviewRecheck {
    /// What they find in the stored texts, which are redacted.
    pub judgement: GateResult,
    pub result: RecheckResult,
}

/// Whether today's gates confirm a review that was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecheckResult {
    /// The stored trace passes the gates.
    Confirmed,
    /// It passes but for lines that redaction has made incomparable.
    ConfirmedButForRedaction,
    /// Older rules accepted it, and today's do not.
    AcceptedByOlderRules,
    /// Newer rules accepted it, and this release cannot follow them.
    AcceptedByNewerRules,
}

impl ReviewRecheck {
    /// Passes the stored texts through the gates again. `recorded` is the review in the Evidence.
    fn new(
        attempt: &ReviewAttempt,
        rules: RulesVersion,
        recorded: &Value,
        gates: &Gates<'_>,
        folder: &dyn Folder,
    ) -> Result<Self, Invalid> {
        let texts = stored_texts(attempt, folder)?;
        let ExaminedReview { judgement, review, .. } = gates.examine(&texts);
        let is_the_recorded_one = review.is_some_and(|review| json::equal(&review, recorded));
        let excuse = redaction_excuse(attempt, &texts);

        if rules == RulesVersion::CURRENT {
            let stated = excuse.unwrap_or(&attempt.judgement);
            let is_acceptable = judgement.accepted || excuse.is_some();
            if !judgement.finds_the_same_as(stated) || !is_acceptable {
                let reasons: String = judgement.reasons.iter().map(|reason| format!("; {reason}")).collect();
                return Err(invalid!(
                    "the reviewer's trace does not give the stated result{reasons}"
                ));
            }
            require!(
                is_the_recorded_one,
                "the review in its Evidence is not the one in the reviewer's trace"
            );
        }

        let result = if is_the_recorded_one && judgement.accepted {
            RecheckResult::Confirmed
        } else if is_the_recorded_one && excuse.is_some_and(|stated| judgement.finds_the_same_as(stated)) {
            RecheckResult::ConfirmedButForRedaction
        } else if rules < RulesVersion::CURRENT {
            RecheckResult::AcceptedByOlderRules
        } else {
            RecheckResult::AcceptedByNewerRules
        };
        Ok(Self { judgement, result })
    }

    /// Whether the stored trace passes today's gates, but for what redaction explains.
    pub fn is_confirmed(&self) -> bool {
        matches!(
            self.result,
            RecheckResult::Confirmed | RecheckResult::ConfirmedButForRedaction
        )
    }

    /// What a reader should know of the review.
    pub fn caveats(&self) -> Vec<Caveat> {
        self.caveat_on_result()
            .into_iter()
            .chain(self.caveat_on_exemptions())
            .collect()
    }

    /// A lock file or an overlong line can change what runs, although no reviewer has to read it.
    fn caveat_on_exemptions(&self) -> Option<Caveat> {
        let exempt: Vec<_> = self
            .judgement
            .exempt
            .iter()
            .map(|file| format!("{} ({})", file.path, word(&file.reason)))
            .collect();
        if exempt.is_empty() || !self.is_confirmed() {
            return None;
        }
        let reason = format!("the reviewer did not have to read all of {}", some_of(&exempt));
        Some(Caveat {
            code: CaveatCode::FilesExempt,
            reason,
        })
    }

    /// Why today's gates do not confirm the review.
    fn objections(&self) -> String {
        match self.judgement.reasons.as_slice() {
            [] => "they find another review in the trace".to_owned(),
            reasons => reasons.join("; "),
        }
    }

    fn caveat_on_result(&self) -> Option<Caveat> {
        let why = self.objections();
        let (code, reason) = match self.result {
            RecheckResult::Confirmed => return None,
            RecheckResult::ConfirmedButForRedaction => (
                CaveatCode::LinesRedacted,
                "some lines were redacted, so only the signer's word shows that the reviewer read them".to_owned(),
            ),
            RecheckResult::AcceptedByOlderRules => (
                CaveatCode::ReviewJudgedOtherwise,
                format!("an older agentkit accepted its review, and today's rules would not: {why}"),
            ),
            RecheckResult::AcceptedByNewerRules => (
                CaveatCode::ReviewJudgedOtherwise,
                "a newer agentkit accepted its review, by rules that this one lacks; upgrade agentkit to check it"
                    .to_owned(),
            ),
        };
        Some(Caveat { code, reason })
    }
}

/// Passes the accepted review, if there is one, through today's gates.
pub(super) fn recheck_accepted_review(
    evidence: &Evidence,
    inputs: &Inputs,
    observations: &Observations,
    folder: &dyn Folder,
) -> Result<Option<ReviewRecheck>, Invalid> {
    let Some(attempt) = observations.accepted() else {
        return Ok(None);
    };
    let review = evidence
        .stages
        .review()
        .ok_or_else(|| invalid!("its Evidence has no review"))?;
    // The Evidence was found to agree with these.
    let bindings = ReviewBindings::claimed_by(review);
    let gates = Gates {
        context: &attempt.context,
        bindings: &bindings,
        contract: &inputs.contract,
        is_redacted: true,
    };
    let recorded = json::to_value(review);
    let recheck = ReviewRecheck::new(attempt, observations.rules_version, &recorded, &gates, folder)?;
    Ok(Some(recheck))
}

/// Refuses a pass that rests on what another build accepted and today's rules do not. `folder` is the run's own.
///
/// The final checks have only just run, but the smoke checks and the review may be that build's.
pub fn confirm_inherited_steps(evidence: &Evidence, inputs: &Inputs, folder: &dyn Folder) -> Result<(), Invalid> {
    confirm_inherited_passes(evidence.stages.checks_of(Stage::Smoke), &inputs.profile, folder)?;

    let observations = Observations::stored_in(folder)?;
    if observations.rules_version >= RulesVersion::CURRENT {
        return Ok(());
    }
    match recheck_accepted_review(evidence, inputs, &observations, folder)? {
        Some(recheck) if !recheck.is_confirmed() => Err(invalid!(
            "another build accepted the review, and this one would not: {}",
            recheck.objections()
        )),
        _ => Ok(()),
    }
}

/// A caveat for each check that older rules passed, and whose log today's rules would hold against it.
pub(super) fn checks_judged_otherwise(evidence: &Evidence, folder: &dyn Folder) -> Vec<Caveat> {
    let mut reasons = Vec::new();
    for check in evidence.stages.checks() {
        let Ok(log) = folder.text(&check.log_ref) else { continue };
        if let Some(objection) = check.objection_in_log(&log) {
            let command = argv_line(&check.argv);
            reasons.push(format!(
                "an older agentkit passed `{command}`, and today's would not: {}",
                objection.meaning()
            ));
        }
    }
    let reasons = distinct(reasons.into_iter());
    reasons
        .into_iter()
        .map(|reason| Caveat {
            code: CaveatCode::CheckJudgedOtherwise,
            reason,
        })
        .collect()
}

fn stored_texts(attempt: &ReviewAttempt, folder: &dyn Folder) -> Result<ReviewTexts, Invalid> {
    let mut files = BTreeMap::new();
    for (path, digest) in &attempt.files {
        files.insert(path.clone(), folder.text(&file_member(*digest))?);
    }
    Ok(ReviewTexts {
        diff: folder.text(DIFF_FILE)?,
        trace: folder.text(&trace_member(attempt.trace))?,
        files,
    })
}

/// What the proof says that the gates find after redaction, if redaction can explain it.
fn redaction_excuse<'a>(attempt: &'a ReviewAttempt, texts: &ReviewTexts) -> Option<&'a GateResult> {
    let stated = attempt.after_redaction.as_ref()?;
    let is_about_text =
        |problem: &ReviewProblem| matches!(problem, ReviewProblem::ChangeUnread | ReviewProblem::CitationInvalid);
    if !stated.problems.iter().all(is_about_text) {
        return None;
    }

    let mut all_texts = [&texts.diff, &texts.trace].into_iter().chain(texts.files.values());
    let was_redacted = all_texts.any(|text| text.contains(REDACTED));
    was_redacted.then_some(stated)
}
