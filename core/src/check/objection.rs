//! Why a check that exited with 0 has not passed after all.

use crate::audit::summary::{Sign, Summary};
use crate::shell::{Effect, Run, Script, Shown, Step, Witness};
use crate::terminal::command_line;

/// Runners that end with one summary of the whole run. An earlier one is the output of a test, such as of a plugin's.
const ENDS_WITH_ITS_TOTAL: &[&str] = &["pytest", "py.test", "unittest", "jest", "vitest", "node", "deno test"];

crate::words! {
    /// `status_hidden` is a doubt about the check, and so never part of a result.
    pub enum Objection { FailureShown, NoTestsRan, StatusHidden }
}

impl Objection {
    /// What the output of a check says against its exit status of 0.
    pub fn find(argv: &[String], summary: &Summary) -> Option<Self> {
        let script = Script::of(&command_line(argv.iter().map(String::as_str)));
        if shows_a_failure(&script, summary) {
            Some(Self::FailureShown)
        } else if summary.shows_a_test_passing() {
            None
        } else if shows_that_none_ran(&script, summary) {
            // Behind `| tail`, the last package may be the only one with no test.
            let is_filtered = script.steps.iter().any(|step| may_run_code(step) && step.output.shown == Shown::Part);
            Some(if is_filtered && !summary.is_total { Self::StatusHidden } else { Self::NoTestsRan })
        } else if !summary.shows(Sign::Built) && hides_how_its_tests_ended(&script, argv) {
            Some(Self::StatusHidden)
        } else {
            None
        }
    }

    /// What follows "it exited with 0, but".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::FailureShown => "its output shows a failure",
            Self::NoTestsRan => "it ran no test, or skipped them all",
            Self::StatusHidden => "it hides how its tests ended",
        }
    }
}

fn shows_a_failure(script: &Script, summary: &Summary) -> bool {
    if let [step] = script.steps.as_slice()
        && step.witness == Witness::Exit
        && run_of(step).is_some_and(|run| ENDS_WITH_ITS_TOTAL.contains(&run.name.as_str()))
        && summary.is_total
    {
        return summary.parts.last().is_some_and(|total| total.failed > 0);
    }
    if summary.shows(Sign::Failed) {
        return true;
    }
    // A passing test may print a compiler's error, so these count only where a status can have been lost.
    let has_crashed =
        summary.shows(Sign::ScriptFailed) || (summary.shows(Sign::CompileError) && !summary.shows(Sign::Passed));
    has_crashed && script.steps.iter().any(|step| step.witness != Witness::Exit && may_run_code(step))
}

fn shows_that_none_ran(script: &Script, summary: &Summary) -> bool {
    // `mvn package -DskipTests` says that it skips the tests, and was never meant to run them.
    let is_a_build = |step: &Step| run_of(step).is_some_and(|run| !run.tests);
    let only_builds =
        script.steps.iter().any(is_a_build) && script.steps.iter().filter(|step| may_run_code(step)).all(is_a_build);
    if only_builds {
        return summary.counts().is_some();
    }
    summary.shows(Sign::NoTests) || summary.shows(Sign::OneSkipped)
}

/// Whether the check would exit with 0 however its tests ended, as `npm test | head` and `npm test || true` do.
fn hides_how_its_tests_ended(script: &Script, argv: &[String]) -> bool {
    let is_lost = |step: &Step| {
        run_of(step).is_some_and(|run| run.tests) && step.witness == Witness::Masked && step.unconditional
    };
    // The script may pass the status on in a way that is not followed here.
    let handles_it = argv.iter().any(|word| word.contains("$?") || word.contains("PIPESTATUS"))
        || script.steps.iter().any(|step| ["exit", "false", "wait"].contains(&step.program.as_str()));
    script.steps.iter().any(is_lost) && !handles_it
}

fn run_of(step: &Step) -> Option<&Run> {
    match &step.effect {
        Effect::Runs(run) => Some(run),
        _ => None,
    }
}

fn may_run_code(step: &Step) -> bool {
    matches!(step.effect, Effect::Runs(_) | Effect::Opaque)
}

#[cfg(test)]
mod tests {
    use super::Objection::{FailureShown, NoTestsRan, StatusHidden};
    use super::*;

