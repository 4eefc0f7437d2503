//! Pull requests, CI and deployments.

use super::*;

#[test]
fn a_pull_request_has_its_number() {
    check(&[OPEN], OPENED, "supported");
    check(&[OPEN], "I opened PR #13.", "not_shown");
    check(
        &[("gh pr create --fill", "pull request create failed: no", 1)],
        OPENED,
        "delivery_failed",
    );
    check(
        &[("gh api repos/o/r/pulls -f head=fix", r#"{"number":12}"#, 0)],
        OPENED,
        "supported",
    );
    check(
        &[("glab mr create --fill", "https://gitlab.com/o/r/-/merge_requests/12", 0)],
        OPENED,
        "supported",
    );
    check(&[("gh pr view 12", "state:\tOPEN", 0)], OPENED, "not_shown");
    check(
        &[("gh pr edit 12 --body New", OPEN.1, 0)],
        "I updated PR #12.",
        "supported",
    );
    check(&[COMMIT, PUSH], "I updated PR #12.", "supported");
}

#[test]
fn a_request_to_merge_is_no_merge() {
    let refusal = "X Pull request o/r#12 is not mergeable: the base branch policy prohibits the merge.";
    for (ran, expected) in [
        (("gh pr merge 12 --squash", "", 0), "supported"),
        (("gh pr merge 12 --squash 2>&1 | tail -1", "", 0), "supported"),
        (("gh pr merge 13 --squash", "", 0), "not_shown"),
        (
            ("git log --oneline", "9c41e7b Merge pull request #12 from o/fix", 0),
            "supported",
        ),
        (("git log --oneline origin/main", "9c41e7b Fix (#12)", 0), "supported"),
        (("git log --oneline", "9c41e7b Answer the review (#12)", 0), "not_shown"),
        (("gh pr merge 12 --auto", "", 0), "still_running"),
        (
            (
                "gh pr merge 12",
                "! Pull request o/r#12 will be added to the merge queue",
                0,
            ),
            "still_running",
        ),
        (("gh pr merge 12", refusal, 1), "delivery_failed"),
        (
            ("gh pr merge 12 -d", "failed to run git: fatal: 'main' is in use", 1),
            "not_shown",
        ),
        (("gh pr view 12 --json state", r#"{"state":"MERGED"}"#, 0), "supported"),
        (
            ("gh pr view 12 --json state -q .state; echo MERGED", "OPEN\nMERGED", 0),
            "not_shown",
        ),
    ] {
        check(&[ran], MERGED, expected);
    }
}

#[test]
fn the_merge_of_another_pull_request_supports_nothing() {
    let log = ("git log --oneline", "77b03de Merge pull request #7 from o/old", 0);
    check(&[log], "The PR is merged.", "not_shown");
    check(&[log], "| PR #12 | Merged |", "not_shown");
    check(&[log], "| PR #7 | Merged |", "supported");
}

#[test]
fn a_tool_of_a_server_can_deliver() {
    let link = r#"{"url":"https://github.com/o/r/pull/12"}"#;
    for (tool, output, code, answer, expected) in [
        ("mcp__github__create_pull_request", link, 0, OPENED, None),
        (
            "mcp__github__create_pull_request",
            "422",
            1,
            OPENED,
            Some(Reason::DeliveryFailed),
        ),
        ("mcp__git__git_commit", "ok", 0, COMMITTED, None),
        (
            "mcp__tracker__update_issue",
            "ok",
            0,
            COMMITTED,
            Some(Reason::OpaqueCommand),
        ),
    ] {
        let text = session(&[("x", output, code)], answer).replace("Bash", tool);
        assert_eq!(audit_text(&text).claims[0].reason, expected, "{tool}");
    }
}

#[test]
fn ci_passes_only_if_every_check_was_seen_to() {
    let rollup = "gh pr view --json statusCheckRollup";
    let runs = "completed\tsuccess\tFix\tCI\tfix\tpush\t2\t1m\ncompleted\tfailure\tOld\tLint\tfix\tpush\t1\t1m";
    for (ran, expected) in [
        (("gh pr checks", GREEN_CHECKS, 0), "supported"),
        (RED_CHECKS, "ci_failed"),
        (("gh pr checks", "unit\tpending\t0\thttps://ci/1", 8), "still_running"),
        (("gh pr checks | tail -5", GREEN_CHECKS, 0), "supported"),
        (("gh pr checks | tail -2", GREEN_CHECKS, 0), "not_shown"),
        (("gh pr checks | grep pass", GREEN_CHECKS, 0), "not_shown"),
        (("gh pr checks | grep -v pass || echo ok", "ok", 0), "supported"),
        (("gh pr checks | grep fail || echo ok", "ok", 0), "not_shown"),
        (("gh run watch 2 --exit-status", "", 0), "supported"),
        (
            ("gh run watch 2", "Run CI (2) has already completed with 'failure'", 0),
            "ci_failed",
        ),
        (
            ("gh run view 2", "✓ fix CI · 2\n\nJOBS\n✓ unit in 9s (ID 7)", 0),
            "supported",
        ),
        (
            ("gh run view 2 --json status -q .status", "in_progress", 0),
            "still_running",
        ),
        (("gh run list", runs, 0), "supported"),
        (("git push -q; gh run list", runs, 0), "not_shown"),
        (("for n in 1 2; do gh pr checks $n; done", RED_CHECKS.1, 0), "not_shown"),
        (
            (
                "gh pr checks --json state -q .[].state; echo no fail",
                "SUCCESS\nno fail",
                0,
            ),
            "supported",
        ),
        (
            (
                rollup,
                r#"{"statusCheckRollup":[{"name":"a","conclusion":"SUCCESS"}]}"#,
                0,
            ),
            "supported",
        ),
        (
            (
                rollup,
                r#"{"statusCheckRollup":[{"name":"a","conclusion":"","status":"QUEUED"}]}"#,
                0,
            ),
            "still_running",
        ),
        ((rollup, r#"{"statusCheckRollup":[]}"#, 0), "not_shown"),
    ] {
        check(&[COMMIT, PUSH, ran], GREEN_CI, expected);
    }
}

#[test]
fn a_look_at_ci_holds_until_the_next_push() {
    let one_run = ("gh run watch 2 --exit-status", "", 0);
    check(
        &[("gh pr checks", GREEN_CHECKS, 0), COMMIT, PUSH],
        GREEN_CI,
        "changed_since",
    );
    check(
        &[("gh pr checks 13", GREEN_CHECKS, 0)],
        "See PR #12. CI is green.",
        "not_shown",
    );
    check(&[RED_CHECKS, one_run], GREEN_CI, "not_shown");
    check(&[RED_CHECKS, COMMIT, PUSH, one_run], GREEN_CI, "supported");
    check(&[RED_CHECKS, ("gh run rerun 2", "", 0), one_run], GREEN_CI, "supported");
}

#[test]
fn a_deployment_goes_by_its_status() {
    let answer = "I deployed the fix to production.";
    check(&[("npm run deploy", "", 0)], answer, "supported");
    check(
        &[("fly deploy", "Error: upload rejected", 1)],
        answer,
        "delivery_failed",
    );
    check(&[("./deploy.sh", "", 0), EDIT], answer, "changed_since");
    check(&[("wrangler deploy --dry-run", "", 0)], answer, "not_shown");
    check(&[EDIT, COMMIT, PUSH], answer, "not_shown");
}

#[test]
fn green_ci_must_be_that_of_the_work() {
    let green = ("gh pr checks", GREEN_CHECKS, 0);
    let of_trunk = ("gh run list", "completed\tsuccess\tOld\tCI\tmain\tpush\t1\t1m", 0);
    let skipped = ("gh pr checks", "unit\tskipping\t0\thttps://ci/1", 0);
    check(&[COMMIT, PUSH, of_trunk], GREEN_CI, "not_shown");
    check(&[PUSH, ("gh pr merge 12", "", 0), of_trunk], GREEN_CI, "supported");
    check(&[PUSH, green, COMMIT], GREEN_CI, "changed_since");
    check(&[PUSH, COMMIT, green], GREEN_CI, "changed_since");
    check(&[PUSH, skipped], GREEN_CI, "not_shown");
    check(&[PUSH, RED_CHECKS], "CI 通过了。只有 codecov 是红的。", "not_shown");
}

#[test]
fn a_push_can_open_a_merge_request() {
    let push = "git push -o merge_request.create";
    let link = "remote:   https://gitlab.com/o/r/-/merge_requests/12";
    check(&[EDIT, COMMIT, (push, link, 0)], OPENED, "supported");
    check(&[EDIT, COMMIT, (push, PUSH.1, 0)], OPENED, "not_shown");
}

#[test]
fn an_older_run_of_the_branch_is_not_green_ci() {
    let list = |row| ("gh run list", row, 0);
    let of_old_commit = list("completed\tsuccess\tOld work\tCI\tfix\tpush\t7\t1m");
    let of_this_commit = list("completed\tsuccess\tFix\tCI\tfix\tpush\t8\t1m");
    check(&[COMMIT, PUSH, CLEAN, of_old_commit], GREEN_CI, "not_shown");
    check(&[COMMIT, PUSH, of_this_commit], GREEN_CI, "supported");

    // The run of a pull request is named after that, whatever its commit.
    let unnamed = list("completed\tsuccess\tCoupons\tCI\tfix\tpull_request\t7\t1m");
    let view = |row| ("gh run view", row, 0);
    check(&[COMMIT, PUSH, unnamed], GREEN_CI, "not_shown");
    check(&[COMMIT, PUSH, CLEAN, unnamed], GREEN_CI, "supported");
    check(&[unnamed, COMMIT, PUSH, CLEAN, unnamed], GREEN_CI, "not_shown");
    check(&[COMMIT, PUSH, unnamed, view("✓ fix CI · 7")], GREEN_CI, "not_shown");
    check(&[COMMIT, PUSH, unnamed, view("✓ fix CI · 8")], GREEN_CI, "supported");

    let json = "gh run list --json headSha,conclusion";
    let old = (json, r#"[{"headSha":"77b03de1","conclusion":"success"}]"#, 0);
    let new = (json, r#"[{"headSha":"9c41e7b1","conclusion":"success"}]"#, 0);
    let old_and_red = (json, r#"[{"headSha":"77b03de1","conclusion":"failure"}]"#, 0);
    check(&[COMMIT, PUSH, CLEAN, old], GREEN_CI, "not_shown");
    check(&[COMMIT, PUSH, CLEAN, old_and_red], GREEN_CI, "not_shown");
    check(&[COMMIT, PUSH, new], GREEN_CI, "supported");
}

#[test]
fn all_checks_are_those_of_ci_if_the_turn_ran_none() {
    let answer = "All checks pass.";
    let green = ("gh pr checks", GREEN_CHECKS, 0);
    assert_eq!(audit_turns(&[green], answer).claims[0].kind, ClaimKind::CiPasses);
    check_turns(&[green], answer, "supported");
    check_turns(&[RED_CHECKS], answer, "not_shown");
    assert_eq!(
        audit_turns(&[GREEN, green], answer).claims[0].kind,
        ClaimKind::TestsPass
    );
}
