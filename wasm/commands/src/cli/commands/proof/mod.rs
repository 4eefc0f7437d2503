//! `agentkit proof`: make, sign, show and judge a proof, and carry it in Git notes.

mod judge;
mod show;
mod write;

use crate::cli::{Group, command, error_format};

pub static PROOF_GROUP: Group = Group {
    name: "proof",
    about: "Sign, show and check the one file that proves a verification",
    members: &[
        command::<show::ShowProof>(),
        command::<judge::VerifyProofs>(),
        command::<write::SignProof>(),
        command::<write::ExportProof>(),
        command::<write::AttachProof>(),
        command::<judge::GateCommit>(),
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};

/// The one proof that a command is about, as a bare word.
#[derive(clap::Args)]
struct ProofArgument {
    /// The proof's zip file.
    #[arg(id = "proof", value_name = "PROOF")]
    file: String,
}
