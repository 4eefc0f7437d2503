//! The view of a proof, checked as `proof verify` does it.

use std::collections::BTreeMap;

use super::evidence::contents_view;
use super::parts::{TrustBasis, unsigned};
use crate::base::error::Invalid;
use crate::base::terminal::{counted, one_line, printable, some_of};
use crate::invalid;
use crate::verify::proof::{self, Expectations, Proof, ProofProblem, ProofVerdict, Signers, VerifiedProof};
use crate::view::model::{Badge, Fact, Tone, VerdictBasis, View};

/// The most characters that are shown of a key.
const MAX_KEY_CHARACTERS: usize = 20;

/// The problems of an intact proof that are about who signed it.
const SIGNING_PROBLEMS: [ProofProblem; 3] = [
    ProofProblem::Unsigned,
    ProofProblem::UntrustedSigner,
    ProofProblem::BadSignature,
];

/// A proof's view, and the files inside it. A proof that was altered has none to show.
pub struct OpenedProof {
    pub view: View,
    pub members: BTreeMap<String, Vec<u8>>,
}

/// Checks and shows a proof. What is no proof, or is too new for this release, is refused.
pub fn open_proof(bytes: &[u8], signers: Option<&Signers>) -> Result<OpenedProof, Invalid> {
    let expectations = Expectations {
        signers,
        ..Expectations::default()
    };
    let VerifiedProof { verdict, proof } = proof::verify(bytes, &expectations);
    if let Some(finding) = verdict.finding(ProofProblem::NotAProof) {
        return Err(invalid!("it is no proof: {}", finding.reason));
    }
    if let Some(finding) = verdict.finding(ProofProblem::NeedsUpgrade) {
        return Err(Invalid::new(&finding.reason));
    }
    let Some(proof) = proof else {
        return Ok(OpenedProof {
            view: altered_view(verdict),
            members: BTreeMap::new(),
        });
    };

    // The member that lists the digests has none of its own.
    let files = counted(proof.member_names().count() - 1, "file");
    let trust = TrustBasis {
        integrity: VerdictBasis::intact(format!("This page recomputed the outcome and the digests of {files}.")),
        signature: signature_basis(&verdict, &proof),
    };
    let mut view = contents_view("Proof", &proof.contents, &proof, trust)?;
    view.takes_signers = true;
    Ok(OpenedProof {
        view,
        members: proof.into_members(),
    })
}

fn altered_view(verdict: ProofVerdict) -> View {
    let reasons: Vec<String> = verdict.details.into_iter().map(|finding| finding.reason).collect();
    let mut view = View::altered("Proof", &reasons);
    if let Some(commit) = verdict.commit {
        view.facts.push(Fact::id("Claims to be about", commit));
    }
    view
}

fn signature_basis(verdict: &ProofVerdict, proof: &Proof) -> VerdictBasis {
    if let Some(signer) = &verdict.signer {
        let badge = Badge::new(Tone::Good, "trusted", signer);
        return VerdictBasis::new("Signer", badge, "A key in your signers file signed it.");
    }
    if let Some(refusal) = verdict
        .details
        .iter()
        .find(|finding| SIGNING_PROBLEMS.contains(&finding.problem))
    {
        let badge = Badge::from_code(Tone::Bad, refusal.problem);
        return VerdictBasis::new("Signer", badge, format!("By your signers file, {}.", refusal.reason));
    }

    let keys = proof.claimed_keys();
    if keys.is_empty() {
        return unsigned("Anyone could have made this proof.");
    }
    let keys = some_of(
        keys.into_iter()
            .map(|key| printable(&one_line(key, MAX_KEY_CHARACTERS))),
    );
    let badge = Badge::from_code(Tone::Doubt, "signer_not_checked");
    VerdictBasis::new(
        "Signer",
        badge,
        format!("It names {keys}, which only your signers file can vouch for."),
    )
}
