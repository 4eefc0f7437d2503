//! A proof: one zip file that holds a run's Evidence and all that it rests on, under one signed statement.
//!
//! [`pack`] makes one, and [`verify`] judges one from its bytes alone.

mod archive;
mod audits;
mod contents;
mod envelope;
mod judged;
mod keys;
pub mod merge;
mod observed;
mod recheck;
mod signers;
mod verdict;
mod verifier;
mod versions;

use std::borrow::Cow;
use std::collections::BTreeMap;

use archive::Archive;
pub use archive::MAX_SIZE;
pub use audits::{ScrubbedAudit, TraceAudit};
pub use contents::Contents;
use envelope::Envelope;
pub use envelope::Statement;
pub use judged::{JudgedReview, ReviewIncident};
pub use keys::{Key, KeyFile};
pub use observed::{
    DIFF_FILE, ExecutedCommand, OBSERVATIONS_FILE, Observations, ProofMember, ReviewAttempt, trace_member,
};
pub use recheck::{RecheckResult, ReviewRecheck, confirm_inherited_steps};
pub use signers::Signers;
pub use verdict::{Caveat, CaveatCode, ProofFinding, ProofProblem, ProofVerdict};
pub use verifier::{Expectations, VerifiedProof, verify};
pub use versions::RulesVersion;

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json;
use crate::base::path::SafePath;
use crate::protocol::evidence;
use crate::protocol::inputs::{CONTRACT_FILE, PROFILE_FILE};
use crate::protocol::outcome::Outcome;
use crate::require;
use crate::verify::run::Run;

/// The member that holds the signed statement.
const ATTESTATION: &str = "attestation.json";

/// A proof whose members are those of its statement, and give its stated result. Nobody need have signed it.
pub struct Proof {
    pub contents: Contents,
    envelope: Envelope,
    archive: Archive,
}

impl Proof {
    /// Opens the bytes of a proof, and refuses one that is not intact.
    pub fn open(bytes: &[u8]) -> Result<Self, Invalid> {
        let VerifiedProof { verdict, proof } = verify(bytes, &Expectations::default());
        if let Some(too_new) = verdict.finding(ProofProblem::NeedsUpgrade) {
            return Err(Invalid::new(too_new.reason.clone()));
        }
        let faults = verdict.details.into_iter().map(|finding| Invalid::new(finding.reason));
        proof.ok_or_else(|| Invalid::all(faults.collect()).within("it is no intact proof"))
    }

    /// The unpacked bytes of one member.
    pub fn member(&self, name: &str) -> Option<Vec<u8>> {
        self.archive.content_of(name).ok().map(Cow::into_owned)
    }

    /// The names of all members, in order.
    pub fn member_names(&self) -> impl Iterator<Item = &str> {
        self.archive.names()
    }

    /// Every member, unpacked.
    pub fn into_members(self) -> BTreeMap<String, Vec<u8>> {
        self.member_names()
            .filter_map(|name| Some((name.to_owned(), self.member(name)?)))
            .collect()
    }

    /// The keys that its signatures say they are from. Only [`verify`] shows whether they are.
    pub fn claimed_keys(&self) -> Vec<&str> {
        let signatures = self.envelope.signatures.iter();
        signatures
            .map(|signature| signature.keyid.as_deref().unwrap_or("an unnamed key"))
            .collect()
    }

    /// What `earlier` is, if nobody should put this proof in its place without meaning to.
    pub fn loss_in_replacing(&self, earlier: &VerifiedProof) -> Option<&'static str> {
        if earlier.verdict.finding(ProofProblem::NeedsUpgrade).is_some() {
            return Some("a proof from a newer agentkit");
        }
        if earlier.verdict.finding(ProofProblem::WrongCommit).is_some() {
            return None;
        }
        let earlier = earlier.proof.as_ref()?;
        let signers = self.claimed_keys();
        let earlier_signers = earlier.claimed_keys();
        if earlier_signers.iter().any(|key| !signers.contains(key)) {
            Some("a proof with a signature that this one lacks")
        } else if !earlier_signers.is_empty() && earlier.is_a_pass() && !self.is_a_pass() {
            Some("a signed pass, and this proof is no pass")
        } else {
            None
        }
    }

    /// The zip file, with one more signature if there is a key.
    pub fn into_bytes(mut self, key: Option<&Key>) -> Result<Vec<u8>, Invalid> {
        if let Some(key) = key {
            self.envelope.sign(key);
        }
        self.archive
            .insert(ATTESTATION.into(), json::pretty(&self.envelope).into_bytes());
        self.archive.zip().map_err(|problem| problem.within("the proof"))
    }

    fn is_a_pass(&self) -> bool {
        self.contents.evidence.terminal_outcome == Outcome::Pass
    }
}

impl Folder for Proof {
    fn read(&self, name: &SafePath) -> Result<Vec<u8>, Invalid> {
        self.archive.read(name)
    }

    fn digest(&self, name: &SafePath) -> Result<Digest, Invalid> {
        self.archive.digest(name)
    }
}

/// Whether a file is a proof, from any release and whether or not it is intact.
pub fn is_a_proof(bytes: &[u8]) -> bool {
    let verdict = verify(bytes, &Expectations::default()).verdict;
    verdict.finding(ProofProblem::NotAProof).is_none()
}

/// Makes the proof of a finished run whose files are sound. The `audits` are added to those that the run has.
pub fn pack(run: &Run, folder: &dyn Folder, audits: Vec<ScrubbedAudit>) -> Result<Proof, Damage> {
    let run_id = &run.run_id;
    require!(
        run.terminal.is_some(),
        "run {run_id} has no Evidence, so there is nothing to prove",
        hint = "finish it first"
    );
    run.audit(folder)?;

    let mut archive = Archive::default();
    let mut observations = Observations::stored_in(folder)?;
    observations.untracked = match &run.checkout {
        Some(checkout) => checkout.untracked.iter().cloned().collect(),
        None => Vec::new(),
    };
    for audit in audits {
        observations.add_audit(audit.record);
        if let Some((name, text)) = audit.trace {
            archive.insert(name, text.into_bytes());
        }
    }
    for audit in &mut observations.audits {
        audit.keep_only_what_decides();
    }

    for name in stored_members(run, &observations) {
        if !archive.has(&name) {
            let content = folder.read(&name.parse()?).map_err(Damage::Unavailable)?;
            archive.insert(name, content);
        }
    }
    archive.insert(OBSERVATIONS_FILE.into(), json::pretty(&observations).into_bytes());

    let mut digests = BTreeMap::new();
    for name in archive.names() {
        digests.insert(name.to_owned(), archive.digest_of(name)?);
    }
    let statement = Statement::new(run.artifact_ref.artifact_sha.clone(), digests);
    let contents = Contents::read(&archive, &statement).map_err(|finding| Invalid::new(finding.reason))?;
    Ok(Proof {
        contents,
        envelope: Envelope::around(&statement),
        archive,
    })
}

/// The names of the files of a run's folder that go into its proof as they are.
fn stored_members(run: &Run, observations: &Observations) -> Vec<String> {
    let mut names = Vec::from([evidence::FILE, CONTRACT_FILE, PROFILE_FILE].map(str::to_owned));
    names.extend(run.all_stages().checks().map(|check| check.log_ref.clone()));
    names.extend(observations.members().into_iter().map(|(name, _)| name));
    names
}
