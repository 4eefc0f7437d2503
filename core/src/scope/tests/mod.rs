//! A case is a scope, a short trace and the exact failure codes. Only [`check`] knows how the checks are called.

mod execution;
mod native;
mod reads;
mod reviews;
mod steps;

use std::collections::BTreeMap;

use steps::Step;

use super::execution::ExecutionCheck;
use super::inventory::{Entries, InventoryEntry};
use super::native::NativeCheck;
use super::reads::ReadEvidence;
use super::review::ReviewCheck;
use super::{ExecutionPolicy, ReadScope, ReportBlock, TraceFailure, TracedRun, refuse_damage};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::trace::{FileText, Observer, Reader, Trace};

const ROOT: &str = "/project";

/// The files as they are after the run. All but the last are the project's.
const FILES: &[(&str, &str)] = &[
    ("task.md", "Weigh the parcel.\nThe limit is 2 kg.\nWrite a plan.\n"),
    ("plan.md", "Take the scales.\nThe limit is 5 kg.\n"),
    ("secrets/key.md", "The key.\n"),
    (".tool/install.json", "{\n\"version\": 1\n}\n"),
    (
        "skills/weigh.md",
        "---\nname: weigh\n---\nZero the scales.\nThen weigh.\n",
    ),
    ("/outside.md", "Not of the project.\n"),
];

/// Which check to make, and what it is given besides the trace.
enum Judge {
    Reads {
        scope: Value,
    },
    /// The reads, and the review report in the run's answer.
    Review {
        scope: Value,
    },
    /// A report that was corrected after the run.
    CorrectedReview {
        scope: Value,
        report: String,
    },
    Execution {
        policy: Value,
        audit: Value,
        message: String,
        block: ReportBlock,
    },
    Native {
        scope: Value,
        process: Value,
        block: ReportBlock,
    },
}

/// Asserts that the run of `steps` has exactly these failures, and passes only if it has none. Returns the output.
#[track_caller]
fn check(judge: &Judge, steps: &[Step<'_>], expected: &[TraceFailure]) -> Value {
    let output = output(judge, steps).unwrap();
    let failures = output.get("failures").unwrap_or(&output["errorCodes"]);
    assert_eq!(*failures, json!(expected));

    let skips_the_report = matches!(
        judge,
        Judge::Execution {
            block: ReportBlock::Skipped,
            ..
        } | Judge::Native {
            block: ReportBlock::Skipped,
            ..
        }
    );
    assert_eq!(output["passed"], expected.is_empty() && !skips_the_report);
    output
}

/// Asserts that the input cannot be judged, for a reason that has these words.
#[track_caller]
fn check_refused(judge: &Judge, steps: &[Step<'_>], words: &str) {
    let refusal = output(judge, steps).unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

fn output(judge: &Judge, steps: &[Step<'_>]) -> Result<Value, Invalid> {
    let root: AbsPath = ROOT.parse()?;
    let files: BTreeMap<AbsPath, Vec<u8>> = FILES
        .iter()
        .map(|(path, text)| (root.join(path), text.as_bytes().to_vec()))
        .collect();

    match judge {
        Judge::Reads { scope: written } | Judge::Review { scope: written } => {
            let scope = ReadScope::parse(written)?;
            let mut coverage = scope.coverage(&files, &root);
            let trace = read_trace(steps, &mut coverage)?;
            let run = TracedRun::new(&scope, &trace, &mut coverage);
            let mut evidence = ReadEvidence::new(&run)?;
            if matches!(judge, Judge::Review { .. }) {
                evidence = evidence.with_review(ReviewCheck::from_answer(&run, written));
            }
            Ok(json::to_value(&evidence))
        }
        Judge::CorrectedReview { scope: written, report } => {
            let scope = ReadScope::parse(written)?;
            let mut coverage = scope.coverage(&files, &root);
            let trace = read_trace(steps, &mut coverage)?;
            let run = TracedRun::new(&scope, &trace, &mut coverage);
            Ok(json::to_value(&ReviewCheck::from_corrected(&run, written, report)))
        }
        Judge::Execution {
            policy,
            audit,
            message,
            block,
        } => {
            let policy = ExecutionPolicy::parse(policy)?;
            let mut check = ExecutionCheck::new(&policy);
            let trace = read_trace(steps, &mut check)?;
            let message = FileText::new(message.clone().into_bytes());
            Ok(json::to_value(&check.judge(
                &trace,
                &json::decode(audit)?,
                &message,
                *block,
            )))
        }
        Judge::Native {
            scope: written,
            process,
            block,
        } => {
            let scope = ReadScope::parse(written)?;
            let native = json::decode(written)?;
            let mut check = NativeCheck::new(&scope, &native, &files, &root);
            let trace = read_trace(steps, &mut check)?;
            Ok(json::to_value(&check.judge(
                &trace,
                &json::decode(process)?,
                &inventory(),
                *block,
            )?))
        }
    }
}

fn read_trace(steps: &[Step<'_>], observer: &mut dyn Observer) -> Result<Trace, Invalid> {
    let trace = Reader::read(steps::trace(steps).as_bytes(), observer)?;
    refuse_damage(&trace)?;
    Ok(trace)
}

/// The inventory of the project after the run.
fn inventory() -> Entries {
    let mut entries = Entries::new();
    for (path, text) in FILES.iter().filter(|(path, _)| !path.starts_with('/')) {
        let lines = FileText::new(text.as_bytes().to_vec()).line_count();
        let entry = InventoryEntry::file(Digest::of_bytes(text.as_bytes()), 0o644, Some(lines));
        entries.insert((*path).to_owned(), entry);
    }
    entries
}

/// `report` in a `json` block between markers.
fn marked_block(marker: &str, report: &Value) -> String {
    format!("<!-- {marker} -->\n```json\n{report}\n```\n<!-- /{marker} -->")
}
