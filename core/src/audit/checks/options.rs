//! The options that make a run stricter or laxer, whatever files and tests it selects.

use crate::base::arguments::option_name;
use crate::shell::ShellStep;

/// With one of these a run can fail where the same run without it passes.
#[rustfmt::skip]
const STRICTER: &[&str] = &[
    // Go
    "-race", "-tags",
    // Cargo
    "--all-features", "--all-targets", "--features", "--ignored", "--include-ignored", "--release", "-D", "--deny",
    // Compilers and linters
    "--strict", "--max-warnings", "--warnings-as-errors", "-warnaserror", "-Werror",
];

/// With one of these a program runs only some of its tests or rules.
const LAXER: &[(&str, &str)] = &[
    ("go", "-short"),
    ("go", "-vet"),
    ("cargo", "--no-default-features"),
    ("tox", "-e"),
    ("nox", "-s"),
    ("ruff", "--select"),
    ("flake8", "--select"),
    ("golangci-lint", "--enable-only"),
    ("rubocop", "--only"),
];

/// With one of these words, tests run as they were last built.
const WITHOUT_A_BUILD: &[&str] = &["ctest", "--no-build", "--skip-build", "test-without-building"];

/// The options of a step that make it stricter, in the order of the table.
pub fn stricter(step: &ShellStep) -> Vec<&'static str> {
    STRICTER.iter().copied().filter(|name| has(step, name)).collect()
}

/// The options of a step that make it laxer.
pub fn laxer(step: &ShellStep) -> impl Iterator<Item = &'static str> {
    let rows = LAXER
        .iter()
        .filter(|(program, name)| step.program == *program && has(step, name));
    rows.map(|(_, name)| *name)
}

/// Whether a step runs tests that another command must have compiled.
pub fn runs_an_earlier_build(step: &ShellStep) -> bool {
    WITHOUT_A_BUILD
        .iter()
        .any(|word| step.program == *word || has(step, word))
}

fn has(step: &ShellStep, name: &str) -> bool {
    step.arguments.iter().any(|word| option_name(word) == name)
}
