//! Finds the tasks that a runner's command line names.

use super::ecosystem::{Runner, RunnerTask, TaskWords};
use super::kinds::CheckKinds;
use super::script_name::ScriptName;
use super::selector::{Selector, SelectorKind};
use crate::base::arguments::{Arguments, option_name};

/// The tasks of one command line, taken together. The fields mean what those of a `RunnerInvocation` do.
#[derive(Default)]
pub struct ChosenTasks<'a> {
    pub names: Vec<String>,
    pub kinds: CheckKinds,
    pub may_make_any_check: bool,
    pub is_built_in: bool,
    pub failure_line: Option<&'static str>,
    pub prints_only_errors: bool,
    pub always_succeeds: bool,
    pub selection: Vec<Selector>,
    pub excluded: Vec<Selector>,
    /// The operands that name no task.
    pub targets: Vec<&'a str>,
}

impl<'a> ChosenTasks<'a> {
    /// The tasks among the `words` after the program, or `None` if none of them is known.
    pub fn find(
        runner: &Runner,
        words: &[&str],
        arguments: &Arguments<'a, &str>,
        operands: &[&'a str],
    ) -> Option<Self> {
        let rows = runner.tasks.iter();
        let rows = rows.filter(|row| row.required_options.is_empty() || has_option(words, row.required_options));
        let follows_filler = arguments
            .operands
            .first()
            .is_some_and(|word| runner.filler_words.contains(word));
        let rows: Vec<_> = rows.filter(|row| !(row.is_built_in && follows_filler)).collect();

        let named_by_options = arguments.values(runner.options.tasks);
        let mut task_words: Vec<_> = named_by_options.flat_map(|value| value.text.split(',')).collect();
        let names_several = runner.task_words != TaskWords::First || !task_words.is_empty();
        task_words.extend(operands);

        let mut tasks = Self::default();
        let has_subcommands = runner.tasks.is_empty() || runner.tasks.iter().any(|row| !row.names.is_empty());
        if task_words.is_empty() || !has_subcommands {
            tasks.add_row(rows.iter().find(|row| row.names.is_empty())?);
            tasks.targets = task_words;
        } else if names_several {
            for word in task_words {
                tasks.add_one_of_several(runner, &rows, word);
            }
        } else {
            let length = tasks.add_task(runner, &rows, &task_words)?;
            tasks.targets = task_words.split_off(length);
            tasks.add_further_tasks(runner, &rows);
        }

        for value in arguments.values(runner.options.excluding_tasks) {
            tasks.exclude(runner, &rows, value.text);
        }
        Some(tasks)
    }

    /// Takes the tasks that follow a `:::`, as in `mise run lint ::: test`, out of the targets.
    fn add_further_tasks(&mut self, runner: &Runner, rows: &[&RunnerTask]) {
        let words = std::mem::take(&mut self.targets);
        for (index, group) in words.split(|word| *word == ":::").enumerate() {
            let length = if index == 0 {
                Some(0)
            } else {
                self.add_task(runner, rows, group)
            };
            self.targets.extend(group.iter().skip(length.unwrap_or(group.len())));
        }
    }

    fn add_one_of_several(&mut self, runner: &Runner, rows: &[&RunnerTask], word: &'a str) {
        let (project, task) = split_project(runner, word);
        if self.add_task(runner, rows, &[task]).is_some() {
            self.selection
                .extend(project.map(|name| Selector::new(SelectorKind::Package, name)));
        } else if word.contains('/') || (runner.operands == SelectorKind::Package && !self.kinds.is_empty()) {
            self.targets.push(word);
        }
    }

    /// Adds the task that `words` start with, and returns how many words its name has.
    fn add_task(&mut self, runner: &Runner, rows: &[&RunnerTask], words: &[&str]) -> Option<usize> {
        for row in rows {
            if let Some(length) = row.names.iter().find_map(|name| length_of_name(name, words)) {
                self.add_row(row);
                if !row.kinds.is_empty() {
                    self.names.push(words.get(..length)?.join(" "));
                }
                if row.names_a_part {
                    self.selection
                        .push(Selector::new(SelectorKind::Part, words.get(length - 1)?));
                }
                return Some(length);
            }
        }
        if !runner.runs_scripts {
            return None;
        }

        let word = *words.first()?;
        // That is a file to run, as in `bun scripts/check.ts`.
        if word.contains(['/', '.']) {
            return None;
        }
        let script = ScriptName::parse(word)?;
        self.kinds = self.kinds.and(script.kinds);
        self.may_make_any_check |= script.kinds.is_empty();

        let mut name = word;
        if let Some(part) = &script.part {
            self.selection.push(Selector::new(SelectorKind::Part, part));
            name = word
                .strip_suffix(part)
                .and_then(|it| it.strip_suffix([':', '-']))
                .unwrap_or(word);
        }
        self.names.push(name.to_owned());
        Some(1)
    }

    fn add_row(&mut self, row: &RunnerTask) {
        self.prints_only_errors = row.prints_only_errors && (self.kinds.is_empty() || self.prints_only_errors);
        self.failure_line = row.failure_line.filter(|_| self.kinds.is_empty());
        self.always_succeeds |= row.always_succeeds;
        self.is_built_in |= row.is_built_in;
        self.kinds = self.kinds.and(row.kinds);
    }

    fn exclude(&mut self, runner: &Runner, rows: &[&RunnerTask], word: &str) {
        let (project, task) = split_project(runner, word);
        let mut left_out = Self::default();
        left_out.add_task(runner, rows, &[task]);

        match project {
            Some(project) => self.excluded.push(Selector::new(SelectorKind::Package, project)),
            // The build that a task needs is still made for the other tasks.
            None => self.kinds = self.kinds.without(left_out.kinds.without(CheckKinds::BUILD)),
        }
    }
}

/// Whether one of the options `names` is among the words, and is not turned off by its value.
pub fn has_option(words: &[&str], names: &[&str]) -> bool {
    let is_given =
        |word: &&str| (names.contains(&option_name(word)) || names.contains(word)) && !word.ends_with("=false");
    !names.is_empty() && words.iter().any(is_given)
}

/// Splits `:app:test` into its project and its task.
fn split_project<'a>(runner: &Runner, word: &'a str) -> (Option<&'a str>, &'a str) {
    let TaskWords::EachAfterProject(separator) = runner.task_words else {
        return (None, word);
    };
    match word.rsplit_once(separator) {
        Some(("", task)) => (None, task),
        Some((project, task)) => (Some(project.trim_start_matches(separator)), task),
        None => (None, word),
    }
}

/// How many words `name` has, if `words` start with it.
fn length_of_name(name: &str, words: &[&str]) -> Option<usize> {
    let mut length = 0;
    for wanted in name.split(' ') {
        let word = words.get(length)?;
        let fits = match wanted.split_once('*') {
            Some((start, end)) => word.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => wanted == *word,
        };
        if !fits {
            return None;
        }
        length += 1;
    }
    Some(length)
}
