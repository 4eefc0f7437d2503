//! Java and Kotlin: Maven, Gradle and `javac`.

use super::common::USUAL_COMPILER_OPTIONS;
use crate::languages::{JAVA, KOTLIN};
use crate::runners::CheckKinds;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, RunnerOptions, TaskWords};
use crate::runners::output::{LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestCounts};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "JVM",
    languages: &[&JAVA, &KOTLIN],
    runners: &[
        Runner {
            programs: &["mvn"],
            ..BUILD_TOOL
        },
        Runner {
            programs: &["gradle"],
            ends_with_build_result: true,
            ..BUILD_TOOL
        },
        Runner {
            programs: &["javac"],
            options: USUAL_COMPILER_OPTIONS,
            ..Runner::BUILDS
        },
    ],
    aliases: &[("./mvnw", "mvn"), ("./gradlew", "gradle")],
    listing_options: &["-DskipTests", "-Dmaven.test.skip"],
    output: OutputRules {
        signs: &[
            // Maven
            Sign::Built.line("[INFO] BUILD SUCCESS*"),
            Sign::Failed.line("[INFO] BUILD FAILURE*"),
            Sign::CompileError.line("[ERROR] COMPILATION ERROR*"),
            Sign::NoTests.line("[INFO] No tests to run*"),
            Sign::NoTests.line("[INFO] Tests are skipped*"),
            // Gradle
            Sign::Built.line("BUILD SUCCESSFUL*"),
            Sign::Failed.line("BUILD FAILED*"),
        ],
        readers: &[ReaderRow::new::<MavenReader>(&["{word} Tests run: *", "Tests run: *"])],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// What Maven and Gradle have in common.
const BUILD_TOOL: Runner = Runner {
    tasks: &[
        CheckKinds::BUILD.named(&["compile", "assemble"]),
        CheckKinds::BUILD_AND_TESTS.named(&["test", "verify", "package", "install", "build", "check"]),
    ],
    task_words: TaskWords::Each,
    options: RunnerOptions {
        names: &["-pl", "-Dtest", "--tests"],
        valued: &["-f", "-P", "-T", "-x", "-D"],
        ..RunnerOptions::NONE
    },
    ..Runner::WITH_TASKS
};

const MAVEN_COUNT_STARTS: &[&str] = &[
    "[INFO] Tests run: ",
    "[WARNING] Tests run: ",
    "[ERROR] Tests run: ",
    "Tests run: ",
];

/// Reads the counts of one Maven module. The lines of its classes go on with the time taken, and so do not parse.
#[derive(Default)]
struct MavenReader;

impl LineReader for MavenReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        if let Some(counts) = maven_counts(line) {
            summary.add_part(counts);
        }
    }
}

fn maven_counts(line: OutputLine<'_>) -> Option<TestCounts> {
    let counts = MAVEN_COUNT_STARTS.iter().find_map(|start| line.after(start))?;
    let (ran, details) = counts.split_once(", ")?;
    let not_passed = TestCounts::from_labels_first(&details.to_ascii_lowercase(), ':')?;
    Some(not_passed.out_of(ran.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[
            (
                "mvn clean test -Dtest=CartTest",
                "mvn test: Tests+Build [name:CartTest]",
            ),
            ("mvn package -DskipTests", "mvn package: Build []"),
            ("gradle assemble", "gradle assemble: Build []"),
            ("gradle tasks", ""),
        ]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            // Maven
            (
                "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in CartTest\n\
                 [ERROR] Tests run: 7, Failures: 1, Errors: 1, Skipped: 1",
                "4/2/1",
            ),
            ("[INFO] No tests to run.\n[INFO] BUILD SUCCESS", "NoTests Built"),
            // Gradle
            ("5 tests completed, 2 failed", "3/2/0"),
            ("BUILD SUCCESSFUL in 2s", "Built"),
        ]);
    }
}
