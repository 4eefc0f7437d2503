use super::*;
use crate::base::json::json;
use crate::protocol::samples::{self, assert_answer, changed, finding};
use crate::protocol::scaffold;

fn accept(review: &Value) -> Result<AcceptedReview, Invalid> {
    let inputs = samples::inputs(json!({}));
    Review::accept(review, &samples::bindings(&inputs), &inputs.contract)
}

fn sample_review(changes: Value) -> Value {
    samples::review_json(&samples::inputs(json!({})), changes)
}

/// Seals the sample review with these changes, and offers it to the run that it was written for.
#[track_caller]
fn check(changes: Value, expected: Result<(), &str>) {
    assert_answer(accept(&sample_review(changes)), expected);
}

#[test]
fn a_review_counts_only_for_its_own_run() {
    let unbound = |field: &str| format!("{field} is not this run's; copy it unchanged from the review input");
    check(json!({}), Ok(()));
    check(
        json!({"/contract_digest": Digest::PENDING}),
        Err(&unbound("contract_digest")),
    );
    check(
        json!({"/verification_profile_digest": Digest::PENDING}),
        Err(&unbound("verification_profile_digest")),
    );
    check(
        json!({"/artifact_ref/artifact_sha": "c".repeat(40)}),
        Err(&unbound("artifact_ref")),
    );
    check(json!({"/challenge_nonce": "earlier"}), Err(&unbound("challenge_nonce")));
}

#[test]
fn a_verdict_is_backed_by_findings_or_by_forensics() {
    let findings = [finding("functional")];
    check(
        json!({"/verdict": "fail", "/findings": findings, "/forensics": []}),
        Ok(()),
    );
    check(json!({"/verdict": "fail"}), Err("findings must back the verdict fail"));
    check(
        json!({"/verdict": "undecidable"}),
        Err("findings must back the verdict undecidable"),
    );
    check(
        json!({"/findings": findings}),
        Err("findings must be empty when the verdict is no_defect_found"),
    );
    check(
        json!({"/forensics": []}),
        Err("forensics must say what was examined when no defect was found"),
    );
    check(json!({"/forensics": [" "]}), Err("forensics[0] must not be blank"));
    check(
        json!({"/verdict": "fail", "/findings": findings, "/findings/0/contract_item_id": "fast"}),
        Err("findings names `fast`, which is no acceptance item of the contract"),
    );
}

#[test]
fn a_verdict_cannot_be_changed_after_sealing() {
    let failing = sample_review(json!({"/verdict": "fail", "/findings": [finding("scope")]}));
    let edited = changed(failing, json!({"/verdict": "no_defect_found", "/findings": []}));
    assert_answer(
        accept(&edited),
        Err("review_result_digest does not match the content: it was changed after it was sealed"),
    );
}

#[test]
fn a_scaffold_that_is_left_as_it_is_decides_nothing() {
    let inputs = samples::inputs(json!({}));
    let view = json!({"reviewer_view": inputs.contract.json()["acceptance"]});
    let review_input = json::with(json::to_value(&samples::bindings(&inputs)), view);
    let draft = scaffold::review(&"draft".parse().unwrap(), &review_input).unwrap();
    assert_eq!(
        accept(&draft).unwrap().into_review().verdict,
        ReviewVerdict::Undecidable
    );
}
