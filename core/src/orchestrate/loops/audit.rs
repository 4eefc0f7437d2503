//! Whether a loop's files are what its journal says. It takes nothing but the loop's own folder.

use super::iteration::{evidence_file, record_file};
use super::verdict::RECORD_SEAL;
use super::{CheckedOnce, GateStatus, Iteration, Loop, LoopState, report};
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::folder::{Damage, Folder};
use crate::base::json::{self, Value};
use crate::protocol::evidence::{AnyStages, Evidence};
use crate::protocol::inputs::{CONTRACT_FILE, Inputs, PROFILE_FILE};
use crate::protocol::outcome::Outcome;
use crate::protocol::{contract, evidence, profile, reflection};
use crate::{invalid, require};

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
        Ok(contract
            .pointer("/environment/repository")
            .and_then(Value::as_str)
            .map(str::to_owned))
    }

    pub fn audit(&self, folder: &dyn Folder) -> Result<(), Damage> {
        self.audit_inputs(folder)?;
        self.iterations
            .iter()
            .try_for_each(|iteration| iteration.audit(folder))?;
        self.current_iteration
            .iter()
            .flat_map(|open| &open.embedded_l0)
            .try_for_each(|checked| checked.audit(folder))?;
        reflection::audit(
            folder,
            &self.skill_provenance.name,
            &self.reflection_refs,
            &self.improvement_proposal_refs,
        )?;
        if self.terminal.is_some() {
            self.report(folder)?;
        }
        let has_passed = self.iterations.last().is_some_and(|last| last.outcome == Outcome::Pass);
        let is_approved = !self.human_gate.required || self.human_gate.status == GateStatus::Approved;
        require!(
            self.state != LoopState::Completed || has_passed && is_approved,
            "the journal says that the loop is completed, but it lacks a pass or its approval"
        );
        Ok(())
    }

    /// The current Convergence Report, as it is stored.
    pub fn report(&self, folder: &dyn Folder) -> Result<Value, Damage> {
        let listed = self.convergence_report_ref.as_ref();
        let listed = listed.ok_or_else(|| invalid!("loop {} has not ended, so it has no report", self.loop_id))?;
        folder.sealed(&listed.path, report::SEAL, listed.report_digest)
    }
}

impl Iteration {
    /// Whether the Evidence or the record that backs it is there, and says the same.
    fn audit(&self, folder: &dyn Folder) -> Result<(), Damage> {
        let (file, seal, digest, key) = match (self.evidence_digest, self.embedded_record_digest) {
            (Some(digest), _) => (evidence_file(self.index), evidence::SEAL, digest, "terminal_outcome"),
            (None, Some(digest)) => (record_file(self.index), RECORD_SEAL, digest, "outcome"),
            (None, None) => return Err(invalid!("iteration {} has neither Evidence nor a record", self.index).into()),
        };
        let document = folder.sealed(&file, seal, digest)?;
        if self.evidence_digest.is_none() {
            json::decode::<CheckedOnce>(document.get("l0_result").unwrap_or(&Value::Null))?.audit(folder)?;
        }
        require!(
            document.get(key).is_some_and(|outcome| *outcome == word(&self.outcome)),
            "{file}: {key} is not what the journal recorded"
        );
        if self.evidence_digest.is_some() && self.outcome == Outcome::Pass {
            // The original took the Evidence's word for a pass.
            let evidence = Evidence::<AnyStages>::parse(&document).map_err(|problem| problem.within(&file))?;
            evidence.check_alone().map_err(|problem| problem.within(&file))?;
        }
        Ok(())
    }
}

impl CheckedOnce {
    fn audit(&self, folder: &dyn Folder) -> Result<(), Invalid> {
        self.checks.iter().try_for_each(|check| check.check_log(folder))
    }
}
