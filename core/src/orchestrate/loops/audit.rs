//! Whether a loop's files are what its journal says. It takes nothing but the loop's own folder.

use super::iteration::{evidence_file, record_file};
use super::verdict::RECORD_SEAL;
use super::{CheckedOnce, GateStatus, Iteration, Loop, LoopState, report};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::folder::{Damage, Folder};
use crate::base::json::{self, Value};
use crate::protocol::evidence::{AnyStages, Evidence};
use crate::protocol::inputs::{CONTRACT_FILE, InputDigests, Inputs, PROFILE_FILE};
use crate::protocol::outcome::Outcome;
use crate::protocol::{contract, evidence, profile, reflection};
use crate::{invalid, require};

impl Loop {
    /// The stored inputs, if they are still the frozen ones.
    pub fn inputs(&self, folder: &dyn Folder) -> Result<Inputs, Damage> {
        let frozen = InputDigests {
            contract: self.contract_digest,
            profile: self.verification_profile_digest,
        };
        Inputs::stored_in(folder, frozen)
    }

    /// Checks the seals of the stored inputs, and returns the contract's `environment.repository`.
    ///
    /// It checks no more, since the original package took contracts that break the schema.
    pub fn audit_inputs(&self, folder: &dyn Folder) -> Result<Option<String>, Damage> {
        let contract = folder.sealed(CONTRACT_FILE, contract::SEAL, self.contract_digest)?;
        folder.sealed(PROFILE_FILE, profile::SEAL, self.verification_profile_digest)?;
        let repository = contract.pointer("/environment/repository").and_then(Value::as_str);
        Ok(repository.map(str::to_owned))
    }

    /// Refuses a folder in which any file of the loop is lost, or is not as the journal recorded it.
    pub fn audit(&self, folder: &dyn Folder) -> Result<(), Damage> {
        self.audit_inputs(folder)?;
        for iteration in &self.iterations {
            iteration.audit(folder)?;
        }
        if let Some(open) = &self.current_iteration
            && let Some(checked) = &open.embedded_l0
        {
            checked.audit(folder)?;
        }

        let skill = &self.skill_provenance.name;
        reflection::audit(folder, skill, &self.reflection_refs, &self.improvement_proposal_refs)?;
        if self.terminal.is_some() {
            self.report(folder)?;
        }

        if self.state == LoopState::Completed {
            let has_passed = self.iterations.last().is_some_and(|last| last.outcome == Outcome::Pass);
            let is_approved = !self.human_gate.required || self.human_gate.status == GateStatus::Approved;
            require!(
                has_passed && is_approved,
                "the journal says that the loop is completed, but it lacks a pass or its approval"
            );
        }
        Ok(())
    }

    /// The current Convergence Report, as it is stored.
    pub fn report(&self, folder: &dyn Folder) -> Result<Value, Damage> {
        let Some(listed) = &self.convergence_report_ref else {
            return Err(invalid!("loop {} has not ended, so it has no report", self.loop_id).into());
        };
        folder.sealed(&listed.path, report::SEAL, listed.report_digest)
    }
}

impl Iteration {
    /// Refuses an iteration whose Evidence or record is lost, or says something else.
    fn audit(&self, folder: &dyn Folder) -> Result<(), Damage> {
        match (self.evidence_digest, self.embedded_record_digest) {
            (Some(digest), _) => self.audit_evidence(folder, digest),
            (None, Some(digest)) => self.audit_record(folder, digest),
            (None, None) => Err(invalid!("iteration {} has neither Evidence nor a record", self.index).into()),
        }
    }

    fn audit_evidence(&self, folder: &dyn Folder, digest: Digest) -> Result<(), Damage> {
        let file = evidence_file(self.index);
        let document = folder.sealed(&file, evidence::SEAL, digest)?;
        self.expect_same_outcome(&document, &file, "terminal_outcome")?;

        // The original package took the Evidence's word for a pass.
        if self.outcome == Outcome::Pass {
            let evidence = Evidence::<AnyStages>::parse(&document).map_err(|problem| problem.within(&file))?;
            evidence.check_alone().map_err(|problem| problem.within(&file))?;
        }
        Ok(())
    }

    fn audit_record(&self, folder: &dyn Folder, digest: Digest) -> Result<(), Damage> {
        let file = record_file(self.index);
        let document = folder.sealed(&file, RECORD_SEAL, digest)?;
        let checked: CheckedOnce = json::decode(document.get("l0_result").unwrap_or(&Value::Null))?;
        checked.audit(folder)?;
        self.expect_same_outcome(&document, &file, "outcome")
    }

    fn expect_same_outcome(&self, document: &Value, file: &str, key: &str) -> Result<(), Damage> {
        require!(
            document.get(key).is_some_and(|outcome| *outcome == word(&self.outcome)),
            "{file}: {key} is not what the journal recorded"
        );
        Ok(())
    }
}

impl CheckedOnce {
    fn audit(&self, folder: &dyn Folder) -> Result<(), Invalid> {
        self.checks.iter().try_for_each(|check| check.check_log(folder))
    }
}
