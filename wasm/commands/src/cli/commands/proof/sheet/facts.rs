//! What a sheet says of a verification, row by row.

use agentkit_core::base::field::word;
use agentkit_core::base::json::Value;
use agentkit_core::base::terminal::{argv_line, some_of};
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::check::{CheckLog, CheckResult};
use agentkit_core::protocol::evidence::Stages;
use agentkit_core::protocol::inputs::Inputs;
use agentkit_core::protocol::profile::{HumanGate, Stage};
use agentkit_core::protocol::review::{Review, ReviewFinding, ReviewVerdict};
use agentkit_core::runners::RunnerSummary;
use agentkit_core::trace::LineSet;
use agentkit_core::verify::change::Notice;
use agentkit_core::verify::proof::{ExecutedCommand, Observations, ReviewAttempt, ReviewRecheck, TraceAudit};
use agentkit_core::verify::report::RunStatus;
use agentkit_core::verify::review::{ReviewProblem, UnreadLines};

use super::{Sheet, SheetEntry};
use crate::cli::paint::Style;

pub struct Facts<'a> {
    pub artifact: &'a ArtifactRef,
    pub stages: &'a Stages,
    pub inputs: &'a Inputs,
    pub observations: &'a Observations,
    /// What today's gates make of a stored proof's review.
    pub recheck: Option<&'a ReviewRecheck>,
    pub member: &'a dyn Fn(&str) -> Option<Vec<u8>>,
}

impl Sheet {
    pub fn of(status: RunStatus, facts: &Facts<'_>) -> Self {
        let Facts {
            artifact,
            stages,
            inputs: Inputs { contract, profile },
            observations,
            ..
        } = facts;
        let mut sheet = Self {
            status,
            rows: Vec::new(),
        };
        sheet.add("Commit", [SheetEntry::plain(&artifact.artifact_sha)]);
        sheet.add("Base", [SheetEntry::plain(&artifact.base_sha)]);
        sheet.add(
            "Required",
            contract
                .acceptance
                .iter()
                .map(|item| SheetEntry::plain(&item.requirement)),
        );
        sheet.add(
            "Set-up",
            observations
                .setup
                .iter()
                .map(|command| SheetEntry::plain(&argv_line(&command.argv))),
        );
        sheet.add("On base", observations.on_base.iter().map(on_base));
        sheet.add(
            "Checks",
            stages.checks_of(Stage::Smoke).iter().map(|it| check(it, facts)),
        );
        sheet.add("Review", review(facts));
        sheet.add("Findings", stages.review().into_iter().flat_map(findings));
        sheet.add(
            "Again",
            stages.checks_of(Stage::Final).iter().map(|it| check(it, facts)),
        );
        sheet.add("Notices", observations.notices.iter().map(notice));
        let allowed = profile.allowed_validation_changes.iter();
        sheet.add(
            "Allowed",
            allowed.map(|path| SheetEntry::quotes(path, Style::Doubt, "may change, although it is protected")),
        );
        sheet.add("Claims", observations.audits.iter().flat_map(claims));
        let gate = Some(profile.human_gate).filter(|gate| *gate != HumanGate::None);
        sheet.add(
            "Pending",
            gate.map(|gate| SheetEntry::says(Style::Doubt, &format!("a person's approval: {}", word(&gate)))),
        );
        sheet
    }
}

fn on_base(check: &ExecutedCommand) -> SheetEntry {
    let ending = check
        .exit_code
        .map_or("gave no exit code".into(), |code| format!("exited with {code}"));
    SheetEntry::quotes(&argv_line(&check.argv), Style::Faint, &ending)
}

fn check(result: &CheckResult, facts: &Facts<'_>) -> SheetEntry {
    let (tone, ending) = match (result.exit_code, result.objection) {
        _ if result.passed => (Style::Good, "passed".to_owned()),
        (_, Some(objection)) => (Style::Bad, format!("exited with 0, but {}", objection.meaning())),
        (Some(code), None) => (Style::Bad, format!("failed with exit code {code}")),
        (None, None) => (Style::Bad, "timed out".to_owned()),
    };
    // A log that was cut may have lost some of its summaries.
    let log = (facts.member)(&result.log_ref).filter(|log| !CheckLog::was_cut(log));
    let counts = log.and_then(|log| RunnerSummary::parse(&String::from_utf8_lossy(&log)).counts());
    let counts = counts.map(|it| {
        format!(
            " (tests: {} passed, {} failed, {} skipped)",
            it.passed, it.failed, it.skipped
        )
    });
    SheetEntry::quotes(&argv_line(&result.argv), tone, &(ending + &counts.unwrap_or_default()))
}

