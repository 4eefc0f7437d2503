//! Any text is read both as a runner's output and as an answer.
#![no_main]

use agentkit_core::audit::claims;
use agentkit_core::runners::RunnerSummary;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(counts) = RunnerSummary::parse(text).counts() {
        assert!(counts.total() >= counts.failed);
    }
    assert!(claims::read(text).claims.iter().all(|claim| !claim.text.is_empty()));
});
