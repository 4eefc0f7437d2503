//! The view of a verification: of a proof, a run or an Evidence Package.

use super::{Badge, ClaimView};

models! {
    /// What a verification found.
    pub struct VerificationView {
        pub requirements: Vec<RequirementView>,
        pub checks: Vec<CheckView>,
        /// What the reviewer says that it did.
        pub forensics: Vec<String>,
        /// Why earlier reviews were rejected.
        pub rejections: Vec<String>,
        pub notices: Vec<Note>,
        pub citations: Vec<Note>,
        /// Null if no diff was kept.
        pub change: Option<Vec<FileDiff>>,
        pub reviewer_trace: Option<String>,
        pub audits: Vec<AuditView>,
    }

    /// A requirement of the contract, and what the review found of it.
    pub struct RequirementView {
        pub id: String,
        /// Null without the contract.
        pub text: Option<String>,
        pub status: Badge,
        pub findings: Vec<FindingView>,
    }

    /// A defect that the reviewer found.
    pub struct FindingView {
        pub class: String,
        pub expected: String,
        pub actual: String,
        pub evidence: String,
    }

    /// A command that was run.
    pub struct CheckView {
        pub stage: &'static str,
        pub command: String,
        pub status: Badge,
        /// The runner's own count of its tests.
        pub tests: Option<String>,
        pub log: Option<String>,
    }

    /// The audit of an implementer's trace, as it was recorded. It took the project, so it cannot be made again.
    pub struct AuditView {
        pub verdict: Badge,
        pub claims: Vec<ClaimView>,
        pub trace: Option<String>,
    }

    /// The change to one file.
    pub struct FileDiff {
        pub path: String,
        /// How much of it reached the reviewer. Null without a reviewer's trace.
        pub reading: Option<Badge>,
        pub lines: Vec<DiffLine>,
    }

    /// One line of a diff.
    pub struct DiffLine {
        /// `+`, `-` or a space.
        pub sign: char,
        /// Its number in the base for a `-`, and otherwise in the commit.
        pub number: u32,
        pub text: String,
        /// Null if the reviewer did not have to read it.
        pub read: Option<bool>,
        pub starts_hunk: bool,
    }

    /// A notice or a citation.
    pub struct Note {
        pub badge: Badge,
        pub text: String,
        pub path: Option<String>,
        pub line: Option<u32>,
        /// The index of its file in the diff, if that has it.
        pub file: Option<usize>,
        /// The index of its line in that file's diff, if that has it.
        pub row: Option<usize>,
    }
}
