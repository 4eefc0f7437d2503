//! `proof verify` and `proof gate`: the commands that say whether a proof is valid.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::field::word;
use agentkit_core::base::json;
use agentkit_core::base::terminal::printable_line;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::proof::{Expectations, ProofVerdict, Signers};

use crate::cli::flags::proofs::{BaseFlag, JsonResultFlag, RepositoryFlag};
use crate::cli::paint::{Paint, Style};
use crate::cli::{Command, Reply};
use crate::failure::{Result, fail};
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::proofs::{self, GateRequest};

/// The exit code if a proof is not valid.
const INVALID: u8 = 1;

/// Check offline that proofs are intact, trusted and passing.
#[derive(clap::Args)]
pub struct VerifyProofs {
    /// The proof's zip file.
    #[arg(value_name = "PROOF", required = true)]
    files: Vec<String>,

    #[command(flatten)]
    trust: TrustFlags,

    /// The full id of the commit that it must be about.
    #[arg(long, value_name = "SHA")]
    commit: Option<ObjectId>,

    /// The contract that it must be about.
    #[arg(long, value_name = "DIGEST")]
    contract_digest: Option<Digest>,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for VerifyProofs {
    const NAME: &str = "verify";
    const EXAMPLE: &str = "proof.zip --signers allowed_signers";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let signers = self.trust.read_signers(system)?;
        let expected = Expectations {
            signers: signers.as_ref(),
            commit: self.commit.as_ref(),
            contract_digest: self.contract_digest,
        };

        let mut text = String::new();
        let mut are_all_valid = true;
        for file in &self.files {
            let verdict = proofs::verify(system, file, &expected)?;
            text += &render(system, file, &verdict, &self.json);
            are_all_valid &= verdict.valid;
        }
        Ok(Reply::text(text).exit_unless(are_all_valid, INVALID))
    }
}

/// Check the proof that is attached to a commit, before a merge.
#[derive(clap::Args)]
pub struct GateCommit {
    /// The commit [default: HEAD].
    #[arg(value_name = "REV")]
    revision: Option<String>,

    #[command(flatten)]
    trust: TrustFlags,

    #[command(flatten)]
    base: BaseFlag,

    #[command(flatten)]
    repository: RepositoryFlag,

    #[command(flatten)]
    json: JsonResultFlag,
}

impl Command for GateCommit {
    const NAME: &str = "gate";
    const EXAMPLE: &str = "--signers allowed_signers --base origin/main";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let signers = self.trust.read_signers(system)?;
        let revision = self.revision.as_deref().unwrap_or("HEAD");
        let request = GateRequest {
            workdir: self.repository.dir.as_deref(),
            revision,
            target: self.base.revision.as_deref(),
            signers: signers.as_ref(),
        };
        let verdict = proofs::gate(system, request).await?;

        let text = render(system, revision, &verdict, &self.json);
        Ok(Reply::text(text).exit_unless(verdict.valid, INVALID))
    }
}

/// The two ways to say whom to trust. Exactly one must be given.
#[derive(clap::Args)]
struct TrustFlags {
    /// The keys to trust, as an OpenSSH allowed_signers file.
    #[arg(long, value_name = "FILE")]
    signers: Option<String>,

    /// Disregard signatures, and so trust whoever made the file.
    #[arg(long)]
    allow_unsigned: bool,
}

impl TrustFlags {
    /// The keys to trust, or `None` if signatures are to be disregarded, which is never the default.
    fn read_signers(&self, system: &System<'_>) -> Result<Option<Signers>> {
        match (&self.signers, self.allow_unsigned) {
            (Some(file), false) => Ok(Some(system.input(file, Signers::parse)?)),
            (None, true) => Ok(None),
            _ => fail!(
                InvalidInput,
                "say whom to trust: give either --signers FILE or --allow-unsigned"
            ),
        }
    }
}

/// The verdict on the proof that the user calls `name`: one line of JSON, or a few lines for a person.
fn render(system: &System<'_>, name: &str, verdict: &ProofVerdict, json: &JsonResultFlag) -> String {
    if json.is_given {
        return format!("{}\n", json::to_value(verdict));
    }

    let paint = Paint::for_stream(system, STDOUT);
    let name = printable_line(name);
    let mut text = if verdict.valid {
        format!(
            "{} {name}: {}\n",
            paint.apply(Style::Good, "VALID"),
            what_is_proved(verdict)
        )
    } else {
        format!("{} {name}\n", paint.apply(Style::Bad, "INVALID"))
    };
    for finding in &verdict.details {
        text += &format!("  {}: {}\n", word(&finding.problem), printable_line(&finding.reason));
    }
    for caveat in &verdict.caveats {
        let but = paint.apply(Style::Doubt, "but");
        text += &format!("  {but} {}\n", printable_line(&caveat.reason));
    }
    text
}

fn what_is_proved(verdict: &ProofVerdict) -> String {
    let commit = verdict.commit.as_deref().unwrap_or_default();
    let review = if verdict.review_checked {
        "its review was checked"
    } else {
        "its review is only the caller's word"
    };
    let signer = match &verdict.signer {
        Some(principal) => format!("signed by {}", printable_line(principal)),
        None => "signatures disregarded".to_owned(),
    };
    format!("{commit:.12} passed, {review}, {signer}")
}
