//! What a node may be given, and the proof on which it may pass.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Attachment, AttachmentKind, ControllerRecheck, Ledger, Node, NodeId, NodeState, VerificationRequirement};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::folder::Folder;
use crate::base::json::Value;
use crate::protocol::artifact::{ArtifactRef, ObjectId};
use crate::protocol::contract::Contract;
use crate::protocol::evidence::{AnyStages, Evidence};
use crate::protocol::outcome::Outcome;
use crate::{invalid, require};

pub struct NodeGate<'a> {
    ledger: &'a Ledger,
    /// `None` if the stored one cannot be trusted.
    contract: Option<&'a Contract>,
    folder: &'a dyn Folder,
    safety_stops: OnceCell<Result<HashMap<ObjectId, &'a NodeId>, Invalid>>,
}

/// Leave for a node to pass. Only [`NodeGate::admit`] gives it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Admission {
    requirement: VerificationRequirement,
    verification_ref: Option<Digest>,
}

impl Admission {
    pub fn into_parts(self) -> (VerificationRequirement, Option<Digest>) {
        (self.requirement, self.verification_ref)
    }
}

impl<'a> NodeGate<'a> {
    pub fn new(ledger: &'a Ledger, contract: Option<&'a Contract>, folder: &'a dyn Folder) -> Self {
        Self {
            ledger,
            contract,
            folder,
            safety_stops: OnceCell::new(),
        }
    }

    /// Lets `node` pass on the attachment with the digest `proof`, or says what it lacks.
    pub fn admit(&self, node: &Node, proof: Option<Digest>) -> Result<Admission, Invalid> {
        self.ledger.expect_unblocked(node)?;
        self.check_in_full(node, proof).map(|requirement| Admission {
            requirement,
            verification_ref: proof,
        })
    }

    /// All that the gate asks of the node itself.
    pub fn check_in_full(&self, node: &Node, proof: Option<Digest>) -> Result<VerificationRequirement, Invalid> {
        let requirement = node
            .requirement()
            .ok_or_else(|| invalid!("`{}` has no valid verification", node.node_id))?;
        self.ledger
            .attachments_of(node)
            .try_for_each(|attachment| attachment.load(self.folder).map(drop))?;
        if let Some(evidence) = self.check_proof(node, requirement, proof)? {
            let commit = &evidence.artifact_ref.artifact_sha;
            if let Some(stopped) = self.safety_stops()?.get(commit) {
                return Err(invalid!(
                    "Evidence of `{stopped}` stops commit {commit:.12} for safety; no pass offsets that"
                ));
            }
        }
        require!(
            proof.is_none_or(|proof| self
                .ledger
                .attachments_of(node)
                .any(|attachment| attachment.digest == proof)),
            "verification_ref must be left out, or be the digest of an attachment of `{}`",
            node.node_id
        );
        Ok(requirement)
    }

    /// What the node's own proof must show, which is all that an audit asks. Returns the Evidence, if that is the proof.
    pub fn check_proof(
        &self,
        node: &Node,
        requirement: VerificationRequirement,
        proof: Option<Digest>,
    ) -> Result<Option<Evidence<AnyStages>>, Invalid> {
        let id = &node.node_id;
        let cited = |kind, what: &str| {
            let attachment = node
                .outputs(kind)
                .find(|output| Some(output.digest) == proof)
                .ok_or_else(|| {
                    invalid!(
                        "`{id}` needs {}: verification_ref must be the digest of {what}",
                        word(&requirement)
                    )
                });
            attachment?.load(self.folder)
        };
        match requirement {
            VerificationRequirement::NotApplicable => {
                require!(
                    node.outputs(AttachmentKind::Report).count() > 0,
                    "`{id}` needs a report attached to pass"
                );
            }
            VerificationRequirement::WorkerSelfCheck => {
                require!(
                    !node.stable_outputs.is_empty(),
                    "`{id}` needs a report, artifact, loop or evidence to pass"
                );
            }
            VerificationRequirement::ControllerRecheck => {
                let record = cited(AttachmentKind::Report, "a Controller Recheck Record attached to it")?;
                ControllerRecheck::check(&record, node, self.ledger.contract_digest, self.folder)?;
            }
            VerificationRequirement::IndependentEvidence => {
                let evidence = self.evidence(node, &cited(AttachmentKind::Evidence, "Evidence attached to it")?)?;
                require!(
                    node.outputs(AttachmentKind::Artifact).count() == 1,
                    "`{id}` needs exactly one artifact"
                );
                let outcome = evidence.terminal_outcome;
                require!(
                    outcome == Outcome::Pass,
                    "that Evidence's terminal_outcome is {}, not pass",
                    word(&outcome)
                );
                evidence.check_alone().map_err(|problem| {
                    invalid!("that Evidence says `pass`, but does not show it ({problem}); verify the commit again")
                })?;
                require!(
                    !evidence.human_gate_required,
                    "that Evidence has human_gate_required: a person must decide"
                );
                return Ok(Some(evidence));
            }
        }
        Ok(None)
    }

