use super::stages::not_run;
use super::*;
use crate::base::json::json;
use crate::protocol::profile::Stage;
use crate::protocol::samples::{self, REMOVED, assert_answer, changed, finding};

/// What a real run wrote.
fn passing() -> Value {
    let stored = include_bytes!("../../../../tests/fixtures/0.1.0/run/evidence.json");
    json::parse(stored).unwrap()
}

/// Why the package is refused once each pointer is given its value.
fn refusal<S: HasOutcome + DeserializeOwned>(changes: &[(&str, Value)]) -> Option<String> {
    let mut package = passing();
    for (pointer, value) in changes {
        *package.pointer_mut(pointer).unwrap() = value.clone();
    }
    let evidence: Evidence<S> = Evidence::parse(&SEAL.applied(package)).unwrap();
    evidence.check_alone().err().map(|problem| problem.to_string())
}

#[test]
fn a_pass_must_follow_from_its_stages_for_every_reader() {
    assert_eq!(refusal::<Stages>(&[]), None);
    assert_eq!(refusal::<AnyStages>(&[]), None);
    for (pointer, value, reason) in [
        ("/stages/smoke_l0", not_run(), "did not run"),
        ("/stages/l1_review", not_run(), "did not run"),
        ("/stages/final_l0", not_run(), "did not run"),
        ("/stages/final_l0/checks", json!([]), "its final stage ran no check"),
        ("/stages/final_l0/stage", json!("smoke"), "the other stage"),
        (
            "/stages/smoke_l0/checks/0/exit_code",
            json!(1),
            "does not follow from its exit codes",
        ),
        (
            "/stages/smoke_l0/checks/0/timed_out",
            json!(true),
            "does not follow from its exit codes",
        ),
        (
            "/stages/l1_review/verdict",
            json!("undecidable"),
            "stages give: undecidable",
        ),
    ] {
        let changes = [(pointer, value)];
        let found = refusal::<Stages>(&changes);
        assert!(
            found.as_ref().is_some_and(|found| found.contains(reason)),
            "{pointer}: {found:?}"
        );
        assert_eq!(refusal::<AnyStages>(&changes), found);
    }
}

#[test]
fn of_all_other_shapes_only_the_short_form_can_pass() {
    let short = json!({"smoke_l0": {"passed": true}, "l1_review": {"verdict": "pass"}, "final_l0": {"passed": true}});
    assert_eq!(refusal::<AnyStages>(&[("/stages", short.clone())]), None);
    for stage in ["/stages/smoke_l0", "/stages/l1_review", "/stages/final_l0"] {
        for shape in [
            json!({}),
            json!([]),
            json!({"passed": false}),
            json!({"passed": "true"}),
            json!({"passed": true, "checks": []}),
            json!({"passed": true, "status": "not_run"}),
            json!({"status": "skipped"}),
            json!({"verdict": "fail"}),
            json!({"verdict": "pass", "findings": ["one"]}),
        ] {
            let changes = [("/stages", short.clone()), (stage, shape.clone())];
            assert!(refusal::<AnyStages>(&changes).is_some(), "{stage}: {shape}");
        }
    }
}

/// Seals the sample Evidence with these changes, as a forger could, and holds it against the sample inputs.
#[track_caller]
fn check(changes: Value, expected: Result<(), &str>) {
    let inputs = samples::inputs(json!({}));
    let parsed = Evidence::<Stages>::parse(&samples::evidence_json(&inputs, changes));
    assert_answer(parsed.and_then(|evidence| evidence.check_against(&inputs)), expected);
}

fn sample_review(changes: Value) -> Value {
    samples::review_json(&samples::inputs(json!({})), changes)
}

#[test]
fn evidence_is_about_the_frozen_inputs() {
    check(json!({"/note": "allowed"}), Ok(()));
    check(
        json!({"/contract_digest": Digest::PENDING}),
        Err("it is about another contract"),
    );
    check(
        json!({"/verification_profile_digest": Digest::PENDING}),
        Err("it is about another profile"),
    );
    check(
        json!({"/human_gate_required": true}),
        Err("human_gate_required is not what the profile says"),
    );
}

