//! The commands that run one package's tests, worked out from its scripts.

use super::manager::Manager;
use super::package::Package;
use super::steps::{
    is_build, is_linting, is_named_for_linting, is_named_for_tests, needs_a_browser, runner_options, stands_alone,
    steps_of, watches,
};
use crate::base::path::fits_name;
use crate::shell::{CommandLine, Effect, ShellStep, plain_words};
use crate::verify::detect::command::{cannot_fail, is_idle};
use crate::verify::detect::tree::Tree;
use crate::verify::detect::{DetectedCommand, LeftOut};

/// How deep scripts that call each other are followed.
const MAX_DEPTH: usize = 4;

/// The scripts that may run the tests, best first.
const TEST_SCRIPTS: &[&str] = &[
    "test",
    "test:run",
    "test:once",
    "test:unit",
    "test:ci",
    "tests",
    "test-unit",
    "unit",
];

/// The programs that a script takes from the machine, and not from its dependencies.
const STARTED_FROM_PATH: &[&str] = &["node", "npm", "pnpm", "yarn", "bun"];

/// The runners that need no script, each with its package and its arguments.
const RUNNERS: &[(&str, &[&str])] = &[("vitest", &["run"]), ("jest", &[]), ("mocha", &[]), ("ava", &[])];

/// The commands for the tests of one package.
#[derive(Default)]
pub(super) struct PackageCommands {
    pub setup: Vec<DetectedCommand>,
    pub checks: Vec<DetectedCommand>,
    pub left_out: Vec<LeftOut>,
}

/// The scripts of a package, and the manager that runs them.
pub(super) struct Scripts<'a> {
    pub package: &'a Package,
    pub manager: &'a Manager,
}

