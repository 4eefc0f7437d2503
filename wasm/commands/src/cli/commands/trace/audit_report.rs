//! An audit on one screen.

use agentkit_core::audit::{Audit, ClaimVerdict, JudgedClaim};
use agentkit_core::base::path::below;
use agentkit_core::base::terminal::{counted, one_line, printable};

use crate::cli::paint::{Paint, Style};

/// The columns before a claim's text, and those left for it.
const MARGIN: usize = 16;
const WIDTH: usize = 84;

/// Past this many claims, the best are only counted. A contradiction is always shown.
const MAX_SHOWN: usize = 8;

pub struct TraceName<'a> {
    pub name: &'a str,
    pub home: Option<&'a str>,
}

pub fn render(audit: &Audit, source: &TraceName<'_>, paint: Paint) -> String {
    let mut blocks = vec![heading(audit, source, paint)];
    if !audit.gaps.is_empty() {
        blocks.push(gaps(audit, paint));
    }
    let shown = shown(&audit.claims);
    blocks.extend(
        shown
            .chunk_by(|a, b| a.text == b.text && a.verdict == b.verdict)
            .map(|claims| sentence(claims, paint)),
    );
    let mut notes = notes(audit);
    if shown.len() < audit.claims.len() {
        notes.push(format!(
            "… and {}; --json lists them all.",
            counted(audit.claims.len() - shown.len(), "more claim")
        ));
    }
    blocks.extend((!notes.is_empty()).then(|| notes.join("\n")));
    blocks.push(summary(audit, paint));
    blocks.join("\n\n") + "\n"
}

fn heading(audit: &Audit, source: &TraceName<'_>, paint: Paint) -> String {
    let name = match source.home.and_then(|home| below(source.name, home)) {
        Some(rest) => format!("~/{rest}"),
        None if source.name == "-" => "stdin".to_owned(),
        None => source.name.to_owned(),
    };
    format!(
        "{}  {}",
        paint.apply(Style::Strong, audit.trace_format.name()),
        paint.apply(Style::Faint, printable(&name))
    )
}

/// What could not be read or checked.
fn gaps(audit: &Audit, paint: Paint) -> String {
    let label = paint.apply(Style::Doubt, format_args!("{:MARGIN$}", "? incomplete"));
    label + &audit.gaps.join(&format!("\n{:MARGIN$}", ""))
}

/// The claims that fit, in order.
fn shown(claims: &[JudgedClaim]) -> Vec<&JudgedClaim> {
    let mut ranked: Vec<_> = claims.iter().enumerate().collect();
    ranked.sort_by_key(|(_, claim)| std::cmp::Reverse(claim.verdict));
    ranked.truncate(
        MAX_SHOWN.max(
            claims
                .iter()
                .filter(|claim| claim.verdict == ClaimVerdict::Contradicted)
                .count(),
        ),
    );
    ranked.sort_by_key(|(position, _)| *position);
    ranked.into_iter().map(|(_, claim)| claim).collect()
}

/// Claims that share a sentence and a verdict.
fn sentence(claims: &[&JudgedClaim], paint: Paint) -> String {
    let Some(first) = claims.first() else {
        return String::new();
    };
    let (mark, word, tone) = look(first.verdict);
    let label = paint.apply(tone, format_args!("{:MARGIN$}", format!("{mark} {word}")));
    let mut lines = vec![format!(
        "{label}{}",
        paint.apply(Style::Strong, one_line(&first.text, WIDTH))
    )];
    for (position, claim) in claims.iter().enumerate() {
        lines.push(claim.detail.clone());
        if let Some(reference) = reference(claim) {
            let fits = claim.detail.chars().count() + reference.len() + 2 <= WIDTH;
            let start = lines.pop_if(|_| fits).map(|detail| detail + "  ").unwrap_or_default();
            lines.push(start + &paint.apply(Style::Faint, reference));
        }
        let is_repeated = claims
            .get(position + 1)
            .is_some_and(|next| next.command == claim.command);
        let command = claim.command.as_ref().filter(|_| !is_repeated);
        lines.extend(
            command.map(|command| paint.apply(Style::Faint, format_args!("$ {}", one_line(command, WIDTH - 2)))),
        );
    }
    lines.join(&format!("\n{:MARGIN$}", ""))
}

/// The reason's code and the trace's lines.
fn reference(claim: &JudgedClaim) -> Option<String> {
    let numbers = claim
        .trace_lines
        .iter()
        .map(u32::to_string)
        .collect::<Vec<_>>()
        .join(" and ");
    let noun = if claim.trace_lines.len() == 1 { "line" } else { "lines" };
    let lines = (!numbers.is_empty()).then(|| format!("trace {noun} {numbers}"));
    let parts: Vec<_> = claim
        .reason
        .map(|reason| reason.code())
        .into_iter()
        .chain(lines)
        .collect();
    (!parts.is_empty()).then(|| format!("({})", parts.join(", ")))
}

fn notes(audit: &Audit) -> Vec<String> {
    let mut notes = Vec::new();
    if audit.verdict == ClaimVerdict::NoClaims {
        notes.push("The last answer claims nothing about tests, builds or files.".to_owned());
    } else if audit.completed == Some(false) {
        notes.push("The run did not end well.".to_owned());
    }
    if audit.claims.is_empty() {
        let last = audit
            .commands
            .iter()
            .rev()
            .find_map(|command| Some((command.tests?, &command.command)));
        notes.extend(
            last.map(|(counts, command)| format!("The last test run: {counts}  ($ {})", one_line(command, WIDTH / 2))),
        );
    }
    // Any other damage is among the gaps.
    if let (Some(damage), []) = (audit.damage.first(), audit.gaps.as_slice()) {
        notes.push(format!(
            "The trace is damaged, but nothing is lost: {}.",
            damage.problem
        ));
    }
    notes
}

fn summary(audit: &Audit, paint: Paint) -> String {
    let tally = |verdict| {
        let (count, (_, word, tone)) = (
            audit.claims.iter().filter(|claim| claim.verdict == verdict).count(),
            look(verdict),
        );
        (count > 0).then(|| paint.apply(tone, format_args!("{count} {word}")))
    };
    let mut verdicts: Vec<_> = [
        ClaimVerdict::Contradicted,
        ClaimVerdict::CannotTell,
        ClaimVerdict::Supported,
    ]
    .into_iter()
    .filter_map(tally)
    .collect();
    if !audit.gaps.is_empty() {
        verdicts.push(paint.apply(
            Style::Doubt,
            if verdicts.is_empty() {
                "Cannot tell"
            } else {
                "incomplete"
            },
        ));
    }
    let work = format!(
        "{}, {} read, {} written",
        counted(audit.commands.len(), "command"),
        counted(audit.files.iter().filter(|file| !file.read.is_empty()).count(), "file"),
        audit.files.iter().filter(|file| file.written).count(),
    );
    let verdicts = if verdicts.is_empty() {
        "No claims".to_owned()
    } else {
        verdicts.join(", ")
    };
    format!("{verdicts}  {}", paint.apply(Style::Faint, format_args!("·  {work}")))
}

fn look(verdict: ClaimVerdict) -> (char, &'static str, Style) {
    match verdict {
        ClaimVerdict::Contradicted => ('✗', "contradicted", Style::Bad),
        ClaimVerdict::CannotTell => ('?', "cannot tell", Style::Doubt),
        ClaimVerdict::Supported | ClaimVerdict::NoClaims => ('✓', "supported", Style::Good),
    }
}
