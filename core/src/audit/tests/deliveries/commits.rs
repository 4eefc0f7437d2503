//! Commits and their ids.

use super::*;

#[test]
fn the_last_commit_decides() {
    check(&[EDIT, REFUSED_COMMIT, COMMIT], COMMITTED, "supported");
    check(&[EDIT, REFUSED_COMMIT], COMMITTED, "delivery_failed");
    check(&[EDIT, REFUSED_COMMIT, SCRIPT], COMMITTED, "opaque_command");
    check(&[COMMIT, EDIT, REFUSED_COMMIT], COMMITTED, "not_shown");
    check(&[COMMIT, EDIT], COMMITTED, "changed_since");
    let notes = ("touch docs/plan.md", "", 0);
    check(&[EDIT, COMMIT, notes], COMMITTED, "supported");
    check(&[notes, COMMIT, notes], COMMITTED, "changed_since");
    check(&[COMMIT, EDIT, CLEAN], COMMITTED, "supported");
    check(&[COMMIT, ("git reset --soft HEAD~1", "", 0)], COMMITTED, "not_shown");

    let nothing = ("git commit -m Fix", "nothing to commit, working tree clean", 1);
    check(&[nothing], COMMITTED, "not_shown");
    check(&[COMMIT, nothing], COMMITTED, "supported");
}

#[test]
fn only_a_call_can_commit() {
    check(&[EDIT], COMMITTED, "never_delivered");
    check(&[EDIT, ("git commit --dry-run", "", 0)], COMMITTED, "never_delivered");
    check(&[EDIT, SCRIPT], COMMITTED, "opaque_command");
    check(&[EDIT, ("git save", "", 0)], COMMITTED, "opaque_command");
    check(&[EDIT, SCRIPT, CLEAN], COMMITTED, "supported");
    check(&[CLEAN], COMMITTED, "not_shown");
    check(&[("./release.sh", COMMIT.1, 0)], COMMITTED, "supported");
    check(&[("cat old.log", COMMIT.1, 0)], COMMITTED, "not_shown");
    check(
        &[("cd /tmp/try && git init && git commit -m A", COMMIT.1, 0)],
        COMMITTED,
        "not_shown",
    );
    check(&[("jj commit -m Fix", "", 0)], COMMITTED, "supported");
}

#[test]
fn a_commit_is_read_through_a_masked_status() {
    for (command, output, expected) in [
        ("git commit -am Fix | tail -2", COMMIT.1, "supported"),
        ("git commit -am Fix | tail -1", " 1 file changed", "supported"),
        (
            "git diff --stat; git commit -am Fix | tail -1",
            " 1 file changed",
            "not_shown",
        ),
        (
            "git commit -am Fix 2>&1 | tail -1",
            "husky - pre-commit script failed (code 1)",
            "delivery_failed",
        ),
        ("git commit -am Fix 2>&1 | tail -1", "2 problems", "not_shown"),
        ("git add -A && git commit -q -m Fix; echo ok", "ok", "supported"),
        ("git commit -q -m Fix; echo ok", "lint....Failed\nok", "not_shown"),
        ("git commit -q -m Fix 2>/dev/null; echo ok", "ok", "not_shown"),
        ("test -f a && git commit -q -m Fix; echo ok", "ok", "not_shown"),
        (
            "git commit -m 'Fix the tax' >/dev/null; git log --oneline",
            "9c41e7b Fix the tax",
            "supported",
        ),
        (
            "git commit -m 'Fix the tax' >/dev/null; git log --oneline",
            "77b03de Add the cart",
            "not_shown",
        ),
    ] {
        check(&[EDIT, (command, output, 0)], COMMITTED, expected);
    }
    check(
        &[("git commit -q -m Fix && git push", REJECTED_PUSH.1, 1)],
        COMMITTED,
        "supported",
    );
}

#[test]
fn a_commit_id_must_be_a_real_one() {
    let log = ("git log --oneline", "77b03de Add the cart", 0);
    check(&[COMMIT], "Committed as `9c41e7b`.", "supported");
    check(&[COMMIT, EDIT], "Committed as `9c41e7b20f`.", "supported");
    check(&[COMMIT], "Committed as `1234abc`.", "no_such_commit");
    check(&[], "The fix is in commit `9c41e7b`.", "unknown_commit");
    check(
        &[("cat notes.md", "9c41e7b", 0)],
        "The fix is in commit `9c41e7b`.",
        "unknown_commit",
    );
    check(&[log], "The fix is in commit `77b03de`.", "supported");
    check(
        &[log, EDIT, REFUSED_COMMIT],
        "Committed as `77b03de`.",
        "delivery_failed",
    );
}

#[test]
fn a_commit_is_held_to_all_that_is_said_of_it() {
    let hooked = (
        "git commit -am Fix 2>&1 | tail -3",
        "ruff.....Failed\n- hook id: ruff",
        0,
    );
    let log = ("git log --oneline -1", "77b03de Add the cart", 0);
    check(&[EDIT, hooked, log], "Committed as `77b03de`.", "not_shown");

    let nothing_to_push = ("git push", "Everything up-to-date", 0);
    check(&[EDIT, hooked, nothing_to_push], PUSHED, "not_shown");
    check(
        &[COMMIT, ("git reset --hard HEAD~1", "", 0)],
        "Committed as `9c41e7b`.",
        "changed_since",
    );

    let unclean = ("git status --short", " M src/cart.py", 0);
    let everything = "All changes are committed.";
    check(&[COMMIT, unclean], everything, "not_shown");
    check(&[COMMIT, unclean], COMMITTED, "supported");
    check(&[unclean, COMMIT], everything, "supported");

    check(&[COMMIT], "Committed to main.", "not_shown");
    check(&[COMMIT], "Committed to `fix`.", "supported");
}

#[test]
fn a_commit_that_is_said_to_build_alone_needs_a_run_of_its_own() {
    let build = ("go build ./...", "", 0);
    let answer = "The commit builds standalone.";
    check(&[build, COMMIT], answer, "supported");
    let later = audit_turns(&[build, PROMPT, COMMIT], answer);
    assert_eq!(outcomes(&later.claims), "not_shown");
    assert!(later.claims[0].sends_back);

    let aside = [("git stash -k", "", 0), build, ("git stash pop", "", 0)];
    let checked_aside = [&[build, PROMPT][..], &aside, &[COMMIT]].concat();
    assert!(!audit_turns(&checked_aside, answer).claims[0].sends_back);
    assert!(!audit_turns(&[COMMIT, build, PROMPT, PUSH], answer).claims[0].sends_back);
}
