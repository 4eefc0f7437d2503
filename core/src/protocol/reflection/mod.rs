//! Reflections, which are observations tied to evidence, and the proposals that rest on them.
//!
//! Both are written once, and neither changes a run, a verdict or a skill.

mod evidence_ref;
mod proposal;
mod record;

pub use evidence_ref::{EvidenceKind, EvidenceRef};
pub use proposal::{Proposal, ProposalRef};
pub use record::{Reflection, ReflectionRef, ReflectionScope};

use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json::Value;
use crate::protocol::skill::Skill;
use crate::require;

/// Makes the records of one run, ledger or loop.
pub struct ReflectionAuthor<'a> {
    /// The folder in which the cited evidence must be.
    pub folder: &'a dyn Folder,
    /// The skill that the records are about.
    pub skill: &'a Skill,
    pub unknown_keys: UnknownKeys,
}

/// What becomes of an input's unknown keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownKeys {
    Refused,
    Dropped,
}

impl UnknownKeys {
    /// Refuses a key of `object` that is not `known`, unless such keys are dropped.
    fn check(self, object: Option<&Value>, known: &[&str]) -> Result<(), Invalid> {
        if self == Self::Dropped {
            return Ok(());
        }
        let Some(Value::Object(object)) = object else {
            return Ok(());
        };
        for key in object.keys() {
            require!(
                known.contains(&key.as_str()),
                "{key} is not a known key (the keys are {})",
                known.join(", ")
            );
        }
        Ok(())
    }
}

/// Refuses listed records that are not in `folder` as they were written, or are aimed at another skill.
pub fn audit(
    folder: &dyn Folder,
    skill: &str,
    reflections: &[ReflectionRef],
    proposals: &[ProposalRef],
) -> Result<(), Damage> {
    for listed in reflections {
        let reflection = listed.load(folder)?;
        if let Err(problem) = reflection.check_evidence(folder) {
            return Err(Damage::Unavailable(problem.within(&listed.path)));
        }
    }
    for listed in proposals {
        let proposal = listed.load(folder)?;
        require!(
            proposal.target_skill.name == skill,
            "{} is not aimed at {skill}",
            listed.path
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests;
