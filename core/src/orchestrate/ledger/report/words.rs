//! The report in plain words, for a reader who has never heard of a ledger.

use serde::Serialize;

use super::{AcceptanceReport, AttemptReport, BudgetUsage, Cost, LedgerReport, Spending, TaskProgress};
use crate::base::terminal::some_of;
use crate::orchestrate::ledger::{ClosureKind, NodeAssurance, NodeState, Role, TaskStep};

/// A table and the sentences under it. All of it is plain text, and some of it is other people's.
#[derive(Debug, Serialize)]
pub struct Section {
    pub title: &'static str,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

const COORDINATOR: &str = "coordinator";

impl LedgerReport {
    /// Where the job stands, in a sentence or two.
    pub fn headline(&self) -> String {
        let done = self
            .progress
            .iter()
            .filter(|task| task.step == TaskStep::Nothing)
            .count();
        let shown = self.acceptance.iter().filter(|item| item.is_covered());
        let verdict = match &self.lifecycle {
            Some(closure) if closure.state == ClosureKind::Abandoned => {
                format!("Given up ({})", closure.reason.as_deref().unwrap_or_default())
            }
            _ if !self.doubts.is_empty() => "In doubt".to_owned(),
            Some(_) => "Finished".to_owned(),
            None if self.completion_ready => "All required work is done".to_owned(),
            None => "Not finished".to_owned(),
        };
        let (tasks, items) = (self.progress.len(), self.acceptance.len());
        format!(
            "{verdict}. Tasks done: {done} of {tasks}. Requirements covered: {} of {items}.",
            shown.count()
        )
    }

    pub fn sections(&self) -> Vec<Section> {
        let doubts = self
            .doubts
            .iter()
            .map(|it| format!("{} was accepted, but its proof no longer holds: {}.", it.node, it.why));
        vec![
            Section {
                title: "Requirements",
                columns: &["Requirement", "What must hold", "What it rests on"],
                rows: self.acceptance.iter().map(AcceptanceReport::row).collect(),
                notes: doubts.chain(self.glossary()).collect(),
            },
            Section {
                title: "Progress",
                columns: &["Task", "Kind", "Who", "State", "Goal"],
                rows: self.progress.iter().map(TaskProgress::row).collect(),
                notes: Vec::new(),
            },
            Section {
                title: "Active agents",
                columns: &["Task", "Agent", "Runs on", "May change", "State"],
                rows: self.active.iter().map(AttemptReport::active_row).collect(),
                notes: Vec::new(),
            },
            Section {
                title: "Finished",
                columns: &["Attempt", "Who", "Runs on", "Outputs", "Tokens", "Result"],
                rows: self.finished.iter().map(AttemptReport::finished_row).collect(),
                notes: Vec::new(),
            },
            self.spending.section(),
        ]
    }

    /// Explains each kind of proof that the report names, the strongest first.
    fn glossary(&self) -> impl Iterator<Item = String> {
        let meanings = [
            (
                NodeAssurance::IndependentEvidence,
                "the checks passed on one fixed commit, and a separate reviewer found no defect",
            ),
            (
                NodeAssurance::ControllerRecheck,
                "the agent that handed out the work checked the result itself",
            ),
            (
                NodeAssurance::WorkerSelfCheck,
                "only whoever did the work says that it is right",
            ),
            (
                NodeAssurance::NotApplicable,
                "a survey or review was handed in, and nobody checked it",
            ),
        ];
        let used = meanings
            .into_iter()
            .filter(|(level, _)| self.finished.iter().any(|it| it.assurance == *level));
        used.map(|(level, meaning)| format!("\"{}\": {meaning}.", level.in_words()))
    }
}

impl AcceptanceReport {
    pub fn is_covered(&self) -> bool {
        !self.rests_on.is_empty() && self.outstanding.is_empty()
    }

