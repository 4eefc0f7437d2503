use super::*;
use crate::base::json::json;
use crate::protocol::samples::{self, REMOVED, assert_answer, changed};

/// Seals the sample profile with these changes, and expects exactly these breaches.
#[track_caller]
fn check(changes: Value, expected: &[&str]) {
    let examined = Profile::examine(samples::profile_json(changes));
    assert_eq!(samples::breaches(examined), expected);
}

#[test]
fn each_term_has_its_shape() {
    check(json!({"/note": "allowed"}), &[]);
    check(json!({"/l0_checks": []}), &["l0_checks must have at least one item"]);
    check(json!({"/l1_review": []}), &["l1_review must have at least one item"]);
    check(
        json!({"/l0_checks/0/argv": []}),
        &["l0_checks[0].argv must have at least one item"],
    );
    check(
        json!({"/l0_checks/0/expected_exit_codes": []}),
        &["l0_checks[0].expected_exit_codes must have at least one item"],
    );
    check(
        json!({"/l0_checks/0/timeout_ms": 0}),
        &["l0_checks[0].timeout_ms must be a safe integer of at least 1, not 0"],
    );
    check(
        json!({"/l0_checks/0/shell": true}),
        &["l0_checks[0].shell is not a known key \
           (the keys are check_id, argv, cwd_rel, stage, timeout_ms, expected_exit_codes)"],
    );
    check(
        json!({"/runtime/executable_paths/sh": "sh"}),
        &["runtime.executable_paths.sh must be an absolute path, not `sh`"],
    );
    check(json!({"/human_gate": REMOVED}), &["human_gate is missing"]);
}

#[test]
fn a_check_runs_inside_the_workdir() {
    for folder in ["web/app", "./web", "a..b"] {
        check(json!({"/l0_checks/0/cwd_rel": folder}), &[]);
    }
    for folder in ["", "/web", "..", "web/../api", "web\\app"] {
        let refusal =
            format!("l0_checks[0].cwd_rel must be a relative path with no `\\` or `..`, such as `.`, not `{folder}`");
        check(json!({"/l0_checks/0/cwd_rel": folder}), &[&refusal]);
    }
}

#[test]
fn the_checks_can_verify_something() {
    check(
        json!({"/l0_checks/1/check_id": "lint"}),
        &["l0_checks has two checks with the id `lint`"],
    );
    check(json!({"/l0_checks/1/stage": "final"}), &[]);
    check(
        json!({"/l0_checks/1/stage": "smoke"}),
        &["l0_checks needs a check whose stage is `final` or `both`"],
    );
    check(
        json!({"/l0_checks/0/stage": "final", "/l0_checks/1/stage": "final"}),
        &["l0_checks needs a check whose stage is `smoke` or `both`"],
    );
    check(
        json!({"/l0_checks/0/argv/0": "make"}),
        &["the check `lint` runs `make`, which runtime.executable_paths lacks"],
    );
    check(
        json!({"/l0_checks/0/check_id": PLACEHOLDER_CHECK}),
        &["l0_checks still holds the placeholder `replace-with-real-check`; put in the project's real checks"],
    );
}

#[test]
fn a_broken_shape_hides_no_other_breach() {
    check(
        json!({"/profile_id": "", "/l0_checks/1/check_id": "lint"}),
        &[
            "profile_id must not be empty",
            "l0_checks has two checks with the id `lint`",
        ],
    );
}

#[test]
fn a_stored_profile_needs_only_its_shape_and_its_seal() {
    let breaks_a_rule = samples::profile_json(json!({"/l0_checks/1/check_id": "lint"}));
    assert_answer(Profile::stored(breaks_a_rule), Ok(()));

    let edited = changed(
        samples::profile_json(json!({})),
        json!({"/l0_checks/1/expected_exit_codes": [0, 1]}),
    );
    let broken = "verification_profile_digest does not match the content: it was changed after it was sealed";
    assert_answer(Profile::stored(edited.clone()), Err(broken));
    assert_eq!(samples::breaches(Profile::examine(edited)), [broken]);
}

#[test]
fn a_stage_has_its_own_checks_and_those_of_both() {
    for (lint, unit, at_smoke, at_final) in [
        ("smoke", "both", &["lint", "unit"][..], &["unit"][..]),
        ("both", "final", &["lint"], &["lint", "unit"]),
        ("final", "smoke", &["unit"], &["lint"]),
    ] {
        let profile = samples::profile(json!({"/l0_checks/0/stage": lint, "/l0_checks/1/stage": unit}));
        let ids = |stage| profile.checks(stage).map(|check| &*check.check_id).collect::<Vec<_>>();
        assert_eq!(ids(Stage::Smoke), at_smoke);
        assert_eq!(ids(Stage::Final), at_final);
    }
}

#[test]
fn checks_get_only_the_listed_variables() {
    let variable = |name: &str| (name.to_owned(), "value".to_owned());
    let environment = ["TOKEN", "PATH", "PATHEXT", "path"].map(variable);
    assert_eq!(
        samples::profile(json!({})).environment(&environment),
        [variable("PATH")]
    );
}

/// Expects a profile with these rules to refuse exactly the `refused` ones of the `changed` paths.
#[track_caller]
fn check_protection(protected: &[&str], allowed: &[&str], changed: &[&str], refused: &[&str]) {
    let profile =
        samples::profile(json!({"/protected_verifier_paths": protected, "/allowed_validation_changes": allowed}));
    let changed: Vec<String> = changed.iter().map(ToString::to_string).collect();
    let refusal = format!(
        "the commit changes protected paths: {}; undo that, or list them in allowed_validation_changes",
        refused.join(", ")
    );
    let expected = if refused.is_empty() { Ok(()) } else { Err(&*refusal) };
    assert_answer(profile.check_protected_paths(&changed), expected);
}

#[test]
fn a_protected_path_may_change_only_if_it_is_allowed() {
    check_protection(&[], &[], &["tests/a"], &[]);
    check_protection(
        &["tests"],
        &[],
        &["src/a", "tests/a", "tests2", "tests/b/c"],
        &["tests/a", "tests/b/c"],
    );
    check_protection(&["tests"], &["tests/a"], &["tests/a", "tests/ab"], &["tests/ab"]);
    check_protection(
        &["tests"],
        &["tests/new/"],
        &["tests/new/a", "tests/newer"],
        &["tests/newer"],
    );
    check_protection(&["tests"], &["tests"], &["tests/a"], &["tests/a"]);
}

#[test]
fn a_link_or_a_submodule_above_a_protected_path_is_protected() {
    check_protection(
        &["vendor/suite/run.sh"],
        &[],
        &["vendor/suite", "vendor/other"],
        &["vendor/suite"],
    );
}
