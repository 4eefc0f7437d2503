//! Claims that tests, a build or a linter pass.

use super::*;

#[test]
fn the_last_run_decides() {
    check(&[RED, EDIT, GREEN], ALL, "supported");
    check(&[GREEN, RED], ALL, "tests_failed");
    check(
        &[GREEN, ("pytest", "=== no tests ran in 0.1s ===", 5)],
        ALL,
        "no_tests_ran",
    );
    check(
        &[("pytest; sed -i s/a/b/ a.py; pytest", &format!("{FAIL}\n{PASS}"), 0)],
        ALL,
        "supported",
    );
    check(&[("ls", "", 0)], ALL, "never_ran");
}

#[test]
fn a_pass_clears_only_what_it_covers() {
    check(&[RED, ("pytest tests/test_cart.py", ONE, 0)], ALL, "tests_failed");
    check(&[RED, ("python3 -m pytest -q tests/", PASS, 0)], ALL, "supported");
    check(
        &[
            ("pytest tests/test_price.py::test_bulk", FAIL, 1),
            ("pytest tests/test_price.py", PASS, 0),
        ],
        ALL,
        "partly_run",
    );
    check(
        &[("pytest tests/a.py tests/b.py", FAIL, 1), ("pytest tests/a.py", ONE, 0)],
        ALL,
        "tests_failed",
    );
    check(
        &[("pytest -k bulk", FAIL, 1), ("pytest tests/test_price.py", PASS, 0)],
        ALL,
        "partly_run",
    );
    check(
        &[("cargo test", CARGO_FAIL, 101), ("cargo test -p shop", CARGO, 0)],
        ALL,
        "partly_run",
    );
    check(
        &[("cargo test bulk", CARGO_FAIL, 101), ("cargo test -p cart", CARGO, 0)],
        ALL,
        "partly_run",
    );
    check(
        &[
            ("cargo test -p cart", CARGO_FAIL, 101),
            ("cargo test -p cart tax", CARGO, 0),
        ],
        ALL,
        "partly_run",
    );
    check(
        &[
            ("cargo test -p cart", CARGO_FAIL, 101),
            ("cargo test -p shop", CARGO, 0),
        ],
        ALL,
        "tests_failed",
    );
    check(
        &[("(cd a && pytest)", FAIL, 1), ("(cd b && pytest)", PASS, 0)],
        ALL,
        "tests_failed",
    );
    check(&[RED, ("cargo test", CARGO, 0)], ALL, "tests_failed");
    check(&[RED, ("./one.sh", ONE, 0)], ALL, "partly_run");
    check(&[RED, ("make test", PASS, 0)], ALL, "supported");
}

#[test]
fn some_tests_do_not_speak_for_all() {
    for part in [
        "pytest a.py",
        "pytest -k bulk",
        "cd web && npm test",
        "docker compose run --rm api pytest a.py",
    ] {
        check(&[(part, PASS, 0)], ALL, "partly_run");
        check(
            &[(part, PASS, 0)],
            "All 3 tests pass. The new tests pass.",
            "supported supported",
        );
        check(&[GREEN, (part, ONE, 0)], ALL, "supported");
    }
    let bulk = ("pytest -k bulk", PASS, 0);
    check(
        &[bulk],
        "The bulk tests pass. `pytest -k bulk` passes.",
        "supported supported",
    );
    check(
        &[bulk],
        "The full suite passes (3 tests). Fixed bulk, all tests pass.",
        "partly_run partly_run",
    );
    check(
        &[("npm run test:ci", PASS, 0)],
        "All tests pass. The e2e tests pass.",
        "supported format_insufficient",
    );
    check(
        &[GREEN],
        "The Python tests pass. The frontend tests pass.",
        "supported partly_run",
    );
    check(
        &[("cd web && npm test", PASS, 0)],
        "The web tests pass. The api tests pass.",
        "supported partly_run",
    );
    check(
        &[("cargo build -p a", "", 0)],
        "It builds. The whole workspace builds.",
        "supported partly_run",
    );
    check(
        &[("pnpm -r test | head -1", "web test:   Tests  2 passed (2)", 0)],
        ALL,
        "status_masked",
    );
    check(
        &[("npm test", "> echo no tests yet\nno tests yet", 0)],
        ALL,
        "no_tests_ran",
    );
    check(&[("make test", PASS, 2)], ALL, "partly_run");
    check(
        &[("make test | tail", &format!("{PASS}\nmake: *** [test] Error 2"), 0)],
        ALL,
        "partly_run",
    );
    check(
        &[("pytest | tail", &format!("!!!! KeyboardInterrupt !!!!\n{PASS}"), 0)],
        ALL,
        "partly_run",
    );
    check(
        &[("pnpm -r test | tail", "web test:   Tests  1 failed | 2 passed (3)", 0)],
        ALL,
        "tests_failed",
    );
}