fn review(
    Facts {
        stages,
        observations,
        recheck,
        ..
    }: &Facts<'_>,
) -> Vec<SheetEntry> {
    let review = stages.review();
    let rejected = observations
        .reviews
        .iter()
        .filter(|attempt| !attempt.judgement.accepted);
    let mut entries: Vec<_> = rejected
        .flat_map(|attempt| rejection(attempt, review.is_none()))
        .collect();
    let Some(review) = review else { return entries };
    let (tone, verdict) = match review.verdict {
        ReviewVerdict::NoDefectFound => (Style::Good, "found no defect"),
        ReviewVerdict::Fail => (Style::Bad, "found a defect"),
        ReviewVerdict::Undecidable => (Style::Doubt, "could not decide"),
    };
    let Some(ReviewAttempt {
        reviewer, judgement, ..
    }) = observations.accepted()
    else {
        entries.push(SheetEntry::says(
            Style::Doubt,
            &format!("{verdict}, but no trace shows what the reviewer read"),
        ));
        return entries;
    };
    if let Some(recheck) = recheck
        && !recheck.is_confirmed()
    {
        entries.push(SheetEntry::quotes(
            reviewer,
            Style::Doubt,
            &format!("{verdict}, but today's rules do not confirm that"),
        ));
        entries.extend(recheck.judgement.unread.iter().map(unread));
        return entries;
    }
    let reading = if judgement.unread.is_empty() {
        ", and its trace shows that it read the change"
    } else {
        ""
    };
    entries.push(SheetEntry::quotes(reviewer, tone, &format!("{verdict}{reading}")));
    let exempt = judgement.exempt.iter();
    entries.extend(exempt.map(|it| {
        SheetEntry::quotes(
            &it.path,
            Style::Faint,
            &format!("need not be read: {}", word(&it.reason)),
        )
    }));
    entries
}

fn rejection(
    ReviewAttempt {
        reviewer, judgement, ..
    }: &ReviewAttempt,
    in_detail: bool,
) -> Vec<SheetEntry> {
    let codes = judgement.problems.iter().map(word).collect::<Vec<_>>().join(", ");
    let mut entries = vec![SheetEntry::quotes(
        reviewer,
        Style::Bad,
        &format!("was rejected: {codes}"),
    )];
    if in_detail {
        entries.extend(judgement.reasons.iter().map(|reason| SheetEntry::plain(reason)));
        let is_for_unread = judgement.problems.contains(&ReviewProblem::ChangeUnread);
        entries.extend(judgement.unread.iter().filter(|_| is_for_unread).map(unread));
    }
    entries
}

fn unread(UnreadLines { path, lines, removed }: &UnreadLines) -> SheetEntry {
    let listed = |(what, lines): (&str, &LineSet)| {
        let span = |(from, to)| {
            if from == to {
                format!("{from}")
            } else {
                format!("{from}-{to}")
            }
        };
        let spans: Vec<_> = lines.ranges().map(|range| span(range.into_inner())).collect();
        (!spans.is_empty()).then(|| format!("{what} {}", some_of(&spans)))
    };
    let parts: Vec<_> = [("line", lines), ("removed line", removed)]
        .into_iter()
        .filter_map(listed)
        .collect();
    SheetEntry::quotes(path, Style::Doubt, &format!("never read: {}", parts.join("; ")))
}

fn findings(review: &Review) -> impl Iterator<Item = SheetEntry> {
    review.findings.iter().map(|finding| {
        let ReviewFinding {
            contract_item_id: item,
            class,
            evidence,
            expected,
            actual,
        } = finding;
        SheetEntry::quotes(
            &format!("{item}: expected {expected}; found {actual}; see {evidence}"),
            Style::Bad,
            &word(class),
        )
    })
}

fn notice(Notice { code, path, line }: &Notice) -> SheetEntry {
    let place = path.clone().unwrap_or_default() + &line.map(|line| format!(":{line}")).unwrap_or_default();
    SheetEntry::quotes(&place, Style::Doubt, code.meaning())
}

/// An audit is stored as JSON, so that a proof stays readable when audits gain fields.
fn claims(TraceAudit { audit, .. }: &TraceAudit) -> Vec<SheetEntry> {
    let text = |claim: &Value, key: &str| claim.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let entry = |claim: &Value| {
        let said = format!("\"{}\"", text(claim, "text"));
        match text(claim, "verdict").as_str() {
            "supported" => SheetEntry::quotes(&said, Style::Good, "supported"),
            "contradicted" => {
                SheetEntry::quotes(&format!("{said} {}", text(claim, "detail")), Style::Bad, "contradicted")
            }
            _ => SheetEntry::quotes(
                &format!("{said} {}", text(claim, "detail")),
                Style::Doubt,
                "cannot tell",
            ),
        }
    };
    let list = |key: &str| audit.get(key).and_then(Value::as_array).into_iter().flatten();
    let gaps = list("gaps")
        .filter_map(Value::as_str)
        .map(|gap| SheetEntry::quotes(gap, Style::Doubt, "incomplete"));
    let entries: Vec<_> = gaps.chain(list("claims").map(entry)).collect();
    if entries.is_empty() {
        vec![SheetEntry::says(Style::Faint, "none in the implementer's last answer")]
    } else {
        entries
    }
}
