//! A handoff's report, as text for a person and as an exit code.

use agentkit_core::base::field::word;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::{command_line, one_line, printable, some_of};
use agentkit_core::orchestrate::handoff::records::{PROMPT_FILE, SCOPE_FILE};
use agentkit_core::orchestrate::handoff::{
    DocumentMention, HandoffCitation, HandoffKind, HandoffProblem, HandoffReport, HandoffRound, HandoffStatus,
    HandoffTask, SelectedDocument, SelectionPreview,
};

/// The most characters that are shown of an agent's words, and of a quote among them.
const MAX_TEXT: usize = 300;
const MAX_QUOTE: usize = 80;

/// 0 for a pass, 4 while the handoff waits for an agent or for the user, and 1 otherwise.
pub fn exit_code(report: &HandoffReport) -> u8 {
    if report.status == HandoffStatus::Passed {
        0
    } else if report.is_waiting() {
        4
    } else {
        1
    }
}

/// The report as lines of text, which end with the next step if there is one.
pub fn text(report: &HandoffReport, task: &HandoffTask) -> String {
    let mut lines = vec![heading(report)];
    lines.extend(report.problems.iter().map(problem_line));

    if let Some(round) = &report.review {
        lines.extend(round_lines(round));
    }
    if let Some(diff) = &report.differences {
        lines.extend(diff.lines().map(str::to_owned));
    }
    if let Some(preview) = &report.preview {
        lines.extend(preview_lines(preview));
    }
    if report.handoff == HandoffKind::Act
        && let Some(action) = &task.action
    {
        lines.push(format!("Command: {}", action.command));
        lines.push(format!("May change: {}", action.writes.join(", ")));
    }

    let has_had_preflight = report.session_id.is_some() && report.review.is_none();
    if has_had_preflight {
        let changed = if report.changed.is_empty() {
            "nothing".to_owned()
        } else {
            some_of(&report.changed)
        };
        lines.push(format!("Changed: {changed}"));
    }
    if let Some(folder) = &report.folder {
        lines.push(format!("Records: {folder}"));
    }
    lines.extend(next_step(report));

    printable(&(lines.join("\n") + "\n"))
}

fn heading(report: &HandoffReport) -> String {
    let kind = word(&report.handoff);
    let status = word(&report.status);
    match &report.review {
        Some(round) => format!("{kind}, round {} of {}: {status}", round.number, round.limit),
        None => format!("{kind}: {status}"),
    }
}

fn problem_line(HandoffProblem { code, detail }: &HandoffProblem) -> String {
    if detail.is_empty() {
        return format!("  {code}");
    }
    format!("  {code}: {}", one_line(detail, MAX_TEXT))
}

fn round_lines(round: &HandoffRound) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(verdict) = &round.verdict {
        lines.push(format!("The reviewer says: {}", one_line(verdict, MAX_TEXT)));
    }
    for finding in &round.findings {
        let reason = finding
            .reason
            .as_deref()
            .or(finding.conclusion.as_deref())
            .unwrap_or_default();
        lines.push(one_line(&format!("Open {}: {reason}", finding.id), MAX_TEXT));
        lines.push(format!("  in      {}", citation(&finding.target)));
        lines.push(format!("  against {}", citation(&finding.source)));
    }
    for (label, items) in [("Resolved", &round.resolved), ("Not judged", &round.unread)] {
        if !items.is_empty() {
            lines.push(format!("{label}: {}", one_line(&some_of(items), MAX_TEXT)));
        }
    }
    lines
}

fn citation(citation: &HandoffCitation) -> String {
    let quote = one_line(&citation.quote, MAX_QUOTE);
    format!("{}:{} \"{quote}\"", citation.path, citation.start_line)
}

fn preview_lines(preview: &SelectionPreview) -> Vec<String> {
    let mut lines = vec![format!("Selection in {}:", preview.file)];
    lines.extend(preview.documents.iter().map(selection_line));
    if !preview.mentions.is_empty() {
        let mentions = some_of(preview.mentions.iter().map(mention));
        lines.push(format!("May rest on what is replaced, and stays as it is: {mentions}"));
    }
    lines
}

fn selection_line(document: &SelectedDocument) -> String {
    let name = &document.name;
    let from = document.from.as_deref().unwrap_or("nothing");
    let to = document.to.as_deref().unwrap_or("unknown");
    if document.changes() {
        format!("  {name}: {from} -> {to}")
    } else {
        format!("  {name}: {to} stays")
    }
}

fn mention(DocumentMention { path, lines, ticked }: &DocumentMention) -> String {
    let line = lines.first().copied().unwrap_or(1);
    match ticked {
        0 => format!("{path}:{line}"),
        _ => format!("{path}:{line} (ticked boxes: {ticked})"),
    }
}

fn next_step(report: &HandoffReport) -> Option<String> {
    match report.status {
        HandoffStatus::AwaitingAuthorization => {
            let digest = report.authorization?;
            let agent = if report.handoff == HandoffKind::Correct {
                ""
            } else {
                "an agent and "
            };
            Some(format!(
                "If the user agrees, run this again with {agent}--authorize {digest}"
            ))
        }
        HandoffStatus::AwaitingAgent => {
            let check = check_command(&report.project, report.folder.as_ref()?);
            Some(format!(
                "Give {PROMPT_FILE} to a new read-only session, then check its trace:\n  {check}"
            ))
        }
        HandoffStatus::NeedsHumanReview => Some("No round is left. A person must decide.".to_owned()),
        HandoffStatus::Passed | HandoffStatus::Failed => None,
    }
}

/// The command that checks the trace of a session that was started by hand.
fn check_command(project: &AbsPath, folder: &AbsPath) -> String {
    let scope = folder.join(SCOPE_FILE);
    command_line([
        "agentkit",
        "trace",
        "check-reads",
        "--review-quotes",
        "--project-root",
        project,
        "--scope",
        &scope,
        "--trace",
        "TRACE",
    ])
}
