//! Any bytes are audited or refused, and where the chunks end makes no difference.
#![no_main]

use agentkit_core::audit::{Auditor, Folders};
use agentkit_core::json::{self, Value};
use agentkit_core::path::AbsPath;
use agentkit_core::redact::Redactor;
use agentkit_core::trace::{Files, Project, Reader};

/// Every path is a file of three lines.
struct Anywhere;

impl Files for Anywhere {
    fn read(&self, _: &AbsPath) -> Option<Vec<u8>> {
        Some("one\n\n三\n".into())
    }

    fn is_file(&self, _: &AbsPath) -> bool {
        true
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
    bytes.chunks(chunk_bytes).try_for_each(|chunk| reader.push(chunk)).ok()?;
    let trace = reader.finish().ok()?;
    Some(json::to_value(&auditor.finish(&trace, &Anywhere, &Redactor::default())))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assert_eq!(audit(bytes, usize::MAX), audit(bytes, 61)));
