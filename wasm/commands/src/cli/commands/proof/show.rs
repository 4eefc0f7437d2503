//! `proof show`: what a proof holds, on one page.

use agentkit_core::base::terminal::{argv_line, command_line};
use agentkit_core::base::usual_variables;
use agentkit_core::verify::proof::{Contents, Proof};

use super::ProofArgument;
use crate::cli::paint::{Paint, Style};
use crate::cli::render::proofs::{ProofSummary, SummaryEntry, SummaryFacts};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::proofs;

/// Say what a proof holds.
#[derive(clap::Args)]
pub struct ShowProof {
    #[command(flatten)]
    proof: ProofArgument,

    /// For a pull request.
    #[arg(long)]
    markdown: bool,
}

impl Command for ShowProof {
    const NAME: &str = "show";
    const EXAMPLE: &str = "proof.zip --markdown";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let summary = summarize(&proofs::open(system, &self.proof.file)?);
        if self.markdown {
            return Ok(Reply::text(summary.markdown()));
        }
        Ok(Reply::text(summary.text(Paint::for_stream(system, STDOUT))))
    }
}

fn summarize(proof: &Proof) -> ProofSummary {
    let contents = &proof.contents;
    let evidence = &contents.evidence;
    let facts = SummaryFacts {
        artifact: &evidence.artifact_ref,
        stages: &evidence.stages,
        inputs: &contents.inputs,
        observations: &contents.observations,
        recheck: contents.recheck.as_ref(),
        read_log: &|name| proof.member(name),
    };

    let mut summary = ProofSummary::new(evidence.terminal_outcome.into(), &facts);
    let caveats = contents.caveats.iter();
    summary.add("Caveats", caveats.map(|caveat| SummaryEntry::plain(&caveat.reason)));
    summary.add("Verified", [SummaryEntry::plain(&evidence.provenance.verified_at)]);
    summary.add("Signer", signers(proof));
    summary.add("Rerun", [SummaryEntry::plain(&rerun_command(contents))]);
    summary
}

fn signers(proof: &Proof) -> Vec<SummaryEntry> {
    let keys = proof.claimed_keys();
    if keys.is_empty() {
        return vec![SummaryEntry::remark(Style::Doubt, "none")];
    }
    let claimed = |key| SummaryEntry::new(key, Style::Faint, "is claimed; only `proof verify --signers` checks it");
    keys.into_iter().map(claimed).collect()
}

/// The command line that verifies the same commit in the same way.
fn rerun_command(contents: &Contents) -> String {
    let artifact = &contents.evidence.artifact_ref;
    let profile = &contents.inputs.profile;
    let mut line = "agentkit verify run".to_owned();
    let mut add = |flag: &str, value: &str| line += &format!(" {flag} {}", command_line([value]));

    add("--commit", &artifact.artifact_sha);
    add("--base", &artifact.base_sha);
    for command in &contents.observations.setup {
        add("--setup", &argv_line(&command.argv));
    }
    for check in profile.l0_checks.iter() {
        add("--check", &argv_line(&check.argv));
    }
    for name in profile.runtime.env_allowlist.iter() {
        if !usual_variables::is_usual(name) {
            add("--env", name);
        }
    }
    for path in profile.protected_verifier_paths.iter() {
        add("--protect", path);
    }
    for path in profile.allowed_validation_changes.iter() {
        add("--allow", path);
    }
    for item in contents.inputs.contract.acceptance.iter() {
        add("--require", &item.requirement);
    }
    line + " --reviewer NAME"
}
