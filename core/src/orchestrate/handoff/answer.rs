//! A review's answer, held against its round: what it may cite, and which earlier findings it must speak of.

use std::collections::HashSet;

use serde::Deserialize;

use super::problem::{HandoffProblem, HandoffProblemCode};
use super::round::{HandoffFinding, HandoffRound};
use crate::base::error::Invalid;
use crate::base::json;
use crate::scope::ReadScope;
use crate::trace::Project;

/// A review report that has passed its check. A checked fact has the shape of a finding.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HandoffAnswer {
    verdict: String,
    findings: Vec<HandoffFinding>,
    checked_facts: Vec<HandoffFinding>,
    unread: Vec<String>,
}

impl HandoffAnswer {
    /// Reads a report, and gives each of its paths the spelling that the task has.
    pub fn parse(text: &str, project: &Project<'_>) -> Result<Self, Invalid> {
        let mut answer: Self = json::decode(&json::parse(text.as_bytes())?)?;
        for item in answer.findings.iter_mut().chain(&mut answer.checked_facts) {
            item.target.path = project.path(&item.target.path).to_string();
            item.source.path = project.path(&item.source.path).to_string();
        }
        Ok(answer)
    }

    /// How it departs from what the round asked. The required reads of `scope` are the task's documents.
    pub fn problems(&self, round: &HandoffRound, scope: &ReadScope) -> Vec<HandoffProblem> {
        [
            self.references_outside_task(round, scope),
            self.earlier_finding_mismatches(round),
        ]
        .concat()
    }

    /// Records it in its round. Earlier findings about other targets stay open.
    pub fn record_in(self, round: &mut HandoffRound) {
        let earlier = std::mem::take(&mut round.findings);
        let (rechecked, carried): (Vec<_>, Vec<_>) = earlier.into_iter().partition(|finding| round.covers(finding));

        let closed = ids(&self.checked_facts);
        let rechecked_ids = rechecked.into_iter().map(|finding| finding.id);
        round.resolved = rechecked_ids.filter(|id| closed.contains(id.as_str())).collect();
        round.findings = [carried, self.findings].concat();
        round.verdict = Some(self.verdict);
        round.unread = self.unread;
    }

    /// A true quote of some other file is no review of the task's documents.
    fn references_outside_task(&self, round: &HandoffRound, scope: &ReadScope) -> Vec<HandoffProblem> {
        let is_document = |path: &str| scope.required_reads.iter().any(|document| **document == *path);
        let mut problems = Vec::new();
        for item in self.findings.iter().chain(&self.checked_facts) {
            let HandoffFinding { id, target, source, .. } = item;
            let detail = if !round.covers(item) {
                format!("{id} cites {}, which is no target of the task", target.path)
            } else if !is_document(&source.path) {
                format!("{id} cites {}, which is no source of the task", source.path)
            } else {
                continue;
            };
            problems.push(HandoffProblem::new(HandoffProblemCode::ReferenceOutsideTask, detail));
        }
        problems
    }

    /// Each earlier finding about this round's targets must be answered once. The id of any other must not be used.
    fn earlier_finding_mismatches(&self, round: &HandoffRound) -> Vec<HandoffProblem> {
        let open = ids(&self.findings);
        let closed = ids(&self.checked_facts);
        let mismatch = |id: &str, is_due: bool| {
            let answers = usize::from(open.contains(id)) + usize::from(closed.contains(id));
            let detail = match (is_due, answers) {
                (true, 1) | (false, 0) => return None,
                (true, _) => format!("{id} must be in either findings or checkedFacts"),
                (false, _) => format!("{id} is out of this round's range"),
            };
            Some(HandoffProblem::new(HandoffProblemCode::EarlierFindingMismatch, detail))
        };

        let mut problems = Vec::new();
        for finding in &round.findings {
            problems.extend(mismatch(&finding.id, round.covers(finding)));
        }
        // A round that has ended has resolved findings, and a corrected answer must speak of those too.
        for id in &round.resolved {
            problems.extend(mismatch(id, true));
        }
        problems
    }
}

fn ids(items: &[HandoffFinding]) -> HashSet<&str> {
    items.iter().map(|item| item.id.as_str()).collect()
}
