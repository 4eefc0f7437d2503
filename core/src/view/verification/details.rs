//! What a verification found: its requirements, checks, review and audits.

use indexmap::IndexSet;

use super::change::{self, ParsedDiff, ReviewGaps};
use super::grounds::{cautions_basis, checks_basis, review_basis, sandbox_basis};
use super::parts::{TrustBasis, VerifiedParts};
use crate::base::error::Invalid;
use crate::base::terminal::{argv_line, counted, printable};
use crate::protocol::check::{CheckResult, log_ref};
use crate::protocol::profile::Stage;
use crate::protocol::review::{ReviewFinding, ReviewVerdict};
use crate::runners::RunnerSummary;
use crate::verify::proof::{DIFF_FILE, ExecutedCommand, Observations, RecheckResult, RulesVersion, trace_member};
use crate::verify::review::CitedQuote;
use crate::view::claims::recorded_audit_view;
use crate::view::model::{
    Badge, Body, CheckView, FindingView, RequirementView, Tone, VerificationView, View, in_words,
};

/// Shows all the parts of a verification under its `verdict`. The caller adds the facts.
pub fn view(kind: &'static str, verdict: Badge, parts: &VerifiedParts<'_>, trust: TrustBasis) -> Result<View, Invalid> {
    let verification = body(parts)?;

    let mut view = View::new(kind, verdict);
    if let Some(inputs) = parts.inputs {
        view.subject = printable(&inputs.contract.objective);
    }
    view.grounds = vec![
        checks_basis(parts),
        review_basis(parts),
        trust.integrity,
        trust.signature,
        sandbox_basis(parts),
    ];
    view.grounds.extend(cautions_basis(&verification));
    view.body = Some(Body::Verification(Box::new(verification)));
    Ok(view)
}

fn body(parts: &VerifiedParts<'_>) -> Result<VerificationView, Invalid> {
    let observations = parts.observations;
    let diff_text = if observations.diff.is_some() {
        parts.text(DIFF_FILE)
    } else {
        None
    };
    let diff = diff_text.as_deref().map(ParsedDiff::parse).transpose()?;
    let diff = diff.as_ref();

    let forensics = match parts.stages.review() {
        Some(review) => review.forensics.iter().map(|step| printable(step)).collect(),
        None => Vec::new(),
    };
    Ok(VerificationView {
        requirements: requirements(parts),
        checks: checks(parts),
        forensics,
        rejections: rejections(observations),
        notices: observations
            .notices
            .iter()
            .map(|notice| change::notice_note(notice, diff))
            .collect(),
        citations: cited_quotes(parts)
            .iter()
            .map(|quote| change::citation_note(quote, diff))
            .collect(),
        change: diff.map(|diff| diff.files(review_gaps(parts).as_ref())),
        reviewer_trace: observations.accepted().map(|attempt| trace_member(attempt.trace)),
        audits: observations
            .audits
            .iter()
            .map(recorded_audit_view)
            .collect::<Result<_, _>>()?,
    })
}

fn rejections(observations: &Observations) -> Vec<String> {
    let rejected = observations
        .reviews
        .iter()
        .filter(|attempt| !attempt.judgement.accepted);
    rejected
        .map(|attempt| {
            printable(&format!(
                "{}: {}",
                attempt.reviewer,
                attempt.judgement.reasons.join("; ")
            ))
        })
        .collect()
}

/// What the accepted review cites, if its trace is at hand.
fn cited_quotes(parts: &VerifiedParts<'_>) -> Vec<CitedQuote> {
    if let Some(attempt) = parts.observations.accepted()
        && let Some(trace) = parts.text(&trace_member(attempt.trace))
    {
        return attempt.context.quotes_in(&trace);
    }
    Vec::new()
}

/// What the last reviewer did not read, as far as today's rules have judged that.
fn review_gaps<'a>(parts: &VerifiedParts<'a>) -> Option<ReviewGaps<'a>> {
    let attempt = parts.observations.reviews.last()?;
    let is_redacted = attempt.after_redaction.is_some();
    let judgement = match parts.recheck {
        Some(recheck) if recheck.result == RecheckResult::AcceptedByNewerRules => return None,
        Some(recheck) => &recheck.judgement,
        None if parts.observations.rules_version != RulesVersion::CURRENT => return None,
        None => attempt.after_redaction.as_ref().unwrap_or(&attempt.judgement),
    };

    // A reviewer that failed may have left no trace to judge.
    let was_judged = judgement.accepted || is_redacted || !judgement.unread.is_empty();
    was_judged.then(|| ReviewGaps::new(judgement, is_redacted))
}