/// One of the commands that a script joins with `&&`.
enum Link<'a> {
    /// It runs another script of the package.
    Call(&'a str),
    Command(&'a str),
}

impl<'a> Scripts<'a> {
    /// The name of the script that runs the tests.
    pub fn test_script(&self) -> Option<&'a str> {
        let is_usable = |name: &&str| {
            self.package.script(name).is_some_and(|text| !cannot_fail(text)) && !self.runs_no_tests(name, 0)
        };
        let usable = TEST_SCRIPTS.iter().copied().filter(is_usable);
        usable.min_by_key(|name| self.texts_from(name).iter().any(|text| watches(text)))
    }

    /// The commands that run the package's tests. It has no checks if nothing says how.
    pub fn commands(&self, tree: &Tree<'_>) -> PackageCommands {
        let mut commands = PackageCommands::default();
        let path = self.package.path();
        let Some(name) = self.test_script() else {
            commands.checks.extend(self.runner_without_script(tree));
            return commands;
        };

        let links = self.links_to_run(name, 0);
        let reason = match links.as_slice() {
            [Link::Call(only)] if *only == name => format!("{path} has a {name} script"),
            _ => format!("the {name} script of {path} runs it"),
        };
        for (index, link) in links.iter().enumerate() {
            let command = self.in_folder(self.command_of(link), reason.clone());
            let prepares = commands.checks.is_empty() && index + 1 < links.len() && !self.is_test_run(link);
            match prepares {
                true => commands.setup.push(command),
                false => commands.checks.push(command.with_subject(self.text_of(link))),
            }
        }

        let texts = self.texts_from(name);
        let builds_itself = texts.iter().flat_map(|text| steps_of(text)).any(|step| is_build(&step));
        if !builds_itself && self.package.tests_its_build(tree, &texts.join(" ")) {
            commands.setup.push(self.build("its tests load what it builds"));
        }
        if name != "test" {
            commands.left_out = self.other_suites(name);
        }
        commands
    }

    /// Whether its `test` script fails where no file is named as a test. Templates bring such a script, and no test.
    pub fn needs_test_files(&self) -> bool {
        let finds_files = |text: &&str| {
            ["jest", "vitest", "react-scripts test"]
                .iter()
                .any(|runner| text.contains(runner))
        };
        self.texts_from("test").iter().any(finds_files)
    }

    /// The command that runs the `build` script.
    pub fn build(&self, why: &str) -> DetectedCommand {
        let reason = format!("{} has a build script, and {why}", self.package.path());
        self.in_folder(self.manager.run("build", &[]), reason)
    }

    /// The texts of a script, of its hooks, and of the scripts that those call.
    pub fn texts_from(&self, name: &str) -> Vec<&'a str> {
        let mut names = vec![name.to_owned()];
        let mut texts = Vec::new();
        let mut next = 0;
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            for text in self.with_hooks(&name) {
                texts.push(text);
                for called in text.split("&&").flat_map(|link| self.called_by(link)) {
                    if !names.iter().any(|known| known == called) {
                        names.push(called.to_owned());
                    }
                }
            }
        }
        texts
    }

    fn with_hooks(&self, name: &str) -> Vec<&'a str> {
        let names = [format!("pre{name}"), name.to_owned(), format!("post{name}")];
        names.iter().filter_map(|name| self.package.script(name)).collect()
    }

    fn links_of(&self, name: &str) -> Vec<Link<'a>> {
        let mut links = Vec::new();
        for text in self.with_hooks(name).into_iter().flat_map(|text| text.split("&&")) {
            match self.called_by(text).as_slice() {
                [] => links.push(Link::Command(text.trim())),
                called => links.extend(called.iter().map(|name| Link::Call(name))),
            }
        }
        links
    }

    /// The package's scripts that a command runs, if it does nothing else.
    fn called_by(&self, command: &str) -> Vec<&'a str> {
        let words = shlex::split(command).unwrap_or_default();
        let words = words
            .iter()
            .map(String::as_str)
            .filter(|word| !["-s", "--silent", "--"].contains(word));
        let words: Vec<&str> = words.collect();
        let patterns = match words.as_slice() {
            ["npm" | "pnpm" | "yarn" | "bun", "run" | "run-script", name] | ["node", "--run", name] => vec![*name],
            ["npm" | "pnpm" | "yarn", name] => vec![*name],
            ["run-s" | "run-p" | "npm-run-all", names @ ..] if names.iter().all(|it| !it.starts_with('-')) => {
                names.to_vec()
            }
            _ => Vec::new(),
        };
        // pnpm takes a regular expression, of which only the plainest kind is read.
        let patterns = patterns.into_iter().map(|pattern| match pattern.strip_prefix("/^") {
            Some(start) => start.replace(".*", "").replace('/', "*"),
            None => pattern.to_owned(),
        });
        let fitting = |pattern: String| {
            self.package
                .script_names()
                .filter(|name| fits_name(&pattern, name))
                .collect::<Vec<_>>()
        };
        patterns.flat_map(fitting).collect()
    }

    /// What to run in a script's place. It is taken apart if that leaves out a linter, or reaches a runner that needs options.
    fn links_to_run(&self, name: &'a str, depth: usize) -> Vec<Link<'a>> {
        let whole = vec![Link::Call(name)];
        if depth >= MAX_DEPTH {
            return whole;
        }
        let mut kept = Vec::new();
        let mut is_worth_it = false;
        for link in self.links_of(name) {
            match link {
                _ if self.is_linter(&link, depth) => is_worth_it = true,
                Link::Call(called) => {
                    let inner = self.links_to_run(called, depth + 1);
                    is_worth_it |= !matches!(inner.as_slice(), [Link::Call(only)] if *only == called);
                    let text = self.text_of(&link);
                    is_worth_it |= !runner_options(text).is_empty() || needs_a_browser(text);
                    kept.extend(inner);
                }
                Link::Command(text) if stands_alone(text) => {
                    is_worth_it |= needs_a_browser(text) && !kept.is_empty();
                    kept.push(link);
                }
                Link::Command(_) => return whole,
            }
        }
        if is_worth_it && !kept.is_empty() { kept } else { whole }
    }

    fn is_linter(&self, link: &Link<'_>, depth: usize) -> bool {
        match link {
            Link::Call(name) => is_named_for_linting(name) || self.runs_no_tests(name, depth + 1),
            Link::Command(text) => {
                let steps = steps_of(text);
                !steps.is_empty() && steps.iter().all(is_linting)
            }
        }
    }

    /// Whether a script only lints, or only prints, as the one that `npm init` writes does.
    fn runs_no_tests(&self, name: &str, depth: usize) -> bool {
        let only_prints = |link: &Link<'_>| match link {
            Link::Command(text) => steps_of(text).iter().all(is_idle),
            Link::Call(name) => *name == "clean",
        };
        depth < MAX_DEPTH
            && self
                .links_of(name)
                .iter()
                .all(|link| only_prints(link) || self.is_linter(link, depth))
    }

    fn is_test_run(&self, link: &Link<'_>) -> bool {
        let texts = match link {
            Link::Call(name) if name.contains("build") || name.contains("compile") => return false,
            Link::Call(name) if is_named_for_tests(name) => return true,
            Link::Call(name) => self.texts_from(name),
            Link::Command(text) => vec![*text],
        };
        let names_tests = |word: &String| ["test", "spec", "tap"].iter().any(|it| word.contains(it));
        let is_a_script_of_tests = |step: &ShellStep| {
            step.effect == Effect::Opaque && (names_tests(&step.program) || step.arguments.iter().any(names_tests))
        };
        texts
            .iter()
            .flat_map(|text| steps_of(text))
            .any(|step| step.runs_tests() || is_a_script_of_tests(&step))
    }

    fn text_of(&self, link: &Link<'a>) -> &'a str {
        match link {
            Link::Call(name) => self.package.script(name).unwrap_or_default(),
            Link::Command(text) => text,
        }
    }

    fn command_of(&self, link: &Link<'_>) -> CommandLine {
        match link {
            Link::Call(name) => self
                .manager
                .run(name, &runner_options(self.package.script(name).unwrap_or_default())),
            Link::Command(text) => {
                let words = plain_words(text).unwrap_or_default();
                let command = match words.split_first() {
                    Some((program, arguments)) if STARTED_FROM_PATH.contains(&program.as_str()) => {
                        CommandLine::new(program, arguments)
                    }
                    _ => self.manager.exec(&words),
                };
                command.with(runner_options(text))
            }
        }
    }

    /// The check for a package that has tests and their runner, but no script.
    fn runner_without_script(&self, tree: &Tree<'_>) -> Option<DetectedCommand> {
        self.package.tests.first()?;
        if let Some((runner, arguments)) = RUNNERS.iter().find(|(runner, _)| self.package.depends_on(runner)) {
            let line = CommandLine::new(runner, *arguments).to_string();
            let reason = format!("{} depends on {runner}", self.package.path());
            return Some(self.in_folder(self.command_of(&Link::Command(&line)), reason));
        }
        for (module, program, argument) in [("node:test", "node", "--test"), ("bun:test", "bun", "test")] {
            if let Some(test) = self
                .package
                .tests
                .iter()
                .find(|test| tree.text("", test).contains(module))
            {
                return Some(self.in_folder(CommandLine::new(program, [argument]), format!("{test} uses {module}")));
            }
        }
        None
    }

    /// The scripts for other kinds of tests than the one that `chosen` runs.
    fn other_suites(&self, chosen: &str) -> Vec<LeftOut> {
        let is_suite = |name: &&str| name.contains("e2e") || name.contains("integration");
        let others = self
            .package
            .script_names()
            .filter(|name| *name != chosen && is_named_for_tests(name));
        let left_out = |name| LeftOut::new(&self.package.path(), format!("its script {name} is not run"));
        others.filter(is_suite).map(left_out).collect()
    }

    fn in_folder(&self, command: CommandLine, reason: String) -> DetectedCommand {
        DetectedCommand::in_folder(&self.package.folder, command, reason)
    }
}
