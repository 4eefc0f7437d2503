//! A trace's calls with their output, kept to be searched and paged out.

use memchr::memmem::Finder;
use serde::Deserialize;

use super::model::{Badge, Tone, models};
use crate::base::path::below;
use crate::base::terminal::printable;
use crate::trace::{Call, CallAction, CallStatus, ResultText};

/// What is kept of one call's output: this much of its start, and as much of its end.
const KEPT_BYTES: usize = 128 << 10;
/// What is kept of all calls together. Past it, each keeps a hundredth as much.
const BUDGET_BYTES: usize = 512 << 20;

models! {
    pub struct CallRow {
        pub index: usize,
        pub kind: CallKind,
        pub tool: String,
        /// The command, the paths or the skill.
        pub target: String,
        pub status: Badge,
        pub subagent: Option<String>,
        /// Where it stands in the trace.
        pub line: u32,
    }

    #[derive(Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
    pub enum CallKind { Read, Search, Write, Shell, Other }

    #[derive(Deserialize)]
    pub struct CallFilter {
        /// Looked for in the tool, the target and the output, in either case.
        pub text: String,
        pub kind: Option<CallKind>,
        pub only_unsuccessful: bool,
    }
}

#[derive(Default)]
pub struct Timeline {
    pub(super) calls: Vec<Call>,
    /// Paths below it are shown from there.
    pub(super) cwd: Option<String>,
    outputs: Vec<String>,
    weight: usize,
}

impl Timeline {
    pub(super) fn keep(&mut self, call: usize, output: &ResultText<'_>) {
        self.outputs.resize(self.outputs.len().max(call + 1), String::new());
        let Some(kept) = self.outputs.get_mut(call) else { return };
        let text = if output.printed.is_empty() {
            output.shown
        } else {
            output.printed
        };
        let limit = if self.weight < BUDGET_BYTES {
            KEPT_BYTES
        } else {
            KEPT_BYTES / 100
        };
        self.weight -= kept.len();
        if !kept.is_empty() && !kept.ends_with('\n') {
            kept.push('\n');
        }
        kept.push_str(text);
        if kept.len() > 2 * limit {
            let middle = kept.floor_char_boundary(limit)..kept.ceil_char_boundary(kept.len() - limit);
            kept.replace_range(middle, "\n[… the middle of this output is left out …]\n");
            kept.shrink_to_fit();
        }
        self.weight += kept.len();
    }

    pub fn output(&self, call: usize) -> &str {
        self.outputs.get(call).map_or("", String::as_str)
    }

    pub fn row(&self, index: usize) -> Option<CallRow> {
        let call = self.calls.get(index)?;
        Some(CallRow {
            index,
            kind: CallKind::of(call),
            tool: printable(&call.tool),
            target: printable(&self.target(call)),
            status: status(call),
            subagent: call.subagent.as_deref().map(printable),
            line: call.called.line,
        })
    }

    /// The indexes of the calls that pass.
    pub fn find(&self, filter: &CallFilter) -> Vec<u32> {
        let needle = filter.text.to_ascii_lowercase();
        let finder = Finder::new(&needle);
        let holds = |text: &str| finder.find(text.to_ascii_lowercase().as_bytes()).is_some();
        let passes = |(index, call): &(u32, &Call)| {
            filter.kind.is_none_or(|kind| kind == CallKind::of(call))
                && !(filter.only_unsuccessful && call.succeeded())
                && (holds(&call.tool) || holds(&self.target(call)) || holds(self.output(*index as usize)))
        };
        (0..).zip(&self.calls).filter(passes).map(|(index, _)| index).collect()
    }

    fn target(&self, call: &Call) -> String {
        let short = |path: &str| {
            let rest = self.cwd.as_deref().and_then(|cwd| below(path, cwd));
            rest.filter(|rest| !rest.is_empty()).unwrap_or(path).to_owned()
        };
        match &call.action {
            CallAction::Shell { command: text }
            | CallAction::Skill { name: text }
            | CallAction::Report { json: text } => text.clone(),
            CallAction::Write { paths } => paths.iter().map(|path| short(path)).collect::<Vec<_>>().join(", "),
            _ => short(call.path().unwrap_or_default()),
        }
    }
}

impl CallKind {
    pub(super) fn of(call: &Call) -> Self {
        match call.action {
            CallAction::Read { .. } => Self::Read,
            CallAction::Search { .. } => Self::Search,
            CallAction::Write { .. } => Self::Write,
            CallAction::Shell { .. } => Self::Shell,
            _ => Self::Other,
        }
    }
}

fn status(call: &Call) -> Badge {
    match (call.status, call.exit_code) {
        (CallStatus::Succeeded, _) => Tone::Good.named(&call.status),
        (CallStatus::Failed, Some(code)) => Tone::Bad.badge(&call.status, format!("Exit {code}")),
        (CallStatus::Failed, None) => Tone::Bad.named(&call.status),
        (CallStatus::Unconfirmed, _) if call.running => Tone::Doubt.badge(&call.status, "Still running"),
        (CallStatus::Blocked | CallStatus::Unconfirmed, _) => Tone::Doubt.named(&call.status),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_output_keeps_its_start_and_its_end() {
        let mut timeline = Timeline::default();
        timeline.keep(1, &ResultText::plain(&format!("start{}", "数".repeat(KEPT_BYTES))));
        timeline.keep(1, &ResultText::plain("end"));
        let kept = timeline.output(1);
        assert!(kept.starts_with("start") && kept.ends_with("数\nend") && kept.len() < 2 * KEPT_BYTES + 100);
        assert_eq!(timeline.output(0), "");
    }
}
