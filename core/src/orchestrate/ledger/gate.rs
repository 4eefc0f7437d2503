//! The gate: what a node may be given, and the proof on which it may pass.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{
    Attachment, AttachmentKind, ControllerRecheck, Ledger, Node, NodeAssurance, NodeId, NodeState,
    VerificationRequirement,
};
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

/// Judges the nodes of one ledger by its stored files.
pub struct NodeGate<'a> {
    ledger: &'a Ledger,
    /// The ledger's contract, or `None` if the stored one cannot be trusted.
    contract: Option<&'a Contract>,
    folder: &'a dyn Folder,
    /// Gathered once, since a report asks about every node.
    safety_stops: OnceCell<Result<SafetyStops<'a>, Invalid>>,
}

/// The commits that Evidence has stopped for safety, each with the node that holds that Evidence.
type SafetyStops<'a> = HashMap<ObjectId, &'a NodeId>;

/// Permission for a node to pass. Only [`NodeGate::admit`] gives it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Admission {
    requirement: VerificationRequirement,
    verification_ref: Option<Digest>,
}

impl Admission {
    /// The kind of proof that the node passes on.
    pub fn assurance(self) -> NodeAssurance {
        self.requirement.into()
    }

    /// The digest of the attachment that the pass cites, if it cites one.
    pub fn proof(self) -> Option<Digest> {
        self.verification_ref
    }
}

/// Whether a node may pass.
impl<'a> NodeGate<'a> {
    /// A gate for `ledger`, whose files are in `folder`.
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
        let requirement = self.check_in_full(node, proof)?;
        Ok(Admission {
            requirement,
            verification_ref: proof,
        })
    }

    /// Checks all that [`Self::admit`] does but the node's dependencies. Returns the requirement that was met.
    pub fn check_in_full(&self, node: &Node, proof: Option<Digest>) -> Result<VerificationRequirement, Invalid> {
        let id = &node.node_id;
        let Some(requirement) = node.requirement() else {
            return Err(invalid!("`{id}` has no valid verification"));
        };
        for attachment in self.ledger.attachments_of(node) {
            attachment.load(self.folder)?;
        }

        if let Some(evidence) = self.check_proof(node, requirement, proof)? {
            self.expect_no_safety_stop(&evidence.artifact_ref.artifact_sha)?;
        }
        if let Some(proof) = proof {
            let mut attachments = self.ledger.attachments_of(node);
            require!(
                attachments.any(|attachment| attachment.digest == proof),
                "verification_ref must be left out, or be the digest of an attachment of `{id}`"
            );
        }
        Ok(requirement)
    }

    /// Checks the node's own proof, which is all that an audit asks. Returns the Evidence, if that is the proof.
    pub fn check_proof(
        &self,
        node: &Node,
        requirement: VerificationRequirement,
        proof: Option<Digest>,
    ) -> Result<Option<Evidence<AnyStages>>, Invalid> {
        let id = &node.node_id;
        match requirement {
            VerificationRequirement::NotApplicable => {
                require!(
                    node.has_output(AttachmentKind::Report),
                    "`{id}` needs a report attached to pass"
                );
                Ok(None)
            }
            VerificationRequirement::WorkerSelfCheck => {
                require!(
                    !node.stable_outputs.is_empty(),
                    "`{id}` needs a report, artifact, loop or evidence to pass"
                );
                Ok(None)
            }
            VerificationRequirement::ControllerRecheck => {
                self.check_cited_recheck(node, proof)?;
                Ok(None)
            }
            VerificationRequirement::IndependentEvidence => {
                let evidence = self.check_cited_evidence(node, proof)?;
                Ok(Some(evidence))
            }
        }
    }

    fn check_cited_recheck(&self, node: &Node, proof: Option<Digest>) -> Result<(), Invalid> {
        let Some(report) = cited_output(node, AttachmentKind::Report, proof) else {
            return Err(invalid!(
                "`{}` needs controller_recheck: verification_ref must be the digest of a Controller Recheck Record \
                 attached to it",
                node.node_id
            ));
        };
        let record = report.load(self.folder)?;
        ControllerRecheck::check(&record, node, self.ledger.contract_digest, self.folder)
    }

    fn check_cited_evidence(&self, node: &Node, proof: Option<Digest>) -> Result<Evidence<AnyStages>, Invalid> {
        let id = &node.node_id;
        let Some(attachment) = cited_output(node, AttachmentKind::Evidence, proof) else {
            return Err(invalid!(
                "`{id}` needs independent_evidence: verification_ref must be the digest of Evidence attached to it"
            ));
        };
        let evidence = self.parse_evidence_about(node, &attachment.load(self.folder)?)?;

        require!(
            node.outputs(AttachmentKind::Artifact).count() == 1,
            "`{id}` needs exactly one artifact"
        );
        require!(
            evidence.terminal_outcome == Outcome::Pass,
            "that Evidence's terminal_outcome is {}, not pass",
            word(&evidence.terminal_outcome)
        );
        if let Err(problem) = evidence.check_alone() {
            return Err(invalid!(
                "that Evidence says `pass`, but does not show it ({problem})",
                hint = "verify the commit again"
            ));
        }
        require!(
            !evidence.human_gate_required,
            "that Evidence has human_gate_required: a person must decide"
        );
        Ok(evidence)
    }

    fn expect_no_safety_stop(&self, commit: &ObjectId) -> Result<(), Invalid> {
        let gathered = self.safety_stops.get_or_init(|| self.gather_safety_stops());
        let stops = gathered.as_ref().map_err(Invalid::clone)?;
        if let Some(node) = stops.get(commit) {
            return Err(invalid!(
                "Evidence of `{node}` stops commit {commit:.12} for safety; no pass offsets that"
            ));
        }
        Ok(())
    }

    /// Reads the Evidence of every node. Evidence that cannot be read might hold a stop, so it is an error.
    fn gather_safety_stops(&self) -> Result<SafetyStops<'a>, Invalid> {
        let mut stops = HashMap::new();
        for attachment in self.ledger.all_evidence() {
            let evidence = self.stored_evidence(attachment)?;
            if evidence.terminal_outcome == Outcome::BlockedSafety {
                stops.insert(evidence.artifact_ref.artifact_sha, &attachment.node_id);
            }
        }
        Ok(stops)
    }
}