/// The contract's requirements. Without the contract, only those with a finding are known.
fn requirements(parts: &VerifiedParts<'_>) -> Vec<RequirementView> {
    let Some(inputs) = parts.inputs else {
        let ids: IndexSet<&str> = parts
            .stages
            .findings()
            .iter()
            .map(|finding| &*finding.contract_item_id)
            .collect();
        return ids.into_iter().map(|id| requirement(parts, id, None)).collect();
    };
    let items = inputs.contract.acceptance.iter();
    items
        .map(|item| requirement(parts, &item.contract_item_id, Some(&item.requirement)))
        .collect()
}

fn requirement(parts: &VerifiedParts<'_>, id: &str, text: Option<&str>) -> RequirementView {
    let findings: Vec<FindingView> = parts
        .stages
        .findings()
        .iter()
        .filter(|finding| *finding.contract_item_id == *id)
        .map(finding_view)
        .collect();
    let is_assigned_to_review = parts.inputs.is_some_and(|inputs| {
        inputs
            .profile
            .l1_review
            .iter()
            .any(|item| *item.contract_item_id == *id)
    });

    let status = match parts.stages.review().map(|review| review.verdict) {
        Some(ReviewVerdict::Undecidable) if !findings.is_empty() => Badge::from_code(Tone::Doubt, "undecidable"),
        Some(_) if !findings.is_empty() => Badge::new(Tone::Bad, "findings", counted(findings.len(), "finding")),
        Some(ReviewVerdict::NoDefectFound) if is_assigned_to_review => {
            Badge::from_code(Tone::Good, ReviewVerdict::NoDefectFound)
        }
        Some(_) if is_assigned_to_review => Badge::from_code(Tone::Plain, "no_finding"),
        _ => Badge::from_code(Tone::Plain, "not_reviewed"),
    };
    RequirementView {
        id: printable(id),
        text: text.map(printable),
        status,
        findings,
    }
}

fn finding_view(finding: &ReviewFinding) -> FindingView {
    FindingView {
        class: in_words(finding.class),
        expected: printable(&finding.expected),
        actual: printable(&finding.actual),
        evidence: printable(&finding.evidence),
    }
}

/// Every command that ran, in the order of the stages.
fn checks(parts: &VerifiedParts<'_>) -> Vec<CheckView> {
    let mut views = Vec::new();
    for command in &parts.observations.setup {
        views.push(undecisive_command(parts, "Set-up", command));
    }
    for command in &parts.observations.on_base {
        views.push(undecisive_command(
            parts,
            "On the base, with the commit's tests",
            command,
        ));
    }
    for check in parts.stages.checks_of(Stage::Smoke) {
        views.push(check_result(parts, "Before the review", check));
    }
    for check in parts.stages.checks_of(Stage::Final) {
        views.push(check_result(parts, "After the review", check));
    }
    views
}

/// A command whose exit code is neither a pass nor a failure.
fn undecisive_command(parts: &VerifiedParts<'_>, stage: &'static str, command: &ExecutedCommand) -> CheckView {
    let label = match command.exit_code {
        Some(code) => format!("Exit {code}"),
        None => "No exit code".to_owned(),
    };
    let status = Badge::new(Tone::Plain, "ran", label);
    check_view(parts, stage, &command.argv, status, &log_ref(command.log_digest))
}

fn check_result(parts: &VerifiedParts<'_>, stage: &'static str, check: &CheckResult) -> CheckView {
    let status = if check.passed {
        Badge::from_code(Tone::Good, "passed")
    } else {
        Badge::new(Tone::Bad, "failed", why_it_failed(check))
    };
    let only_id = [check.check_id.to_string()];
    let argv: &[String] = if check.argv.is_empty() { &only_id } else { &check.argv };
    check_view(parts, stage, argv, status, &check.log_ref)
}

fn why_it_failed(check: &CheckResult) -> String {
    if let Some(objection) = check.objection {
        return format!("Exit 0, but {}", objection.meaning());
    }
    match check.exit_code {
        Some(code) if !check.timed_out => format!("Exit {code}"),
        _ => "Timed out".to_owned(),
    }
}

fn check_view(parts: &VerifiedParts<'_>, stage: &'static str, argv: &[String], status: Badge, log: &str) -> CheckView {
    let counts = parts.text(log).and_then(|text| RunnerSummary::parse(&text).counts());
    CheckView {
        stage,
        command: printable(&argv_line(argv)),
        status,
        tests: counts.map(|counts| counts.to_string()),
        log: parts.folder.is_some().then(|| log.to_owned()),
    }
}
