//! A ledger, audited as its doctor does it.

use std::collections::HashMap;

use super::model::{Badge, Body, Fact, Tone, VerdictBasis, View, in_words, models};
use super::trust;
use crate::base::folder::{Damage, Folder};
use crate::base::terminal::{counted, printable};
use crate::orchestrate::ledger::report::Section;
use crate::orchestrate::ledger::{
    Attachment, AttachmentKind, ClosureKind, EdgeKind, Ledger, LedgerFinding, LedgerReport, LedgerSummary, Node,
    NodeAssurance, NodeState,
};
use crate::protocol::inputs::CONTRACT_FILE;

models! {
    pub struct LedgerView {
        pub nodes: Vec<NodeView>,
        pub edges: Vec<EdgeView>,
        pub tokens_by_role: Vec<(String, f64)>,
        pub tables: Vec<Table>,
    }

    pub struct NodeView {
        pub id: String,
        pub objective: String,
        pub role: String,
        pub state: Badge,
        /// What it passed on, or else its state.
        pub assurance: String,
        /// From 0, for no proof, to 3, for independent Evidence.
        pub strength: usize,
        pub facts: Vec<Fact>,
        /// Its own and those of the nodes that it retries or is retried by, in order.
        pub attempts: Vec<AttemptView>,
        pub attachments: Vec<AttachmentView>,
    }

    /// Between indexes of nodes.
    pub struct EdgeView {
        pub from: usize,
        pub to: usize,
        pub kind: EdgeStyle,
    }

    pub enum EdgeStyle { Dependency, Barrier, Retry }

    pub struct AttemptView {
        pub node: usize,
        pub number: f64,
        pub worker: String,
        pub why: String,
    }

    pub struct AttachmentView {
        pub kind: String,
        pub status: Badge,
        /// Null if it was altered.
        pub file: Option<String>,
        pub evidence: Option<View>,
    }

    pub struct Table {
        pub title: &'static str,
        pub columns: Vec<&'static str>,
        pub rows: Vec<Vec<String>>,
        pub notes: Vec<String>,
    }
}

pub(super) fn view(ledger: &Ledger, folder: &dyn Folder) -> Result<View, Damage> {
    folder.json(CONTRACT_FILE)?;
    let (findings, summary, report) = (
        ledger.audit(folder),
        ledger.summary(),
        LedgerReport::new(ledger, folder),
    );
    let report = if findings.is_empty() {
        Some(report?)
    } else {
        report.ok()
    };
    let (nodes, edges) = graph(ledger, folder, &findings);
    let tokens = summary
        .token_accounting
        .by_role
        .iter()
        .map(|(role, used)| (in_words(&role.in_words()), *used as f64));
    let tables = report.iter().flat_map(LedgerReport::sections).map(Table::of).collect();
    let heading = match &report {
        Some(report) if findings.is_empty() => View {
            alarms: report
                .doubts
                .iter()
                .map(|doubt| printable(&format!("{}: {}", doubt.node, doubt.why)))
                .collect(),
            grounds: vec![
                progress(ledger, &summary),
                coverage(report),
                assurance(&summary),
                trust::intact(
                    "This page recomputed the journal's chain, each attachment and each gate. A ledger is not signed.",
                ),
            ],
            ..View::new("Ledger", headline(ledger, report))
        },
        _ => View::altered(
            "Ledger",
            findings.iter().map(|finding| explain(finding, ledger)).collect(),
        ),
    };
    Ok(View {
        subject: report.map(|report| printable(&report.objective)).unwrap_or_default(),
        facts: vec![
            Fact::text("Ledger", &ledger.ledger_id),
            Fact::id("Contract", ledger.contract_digest),
            Fact::text("Revision", ledger.revision),
            Fact::time("Last change", &ledger.updated_at.to_string()),
        ],
        body: Some(Body::Ledger(LedgerView {
            nodes,
            edges,
            tokens_by_role: tokens.collect(),
            tables,
        })),
        ..heading
    })
}

