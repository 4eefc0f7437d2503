//! Zig.

use crate::languages::ZIG;
use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions};
use crate::runners::output::{
    CountRole, LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts,
};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Zig",
    languages: &[&ZIG],
    runners: &[Runner {
        programs: &["zig"],
        tasks: &[
            CheckKinds::BUILD_AND_TESTS
                .named(&["build test"])
                .printing_only_errors(),
            CheckKinds::BUILD_AND_TESTS
                .named(&["build test*"])
                .printing_only_errors()
                .naming_a_part(),
            CheckKinds::BUILD_AND_TESTS.named(&["test"]),
            CheckKinds::NONE.named(&["build run*"]),
            CheckKinds::BUILD.named(&["build", "build-*"]).printing_only_errors(),
            CheckKinds::LINT
                .named(&["fmt"])
                .only_with(&["--check"])
                .printing_only_errors(),
        ],
        options: RunnerOptions {
            names: &["--test-filter", "-Dtest-filter"],
            valued: &[
                "-O",
                "-D",
                "-p",
                "-target",
                "--summary",
                "--prefix",
                "--cache-dir",
                "--global-cache-dir",
            ],
            ..RunnerOptions::NONE
        },
        ..Runner::WITH_TASKS
    }],
    output: OutputRules {
        signs: &[
            Sign::Failed.line("error: the following test command *").by("zig"),
            Sign::ScriptFailed
                .line("error: the following build command failed *")
                .by("zig"),
            Sign::OneFailed.line("{n}/{n} {name}...FAIL*"),
        ],
        counts: &[CountRole::Total.line("All {passed} tests passed.")],
        readers: &[ReaderRow::new::<BuildSummaryReader>(&[
            "Build Summary: {n}/{n} steps succeeded*",
        ])],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// Reads `Build Summary: 3/5 steps succeeded (1 failed); 1/2 tests passed (1 failed)`.
#[derive(Default)]
struct BuildSummaryReader;

impl LineReader for BuildSummaryReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let text = line.after("Build Summary: ").unwrap_or_default();
        let Some((succeeded, steps)) = leading_fraction(text) else {
            return;
        };
        summary.add_tool("zig");
        summary.add_sign(if succeeded == steps {
            Sign::Built
        } else {
            Sign::ScriptFailed
        });

        let tests = text.split("; ").find(|item| item.contains(" tests passed"));
        if let Some((passed, total)) = tests.and_then(leading_fraction) {
            let before_skipped = text
                .split_once(" tests passed")
                .and_then(|(_, rest)| rest.split_once(" skipped"));
            let skipped = before_skipped
                .and_then(|(start, _)| start.rsplit([' ', '(']).next()?.parse().ok())
                .unwrap_or(0);
            summary.add_total(TestCounts {
                passed,
                failed: total.saturating_sub(passed).saturating_sub(skipped),
                skipped,
            });
        }
    }
}

fn leading_fraction(text: &str) -> Option<(u64, u64)> {
    let (part, whole) = text.split(' ').next()?.split_once('/')?;
    Some((part.parse().ok()?, whole.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            ("zig build test --summary all", "zig build test: Tests+Build []"),
            (
                "zig test a.zig --test-filter adds",
                "zig test: Tests+Build [a.zig, name:adds]",
            ),
            ("zig build -Doptimize=ReleaseSafe", "zig build: Build []"),
            ("zig build run", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            ("All 3 tests passed.", "3/0/0"),
            ("1 passed; 1 skipped; 1 failed.", "1/1/1"),
            ("Build Summary: 3/3 steps succeeded; 5/5 tests passed", "5/0/0 Built"),
            (
                "Build Summary: 4/6 steps succeeded (1 failed); 5/9 tests passed (3 skipped, 1 failed)",
                "5/1/3 ScriptFailed",
            ),
        ]);
    }
}
