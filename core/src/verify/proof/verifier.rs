//! Judges a proof from its bytes.

use super::archive::Archive;
use super::contents::{Contents, parse_document};
use super::envelope::{Envelope, Statement};
use super::signers::Signers;
use super::verdict::{ProofFinding, ProofProblem, ProofVerdict};
use super::{ATTESTATION, Proof};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::json;
use crate::base::terminal::some_of;
use crate::protocol::artifact::ObjectId;
use crate::protocol::outcome::Outcome;
use crate::require;

/// What a proof must be, besides intact and passing.
#[derive(Clone, Copy, Default)]
pub struct Expectations<'a> {
    /// The keys to trust. Without them, signatures are disregarded.
    pub signers: Option<&'a Signers>,
    /// The commit that it must be about.
    pub commit: Option<&'a ObjectId>,
    /// The contract that it must be about.
    pub contract_digest: Option<Digest>,
}

/// A verdict, with the proof that it is about.
pub struct VerifiedProof {
    pub verdict: ProofVerdict,
    /// The proof if it is intact, whoever signed it and whatever its outcome.
    pub proof: Option<Proof>,
}

impl From<ProofFinding> for VerifiedProof {
    fn from(finding: ProofFinding) -> Self {
        let mut verdict = ProofVerdict::default();
        verdict.add(finding);
        Self { verdict, proof: None }
    }
}

/// Recomputes every digest, the outcome and the reviewer's gates. It needs nothing but the file.
pub fn verify(bytes: &[u8], expected: &Expectations<'_>) -> VerifiedProof {
    verify_archive(bytes, expected).unwrap_or_else(VerifiedProof::from)
}

/// An error means that the file cannot be judged at all, so nothing else is said of it.
fn verify_archive(bytes: &[u8], expected: &Expectations<'_>) -> Result<VerifiedProof, ProofFinding> {
    let not_a_proof = |problem: Invalid| ProofProblem::NotAProof.because(problem);
    let archive = Archive::unzip(bytes).map_err(not_a_proof)?;
    let envelope = envelope_in(&archive).map_err(not_a_proof)?;
    let statement = envelope.statement()?;
    let altered = altered_members(&archive, &statement).map_err(not_a_proof)?;

    let mut verdict = judge_statement(&envelope, &statement, expected);
    if !altered.is_empty() {
        verdict.add(ProofProblem::MemberAltered.because(some_of(altered)));
        return Ok(VerifiedProof { verdict, proof: None });
    }
    let contents = match Contents::read(&archive, &statement) {
        Ok(contents) => contents,
        Err(finding) => {
            verdict.add(finding);
            return Ok(VerifiedProof { verdict, proof: None });
        }
    };

    judge_contents(&contents, expected, &mut verdict);
    let proof = Some(Proof {
        contents,
        envelope,
        archive,
    });
    Ok(VerifiedProof { verdict, proof })
}

fn envelope_in(archive: &Archive) -> Result<Envelope, Invalid> {
    require!(archive.has(ATTESTATION), "it has no {ATTESTATION}");
    let envelope = parse_document(archive, ATTESTATION).and_then(|json| json::decode(&json));
    envelope.map_err(|problem| problem.within(ATTESTATION))
}

/// How the members differ from the statement, in words. A member that it does not list is never unpacked.
fn altered_members(archive: &Archive, statement: &Statement) -> Result<Vec<String>, Invalid> {
    let mut altered = Vec::new();
    for (name, digest) in statement.members() {
        if !archive.has(name) {
            altered.push(format!("{name} is missing"));
        } else if archive.digest_of(name)? != *digest {
            altered.push(format!("{name} was changed"));
        }
    }
    let unlisted = archive
        .names()
        .filter(|name| *name != ATTESTATION && !statement.members().contains_key(*name));
    altered.extend(unlisted.map(|name| format!("{name} was added")));
    altered.extend(archive.repeated.iter().map(|name| format!("{name} is there twice")));
    Ok(altered)
}

/// The verdict on who signed the statement, and on which commit it names.
fn judge_statement(envelope: &Envelope, statement: &Statement, expected: &Expectations<'_>) -> ProofVerdict {
    let mut verdict = ProofVerdict {
        valid: true,
        commit: statement.commit().cloned(),
        ..ProofVerdict::default()
    };
    if let Some(signers) = expected.signers {
        match signers.vouching_for(envelope) {
            Ok(principal) => verdict.signer = Some(principal.to_owned()),
            Err(finding) => verdict.add(finding),
        }
    }
    if let Some(commit) = expected.commit
        && statement.commit() != Some(commit)
    {
        verdict.add(ProofProblem::WrongCommit.because(format_args!("it is not about {commit}")));
    }
    verdict
}

/// Adds to the verdict what an intact proof says.
fn judge_contents(contents: &Contents, expected: &Expectations<'_>, verdict: &mut ProofVerdict) {
    let evidence = &contents.evidence;
    let outcome = evidence.terminal_outcome;
    verdict.outcome = Some(outcome);
    verdict.review_checked = contents.is_review_checked();
    verdict.sandbox = Some(contents.observations.sandbox.clone());
    verdict.caveats.clone_from(&contents.caveats);

    let contract = evidence.contract_digest;
    if expected.contract_digest.is_some_and(|digest| digest != contract) {
        verdict.add(ProofProblem::WrongContract.because(format_args!("its contract is {contract}")));
    }
    if outcome != Outcome::Pass {
        verdict.add(ProofProblem::NotPassed.because(format_args!("its outcome is {}", word(&outcome))));
    }
    if evidence.human_gate_required {
        let gate = word(&contents.inputs.profile.human_gate);
        let reason = format!("its profile wants a person's approval: {gate}");
        verdict.add(ProofProblem::HumanGatePending.because(reason));
    }
}