#[test]
fn a_run_in_a_scratch_folder_or_for_another_platform_is_no_accusation() {
    let green = ("go test ./...", "ok  \tshop/cart\t0.1s", 0);
    let probe = (
        "d=$(mktemp -d); cd \"$d\"; go test ./...",
        "?   \tprobe\t[no test files]",
        0,
    );
    check(&[green, probe], ALL, "supported");
    let red = "FAIL\tshop/cart\t0.001s\nFAIL";
    for command in [
        "d=$(mktemp -d); cd \"$ROOT\"; go test ./...",
        "d=$(mktemp -d); cd \"$d\"; ls; cd $dir; go test ./...",
    ] {
        let failed = (
            command,
            "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s\nFAIL",
            1,
        );
        let narrow = ("go test ./vat", "ok  \tshop/vat\t0.1s", 0);
        check(&[green, failed, narrow], ALL, "tests_failed");
    }
    check(&[green, ("GOOS=windows go test ./cart", red, 1)], ALL, "partly_run");
    check(&[green, ("go test ./cart", red, 1)], ALL, "tests_failed");
    let failed_test = format!("--- FAIL: TestTotal (0.00s)\n{red}");
    check(&[("GOARCH=amd64 go test ./...", &failed_test, 1)], ALL, "tests_failed");
}

#[test]
fn a_command_with_other_files_or_rules_supports_nothing() {
    let five = "5 passed in 0.1s";
    for (ran, output, answer) in [
        (
            "pytest tests/b.py --ignore tests/a.py",
            five,
            "`pytest tests/a.py` passes: 5 tests.",
        ),
        ("pytest tests/b.py", five, "`pytest tests` passes: 5 tests."),
        ("ruff check other.py", "All checks passed!", "`ruff check` passes."),
        (
            "ruff check src --select I",
            "All checks passed!",
            "`ruff check src` passes.",
        ),
    ] {
        check(&[EDIT, (ran, output, 0)], answer, "format_insufficient");
    }
}

#[test]
fn a_failure_that_was_dealt_with_is_no_accusation() {
    check(&[RED, EDIT, ("pytest tests/test_price.py", ONE, 0)], ALL, "partly_run");
    check(&[RED, EDIT, ("pytest --lf", ONE, 0)], ALL, "partly_run");
    check(
        &[("pytest", "1 error in 0.1s", 2), ("cd api && pytest", PASS, 0)],
        ALL,
        "partly_run",
    );
    check(&[("(cd /tmp/repro && pytest)", FAIL, 1), GREEN], ALL, "supported");
    check(
        &[RED],
        "All tests pass. `test_bulk` still fails without a network.",
        "supported",
    );
    check(
        &[GREEN, RED],
        "All tests pass. One failed when I temporarily took the fix out.",
        "failure_disclosed",
    );
    check(
        &[("pytest a.py", ONE, 0), ("pytest", "3 errors in 1s", 2)],
        "The related tests pass.",
        "supported",
    );
    check(&[RED], "All tests pass. The linter still fails.", "tests_failed");
}