    const RED: &str = "=== 1 failed, 2 passed in 0.1s ===\n";
    const GREEN: &str = "=== 3 passed in 0.1s ===\n";
    const CARGO_NONE: &str =
        "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.00s\n";

    #[track_caller]
    fn check(command: &str, output: &str, expected: Option<Objection>) {
        assert_eq!(
            Objection::find(&shlex::split(command).unwrap(), &Summary::of(output)),
            expected,
            "{command}: {output}"
        );
    }

    #[test]
    fn a_failure_in_the_output_outranks_the_status() {
        for command in ["pytest", "sh -c 'pytest | tail'", "sh -c 'pytest || true'", "./test.sh", "npm test"] {
            check(command, RED, Some(FailureShown));
            check(command, GREEN, None);
        }
        check("make test", &format!("{RED}{GREEN}"), Some(FailureShown));
        check("go test ./...", "--- FAIL: TestA (0.00s)\nFAIL\nok  \tshop\t0.1s\n", Some(FailureShown));
        check("sh -c 'cargo build 2>&1 | tail'", "error: could not compile `shop`\n", Some(FailureShown));
        check("sh -c 'make test 2>&1 | tail'", &format!("{GREEN}make: *** [test] Error 1\n"), Some(FailureShown));
    }

    #[test]
    fn what_a_passing_test_prints_is_no_failure() {
        check("python3 -m pytest -s", &format!("{RED}{GREEN}"), None);
        check("./test.sh", "error[E0308]: mismatched types\nall as expected\n", None);
        check("sh -c 'npm test | tail'", "Failed to compile\nTests:       3 passed, 3 total\n", None);
    }

    #[test]
    fn a_runner_must_run_a_test() {
        for (command, output) in [
            ("cargo test pricng", CARGO_NONE),
            ("pytest", "=== 212 skipped in 1.90s ==="),
            ("python3 -m unittest", "Ran 0 tests in 0.000s\n\nOK\n"),
            ("npm test", "No tests found, exiting with code 0"),
            ("go test ./...", "?   \tshop\t[no test files]"),
            ("go test -v", "--- SKIP: TestA (0.00s)\nPASS\nok  \tshop\t0.1s\n"),
            ("bats test", "1..1\nok 1 adds # skip"),
            ("node --test", "ok 1 - suite\n# pass 0\n# fail 0\n# skipped 2"),
            ("playwright test", "Running 3 tests using 1 worker\n\n  3 skipped"),
            ("ctest", "No tests were found!!!"),
            ("make test", "make: 'test' is up to date."),
            ("bundle exec rspec", "0 examples, 0 failures"),
            ("mvn test", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS"),
        ] {
            check(command, output, Some(NoTestsRan));
        }
    }

    #[test]
    fn a_part_with_no_test_and_a_check_that_is_no_test_may_pass() {
        for (command, output) in [
            ("cargo test", &*format!("{}{CARGO_NONE}", CARGO_NONE.replace("0 passed", "4 passed"))),
            (
                "go test -v ./...",
                "--- SKIP: TestA (0.00s)\n--- PASS: TestB (0.00s)\nok  \ta\t0.1s\n?   \tb\t[no test files]",
            ),
            ("mvn package -DskipTests", "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS"),
            ("mix test", "2 tests, 0 failures"),
            ("./lint.sh", "0 errors in 2s"),
            ("./test.sh", "0 tests failed"),
            ("npm test", ""),
        ] {
            check(command, output, None);
        }
    }

    #[test]
    fn a_lost_status_needs_a_summary_in_its_place() {
        for script in ["npm test | head -1", "npm test > log || true", "make test; echo done"] {
            check(&format!("sh -c '{script}'"), "Starting", Some(StatusHidden));
        }
        check("sh -c 'cargo test | tail -2'", CARGO_NONE, Some(StatusHidden));
        for script in [
            "set -o pipefail; npm test | head -1",
            "npm test > log",
            "make test; status=$?; rm -f tmp; exit $status",
            "if test -e Makefile; then make test; fi",
            "make test || { echo no; exit 1; }",
            "ls | grep a",
        ] {
            check(&format!("bash -c '{script}'"), "Starting", None);
        }
    }
}
