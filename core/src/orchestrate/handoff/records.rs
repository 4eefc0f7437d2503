//! The folder of one attempt. A finished one is never used again, so no failure can be overwritten by a pass.

use super::report::HandoffKind;
use crate::base::redact::Scrubber;

/// The prompt.
pub const PROMPT_FILE: &str = "task.md";

/// The scope that the trace is checked against.
pub const SCOPE_FILE: &str = "scope.json";

/// The trace, without its secrets.
pub const TRACE_FILE: &str = "trace.jsonl";

/// The trace as it was. It is only there if the task's documents hold a secret.
pub const UNREDACTED_TRACE_FILE: &str = "trace-unredacted.jsonl";

/// How the agent's process ended.
pub const PROCESS_FILE: &str = "process.json";

/// What the trace checks said. It is written once the session is judged, and so before an action's command starts.
pub const CHECKS_FILE: &str = "checks.json";

/// What an action's command printed.
pub const ACTION_LOG_FILE: &str = "action.log";

/// The record of the write of a selection.
pub const REGISTRATION_FILE: &str = "selection-registration.json";

/// The record of what the selection's file then held.
pub const READBACK_FILE: &str = "selection-readback.json";

/// A corrected answer.
pub const ANSWER_FILE: &str = "answer.json";

/// The report. It is written last, so an attempt that has it is finished.
pub const REPORT_FILE: &str = "report.json";

/// What the folder that an attempt wants holds already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EarlierAttempt {
    /// Nothing, so the folder can be used.
    None,
    /// An attempt that died with no effect on the project. It can be set aside.
    Abandoned,
    /// An action that died after its preflight. Its command may have run, and must not run twice.
    MayHaveActed,
    /// An attempt with a report.
    Finished,
}

/// A trace as it is to be kept.
pub struct KeptTrace {
    pub redacted: String,
    /// Whether the original must be kept too. A redacted trace cannot show that a document with a secret was read.
    pub needs_original: bool,
}

impl EarlierAttempt {
    /// Tells it from the names in the folder. Hidden files are no records.
    pub fn from_file_names(kind: HandoffKind, names: &[String]) -> Self {
        let has = |file: &str| names.iter().any(|name| name == file);
        if has(REPORT_FILE) {
            Self::Finished
        } else if kind == HandoffKind::Act && has(CHECKS_FILE) {
            Self::MayHaveActed
        } else if names.iter().all(|name| name.starts_with('.')) {
            Self::None
        } else {
            Self::Abandoned
        }
    }
}

impl KeptTrace {
    /// Redacts the trace of a session that had to read documents with these contents.
    pub fn new(trace: &str, mut scrubber: Scrubber, documents: impl Iterator<Item = Vec<u8>>) -> Self {
        let mut needs_original = false;
        for bytes in documents {
            let text = String::from_utf8_lossy(&bytes);
            scrubber.learn(&text);
            if scrubber.text(&text) != text {
                needs_original = true;
            }
        }
        Self {
            redacted: scrubber.json(trace),
            needs_original,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_attempt_that_had_no_effect_may_be_made_again() {
        let cases: &[(HandoffKind, &[&str], EarlierAttempt)] = &[
            (HandoffKind::Act, &[], EarlierAttempt::None),
            (HandoffKind::Act, &[".task.md.tmp"], EarlierAttempt::None),
            (HandoffKind::Act, &[PROMPT_FILE, TRACE_FILE], EarlierAttempt::Abandoned),
            (
                HandoffKind::Act,
                &[TRACE_FILE, CHECKS_FILE],
                EarlierAttempt::MayHaveActed,
            ),
            (HandoffKind::Act, &[CHECKS_FILE, REPORT_FILE], EarlierAttempt::Finished),
            (
                HandoffKind::Review,
                &[TRACE_FILE, CHECKS_FILE],
                EarlierAttempt::Abandoned,
            ),
            (HandoffKind::Review, &[REPORT_FILE], EarlierAttempt::Finished),
        ];
        for (kind, names, expected) in cases {
            let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
            assert_eq!(
                EarlierAttempt::from_file_names(*kind, &names),
                *expected,
                "{kind:?} {names:?}"
            );
        }
    }

    #[test]
    fn the_original_trace_is_kept_only_if_a_document_holds_a_secret() {
        let secret = "a-long-made-up-value-0123456789";
        let environment = [("DEPLOY_TOKEN".to_owned(), secret.to_owned())];
        let trace = format!("{{\"text\": \"{secret}\"}}\n");
        for (document, needs_original) in [("Nothing to hide.", false), (secret, true)] {
            let documents = [document.as_bytes().to_vec()].into_iter();
            let kept = KeptTrace::new(&trace, Scrubber::for_environment(&environment), documents);
            assert!(!kept.redacted.contains(secret));
            assert_eq!(kept.needs_original, needs_original);
        }
    }
}
