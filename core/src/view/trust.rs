//! How far a proof, a run or a bare Evidence Package can be trusted.

use super::model::{Badge, Body, Fact, Tone, VerdictBasis, View};
use super::verification::{VerificationView, VerifiedParts, outcome_badge};
use crate::base::error::Invalid;
use crate::base::folder::{Damage, Folder};
use crate::base::json::{self, Value};
use crate::base::terminal::{counted, one_line, printable, some_of};
use crate::protocol::evidence::{self, Evidence};
use crate::protocol::outcome::Outcome;
use crate::verify::proof::{
    self, Caveat, Contents, Expectations, Observations, Proof, ProofProblem, ProofVerdict, Signers, VerifiedProof,
};
use crate::verify::run::{Run, RunState};
use crate::{invalid, require};

/// With the proof, if it is intact.
pub(super) fn of_proof(bytes: &[u8], signers: Option<&Signers>) -> Result<(View, Option<Proof>), Invalid> {
    let VerifiedProof { verdict, proof } = proof::verify(
        bytes,
        &Expectations {
            signers,
            ..Expectations::default()
        },
    );
    if let Some(finding) = verdict.finding(ProofProblem::NotAProof) {
        return Err(invalid!("it is no proof: {}", finding.reason));
    }
    if let Some(finding) = verdict.finding(ProofProblem::NeedsUpgrade) {
        return Err(Invalid::new(finding.reason.clone()));
    }
    let Some(proof) = proof else {
        let alarms = verdict.details.into_iter().map(|finding| finding.reason).collect();
        let facts = verdict
            .commit
            .iter()
            .map(|commit| Fact::id("Claims to be about", commit))
            .collect();
        return Ok((
            View {
                facts,
                ..View::altered("Proof", alarms)
            },
            None,
        ));
    };
    let files = counted(proof.member_names().count() - 1, "file");
    let integrity = intact(format!("This page recomputed the outcome and the digests of {files}."));
    let view = of_contents("Proof", &proof.contents, &proof, integrity, signature(&verdict, &proof))?;
    Ok((
        View {
            takes_signers: true,
            ..view
        },
        Some(proof),
    ))
}

pub(super) fn of_run(run: &Run, folder: &dyn Folder) -> Result<View, Damage> {
    let integrity = intact("The journal's chain and every digest were recomputed in this page.");
    let unsigned = unsigned("A run's folder bears no signature. A proof of it can.");
    if run.terminal.is_some() {
        return Ok(of_contents(
            "Run",
            &proof::pack(run, folder, Vec::new())?.contents,
            folder,
            integrity,
            unsigned,
        )?);
    }
    run.audit(folder)?;
    let (inputs, observations, stages) = (run.inputs(folder)?, Observations::stored_in(folder)?, run.all_stages());
    for (name, digest) in observations.members() {
        require!(
            folder.digest(&name.parse()?).map_err(Damage::Unavailable)? == digest,
            "{name} was changed"
        );
    }
    let parts = VerifiedParts {
        stages: &stages,
        inputs: Some(&inputs),
        observations: &observations,
        recheck: None,
        folder: Some(folder),
    };
    let label = match run.status {
        RunState::Aborted => "No verdict: the run was aborted",
        RunState::SmokePassed if !observations.reviews.is_empty() => "No verdict: the review was rejected",
        RunState::SmokePassed => "No verdict yet: it awaits its review",
        _ => "No verdict yet: checks are still to run",
    };
    let mut view = assemble(
        "Run",
        Tone::Doubt.badge(&run.status, label),
        &parts,
        integrity,
        unsigned,
    )?;
    view.alarms
        .extend(run.operational_abort.iter().map(|abort| abort.diagnostics.clone()));
    view.facts = vec![
        Fact::id("Commit", &run.artifact_ref.artifact_sha),
        Fact::id("Base", &run.artifact_ref.base_sha),
        Fact::time("Last step", &run.updated_at.to_string()),
    ];
    Ok(view)
}

pub(super) fn of_evidence_file(bytes: &[u8]) -> Result<View, Invalid> {
    let json = json::parse(bytes)?;
    require!(
        json.get(evidence::SEAL.0).or(json.get("terminal_outcome")).is_some(),
        "it is JSON, but no Evidence Package; for a run or a ledger, give its whole folder"
    );
    // One that is rightly sealed but of another shape is foreign, not altered.
    if evidence::SEAL.check(&json).is_ok() {
        json::decode::<Evidence>(&json)?;
    }
    Ok(of_evidence(&json).unwrap_or_else(|problem| View::altered("Evidence", vec![problem.to_string()])))
}

