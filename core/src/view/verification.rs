//! What a verification found: its requirements, checks, review and audits.

use serde::Deserialize;

use super::change::{self, FileDiff, Note, ReviewGaps};
use super::model::{Badge, Tone, VerdictBasis, in_words, models};
use super::trace::{self, ClaimView};
use crate::audit;
use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::json;
use crate::base::terminal::{argv_line, counted, printable};
use crate::protocol::check::{CheckResult, log_ref};
use crate::protocol::evidence::Stages;
use crate::protocol::inputs::Inputs;
use crate::protocol::outcome::Outcome;
use crate::protocol::profile::Stage;
use crate::protocol::review::{ReviewFinding, ReviewVerdict};
use crate::runners::RunnerSummary;
use crate::verify::proof::{
    DIFF_FILE, ExecutedCommand, Observations, RecheckResult, ReviewRecheck, RulesVersion, TraceAudit, trace_member,
};

models! {
    pub struct VerificationView {
        pub requirements: Vec<RequirementView>,
        pub checks: Vec<CheckView>,
        /// What the reviewer says that it did.
        pub forensics: Vec<String>,
        /// Why earlier reviews were rejected.
        pub rejections: Vec<String>,
        pub notices: Vec<Note>,
        pub citations: Vec<Note>,
        /// Null if no diff was kept.
        pub change: Option<Vec<FileDiff>>,
        pub reviewer_trace: Option<String>,
        pub audits: Vec<AuditView>,
    }

    pub struct RequirementView {
        pub id: String,
        /// Null without the contract.
        pub text: Option<String>,
        pub status: Badge,
        pub findings: Vec<FindingView>,
    }

    pub struct FindingView {
        pub class: String,
        pub expected: String,
        pub actual: String,
        pub evidence: String,
    }

    pub struct CheckView {
        pub stage: &'static str,
        pub command: String,
        pub status: Badge,
        /// The runner's own count of its tests.
        pub tests: Option<String>,
        pub log: Option<String>,
    }

    /// The audit of an implementer's trace, as it was recorded. It took the project, so it cannot be made again.
    pub struct AuditView {
        pub verdict: Badge,
        pub claims: Vec<ClaimView>,
        pub trace: Option<String>,
    }
}

/// Parts that were found to agree. A bare Evidence Package has only its stages.
pub(super) struct VerifiedParts<'a> {
    pub stages: &'a Stages,
    pub inputs: Option<&'a Inputs>,
    pub observations: &'a Observations,
    /// What today's gates make of the review of a finished run.
    pub recheck: Option<&'a ReviewRecheck>,
    pub folder: Option<&'a dyn Folder>,
}

impl VerificationView {
    pub(super) fn of(parts: &VerifiedParts<'_>) -> Result<Self, Invalid> {
        let (observed, attempt) = (parts.observations, parts.observations.accepted());
        let reviewer_trace = attempt.map(|attempt| trace_member(attempt.trace));
        let trace = reviewer_trace.as_deref().and_then(|name| parts.text(name));
        let cited = attempt
            .zip(trace)
            .map(|(attempt, trace)| attempt.context.quotes_in(&trace));
        let mut citations: Vec<_> = cited.into_iter().flatten().map(Note::citation).collect();
        let diff = observed.diff.and_then(|_| parts.text(DIFF_FILE));
        let rejected = observed.reviews.iter().filter(|attempt| !attempt.judgement.accepted);
        let mut notices: Vec<_> = observed.notices.iter().map(Note::notice).collect();
        let notes = notices.iter_mut().chain(&mut citations);
        Ok(Self {
            change: diff.map(|diff| change::files(&diff, parts.gaps(), notes)).transpose()?,
            requirements: parts.requirements(),
            checks: parts.checks(),
            forensics: parts
                .stages
                .review()
                .iter()
                .flat_map(|review| &review.forensics)
                .map(|it| printable(it))
                .collect(),
            rejections: rejected
                .map(|it| printable(&format!("{}: {}", it.reviewer, it.judgement.reasons.join("; "))))
                .collect(),
            notices,
            citations,
            reviewer_trace,
            audits: observed.audits.iter().map(AuditView::of).collect::<Result<_, _>>()?,
        })
    }

    /// What decides nothing, but should not be overlooked.
    pub(super) fn cautions(&self) -> Option<VerdictBasis> {
        let claims = self.audits.iter().flat_map(|audit| &audit.claims);
        let contradicted = claims.filter(|claim| claim.verdict.tone == Tone::Bad).count();
        let counts = [(self.notices.len(), "notice"), (contradicted, "contradicted claim")];
        let mut found = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, thing)| counted(count, thing));
        let badge = Tone::Doubt.badge(&"cautions", found.next()?);
        let more = found.next().map(|more| format!("And {more}. ")).unwrap_or_default();
        Some(badge.on("Worth a look", more + "The outcome does not depend on these."))
    }
}

