//! A trace's calls with their output, kept to be searched and paged out.

use memchr::memmem::Finder;

use super::model::{Badge, CallFilter, CallKind, CallRow, Tone};
use crate::base::path::below;
use crate::base::terminal::printable;
use crate::trace::{Call, CallAction, CallStatus, ResultText, Trace};

/// What is kept of one call's output: this much of its start, and as much of its end.
const KEPT_BYTES: usize = 128 << 10;

/// What is kept of all calls together. Past it, each keeps a hundredth as much.
const BUDGET_BYTES: usize = 512 << 20;

/// The calls of one trace, and what each printed.
#[derive(Default)]
pub struct Timeline {
    calls: Vec<Call>,
    /// The run's folder. Paths below it are shown from there.
    cwd: Option<String>,
    /// The output of each call, by the call's index.
    outputs: Vec<String>,
    total_output_bytes: usize,
}

impl Timeline {
    /// What a call printed. The middle of a long output is left out.
    pub fn output(&self, call: usize) -> &str {
        self.outputs.get(call).map_or("", String::as_str)
    }

    /// The row of a call, if there is one with that index.
    pub fn row(&self, index: usize) -> Option<CallRow> {
        let call = self.calls.get(index)?;
        Some(CallRow {
            index,
            kind: call_kind(call),
            tool: printable(&call.tool),
            target: printable(&self.target(call)),
            status: status_badge(call),
            subagent: call.subagent.as_deref().map(printable),
            line: call.called.line,
        })
    }

    /// The indexes of the calls that pass the filter.
    pub fn find(&self, filter: &CallFilter) -> Vec<u32> {
        let needle = filter.text.to_ascii_lowercase();
        let finder = Finder::new(&needle);
        let has_text = |text: &str| finder.find(text.to_ascii_lowercase().as_bytes()).is_some();

        let mut found = Vec::new();
        for (index, call) in (0..).zip(&self.calls) {
            let is_other_kind = filter.kind.is_some_and(|kind| kind != call_kind(call));
            let is_hidden_success = filter.only_unsuccessful && call.succeeded();
            if is_other_kind || is_hidden_success {
                continue;
            }
            if has_text(&call.tool) || has_text(&self.target(call)) || has_text(self.output(index as usize)) {
                found.push(index);
            }
        }
        found
    }

    /// Adds to the output of a call, while its trace is being read.
    pub(super) fn add_output(&mut self, call: usize, output: &ResultText<'_>) {
        let text = if output.printed.is_empty() {
            output.shown
        } else {
            output.printed
        };
        let limit = if self.total_output_bytes < BUDGET_BYTES {
            KEPT_BYTES
        } else {
            KEPT_BYTES / 100
        };
        if self.outputs.len() <= call {
            self.outputs.resize(call + 1, String::new());
        }
        let Some(kept) = self.outputs.get_mut(call) else {
            return;
        };

        self.total_output_bytes -= kept.len();
        if !kept.is_empty() && !kept.ends_with('\n') {
            kept.push('\n');
        }
        kept.push_str(text);
        keep_start_and_end(kept, limit);
        self.total_output_bytes += kept.len();
    }

    /// Takes the calls of the trace, once it has been read.
    pub(super) fn take_calls(&mut self, trace: Trace) {
        self.calls = trace.calls;
        self.cwd = trace.cwd;
    }

    /// What a call is about: its command, its skill or its paths.
    fn target(&self, call: &Call) -> String {
        match &call.action {
            CallAction::Shell { command } => command.clone(),
            CallAction::Skill { name } => name.clone(),
            CallAction::Report { json } => json.clone(),
            CallAction::Write { paths } => {
                let paths: Vec<&str> = paths.iter().map(|path| self.shortened(path)).collect();
                paths.join(", ")
            }
            _ => self.shortened(call.path().unwrap_or_default()).to_owned(),
        }
    }

    fn shortened<'a>(&self, path: &'a str) -> &'a str {
        match self.cwd.as_deref().and_then(|cwd| below(path, cwd)) {
            Some("") | None => path,
            Some(relative) => relative,
        }
    }
}

/// The group that the timeline puts a call in.
pub fn call_kind(call: &Call) -> CallKind {
    match call.action {
        CallAction::Read { .. } => CallKind::Read,
        CallAction::Search { .. } => CallKind::Search,
        CallAction::Write { .. } => CallKind::Write,
        CallAction::Shell { .. } => CallKind::Shell,
        _ => CallKind::Other,
    }
}

fn status_badge(call: &Call) -> Badge {
    match (call.status, call.exit_code) {
        (CallStatus::Succeeded, _) => Badge::from_code(Tone::Good, call.status),
        (CallStatus::Failed, Some(code)) => Badge::new(Tone::Bad, call.status, format!("Exit {code}")),
        (CallStatus::Failed, None) => Badge::from_code(Tone::Bad, call.status),
        (CallStatus::Unconfirmed, _) if call.running => Badge::new(Tone::Doubt, call.status, "Still running"),
        (CallStatus::Blocked | CallStatus::Unconfirmed, _) => Badge::from_code(Tone::Doubt, call.status),
    }
}

/// Leaves out all of `text` but `limit` bytes at each end.
fn keep_start_and_end(text: &mut String, limit: usize) {
    if text.len() <= 2 * limit {
        return;
    }
    let middle = text.floor_char_boundary(limit)..text.ceil_char_boundary(text.len() - limit);
    text.replace_range(middle, "\n[… the middle of this output is left out …]\n");
    text.shrink_to_fit();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_output_keeps_its_start_and_its_end() {
        let mut timeline = Timeline::default();
        timeline.add_output(1, &ResultText::plain(&format!("start{}", "数".repeat(KEPT_BYTES))));
        timeline.add_output(1, &ResultText::plain("end"));

        let kept = timeline.output(1);
        assert!(kept.starts_with("start"));
        assert!(kept.ends_with("数\nend"));
        assert!(kept.len() < 2 * KEPT_BYTES + 100);
        assert_eq!(timeline.output(0), "");
    }
}
