//! Linters that run through hooks, and formatters beside linters.

use super::*;

const LINT: &str = "Lint passes.";

#[test]
fn a_hook_that_guards_a_branch_or_mends_files_accuses_nobody() {
    for (hook, expected) in [
        ("don't commit to branch", "partly_run"),
        ("ruff format", "partly_run"),
        ("flake8", "lint_failed"),
    ] {
        let output = format!("yamllint.....Passed\n{hook}.....Failed\n- hook id: it\n- exit code: 1");
        check(&[("prek run -a", &output, 1)], LINT, expected);
    }
}

#[test]
fn a_search_for_hooks_that_did_not_pass_settles_it_by_finding_none() {
    let search = "pre-commit run -a 2>&1 | grep -vE 'Passed|Skipped' | tail";
    check(&[(search, "", 0)], LINT, "supported");
    check(&[(search, "mypy.....Failed\n- exit code: 1", 0)], LINT, "lint_failed");
}

#[test]
fn a_hidden_result_is_not_sent_back_once_a_commit_has_passed_the_hooks() {
    let failed = (
        "prek run -a",
        "flake8.....Failed\n- exit code: 1\na.py:1:1: F401 'os' imported but unused",
        1,
    );
    let counted = ("prek run -a | grep -c Failed; true", "0", 0);
    let commit = ("git commit -am Fix", "[fix 9c41e7b] Fix", 0);
    assert!(audit(&events(&[failed, counted], LINT)).claims[0].sends_back);
    assert!(!audit(&events(&[failed, counted, commit], LINT)).claims[0].sends_back);
}

#[test]
fn a_check_of_formatting_does_not_freshen_a_linter() {
    let commands = [
        ("cargo clippy", "", 0),
        ("echo 1 > src/lib.rs", "", 0),
        ("cargo fmt --check", "", 0),
    ];
    check(&commands, LINT, "edited_since");
    check(&commands, "Formatting passes.", "supported");
}

#[test]
fn a_linter_may_be_named_without_its_files() {
    let some = ("go vet ./cart/...", "", 0);
    check(&[some], "`go vet` is clean.", "supported");
    check(&[some], "`go vet ./...` is clean.", "format_insufficient");
    let red = ("go vet ./tax/...", "tax/a.go:3:1: unreachable code", 1);
    check(&[red, some], "`go vet` is clean.", "lint_failed");
}
