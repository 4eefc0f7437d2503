//! An audit on one screen.

use std::cmp::Reverse;

use agentkit_core::audit::{Audit, ClaimVerdict, JudgedClaim};
use agentkit_core::base::path::below;
use agentkit_core::base::terminal::{counted, one_line, printable};

use crate::cli::paint::{Paint, Style};

/// The columns before a claim's text.
const MARGIN: usize = 16;

/// The columns that are left for a claim's text.
const WIDTH: usize = 84;

/// Past this many claims, the best are only counted. A contradiction is always shown.
const MAX_SHOWN: usize = 8;

/// The trace as the user named it.
pub struct TraceName<'a> {
    pub name: &'a str,
    /// The user's home folder, which is shown as `~`.
    pub home: Option<&'a str>,
}

/// The text of an audit, for a person.
pub fn render(audit: &Audit, source: &TraceName<'_>, paint: Paint) -> String {
    let mut blocks = vec![heading(audit, source, paint)];
    if !audit.gaps.is_empty() {
        blocks.push(labelled(paint, Style::Doubt, "? incomplete", &audit.gaps));
    }

    let shown = claims_that_fit(&audit.claims);
    for claims in shown.chunk_by(|a, b| a.text == b.text && a.verdict == b.verdict) {
        blocks.push(sentence(claims, paint));
    }

    let mut notes = notes(audit);
    if shown.len() < audit.claims.len() {
        let more = counted(audit.claims.len() - shown.len(), "more claim");
        notes.push(format!("… and {more}; --json lists them all."));
    }
    if !notes.is_empty() {
        blocks.push(notes.join("\n"));
    }

    blocks.push(last_line(audit, paint));
    blocks.join("\n\n") + "\n"
}

/// How a verdict is shown.
struct Label {
    mark: char,
    word: &'static str,
    style: Style,
}

impl Label {
    fn new(verdict: ClaimVerdict) -> Self {
        let (mark, word, style) = match verdict {
            ClaimVerdict::Contradicted => ('✗', "contradicted", Style::Bad),
            ClaimVerdict::CannotTell => ('?', "cannot tell", Style::Doubt),
            ClaimVerdict::Supported | ClaimVerdict::NoClaims => ('✓', "supported", Style::Good),
        };
        Self { mark, word, style }
    }
}

fn heading(audit: &Audit, source: &TraceName<'_>, paint: Paint) -> String {
    let name = match source.home.and_then(|home| below(source.name, home)) {
        Some(rest) => format!("~/{rest}"),
        None if source.name == "-" => "stdin".to_owned(),
        None => source.name.to_owned(),
    };
    let format = paint.apply(Style::Strong, audit.trace_format.name());
    format!("{format}  {}", paint.apply(Style::Faint, printable(&name)))
}

/// Lines that are indented to the margin, with a label before the first.
fn labelled(paint: Paint, style: Style, label: &str, lines: &[String]) -> String {
    let label = paint.apply(style, format_args!("{label:MARGIN$}"));
    label + &lines.join(&format!("\n{:MARGIN$}", ""))
}

/// The worst claims, as many as fit, in the order of the answer.
fn claims_that_fit(claims: &[JudgedClaim]) -> Vec<&JudgedClaim> {
    let mut ranked: Vec<_> = claims.iter().enumerate().collect();
    ranked.sort_by_key(|(_, claim)| Reverse(claim.verdict.severity()));
    ranked.truncate(MAX_SHOWN.max(count(claims, ClaimVerdict::Contradicted)));

    ranked.sort_by_key(|(position, _)| *position);
    ranked.into_iter().map(|(_, claim)| claim).collect()
}

