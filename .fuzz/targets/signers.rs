//! Any bytes are taken or refused as signers, as a key and as a proof.
#![no_main]

use agentkit_core::verify::proof::{self, Expectations, Key, Signers};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(Key::parse(bytes));
    let signers = Signers::parse(bytes).ok();
    let verified = proof::verify(
        bytes,
        &Expectations {
            signers: signers.as_ref(),
            ..Expectations::default()
        },
    );
    assert_eq!(verified.verdict.valid, verified.verdict.problems.is_empty());
});