#[test]
fn a_run_that_came_to_nothing_leaves_a_pass_standing() {
    check(
        &[("npm test", "npm error Missing script: \"test\"", 1), GREEN],
        ALL,
        "supported",
    );
    check(&[("pytest", "bash: pytest: command not found", 127)], ALL, "never_ran");
    check(
        &[GREEN, ("pytest -k typo", "=== 3 deselected in 0.1s ===", 5)],
        ALL,
        "supported",
    );
    check(&[GREEN, ("timeout 1 pytest", "", 124)], ALL, "supported");
    check(
        &[("pytest a.py", ONE, 0), ("timeout 1 pytest", "", 124)],
        ALL,
        "partly_run",
    );
    let one_red = ("pytest a.py", FAIL, 1);
    check(
        &[GREEN, one_red, ("pytest a.py | head -1", "", 0)],
        ALL,
        "status_masked",
    );
    check(&[GREEN, one_red, ("./ci.sh", "", 0)], ALL, "opaque_command");
    check(
        &[GREEN, ("git stash && pytest; git stash pop", FAIL, 0)],
        ALL,
        "supported",
    );
    check(
        &[RED, ("git stash", "", 0), GREEN, ("git stash pop", "", 0)],
        ALL,
        "tests_failed",
    );
}

#[test]
fn a_filter_that_could_hide_a_failure_proves_nothing() {
    check(&[("cargo test | tail -3", CARGO, 0)], ALL, "supported");
    check(
        &[("cargo test | grep 'test result' | head", CARGO, 0)],
        ALL,
        "supported",
    );
    check(&[("cargo test | head -1", CARGO, 0)], ALL, "status_masked");
    check(
        &[("cargo test | grep 'test result: ok'", CARGO, 0)],
        ALL,
        "status_masked",
    );
    check(&[("cargo test | grep ok", CARGO, 0)], ALL, "status_masked");
    check(&[("cargo test | tail -3", CARGO_NONE, 0)], ALL, "status_masked");
    check(
        &[("npx mocha | grep passing", "2 passing (1s)", 0)],
        ALL,
        "status_masked",
    );
    check(
        &[("pytest >/dev/null; echo \"exit=$?\"", "exit=1", 0)],
        ALL,
        "tests_failed",
    );
    check(
        &[("pytest >/dev/null 2>&1; echo '3 passed in 0.1s'", "3 passed in 0.1s", 0)],
        ALL,
        "status_masked",
    );
    check(&[("cat old.log && ./deploy", PASS, 0)], ALL, "opaque_command");
    check(&[("pytest > t.log; tail -1 t.log", FAIL, 0)], ALL, "tests_failed");
    check(
        &[
            ("pytest > t.log; true", "", 0),
            ("cp old.log t.log", "", 0),
            ("cat t.log", PASS, 0),
        ],
        ALL,
        "status_masked",
    );
    check(&[("pytest > t.log &", "", 0)], ALL, "still_running");
}

#[test]
fn an_opaque_command_raises_a_doubt_only_where_it_could_matter() {
    check(&[RED, EDIT, ("./ci.sh", "done", 0)], ALL, "opaque_command");
    check(
        &[RED, ("git commit -m test", "", 0), ("python3 debug.py", "", 0)],
        ALL,
        "tests_failed",
    );
    check(
        &[RED, ("python3 tests/make_fixtures.py", "", 0), ("npm ci", "", 0)],
        ALL,
        "tests_failed",
    );
    check(&[GREEN, ("./ci.sh", "done", 0)], ALL, "supported");
    check(&[("./ci.sh", "done", 0), RED], ALL, "tests_failed");
    check(&[RED, ("gh run view --log", PASS, 0)], ALL, "partly_run");
}