pub(super) fn outcome_badge(outcome: Outcome) -> Badge {
    match outcome {
        Outcome::Pass => Tone::Good.badge(&outcome, "Passed"),
        Outcome::Fail => Tone::Bad.badge(&outcome, "Failed"),
        Outcome::Undecidable => Tone::Doubt.badge(&outcome, "Undecidable: the reviewer could not tell"),
        Outcome::BlockedSafety => Tone::Bad.badge(&outcome, "Blocked for safety"),
    }
}

impl VerifiedParts<'_> {
    fn text(&self, name: &str) -> Option<String> {
        self.folder?.text(name).ok()
    }

    /// What the last reviewer did not read, as far as today's rules have judged that.
    fn gaps(&self) -> Option<ReviewGaps<'_>> {
        let attempt = self.observations.reviews.last()?;
        let is_redacted = attempt.after_redaction.is_some();
        let judgement = match self.recheck {
            Some(recheck) if recheck.result == RecheckResult::AcceptedByNewerRules => return None,
            Some(recheck) => &recheck.judgement,
            None if self.observations.rules_version != RulesVersion::CURRENT => return None,
            None => attempt.after_redaction.as_ref().unwrap_or(&attempt.judgement),
        };
        // A reviewer that failed may have left no trace to judge.
        let was_judged = judgement.accepted || is_redacted || !judgement.unread.is_empty();
        was_judged.then(|| ReviewGaps::of(judgement, is_redacted))
    }

    pub fn checks_ground(&self) -> VerdictBasis {
        let (all, failed) = (
            self.stages.checks().count(),
            self.stages.checks().filter(|it| !it.passed).count(),
        );
        let badge = match (all, failed) {
            (0, _) => Tone::Plain.named(&"not_run"),
            (_, 0) => Tone::Good.badge(&"passed", format!("{all} of {all} passed")),
            _ => Tone::Bad.badge(&"failed", format!("{failed} of {all} failed")),
        };
        let when = match (self.stages.result(Stage::Smoke), self.stages.result(Stage::Final)) {
            (_, Some(_)) => "They ran before the review, and again after it.",
            (Some(_), None) => "Only those before the review ran.",
            (None, None) => "No check has a result.",
        };
        badge.on("Checks", when)
    }

    pub fn review_ground(&self) -> VerdictBasis {
        let Some(review) = self.stages.review() else {
            let why = self
                .observations
                .reviews
                .last()
                .map(|attempt| attempt.judgement.reasons.join("; "));
            let badge = if why.is_some() {
                Tone::Doubt.named(&"rejected")
            } else {
                Tone::Plain.named(&"not_run")
            };
            return badge.on(
                "Review",
                why.map_or("Nobody has reviewed the commit.".into(), |why| printable(&why)),
            );
        };
        if self.recheck.is_some_and(|recheck| !recheck.is_confirmed()) {
            return Tone::Doubt
                .named(&review.verdict)
                .on("Review", "Today's rules do not confirm this review.");
        }
        let badge = match review.verdict {
            ReviewVerdict::NoDefectFound => Tone::Good.named(&review.verdict),
            ReviewVerdict::Undecidable => Tone::Doubt.named(&review.verdict),
            ReviewVerdict::Fail => Tone::Bad.badge(&review.verdict, counted(review.findings.len(), "finding")),
        };
        let detail = match self.observations.accepted() {
            None => "There is no trace to show what the reviewer read.",
            Some(attempt) if attempt.after_redaction.is_some() => {
                "Redaction keeps some reads from being checked again."
            }
            Some(attempt) if attempt.judgement.unread.is_empty() => {
                "Its trace shows that it read every line that it had to."
            }
            Some(_) => "Its trace shows that it left lines of the change unread.",
        };
        badge.on("Review", detail)
    }

    fn requirements(&self) -> Vec<RequirementView> {
        let findings = self.stages.findings();
        let items: indexmap::IndexMap<_, _> = match self.inputs {
            Some(inputs) => inputs
                .contract
                .acceptance
                .iter()
                .map(|it| (&it.contract_item_id, Some(&it.requirement)))
                .collect(),
            None => findings
                .iter()
                .map(|finding| (&finding.contract_item_id, None))
                .collect(),
        };
        let requirements = items.into_iter().map(|(id, text)| {
            let findings: Vec<_> = findings
                .iter()
                .filter(|it| it.contract_item_id == *id)
                .map(FindingView::of)
                .collect();
            let is_assigned = self
                .inputs
                .is_some_and(|it| it.profile.l1_review.iter().any(|it| it.contract_item_id == *id));
            let status = match self.stages.review().map(|review| review.verdict) {
                Some(ReviewVerdict::Undecidable) if !findings.is_empty() => Tone::Doubt.named(&"undecidable"),
                Some(_) if !findings.is_empty() => Tone::Bad.badge(&"findings", counted(findings.len(), "finding")),
                Some(verdict @ ReviewVerdict::NoDefectFound) if is_assigned => Tone::Good.named(&verdict),
                Some(_) if is_assigned => Tone::Plain.named(&"no_finding"),
                _ => Tone::Plain.named(&"not_reviewed"),
            };
            RequirementView {
                id: printable(id),
                text: text.map(|text| printable(text)),
                status,
                findings,
            }
        });
        requirements.collect()
    }

    fn checks(&self) -> Vec<CheckView> {
        let Observations { setup, on_base, .. } = self.observations;
        let aside = [("Set-up", setup), ("On the base, with the commit's tests", on_base)].into_iter();
        let aside = aside.flat_map(|(stage, all)| all.iter().map(move |it| self.executed(stage, it)));
        let stages = [("Before the review", Stage::Smoke), ("After the review", Stage::Final)];
        let results = stages.into_iter().flat_map(|(name, stage)| {
            self.stages
                .checks_of(stage)
                .iter()
                .map(move |check| self.result(name, check))
        });
        aside.chain(results).collect()
    }

    fn executed(
        &self,
        stage: &'static str,
        ExecutedCommand {
            argv,
            exit_code,
            log_digest,
        }: &ExecutedCommand,
    ) -> CheckView {
        let label = exit_code.map_or("No exit code".into(), |code| format!("Exit {code}"));
        self.check(stage, argv, Tone::Plain.badge(&"ran", label), log_ref(*log_digest))
    }

    fn result(&self, stage: &'static str, check: &CheckResult) -> CheckView {
        let status = match (check.exit_code, check.objection) {
            _ if check.passed => Tone::Good.named(&"passed"),
            (_, Some(objection)) => Tone::Bad.badge(&"failed", format!("Exit 0, but {}", objection.meaning())),
            (Some(code), None) if !check.timed_out => Tone::Bad.badge(&"failed", format!("Exit {code}")),
            _ => Tone::Bad.badge(&"failed", "Timed out"),
        };
        let id = [check.check_id.to_string()];
        self.check(
            stage,
            if check.argv.is_empty() { &id } else { &check.argv },
            status,
            check.log_ref.clone(),
        )
    }

    fn check(&self, stage: &'static str, argv: &[String], status: Badge, log: String) -> CheckView {
        let tests = self
            .text(&log)
            .and_then(|text| RunnerSummary::parse(&text).counts())
            .map(|counts| counts.to_string());
        let command = printable(&argv_line(argv));
        CheckView {
            stage,
            command,
            status,
            tests,
            log: self.folder.map(|_| log),
        }
    }
}