#[test]
fn a_stage_holds_the_profiles_own_checks_in_order() {
    let smoke = json::to_value(&samples::stage_result(&samples::profile(json!({})), Stage::Smoke, 0));
    let lint = &smoke["checks"][0];
    let unit = &smoke["checks"][1];
    let refusal = Err("its smoke stage does not follow from the profile's checks and their exit codes");
    check(json!({"/stages/smoke_l0/checks": [lint]}), refusal);
    check(json!({"/stages/smoke_l0/checks": [lint, unit, unit]}), refusal);
    check(json!({"/stages/smoke_l0/checks": [unit, lint]}), refusal);
    check(json!({"/stages/smoke_l0/stage": "final"}), refusal);
    check(json!({"/stages/smoke_l0/checks/1/check_id": "other"}), refusal);
    check(json!({"/stages/smoke_l0/checks/1/argv": ["true"]}), refusal);
    check(json!({"/stages/smoke_l0/checks/1/argv": REMOVED}), refusal);
}

#[test]
fn a_check_passes_only_by_the_profiles_exit_codes() {
    let refusal = Err("its final stage does not follow from the profile's checks and their exit codes");
    check(json!({"/stages/final_l0/checks/0/exit_code": 1}), refusal);
    check(json!({"/stages/final_l0/checks/0/exit_code": null}), refusal);
    check(json!({"/stages/final_l0/checks/0/timed_out": true}), refusal);
    check(json!({"/stages/final_l0/checks/0/passed": false}), refusal);
    check(
        json!({"/stages/final_l0/checks/0/exit_code": 1, "/stages/final_l0/checks/0/expected_exit_codes": [1]}),
        refusal,
    );
}

#[test]
fn the_review_is_one_that_a_run_would_accept() {
    check(
        json!({"/artifact_ref/artifact_sha": "c".repeat(40)}),
        Err("its review: artifact_ref is not this run's; copy it unchanged from the review input"),
    );
    check(
        json!({"/stages/l1_review": sample_review(json!({"/forensics": []}))}),
        Err("its review: forensics must say what was examined when no defect was found"),
    );
}

#[test]
fn the_outcome_is_the_one_that_the_stages_give() {
    let gives = |outcome: &str| format!("terminal_outcome is not what its stages give: {outcome}");
    let failed_checks = samples::stage_result(&samples::profile(json!({})), Stage::Final, 1);
    let unsafe_review = sample_review(json!({"/verdict": "fail", "/findings": [finding("safety")]}));
    check(json!({"/terminal_outcome": "fail"}), Err(&gives("pass")));
    check(json!({"/stages/final_l0": failed_checks}), Err(&gives("fail")));
    check(
        json!({"/stages/final_l0": failed_checks, "/terminal_outcome": "fail"}),
        Ok(()),
    );
    check(
        json!({"/stages/l1_review": unsafe_review, "/terminal_outcome": "fail"}),
        Err(&gives("blocked_safety")),
    );
    check(
        json!({"/stages/final_l0": not_run()}),
        Err(&gives("the checks or the review did not run")),
    );
}

#[test]
fn an_edit_after_sealing_is_found() {
    let edited = changed(passing(), json!({"/provenance/verifier_run_id": "someone"}));
    let refusal = "evidence_digest does not match the content: it was changed after it was sealed";
    assert_answer(Evidence::<Stages>::parse(&edited), Err(refusal));
}

#[test]
fn a_version_has_three_numbers_and_perhaps_a_label() {
    for version in ["0.1.0", "10.20.30", "1.3.0-rc.1", "1.3.0+build-5"] {
        check(json!({"/runtime_version": version}), Ok(()));
    }
    for version in ["", "1.3", "1.3.0.1", "1..0", "v1.3.0", "1.3.0-", "1.3.0-a+b"] {
        let refusal = format!("runtime_version must be a version such as 1.3.0, not `{version}`");
        check(json!({"/runtime_version": version}), Err(&refusal));
    }
}
