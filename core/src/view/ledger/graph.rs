//! A ledger's nodes, and the arrows between them.

use std::collections::HashMap;

use crate::base::folder::Folder;
use crate::base::terminal::printable;
use crate::orchestrate::ledger::{
    Attachment, AttachmentKind, EdgeKind, Ledger, LedgerFinding, Node, NodeAssurance, NodeState,
};
use crate::view::model::{AttachmentView, AttemptView, Badge, EdgeStyle, EdgeView, Fact, NodeView, Tone, in_words};
use crate::view::verification::evidence_view;

/// The nodes of a ledger in its own order, and the arrows between them.
pub struct Graph {
    pub nodes: Vec<NodeView>,
    pub edges: Vec<EdgeView>,
}

impl Graph {
    /// Shows each node with its attempts and attachments. `findings` are those of the ledger's audit.
    pub fn new(ledger: &Ledger, folder: &dyn Folder, findings: &[LedgerFinding]) -> Self {
        let mut attachments: HashMap<&str, Vec<AttachmentView>> = HashMap::new();
        for attachment in &ledger.attachments {
            attachments
                .entry(&attachment.node_id)
                .or_default()
                .push(attachment_view(attachment, folder));
        }
        let mut attempts = attempts_by_node(ledger);

        let mut nodes = Vec::new();
        let mut edges = declared_edges(ledger);
        for (index, node) in ledger.nodes.values().enumerate() {
            let mut view = node_view(node, findings);
            view.attempts = attempts.remove(&index).unwrap_or_default();
            view.attachments = attachments.remove(&*node.node_id).unwrap_or_default();
            edges.extend(retry_edge(index, &view.attempts));
            nodes.push(view);
        }
        Self { nodes, edges }
    }
}

fn declared_edges(ledger: &Ledger) -> Vec<EdgeView> {
    let mut edges = Vec::new();
    for edge in &ledger.edges {
        if let Some(from) = ledger.nodes.get_index_of(&edge.from)
            && let Some(to) = ledger.nodes.get_index_of(&edge.to)
        {
            let kind = if edge.kind == EdgeKind::Barrier {
                EdgeStyle::Barrier
            } else {
                EdgeStyle::Dependency
            };
            edges.push(EdgeView { from, to, kind });
        }
    }
    edges
}

/// The arrow to a node from the attempt before its own, if there is one.
fn retry_edge(node: usize, attempts: &[AttemptView]) -> Option<EdgeView> {
    let previous = attempts.iter().take_while(|attempt| attempt.node != node).last()?;
    Some(EdgeView {
        from: previous.node,
        to: node,
        kind: EdgeStyle::Retry,
    })
}

/// For each dispatched node, by its index, all the attempts at its work in order.
fn attempts_by_node(ledger: &Ledger) -> HashMap<usize, Vec<AttemptView>> {
    let mut dispatched = Vec::new();
    for (index, node) in ledger.nodes.values().enumerate() {
        if let Some(dispatch) = node.dispatched() {
            dispatched.push((index, dispatch));
        }
    }
    dispatched.sort_by_key(|(_, dispatch)| dispatch.attempt.get());

    // A chain of retries is known by the node of its first attempt.
    let mut chain_by_attempt_id: HashMap<&str, usize> = HashMap::new();
    let mut chains: HashMap<usize, Vec<AttemptView>> = HashMap::new();
    for (node, dispatch) in dispatched {
        let previous_id = dispatch.previous_attempt_id.as_deref();
        let chain = previous_id
            .and_then(|id| chain_by_attempt_id.get(id).copied())
            .unwrap_or(node);
        chain_by_attempt_id.insert(&dispatch.attempt_id, chain);

        let reason = &dispatch.selection_reason;
        let why = match dispatch.failure_kind {
            Some(failure) => {
                let adjustment = in_words(dispatch.adjustment_action).to_lowercase();
                format!("{}, so: {adjustment}. {reason}", in_words(failure))
            }
            None => reason.to_string(),
        };
        chains.entry(chain).or_default().push(AttemptView {
            node,
            number: dispatch.attempt.get() as f64,
            worker: printable(&format!("{} on {}", dispatch.worker_id, dispatch.model)),
            why: printable(&why),
        });
    }

    let mut attempts = HashMap::new();
    for chain in chains.values() {
        for attempt in chain {
            attempts.insert(attempt.node, chain.clone());
        }
    }
    attempts
}

/// Shows a node, so far with no attempts or attachments.
fn node_view(node: &Node, findings: &[LedgerFinding]) -> NodeView {
    let is_unproven = findings.contains(&LedgerFinding::VerificationGateInvalid(node.node_id.clone()));
    let has_passed = node.state == NodeState::Passed && !is_unproven;
    let state = if is_unproven {
        Badge::from_code(Tone::Bad, "unproven")
    } else {
        state_badge(node.state)
    };
    // The gate was checked against the requirement, whatever assurance the node claims.
    let level = node.requirement().map_or(NodeAssurance::None, NodeAssurance::from);

    let mut facts = vec![
        Fact::text(if has_passed { "Passed on" } else { "Needs" }, level.in_words()),
        Fact::text("Required", if node.required { "Yes" } else { "No" }),
    ];
    if let Some(tokens) = node.tokens_used() {
        facts.push(Fact::text("Tokens", tokens));
    }
    if let Some(reason) = node.stated_reason() {
        facts.push(Fact::text("Reason", printable(&reason)));
    }

    NodeView {
        id: node.node_id.to_string(),
        objective: printable(&node.objective),
        role: in_words(node.role.in_words()),
        assurance: if has_passed {
            in_words(level.in_words())
        } else {
            state.label.clone()
        },
        strength: if has_passed { strength(level) } else { 0 },
        state,
        facts,
        attempts: Vec::new(),
        attachments: Vec::new(),
    }
}

fn state_badge(state: NodeState) -> Badge {
    let tone = match state {
        NodeState::Passed => Tone::Good,
        NodeState::Failed => Tone::Bad,
        NodeState::Running => Tone::Busy,
        NodeState::Blocked | NodeState::AwaitingVerification => Tone::Doubt,
        NodeState::Pending | NodeState::Cancelled => Tone::Plain,
    };
    Badge::from_code(tone, state)
}

fn strength(level: NodeAssurance) -> usize {
    match level {
        NodeAssurance::None | NodeAssurance::NotApplicable => 0,
        NodeAssurance::WorkerSelfCheck => 1,
        NodeAssurance::ControllerRecheck => 2,
        NodeAssurance::IndependentEvidence => 3,
    }
}

fn attachment_view(attachment: &Attachment, folder: &dyn Folder) -> AttachmentView {
    let kind = in_words(attachment.kind);
    let Ok(content) = attachment.load(folder) else {
        return AttachmentView {
            kind,
            status: Badge::from_code(Tone::Bad, "altered"),
            file: None,
            evidence: None,
        };
    };
    let evidence = match attachment.kind {
        AttachmentKind::Evidence => evidence_view(&content).ok(),
        _ => None,
    };
    AttachmentView {
        kind,
        status: Badge::from_code(Tone::Good, "intact"),
        file: Some(attachment.path.clone()),
        evidence,
    }
}