    /// Whether `node` may be given `value` as a `kind`.
    pub fn check_attachment(&self, node: &Node, kind: AttachmentKind, value: &Value) -> Result<(), Invalid> {
        let id = &node.node_id;
        // Without this, a node that failed in silence could never be retried.
        let lacks_account =
            node.state == NodeState::Failed && node.dispatch.is_some() && node.failure_accounts().count() == 0;
        require!(
            !node.state.is_terminal() || lacks_account && kind == AttachmentKind::Report,
            "`{id}` is {}, and takes no more attachments",
            word(&node.state)
        );
        require!(!value.is_null(), "an attachment can be any JSON but null");
        let is_independent = node.requirement() == Some(VerificationRequirement::IndependentEvidence);
        match kind {
            AttachmentKind::Report if ControllerRecheck::is_claimed_by(value) => {
                ControllerRecheck::check(value, node, self.ledger.contract_digest, self.folder)?;
            }
            AttachmentKind::Report | AttachmentKind::Loop | AttachmentKind::Worktree => {}
            AttachmentKind::Artifact => {
                check_artifact(value).map_err(|problem| problem.within("the Artifact Ref"))?;
                require!(
                    !is_independent || node.outputs(kind).count() == 0,
                    "`{id}` has its artifact already; another commit needs a retry on a new node"
                );
            }
            AttachmentKind::Evidence => drop(self.evidence(node, value)?),
            AttachmentKind::Contract => {
                require!(
                    is_independent,
                    "only a node that needs independent_evidence takes a contract, unlike `{id}`"
                );
                require!(
                    self.projection_entry(node).is_none(),
                    "`{id}` has its projected contract already"
                );
                self.narrowed(value.clone())?;
            }
        }
        Ok(())
    }

    /// The projected contract that is attached to `node`, if any.
    pub fn projection(&self, node: &Node) -> Result<Option<Contract>, Invalid> {
        self.projection_entry(node)
            .map(|entry| self.narrowed(entry.load(self.folder)?))
            .transpose()
    }

    /// Of `whole` and the projection of `node`, the one that `evidence` was made under.
    pub fn contract_of(&self, node: &Node, evidence: &Evidence<AnyStages>, whole: &Contract) -> Option<Contract> {
        let mut contracts = self.projection(node).ok()?.into_iter().chain([whole.clone()]);
        contracts.find(|contract| contract.contract_digest == evidence.contract_digest)
    }

    pub fn stored_evidence(&self, entry: &Attachment) -> Result<Evidence<AnyStages>, Invalid> {
        Evidence::parse(&entry.load(self.folder)?)
    }

    fn projection_entry<'n>(&'n self, node: &'n Node) -> Option<&'n Attachment> {
        self.ledger
            .attachments_of(node)
            .find(|attachment| attachment.kind == AttachmentKind::Contract)
    }

    fn narrowed(&self, projection: Value) -> Result<Contract, Invalid> {
        let parent = self
            .contract
            .ok_or_else(|| invalid!("the ledger's own contract cannot be trusted"))?;
        let projection = Contract::parse(projection).and_then(|it| it.check_narrows(parent).map(|()| it));
        projection.map_err(|problem| problem.within("the projected contract"))
    }

    /// Decodes Evidence that is about the contract and an artifact of `node`.
    fn evidence(&self, node: &Node, json: &Value) -> Result<Evidence<AnyStages>, Invalid> {
        let evidence = Evidence::<AnyStages>::parse(json).map_err(|problem| problem.within("the Evidence"))?;
        for (name, stage) in evidence.stages.all() {
            require!(
                stage.is_object() || stage.is_array(),
                "the Evidence's stages.{name} must be an object or a list"
            );
        }
        let projected = self.projection(node)?.map(|projection| projection.contract_digest);
        require!(
            [Some(self.ledger.contract_digest), projected].contains(&Some(evidence.contract_digest)),
            "the Evidence's contract_digest is neither the ledger's nor that of a projection attached to `{}`",
            node.node_id
        );
        let artifact = json.get("artifact_ref").map(Digest::of_json);
        require!(
            node.outputs(AttachmentKind::Artifact)
                .any(|output| Some(output.digest) == artifact),
            "the Evidence's artifact_ref (commit {:.12}) is no artifact of `{}`; attach that very one first",
            evidence.artifact_ref.artifact_sha,
            node.node_id
        );
        Ok(evidence)
    }

    /// The commits that Evidence on any node stops. Evidence that cannot be read might, so it is an error.
    fn safety_stops(&self) -> Result<&HashMap<ObjectId, &'a NodeId>, Invalid> {
        let gather = || {
            let mut stops = HashMap::new();
            for entry in self.ledger.nodes.values().flat_map(|node| &node.evidence) {
                let evidence = self.stored_evidence(entry)?;
                if evidence.terminal_outcome == Outcome::BlockedSafety {
                    stops.insert(evidence.artifact_ref.artifact_sha, &entry.node_id);
                }
            }
            Ok(stops)
        };
        self.safety_stops.get_or_init(gather).as_ref().map_err(Invalid::clone)
    }
}

fn check_artifact(json: &Value) -> Result<(), Invalid> {
    let artifact = ArtifactRef::examine(json).map_err(Invalid::all)?;
    let commits = artifact.commits().into_iter().map(|(name, id)| (name, &**id));
    let target = artifact.target_sha.iter().map(|id| ("target_sha", id.as_str()));
    let inputs = artifact
        .ordered_input_shas
        .iter()
        .flatten()
        .map(|id| ("ordered_input_shas", id.as_str()));
    commits
        .chain(target)
        .chain(inputs)
        .try_for_each(|(name, id)| artifact.object_format.fits(name, id))
}
