//! Stored inputs, and the verdict that the page shows for each.

use std::collections::BTreeMap;

use super::OpenedInput;
use super::model::{Tone, View};
use crate::verify::proof::Signers;

const SIGNED_PROOF: &[u8] = include_bytes!("../../../tests/fixtures/0.1.0/proof.zip");
const ITS_SIGNERS: &[u8] = include_bytes!("../../../tests/fixtures/0.1.0/allowed_signers");
const STRANGERS_PROOF: &[u8] = include_bytes!("../../../tests/fixtures/19705e0/proofs/claude-stream.zip");
const FAILED_PROOF: &[u8] = include_bytes!("../../../tests/fixtures/19705e0/proofs/failed.zip");
const EVIDENCE: &str = include_str!("../../../tests/fixtures/0.1.0/run/evidence.json");

fn view(bytes: &[u8], signers: Option<&Signers>) -> View {
    let files = BTreeMap::from([("input".to_owned(), bytes.to_vec())]);
    OpenedInput::new(&files, signers).unwrap().view
}

#[test]
fn only_a_pass_that_a_trusted_key_has_signed_is_shown_as_good() {
    let signers = Signers::parse(ITS_SIGNERS).unwrap();
    let cases = [
        (SIGNED_PROOF, Some(&signers), Tone::Good, "Passed, signed by"),
        (SIGNED_PROOF, None, Tone::Doubt, "Passed, but signer not checked"),
        (
            STRANGERS_PROOF,
            Some(&signers),
            Tone::Bad,
            "Not signed by anyone you trust",
        ),
        (FAILED_PROOF, None, Tone::Bad, "Failed"),
        (EVIDENCE.as_bytes(), Some(&signers), Tone::Doubt, "Passed, but unsigned"),
    ];
    for (bytes, signers, tone, label) in cases {
        let verdict = view(bytes, signers).verdict;
        assert_eq!(verdict.tone, tone, "{verdict:?}");
        assert!(verdict.label.starts_with(label), "{verdict:?}");
    }
}

#[test]
fn nothing_is_shown_of_altered_evidence_but_the_alarm() {
    let altered = view(EVIDENCE.replacen("true", "false", 1).as_bytes(), None);
    assert_eq!(altered.verdict.code, "altered");
    assert_eq!(altered.alarms.len(), 1);
    assert!(altered.body.is_none());
}
