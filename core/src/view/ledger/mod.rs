//! The view of a ledger, audited as its doctor does it.

mod graph;

use graph::Graph;

use super::model::{Badge, Body, Fact, LedgerView, Table, Tone, VerdictBasis, View, in_words};
use crate::base::folder::{Damage, Folder};
use crate::base::terminal::{counted, printable};
use crate::orchestrate::ledger::report::Section;
use crate::orchestrate::ledger::{
    ClosureKind, Ledger, LedgerFinding, LedgerReport, LedgerSummary, NodeAssurance, NodeState,
};
use crate::protocol::inputs::CONTRACT_FILE;

/// Audits a ledger against its folder, and shows it. One that was altered is still shown, to point at what was.
pub fn view(ledger: &Ledger, folder: &dyn Folder) -> Result<View, Damage> {
    // A folder that lacks its contract is incomplete, and not altered.
    folder.json(CONTRACT_FILE)?;

    let findings = ledger.audit(folder);
    let summary = ledger.summary();
    let report = match LedgerReport::new(ledger, folder) {
        Ok(report) => Some(report),
        Err(damage) if findings.is_empty() => return Err(damage.into()),
        Err(_) => None,
    };

    let mut view = match &report {
        Some(report) if findings.is_empty() => intact_view(ledger, &summary, report),
        _ => {
            let reasons: Vec<String> = findings.iter().map(|finding| explain(finding, ledger)).collect();
            View::altered("Ledger", &reasons)
        }
    };
    view.facts = vec![
        Fact::text("Ledger", &ledger.ledger_id),
        Fact::id("Contract", ledger.contract_digest),
        Fact::text("Revision", ledger.revision),
        Fact::time("Last change", &ledger.updated_at.to_string()),
    ];

    let mut tables = Vec::new();
    if let Some(report) = &report {
        view.subject = printable(&report.objective);
        tables.extend(report.sections().into_iter().map(table));
    }
    let Graph { nodes, edges } = Graph::new(ledger, folder, &findings);
    view.body = Some(Body::Ledger(LedgerView {
        nodes,
        edges,
        tokens_by_role: tokens_by_role(&summary),
        tables,
    }));
    Ok(view)
}

/// The verdict on a ledger in which nothing was altered, and what that rests on.
fn intact_view(ledger: &Ledger, summary: &LedgerSummary, report: &LedgerReport) -> View {
    let mut view = View::new("Ledger", headline(ledger, report));
    for doubt in &report.doubts {
        view.alarms.push(printable(&format!("{}: {}", doubt.node, doubt.why)));
    }
    view.grounds = vec![
        progress_basis(ledger, summary),
        coverage_basis(report),
        assurance_basis(summary),
        VerdictBasis::intact(
            "This page recomputed the journal's chain, each attachment and each gate. A ledger is not signed.",
        ),
    ];
    view
}

fn headline(ledger: &Ledger, report: &LedgerReport) -> Badge {
    let is_abandoned = ledger
        .lifecycle
        .as_ref()
        .is_some_and(|closure| closure.state == ClosureKind::Abandoned);
    if is_abandoned {
        Badge::from_code(Tone::Doubt, ClosureKind::Abandoned)
    } else if !report.doubts.is_empty() {
        Badge::new(Tone::Doubt, "in_doubt", "In doubt: a proof no longer holds")
    } else if report.completion_ready {
        Badge::new(Tone::Good, "complete", "All required work is done")
    } else {
        let left = counted(ledger.unfinished().len(), "required node");
        Badge::new(Tone::Busy, "incomplete", format!("Not finished: {left} to go"))
    }
}

fn progress_basis(ledger: &Ledger, summary: &LedgerSummary) -> VerdictBasis {
    let passed = ledger
        .nodes
        .values()
        .filter(|node| node.state == NodeState::Passed)
        .count();
    let all_nodes = counted(ledger.nodes.len(), "node");
    let tone = if summary.completion_ready {
        Tone::Good
    } else {
        Tone::Busy
    };
    let badge = Badge::new(tone, "progress", format!("{passed} of {all_nodes} passed"));

    let detail = format!(
        "{} under way, {} not started, {} failed or cancelled.",
        summary.active,
        summary.pending,
        summary.terminal - passed
    );
    VerdictBasis::new("Progress", badge, detail)
}

fn coverage_basis(report: &LedgerReport) -> VerdictBasis {
    let total = report.acceptance.len();
    let covered = report.acceptance.iter().filter(|item| item.is_covered()).count();
    let tone = if covered == total { Tone::Good } else { Tone::Doubt };
    let badge = Badge::new(tone, "coverage", format!("{covered} of {total} covered"));
    VerdictBasis::new("Requirements", badge, "The report says what each rests on.")
}

fn assurance_basis(summary: &LedgerSummary) -> VerdictBasis {
    let count = |level| summary.verification_assurance.get(&level).copied().unwrap_or_default();
    let independent = count(NodeAssurance::IndependentEvidence);
    let rechecked = count(NodeAssurance::ControllerRecheck);
    let self_checked = count(NodeAssurance::WorkerSelfCheck);

    let tone = if independent > 0 { Tone::Good } else { Tone::Plain };
    let badge = Badge::new(tone, "assurance", format!("{independent} independently verified"));
    let detail = format!("{rechecked} rechecked by the controller, {self_checked} on the worker's own word.");
    VerdictBasis::new("Assurance", badge, detail)
}

/// A finding of the audit in words, followed by its code.
fn explain(finding: &LedgerFinding, ledger: &Ledger) -> String {
    let words = match finding {
        LedgerFinding::AttachmentInvalid(id) => {
            let Some(attachment) = ledger
                .attachments
                .iter()
                .find(|attachment| *attachment.attachment_id == **id)
            else {
                return finding.to_string();
            };
            format!(
                "{}, attached to `{}`, was changed or is missing",
                attachment.path, attachment.node_id
            )
        }
        LedgerFinding::VerificationGateInvalid(id) => {
            format!("`{id}` is marked as passed, but lacks the proof that it needs")
        }
        LedgerFinding::ContractInvalid => format!("{CONTRACT_FILE} is not the contract that the ledger froze"),
        _ => return finding.to_string(),
    };
    format!("{words} ({finding})")
}

fn tokens_by_role(summary: &LedgerSummary) -> Vec<(String, f64)> {
    let by_role = summary.token_accounting.by_role.iter();
    by_role
        .map(|(role, used)| (in_words(role.in_words()), *used as f64))
        .collect()
}

fn table(section: Section) -> Table {
    let all_printable = |texts: &[String]| texts.iter().map(|text| printable(text)).collect();
    Table {
        title: section.title,
        columns: section.columns.to_vec(),
        rows: section.rows.iter().map(|row| all_printable(row)).collect(),
        notes: all_printable(&section.notes),
    }
}