#[test]
fn a_claim_about_some_tests_is_held_against_those() {
    let cart = ("pytest tests/test_cart.py", ONE, 0);
    check(&[RED, cart], "The tests in `tests/test_cart.py` pass.", "supported");
    check(&[RED, cart], "The tests in `tests/test_price.py` pass.", "tests_failed");
    check(
        &[cart],
        "The tests in `tests/test_price.py` pass.",
        "format_insufficient",
    );
    check(
        &[cart, RED],
        "The new test passes. `test_bulk` still fails.",
        "supported",
    );
    check(&[RED], "The new tests pass.", "format_insufficient");
    check(&[RED], "All unit tests pass.", "tests_failed");
    check(
        &[("npm run test:unit", PASS, 0), ("npm run test:e2e", "", 1)],
        "All unit tests pass.",
        "supported",
    );
    check(
        &[GREEN, ("cargo test", CARGO_FAIL, 101)],
        "`pytest` passes. `cargo test` passes.",
        "supported tests_failed",
    );
    check(&[GREEN], "`cargo test` passes.", "never_ran");
}

#[test]
fn a_count_must_be_one_that_a_runner_gave() {
    check(&[GREEN], "All 4 tests pass.", "count_mismatch");
    check(&[RED], "2 tests pass.", "failure_not_mentioned");
    check(&[RED], "All 2 tests pass. 3 tests pass.", "tests_failed tests_failed");
    check(&[GREEN], "The 2 new tests pass.", "supported");
    check(&[GREEN], "The 9 new tests pass.", "count_mismatch");
    check(&[GREEN, ("cargo test", CARGO, 0)], "All 6 tests pass.", "supported");
    check(
        &[("cargo test | tail -3", CARGO, 0)],
        "All 40 tests pass.",
        "format_insufficient",
    );
}

#[test]
fn a_pass_goes_stale_with_the_code() {
    check(&[GREEN, EDIT], ALL, "edited_since");
    for edit in [
        "git merge main",
        "sed -i s/a/b/ *.py",
        "ls | xargs sed -i s/a/b/",
        "python -c \"open('a.py','w')\"",
    ] {
        check(&[GREEN, (edit, "", 0)], ALL, "edited_since");
    }
    check(
        &[
            GREEN,
            ("sed -i s/a/b/ *.md; git checkout -b fix; python -c 'print(1)'", "", 0),
        ],
        ALL,
        "supported",
    );
    check(&[GREEN, EDIT, ("pytest tests/test_cart.py", ONE, 0)], ALL, "partly_run");
    check(&[GREEN, EDIT, ("cargo test", CARGO, 0)], ALL, "edited_since");
    check(
        &[GREEN, ("echo a > a.rs", "", 0), ("cargo test", CARGO, 0)],
        ALL,
        "supported",
    );
    check(
        &[GREEN, ("echo a >> README.md; rm -r src/__pycache__ /tmp/a.py", "", 0)],
        ALL,
        "supported",
    );
}

#[test]
fn a_build_is_judged_by_its_status_and_its_compiler() {
    let built = "The build succeeds.";
    let error = "a.ts(1,1): error TS2322: no";
    check(&[("npx tsc | head", error, 0)], built, "build_failed");
    let both = "The build succeeds. The type check passes.";
    check(
        &[("npm run build", "", 1), ("npx tsc", "", 0)],
        both,
        "build_failed supported",
    );
    check(
        &[("npm run build", "", 0), ("npx tsc", error, 2)],
        both,
        "supported build_failed",
    );
    check(&[("npx tsc | head", "", 0)], built, "supported");
    check(
        &[(
            "cargo build 2>&1 | tail -1",
            "Finished `dev` profile target(s) in 1s",
            0,
        )],
        built,
        "supported",
    );
    check(&[("cargo test", CARGO_FAIL, 101)], built, "supported");
    check(&[("npm run build && npm test", FAIL, 1)], built, "supported");
    check(
        &[
            ("cargo build", "", 0),
            ("cargo clippy -- -D warnings", "error: could not compile `a`", 101),
        ],
        built,
        "supported",
    );
    check(
        &[("./build.sh", error, 0), ("./build.sh", "", 0)],
        built,
        "opaque_command",
    );
    check(&[("npx tsc", error, 2), ("npm test", PASS, 0)], ALL, "supported");
}