impl FindingView {
    fn of(finding: &ReviewFinding) -> Self {
        let [expected, actual, evidence] =
            [&finding.expected, &finding.actual, &finding.evidence].map(|it| printable(it));
        Self {
            class: in_words(&finding.class),
            expected,
            actual,
            evidence,
        }
    }
}

impl AuditView {
    fn of(audited: &TraceAudit) -> Result<Self, Invalid> {
        #[derive(Deserialize)]
        struct Recorded {
            verdict: audit::ClaimVerdict,
            claims: Vec<RecordedClaim>,
        }
        #[derive(Deserialize)]
        struct RecordedClaim {
            text: String,
            verdict: audit::ClaimVerdict,
            detail: String,
            command: Option<String>,
        }
        let Recorded { verdict, claims } = json::decode(&audited.audit).map_err(|it| it.within("a trace's audit"))?;
        let claims = claims.into_iter().map(
            |RecordedClaim {
                 text,
                 verdict,
                 detail,
                 command,
             }| ClaimView {
                text,
                verdict: trace::badge(verdict),
                detail,
                command,
                calls: Vec::new(),
            },
        );
        Ok(Self {
            verdict: trace::badge(verdict),
            claims: claims.collect(),
            trace: audited.trace.map(trace_member),
        })
    }
}
