//! `proof verify`, and what `proof gate` shares with it.

use agentkit_core::base::field::word;
use agentkit_core::base::json;
use agentkit_core::base::terminal::printable_line;
use agentkit_core::require;
use agentkit_core::verify::proof::{self, Expectations, ProofProblem, ProofVerdict, Signers};

use super::flags::{ALLOW_UNSIGNED, COMMIT, CONTRACT_DIGEST, JSON, PROOF, SIGNERS};
use crate::cli::paint::{Paint, Style};
use crate::cli::{Args, Reply};
use crate::failure::{ErrorKind, Result};
use crate::platform::host::STDOUT;
use crate::platform::system::System;

pub async fn verify(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (signers, commit) = (signers(system, args)?, args.parsed(&COMMIT)?);
    let contract_digest = args.parsed(&CONTRACT_DIGEST)?;
    let expected = Expectations {
        signers: signers.as_ref(),
        commit: commit.as_ref(),
        contract_digest,
    };
    let mut verdicts = Vec::new();
    for name in args.all(&PROOF) {
        let verified = match system.open_input(name)?.read_to_end(proof::MAX_SIZE) {
            Err(oversized) if oversized.kind == ErrorKind::InvalidInput => {
                ProofProblem::NotAProof.because(oversized.to_string()).into()
            }
            bytes => proof::verify(&bytes?, &expected),
        };
        verdicts.push((name, verified.verdict));
    }
    Ok(reply(system, args, &verdicts))
}

/// `None` if signatures are to be disregarded, which is never the default.
pub fn signers(system: &System<'_>, args: &Args) -> Result<Option<Signers>> {
    require!(
        args.has(&SIGNERS) != args.has(&ALLOW_UNSIGNED),
        "say whom to trust: give either {SIGNERS} FILE or {ALLOW_UNSIGNED}"
    );
    args.get(&SIGNERS)
        .map(|name| system.input(name, Signers::parse))
        .transpose()
}

pub fn reply(system: &System<'_>, args: &Args, verdicts: &[(&str, ProofVerdict)]) -> Reply {
    let paint = Paint::for_stream(system, STDOUT);
    let lines = verdicts.iter().map(|(name, verdict)| match args.has(&JSON) {
        true => format!("{}\n", json::to_value(verdict)),
        false => in_words(name, verdict, paint),
    });
    Reply::text(lines.collect()).exit_unless(verdicts.iter().all(|(_, verdict)| verdict.valid), 1)
}

fn in_words(name: &str, verdict: &ProofVerdict, paint: Paint) -> String {
    let mut text = headline(&printable_line(name), verdict, paint);
    for caveat in &verdict.caveats {
        text += &format!(
            "  {} {}\n",
            paint.apply(Style::Doubt, "but"),
            printable_line(&caveat.reason)
        );
    }
    text
}

fn headline(name: &str, verdict: &ProofVerdict, paint: Paint) -> String {
    if !verdict.valid {
        let findings = verdict
            .details
            .iter()
            .map(|it| format!("  {}: {}\n", word(&it.problem), printable_line(&it.reason)));
        return format!(
            "{} {name}\n{}",
            paint.apply(Style::Bad, "INVALID"),
            findings.collect::<String>()
        );
    }
    let signer = verdict.signer.as_deref().map_or("signatures disregarded".into(), |it| {
        format!("signed by {}", printable_line(it))
    });
    let review = if verdict.review_checked {
        "its review was checked"
    } else {
        "its review is only the caller's word"
    };
    let commit = verdict.commit.as_deref().unwrap_or_default();
    format!(
        "{} {name}: {commit:.12} passed, {review}, {signer}\n",
        paint.apply(Style::Good, "VALID")
    )
}