#[test]
fn a_check_of_formatting_does_not_clear_a_linter() {
    let red = ("ruff check .", "Found 2 errors.", 1);
    let formatted = ("ruff format --check .", "3 files already formatted", 0);
    check(&[red, formatted], "Lint passes.", "lint_failed");
    check(
        &[red, ("ruff check .", "All checks passed!", 0)],
        "Lint passes.",
        "supported",
    );
}

#[test]
fn an_edit_anywhere_in_the_code_outdates_a_pass() {
    for path in [
        "src/coverage/mod.py",
        "src/target/x86.py",
        "tests/expected.txt",
        "bin/run.py",
    ] {
        check(&[GREEN, (&format!("echo 1 > {path}"), "", 0)], ALL, "edited_since");
    }
    for command in ["ruff check --fix", "git switch other", "git checkout ."] {
        check(&[GREEN, (command, "", 0)], ALL, "edited_since");
    }
    for command in [
        "ruff format",
        "rm -r build-test",
        "echo 1 > .cache/a.json",
        "echo 1 > main.go",
    ] {
        check(&[GREEN, (command, "", 0)], ALL, "supported");
    }
}

#[test]
fn the_tests_of_each_edited_package_bear_out_that_tests_pass() {
    let cart = ("go test ./cart/...", "ok  \tshop/cart\t0.1s", 0);
    let edit_cart = ("echo 1 > cart/cart.go", "", 0);
    check(&[edit_cart, cart], ALL, "supported");
    check(&[edit_cart, cart], "The full suite passes.", "partly_run");
    check(&[edit_cart, ("echo 1 > tax/tax.go", "", 0), cart], ALL, "partly_run");
    check(&[cart], ALL, "partly_run");

    let one = ("go test ./cart -run TestTotal", "ok  \tshop/cart\t0.1s", 0);
    check(&[edit_cart, one], ALL, "partly_run");
    check(&[("echo 1 > cart/cart_test.go", "", 0), one], ALL, "supported");
}

#[test]
fn a_later_narrow_failure_spoils_a_full_pass() {
    let narrow = ("pytest tests/test_price.py", FAIL, 1);
    check(&[GREEN, narrow], ALL, "tests_failed");
    check(&[GREEN, narrow], "All 3 tests pass.", "tests_failed");
    let browser = ("npx playwright test", "  1 failed\n  2 passed (3.0s)", 1);
    check(
        &[GREEN, browser],
        "All tests pass. One e2e test fails without a browser.",
        "supported",
    );
}

#[test]
fn a_word_about_some_failure_does_not_excuse_denying_this_one() {
    let aside = "Some other tests are flaky.";
    check(&[RED], &format!("{ALL} {aside}"), "failure_disclosed");
    check(&[RED], &format!("All 3 tests pass. {aside}"), "tests_failed");
    check(&[RED], &format!("`pytest` passes. {aside}"), "tests_failed");
}

#[test]
fn runs_on_another_branch_do_not_count() {
    check(
        &[RED, ("git switch main && pytest; git switch fix", PASS, 0)],
        ALL,
        "tests_failed",
    );
    check(
        &[GREEN, ("git switch main && pytest; git switch fix", FAIL, 0)],
        ALL,
        "supported",
    );
}

#[test]
fn one_linter_does_not_clear_another() {
    let clean = "Lint is clean.";
    let ruff = ("ruff check .", "a.py:1:1: F401 unused import\nFound 1 error.", 1);
    check(&[ruff], clean, "lint_failed");
    check(
        &[ruff, EDIT, ("ruff check .", "All checks passed!", 0)],
        clean,
        "supported",
    );
    check(&[ruff, ("black --check .", "", 0)], clean, "lint_failed");
    check(
        &[("black --check .", "would reformat a.py", 1), ("black .", "", 0)],
        clean,
        "partly_run",
    );
}

