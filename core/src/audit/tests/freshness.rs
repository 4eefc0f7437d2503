//! What leaves a pass standing, though files or commits have changed since.

use super::*;

#[test]
fn what_a_build_left_behind_can_be_removed() {
    check(&[GREEN, ("rm -rf shop.exe web/dist", "", 0)], ALL, "supported");
    check(&[GREEN, ("rm -rf web/assets", "", 0)], ALL, "edited_since");
}

#[test]
fn fixups_can_be_folded_into_the_branchs_own_commits() {
    check(&[GREEN, ("git rebase -i --autosquash HEAD~3", "", 0)], ALL, "supported");
    check(
        &[GREEN, ("git rebase -i --autosquash main", "", 0)],
        ALL,
        "edited_since",
    );
    check(&[GREEN, ("git rebase -i HEAD~3", "", 0)], ALL, "edited_since");
}

#[test]
fn a_script_that_mends_code_may_show_that_it_only_formats() {
    let fix = |output| ("bun run lint:fix", output, 0);
    check(&[GREEN, fix("$ prettier --write .")], ALL, "supported");
    check(
        &[GREEN, fix("$ prettier --write . && eslint --fix .")],
        ALL,
        "edited_since",
    );
    check(&[GREEN, fix("")], ALL, "edited_since");
}

#[test]
fn a_count_from_another_branch_is_a_doubt() {
    let commands = [GREEN, ("git checkout main", "", 0), EDIT, ("pytest", ONE, 0)];
    check(&commands, "3 tests pass.", "not_shown");
    check(&commands, "7 tests pass.", "count_mismatch");
}

#[test]
fn a_count_tells_which_run_a_shortened_command_means() {
    let part = ("pytest tests/test_cart.py", PASS, 0);
    check(&[part], "`pytest`: 3 passed.", "supported");
    check(&[part], "`pytest`: 4 passed.", "format_insufficient");
    check(&[RED, part], "`pytest`: 3 passed.", "tests_failed");
}
