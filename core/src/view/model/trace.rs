//! The view of a trace.

use serde::Deserialize;

use super::Badge;

models! {
    /// A trace's claims, and what its run read and did.
    pub struct TraceView {
        /// The state of the work at the last answer.
        pub state: Vec<StateView>,
        pub claims: Vec<ClaimView>,
        /// What the agent said last.
        pub answer: Option<String>,
        pub files: Vec<FileView>,
        /// How many calls there are of each kind.
        pub kinds: Vec<(CallKind, usize)>,
        pub overview: Vec<Mark>,
    }

    /// How a check stands, or where the work has gone.
    pub struct StateView {
        /// What it is about, such as `Tests`.
        pub topic: String,
        pub standing: Badge,
        pub detail: String,
        /// What failed, and what was edited since.
        pub remarks: Vec<String>,
        pub command: Option<String>,
        pub call: usize,
    }

    /// A claim of the agent's answer, and the verdict on it.
    pub struct ClaimView {
        /// What it is about, since one sentence can make several claims. Null in a recorded audit.
        pub topic: Option<String>,
        pub text: String,
        pub verdict: Badge,
        pub detail: String,
        pub command: Option<String>,
        /// The calls that show it. The deciding one is last.
        pub calls: Vec<usize>,
    }

    /// A file that the run read or wrote.
    pub struct FileView {
        pub path: String,
        /// The ranges of lines that reached a model.
        pub read: Vec<(u32, u32)>,
        /// Null if neither the trace nor the project tells it.
        pub length: Option<u32>,
        pub summary: String,
        pub written: bool,
        /// The first call that showed it, or else the one that wrote it.
        pub call: Option<usize>,
    }

    /// A call that stands for its neighbours: the first that went wrong, if one did.
    pub struct Mark {
        pub call: usize,
        pub kind: CallKind,
        pub succeeded: bool,
    }

    /// One call in the timeline.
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

    /// What a call does, as the timeline groups it.
    #[derive(Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
    pub enum CallKind { Read, Search, Write, Shell, Other }

    /// Which calls the timeline shows.
    #[derive(Deserialize)]
    pub struct CallFilter {
        /// The text to look for in the tool, the target and the output, in either case.
        pub text: String,
        pub kind: Option<CallKind>,
        pub only_unsuccessful: bool,
    }
}
