//! The view of a verification that has an outcome: of an Evidence Package, alone or with all that it rests on.

use super::details;
use super::parts::{TrustBasis, VerifiedParts, unsigned};
use crate::base::error::Invalid;
use crate::base::folder::Folder;
use crate::base::json::{self, Value};
use crate::base::terminal::printable;
use crate::protocol::evidence::{self, Evidence};
use crate::protocol::outcome::Outcome;
use crate::require;
use crate::verify::proof::{Caveat, Contents, Observations};
use crate::view::model::{Badge, Fact, Tone, VerdictBasis, View};

/// Shows a file that should be an Evidence Package. One that was altered gets a view that says so.
pub fn evidence_file_view(bytes: &[u8]) -> Result<View, Invalid> {
    let json = json::parse(bytes)?;
    require!(
        json.get(evidence::SEAL.0).is_some() || json.get("terminal_outcome").is_some(),
        "it is JSON, but no Evidence Package",
        hint = "for a run or a ledger, give its whole folder"
    );
    // One that is rightly sealed but of another shape is foreign, not altered.
    if evidence::SEAL.check(&json).is_ok() {
        json::decode::<Evidence>(&json)?;
    }
    Ok(evidence_view(&json).unwrap_or_else(|problem| View::altered("Evidence", &[problem.to_string()])))
}

/// Checks an Evidence Package as far as that is possible with nothing else, and shows it.
pub fn evidence_view(json: &Value) -> Result<View, Invalid> {
    let evidence: Evidence = Evidence::parse(json)?;
    evidence.check_alone()?;

    let parts = VerifiedParts {
        stages: &evidence.stages,
        inputs: None,
        observations: &Observations::default(),
        recheck: None,
        folder: None,
    };
    let trust = TrustBasis {
        integrity: VerdictBasis::intact(
            "Its seal and its outcome were recomputed. Its contract and its logs are not in it.",
        ),
        signature: unsigned("Anyone can seal a package. A proof of its run can be signed."),
    };
    outcome_view("Evidence", &evidence, &parts, trust)
}

/// Shows the checked contents of a proof or of a finished run.
pub(super) fn contents_view(
    kind: &'static str,
    contents: &Contents,
    folder: &dyn Folder,
    trust: TrustBasis,
) -> Result<View, Invalid> {
    let parts = VerifiedParts {
        stages: &contents.evidence.stages,
        inputs: Some(&contents.inputs),
        observations: &contents.observations,
        recheck: contents.recheck.as_ref(),
        folder: Some(folder),
    };
    let mut view = outcome_view(kind, &contents.evidence, &parts, trust)?;
    for Caveat { code, reason } in &contents.caveats {
        let detail = format!("Note that {}.", printable(reason));
        view.grounds
            .push(VerdictBasis::new("Caveat", Badge::from_code(Tone::Doubt, code), detail));
    }
    Ok(view)
}

fn outcome_view(
    kind: &'static str,
    evidence: &Evidence,
    parts: &VerifiedParts<'_>,
    trust: TrustBasis,
) -> Result<View, Invalid> {
    let verdict = headline(evidence, &trust.signature.badge);
    let mut view = details::view(kind, verdict, parts, trust)?;
    view.facts = vec![
        Fact::id("Commit", &evidence.artifact_ref.artifact_sha),
        Fact::id("Base", &evidence.artifact_ref.base_sha),
        Fact::id("Contract", evidence.contract_digest),
        Fact::time("Verified", &evidence.provenance.verified_at),
    ];
    Ok(view)
}

/// The verdict. It is good only where `proof verify` would accept the proof with the same signers.
fn headline(evidence: &Evidence, signer: &Badge) -> Badge {
    let outcome = evidence.terminal_outcome;
    let (tone, label) = match outcome {
        Outcome::Fail => (Tone::Bad, "Failed".to_owned()),
        Outcome::Undecidable => (Tone::Doubt, "Undecidable: the reviewer could not tell".to_owned()),
        Outcome::BlockedSafety => (Tone::Bad, "Blocked for safety".to_owned()),
        Outcome::Pass if signer.tone == Tone::Bad => (Tone::Bad, "Not signed by anyone you trust".to_owned()),
        Outcome::Pass if evidence.human_gate_required => {
            (Tone::Doubt, "Passed, but a person must still approve it".to_owned())
        }
        Outcome::Pass if signer.tone == Tone::Good => (Tone::Good, format!("Passed, signed by {}", signer.label)),
        Outcome::Pass => (Tone::Doubt, format!("Passed, but {}", signer.label.to_lowercase())),
    };
    Badge::new(tone, outcome, label)
}
