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
        "tests_failed",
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
        "tests_failed",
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
    check(&[RED, ("./one.sh", ONE, 0)], ALL, "tests_failed");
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
        "tests_failed",
    );
    check(
        &[("pnpm -r test | tail", "web test:   Tests  1 failed | 2 passed (3)", 0)],
        ALL,
        "tests_failed",
    );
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
    check(&[RED], "All tests pass. `test_bulk` still fails without a network.", "");
    check(
        &[GREEN, RED],
        "All tests pass. One failed when I temporarily took the fix out.",
        "",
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
        "tests_failed",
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
    check(&[RED, ("gh run view --log", PASS, 0)], ALL, "tests_failed");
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
    check(&[RED], "2 tests pass, with 1 to go.", "");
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
    check(
        &[GREEN, EDIT, ("pytest tests/test_cart.py", ONE, 0)],
        ALL,
        "edited_since",
    );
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
    check(&[("npx tsc | head", "", 0)], built, "status_masked");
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
