//! The view of a ledger.

use super::{Badge, Fact, View};

models! {
    /// A ledger's graph and its report.
    pub struct LedgerView {
        pub nodes: Vec<NodeView>,
        pub edges: Vec<EdgeView>,
        pub tokens_by_role: Vec<(String, f64)>,
        pub tables: Vec<Table>,
    }

    /// One node of the graph.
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
        /// Its own attempt and those of the nodes that it retries or is retried by, in order.
        pub attempts: Vec<AttemptView>,
        pub attachments: Vec<AttachmentView>,
    }

    /// An arrow between two nodes, which are given by their indexes.
    pub struct EdgeView {
        pub from: usize,
        pub to: usize,
        pub kind: EdgeStyle,
    }

    /// What an arrow stands for.
    pub enum EdgeStyle { Dependency, Barrier, Retry }

    /// One attempt at a node's work.
    pub struct AttemptView {
        pub node: usize,
        pub number: f64,
        pub worker: String,
        pub why: String,
    }

    /// A document that is attached to a node.
    pub struct AttachmentView {
        pub kind: String,
        pub status: Badge,
        /// Null if it was altered.
        pub file: Option<String>,
        pub evidence: Option<View>,
    }

    /// One section of the ledger's report.
    pub struct Table {
        pub title: &'static str,
        pub columns: Vec<&'static str>,
        pub rows: Vec<Vec<String>>,
        pub notes: Vec<String>,
    }
}
