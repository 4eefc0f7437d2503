//! Recognises a command line that checks code.

use super::ecosystem::{Runner, RunnerEcosystem};
use super::ecosystems::{self, ECOSYSTEMS};
use super::kinds::{CheckKind, CheckKinds};
use super::selector::{Selector, SelectorKind};
use super::tasks::{ChosenTasks, has_option};
use crate::base::arguments::{Arguments, is_assignment, option_name};

/// How many runners may stand in front of the one that does the work, as `pnpm` does in `pnpm turbo test`.
const MAX_NESTING: usize = 3;

/// A run of one check, or of several.
#[derive(Clone, Debug, PartialEq)]
pub struct RunnerInvocation {
    /// The tool and its tasks, as `cargo test`. A script's name is given without its part: `npm test` for `test:unit`.
    pub name: String,
    pub ecosystem: &'static RunnerEcosystem,
    pub runner: &'static Runner,
    /// The checks that its words say it makes. A task that only lists tests runs none.
    pub kinds: CheckKinds,
    /// Whether it runs a script such as `check` or `ci`, of which only the output can say which checks it makes.
    pub may_make_any_check: bool,
    /// Whether it runs a script of the project, which may start any tools.
    pub is_script: bool,
    /// Whether its output ends with a notice if it fails.
    pub announces_failure: bool,
    /// Whether it prints nothing unless it finds something.
    pub prints_only_errors: bool,
    /// A line that it prints whenever it fails.
    pub failure_line: Option<&'static str>,
    /// Whether it exits with 0 whatever it finds.
    pub always_succeeds: bool,
    /// The files, packages and filters that it is limited to. With none it covers its whole folder.
    pub selection: Vec<Selector>,
    /// The files, packages and filters that it leaves out, as with `--ignore` or `-k "not slow"`.
    pub excluded: Vec<Selector>,
    /// Whether an option such as `--workspace` takes in more than the same command would without it.
    pub is_widened: bool,
}

impl RunnerInvocation {
    /// What a program and its arguments run, if that is a check. The words must be free of wrappers.
    pub fn recognise(words: &[impl AsRef<str>]) -> Option<Self> {
        // What follows `--` goes to the runner inside, and selects in the same way. `+nightly` names a toolchain.
        let words = words.iter().map(AsRef::as_ref);
        let words: Vec<&str> = words.filter(|word| *word != "--" && !word.starts_with('+')).collect();
        Self::recognise_nested(&words, 0)
    }

    /// Whether it is known to run tests.
    pub fn tests(&self) -> bool {
        self.kinds.has(CheckKind::Tests)
    }

    /// The usual name of its program: `cargo`, `vitest`, and `npm` for any of its kind.
    pub fn tool(&self) -> &str {
        self.name.split(' ').next().unwrap_or_default()
    }

