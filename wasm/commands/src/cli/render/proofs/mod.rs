//! A verification on one page, for a terminal or a pull request. `verify run` and `proof show` both print it.

mod rows;

use agentkit_core::base::field::word;
use agentkit_core::base::terminal::printable_line;
use agentkit_core::verify::report::RunStatus;
pub use rows::SummaryFacts;

use crate::cli::paint::{Paint, Style};

/// The most entries that a row shows. The JSON has the rest.
const MAX_ENTRIES: usize = 30;

/// The summary of a verification: its status as a title, and labelled rows.
pub struct ProofSummary {
    status: RunStatus,
    rows: Vec<SummaryRow>,
}

struct SummaryRow {
    label: &'static str,
    entries: Vec<SummaryEntry>,
}

/// One line of a row: other people's text, which stays text wherever it is shown, and then our own remark.
pub struct SummaryEntry {
    quoted: String,
    style: Style,
    remark: String,
}

impl ProofSummary {
    /// Adds a row, unless it has no entries.
    pub fn add(&mut self, label: &'static str, entries: impl IntoIterator<Item = SummaryEntry>) {
        let mut remaining = entries.into_iter();
        let mut entries: Vec<SummaryEntry> = remaining.by_ref().take(MAX_ENTRIES).collect();
        let more = remaining.count();
        if more > 0 {
            entries.push(SummaryEntry::remark(Style::Faint, &format!("and {more} more")));
        }
        if !entries.is_empty() {
            self.rows.push(SummaryRow { label, entries });
        }
    }

    /// The summary for a terminal.
    pub fn text(&self, paint: Paint) -> String {
        let style = match self.status {
            RunStatus::Pass => Style::Good,
            RunStatus::Fail | RunStatus::BlockedSafety => Style::Bad,
            RunStatus::Undecidable | RunStatus::AwaitingReview | RunStatus::ReviewRejected => Style::Doubt,
        };
        let mut text = paint.apply(style, self.title()) + "\n";
        for row in &self.rows {
            for (index, entry) in row.entries.iter().enumerate() {
                let label = if index == 0 { row.label } else { "" };
                let label = paint.apply(Style::Strong, format_args!("{label:9}"));
                text += &format!("  {label} {}\n", entry.text(paint));
            }
        }
        text
    }

    /// The summary for a pull request.
    pub fn markdown(&self) -> String {
        let mut text = format!("### agentkit: {}\n\n", self.title());
        for row in &self.rows {
            text += &format!("- **{}:**", row.label);
            for entry in &row.entries {
                text += if row.entries.len() == 1 { " " } else { "\n  - " };
                text += &entry.markdown();
            }
            text += "\n";
        }
        text
    }

    fn title(&self) -> String {
        word(&self.status).replace('_', " ").to_uppercase()
    }
}

impl SummaryEntry {
    /// Other people's `text`, with our `remark` on it.
    pub fn new(text: &str, style: Style, remark: &str) -> Self {
        Self {
            quoted: printable_line(text),
            style,
            remark: remark.to_owned(),
        }
    }

    /// Other people's text, with no remark.
    pub fn plain(text: &str) -> Self {
        Self::new(text, Style::Faint, "")
    }

    /// Only a remark of our own.
    pub fn remark(style: Style, remark: &str) -> Self {
        Self::new("", style, remark)
    }

    fn text(&self, paint: Paint) -> String {
        let mut parts = Vec::new();
        if !self.quoted.is_empty() {
            parts.push(self.quoted.clone());
        }
        if !self.remark.is_empty() {
            parts.push(paint.apply(self.style, &self.remark));
        }
        parts.join("  ")
    }

    fn markdown(&self) -> String {
        let mut parts = Vec::new();
        if !self.quoted.is_empty() {
            parts.push(code_span(&self.quoted));
        }
        if !self.remark.is_empty() {
            parts.push(self.remark.clone());
        }
        parts.join(" ")
    }
}

/// How a proof is signed, in words, given its key's fingerprint.
pub fn signature(fingerprint: Option<&str>) -> String {
    match fingerprint {
        Some(fingerprint) => format!("signed by {fingerprint}"),
        None => "unsigned".to_owned(),
    }
}

/// The text as a Markdown code span, in which nothing is markup, a link or a mention.
fn code_span(text: &str) -> String {
    let backtick_runs = text.split(|character| character != '`');
    let longest_run = backtick_runs.map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    let gap = if longest_run > 0 { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}
