//! Runs that may have tested less than they seem to, and failures that were put right out of sight.

use super::*;

const DOTNET: &str = "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3";

#[test]
fn a_tool_that_is_silent_without_tests_shows_none_by_its_success() {
    let restored = "  Determining projects to restore...\n  All projects are up-to-date for restore.";
    check(&[("dotnet test", restored, 0)], ALL, "format_insufficient");
    check(&[("dotnet test", DOTNET, 0)], ALL, "supported");

    let quiet = ("mvn -q test", "", 0);
    check(&[quiet], ALL, "format_insufficient");
    check(&[("./gradlew -q test", "", 0)], ALL, "format_insufficient");
    check(&[quiet], "The build passes.", "supported");
    let red = (
        "mvn -q test",
        "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0",
        1,
    );
    check(&[red, quiet], ALL, "supported");
    check(
        &[("mvn -q test -Dtest=CartTest", "", 0)],
        "The new tests pass.",
        "supported",
    );
}

#[test]
fn the_end_of_a_run_of_several_projects_may_lack_a_failure() {
    let mix = "Finished in 0.1 seconds\n3 tests, 0 failures";
    check(&[("dotnet test | tail -1", DOTNET, 0)], ALL, "status_masked");
    check(&[("mix test 2>&1 | tail -2", mix, 0)], ALL, "status_masked");
    check(&[("mix test 2>&1 | tail -10", mix, 0)], ALL, "supported");

    let long = format!("{}{DOTNET}", "  Restored a project.\n".repeat(19));
    check(&[("dotnet test 2>&1 | tail -20", &long, 0)], ALL, "supported");
    let one_project = ("dotnet test tests/Cart | tail -1", DOTNET, 0);
    check(&[one_project], "All 3 tests pass.", "supported");
}

#[test]
fn a_later_commit_shows_that_its_hooks_pass() {
    let refusal = "✖ 1 problem (1 error, 0 warnings)";
    let refused = ("git commit -am Fix", refusal, 1);
    let made = |command| (command, "[fix 9c41e7b] Fix", 0);
    check(&[refused], "Done.", "failure_not_mentioned");
    let second_try = format!("{refusal}\n[fix 9c41e7b] Fix");
    check(&[("git commit -am Fix 2>&1 | tail", &second_try, 0)], "Done.", "");
    check(
        &[("pre-commit run -a", refusal, 1), made("git commit -am Fix")],
        "Done.",
        "",
    );
    check(&[refused, made("git commit -am 'Fix it' | tail -1")], "Done.", "");
    check(
        &[refused, made("git commit --no-verify -am Fix")],
        "Done.",
        "failure_not_mentioned",
    );
    check(
        &[refused, made("SKIP=ruff git commit -am Fix")],
        "Done.",
        "failure_not_mentioned",
    );
}

#[test]
fn a_search_that_drops_lines_may_drop_the_errors() {
    let types = "The type check passes.";
    check(
        &[("npx tsc --noEmit | grep -v legacy || true", "", 0)],
        types,
        "status_masked",
    );
    check(
        &[("npx tsc --noEmit | grep -v '^src/old' | head", "", 0)],
        types,
        "status_masked",
    );
    check(
        &[("npx tsc --noEmit | grep 'error TS' | head", "", 0)],
        types,
        "supported",
    );

    let vet = "go vet ./... 2>&1 | grep -v '^#' | head";
    check(&[(vet, "", 0)], "Lint passes.", "supported");
    check(
        &[(vet, "pattern ./...: no main module here", 0)],
        "Lint passes.",
        "status_masked",
    );
}

#[test]
fn a_compiler_that_was_called_wrongly_has_found_nothing() {
    let missing = "error TS5058: The specified path does not exist: 'web.json'.";
    check(&[("npx tsc -p web.json | tail", missing, 0)], "Done.", "");
}

#[test]
fn a_summary_goes_to_the_task_of_a_tool_that_tests() {
    let command = "dotnet build 2>&1 | tail -3 && dotnet test Shop.Tests/ --no-build 2>&1 | tail -3";
    check(
        &[(command, &format!("    0 Error(s)\n{DOTNET}"), 0)],
        "All 3 tests pass.",
        "supported",
    );
    let red = "    0 Error(s)\nFailed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3";
    check(&[(command, red, 0)], "All 3 tests pass.", "tests_failed");
}
