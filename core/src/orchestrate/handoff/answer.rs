//! A review's answer, held against its round: what it may cite, and which earlier findings it must speak of.

use std::collections::HashSet;

use serde::Deserialize;

use super::{HandoffFinding, HandoffProblem, HandoffProblemCode, Round};
use crate::base::error::Invalid;
use crate::base::json;
use crate::scope::ReadScope;
use crate::trace::Project;

/// A report that fits the review contract. A checked fact has the shape of a finding.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HandoffAnswer {
    pub verdict: String,
    pub findings: Vec<HandoffFinding>,
    pub checked_facts: Vec<HandoffFinding>,
    pub unread: Vec<String>,
}

impl HandoffAnswer {
    /// Each path gets the spelling that the task has.
    pub fn parse(text: &str, project: &Project<'_>) -> Result<Self, Invalid> {
        let mut answer: Self = json::decode(&json::parse(text.as_bytes())?)?;
        for HandoffFinding { target, source, .. } in answer.findings.iter_mut().chain(&mut answer.checked_facts) {
            [target, source]
                .into_iter()
                .for_each(|citation| citation.path = project.path(&citation.path).to_string());
        }
        Ok(answer)
    }

    /// The required reads of `scope` are the task's documents.
    pub fn problems(&self, round: &Round, scope: &ReadScope) -> Vec<HandoffProblem> {
        self.strays(round, scope).chain(self.unanswered(round)).collect()
    }

    /// A true quote of some other file is no review of these.
    fn strays(&self, round: &Round, scope: &ReadScope) -> impl Iterator<Item = HandoffProblem> {
        self.findings.iter().chain(&self.checked_facts).filter_map(|item| {
            let has_its_source = scope
                .required_reads
                .iter()
                .any(|document| **document == item.source.path);
            let (path, what) = match (round.is_in_range(item), has_its_source) {
                (false, _) => (&item.target.path, "target"),
                (_, false) => (&item.source.path, "source"),
                _ => return None,
            };
            let detail = format!("{} cites {path}, which is no {what} of the task", item.id);
            Some(HandoffProblem::new(HandoffProblemCode::ReferenceOutsideTask, detail))
        })
    }

    /// Each earlier finding in range must be answered once. The id of any other must stay that one's alone.
    fn unanswered(&self, round: &Round) -> impl Iterator<Item = HandoffProblem> {
        let (open, closed) = (ids(&self.findings), ids(&self.checked_facts));
        let earlier = round
            .findings
            .iter()
            .map(|finding| (&*finding.id, round.is_in_range(finding)));
        earlier
            .chain(round.resolved.iter().map(|id| (&**id, true)))
            .filter_map(move |(id, is_due)| {
                let answers = usize::from(open.contains(id)) + usize::from(closed.contains(id));
                let rule = if is_due {
                    "must be in either findings or checkedFacts"
                } else {
                    "is out of this round's range"
                };
                (answers != usize::from(is_due))
                    .then(|| HandoffProblem::new(HandoffProblemCode::EarlierFindingMismatch, format!("{id} {rule}")))
            })
    }
}

pub(super) fn ids(items: &[HandoffFinding]) -> HashSet<&str> {
    items.iter().map(|item| &*item.id).collect()
}
