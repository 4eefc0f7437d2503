//! A ledger as it is told to a person: who is at work, what is done and on what proof, and what it cost.

mod acceptance;
mod spending;
mod words;

pub use acceptance::{AcceptanceReport, Support};
use serde::Serialize;
pub use spending::{BudgetUsage, Cost, Spending};
pub use words::Section;

use super::gate::NodeGate;
use super::{
    CONTROLLER, Closure, HOST_DEFAULT, Ledger, LedgerPlan, Node, NodeAssurance, NodeId, NodeState, Role, TaskStep,
    VerificationRequirement,
};
use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::base::folder::Folder;

#[derive(Debug, Serialize)]
pub struct LedgerReport {
    pub objective: String,
    pub revision: u64,
    pub completion_ready: bool,
    pub lifecycle: Option<Closure>,
    /// The attempts that agents are at.
    pub active: Vec<AttemptReport>,
    /// The attempts that have ended, well or not.
    pub finished: Vec<AttemptReport>,
    /// Every task, the controller's own too.
    pub progress: Vec<TaskProgress>,
    pub acceptance: Vec<AcceptanceReport>,
    pub spending: Spending,
    pub doubts: Vec<DoubtfulNode>,
}

#[derive(Debug, Serialize)]
pub struct AttemptReport {
    pub node: NodeId,
    pub role: Role,
    pub state: NodeState,
    pub assurance: NodeAssurance,
    /// `None` is the controller.
    pub worker: Option<String>,
    /// The tier, the model and the effort, as far as they are known.
    pub runs_on: Vec<String>,
    pub writable_paths: Vec<String>,
    pub outputs: usize,
    /// The commit that its Evidence is about.
    pub commit: Option<String>,
    pub tokens: Option<u64>,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct TaskProgress {
    pub task: NodeId,
    pub objective: String,
    pub role: Role,
    pub required: bool,
    /// The node of the attempt that the rest is about.
    pub node: NodeId,
    pub attempts: usize,
    pub state: NodeState,
    /// `None` is the controller, or nobody yet.
    pub worker: Option<String>,
    #[serde(flatten)]
    pub step: TaskStep,
}

/// A node that passed, but would not pass now.
#[derive(Debug, Serialize)]
pub struct DoubtfulNode {
    pub node: NodeId,
    pub why: String,
}

impl LedgerReport {
    pub fn new(ledger: &Ledger, folder: &dyn Folder) -> Result<Self, Invalid> {
        let contract = ledger.contract(folder)?;
        let (plan, tasks) = (LedgerPlan::of(&contract)?, ledger.tasks());
        let gate = NodeGate::new(ledger, Some(&contract), folder);
        let doubts: Vec<_> = ledger.nodes.values().filter_map(|node| doubt(node, &gate)).collect();
        let nodes = || tasks.iter().flat_map(|task| task.attempts.iter().copied());
        let attempt = |node| AttemptReport::of(node, &gate);
        let progress = tasks.iter().map(|task| TaskProgress {
            task: task.first.node_id.clone(),
            objective: task.first.objective.clone(),
            role: task.first.role,
            required: task.attempts.iter().any(|attempt| attempt.required),
            node: task.current.node_id.clone(),
            attempts: task.attempts.len(),
            state: task.current.state,
            worker: worker(task.current),
            step: task.step.clone(),
        });
        Ok(Self {
            objective: contract.objective.to_string(),
            revision: ledger.revision,
            completion_ready: ledger.summary().completion_ready,
            lifecycle: ledger.lifecycle.clone(),
            active: nodes()
                .filter(|node| node.state.is_active() && worker(node).is_some())
                .map(attempt)
                .collect(),
            finished: nodes().filter(|node| node.state.is_terminal()).map(attempt).collect(),
            progress: progress.collect(),
            acceptance: acceptance::items(&contract, plan.as_ref(), &tasks, &gate, &doubts),
            spending: Spending::of(plan.as_ref(), &tasks),
            doubts,
        })
    }
}

impl AttemptReport {
    fn of(node: &Node, gate: &NodeGate<'_>) -> Self {
        let settings = node
            .dispatched()
            .into_iter()
            .flat_map(|it| [(&it.tier, ""), (&it.model, ""), (&it.reasoning_effort, " effort")]);
        let known = settings.filter(|(setting, _)| ***setting != *HOST_DEFAULT);
        let writable = node
            .permissions
            .sound()
            .into_iter()
            .flat_map(|permissions| &permissions.writable_paths);
        let evidence = node.evidence.last().and_then(|entry| gate.stored_evidence(entry).ok());
        Self {
            node: node.node_id.clone(),
            role: node.role,
            state: node.state,
            assurance: node.verification_assurance,
            worker: worker(node),
            runs_on: known.map(|(setting, noun)| format!("{setting}{noun}")).collect(),
            writable_paths: writable.map(Text::to_string).collect(),
            outputs: node.stable_outputs.len(),
            commit: evidence.map(|evidence| evidence.artifact_ref.artifact_sha.to_string()),
            tokens: node.tokens_used(),
            reason: node.stated_reason(),
        }
    }
}

fn worker(node: &Node) -> Option<String> {
    node.dispatched()
        .map(|dispatch| dispatch.worker_id.to_string())
        .filter(|worker| worker != CONTROLLER)
}

fn doubt(node: &Node, gate: &NodeGate<'_>) -> Option<DoubtfulNode> {
    // The weaker gates rest on no one attachment, and the original let their verification_ref be anything.
    let proof = node
        .proof()
        .filter(|_| node.requirement() >= Some(VerificationRequirement::ControllerRecheck));
    let why = (node.state == NodeState::Passed)
        .then(|| gate.check_in_full(node, proof))?
        .err()?;
    Some(DoubtfulNode {
        node: node.node_id.clone(),
        why: why.to_string(),
    })
}
