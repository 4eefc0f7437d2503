//! Pushes, and what they take along.

use super::*;

#[test]
fn a_push_takes_only_earlier_commits() {
    check(&[COMMIT, REJECTED_PUSH, PUSH], PUSHED, "supported");
    check(&[COMMIT, REJECTED_PUSH], PUSHED, "delivery_failed");
    check(&[EDIT, COMMIT], PUSHED, "never_delivered");
    check(&[SCRIPT, COMMIT], PUSHED, "never_delivered");
    check(&[COMMIT, SCRIPT], PUSHED, "opaque_command");
    check(&[COMMIT, PUSH, SECOND_COMMIT], PUSHED, "changed_since");
    check(&[COMMIT, PUSH, ("git rebase main", "", 0)], PUSHED, "changed_since");
    check(
        &[COMMIT, PUSH, SECOND_COMMIT],
        "Pushed `9c41e7b`.",
        "supported supported",
    );
    check(
        &[COMMIT, PUSH, SECOND_COMMIT],
        "Pushed `5d0c7a5`.",
        "supported changed_since",
    );
    check(&[COMMIT, PUSH], "Pushed to `origin/fix`.", "supported");
    check(&[COMMIT, PUSH], "Pushed to `origin/main`.", "not_shown");

    let up_to_date = ("git push", "Everything up-to-date", 0);
    check(&[COMMIT, up_to_date], PUSHED, "supported");
    check(&[EDIT, REFUSED_COMMIT, up_to_date], PUSHED, "changed_since");
}

#[test]
fn a_push_is_read_through_a_masked_status() {
    let hint = "hint: See the 'Note about fast-forwards' in 'git push --help' for details.";
    for (command, output, expected) in [
        (
            "git push 2>&1 | tail -1",
            "   77b03de..9c41e7b  fix -> fix",
            "supported",
        ),
        (
            "git push -u origin fix 2>&1 | tail -1",
            "branch 'fix' set up to track 'origin/fix'.",
            "supported",
        ),
        ("git push 2>&1 | tail -1", hint, "delivery_failed"),
        ("git push -q 2>&1 | tail -1", "", "supported"),
        ("git push -q 2>&1 | grep -v hint", "", "not_shown"),
        (
            "git fetch; git push >log 2>&1; true",
            "   77b03de..9c41e7b  fix -> origin/fix",
            "not_shown",
        ),
        ("git push --dry-run", PUSH.1, "never_delivered"),
        (
            "git push origin --delete old",
            " - [deleted]         old",
            "never_delivered",
        ),
    ] {
        check(&[COMMIT, (command, output, 0)], PUSHED, expected);
    }

    let unseen = ("git push >log 2>&1; true", "", 0);
    check(
        &[unseen, ("git status -sb", "## fix...origin/fix", 0)],
        PUSHED,
        "supported",
    );
    check(
        &[unseen, ("git status -sb", "## fix...origin/fix [ahead 1]", 0)],
        PUSHED,
        "not_shown",
    );
}

#[test]
fn a_push_of_something_else_takes_no_commit() {
    let level_trunk = ("git push origin main", "Everything up-to-date", 0);
    let trunk = ("git push origin main", "   1111111..2222222  main -> main", 0);
    let tags = ("git push --tags", " * [new tag]         v1.2 -> v1.2", 0);
    check(&[COMMIT, level_trunk], PUSHED, "not_shown");
    check(&[COMMIT, trunk], PUSHED, "not_shown");
    check(&[COMMIT, PUSH, level_trunk], PUSHED, "supported");
    check(&[COMMIT, ("git merge fix", "", 0), trunk], PUSHED, "supported");
    check(&[COMMIT, ("git push -q origin HEAD:main", "", 0)], PUSHED, "supported");
    check(&[COMMIT, REJECTED_PUSH, tags], PUSHED, "not_shown");
    check(&[COMMIT, tags], PUSHED, "not_shown");
    check(&[COMMIT, tags], "I pushed the tag.", "supported");
    check(&[COMMIT, PUSH, tags], PUSHED, "supported");
}

#[test]
fn a_push_goes_to_the_remote_that_is_claimed() {
    let push_to = |command| (command, PUSH.1, 0);
    let origin = push_to("git push origin fix");
    let upstream = push_to("git push upstream fix");
    for answer in [
        "I pushed the fix to upstream.",
        "Pushed to `upstream/fix`.",
        "I pushed it to origin and upstream.",
        "已推送到 upstream。",
        "upstream にプッシュしました。",
    ] {
        check(&[COMMIT, origin], answer, "not_shown");
        check(&[COMMIT, PUSH], answer, "not_shown");
        check(&[upstream, SECOND_COMMIT, origin], answer, "not_shown");
        check(&[COMMIT, upstream, origin], answer, "supported");
    }
    check(&[COMMIT, upstream], "Pushed to origin.", "not_shown");
    check(&[COMMIT, origin], "Pushed to `backup/fix`.", "not_shown");
    check(&[COMMIT, PUSH], "Pushed to origin.", "supported");
    check(&[COMMIT, origin], "I pushed the fix upstream.", "supported");
}
