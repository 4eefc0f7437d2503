//! What single lines of an output show, in their order.

use std::rc::Rc;

use super::counts::TestCounts;
use super::summary::{Sign, TestName};

/// What one line shows, and who printed it.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub fact: Fact,
    /// How many lines come before it.
    pub line: u64,
    /// The program that is known to have printed it, perhaps with its task: `vitest`, `go vet`.
    pub tool: Option<&'static str>,
    /// The script that a task runner names before the line.
    pub script: Option<Rc<str>>,
}

/// What a line shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// A sign, and the test, file or script that it is about.
    Sign(Sign, Option<TestName>),
    /// Numbers of tests. If `is_total`, they end one run of a runner and sum it up.
    Counts { counts: TestCounts, is_total: bool },
    /// The script of this name starts.
    Script(String),
    /// A script runs this command.
    Command(String),
    /// A line that the caller of the scanner knew, under a number of its own.
    Known(usize),
    /// Lines that no rule knows.
    Other(OtherText),
}

/// What lines that no rule knows look like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OtherText {
    Plain,
    /// An error message.
    Trouble,
    /// A count of failures in some program's own words, such as `311/318 matched, 7 FAILED`.
    FailureCount,
    /// The name of a file and nothing else, as a formatter lists them.
    FileName,
}

/// How the lines start that tell of an error, in lower case.
const TROUBLE_STARTS: &[&str] = &[
    "error ",
    "error\u{2009}",
    "error[",
    "traceback",
    "panic",
    "fatal",
    "killed",
    "terminated",
    "usage:",
];

/// What such lines contain, in lower case.
const TROUBLE_PHRASES: &[&str] = &[
    "error:",
    " error ",
    "err_",
    "exception",
    "not found",
    "no such file",
    "cannot find",
    "permission denied",
    "not permitted",
    "segmentation fault",
    "exit status",
];

impl Finding {
    /// Its sign, if it is one.
    pub fn sign(&self) -> Option<Sign> {
        match self.fact {
            Fact::Sign(sign, _) => Some(sign),
            _ => None,
        }
    }

    /// The test, file or script that its sign is about.
    pub fn name(&self) -> Option<&TestName> {
        match &self.fact {
            Fact::Sign(_, name) => name.as_ref(),
            _ => None,
        }
    }

    /// Whether it says that a check or a script failed.
    pub fn is_failure(&self) -> bool {
        match self.fact {
            Fact::Sign(sign, _) => sign.is_failure() || matches!(sign, Sign::ScriptFailed | Sign::CoverageTooLow),
            Fact::Counts { counts, .. } => counts.failed > 0,
            _ => false,
        }
    }

    /// Whether it is a line that no rule knows, and that tells of an error.
    pub fn is_trouble(&self) -> bool {
        matches!(self.fact, Fact::Other(text) if text.is_trouble())
    }

    /// The script that it is about, or that printed it.
    pub fn script_name(&self) -> Option<&str> {
        match &self.fact {
            Fact::Script(name) => Some(name),
            Fact::Sign(Sign::ScriptFailed | Sign::ScriptPassed, Some(TestName { name: Some(name), .. })) => Some(name),
            _ => self.script.as_deref(),
        }
    }
}

impl OtherText {
    pub(super) fn classify(line: &str) -> Self {
        if !line.contains([' ', ':']) && super::pattern::is_file_name(line) {
            return Self::FileName;
        }
        let line = line.to_ascii_lowercase();
        if counts_failures(&line) {
            return Self::FailureCount;
        }
        let starts_with_trouble = TROUBLE_STARTS.iter().any(|start| line.starts_with(start));
        if starts_with_trouble || TROUBLE_PHRASES.iter().any(|phrase| line.contains(phrase)) {
            Self::Trouble
        } else {
            Self::Plain
        }
    }

    /// Whether such a line tells of an error.
    fn is_trouble(self) -> bool {
        matches!(self, Self::Trouble | Self::FailureCount)
    }
}

/// Whether a line ends in a number above 0 and "failed".
pub(super) fn counts_failures(line: &str) -> bool {
    let line = line.trim_end_matches(['.', '!', ')', ' ']);
    let Some(start) = line.strip_suffix(" failed").or_else(|| line.strip_suffix(" FAILED")) else {
        return false;
    };
    let mut words = start.rsplit([' ', '(']);
    let count = words.next().and_then(|word| word.parse::<u64>().ok());
    // In "attempt 2 failed" the number counts nothing.
    let starts_a_phrase = words.next().is_none_or(|word| !word.ends_with(char::is_alphabetic));
    count.is_some_and(|count| count > 0) && starts_a_phrase
}