fn graph(ledger: &Ledger, folder: &dyn Folder, findings: &[LedgerFinding]) -> (Vec<NodeView>, Vec<EdgeView>) {
    let (mut attachments, lineages) = (HashMap::<&str, Vec<_>>::new(), lineages(ledger));
    for attachment in &ledger.attachments {
        attachments
            .entry(&attachment.node_id)
            .or_default()
            .push(AttachmentView::of(attachment, folder));
    }
    let nodes = ledger.nodes.values().enumerate().map(|(index, node)| NodeView {
        attempts: lineages.get(&index).cloned().unwrap_or_default(),
        attachments: attachments.remove(&*node.node_id).unwrap_or_default(),
        ..NodeView::of(node, findings)
    });
    let edges = ledger.edges.iter().filter_map(|edge| {
        let (from, to) = (
            ledger.nodes.get_index_of(&edge.from)?,
            ledger.nodes.get_index_of(&edge.to)?,
        );
        Some(EdgeView {
            from,
            to,
            kind: if edge.kind == EdgeKind::Barrier {
                EdgeStyle::Barrier
            } else {
                EdgeStyle::Dependency
            },
        })
    });
    let retries = (0..ledger.nodes.len()).filter_map(|to| {
        let previous = lineages
            .get(&to)?
            .iter()
            .take_while(|attempt| attempt.node != to)
            .last()?;
        Some(EdgeView {
            from: previous.node,
            to,
            kind: EdgeStyle::Retry,
        })
    });
    (nodes.collect(), edges.chain(retries).collect())
}

fn headline(ledger: &Ledger, report: &LedgerReport) -> Badge {
    let left = counted(ledger.unfinished().len(), "required node");
    match ledger.lifecycle.as_ref().map(|closure| closure.state) {
        Some(ClosureKind::Abandoned) => Tone::Doubt.named(&ClosureKind::Abandoned),
        _ if !report.doubts.is_empty() => Tone::Doubt.badge(&"in_doubt", "In doubt: a proof no longer holds"),
        _ if report.completion_ready => Tone::Good.badge(&"complete", "All required work is done"),
        _ => Tone::Busy.badge(&"incomplete", format!("Not finished: {left} to go")),
    }
}

fn progress(ledger: &Ledger, summary: &LedgerSummary) -> VerdictBasis {
    let passed = ledger
        .nodes
        .values()
        .filter(|node| node.state == NodeState::Passed)
        .count();
    let LedgerSummary {
        pending,
        active,
        terminal,
        ..
    } = summary;
    let tone = if summary.completion_ready {
        Tone::Good
    } else {
        Tone::Busy
    };
    let badge = tone.badge(
        &"progress",
        format!("{passed} of {} passed", counted(ledger.nodes.len(), "node")),
    );
    badge.on(
        "Progress",
        format!(
            "{active} under way, {pending} not started, {} failed or cancelled.",
            terminal - passed
        ),
    )
}

fn coverage(report: &LedgerReport) -> VerdictBasis {
    let (all, covered) = (
        report.acceptance.len(),
        report.acceptance.iter().filter(|item| item.is_covered()).count(),
    );
    let tone = if covered == all { Tone::Good } else { Tone::Doubt };
    tone.badge(&"coverage", format!("{covered} of {all} covered"))
        .on("Requirements", "The report says what each rests on.")
}

fn assurance(summary: &LedgerSummary) -> VerdictBasis {
    let count = |level| summary.verification_assurance.get(&level).copied().unwrap_or_default();
    let (independent, rechecked) = (
        count(NodeAssurance::IndependentEvidence),
        count(NodeAssurance::ControllerRecheck),
    );
    let tone = if independent > 0 { Tone::Good } else { Tone::Plain };
    let detail = format!(
        "{rechecked} rechecked by the controller, {} on the worker's own word.",
        count(NodeAssurance::WorkerSelfCheck)
    );
    tone.badge(&"assurance", format!("{independent} independently verified"))
        .on("Assurance", detail)
}

fn explain(finding: &LedgerFinding, ledger: &Ledger) -> String {
    let attachment = |id: &str| {
        ledger
            .attachments
            .iter()
            .find(|attachment| attachment.attachment_id == id)
    };
    let words = match finding {
        LedgerFinding::AttachmentInvalid(id) => {
            attachment(id).map(|it| format!("{}, attached to `{}`, was changed or is missing", it.path, it.node_id))
        }
        LedgerFinding::VerificationGateInvalid(id) => {
            Some(format!("`{id}` is marked as passed, but lacks the proof that it needs"))
        }
        LedgerFinding::ContractInvalid => Some("contract.json is not the contract that the ledger froze".into()),
        _ => None,
    };
    printable(&words.map_or_else(|| finding.to_string(), |words| format!("{words} ({finding})")))
}

