//! `agentkit proof`: make, sign, show and judge a proof, and carry it in Git notes.

mod attach;
pub mod flags;
mod judge;
mod notes;
pub mod sheet;
mod show;

use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Scrubber;
use agentkit_core::base::terminal::printable;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::protocol::outcome::Outcome;
use agentkit_core::require;
use agentkit_core::verify::proof::{self, Key, Proof, ProofMember, TraceAudit};
use agentkit_core::verify::run::Run;
use flags::*;
pub use notes::repository;
use serde::Serialize;

use super::verify::flags::RUN;
use crate::cli::{Args, Group, Reply, error_format};
use crate::command;
use crate::failure::Result;
use crate::platform::store::Stored;
use crate::platform::system::System;
use crate::services::output::OutputKind;

pub static PROOF_GROUP: Group = Group {
    name: "proof",
    about: "Sign, show and check the one file that proves a verification",
    members: &[
        command!("show" => show::show,
            about: "Say what a proof holds",
            example: "proof.zip --markdown",
            flags: [PROOF, MARKDOWN],
        ),
        command!("verify" => judge::verify,
            about: "Check offline that proofs are intact, trusted and passing",
            example: "proof.zip --signers allowed_signers",
            flags: [PROOF.repeated(), SIGNERS, ALLOW_UNSIGNED, COMMIT, CONTRACT_DIGEST, JSON],
        ),
        command!("sign" => sign,
            about: "Add a signature to an intact proof",
            example: "proof.zip --key ~/.ssh/agentkit",
            flags: [PROOF, KEY.required(), JSON],
        ),
        command!("export" => export,
            about: "Pack a finished run as a proof",
            example: "--run $RUN --out proof.zip",
            flags: [RUN, OUT, TRACE, INCLUDE_TRACES, KEY, JSON],
        ),
        command!("attach" => attach::attach,
            about: "Make a proof its commit's Git note, under refs/notes/agentkit",
            example: "proof.zip",
            flags: [PROOF, REPLACE, WORKDIR, JSON],
        ),
        command!("gate" => notes::gate,
            about: "Check the proof that is attached to a commit, before a merge",
            example: "--signers allowed_signers --base origin/main",
            flags: [REVISION, SIGNERS, ALLOW_UNSIGNED, BASE, WORKDIR, JSON],
        ),
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};

const MAX_INCLUDED_TRACE: Limit = Limit::mib(128, "leave out --include-traces, and the proof keeps its audit");

/// The implementer's traces: each one's audit, and its redacted copy if that was asked for.
pub type Audits = Vec<(TraceAudit, Option<ProofMember>)>;

async fn export(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (key, out) = (key(system, args)?, destination(system, args.text(&OUT)?)?);
    let stored = Stored::<Run>::read(system, &system.resolve(args.text(&RUN)?)?)?;
    let passed = stored
        .state()
        .inputs(&stored.folder)?
        .profile
        .environment(system.environment());
    let audits = scrubbed(audits(system, args)?, &Scrubber::default().with_passed(&passed));
    let proof = proof::pack(stored.state(), &stored.folder, audits)?;
    let written = Written::of(&proof, &out);
    system.write(&out, &proof.into_bytes(key.as_ref())?)?;
    Ok(written.reply(
        args,
        &format!("Wrote {out}, {}", signature(key.as_ref().map(Key::fingerprint))),
    ))
}

async fn sign(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (key, path) = (key(system, args)?, system.resolve_real(args.text(&PROOF)?)?);
    let proof = open(system, &path)?;
    let written = Written::of(&proof, &path);
    system.write(&path, &proof.into_bytes(key.as_ref())?)?;
    Ok(written.reply(
        args,
        &format!("Signed {path} with {}", key.as_ref().map_or("", Key::fingerprint)),
    ))
}

/// What a command that wrote a proof prints as JSON.
#[derive(Serialize)]
struct Written<'a> {
    proof: &'a str,
    commit: ObjectId,
    outcome: Outcome,
}

impl<'a> Written<'a> {
    fn of(proof: &Proof, path: &'a str) -> Self {
        let evidence = &proof.contents.evidence;
        Self {
            proof: path,
            commit: evidence.artifact_ref.artifact_sha.clone(),
            outcome: evidence.terminal_outcome,
        }
    }

    fn reply(&self, args: &Args, for_a_person: &str) -> Reply {
        if args.has(&JSON) {
            Reply::json(self)
        } else {
            Reply::text(printable(for_a_person) + "\n")
        }
    }
}

/// How a proof is signed, given its key's fingerprint.
pub fn signature(fingerprint: Option<&str>) -> String {
    fingerprint.map_or("unsigned".into(), |fingerprint| format!("signed by {fingerprint}"))
}

/// Where `--out` puts a proof.
pub fn destination(system: &System<'_>, name: &str) -> Result<AbsPath> {
    let out = system.resolve(name)?;
    OutputKind::Proof.admit(system, &out)?;
    Ok(out)
}

pub fn key(system: &System<'_>, args: &Args) -> Result<Option<Key>> {
    args.get(&KEY).map(|name| system.input(name, Key::parse)).transpose()
}

pub fn audits(system: &System<'_>, args: &Args) -> Result<Audits> {
    let scrubber = Scrubber::for_environment(system.environment());
    let audit = |name: &str| {
        require!(name != "-", "{TRACE} must name a file, since it is read more than once");
        let path = system.resolve(name)?;
        let bytes = args
            .has(&INCLUDE_TRACES)
            .then(|| system.open(&path)?.read_to_end(MAX_INCLUDED_TRACE))
            .transpose()?;
        let audit = crate::services::traces::audit(system, name, None)?.audit;
        let text = bytes.as_deref().map(String::from_utf8_lossy);
        Ok(TraceAudit::new(
            &audit,
            system.hash_file(&path)?,
            text.as_deref(),
            &scrubber,
        ))
    };
    args.all(&TRACE).map(audit).collect()
}

/// Takes a run's own secrets out of audits. Those are made before the run, when its variables are not known yet.
pub fn scrubbed(audits: Audits, scrubber: &Scrubber) -> Audits {
    let again = |(audited, part): (TraceAudit, Option<ProofMember>)| {
        TraceAudit::new(
            &audited.audit,
            audited.trace_digest,
            part.as_ref().map(|(_, text)| text.as_str()),
            scrubber,
        )
    };
    audits.into_iter().map(again).collect()
}

/// Refuses a proof that is not intact.
fn open(system: &System<'_>, name: &str) -> Result<Proof> {
    Ok(Proof::open(&system.open_input(name)?.read_to_end(proof::MAX_SIZE)?).map_err(|problem| problem.within(name))?)
}
