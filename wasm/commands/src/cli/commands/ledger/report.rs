//! `agentkit ledger report`: where the work stands, for a person.

use agentkit_core::base::terminal::{markdown_text, one_line, printable};
use agentkit_core::orchestrate::ledger::LedgerReport;
use agentkit_core::orchestrate::ledger::report::Section;
use agentkit_core::require;

use super::table::aligned_lines;
use crate::cli::flags::ledger::{AnswerInJsonFlag, LedgerFlag};
use crate::cli::paint::{Paint, Style};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::platform::host::STDOUT;
use crate::platform::system::System;
use crate::services::ledger;

/// The most of anyone's text that a terminal is shown in one cell.
const CELL_WIDTH: usize = 160;

/// Tell a person what is done, on what proof, and at what cost.
#[derive(clap::Args)]
pub struct Report {
    /// Write Markdown.
    #[arg(long)]
    markdown: bool,

    #[command(flatten)]
    ledger: LedgerFlag,

    #[command(flatten)]
    json: AnswerInJsonFlag,
}

impl Command for Report {
    const NAME: &str = "report";
    const EXAMPLE: &str = "--markdown";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        require!(
            !(self.json.is_given && self.markdown),
            "give --json or --markdown, not both"
        );
        let report = ledger::report(system, self.ledger.named()).await?;

        if self.json.is_given {
            Ok(Reply::json(&report))
        } else if self.markdown {
            Ok(Reply::text(as_markdown(&report)))
        } else {
            Ok(Reply::text(as_text(&report, Paint::for_stream(system, STDOUT))))
        }
    }
}

fn as_text(report: &LedgerReport, paint: Paint) -> String {
    let title = paint.apply(Style::Strong, text_cell(&report.objective));
    let mut text = format!("{title}\n{}\n", text_cell(&report.headline()));
    for section in report.sections() {
        text += &format!("\n{}\n", paint.apply(Style::Strong, section.title));
        for line in text_table(&section) {
            text += &format!("  {line}");
        }
        for note in &section.notes {
            text += &format!("  {}\n", printable(&one_line(note, usize::MAX)));
        }
    }
    text
}

fn text_table(section: &Section) -> Vec<String> {
    if section.rows.is_empty() {
        return vec!["None.\n".to_owned()];
    }
    let header = section.columns.iter().map(ToString::to_string).collect();
    let mut rows = vec![header];
    for row in &section.rows {
        rows.push(row.iter().map(|text| text_cell(text)).collect());
    }
    aligned_lines(&rows)
}

fn text_cell(text: &str) -> String {
    printable(&one_line(text, CELL_WIDTH))
}

fn as_markdown(report: &LedgerReport) -> String {
    let title = markdown_text(&report.objective);
    let mut text = format!("# {title}\n\n{}\n", markdown_text(&report.headline()));
    for section in report.sections() {
        text += &format!("\n## {}\n\n", section.title);
        text += &markdown_table(&section);
        for note in &section.notes {
            text += &format!("\n{}\n", markdown_text(note));
        }
    }
    text
}

fn markdown_table(section: &Section) -> String {
    if section.rows.is_empty() {
        return "None.\n".to_owned();
    }
    let mut text = format!("| {} |\n", section.columns.join(" | "));
    text += &format!("|{}\n", " --- |".repeat(section.columns.len()));
    for row in &section.rows {
        let cells: Vec<String> = row.iter().map(|text| markdown_text(text)).collect();
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}
