//! A proof's members as typed values, once they are found to agree with each other.

use super::archive::Archive;
use super::{OBSERVATIONS_FILE, Observations, Statement};
use crate::digest::Digest;
use crate::evidence::{self, Evidence};
use crate::folder::Folder;
use crate::inputs::{CONTRACT_FILE, Inputs, PROFILE_FILE};
use crate::invalid::Invalid;
use crate::json::{self, Value};
use crate::limit::Limit;
use crate::review::{Bindings, Gates};
use crate::{check, invalid, require};

/// Parsed, JSON takes many times its size.
const MAX_DOCUMENT: Limit = Limit::mib(16, "verify a smaller change");

pub struct Contents {
    pub evidence: Evidence,
    pub inputs: Inputs,
    pub observations: Observations,
    /// The Evidence's review is the one in the reviewer's trace, and that trace passes the gates.
    pub review_checked: bool,
}

impl Contents {
    /// The statement must have the true digest of each member.
    pub(super) fn read(archive: &Archive, statement: &Statement) -> Result<Self, Invalid> {
        let member = |name: &str| document(&archive.read(&name.parse()?)?).map_err(|problem| problem.within(name));
        let in_evidence = |problem: Invalid| problem.within(evidence::FILE);
        let evidence: Evidence = Evidence::parse(&member(evidence::FILE)?).map_err(in_evidence)?;
        require!(
            statement.commit() == Some(&evidence.artifact_ref.artifact_sha),
            "its statement and its Evidence are about different commits"
        );
        let frozen = [evidence.contract_digest, evidence.verification_profile_digest];
        let inputs = Inputs::stored(member(CONTRACT_FILE)?, member(PROFILE_FILE)?, frozen)?;
        evidence.check_against(&inputs).map_err(in_evidence)?;

        let observations: Observations =
            json::decode(&member(OBSERVATIONS_FILE)?).map_err(|problem| problem.within(OBSERVATIONS_FILE))?;
        let logs = evidence.stages.checks().map(|check| (check::log_ref(check.log_digest), check.log_digest));
        logs.chain(observations.parts()).try_for_each(|(name, digest)| is_listed(statement, &name, digest))?;
        require!(
            observations.setup.iter().all(|command| command.exit_code == Some(0)),
            "it has a result although its set-up failed"
        );

        let mut contents = Self { evidence, inputs, observations, review_checked: false };
        if let Some(checked) = contents.checked_review(archive)? {
            let recorded = contents.evidence.stages.review().map(json::to_value);
            require!(
                recorded.is_some_and(|recorded| json::equal(&recorded, &checked)),
                "the review in its Evidence is not the one in the reviewer's trace"
            );
            contents.review_checked = true;
        }
        Ok(contents)
    }

    fn checked_review(&self, folder: &dyn Folder) -> Result<Option<Value>, Invalid> {
        let Some(attempt) = self.observations.accepted() else { return Ok(None) };
        let review = self.evidence.stages.review().ok_or_else(|| invalid!("its Evidence has no review"))?;
        // The Evidence was found to agree with these.
        let bindings = Bindings::of(review);
        let gates = Gates {
            setting: &attempt.setting,
            bindings: &bindings,
            contract: &self.inputs.contract,
            is_redacted: true,
        };
        attempt.confirm(&gates, folder).map(Some)
    }
}

pub(super) fn document(bytes: &[u8]) -> Result<Value, Invalid> {
    MAX_DOCUMENT.admit("it", bytes.len() as u64)?;
    json::parse(bytes)
}

fn is_listed(statement: &Statement, name: &str, digest: Digest) -> Result<(), Invalid> {
    require!(statement.members().get(name) == Some(&digest), "{name} is not what the run recorded");
    Ok(())
}
