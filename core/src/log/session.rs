//! The entry of an agent's session.

use super::entry::{ClaimCounts, EntrySource, EntryStatus, LogEntry, LogProblem};
use crate::audit::{Audit, ClaimVerdict, Standing};
use crate::trace::{PromptSource, Trace};

impl LogEntry {
    /// The entry of a session, from the `audit` of all its answers. `None` if nothing was ever said or done in it.
    pub fn of_session(source: &EntrySource, trace: &Trace, audit: &Audit) -> Option<Self> {
        let has_an_answer = trace.answer.is_some() || !trace.earlier_answers.is_empty();
        if !has_an_answer && trace.prompts.is_empty() && trace.calls.is_empty() && trace.damage.is_empty() {
            return None;
        }

        let first_prompt = trace
            .prompts
            .iter()
            .find(|prompt| prompt.source == PromptSource::Person);
        let mut entry = Self {
            time: trace.ended_at.unwrap_or(source.modified),
            own_id: trace.session_id.clone(),
            branch: trace.branch.clone(),
            prompt: first_prompt.map(|prompt| prompt.text.clone()),
            claims: Some(count_claims(audit)),
            ..Self::new(source, audit.verdict.into())
        };
        for problem in problems(audit) {
            entry.add_problem(problem);
        }
        Some(entry)
    }
}

impl From<ClaimVerdict> for EntryStatus {
    fn from(verdict: ClaimVerdict) -> Self {
        match verdict {
            ClaimVerdict::NoClaims => Self::NoClaims,
            ClaimVerdict::Supported => Self::Supported,
            ClaimVerdict::CannotTell => Self::CannotTell,
            ClaimVerdict::Contradicted => Self::Contradicted,
        }
    }
}

fn count_claims(audit: &Audit) -> ClaimCounts {
    let mut counts = ClaimCounts::default();
    for claim in audit.all_claims() {
        match claim.verdict {
            ClaimVerdict::Supported => counts.supported += 1,
            ClaimVerdict::CannotTell => counts.cannot_tell += 1,
            ClaimVerdict::Contradicted => counts.contradicted += 1,
            ClaimVerdict::NoClaims => {}
        }
    }
    counts
}

/// The contradicted claims from the newest on, then what the session left failing, then the first gap.
fn problems(audit: &Audit) -> Vec<LogProblem> {
    let mut problems = Vec::new();
    for claim in audit.all_claims().rev() {
        if claim.verdict == ClaimVerdict::Contradicted {
            problems.push(LogProblem {
                claim: Some(claim.text.clone()),
                ..LogProblem::failure(&claim.detail)
            });
        }
    }
    for line in audit.state.lines() {
        if line.standing == Standing::Failed && !line.contradicts_one_of(&audit.claims) {
            problems.push(LogProblem::failure(line.to_string()));
        }
    }
    problems.extend(audit.gaps.first().map(LogProblem::doubt));
    problems
}
