//! `proof sign`, `proof export` and `proof attach`: the commands that write a proof somewhere.

use agentkit_core::base::terminal::printable;
use agentkit_core::verify::proof::Key;
use serde::Serialize;

use super::ProofArgument;
use crate::cli::flags::proofs::{ImplementerTraceFlags, JsonResultFlag, KeyFlag, RepositoryFlag};
use crate::cli::flags::verification::RunFlag;
use crate::cli::render::proofs::signature;
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::proofs::{self, AttachRequest, ExportRequest, NOTES_REF};

/// Add a signature to an intact proof.
#[derive(clap::Args)]
pub struct SignProof {
    #[command(flatten)]
    proof: ProofArgument,

    /// Sign with this OpenSSH Ed25519 private key; `-` is stdin.
    #[arg(long, value_name = "FILE")]
    key: String,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for SignProof {
    const NAME: &str = "sign";
    const EXAMPLE: &str = "proof.zip --key ~/.ssh/agentkit";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let key = proofs::read_key(system, &self.key)?;
        let written = proofs::sign(system, &self.proof.file, &key)?;

        let text = format!("Signed {} with {}\n", written.proof, key.fingerprint());
        Ok(reply(&self.json, &written, &text))
    }
}

/// Pack a finished run as a proof.
#[derive(clap::Args)]
pub struct ExportProof {
    #[command(flatten)]
    run: RunFlag,

    /// Where the proof goes.
    #[arg(long, value_name = "FILE")]
    out: String,

    #[command(flatten)]
    traces: ImplementerTraceFlags,

    #[command(flatten)]
    key: KeyFlag,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for ExportProof {
    const NAME: &str = "export";
    const EXAMPLE: &str = "--run $RUN --out proof.zip";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let key = match &self.key.file {
            Some(name) => Some(proofs::read_key(system, name)?),
            None => None,
        };
        let request = ExportRequest {
            run: &self.run.dir,
            out: &self.out,
            traces: self.traces.into_files(),
            key: key.as_ref(),
        };
        let written = proofs::export(system, request)?;

        let signature = signature(key.as_ref().map(Key::fingerprint));
        let text = format!("Wrote {}, {signature}\n", written.proof);
        Ok(reply(&self.json, &written, &text))
    }
}

/// Make a proof its commit's Git note, under refs/notes/agentkit.
#[derive(clap::Args)]
pub struct AttachProof {
    #[command(flatten)]
    proof: ProofArgument,

    /// Even in place of a signed proof that says more than this one.
    #[arg(long)]
    replace: bool,

    #[command(flatten)]
    repository: RepositoryFlag,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for AttachProof {
    const NAME: &str = "attach";
    const EXAMPLE: &str = "proof.zip";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let request = AttachRequest {
            file: &self.proof.file,
            workdir: self.repository.dir.as_deref(),
            may_replace: self.replace,
        };
        let attached = proofs::attach(system, request).await?;

        let commit = &attached.written.commit;
        let mut text = format!("Attached to {commit}. Share it with `git push origin {NOTES_REF}`\n");
        if let Some(earlier) = &attached.replaced {
            let restore = format!("git cat-file blob {earlier} > earlier.zip");
            text += &format!("It replaces an earlier proof, which `{restore}` brings back\n");
        }
        Ok(reply(&self.json, &attached, &text))
    }
}

/// The report as JSON if that was asked for, and otherwise the text.
fn reply(json: &JsonResultFlag, report: &impl Serialize, text: &str) -> Reply {
    if json.is_given {
        return Reply::json(report);
    }
    Reply::text(printable(text))
}
