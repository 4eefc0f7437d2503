//! A verification on one page, for a terminal or a pull request. `verify run` and `proof show` both print it.

mod facts;

use agentkit_core::base::field::word;
use agentkit_core::base::terminal::printable_line;
use agentkit_core::verify::report::RunStatus;
pub use facts::Facts;

use crate::cli::paint::{Paint, Style};

/// The JSON has the rest.
const MAX_ENTRIES: usize = 30;

pub struct Sheet {
    status: RunStatus,
    rows: Vec<(&'static str, Vec<SheetEntry>)>,
}

/// Other people's text, which stays text wherever it is shown, and then our own remark.
pub struct SheetEntry {
    quoted: String,
    tone: Style,
    remark: String,
}

impl SheetEntry {
    pub fn quotes(text: &str, tone: Style, remark: &str) -> Self {
        Self {
            quoted: printable_line(text),
            tone,
            remark: remark.to_owned(),
        }
    }

    pub fn plain(text: &str) -> Self {
        Self::quotes(text, Style::Faint, "")
    }

    pub fn says(tone: Style, remark: &str) -> Self {
        Self::quotes("", tone, remark)
    }

    fn joined(&self, quoted: String, gap: &str, remark: String) -> String {
        let parts = [
            (!self.quoted.is_empty()).then_some(quoted),
            (!self.remark.is_empty()).then_some(remark),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(gap)
    }
}

impl Sheet {
    /// A row without entries is left out.
    pub fn add(&mut self, label: &'static str, entries: impl IntoIterator<Item = SheetEntry>) {
        let mut entries = entries.into_iter();
        let mut shown: Vec<_> = entries.by_ref().take(MAX_ENTRIES).collect();
        let more = entries.count();
        shown.extend((more > 0).then(|| SheetEntry::says(Style::Faint, &format!("and {more} more"))));
        self.rows.extend((!shown.is_empty()).then_some((label, shown)));
    }

    pub fn text(&self, paint: Paint) -> String {
        let tone = match self.status {
            RunStatus::Pass => Style::Good,
            RunStatus::Fail | RunStatus::BlockedSafety => Style::Bad,
            _ => Style::Doubt,
        };
        let mut text = paint.apply(tone, self.title()) + "\n";
        for (label, entries) in &self.rows {
            for (label, entry) in std::iter::once(*label).chain(std::iter::repeat("")).zip(entries) {
                let said = entry.joined(entry.quoted.clone(), "  ", paint.apply(entry.tone, &entry.remark));
                text += &format!("  {} {said}\n", paint.apply(Style::Strong, format_args!("{label:9}")));
            }
        }
        text
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("### agentkit: {}\n\n", self.title());
        for (label, entries) in &self.rows {
            let mark = if entries.len() == 1 { " " } else { "\n  - " };
            let entries = entries
                .iter()
                .map(|it| mark.to_owned() + &it.joined(code_span(&it.quoted), " ", it.remark.clone()));
            text += &format!("- **{label}:**{}\n", entries.collect::<String>());
        }
        text
    }

    fn title(&self) -> String {
        word(&self.status).replace('_', " ").to_uppercase()
    }
}

/// Nothing in a code span is markup, a link or a mention.
fn code_span(text: &str) -> String {
    let fence = "`".repeat(
        text.split(|character| character != '`')
            .map(str::len)
            .max()
            .unwrap_or_default()
            + 1,
    );
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}
