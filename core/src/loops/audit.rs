//! Whether a loop's files are what its journal says. It takes nothing but the loop's own folder.

use super::iteration::{evidence_file, record_file};
use super::verdict::RECORD_SEAL;
use super::{CheckedOnce, Loop, report};
use crate::folder::{Damage, Folder};
use crate::inputs::{CONTRACT_FILE, Inputs, PROFILE_FILE};
use crate::json::{self, Value};
use crate::{contract, evidence, invalid, profile, reflection};

impl Loop {
    /// The stored inputs, if they are still the frozen ones.
    pub fn inputs(&self, folder: &dyn Folder) -> Result<Inputs, Damage> {
        Inputs::stored_in(folder, [self.contract_digest, self.verification_profile_digest])
    }

    /// Checks only the seals of the inputs, since the original took contracts that break the schema. Returns the
    /// contract's `environment.repository`.
    pub fn audit_inputs(&self, folder: &dyn Folder) -> Result<Option<String>, Damage> {
        let contract = folder.sealed(CONTRACT_FILE, contract::SEAL, self.contract_digest)?;
        folder.sealed(PROFILE_FILE, profile::SEAL, self.verification_profile_digest)?;
        Ok(contract.pointer("/environment/repository").and_then(Value::as_str).map(str::to_owned))
    }

    pub fn audit(&self, folder: &dyn Folder) -> Result<(), Damage> {
        self.audit_inputs(folder)?;
        let check_logs = |checked: &CheckedOnce| checked.checks.iter().try_for_each(|check| folder.check_log(check));
        for iteration in &self.iterations {
            if let Some(digest) = iteration.evidence_digest {
                folder.sealed(&evidence_file(iteration.index), evidence::SEAL, digest)?;
            }
            if let Some(digest) = iteration.embedded_record_digest {
                let record = folder.sealed(&record_file(iteration.index), RECORD_SEAL, digest)?;
                check_logs(&json::decode(record.get("l0_result").unwrap_or(&Value::Null))?)?;
            }
        }
        self.current_iteration.iter().flat_map(|open| &open.embedded_l0).try_for_each(check_logs)?;
        reflection::audit(folder, &self.skill_provenance.name, &self.reflection_refs, &self.improvement_proposal_refs)?;
        if self.terminal.is_some() {
            self.report(folder)?;
        }
        Ok(())
    }

    /// The current Convergence Report, as it is stored.
    pub fn report(&self, folder: &dyn Folder) -> Result<Value, Damage> {
        let listed = self.convergence_report_ref.as_ref();
        let listed = listed.ok_or_else(|| invalid!("loop {} has not ended, so it has no report", self.loop_id))?;
        folder.sealed(&listed.path, report::SEAL, listed.report_digest)
    }
}
