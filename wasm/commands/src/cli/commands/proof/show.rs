//! `proof show`.

use agentkit_core::base::terminal::{argv_line, command_line};
use agentkit_core::base::usual_variables;
use agentkit_core::verify::proof::Contents;

use super::flags::{MARKDOWN, PROOF};
use super::sheet::{Facts, Sheet, SheetEntry};
use crate::cli::paint::{Paint, Style};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::host::STDOUT;
use crate::platform::system::System;

pub async fn show(system: &System<'_>, args: &Args) -> Result<Reply> {
    let proof = super::open(system, args.text(&PROOF)?)?;
    let Contents {
        evidence,
        inputs,
        observations,
        recheck,
        caveats,
    } = &proof.contents;
    let member = |name: &str| proof.member(name);
    let facts = Facts {
        artifact: &evidence.artifact_ref,
        stages: &evidence.stages,
        inputs,
        observations,
        recheck: recheck.as_ref(),
        member: &member,
    };
    let mut sheet = Sheet::of(evidence.terminal_outcome.into(), &facts);

    sheet.add(
        "Caveats",
        caveats.iter().map(|caveat| SheetEntry::plain(&caveat.reason)),
    );
    sheet.add("Verified", [SheetEntry::plain(&evidence.provenance.verified_at)]);
    let keys = proof.claimed_keys();
    let claims = keys
        .iter()
        .map(|key| SheetEntry::quotes(key, Style::Faint, "is claimed; only `proof verify --signers` checks it"));
    sheet.add(
        "Signer",
        claims.chain(keys.is_empty().then(|| SheetEntry::says(Style::Doubt, "none"))),
    );
    sheet.add("Rerun", [SheetEntry::plain(&rerun(&proof.contents))]);
    Ok(Reply::text(if args.has(&MARKDOWN) {
        sheet.markdown()
    } else {
        sheet.text(Paint::for_stream(system, STDOUT))
    }))
}

fn rerun(
    Contents {
        evidence,
        inputs,
        observations,
        ..
    }: &Contents,
) -> String {
    let (artifact, profile) = (&evidence.artifact_ref, &inputs.profile);
    let is_unusual = |name: &str| !usual_variables::is_usual(name);
    let flags = [
        ("--commit", artifact.artifact_sha.to_string()),
        ("--base", artifact.base_sha.to_string()),
    ]
    .into_iter()
    .chain(
        observations
            .setup
            .iter()
            .map(|command| ("--setup", argv_line(&command.argv))),
    )
    .chain(
        profile
            .l0_checks
            .iter()
            .map(|check| ("--check", argv_line(&check.argv))),
    )
    .chain(
        profile
            .runtime
            .env_allowlist
            .iter()
            .filter(|it| is_unusual(it))
            .map(|it| ("--env", it.to_string())),
    )
    .chain(
        profile
            .protected_verifier_paths
            .iter()
            .map(|path| ("--protect", path.to_string())),
    )
    .chain(
        profile
            .allowed_validation_changes
            .iter()
            .map(|path| ("--allow", path.to_string())),
    )
    .chain(
        inputs
            .contract
            .acceptance
            .iter()
            .map(|item| ("--require", item.requirement.to_string())),
    );
    let flags: String = flags
        .map(|(flag, value)| format!(" {flag} {}", command_line([&*value])))
        .collect();
    format!("agentkit verify run{flags} --reviewer NAME")
}