pub(super) fn of_evidence(json: &Value) -> Result<View, Invalid> {
    let evidence: Evidence = Evidence::parse(json)?;
    evidence.check_alone()?;
    let observations = Observations::default();
    let parts = VerifiedParts {
        stages: &evidence.stages,
        inputs: None,
        observations: &observations,
        recheck: None,
        folder: None,
    };
    let integrity = intact("Its seal and its outcome were recomputed. Its contract and its logs are not in it.");
    let unsigned = unsigned("Anyone can seal a package. A proof of its run can be signed.");
    let view = assemble("Evidence", headline(&evidence, &unsigned), &parts, integrity, unsigned)?;
    Ok(View {
        facts: facts(&evidence),
        ..view
    })
}

fn of_contents(
    kind: &'static str,
    Contents {
        evidence,
        inputs,
        observations,
        recheck,
        caveats,
    }: &Contents,
    folder: &dyn Folder,
    integrity: VerdictBasis,
    signature: VerdictBasis,
) -> Result<View, Invalid> {
    let recheck = recheck.as_ref();
    let parts = VerifiedParts {
        stages: &evidence.stages,
        inputs: Some(inputs),
        observations,
        recheck,
        folder: Some(folder),
    };
    let mut view = assemble(kind, headline(evidence, &signature), &parts, integrity, signature)?;
    view.facts = facts(evidence);
    for Caveat { code, reason } in caveats {
        view.grounds.push(
            Tone::Doubt
                .named(code)
                .on("Caveat", format!("Note that {}.", printable(reason))),
        );
    }
    Ok(view)
}

fn assemble(
    kind: &'static str,
    verdict: Badge,
    parts: &VerifiedParts<'_>,
    integrity: VerdictBasis,
    signature: VerdictBasis,
) -> Result<View, Invalid> {
    let verification = VerificationView::of(parts)?;
    let grounds = [parts.checks_ground(), parts.review_ground(), integrity, signature];
    Ok(View {
        subject: parts
            .inputs
            .map(|inputs| printable(&inputs.contract.objective))
            .unwrap_or_default(),
        grounds: grounds.into_iter().chain(verification.cautions()).collect(),
        body: Some(Body::Verification(Box::new(verification))),
        ..View::new(kind, verdict)
    })
}

/// It is good only where `proof verify --signers` would exit 0.
fn headline(evidence: &Evidence, signature: &VerdictBasis) -> Badge {
    let outcome = outcome_badge(evidence.terminal_outcome);
    let (tone, reservation) = match signature.badge.tone {
        _ if evidence.terminal_outcome != Outcome::Pass => return outcome,
        Tone::Bad => {
            return Badge {
                tone: Tone::Bad,
                label: "Not signed by anyone you trust".into(),
                ..outcome
            };
        }
        _ if evidence.human_gate_required => (Tone::Doubt, "but a person must still approve it".to_owned()),
        Tone::Good => (Tone::Good, format!("signed by {}", signature.badge.label)),
        _ => (Tone::Doubt, format!("but {}", signature.badge.label.to_lowercase())),
    };
    Badge {
        tone,
        label: format!("{}, {reservation}", outcome.label),
        ..outcome
    }
}

fn signature(verdict: &ProofVerdict, proof: &Proof) -> VerdictBasis {
    let is_about_signing = |problem| {
        matches!(
            problem,
            ProofProblem::Unsigned | ProofProblem::UntrustedSigner | ProofProblem::BadSignature
        )
    };
    let refusal = verdict.details.iter().find(|finding| is_about_signing(finding.problem));
    let keys: Vec<_> = proof
        .claimed_keys()
        .into_iter()
        .map(|key| printable(&one_line(key, 20)))
        .collect();
    match (&verdict.signer, refusal) {
        (Some(signer), _) => Tone::Good
            .badge(&"trusted", signer)
            .on("Signer", "A key in your signers file signed it."),
        (_, Some(refusal)) => Tone::Bad
            .named(&refusal.problem)
            .on("Signer", format!("By your signers file, {}.", refusal.reason)),
        _ if keys.is_empty() => unsigned("Anyone could have made this proof."),
        _ => Tone::Doubt.named(&"signer_not_checked").on(
            "Signer",
            format!(
                "It names {}, which only your signers file can vouch for.",
                some_of(&keys)
            ),
        ),
    }
}

fn unsigned(detail: &str) -> VerdictBasis {
    Tone::Doubt.named(&ProofProblem::Unsigned).on("Signer", detail)
}

pub(super) fn intact(detail: impl Into<String>) -> VerdictBasis {
    Tone::Good.named(&"intact").on("Integrity", detail)
}

fn facts(evidence: &Evidence) -> Vec<Fact> {
    vec![
        Fact::id("Commit", &evidence.artifact_ref.artifact_sha),
        Fact::id("Base", &evidence.artifact_ref.base_sha),
        Fact::id("Contract", evidence.contract_digest),
        Fact::time("Verified", &evidence.provenance.verified_at),
    ]
}
