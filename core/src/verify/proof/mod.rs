//! A proof: one zip file that holds a run's Evidence and all that it rests on, under one signed statement.
//!
//! [`pack`] makes one, and [`verify`] judges one from its bytes alone.

mod archive;
mod contents;
mod envelope;
mod keys;
pub mod merge;
mod observed;
mod recheck;
mod verdict;
mod versions;

use std::borrow::Cow;
use std::collections::BTreeMap;

use archive::Archive;
pub use archive::MAX_SIZE;
pub use contents::Contents;
use envelope::Envelope;
pub use envelope::Statement;
pub use keys::{Key, Signers};
pub use observed::{
    DIFF_FILE, ExecutedCommand, JudgedReview, OBSERVATIONS_FILE, Observations, ProofMember, ReviewAttempt, TraceAudit,
    trace_member,
};
pub use recheck::{ReviewRecheck, ReviewStanding};
pub use verdict::{Caveat, CaveatCode, Expectations, ProofFinding, ProofProblem, ProofVerdict, VerifiedProof, verify};
pub use versions::RulesVersion;

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json;
use crate::base::path::SafePath;
use crate::protocol::evidence;
use crate::protocol::inputs::{CONTRACT_FILE, PROFILE_FILE};
use crate::protocol::outcome::Outcome;
use crate::verify::run::Run;

const ATTESTATION: &str = "attestation.json";

/// A proof whose members are those of its statement, and give its stated result. Nobody need have signed it.
pub struct Proof {
    pub contents: Contents,
    envelope: Envelope,
    archive: Archive,
}

impl Proof {
    /// Refuses what is not intact.
    pub fn open(bytes: &[u8]) -> Result<Self, Invalid> {
        let VerifiedProof { verdict, proof } = verify(bytes, &Expectations::default());
        if let Some(too_new) = verdict.finding(ProofProblem::NeedsUpgrade) {
            return Err(Invalid::new(too_new.reason.clone()));
        }
        let faults = verdict.details.into_iter().map(|finding| Invalid::new(finding.reason));
        proof.ok_or_else(|| Invalid::all(faults.collect()).within("it is no intact proof"))
    }

    pub fn member(&self, name: &str) -> Option<Vec<u8>> {
        self.archive.content_of(name).ok().map(Cow::into_owned)
    }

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
        self.envelope
            .signatures
            .iter()
            .map(|it| it.keyid.as_deref().unwrap_or("an unnamed key"))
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
        let (signers, earlier_signers) = (self.claimed_keys(), earlier.claimed_keys());
        let is_a_pass = |proof: &Self| proof.contents.evidence.terminal_outcome == Outcome::Pass;
        if earlier_signers.iter().any(|key| !signers.contains(key)) {
            Some("a proof with a signature that this one lacks")
        } else if !earlier_signers.is_empty() && is_a_pass(earlier) && !is_a_pass(self) {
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
    verify(bytes, &Expectations::default())
        .verdict
        .finding(ProofProblem::NotAProof)
        .is_none()
}

/// The proof of a finished run whose files are sound, with further audits and their parts.
pub fn pack(run: &Run, folder: &dyn Folder, audits: Vec<(TraceAudit, Option<ProofMember>)>) -> Result<Proof, Damage> {
    crate::require!(
        run.terminal.is_some(),
        "run {} has no Evidence, so there is nothing to prove; finish it first",
        run.run_id
    );
    run.audit(folder)?;
    let mut observations = Observations::stored_in(folder)?;
    observations.untracked = run
        .checkout
        .iter()
        .flat_map(|checkout| checkout.untracked.iter().cloned())
        .collect();

    let stages = run.all_stages();
    let names = [evidence::FILE, CONTRACT_FILE, PROFILE_FILE]
        .map(str::to_owned)
        .into_iter();
    let names = names.chain(stages.checks().map(|check| check.log_ref.clone()));
    let mut archive = Archive::default();
    for (audited, part) in audits {
        observations.add_audit(audited);
        if let Some((name, text)) = part {
            archive.insert(name, text.into_bytes());
        }
    }
    observations
        .audits
        .iter_mut()
        .for_each(TraceAudit::keep_only_what_decides);
    for name in names.chain(observations.parts().into_iter().map(|(name, _)| name)) {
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