/// The block for claims that share a sentence and a verdict.
fn sentence(claims: &[&JudgedClaim], paint: Paint) -> String {
    let Some(first) = claims.first() else {
        return String::new();
    };

    let mut lines = vec![paint.apply(Style::Strong, one_line(&first.text, WIDTH))];
    for same_command in claims.chunk_by(|a, b| a.command == b.command) {
        for claim in same_command {
            lines.extend(detail_lines(claim, paint));
        }
        if let Some(command) = same_command.first().and_then(|claim| claim.command.as_ref()) {
            lines.push(paint.apply(Style::Faint, format_args!("$ {}", one_line(command, WIDTH - 2))));
        }
    }

    let Label { mark, word, style } = Label::new(first.verdict);
    labelled(paint, style, &format!("{mark} {word}"), &lines)
}

/// What the trace shows, and where. Both share a line if they fit.
fn detail_lines(claim: &JudgedClaim, paint: Paint) -> Vec<String> {
    let detail = claim.detail.clone();
    let Some(reference) = reference(claim) else {
        return vec![detail];
    };

    let fits = detail.chars().count() + reference.len() + 2 <= WIDTH;
    let reference = paint.apply(Style::Faint, reference);
    if fits {
        vec![format!("{detail}  {reference}")]
    } else {
        vec![detail, reference]
    }
}

/// The reason's code and the trace's lines, in brackets.
fn reference(claim: &JudgedClaim) -> Option<String> {
    let mut parts = Vec::new();
    if let Some(reason) = claim.reason {
        parts.push(reason.code());
    }

    let numbers: Vec<_> = claim.trace_lines.iter().map(u32::to_string).collect();
    match numbers.as_slice() {
        [] => {}
        [number] => parts.push(format!("trace line {number}")),
        _ => parts.push(format!("trace lines {}", numbers.join(" and "))),
    }

    (!parts.is_empty()).then(|| format!("({})", parts.join(", ")))
}

fn notes(audit: &Audit) -> Vec<String> {
    let mut notes = Vec::new();
    if audit.verdict == ClaimVerdict::NoClaims {
        notes.push("The last answer claims nothing about tests, builds or files.".to_owned());
    } else if audit.completed == Some(false) {
        notes.push("The run did not end well.".to_owned());
    }

    let last_test_run = audit
        .commands
        .iter()
        .rev()
        .find_map(|run| Some((run.tests?, &run.command)));
    if audit.claims.is_empty()
        && let Some((counts, command)) = last_test_run
    {
        let command = one_line(command, WIDTH / 2);
        notes.push(format!("The last test run: {counts}  ($ {command})"));
    }

    // Damage that lost something is among the gaps.
    if audit.gaps.is_empty()
        && let Some(damage) = audit.damage.first()
    {
        let problem = &damage.problem;
        notes.push(format!("The trace is damaged, but nothing is lost: {problem}."));
    }
    notes
}

/// How many claims got each verdict, and how much the run did.
fn last_line(audit: &Audit, paint: Paint) -> String {
    let mut verdicts = Vec::new();
    for verdict in [
        ClaimVerdict::Contradicted,
        ClaimVerdict::CannotTell,
        ClaimVerdict::Supported,
    ] {
        let Label { word, style, .. } = Label::new(verdict);
        let count = count(&audit.claims, verdict);
        if count > 0 {
            verdicts.push(paint.apply(style, format_args!("{count} {word}")));
        }
    }
    match (verdicts.is_empty(), audit.gaps.is_empty()) {
        (true, true) => verdicts.push("No claims".to_owned()),
        (true, false) => verdicts.push(paint.apply(Style::Doubt, "Cannot tell")),
        (false, false) => verdicts.push(paint.apply(Style::Doubt, "incomplete")),
        (false, true) => {}
    }

    let commands = counted(audit.commands.len(), "command");
    let read = counted(audit.files.iter().filter(|file| !file.read.is_empty()).count(), "file");
    let written = audit.files.iter().filter(|file| file.written).count();
    let work = paint.apply(
        Style::Faint,
        format_args!("·  {commands}, {read} read, {written} written"),
    );
    format!("{}  {work}", verdicts.join(", "))
}

fn count(claims: &[JudgedClaim], verdict: ClaimVerdict) -> usize {
    claims.iter().filter(|claim| claim.verdict == verdict).count()
}
