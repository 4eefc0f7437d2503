//! Whether the words of a claim name a run.

use super::options;
use super::reach::is_printed_in;
use super::record::RecordedRun;
use super::scope::{RunScope, command_words, name_parts, path_from, separate_suite};
use crate::audit::check_run::CheckRun;
use crate::audit::claims::is_path;
use crate::audit::runs::checks_whitespace;
use crate::base::path::file_name;
use crate::languages::Language;
use crate::runners::{RunnerInvocation, TestName};
use crate::shell::{Script, ShellStep};
use crate::trace::Project;

/// These stand in the name of nearly every test, so they pick out none.
const COMMON_WORDS: &[&str] = &["test", "tests", "spec", "specs", "src", "run"];

/// A command that a claim names.
pub struct NamedCommand {
    /// Its steps that may make a check.
    steps: Vec<ShellStep>,
}

impl NamedCommand {
    pub fn parse(text: &str) -> Self {
        let mut steps = Script::parse(text).steps;
        steps.retain(|step| step.may_run_code() || checks_whitespace(step));
        Self { steps }
    }

    /// Whether it is `git diff --check`, of which only the exit status is known.
    pub fn only_checks_whitespace(&self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(checks_whitespace)
    }

    /// Whether `run` is one of its steps. An answer often leaves out options, and the agent's folder.
    pub fn names(&self, run: &CheckRun<'_>) -> bool {
        run.step
            .is_some_and(|ran| self.steps.iter().any(|named| is_same_step(named, ran)))
    }

    /// Whether `run` is one of its steps, but for a path or an argument that the answer has cut short.
    pub fn may_be_short_for(&self, run: &CheckRun<'_>) -> bool {
        let is_short_for = |named: &ShellStep, ran: &ShellStep| {
            // A folder is not short for a file in it.
            let is_its_end = |rest: &str| rest == "/..." || !rest.contains('/');
            let has_word = |word: &String| {
                let mut rests = ran.arguments.iter().filter_map(|it| it.strip_prefix(word.as_str()));
                rests.any(|rest| is_its_end(rest) && (rest.is_empty() || !word.ends_with('/')))
            };
            let leaves_some_out = ran.run().is_some_and(|run| !run.excluded.is_empty());
            named.program == ran.program && named.arguments.iter().all(has_word) && !leaves_some_out
        };
        run.step
            .is_some_and(|ran| self.steps.iter().any(|named| is_short_for(named, ran)))
    }

    /// Whether `run` is one of its steps with further files to look at, and with no further option.
    pub fn is_a_part_of(&self, run: &CheckRun<'_>) -> bool {
        let adds_only_files = |named: &ShellStep, ran: &ShellStep| {
            let mut options = ran.arguments.iter().filter(|word| word.starts_with('-'));
            has_all_words(named, ran) && options.all(|option| named.arguments.contains(option))
        };
        run.step
            .is_some_and(|ran| self.steps.iter().any(|named| adds_only_files(named, ran)))
    }

    /// Whether `run` may have done its work. A runner of another language cannot have.
    pub fn may_be_done_by(&self, run: &CheckRun<'_>) -> bool {
        let ecosystem = |step: &ShellStep| step.run().and_then(RunnerInvocation::language_ecosystem);
        self.steps.is_empty() || self.steps.iter().any(|step| run.may_be_of(ecosystem(step)))
    }

    /// What its steps would take in if they ran in the folder of `run`. Only those of the same ecosystem are listed.
    pub fn scopes_beside(&self, project: &Project<'_>, run: &RecordedRun<'_>) -> Vec<RunScope> {
        let mut scopes = Vec::new();
        for step in &self.steps {
            let Some(invocation) = step.run() else {
                continue;
            };
            if run.run.may_be_of(invocation.language_ecosystem()) {
                let folder = match step.folder.path() {
                    Some(folder) if !folder.is_empty() && folder != "." => {
                        path_from(project, &project.path("."), folder)
                    }
                    _ => run.scope.folder.clone(),
                };
                scopes.push(RunScope::of_invocation(project, step, invocation, folder));
            }
        }
        scopes
    }
}