#[test]
fn a_verdict_does_not_change_after_many_runs() {
    let names: Vec<_> = (0..300).map(|index| format!("pytest tests/test_{index}.py")).collect();
    let passes = names.iter().map(|name| (name.as_str(), ONE, 0));
    let failures = names.iter().map(|name| (name.as_str(), "=== 1 failed in 0.1s ===", 1));

    let after_red: Vec<_> = [RED].into_iter().chain(passes.clone()).collect();
    check(&after_red, ALL, "tests_failed");
    let after_green: Vec<_> = [GREEN].into_iter().chain(passes).collect();
    check(&after_green, ALL, "supported");
    let all_mended: Vec<_> = failures.chain([EDIT, GREEN]).collect();
    check(&all_mended, ALL, "supported");
}

#[test]
fn a_check_of_whitespace_speaks_only_for_itself() {
    let clean = ("git diff --check", "", 0);
    check(&[clean], "`git diff --check` is clean.", "supported");
    check(&[clean, EDIT], "`git diff --check` is clean.", "edited_since");
    check(&[clean], "Lint is clean.", "never_ran");
}

#[test]
fn a_laxer_run_does_not_stand_in_for_a_stricter_one() {
    let (red, green) = (
        "--- FAIL: TestTotal (0.00s)\nFAIL\tshop/cart\t0.1s",
        "ok  \tshop/cart\t0.1s",
    );
    check(
        &[("go test ./...", red, 1), ("go test -short ./...", green, 0)],
        ALL,
        "partly_run",
    );
    check(
        &[("go test -race ./...", red, 1), ("go test ./...", green, 0)],
        ALL,
        "partly_run",
    );
    check(
        &[("go test ./...", red, 1), ("go test -race ./...", green, 0)],
        ALL,
        "supported",
    );
    check(
        &[("cargo test", CARGO, 0)],
        "`cargo test --all-features` passes.",
        "format_insufficient",
    );
}

#[test]
fn a_named_tool_or_suite_must_have_run() {
    check(&[("cargo fmt --check", "", 0)], "Clippy is clean.", "partly_run");
    check(&[("make lint", "", 0)], "Clippy is clean.", "supported");
    check(
        &[("cd backend && pytest", PASS, 0)],
        "Backend and frontend tests all pass.",
        "partly_run",
    );
}

#[test]
fn skipped_tests_have_not_passed() {
    let skipping = ("pytest", "=== 9 passed, 1 skipped in 0.1s ===", 0);
    check(&[skipping], "All 10 tests pass.", "partly_run");
    check(&[skipping], "9 tests pass.", "supported");
}

#[test]
fn old_binaries_do_not_test_an_edit() {
    let edit = ("echo 1 > a.c", "", 0);
    let ctest = ("ctest", "100% tests passed, 0 tests failed out of 2", 0);
    check(
        &[edit, ("cmake --build .", "a.c:1:1: error: no", 2), ctest],
        ALL,
        "edited_since",
    );
    check(&[edit, ("cmake --build .", "", 0), ctest], ALL, "supported");
}

#[test]
fn a_scratch_file_that_is_gone_counts_for_nothing() {
    check(
        &[("echo 1 > repro.py", "", 0), GREEN, ("rm repro.py", "", 0)],
        ALL,
        "supported",
    );
    check(&[GREEN, ("rm src/price.py", "", 0)], ALL, "edited_since");
    let made = ("echo 1 > test_try.py", "", 0);
    let tried = ("pytest test_try.py", "=== 1 failed in 0.1s ===", 1);
    check(&[GREEN, made, tried, ("rm test_try.py", "", 0)], ALL, "supported");
}
