//! Recognises a command line that runs tests or a build.

use super::ecosystem::{Runner, RunnerEcosystem, TaskKind};
use super::ecosystems::{self, ECOSYSTEMS};
use crate::base::arguments::{Arguments, is_assignment, option_name};

/// The operands that are neither a task nor a part of the suite.
const NEUTRAL_OPERANDS: &[&str] = &[".", "./", "./...", "...", "run", "discover", "clean"];

/// A run of tests, a build, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct RunnerInvocation {
    /// The tool and its task, as `cargo test`.
    pub name: String,
    pub ecosystem: &'static RunnerEcosystem,
    pub runner: &'static Runner,
    pub task: TaskKind,
    /// Whether it runs tests. A task that only lists them does not.
    pub tests: bool,
    pub builds: bool,
    /// The files, packages and filters that it is limited to. With none it covers its whole folder.
    pub selection: Vec<String>,
    /// The files, packages and filters that it leaves out, as with `--ignore` or `-k "not slow"`.
    pub excluded: Vec<String>,
}

impl RunnerInvocation {
    /// What a program and its arguments run, if that is tests or a build. The words must be free of wrappers.
    pub fn recognise(words: &[impl AsRef<str>]) -> Option<Self> {
        let (program, words) = words.split_first()?;
        let (ecosystem, runner) = ecosystems::find_runner(program.as_ref())?;

        // What follows `--` goes to the runner inside, and selects in the same way. `+nightly` names a toolchain.
        let words: Vec<&str> = words
            .iter()
            .map(AsRef::as_ref)
            .filter(|word| *word != "--" && !word.starts_with('+'))
            .collect();
        if does_nothing(runner, &words) {
            return None;
        }

        let valued = [runner.options.selecting, runner.options.valued].concat();
        let arguments = Arguments::parse(&words, &valued);
        let operands = Operands::new(runner, &arguments);

        let task = runner.kind_of(operands.task)?;
        let tests = task.tests() && !only_lists_tests(&words, &operands);
        if !tests && !task.builds() {
            return None;
        }

        let tool = runner.shared_name.unwrap_or(program.as_ref());
        Some(Self {
            name: match operands.task {
                Some(task) => format!("{tool} {task}"),
                None => tool.to_owned(),
            },
            ecosystem,
            runner,
            task,
            tests,
            builds: task.builds(),
            selection: selection(runner, &arguments, &operands),
            excluded: Vec::new(),
        })
    }

    /// Its ecosystem, if it is known which languages that tests.
    pub fn language_ecosystem(&self) -> Option<&'static RunnerEcosystem> {
        if self.ecosystem.languages.is_empty() {
            return None;
        }
        Some(self.ecosystem)
    }
}

/// A runner's operands, by the part that they play.
struct Operands<'a> {
    task: Option<&'a str>,
    /// The `unit` of `test:unit`, which is a part of `test`.
    task_part: Option<&'a str>,
    /// The files, packages and names of tests.
    targets: Vec<&'a str>,
}

impl<'a> Operands<'a> {
    fn new(runner: &Runner, arguments: &Arguments<'a, &str>) -> Self {
        let is_setting = |word: &str| is_assignment(word) || word.parse::<u32>().is_ok();
        let mut words = arguments
            .operands
            .iter()
            .map(|word| **word)
            .filter(|word| !is_setting(word) && !NEUTRAL_OPERANDS.contains(word));

        let first = if runner.tasks.is_empty() { None } else { words.next() };
        let (task, task_part) = match first {
            None | Some("-") => (None, None),
            Some(word) => match word.split_once(':') {
                Some((task, part)) => (Some(task), Some(part)),
                None => (Some(word), None),
            },
        };
        Self {
            task,
            task_part,
            targets: words.collect(),
        }
    }
}

fn does_nothing(runner: &Runner, words: &[&str]) -> bool {
    let is_idle = ECOSYSTEMS.iter().any(|it| has_option(words, it.idle_options));
    let lacks_required = runner.options.required.is_some_and(|name| !has_option(words, &[name]));
    is_idle || lacks_required || has_option(words, runner.options.dry_run)
}

fn only_lists_tests(words: &[&str], operands: &Operands<'_>) -> bool {
    operands.targets.first() == Some(&"list") || ECOSYSTEMS.iter().any(|it| has_option(words, it.listing_options))
}

fn has_option(words: &[&str], names: &[&str]) -> bool {
    !names.is_empty() && words.iter().any(|word| names.contains(&option_name(word)))
}

fn selection(runner: &Runner, arguments: &Arguments<'_, &str>, operands: &Operands<'_>) -> Vec<String> {
    let options = &runner.options;
    let filters = arguments.values(options.selecting).map(|value| value.text);
    let limits = arguments
        .option_names()
        .filter(|name| options.limiting.contains(name) || options.rerunning.contains(name));

    let parts = operands.task_part.iter().chain(&operands.targets).copied();
    parts
        .chain(filters)
        .chain(limits)
        .map(|part| part.trim_start_matches("./").trim_end_matches("/...").to_owned())
        .collect()
}
