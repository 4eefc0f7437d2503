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
    /// The evidence that they cite must hold there.
    pub folder: &'a dyn Folder,
    /// The one that they are about.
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
    fn check(self, object: Option<&Value>, known: &[&str]) -> Result<(), Invalid> {
        for key in object
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|object| object.keys())
        {
            require!(
                self == Self::Dropped || known.contains(&key.as_str()),
                "{key} is not a known key (the keys are {})",
                known.join(", ")
            );
        }
        Ok(())
    }
}

/// Whether the listed records are in `folder` as they were written, for that skill.
pub fn audit(
    folder: &dyn Folder,
    skill: &str,
    reflections: &[ReflectionRef],
    proposals: &[ProposalRef],
) -> Result<(), Damage> {
    for listed in reflections {
        listed
            .load(folder)?
            .check_evidence(folder)
            .map_err(|problem| Damage::Unavailable(problem.within(&listed.path)))?;
    }
    for listed in proposals {
        require!(
            listed.load(folder)?.target_skill.name == skill,
            "{} is not aimed at {skill}",
            listed.path
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests;
