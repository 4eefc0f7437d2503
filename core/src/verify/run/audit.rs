//! Whether a run's files are what its journal says. It takes nothing but the run's own folder.

use super::{ARTIFACT_FILE, REVIEW_FILE, Run};
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json;
use crate::protocol::evidence::{self, Evidence};
use crate::protocol::inputs::Inputs;
use crate::protocol::reflection;
use crate::require;

impl Run {
    /// The stored inputs, if they are still the frozen ones.
    pub fn inputs(&self, folder: &dyn Folder) -> Result<Inputs, Damage> {
        Inputs::stored_in(folder, [self.contract_digest, self.verification_profile_digest])
    }

    pub fn audit(&self, folder: &dyn Folder) -> Result<(), Damage> {
        let inputs = self.inputs(folder)?;
        let review = self
            .review_result
            .as_ref()
            .map(|review| (REVIEW_FILE, json::to_value(review)));
        for (file, recorded) in [(ARTIFACT_FILE, json::to_value(&self.artifact_ref))]
            .into_iter()
            .chain(review)
        {
            require!(
                json::equal(&folder.json(file)?, &recorded),
                "{file} is not what the journal recorded"
            );
        }
        if self.terminal.is_some() {
            let evidence = Evidence::parse(&folder.json(evidence::FILE)?);
            let checked = evidence.and_then(|evidence| self.check_evidence(&evidence, &inputs));
            checked.map_err(|problem| problem.within(evidence::FILE))?;
        }
        reflection::audit(
            folder,
            &self.skill_provenance.name,
            &self.reflection_refs,
            &self.improvement_proposal_refs,
        )?;
        Ok(self
            .all_stages()
            .checks()
            .try_for_each(|check| check.check_log(folder))?)
    }

    fn check_evidence(&self, evidence: &Evidence, inputs: &Inputs) -> Result<(), Invalid> {
        let outcome = self.terminal.as_ref().map(|terminal| terminal.outcome);
        for (field, agrees) in [
            ("terminal_outcome", Some(evidence.terminal_outcome) == outcome),
            ("run_id", *evidence.run_id == *self.run_id),
            ("artifact_ref", evidence.artifact_ref == self.artifact_ref),
            ("stages", evidence.stages == self.all_stages()),
            (
                "evidence_digest",
                Some(evidence.evidence_digest) == self.evidence_digest(),
            ),
        ] {
            require!(agrees, "{field} is not what the journal recorded");
        }
        evidence.check_against(inputs)
    }
}