/// What a node may be given.
impl NodeGate<'_> {
    /// Checks that `node` may be given `value` as an attachment of that `kind`.
    pub fn check_attachment(&self, node: &Node, kind: AttachmentKind, value: &Value) -> Result<(), Invalid> {
        let id = &node.node_id;
        require!(
            takes_attachment(node, kind),
            "`{id}` is {}, and takes no more attachments",
            word(&node.state)
        );
        require!(!value.is_null(), "an attachment can be any JSON but null");

        match kind {
            AttachmentKind::Report if ControllerRecheck::is_claimed_by(value) => {
                ControllerRecheck::check(value, node, self.ledger.contract_digest, self.folder)?;
            }
            AttachmentKind::Report | AttachmentKind::Loop | AttachmentKind::Worktree => {}
            AttachmentKind::Artifact => {
                check_artifact(value).map_err(|problem| problem.within("the Artifact Ref"))?;
                if node.needs_evidence() {
                    require!(
                        !node.has_output(AttachmentKind::Artifact),
                        "`{id}` has its artifact already",
                        hint = "another commit needs a retry on a new node"
                    );
                }
            }
            AttachmentKind::Evidence => {
                self.parse_evidence_about(node, value)?;
            }
            AttachmentKind::Contract => {
                require!(
                    node.needs_evidence(),
                    "only a node that needs independent_evidence takes a contract, unlike `{id}`"
                );
                require!(
                    self.projection_attachment(node).is_none(),
                    "`{id}` has its projected contract already"
                );
                self.parse_projection(value.clone())?;
            }
        }
        Ok(())
    }
}

