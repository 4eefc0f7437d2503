//! What one run of a check took in.

use super::options;
use crate::audit::check_run::CheckRun;
use crate::runners::{RunnerInvocation, Selector, SelectorKind, names_whole_suite};
use crate::shell::ShellStep;
use crate::trace::{Project, ProjectPath};

/// The words for suites that a plain run of the tests mostly leaves out, each with the suite's usual name.
const SEPARATE_SUITES: &[(&str, &str)] = &[
    ("e2e", "e2e"),
    ("playwright", "e2e"),
    ("cypress", "e2e"),
    ("browser", "e2e"),
    ("integration", "integration"),
];

/// The files, packages and tests that a run was limited to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunScope {
    /// The tool and its task, or the words of an unknown command.
    pub name: String,
    /// Where it ran. Where the trace does not show that, the project's root.
    pub folder: ProjectPath,
    /// The files and folders that it names. With none it takes in its whole folder.
    pub paths: Vec<ProjectPath>,
    /// Whether those folders are meant without the folders in them.
    pub is_shallow: bool,
    /// The packages or modules that it names.
    pub packages: Vec<String>,
    /// The names and patterns by which it picks single tests.
    pub filters: Vec<String>,
    /// The other parts that it is limited to, such as `--lib` or the `unit` of `test:unit`.
    pub parts: Vec<String>,
    /// Whether it runs only what failed last time.
    pub is_rerun: bool,
    /// Whether an option such as `--workspace` takes in more than the plain command does.
    pub is_widened: bool,
    /// The files and tests that it leaves out.
    pub excluded: Vec<String>,
    /// The options with which it can fail where it would otherwise pass.
    pub stricter: Vec<&'static str>,
    /// The separate suite that it runs, if it does.
    pub suite: Option<&'static str>,
}

impl RunScope {
    pub fn of_run(project: &Project<'_>, run: &CheckRun<'_>) -> Self {
        let folder = run.folder.clone().unwrap_or_else(|| project.path("."));
        let mut scope = match (run.step, run.invocation) {
            (Some(step), Some(invocation)) => Self::of_invocation(project, step, invocation, folder),
            _ => Self::everything(command_words(run).collect::<Vec<_>>().join(" "), folder),
        };
        scope.suite = command_words(run).find_map(suite_in);
        scope
    }

    /// What `step`, which makes `invocation`, takes in when it runs in `folder`.
    pub fn of_invocation(
        project: &Project<'_>,
        step: &ShellStep,
        invocation: &RunnerInvocation,
        folder: ProjectPath,
    ) -> Self {
        let mut scope = Self::everything(invocation.name.clone(), folder);
        for Selector { kind, text } in &invocation.selection {
            let text = without_pattern(text);
            match kind {
                // To a linter, the folder of the tests is a small part.
                SelectorKind::Path if names_whole_suite(text) && (invocation.tests() || text == "src") => {}
                SelectorKind::Part if names_whole_suite(text) => {}
                // Some runners take any piece of a path, so a bare word is looked for in every folder.
                SelectorKind::Path if !text.contains(['/', '.']) => scope.packages.push(text.to_owned()),
                SelectorKind::Path => scope.paths.push(path_from(project, &scope.folder, text)),
                SelectorKind::Folder => {
                    scope.paths.push(path_from(project, &scope.folder, text));
                    scope.is_shallow = true;
                }
                SelectorKind::Package => scope.packages.push(text.to_owned()),
                SelectorKind::Name => scope.filters.push(text.to_owned()),
                SelectorKind::Part => scope.parts.push(text.to_owned()),
                SelectorKind::Rerun => scope.is_rerun = true,
            }
        }
        scope.excluded = invocation.excluded.iter().map(Selector::to_string).collect();
        scope.parts.extend(options::laxer(step).map(str::to_owned));
        scope.stricter = options::stricter(step);
        scope.is_widened = invocation.is_widened;
        scope.suite = name_parts(&invocation.name).find_map(separate_suite);
        scope
    }

    fn everything(name: String, folder: ProjectPath) -> Self {
        Self {
            name,
            folder,
            paths: Vec::new(),
            is_shallow: false,
            packages: Vec::new(),
            filters: Vec::new(),
            parts: Vec::new(),
            is_rerun: false,
            is_widened: false,
            excluded: Vec::new(),
            stricter: Vec::new(),
            suite: None,
        }
    }

    /// Whether it takes in all that a plain run in its folder would.
    pub fn is_unrestricted(&self) -> bool {
        self.paths.is_empty() && self.packages.is_empty() && self.parts.is_empty() && !self.picks_tests()
    }

    /// Whether it runs only some of the tests in its files.
    pub fn picks_tests(&self) -> bool {
        self.is_rerun || !self.filters.is_empty() || !self.excluded.is_empty()
    }

    /// The files and folders that it takes in.
    pub fn places(&self) -> &[ProjectPath] {
        if self.paths.is_empty() {
            std::slice::from_ref(&self.folder)
        } else {
            &self.paths
        }
    }

    /// What it was limited to, in a few words.
    pub fn limit(&self) -> String {
        let paths = self.paths.iter().map(|path| &**path);
        let mut names = paths.chain(
            self.packages
                .iter()
                .chain(&self.parts)
                .chain(&self.filters)
                .map(String::as_str),
        );
        match (names.next(), self.excluded.first()) {
            (Some(name), _) => name.to_owned(),
            (None, Some(excluded)) => format!("without {excluded}"),
            (None, None) if self.is_rerun => "what had failed".to_owned(),
            (None, None) => self.folder.to_string(),
        }
    }
}

/// The separate suite that `word` stands for.
pub fn separate_suite(word: &str) -> Option<&'static str> {
    let (_, suite) = SEPARATE_SUITES
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word))?;
    Some(suite)
}

/// The separate suite that one word of a command picks. A path picks one only by a folder of just that name.
fn suite_in(word: &str) -> Option<&'static str> {
    if word.contains(['/', '.']) {
        word.split('/').find_map(separate_suite)
    } else {
        name_parts(word).find_map(separate_suite)
    }
}

/// The program and the arguments of a run.
pub fn command_words<'a>(run: &CheckRun<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let step = run.step.into_iter();
    step.flat_map(|step| std::iter::once(&step.program).chain(&step.arguments))
        .map(String::as_str)
}

/// The runs of letters and digits in a name or a path.
pub fn name_parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|part| !part.is_empty())
}

/// Where `written` leads from `folder`.
pub fn path_from(project: &Project<'_>, folder: &ProjectPath, written: &str) -> ProjectPath {
    if written.starts_with(['/', '~']) {
        project.path(written)
    } else {
        project.path(&format!("{}/{written}", &**folder))
    }
}

/// The `tests` of `tests/*.js` or of `tests/`.
fn without_pattern(part: &str) -> &str {
    let folder = part.split_once("/*").map_or(part, |(folder, _)| folder);
    folder.trim_end_matches('/')
}
