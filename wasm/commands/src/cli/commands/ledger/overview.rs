//! `next` and `report`: where the work stands, for the controller and for a person.

use agentkit_core::base::field::word;
use agentkit_core::base::json::Joined;
use agentkit_core::base::terminal::{markdown_text, one_line, printable, some_of};
use agentkit_core::orchestrate::ledger::report::Section;
use agentkit_core::orchestrate::ledger::{LedgerReport, LedgerTask, NodeState, TaskStep};
use agentkit_core::require;
use serde::Serialize;

use super::brief::command_for;
use super::flags::{JSON, MARKDOWN};
use super::session;
use crate::cli::paint::{Paint, Style};
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::host::STDOUT;
use crate::platform::system::System;

/// The most of anyone's text that a terminal is shown in one cell.
const CELL_WIDTH: usize = 160;

/// What `next --json` prints.
#[derive(Serialize)]
struct Next<'a> {
    revision: u64,
    completion_ready: bool,
    nodes: Vec<Joined<NextNode<'a>, &'a TaskStep>>,
}

#[derive(Serialize)]
struct NextNode<'a> {
    node: &'a str,
    state: NodeState,
    objective: &'a str,
    command: Option<String>,
}

pub async fn next(system: &System<'_>, args: &Args) -> Result<Reply> {
    let stored = session::read_whole(system, args).await?;
    let ledger = stored.state();
    let mut tasks = ledger.tasks();
    tasks.retain(|task| task.step != TaskStep::Nothing && ledger.lifecycle.is_none());
    let completion_ready = ledger.summary().completion_ready;
    if args.has(&JSON) {
        let nodes = tasks.iter().map(
            |LedgerTask {
                 current: node, step, ..
             }| {
                let command = command_for(node, step, args);
                let first = NextNode {
                    node: &node.node_id,
                    state: node.state,
                    objective: &node.objective,
                    command,
                };
                Joined { first, second: step }
            },
        );
        return Ok(Reply::json(&Next {
            revision: ledger.revision,
            completion_ready,
            nodes: nodes.collect(),
        }));
    }
    let rows: Vec<_> = tasks.iter().map(|task| advice(task, args)).collect();
    let last_word = match &ledger.lifecycle {
        Some(closure) => format!("This ledger is {}.\n", word(&closure.state)),
        None if completion_ready => "All required work is done. Next: `report`, then `close`.\n".to_owned(),
        None if ledger.nodes.is_empty() => "The ledger has no node yet.\n".to_owned(),
        None => String::new(),
    };
    Ok(Reply::text(aligned(&rows).concat() + &last_word))
}

pub async fn report(system: &System<'_>, args: &Args) -> Result<Reply> {
    require!(
        !(args.has(&JSON) && args.has(&MARKDOWN)),
        "give {JSON} or {MARKDOWN}, not both"
    );
    let stored = session::read_whole(system, args).await?;
    let report = LedgerReport::of(stored.state(), &stored.folder)?;
    if args.has(&JSON) {
        return Ok(Reply::json(&report));
    }
    let sections = report.sections().into_iter();
    if args.has(&MARKDOWN) {
        let head = format!(
            "# {}\n\n{}\n",
            markdown_text(&report.objective),
            markdown_text(&report.standing())
        );
        return Ok(Reply::text(
            sections.fold(head, |text, section| text + &as_markdown(&section)),
        ));
    }
    let paint = Paint::for_stream(system, STDOUT);
    let head = format!(
        "{}\n{}\n",
        paint.apply(Style::Strong, cell(&report.objective)),
        cell(&report.standing())
    );
    Ok(Reply::text(
        sections.fold(head, |text, section| text + &as_text(&section, paint)),
    ))
}

fn advice(
    LedgerTask {
        current: node, step, ..
    }: &LedgerTask<'_>,
    args: &Args,
) -> Vec<String> {
    let (standing, advice) = match step {
        TaskStep::Wait(nodes) => ("waits".to_owned(), format!("for {}", some_of(nodes))),
        TaskStep::Escalate => (
            word(&node.state),
            "it can no longer pass: a person must decide".to_owned(),
        ),
        TaskStep::Start => ("ready".to_owned(), String::new()),
        _ => (word(&node.state).replace('_', " "), String::new()),
    };
    vec![
        node.node_id.to_string(),
        standing,
        printable(&command_for(node, step, args).unwrap_or(advice)),
    ]
}

fn as_text(
    Section {
        title,
        columns,
        rows,
        notes,
    }: &Section,
    paint: Paint,
) -> String {
    let mut text = format!("\n{}\n", paint.apply(Style::Strong, title));
    let header = columns.iter().map(|column| (*column).to_owned()).collect();
    let body = rows.iter().map(|row| row.iter().map(|text| cell(text)).collect());
    let table = if rows.is_empty() {
        vec![vec!["None.".to_owned()]]
    } else {
        [header].into_iter().chain(body).collect()
    };
    let notes = notes.iter().map(|note| printable(&one_line(note, usize::MAX)) + "\n");
    text.extend(aligned(&table).into_iter().chain(notes).map(|line| format!("  {line}")));
    text
}

fn as_markdown(
    Section {
        title,
        columns,
        rows,
        notes,
    }: &Section,
) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut text = format!("\n## {title}\n\n");
    if rows.is_empty() {
        text += "None.\n";
    } else {
        text += &line(columns.iter().map(|column| (*column).to_owned()).collect());
        text += &line(vec!["---".to_owned(); columns.len()]);
        text.extend(
            rows.iter()
                .map(|row| line(row.iter().map(|text| markdown_text(text)).collect())),
        );
    }
    text.extend(notes.iter().map(|note| format!("\n{}\n", markdown_text(note))));
    text
}

fn cell(text: &str) -> String {
    printable(&one_line(text, CELL_WIDTH))
}

/// A line for each row, with the columns lined up.
fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|it: &String| it.chars().count())
            .max()
    };
    let widths: Vec<_> = (0..).map_while(|column: usize| width(column)).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(text, width)| text.clone() + &" ".repeat(width + 2 - text.chars().count()));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