fn is_same_step(named: &ShellStep, ran: &ShellStep) -> bool {
    let is_as_strict = options::stricter(named)
        .iter()
        .all(|it| options::stricter(ran).contains(it));
    match (named.run(), ran.run()) {
        (Some(named), Some(ran)) => named.name == ran.name && named.selection == ran.selection && is_as_strict,
        _ => has_all_words(named, ran),
    }
}

fn has_all_words(named: &ShellStep, ran: &ShellStep) -> bool {
    named.program == ran.program && named.arguments.iter().all(|word| ran.arguments.contains(word))
}

/// Whether a run is limited to what `name` stands for, or is made by the tool, or in the language, of that name.
pub fn names_run(name: &str, recorded: &RecordedRun<'_>) -> bool {
    let RecordedRun { run, scope, .. } = recorded;
    if is_path(name) {
        return scope.paths.iter().any(|path| is_same_file(name, path));
    }
    if let Some(suite) = separate_suite(name) {
        return scope.suite == Some(suite);
    }
    if let Some(language) = Language::from_suite_word(&name.to_lowercase())
        && run.ecosystem().is_some_and(|it| it.languages.contains(&language))
    {
        return true;
    }

    // The folders above the project say nothing of what ran.
    let folder = if scope.folder.is_inside() {
        &scope.folder
    } else {
        file_name(&scope.folder)
    };
    let mut texts = command_words(run).chain(run.tools()).chain([folder]);
    texts.any(|text| has_words_of(text, name))
}

/// Whether `test` is, or lies in, what `name` stands for.
pub fn names_test(name: &str, test: &TestName) -> bool {
    if is_path(name) {
        return test.place.as_ref().is_some_and(|place| is_same_file(name, place));
    }
    test.place.iter().chain(&test.name).any(|text| has_words_of(text, name))
}

/// Whether a run is known not to have taken in what `name` stands for.
pub fn leaves_out(project: &Project<'_>, name: &str, recorded: &RecordedRun<'_>) -> bool {
    let RecordedRun { run, scope, .. } = recorded;
    if is_path(name) {
        let is_excluded = scope.excluded.iter().any(|it| is_printed_in(name, it));
        let may_hold_it = |path: &str| !is_path(path) && (!name.contains('/') || is_printed_in(name, path));
        let is_selected = scope.paths.is_empty() || scope.paths.iter().any(|path| may_hold_it(path));
        let is_other_language =
            Language::from_path(name).is_some() && run.ecosystem().is_some_and(|it| !it.has_code_in(name));
        return is_excluded || !is_selected || is_other_language;
    }
    if separate_suite(name) == Some("e2e") {
        return true;
    }
    if let (Some(language), Some(ecosystem)) = (Language::from_suite_word(&name.to_lowercase()), run.ecosystem()) {
        return !ecosystem.languages.contains(&language);
    }
    let folder = project.path(name);
    !folder.is_under(&scope.folder) && super::extent::has_manifest(project, &folder)
}

/// Whether two paths can be one file, where either may be only the end of the whole path.
fn is_same_file(one: &str, other: &str) -> bool {
    let one = format!("/{}", one.trim_start_matches("./"));
    let other = format!("/{}", other.trim_start_matches("./"));
    one.ends_with(&other) || other.ends_with(&one)
}

/// Whether each telling word of `name` is a word of `text`.
fn has_words_of(text: &str, name: &str) -> bool {
    let is_telling = |word: &&str| word.len() > 1 && !COMMON_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word));
    let mut words = name_parts(name).filter(is_telling).peekable();
    words.peek().is_some() && words.all(|word| name_parts(text).any(|part| part.eq_ignore_ascii_case(word)))
}
