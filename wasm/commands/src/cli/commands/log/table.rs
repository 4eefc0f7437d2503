//! The log as a table: a row for each entry, and below it what did not hold.

use agentkit_core::base::path::file_name;
use agentkit_core::base::terminal::{counted, one_line, printable_line};
use agentkit_core::base::time::Timestamp;
use agentkit_core::log::{EntryStatus, LogEntry, LogProblem, age};

use crate::cli::paint::{Paint, Style};
use crate::services::log::LogRequest;

/// The columns of a line.
const WIDTH: usize = 110;

/// The columns before a problem: a mark and an id.
const MARGIN: usize = 12;

/// The most columns of a project's or a branch's name.
const MAX_NAME: usize = 20;

/// The most columns of a claim, which shares its line with what the trace shows.
const MAX_CLAIM: usize = 44;

/// How many characters stand for a commit.
const SHORT_COMMIT: usize = 7;

/// How many problems of an entry are shown. The rest are counted.
const MAX_PROBLEMS: usize = 3;

const NEXT_STEPS: &str = "`agentkit trace audit ID --all` explains a session. `agentkit view ID` opens it, or a run.";

/// How the log is printed.
pub struct LogTable {
    pub now: Timestamp,
    pub shows_projects: bool,
    /// Older entries than these are only counted.
    pub max_entries: usize,
    pub paint: Paint,
}

impl LogTable {
    /// The text of the log, for a person.
    pub fn render(&self, entries: &[LogEntry]) -> String {
        let shown: Vec<_> = entries.iter().take(self.max_entries).collect();
        let rows = aligned(&shown.iter().map(|entry| self.cells(entry)).collect::<Vec<_>>());

        let mut lines = Vec::new();
        for (entry, row) in shown.iter().zip(rows) {
            lines.push(self.first_line(entry, &row));
            lines.extend(self.remarks(entry).iter().map(|line| format!("{:MARGIN$}{line}", "")));
        }

        lines.push(String::new());
        if shown.len() < entries.len() {
            let older = entries.len() - shown.len();
            lines.push(format!("… and {older} older; --since 30d goes further back."));
        }
        lines.push(self.paint.apply(Style::Faint, NEXT_STEPS));
        lines.join("\n") + "\n"
    }

    /// The columns between an entry's id and its prompt.
    fn cells(&self, entry: &LogEntry) -> Vec<String> {
        let agent = entry.agent.map_or("verify", |agent| agent.name());
        let mut cells = vec![age(entry.time, self.now), agent.to_owned()];
        if self.shows_projects {
            let project = entry.folder.as_deref().map_or("-", file_name);
            cells.push(one_line(&printable_line(project), MAX_NAME));
        }
        cells.push(match (&entry.branch, &entry.commit) {
            (Some(branch), _) => one_line(branch, MAX_NAME),
            (None, Some(commit)) => commit.chars().take(SHORT_COMMIT).collect(),
            (None, None) => "-".to_owned(),
        });
        cells
    }

    fn first_line(&self, entry: &LogEntry, row: &str) -> String {
        let style = style_of(entry);
        let id = self.paint.apply(style, format_args!("{} {}", style.mark(), entry.id));

        let room = WIDTH.saturating_sub(MARGIN + row.chars().count());
        let prompt = match (&entry.prompt, entry.status) {
            (Some(prompt), _) => one_line(prompt, room),
            (None, EntryStatus::Unreadable) => "(cannot be read)".to_owned(),
            (None, _) => "(no prompt)".to_owned(),
        };
        format!("{id}  {}{prompt}", self.paint.apply(Style::Faint, row))
    }

    /// The first few problems, and a line that counts the rest and the doubts.
    fn remarks(&self, entry: &LogEntry) -> Vec<String> {
        let shown = entry.problems.iter().take(MAX_PROBLEMS);
        let mut lines: Vec<_> = shown.map(|problem| self.problem_line(problem)).collect();

        let mut rest = Vec::new();
        let more = entry.problems.len() + entry.more_problems - lines.len();
        if more > 0 {
            rest.push(counted(more, "more problem"));
        }
        if let Some(claims) = entry.claims
            && claims.cannot_tell > 0
        {
            let doubts = counted(claims.cannot_tell, "claim");
            rest.push(format!("{doubts} in doubt, {} supported", claims.supported));
        }
        rest.extend(run_ending(entry.status).map(str::to_owned));
        if !rest.is_empty() {
            lines.push(self.paint.apply(Style::Faint, rest.join("; ")));
        }
        lines
    }

    fn problem_line(&self, problem: &LogProblem) -> String {
        let style = if problem.is_proven { Style::Bad } else { Style::Doubt };
        let text = match &problem.claim {
            Some(claim) => format!("\"{}\" {}", one_line(claim, MAX_CLAIM), problem.detail),
            None => problem.detail.clone(),
        };
        let mark = self.paint.apply(style, style.mark());
        format!("{mark} {}", one_line(&text, WIDTH - MARGIN - 2))
    }
}

/// What is printed in place of an empty log.
pub fn nothing_found(request: &LogRequest) -> String {
    let when = if request.since.is_some() { " in that time" } else { "" };
    match request.scope.project() {
        Some(project) => {
            let project = printable_line(project);
            format!("No session or run of {project}{when}. --all-projects lists those of other folders.\n")
        }
        None => format!("No session or run{when}.\n"),
    }
}

/// Each row as one text, with every cell padded to its column's width and a gap.
fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(row.len(), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }

    let padded = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        cells.map(|(cell, width)| format!("{cell:width$}  ")).collect()
    };
    rows.iter().map(padded).collect()
}

/// A session whose every claim is true still gets no tick if it leaves a check failing.
fn style_of(entry: &LogEntry) -> Style {
    if entry.problems.iter().any(|problem| problem.is_proven) {
        return Style::Bad;
    }
    match entry.status {
        EntryStatus::Contradicted | EntryStatus::Fail | EntryStatus::BlockedSafety => Style::Bad,
        EntryStatus::CannotTell
        | EntryStatus::Undecidable
        | EntryStatus::Unfinished
        | EntryStatus::Aborted
        | EntryStatus::Unreadable => Style::Doubt,
        EntryStatus::Supported | EntryStatus::NoClaims if !entry.problems.is_empty() => Style::Doubt,
        EntryStatus::Supported | EntryStatus::Pass => Style::Good,
        EntryStatus::NoClaims => Style::Faint,
    }
}

/// How a run ended, where its mark does not say that.
fn run_ending(status: EntryStatus) -> Option<&'static str> {
    match status {
        EntryStatus::Undecidable => Some("the review could not decide"),
        EntryStatus::BlockedSafety => Some("blocked by a finding on safety"),
        EntryStatus::Unfinished => Some("not finished"),
        EntryStatus::Aborted => Some("aborted"),
        _ => None,
    }
}
