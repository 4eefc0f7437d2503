//! Proofs as files and as Git notes: making, signing, checking and attaching them.

mod attach;
mod audits;
mod gate;
mod notes;

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Scrubber;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::outcome::Outcome;
use agentkit_core::verify::proof::{self, Expectations, Key, Proof, ProofProblem, ProofVerdict};
use agentkit_core::verify::run::Run;
pub use attach::{AttachRequest, attach};
pub use audits::{TraceFiles, UnscrubbedAudit};
pub use gate::{GateRequest, gate};
pub use notes::NOTES_REF;
use serde::Serialize;

use crate::failure::{ErrorKind, Result};
use crate::platform::git::Git;
use crate::platform::store::Stored;
use crate::platform::system::System;
use crate::services::output::OutputKind;

/// A finished run that is to be packed as a proof.
pub struct ExportRequest<'a> {
    /// The run's folder.
    pub run: &'a str,
    /// Where the proof goes.
    pub out: &'a str,
    pub traces: TraceFiles,
    pub key: Option<&'a Key>,
}

/// A proof that was written. Its fields are the keys of `--json`.
#[derive(Serialize)]
pub struct WrittenProof {
    /// The proof's file.
    pub proof: String,
    pub commit: ObjectId,
    pub outcome: Outcome,
}

impl WrittenProof {
    fn new(proof: &Proof, file: &str) -> Self {
        let evidence = &proof.contents.evidence;
        Self {
            proof: file.to_owned(),
            commit: evidence.artifact_ref.artifact_sha.clone(),
            outcome: evidence.terminal_outcome,
        }
    }
}

/// Packs a finished run as a proof.
pub fn export(system: &System<'_>, request: ExportRequest<'_>) -> Result<WrittenProof> {
    let out = destination(system, request.out)?;
    let stored = Stored::<Run>::read(system, &system.resolve(request.run)?)?;
    let run = stored.state();

    let passed = run.inputs(&stored.folder)?.profile.environment(system.environment());
    let scrubber = Scrubber::for_environment(system.environment()).with_passed(&passed);
    let audits = request.traces.audit(system)?;
    let audits = audits.into_iter().map(|audit| audit.scrub(&scrubber)).collect();

    let proof = proof::pack(run, &stored.folder, audits)?;
    write(system, proof, &out, request.key)
}

/// Adds a signature to the intact proof in the file `name`.
pub fn sign(system: &System<'_>, name: &str, key: &Key) -> Result<WrittenProof> {
    let path = system.resolve_real(name)?;
    let proof = open(system, &path)?;
    write(system, proof, &path, Some(key))
}

/// Reads the proof in the file `name`, where `-` is stdin. Refuses one that is not intact.
pub fn open(system: &System<'_>, name: &str) -> Result<Proof> {
    let bytes = system.open_input(name)?.read_to_end(proof::MAX_SIZE)?;
    Ok(Proof::open(&bytes).map_err(|problem| problem.within(name))?)
}

/// Judges the file `name`, where `-` is stdin. A file that is too large gets a verdict too.
pub fn verify(system: &System<'_>, name: &str, expected: &Expectations<'_>) -> Result<ProofVerdict> {
    let verified = match system.open_input(name)?.read_to_end(proof::MAX_SIZE) {
        Ok(bytes) => proof::verify(&bytes, expected),
        Err(oversized) if oversized.kind == ErrorKind::InvalidInput => {
            ProofProblem::NotAProof.because(oversized).into()
        }
        Err(failure) => return Err(failure),
    };
    Ok(verified.verdict)
}

/// Reads the signing key in the file `name`, where `-` is stdin.
pub fn read_key(system: &System<'_>, name: &str) -> Result<Key> {
    system.input(name, Key::parse)
}

/// The path of the file `name`, if a proof may be written there.
pub fn destination(system: &System<'_>, name: &str) -> Result<AbsPath> {
    let out = system.resolve(name)?;
    OutputKind::Proof.admit(system, &out)?;
    Ok(out)
}

/// The repository that holds `workdir`, or else the current folder.
pub async fn repository<'a>(system: &'a System<'a>, workdir: Option<&str>) -> Result<Git<'a>> {
    Git::discover(system, &system.resolve(workdir.unwrap_or("."))?).await
}

fn write(system: &System<'_>, proof: Proof, path: &AbsPath, key: Option<&Key>) -> Result<WrittenProof> {
    let written = WrittenProof::new(&proof, path);
    system.write(path, &proof.into_bytes(key)?)?;
    Ok(written)
}
