//! Judging a proof from its bytes.

use serde::Serialize;

use super::archive::Archive;
use super::envelope::Envelope;
use super::{ATTESTATION, Contents, Proof, Signers, Statement};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::field::word;
use crate::base::json;
use crate::base::terminal::some_of;
use crate::protocol::artifact::ObjectId;
use crate::protocol::outcome::Outcome;
use crate::require;

#[derive(Clone, Copy, Default)]
pub struct Expectations<'a> {
    /// Without them, signatures are disregarded.
    pub signers: Option<&'a Signers>,
    pub commit: Option<&'a ObjectId>,
    pub contract_digest: Option<Digest>,
}

pub struct VerifiedProof {
    pub verdict: ProofVerdict,
    /// There if it is intact, whoever signed it and whatever its outcome.
    pub proof: Option<Proof>,
}

/// What `proof verify` and `proof gate` make of one proof.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(title = "Proof Verdict v1")
)]
#[cfg_attr(feature = "schema", ts(rename = "Verdict"))]
pub struct ProofVerdict {
    /// There is no problem.
    pub valid: bool,
    /// Null unless the proof is intact.
    pub outcome: Option<Outcome>,
    pub commit: Option<ObjectId>,
    /// The principal of the listed key that signed it.
    pub signer: Option<String>,
    /// The reviewer's trace is in the proof, and passes today's gates.
    pub review_checked: bool,
    pub problems: Vec<ProofProblem>,
    /// Each problem in words.
    pub details: Vec<ProofFinding>,
    /// What a reader should know, although it leaves the proof valid.
    pub caveats: Vec<Caveat>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Caveat {
    pub code: CaveatCode,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Finding"))]
pub struct ProofFinding {
    pub problem: ProofProblem,
    pub reason: String,
}

crate::words! {
    #[cfg_attr(feature = "schema", ts(rename = "Problem"))]
    pub enum ProofProblem {
        NotAProof,
        MemberAltered,
        Inconsistent,
        Unsigned,
        UntrustedSigner,
        BadSignature,
        WrongCommit,
        WrongBase,
        WrongChecks,
        WrongContract,
        NotPassed,
        HumanGatePending,
        NoProof,
        NeedsUpgrade,
    }

    pub enum CaveatCode { ReviewJudgedOtherwise, CheckJudgedOtherwise, LinesRedacted, FilesExempt }
}

impl ProofProblem {
    pub fn because(self, reason: impl ToString) -> ProofFinding {
        ProofFinding {
            problem: self,
            reason: reason.to_string(),
        }
    }
}

impl ProofVerdict {
    pub fn finding(&self, problem: ProofProblem) -> Option<&ProofFinding> {
        self.details.iter().find(|finding| finding.problem == problem)
    }

    pub fn add(&mut self, finding: ProofFinding) {
        self.valid = false;
        if let Err(place) = self.problems.binary_search(&finding.problem) {
            self.problems.insert(place, finding.problem);
        }
        self.details.push(finding);
    }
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
    let (archive, envelope, statement) = match unwrap(bytes) {
        Ok(parts) => parts,
        Err(finding) => return finding.into(),
    };
    let mut verdict = ProofVerdict {
        valid: true,
        commit: statement.commit().cloned(),
        ..ProofVerdict::default()
    };
    match expected.signers.map(|signers| signers.vouching_for(&envelope)) {
        Some(Ok(principal)) => verdict.signer = Some(principal.to_owned()),
        Some(Err(finding)) => verdict.add(finding),
        None => {}
    }
    if let Some(commit) = expected.commit.filter(|commit| Some(*commit) != statement.commit()) {
        verdict.add(ProofProblem::WrongCommit.because(format_args!("it is not about {commit}")));
    }
    let contents = match altered_members(&archive, &statement) {
        Ok(altered) if altered.is_empty() => Contents::read(&archive, &statement),
        Ok(altered) => Err(ProofProblem::MemberAltered.because(some_of(altered))),
        Err(damage) => return ProofProblem::NotAProof.because(damage).into(),
    };
    match contents {
        Ok(contents) => {
            judge(&contents, expected, &mut verdict);
            VerifiedProof {
                verdict,
                proof: Some(Proof {
                    contents,
                    envelope,
                    archive,
                }),
            }
        }
        Err(finding) => {
            verdict.add(finding);
            VerifiedProof { verdict, proof: None }
        }
    }
}

fn unwrap(bytes: &[u8]) -> Result<(Archive, Envelope, Statement), ProofFinding> {
    let foreign = |problem: Invalid| ProofProblem::NotAProof.because(problem);
    let archive = Archive::unzip(bytes).map_err(foreign)?;
    let envelope = envelope_in(&archive).map_err(foreign)?;
    let statement = envelope.statement()?;
    Ok((archive, envelope, statement))
}

fn envelope_in(archive: &Archive) -> Result<Envelope, Invalid> {
    require!(archive.has(ATTESTATION), "it has no {ATTESTATION}");
    let envelope = super::contents::document(archive, ATTESTATION).and_then(|json| json::decode(&json));
    envelope.map_err(|problem| problem.within(ATTESTATION))
}

/// A member that the statement does not list is never unpacked.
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

fn judge(contents: &Contents, expected: &Expectations<'_>, verdict: &mut ProofVerdict) {
    let (evidence, outcome) = (&contents.evidence, contents.evidence.terminal_outcome);
    verdict.outcome = Some(outcome);
    verdict.review_checked = contents.is_review_checked();
    verdict.caveats.clone_from(&contents.caveats);
    if expected
        .contract_digest
        .is_some_and(|digest| digest != evidence.contract_digest)
    {
        verdict.add(ProofProblem::WrongContract.because(format_args!("its contract is {}", evidence.contract_digest)));
    }
    if outcome != Outcome::Pass {
        verdict.add(ProofProblem::NotPassed.because(format_args!("its outcome is {}", word(&outcome))));
    }
    if evidence.human_gate_required {
        let gate = word(&contents.inputs.profile.human_gate);
        verdict
            .add(ProofProblem::HumanGatePending.because(format_args!("its profile wants a person's approval: {gate}")));
    }
}
