//! Reflection Records: observations about the work, each tied to evidence.

use serde::{Deserialize, Serialize};

use super::{EvidenceRef, ReflectionAuthor};
use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::{NonBlank, Version};
use crate::base::folder::{Damage, Folder};
use crate::base::id::Id;
use crate::base::json::{self, Value};
use crate::base::redact;
use crate::base::time::Timestamp;
use crate::protocol::skill::Skill;
use crate::require;

const SEAL: Seal = Seal("reflection_digest");

/// An observation about the work, tied to evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Reflection Record v1")
)]
pub struct Reflection {
    pub schema_version: Version<1>,
    pub reflection_id: String,
    pub trigger: Trigger,
    pub scope: ReflectionScope,
    pub affected_skill: Skill,
    pub classification: Classification,
    pub observation: String,
    pub evidence_refs: Vec<EvidenceRef>,
    pub impact: Impact,
    pub confidence: Confidence,
    pub recommended_disposition: Disposition,
    pub recorded_at: Timestamp,
    pub reflection_digest: Digest,
}

/// The work that a reflection is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReflectionScope {
    pub contract_digest: Digest,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_id: Option<Id>,
    /// With a `loop_id`: null before the first iteration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iteration: Option<Option<u64>>,
}

/// How a run, a ledger or a loop lists a reflection.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReflectionRef {
    pub reflection_id: String,
    pub reflection_digest: Digest,
    #[serde(rename = "ref")]
    pub path: String,
}

crate::words! {
    /// What led to a reflection.
    pub enum Trigger {
        RepeatedFailure, Undecidable, UserCorrection, RuntimeAbort, Workaround, ProtocolConflict, UnexpectedOutcome,
        TerminalRetrospective,
    }

    /// Where the fault that was observed lies.
    pub enum Classification {
        ContractGap, SkillGap, VerificationGap, ToolGap, EnvironmentGap, FalsePositive, FalseNegative, Inefficiency,
    }

    /// How much the observation matters.
    pub enum Impact { Low, Medium, High, Safety }

    /// How sure the author is. Without evidence it can only be `low`.
    pub enum Confidence { Low, Medium, High }

    /// What the author advises to do with the work.
    pub enum Disposition { Continue, Undecidable, Abort, ReContract, HumanGate }
}

/// The part of a reflection that the caller writes.
#[derive(Deserialize)]
struct ReflectionInput {
    trigger: Trigger,
    classification: Classification,
    observation: NonBlank,
    evidence_refs: Option<Vec<EvidenceRef>>,
    impact: Impact,
    confidence: Confidence,
    recommended_disposition: Disposition,
}

const INPUT_KEYS: [&str; 8] = [
    "trigger",
    "classification",
    "observation",
    "evidence_refs",
    "impact",
    "confidence",
    "recommended_disposition",
    "contract_digest",
];

/// The keys under which a model might hand in its private reasoning.
const REASONING_KEYS: [&str; 3] = ["chain_of_thought", "reasoning", "scratchpad"];

impl ReflectionScope {
    /// The scope of a whole contract, and of no one run or loop.
    pub fn contract(contract_digest: Digest) -> Self {
        Self {
            contract_digest,
            run_id: None,
            loop_id: None,
            iteration: None,
        }
    }
}

impl ReflectionAuthor<'_> {
    /// Makes a sealed record from a caller's input.
    pub fn reflect(
        &self,
        input: &Value,
        scope: ReflectionScope,
        id: &Id,
        now: Timestamp,
    ) -> Result<Reflection, Invalid> {
        for key in REASONING_KEYS {
            require!(
                input.get(key).is_none(),
                "{key} is never stored",
                hint = "state what was observed in `observation`"
            );
        }
        self.unknown_keys.check(Some(input), &INPUT_KEYS)?;
        let input: ReflectionInput = json::decode_all(input).map_err(Invalid::all)?;

        let mut reflection = Reflection {
            schema_version: Version,
            reflection_id: id.to_string(),
            trigger: input.trigger,
            scope,
            affected_skill: self.skill.clone(),
            classification: input.classification,
            observation: redact::prose(&input.observation),
            evidence_refs: input.evidence_refs.unwrap_or_default(),
            impact: input.impact,
            confidence: input.confidence,
            recommended_disposition: input.recommended_disposition,
            recorded_at: now,
            reflection_digest: Digest::PENDING,
        };
        require!(
            reflection.confidence == Confidence::Low || !reflection.evidence_refs.is_empty(),
            "confidence can only be `low` without evidence_refs"
        );
        reflection.check_evidence(self.folder)?;
        reflection.reflection_digest = SEAL.digest(&json::to_value(&reflection));
        Ok(reflection)
    }
}

impl Reflection {
    /// Decodes a record that is rightly sealed.
    pub fn parse(json: &Value) -> Result<Self, Invalid> {
        SEAL.check(json)?;
        json::decode(json)
    }

    /// Refuses a record whose evidence is no longer in `folder` as it was cited.
    pub fn check_evidence(&self, folder: &dyn Folder) -> Result<(), Invalid> {
        for cited in &self.evidence_refs {
            cited.holds(folder).map_err(|problem| problem.within("evidence_refs"))?;
        }
        Ok(())
    }

    /// The entry that lists this record, with the path at which it is stored.
    pub fn to_ref(&self) -> ReflectionRef {
        ReflectionRef {
            reflection_id: self.reflection_id.clone(),
            reflection_digest: self.reflection_digest,
            path: format!("reflections/{}.json", self.reflection_id),
        }
    }
}

impl ReflectionRef {
    /// Reads the reflection from `folder`, if it is still the one that was listed.
    pub fn load(&self, folder: &dyn Folder) -> Result<Reflection, Damage> {
        // The original reports a broken reflection like a missing one, and scripts rely on its exit code.
        let broken = |problem: Invalid| Damage::Unavailable(problem.within(&self.path));
        let reflection = Reflection::parse(&folder.json(&self.path)?).map_err(broken)?;
        require!(
            reflection.reflection_digest == self.reflection_digest,
            "{} is not what the journal recorded",
            self.path
        );
        Ok(reflection)
    }
}