/// For each dispatched node, by its index, all the attempts at its work.
fn lineages(ledger: &Ledger) -> HashMap<usize, Vec<AttemptView>> {
    let (mut first_of, mut families) = (HashMap::<&str, usize>::new(), HashMap::<usize, Vec<AttemptView>>::new());
    let mut dispatched: Vec<_> = ledger
        .nodes
        .values()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.dispatched()?)))
        .collect();
    dispatched.sort_by_key(|(_, dispatch)| dispatch.attempt.get());
    for (node, dispatch) in dispatched {
        let first = dispatch
            .previous_attempt_id
            .as_deref()
            .and_then(|id| first_of.get(id))
            .copied()
            .unwrap_or(node);
        first_of.insert(&dispatch.attempt_id, first);
        let answer = dispatch.failure_kind.map(|kind| {
            format!(
                "{}, so: {}. ",
                in_words(&kind),
                in_words(&dispatch.adjustment_action).to_lowercase()
            )
        });
        families.entry(first).or_default().push(AttemptView {
            node,
            number: dispatch.attempt.get() as f64,
            worker: printable(&format!("{} on {}", dispatch.worker_id, dispatch.model)),
            why: printable(&(answer.unwrap_or_default() + &dispatch.selection_reason)),
        });
    }
    families
        .values()
        .flat_map(|family| family.iter().map(|attempt| (attempt.node, family.clone())))
        .collect()
}

impl NodeView {
    fn of(node: &Node, findings: &[LedgerFinding]) -> Self {
        let is_unproven = findings.contains(&LedgerFinding::VerificationGateInvalid(node.node_id.clone()));
        let state = match node.state {
            _ if is_unproven => Tone::Bad.named(&"unproven"),
            NodeState::Passed => Tone::Good.named(&node.state),
            NodeState::Failed => Tone::Bad.named(&node.state),
            NodeState::Running => Tone::Busy.named(&node.state),
            NodeState::Blocked | NodeState::AwaitingVerification => Tone::Doubt.named(&node.state),
            NodeState::Pending | NodeState::Cancelled => Tone::Plain.named(&node.state),
        };
        // The gate was checked against the requirement, whatever assurance the node claims.
        let level = node.requirement().map_or(NodeAssurance::None, NodeAssurance::from);
        let levels = [
            NodeAssurance::WorkerSelfCheck,
            NodeAssurance::ControllerRecheck,
            NodeAssurance::IndependentEvidence,
        ];
        let (strength, level) = (levels.iter().filter(|it| **it <= level).count(), level.in_words());
        let has_passed = state.tone == Tone::Good;
        let facts = [
            Some(Fact::text(if has_passed { "Passed on" } else { "Needs" }, level)),
            Some(Fact::text("Required", if node.required { "Yes" } else { "No" })),
            node.tokens_used().map(|tokens| Fact::text("Tokens", tokens)),
            node.stated_reason()
                .map(|reason| Fact::text("Reason", printable(&reason))),
        ];
        Self {
            id: node.node_id.to_string(),
            objective: printable(&node.objective),
            role: in_words(&node.role.in_words()),
            assurance: if has_passed {
                in_words(&level)
            } else {
                state.label.clone()
            },
            strength: if has_passed { strength } else { 0 },
            state,
            facts: facts.into_iter().flatten().collect(),
            attempts: Vec::new(),
            attachments: Vec::new(),
        }
    }
}

impl AttachmentView {
    fn of(attachment: &Attachment, folder: &dyn Folder) -> Self {
        let value = attachment.load(folder).ok();
        Self {
            kind: in_words(&attachment.kind),
            status: if value.is_some() {
                Tone::Good.named(&"intact")
            } else {
                Tone::Bad.named(&"altered")
            },
            file: value.as_ref().map(|_| attachment.path.clone()),
            evidence: value
                .filter(|_| attachment.kind == AttachmentKind::Evidence)
                .and_then(|it| trust::of_evidence(&it).ok()),
        }
    }
}

impl Table {
    fn of(
        Section {
            title,
            columns,
            rows,
            notes,
        }: Section,
    ) -> Self {
        let clean = |texts: &Vec<String>| texts.iter().map(|text| printable(text)).collect();
        Self {
            title,
            columns: columns.to_vec(),
            rows: rows.iter().map(clean).collect(),
            notes: clean(&notes),
        }
    }
}