/// Reading a node's Evidence and its contract.
impl NodeGate<'_> {
    /// The projected contract that is attached to `node`, if any.
    pub fn projection(&self, node: &Node) -> Result<Option<Contract>, Invalid> {
        let Some(attachment) = self.projection_attachment(node) else {
            return Ok(None);
        };
        let projection = self.parse_projection(attachment.load(self.folder)?)?;
        Ok(Some(projection))
    }

    /// The contract that `evidence` was made under, if that is the projection of `node` or the `whole` contract.
    pub fn contract_of(&self, node: &Node, evidence: &Evidence<AnyStages>, whole: &Contract) -> Option<Contract> {
        if let Some(projection) = self.projection(node).ok()?
            && projection.contract_digest == evidence.contract_digest
        {
            return Some(projection);
        }
        if whole.contract_digest == evidence.contract_digest {
            return Some(whole.clone());
        }
        None
    }

    /// The Evidence that an attachment holds.
    pub fn stored_evidence(&self, attachment: &Attachment) -> Result<Evidence<AnyStages>, Invalid> {
        Evidence::parse(&attachment.load(self.folder)?)
    }

    fn projection_attachment<'n>(&'n self, node: &'n Node) -> Option<&'n Attachment> {
        let mut attachments = self.ledger.attachments_of(node);
        attachments.find(|attachment| attachment.kind == AttachmentKind::Contract)
    }

    /// Decodes a contract that narrows the ledger's.
    fn parse_projection(&self, json: Value) -> Result<Contract, Invalid> {
        let Some(whole) = self.contract else {
            return Err(invalid!("the ledger's own contract cannot be trusted"));
        };
        let in_projection = |problem: Invalid| problem.within("the projected contract");
        let projection = Contract::parse(json).map_err(in_projection)?;
        projection.check_narrows(whole).map_err(in_projection)?;
        Ok(projection)
    }

    /// Decodes Evidence that is about the contract and an artifact of `node`.
    fn parse_evidence_about(&self, node: &Node, json: &Value) -> Result<Evidence<AnyStages>, Invalid> {
        let id = &node.node_id;
        let evidence = Evidence::<AnyStages>::parse(json).map_err(|problem| problem.within("the Evidence"))?;
        for (name, stage) in evidence.stages.all() {
            require!(
                stage.is_object() || stage.is_array(),
                "the Evidence's stages.{name} must be an object or a list"
            );
        }

        let projected_digest = self.projection(node)?.map(|projection| projection.contract_digest);
        let is_about_whole = evidence.contract_digest == self.ledger.contract_digest;
        let is_about_projection = Some(evidence.contract_digest) == projected_digest;
        require!(
            is_about_whole || is_about_projection,
            "the Evidence's contract_digest is neither the ledger's nor that of a projection attached to `{id}`"
        );

        let artifact_digest = json.get("artifact_ref").map(Digest::of_json);
        let commit = &evidence.artifact_ref.artifact_sha;
        require!(
            cited_output(node, AttachmentKind::Artifact, artifact_digest).is_some(),
            "the Evidence's artifact_ref (commit {commit:.12}) is no artifact of `{id}`",
            hint = "attach that very one first"
        );
        Ok(evidence)
    }
}

/// The output of that kind which `digest` cites, if anything is cited.
fn cited_output(node: &Node, kind: AttachmentKind, digest: Option<Digest>) -> Option<&Attachment> {
    node.output(kind, digest?)
}

/// Whether the node's state lets it take an attachment of that kind.
fn takes_attachment(node: &Node, kind: AttachmentKind) -> bool {
    if !node.state.is_terminal() {
        return true;
    }
    // A retry must cite a report, so a node that failed without one could otherwise never be retried.
    let lacks_failure_report =
        node.state == NodeState::Failed && node.dispatch.is_some() && node.failure_reports().next().is_none();
    lacks_failure_report && kind == AttachmentKind::Report
}

/// Checks that an Artifact Ref is sound, and that each commit id in it has the length of its object format.
fn check_artifact(json: &Value) -> Result<(), Invalid> {
    let artifact = ArtifactRef::examine(json).map_err(Invalid::all)?;
    let format = artifact.object_format;
    for (name, id) in artifact.commits() {
        format.fits(name, id)?;
    }
    if let Some(id) = &artifact.target_sha {
        format.fits("target_sha", id)?;
    }
    for id in artifact.ordered_input_shas.iter().flatten() {
        format.fits("ordered_input_shas", id)?;
    }
    Ok(())
}
