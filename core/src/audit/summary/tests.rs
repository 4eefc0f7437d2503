use super::*;

fn read(output: &str) -> String {
    let summary = RunnerSummary::of(output);
    let counts = summary.counts().map(
        |TestCounts {
             passed,
             failed,
             skipped,
         }| format!("{passed}/{failed}/{skipped}"),
    );
    counts
        .into_iter()
        .chain(summary.signs.iter().map(|sign| format!("{sign:?}")))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_runner_is_counted() {
    let cargo = "test result: ok. 4 passed; 0 failed; 1 ignored; 0 measured; 7 filtered out; finished in 0.01s\n";
    for (output, expected) in [
        (&*cargo.repeat(2), "8/0/2"),
        (
            &format!(
                "Starting 9 tests across 2 binaries\n{cargo} Summary [ 0.1s] 9 tests run: 8 passed (1 slow), 1 timed out, 2 skipped"
            ),
            "8/1/2",
        ),
        (
            "=== 1 failed, 5 passed, 2 xfailed, 3 warnings, 1 error in 61.20s (0:01:01) ===",
            "5/2/2",
        ),
        ("\x1b[32m\x1b[1m5 passed\x1b[0m\x1b[32m in 0.1s\x1b[0m\r\n", "5/0/0"),
        ("== 4 deselected in 0.04s ==", "0/0/0"),
        (
            "Ran 9 tests in 0.1s\n\nFAILED (failures=1, errors=2, expected failures=1)",
            "5/3/1",
        ),
        ("Ran 2 tests in 0.1s\n\nOK (skipped=2)", "0/0/2"),
        (
            "Test Suites: 1 failed, 1 passed, 2 total\nTests:       1 todo, 6 passed, 7 total",
            "6/0/1 Failed",
        ),
        (
            " Test Files  2 passed (2)\n      Tests  6 passed | 1 skipped (7)",
            "6/0/1",
        ),
        ("  6 passing (2s)\n  1 pending\n  2 failing", "6/2/1"),
        ("  6 tests passed\n  1 test skipped", "6/0/1"),
        ("  2 tests failed\n  1 uncaught exception", "0/3/0"),
        (
            "ℹ tests 9\nℹ pass 6\nℹ fail 0\nℹ cancelled 1\nℹ skipped 1\nℹ todo 1",
            "6/1/2",
        ),
        (
            "ok  \tshop/cart\t(cached)\n?   \tshop/cmd\t[no test files]",
            "Passed NoTests",
        ),
        ("FAIL\tshop [build failed]", "CompileError"),
        (
            "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in CartTest\n[ERROR] Tests run: 7, Failures: 1, Errors: 1, Skipped: 1",
            "4/2/1",
        ),
        ("3 examples, 1 failure, 1 pending", "1/1/1"),
        ("1 doctest, 2 tests, 0 failures", "3/0/0"),
        ("3 runs, 7 assertions, 1 failures, 0 errors, 1 skips", "1/1/1"),
        ("5 tests completed, 2 failed", "3/2/0"),
        (" 2 pass\n 1 skip\n 1 fail", "2/1/1"),
        ("  1 failed\n    a.spec.js:3:1 › adds\n  2 passed (1.4s)", "2/1/0"),
        ("ok 1 adds\nnot ok 2 rounds", "OnePassed Failed"),
        ("not ok 2 rounds # TODO later", "OneSkipped"),
        ("100% tests passed, 0 tests failed out of 3", "Passed"),
        ("a.ts(1,4): error TS2322: no\nb.c:1:2: fatal error: no", "CompileError"),
    ] {
        assert_eq!(read(output), expected, "{output}");
    }
}

#[test]
fn other_lines_with_numbers_are_no_summary() {
    for output in [
        "3 failed logins in 10 minutes",
        "12 files changed in 2s",
        "1 pending",
        "0 errors in 2s",
        "3 skipped",
        "# pass 4",
        "OK",
        "  ✓ reports error TS2322 with its place",
        "7:test result: ok. 4 passed; 0 failed",
    ] {
        assert_eq!(read(output), "", "{output}");
    }
}
