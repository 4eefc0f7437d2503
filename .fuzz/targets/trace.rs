//! Any bytes are audited and checked, or refused, and where the chunks end makes no difference.
#![no_main]

use agentkit_core::audit::{Auditor, Folders};
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::scope::reads::ReadEvidence;
use agentkit_core::scope::review::ReviewCheck;
use agentkit_core::scope::{ReadScope, TracedRun};
use agentkit_core::trace::{Project, ProjectFiles, Reader};

/// Every path is a file of three lines, but for those that start with `no`.
struct Anywhere;

impl ProjectFiles for Anywhere {
    fn read(&self, _: &AbsPath) -> Option<Vec<u8>> {
        Some("one\n\n三\n".into())
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        !path.name().starts_with("no")
    }

    fn is_link(&self, path: &AbsPath) -> bool {
        path.name() == "src"
    }
}

impl Folders for Anywhere {
    fn list(&self, _: &AbsPath) -> Option<Vec<String>> {
        None
    }
}

fn audit(bytes: &[u8], chunk_bytes: usize) -> Option<Value> {
    let mut auditor = Auditor::new(Project::new(&Anywhere, None));
    let mut reader = Reader::new(&mut auditor, &());
    bytes
        .chunks(chunk_bytes)
        .try_for_each(|chunk| reader.push(chunk))
        .ok()?;
    let trace = reader.finish().ok()?;
    Some(json::to_value(&auditor.finish(&trace, &Anywhere, &Redactor::default())))
}

fn check_reads(bytes: &[u8]) -> Option<Value> {
    let written = json!({"requiredReads": ["README.md"], "forbiddenAccessPrefixes": ["notes"], "shellReads": true});
    let scope: ReadScope = json::decode(&written).unwrap();
    let mut coverage = scope.coverage(&Anywhere, &AbsPath::root().join("project"));
    let trace = Reader::read(bytes, &mut coverage).ok()?;
    let run = TracedRun::new(&scope, &trace, &mut coverage);
    let review = ReviewCheck::from_answer(&run, &written);
    Some(json::to_value(&ReadEvidence::new(&run).ok()?.with_review(review)))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert_eq!(audit(bytes, usize::MAX), audit(bytes, 61));
    drop(check_reads(bytes));
});
