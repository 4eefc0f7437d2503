//! Whether a run's files are what its journal says. It takes nothing but the run's own folder.

use super::{ARTIFACT_FILE, REVIEW_FILE, Run, RunEnding};
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json::{self, Value};
use crate::protocol::evidence::{self, Evidence};
use crate::protocol::inputs::{InputDigests, Inputs};
use crate::protocol::reflection;
use crate::require;

impl Run {
    /// The stored inputs, if they are still the frozen ones.
    pub fn inputs(&self, folder: &dyn Folder) -> Result<Inputs, Damage> {
        let frozen = InputDigests {
            contract: self.contract_digest,
            profile: self.verification_profile_digest,
        };
        Inputs::stored_in(folder, frozen)
    }

    /// Refuses a folder in which any file of the run is lost, or is not as the journal recorded it.
    pub fn audit(&self, folder: &dyn Folder) -> Result<(), Damage> {
        let inputs = self.inputs(folder)?;
        expect_recorded(folder, ARTIFACT_FILE, &json::to_value(&self.artifact_ref))?;
        if let Some(review) = &self.review_result {
            expect_recorded(folder, REVIEW_FILE, &json::to_value(review))?;
        }
        if let Some(ending) = &self.terminal {
            let stored = folder.json(evidence::FILE)?;
            self.check_evidence(&stored, ending, &inputs)
                .map_err(|problem| problem.within(evidence::FILE))?;
        }

        let skill = &self.skill_provenance.name;
        reflection::audit(folder, skill, &self.reflection_refs, &self.improvement_proposal_refs)?;
        for check in self.all_stages().checks() {
            check.check_log(folder)?;
        }
        Ok(())
    }

    fn check_evidence(&self, stored: &Value, ending: &RunEnding, inputs: &Inputs) -> Result<(), Invalid> {
        let evidence: Evidence = Evidence::parse(stored)?;
        for (field, agrees) in [
            ("terminal_outcome", evidence.terminal_outcome == ending.outcome),
            ("run_id", *evidence.run_id == *self.run_id),
            ("artifact_ref", evidence.artifact_ref == self.artifact_ref),
            ("stages", evidence.stages == self.all_stages()),
            ("evidence_digest", evidence.evidence_digest == ending.evidence_digest),
        ] {
            require!(agrees, "{field} is not what the journal recorded");
        }
        evidence.check_against(inputs)
    }
}

fn expect_recorded(folder: &dyn Folder, file: &str, recorded: &Value) -> Result<(), Damage> {
    require!(
        json::equal(&folder.json(file)?, recorded),
        "{file} is not what the journal recorded"
    );
    Ok(())
}
