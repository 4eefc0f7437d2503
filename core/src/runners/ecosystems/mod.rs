//! The list of the ecosystems, and look-ups across all of them.

mod bazel;
mod c;
mod common;
mod dart;
mod diagnostics;
mod dotnet;
mod elixir;
mod go;
mod gradle;
mod javascript;
mod jvm;
mod make;
mod php;
mod python;
mod python_linters;
mod ruby;
mod rust;
mod scripts;
mod swift;
mod zig;

use super::ecosystem::{Runner, RunnerEcosystem, Wrapper};

/// Every known ecosystem. Their order means nothing.
pub static ECOSYSTEMS: &[&RunnerEcosystem] = &[
    &bazel::ECOSYSTEM,
    &c::ECOSYSTEM,
    &common::ECOSYSTEM,
    &dart::ECOSYSTEM,
    &diagnostics::ECOSYSTEM,
    &dotnet::ECOSYSTEM,
    &elixir::ECOSYSTEM,
    &go::ECOSYSTEM,
    &gradle::ECOSYSTEM,
    &javascript::ECOSYSTEM,
    &jvm::ECOSYSTEM,
    &make::ECOSYSTEM,
    &php::ECOSYSTEM,
    &python::ECOSYSTEM,
    &python_linters::ECOSYSTEM,
    &ruby::ECOSYSTEM,
    &rust::ECOSYSTEM,
    &scripts::ECOSYSTEM,
    &swift::ECOSYSTEM,
    &zig::ECOSYSTEM,
];

/// The runner that is called `program`, with its ecosystem.
pub fn find_runner(program: &str) -> Option<(&'static RunnerEcosystem, &'static Runner)> {
    runners().find(|(_, runner)| runner.programs.contains(&program))
}

/// The usual name of a program: `python` for `python3.12`, and `gradle` for `./gradlew`.
pub fn canonical_program(name: &str) -> &str {
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mut aliases = ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.aliases);
    match aliases.find(|(alias, _)| *alias == unversioned) {
        Some((_, usual)) => usual,
        None => name,
    }
}

/// Every known program that runs another.
pub fn wrappers() -> impl Iterator<Item = &'static Wrapper> {
    ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.wrappers)
}

/// Whether `option` makes some runner repeat what failed last time.
pub fn is_rerun_option(option: &str) -> bool {
    runners().any(|(_, runner)| runner.options.rerunning.contains(&option))
}

/// Whether selecting the folder or script `name` selects the whole suite.
pub fn names_whole_suite(name: &str) -> bool {
    ECOSYSTEMS
        .iter()
        .any(|ecosystem| ecosystem.whole_suite_names.contains(&name))
}

fn runners() -> impl Iterator<Item = (&'static RunnerEcosystem, &'static Runner)> {
    ECOSYSTEMS
        .iter()
        .flat_map(|&ecosystem| ecosystem.runners.iter().map(move |runner| (ecosystem, runner)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_ecosystem_and_each_program_has_one_row() {
        let mut names = BTreeSet::new();
        for ecosystem in ECOSYSTEMS {
            assert!(
                !ecosystem.name.is_empty() && (names.insert(ecosystem.name) || !ecosystem.languages.is_empty()),
                "{ecosystem:?}"
            );
        }

        let mut programs = BTreeSet::new();
        for program in runners().flat_map(|(_, runner)| runner.programs) {
            assert!(programs.insert(program), "{program}");
        }
    }

    #[test]
    fn each_runner_has_some_work() {
        for (_, runner) in runners() {
            assert!(runner.runs_scripts || !runner.tasks.is_empty(), "{runner:?}");
        }
    }

    #[test]
    fn a_program_is_known_under_its_other_names() {
        for (name, usual) in [
            ("python3.12", "python"),
            ("py", "python"),
            ("./gradlew", "gradle"),
            ("sha256", "sha256"),
        ] {
            assert_eq!(canonical_program(name), usual);
        }
    }
}