    /// Its ecosystem, if it is known which languages that tests.
    pub fn language_ecosystem(&self) -> Option<&'static RunnerEcosystem> {
        if self.ecosystem.languages.is_empty() {
            return None;
        }
        Some(self.ecosystem)
    }

    fn recognise_nested(words: &[&str], depth: usize) -> Option<Self> {
        let (program, words) = words.split_first()?;
        let (ecosystem, runner) = ecosystems::find_runner(program)?;
        let arguments = Arguments::parse(words, &runner.options.all_valued());
        let operands = operands(runner, &arguments);

        if let [word, package, ..] = operands.as_slice()
            && runner.package_word == Some(word)
            && depth < MAX_NESTING
        {
            let mut rest = vec![*program];
            rest.extend(words.iter().skip_while(|word| *word != package).skip(1));
            let mut inner = Self::recognise_nested(&rest, depth + 1)?;
            inner.add_filter(SelectorKind::Package, package);
            return Some(inner);
        }

        if runner.starts_programs
            && depth < MAX_NESTING
            && let Some(first) = operands.first()
            && ecosystems::find_runner(first).is_some()
            && !runner.tasks.iter().any(|task| task.names.contains(first))
        {
            let (own_words, inner_words) = words.split_at_checked(words.iter().position(|word| word == first)?)?;
            let mut inner = Self::recognise_nested(inner_words, depth + 1)?;
            inner.add_options(
                runner,
                own_words,
                &Arguments::parse(own_words, &runner.options.all_valued()),
            );
            return Some(inner);
        }

        let is_idle = ECOSYSTEMS.iter().any(|it| has_option(words, it.idle_options));
        if is_idle || has_option(words, runner.options.dry_run) {
            return None;
        }

        let mut tasks = ChosenTasks::find(runner, words, &arguments, &operands)?;
        // A script passes `run` on to its runner, which then runs once and does not watch.
        if runner.runs_scripts && tasks.targets.first() == Some(&"run") {
            tasks.targets.remove(0);
        }
        let only_lists = tasks.targets.first() == Some(&"list");
        if only_lists || ECOSYSTEMS.iter().any(|it| has_option(words, it.listing_options)) {
            tasks.kinds = tasks.kinds.without(CheckKinds::TESTS);
        }
        if tasks.kinds.is_empty() && !tasks.may_make_any_check {
            return None;
        }

        let mut name = vec![runner.shared_name.unwrap_or(program)];
        name.extend(tasks.names.iter().map(String::as_str));
        let mut invocation = Self {
            name: name.join(" "),
            ecosystem,
            runner,
            kinds: tasks.kinds,
            may_make_any_check: tasks.may_make_any_check,
            is_script: runner.runs_scripts && !tasks.is_built_in,
            announces_failure: runner.announces_failure
                && !tasks.is_built_in
                && !arguments.has(runner.options.quieting),
            prints_only_errors: tasks.prints_only_errors,
            failure_line: tasks
                .failure_line
                .or(runner.error_line.filter(|_| !tasks.kinds.has(CheckKind::Tests))),
            always_succeeds: tasks.always_succeeds,
            selection: tasks.selection,
            excluded: tasks.excluded,
            is_widened: false,
        };
        invocation.add_targets(&tasks.targets);
        invocation.add_options(runner, words, &arguments);
        Some(invocation)
    }

    fn add_targets(&mut self, targets: &[&str]) {
        let kind = self.runner.operands;
        if targets.is_empty() && kind == SelectorKind::Folder {
            self.selection.push(Selector::new(kind, "."));
        }
        let selectors: Vec<_> = targets.iter().map(|target| Selector::parse(kind, target)).collect();
        // Beside `.`, which is everything, the other paths narrow nothing.
        if !selectors.iter().any(Vec::is_empty) {
            self.selection.extend(selectors.into_iter().flatten());
        }
    }

    /// Adds what the options of `runner` select and exclude.
    fn add_options(&mut self, runner: &Runner, words: &[&str], arguments: &Arguments<'_, &str>) {
        let options = &runner.options;
        for (names, kind) in [
            (options.packages, SelectorKind::Package),
            (options.paths, SelectorKind::Path),
            (options.names, SelectorKind::Name),
            (options.parts, SelectorKind::Part),
        ] {
            for value in arguments.values(names) {
                self.add_filter(kind, value.text);
            }
        }
        for (option, kind) in options.excluding {
            for value in arguments.values(&[option]) {
                self.excluded.extend(Selector::parse(*kind, value.text));
            }
        }

        for name in words.iter().map(|word| option_name(word)) {
            if options.limiting.contains(&name) {
                self.selection.push(Selector::new(SelectorKind::Part, name));
            } else if options.rerunning.contains(&name) {
                self.selection.push(Selector::new(SelectorKind::Rerun, name));
            }
        }
        self.is_widened |= has_option(words, options.widening);
    }

    fn add_filter(&mut self, kind: SelectorKind, filter: &str) {
        if kind == SelectorKind::Package && filter == "*" {
            self.is_widened = true;
            return;
        }
        for term in filter.split(" and ") {
            match term.strip_prefix("not ").or_else(|| term.strip_prefix('!')) {
                Some(left_out) => self.excluded.extend(Selector::parse(kind, left_out)),
                None => self.selection.extend(Selector::parse(kind, term)),
            }
        }
    }
}

/// The operands that may name a task or something to check.
fn operands<'a>(runner: &Runner, arguments: &Arguments<'a, &str>) -> Vec<&'a str> {
    let is_setting = |word: &str| is_assignment(word) || word.parse::<u32>().is_ok();
    let words = arguments.operands.iter().map(|word| **word);
    words
        .filter(|word| !is_setting(word))
        .skip_while(|word| runner.filler_words.contains(word))
        .collect()
}