    fn row(&self) -> Vec<String> {
        let levels = self
            .rests_on
            .chunk_by(|left, right| left.assurance == right.assurance)
            .filter_map(|alike| {
                Some(format!(
                    "{} ({})",
                    alike.first()?.assurance.in_words(),
                    some_of(alike.iter().map(|it| &it.node))
                ))
            });
        let mut parts: Vec<_> = levels.collect();
        if parts.is_empty() {
            parts.push(
                if self.is_assigned {
                    "NOTHING YET"
                } else {
                    "NOTHING: no task answers for it"
                }
                .to_owned(),
            );
        }
        parts.extend((!self.outstanding.is_empty()).then(|| format!("still due from {}", some_of(&self.outstanding))));
        vec![self.id.clone(), self.requirement.clone(), parts.join("; ")]
    }
}

impl TaskProgress {
    fn row(&self) -> Vec<String> {
        let mut state = match &self.step {
            TaskStep::Wait(nodes) => format!("waits for {}", some_of(nodes)),
            TaskStep::Start => "can start".to_owned(),
            TaskStep::Escalate if self.state == NodeState::Passed => "done on other terms".to_owned(),
            _ => self.state.in_words().to_owned(),
        };
        state.extend((self.attempts > 1).then(|| format!(" (attempt {})", self.attempts)));
        state.extend((!self.required).then_some(", optional"));
        let who = self.worker.as_deref().unwrap_or(if self.state == NodeState::Pending {
            "-"
        } else {
            COORDINATOR
        });
        vec![
            self.task.to_string(),
            self.role.in_words().to_owned(),
            who.to_owned(),
            state,
            self.objective.clone(),
        ]
    }
}

impl AttemptReport {
    fn active_row(&self) -> Vec<String> {
        let writable = if self.writable_paths.is_empty() {
            "nothing".to_owned()
        } else {
            some_of(&self.writable_paths)
        };
        self.row([writable, self.state.in_words().to_owned() + &self.why()])
    }

    fn finished_row(&self) -> Vec<String> {
        let mut result = match self.state {
            NodeState::Passed => format!("accepted on {}", self.assurance.in_words()),
            state => state.in_words().to_owned(),
        };
        result.extend(self.commit.as_ref().map(|commit| format!(", at commit {commit:.12}")));
        self.row([
            self.outputs.to_string(),
            self.tokens.map_or_else(|| "-".to_owned(), figure),
            result + &self.why(),
        ])
    }

    fn row<const N: usize>(&self, rest: [String; N]) -> Vec<String> {
        let runs_on = if self.runs_on.is_empty() {
            "-".to_owned()
        } else {
            self.runs_on.join(", ")
        };
        let who = self.worker.as_deref().unwrap_or(COORDINATOR).to_owned();
        [self.node.to_string(), who, runs_on].into_iter().chain(rest).collect()
    }

    fn why(&self) -> String {
        self.reason
            .as_ref()
            .map(|reason| format!(": {reason}"))
            .unwrap_or_default()
    }
}

impl Spending {
    fn section(&self) -> Section {
        let roles = self
            .by_role
            .iter()
            .map(|(role, usage)| usage.row(format!("kind: {}", role.in_words())));
        let tiers = self
            .by_tier
            .iter()
            .map(|(tier, usage)| usage.row(format!("model tier: {tier}")));
        let overruns = self
            .overruns
            .iter()
            .map(|(node, usage)| usage.row(format!("attempt: {node}")));
        let total = (!self.by_role.is_empty() || self.total.budget.is_some()).then(|| self.total.row("all".to_owned()));
        let uncounted = (self.uncounted > 0).then(|| format!("Finished attempts with no count: {}.", self.uncounted));
        Section {
            title: "Tokens",
            columns: &["Spent on", "Used", "Budget"],
            rows: total.into_iter().chain(roles).chain(tiers).chain(overruns).collect(),
            notes: uncounted
                .into_iter()
                .chain(self.cost.as_ref().map(Cost::sentence))
                .collect(),
        }
    }
}

impl BudgetUsage {
    fn row(self, name: String) -> Vec<String> {
        let budget = self.budget.map_or_else(|| "-".to_owned(), figure);
        vec![
            name,
            figure(self.tokens),
            if self.is_over() { budget + " EXCEEDED" } else { budget },
        ]
    }
}

impl Cost {
    fn sentence(&self) -> String {
        let Self {
            priced_tokens,
            actual,
            top_tier,
            all_on_top_tier,
        } = self;
        let (tokens, saving) = (
            figure(*priced_tokens),
            (100.0 * (1.0 - actual / all_on_top_tier)).round() as u64,
        );
        let [actual, top] = [actual, all_on_top_tier]
            .map(|amount| (amount * 100.0).round() as u64)
            .map(|hundredths| format!("{}.{:02}", figure(hundredths / 100), hundredths % 100));
        format!(
            "The {tokens} tokens with a price cost {actual}; all on the tier \"{top_tier}\", {top}. That saves {saving}%."
        )
    }
}

impl Role {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Scout => "survey",
            Self::Worker => "implementation",
            Self::Critic => "critical review",
            Self::Judge => "decision",
        }
    }
}

impl NodeState {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Pending => "not started",
            Self::Running => "under way",
            Self::Blocked => "blocked",
            Self::AwaitingVerification => "handed in, not yet checked",
            Self::Passed => "done",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

impl NodeAssurance {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::None => "nothing",
            Self::NotApplicable => "a report",
            Self::WorkerSelfCheck => "the author's word",
            Self::ControllerRecheck => "the coordinator's recheck",
            Self::IndependentEvidence => "independent evidence",
        }
    }
}

/// With commas between the thousands.
fn figure(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", figure(number / 1000), number % 1000)
    }
}
