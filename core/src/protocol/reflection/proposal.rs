//! Improvement Proposals: changes to a skill that rest on a reflection.

use serde::{Deserialize, Serialize};

use super::{EvidenceRef, Reflection, ReflectionAuthor};
use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::field::{NonBlank, Version};
use crate::base::folder::{Damage, Folder};
use crate::base::id::Id;
use crate::base::json::{self, Value, present};
use crate::base::redact;
use crate::require;

const SEAL: Seal = Seal("proposal_digest");

/// A change to a skill, suggested on the strength of a reflection. It changes nothing by itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Improvement Proposal v1")
)]
pub struct Proposal {
    pub schema_version: Version<1>,
    pub proposal_id: String,
    pub target_skill: TargetSkill,
    pub source_reflections: Vec<ProposalSource>,
    pub problem: ProposalProblem,
    pub proposed_change: String,
    pub affected_scope: Vec<String>,
    pub counterexamples: Vec<String>,
    pub validation_plan: ValidationPlan,
    pub lifecycle: Lifecycle,
    pub proposal_digest: Digest,
}

/// The skill that a proposal would change, as it was then.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TargetSkill {
    pub name: String,
    pub based_on_version: String,
    pub based_on_digest: Digest,
}

/// A reflection on which a proposal rests.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProposalSource {
    pub reflection_id: String,
    pub reflection_digest: Digest,
}

/// The problem that a proposal would solve, and the evidence for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProposalProblem {
    #[serde(rename = "type")]
    pub kind: ProblemKind,
    pub evidence_refs: Vec<EvidenceRef>,
}

/// How the change is to be tried before it is adopted.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ValidationPlan {
    pub replay_cases: Vec<Value>,
    pub regression_suites: Vec<Value>,
    pub independent_review: IndependentReview,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub canary: Option<String>,
}

/// How a run, a ledger or a loop lists a proposal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ProposalRef {
    pub proposal_id: String,
    pub proposal_digest: Digest,
    #[serde(rename = "ref")]
    pub path: String,
}

crate::words! {
    /// The kind of problem that a proposal would solve.
    pub enum ProblemKind { SkillGap, FalsePositive, FalseNegative, Inefficiency }

    /// Whether someone else must review the change, which is always so.
    pub enum IndependentReview { Required }

    /// How far a proposal has come. agentkit only ever proposes.
    pub enum Lifecycle { Proposed }
}

/// The part of a proposal that the caller writes.
#[derive(Deserialize)]
struct ProposalInput {
    problem_type: ProblemKind,
    proposed_change: NonBlank,
    affected_scope: Option<Vec<NonBlank>>,
    counterexamples: Option<Vec<NonBlank>>,
    validation_plan: ValidationPlan,
    #[serde(default, deserialize_with = "present")]
    lifecycle: Option<Lifecycle>,
}

const INPUT_KEYS: [&str; 6] = [
    "problem_type",
    "proposed_change",
    "affected_scope",
    "counterexamples",
    "validation_plan",
    "lifecycle",
];
const PLAN_KEYS: [&str; 4] = ["replay_cases", "regression_suites", "independent_review", "canary"];

impl ReflectionAuthor<'_> {
    /// Makes a sealed proposal from a caller's input. The evidence of its source must still hold.
    pub fn propose(&self, input: &Value, source: Reflection, id: &Id) -> Result<Proposal, Invalid> {
        self.check_source(&source)?;
        let input = self.decode_proposal_input(input)?;

        let texts = |list: Option<Vec<NonBlank>>| list.iter().flatten().map(NonBlank::to_string).collect();
        let mut proposal = Proposal {
            schema_version: Version,
            proposal_id: id.to_string(),
            target_skill: TargetSkill {
                name: source.affected_skill.name,
                based_on_version: source.affected_skill.version,
                based_on_digest: source.affected_skill.content_digest,
            },
            source_reflections: vec![ProposalSource {
                reflection_id: source.reflection_id,
                reflection_digest: source.reflection_digest,
            }],
            problem: ProposalProblem {
                kind: input.problem_type,
                evidence_refs: source.evidence_refs,
            },
            proposed_change: input.proposed_change.to_string(),
            affected_scope: texts(input.affected_scope),
            counterexamples: texts(input.counterexamples),
            validation_plan: input.validation_plan,
            lifecycle: input.lifecycle.unwrap_or(Lifecycle::Proposed),
            proposal_digest: Digest::PENDING,
        };
        proposal.proposal_digest = SEAL.digest(&json::to_value(&proposal));
        Ok(proposal)
    }

    fn check_source(&self, source: &Reflection) -> Result<(), Invalid> {
        let skill = &self.skill.name;
        require!(
            source.affected_skill.name == *skill,
            "the reflection's affected_skill is not {skill}"
        );
        require!(
            !source.evidence_refs.is_empty(),
            "the reflection has no evidence_refs, and a proposal needs some"
        );
        source.check_evidence(self.folder)
    }

    /// Decodes the input, with the secrets taken out of each of its texts.
    fn decode_proposal_input(&self, input: &Value) -> Result<ProposalInput, Invalid> {
        self.unknown_keys.check(Some(input), &INPUT_KEYS)?;
        self.unknown_keys
            .check(input.get("validation_plan"), &PLAN_KEYS)
            .map_err(|problem| problem.within("validation_plan"))?;

        let mut input = input.clone();
        redact::strings(&mut input, &redact::prose);
        json::decode_all(&input).map_err(Invalid::all)
    }
}

impl Proposal {
    /// The entry that lists this proposal, with the path at which it is stored.
    pub fn to_ref(&self) -> ProposalRef {
        ProposalRef {
            proposal_id: self.proposal_id.clone(),
            proposal_digest: self.proposal_digest,
            path: format!("proposals/{}.json", self.proposal_id),
        }
    }
}

impl ProposalRef {
    /// Reads the proposal from `folder`, if it is still the one that was listed.
    pub fn load(&self, folder: &dyn Folder) -> Result<Proposal, Damage> {
        let json = folder.sealed(&self.path, SEAL, self.proposal_digest)?;
        Ok(json::decode(&json).map_err(|problem| problem.within(&self.path))?)
    }
}
