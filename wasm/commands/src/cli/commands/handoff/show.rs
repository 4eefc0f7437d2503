//! A handoff's report, for a person.

use agentkit_core::base::field::word;
use agentkit_core::base::terminal::{command_line, one_line, printable, some_of};
use agentkit_core::orchestrate::handoff::{
    HandoffCitation, HandoffKind, HandoffProblem, HandoffReport, HandoffStatus, HandoffTask, Mention, Preview, Round,
    Selected,
};

const WIDTH: usize = 300;

pub fn exit_code(report: &HandoffReport) -> u8 {
    match report.status {
        HandoffStatus::Passed => 0,
        HandoffStatus::AwaitingAgent | HandoffStatus::AwaitingAuthorization if report.problems.is_empty() => 4,
        _ => 1,
    }
}

pub fn text(report: &HandoffReport, task: &HandoffTask) -> String {
    let round = report
        .review
        .as_ref()
        .map(|round| format!(", round {} of {}", round.number, round.of));
    let mut lines = vec![format!(
        "{}{}: {}",
        word(&report.handoff),
        round.unwrap_or_default(),
        word(&report.status)
    )];
    lines.extend(
        report
            .problems
            .iter()
            .map(|HandoffProblem { code, detail }| match detail.as_str() {
                "" => format!("  {code}"),
                detail => format!("  {code}: {}", one_line(detail, WIDTH)),
            }),
    );
    lines.extend(report.review.iter().flat_map(review));
    lines.extend(
        report
            .differences
            .iter()
            .flat_map(|diff| diff.lines())
            .map(str::to_owned),
    );
    lines.extend(report.preview.iter().flat_map(preview));
    if let Some(action) = task.action.as_ref().filter(|_| report.handoff == HandoffKind::Act) {
        lines.extend([
            format!("Command: {}", action.command),
            format!("May change: {}", action.writes.join(", ")),
        ]);
    }
    if report.session_id.is_some() && report.review.is_none() {
        lines.push(format!(
            "Changed: {}",
            if report.changed.is_empty() {
                "nothing".into()
            } else {
                some_of(&report.changed)
            }
        ));
    }
    lines.extend(report.folder.as_ref().map(|folder| format!("Records: {folder}")));
    lines.extend(next_step(report));
    printable(&(lines.join("\n") + "\n"))
}

fn review(round: &Round) -> Vec<String> {
    let cited = |HandoffCitation {
                     path,
                     start_line,
                     quote,
                 }: &HandoffCitation| format!("{path}:{start_line} \"{}\"", one_line(quote, 80));
    let mut lines = Vec::from_iter(
        round
            .verdict
            .as_ref()
            .map(|it| format!("The reviewer says: {}", one_line(it, WIDTH))),
    );
    for finding in &round.findings {
        let why = finding
            .reason
            .as_ref()
            .or(finding.conclusion.as_ref())
            .map_or("", String::as_str);
        lines.push(one_line(&format!("Open {}: {why}", finding.id), WIDTH));
        lines.extend([
            format!("  in      {}", cited(&finding.target)),
            format!("  against {}", cited(&finding.source)),
        ]);
    }
    for (label, list) in [("Resolved", &round.resolved), ("Not judged", &round.unread)] {
        lines.extend((!list.is_empty()).then(|| format!("{label}: {}", one_line(&some_of(list), WIDTH))));
    }
    lines
}

fn preview(preview: &Preview) -> Vec<String> {
    let selected = |it: &Selected| {
        let (from, to) = (
            it.from.as_deref().unwrap_or("nothing"),
            it.to.as_deref().unwrap_or("unknown"),
        );
        if it.changes() {
            format!("  {}: {from} -> {to}", it.name)
        } else {
            format!("  {}: {to} stays", it.name)
        }
    };
    let mention = |Mention { path, lines, ticked }: &Mention| {
        let ticked = if *ticked > 0 {
            format!(" (ticked boxes: {ticked})")
        } else {
            String::new()
        };
        format!("{path}:{}{ticked}", lines.first().copied().unwrap_or(1))
    };
    let mut lines = vec![format!("Selection in {}:", preview.file)];
    lines.extend(preview.documents.iter().map(selected));
    let mentions: Vec<_> = preview.mentions.iter().map(mention).collect();
    lines.extend((!mentions.is_empty()).then(|| {
        format!(
            "May rest on what is replaced, and stays as it is: {}",
            some_of(&mentions)
        )
    }));
    lines
}

fn next_step(report: &HandoffReport) -> Option<String> {
    match (report.status, &report.folder) {
        (HandoffStatus::AwaitingAuthorization, _) => {
            let agent = if report.handoff == HandoffKind::Correct {
                ""
            } else {
                "an agent and "
            };
            Some(format!(
                "If the user agrees, run this again with {agent}--authorize {}",
                report.authorization?
            ))
        }
        (HandoffStatus::AwaitingAgent, Some(folder)) => {
            let check = [
                "agentkit",
                "trace",
                "check-reads",
                "--review-quotes",
                "--project-root",
                &report.project,
            ];
            let check =
                command_line(
                    check
                        .into_iter()
                        .chain(["--scope", &folder.join("scope.json"), "--trace", "TRACE"]),
                );
            Some(format!(
                "Give task.md to a new read-only session, then check its trace:\n  {check}"
            ))
        }
        (HandoffStatus::NeedsHumanReview, _) => Some("No round is left. A person must decide.".to_owned()),
        _ => None,
    }
}
