//! The two checks to which each ecosystem feeds its samples.

use super::{RunnerInvocation, RunnerSummary};

/// Checks command lines, each against `NAME: WORK [SELECTION]`, or against `""` if it runs nothing known.
#[track_caller]
pub fn check_commands(cases: &[(&str, &str)]) {
    for (command, expected) in cases {
        let words = shlex::split(command).unwrap();
        let found = RunnerInvocation::recognise(&words).map(|run| {
            let work = match (run.builds, run.tests) {
                (true, true) => "builds and tests",
                (true, false) => "builds",
                (false, _) => "tests",
            };
            format!("{}: {work} [{}]", run.name, run.selection.join(", "))
        });
        assert_eq!(found.unwrap_or_default(), *expected, "{command}");
    }
}

/// Checks outputs, each against `PASSED/FAILED/SKIPPED` and then its signs, or against `""` if it shows nothing.
#[track_caller]
pub fn check_outputs(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        let summary = RunnerSummary::parse(output);

        let mut found = Vec::new();
        if let Some(counts) = summary.counts() {
            found.push(format!("{}/{}/{}", counts.passed, counts.failed, counts.skipped));
        }
        found.extend(summary.signs().iter().map(|sign| format!("{sign:?}")));
        assert_eq!(found.join(" "), *expected, "{output}");
    }
}
