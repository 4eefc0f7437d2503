//! The result of `verify run`, for a person.

use agentkit_core::base::field::word;
use agentkit_core::base::terminal::{command_line, printable};
use agentkit_core::protocol::check::Objection;
use agentkit_core::verify::proof::trace_member;
use agentkit_core::verify::report::RunStatus;

use super::job::Conclusion;
use super::progress::FailedCheck;
use crate::cli::Reply;
use crate::cli::commands::proof::sheet::{Facts, Sheet, SheetEntry};
use crate::cli::commands::proof::signature;
use crate::cli::paint::{Paint, Style};
use crate::platform::host::STDOUT;
use crate::platform::system::System;

pub fn render(system: &System<'_>, conclusion: &Conclusion) -> Reply {
    let Conclusion {
        report,
        run,
        inputs,
        observations,
        ..
    } = conclusion;
    let paint = Paint::for_stream(system, STDOUT);
    let log = |name: &str| system.read(&report.run_dir.join(name)).ok();
    let facts = Facts {
        artifact: &run.artifact_ref,
        stages: &run.all_stages(),
        inputs,
        observations,
        recheck: None,
        member: &log,
    };
    let mut sheet = Sheet::of(report.status, &facts);
    if report.dirty {
        sheet.add(
            "Your tree",
            [SheetEntry::says(
                Style::Doubt,
                "has uncommitted changes, which were not verified",
            )],
        );
    }
    let signature = signature(conclusion.signed_by.as_deref());
    sheet.add(
        "Proof",
        report
            .proof
            .iter()
            .map(|path| SheetEntry::quotes(path, Style::Faint, &signature)),
    );
    sheet.add("Bundle", report.bundle.iter().map(|path| SheetEntry::plain(path)));
    let rejected = observations
        .reviews
        .last()
        .filter(|_| report.status == RunStatus::ReviewRejected);
    sheet.add(
        "Trace",
        rejected.map(|attempt| SheetEntry::plain(&report.run_dir.join(&trace_member(attempt.trace)))),
    );
    sheet.add("Run", [SheetEntry::plain(&report.run_dir)]);
    sheet.add("Next", next_steps(conclusion));

    let endings: String = conclusion
        .failures
        .iter()
        .map(|failure| ending(failure, paint))
        .collect();
    Reply::text(endings + &sheet.text(paint))
}

fn ending(FailedCheck { command, last_lines }: &FailedCheck, paint: Paint) -> String {
    if last_lines.is_empty() {
        return String::new();
    }
    let heading = paint.apply(
        Style::Strong,
        format_args!("The output of {} ends:", printable(command)),
    );
    let lines: String = printable(last_lines)
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect();
    format!("{heading}\n{lines}\n")
}

fn next_steps(
    Conclusion {
        report,
        run,
        is_resumable,
        failures,
        signed_by,
        ..
    }: &Conclusion,
) -> Vec<SheetEntry> {
    let dir = command_line([&*report.run_dir]);
    let key = if signed_by.is_some() { " --key KEY" } else { "" };
    let resume = SheetEntry::plain(&format!("agentkit verify run --resume {dir} --reviewer NAME{key}"));
    let shows_a_failure = run
        .all_stages()
        .checks()
        .any(|check| check.objection == Some(Objection::FailureShown));
    match report.status {
        RunStatus::AwaitingReview => vec![
            resume,
            SheetEntry::says(Style::Faint, "or give the bundle to a reviewer yourself, and then:"),
            SheetEntry::plain(&format!(
                "agentkit verify record-review --run {dir} --review FILE --verifier-run-id ID --isolation-assurance {}",
                word(&run.planned_isolation_assurance)
            )),
            SheetEntry::plain(&format!("agentkit verify run-final --run {dir}")),
            SheetEntry::plain(&format!("agentkit proof export --run {dir} --out proof.zip{key}")),
        ],
        RunStatus::ReviewRejected if *is_resumable => vec![resume],
        RunStatus::ReviewRejected => {
            vec![SheetEntry::says(
                Style::Doubt,
                "start a new run, since the reviewer changed the checkout",
            )]
        }
        _ if failures.is_empty() => Vec::new(),
        _ if shows_a_failure => {
            vec![SheetEntry::says(
                Style::Faint,
                "if a passing test printed that failure, send the check's output to a file",
            )]
        }
        _ => vec![
            SheetEntry::says(
                Style::Faint,
                "checks run at the top of a fresh checkout, with only the usual variables, such as PATH",
            ),
            SheetEntry::says(
                Style::Faint,
                "if they pass in your own tree, they may need --setup CMD or --env NAME",
            ),
        ],
    }
}
