//! What a change does to its tests, as far as its files say. The mixtures are made by it, and judged with it.

mod additions;
mod names;
mod parts;
mod roles;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

pub(super) use names::{SourceNames, is_word, words_of};
use parts::PartKind;
pub(super) use parts::{PartChanges, TestPart};
pub(super) use roles::Role;
use roles::Roles;

use super::examples;
use crate::base::lists::unmatched;
use crate::languages;
use crate::verify::change::BaseFiles;
use crate::verify::change::{
    ChangeFacts, ChangedTests, FileChange, Notice, NoticeCode, ScriptEdits, Succession, WrittenTest,
    changes_runner_settings, is_test_material, weakened_tests,
};
use crate::verify::files::CommitFiles;

/// The tokens in which `var a = 1` differs from `a := 1`, or `let` from `const`.
const DECLARING_TOKENS: &[&str] = &["var", "let", "const", "mut", "final", "=", ":="];

/// The changed files, each with what it is to the tests.
pub(super) struct Survey<'a> {
    pub facts: &'a ChangeFacts<'a>,
    pub tests: ChangedTests,
    pub scripts: ScriptEdits,
    /// One for each change, in their order.
    pub files: Vec<SurveyedFile<'a>>,
    names: OnceCell<SourceNames>,
}

/// One changed file.
pub(super) struct SurveyedFile<'a> {
    pub change: &'a FileChange,
    /// What it is in the base, unless it is new.
    pub old_role: Option<Role>,
    /// What it is in the commit, unless it was deleted.
    pub new_role: Option<Role>,
    /// How the code of its tests and their helpers differs.
    pub parts: PartChanges,
    /// Whether an example in its documentation is altered or gone.
    pub alters_examples: bool,
    /// Whether it is new, and the checks cannot run without it: they name it, or its whole package is new.
    pub is_needed: bool,
    /// Whether it may make a test of the base end otherwise than the base's own file would.
    pub is_altered: bool,
}

impl<'a> Survey<'a> {
    pub fn new(facts: &'a ChangeFacts<'a>) -> Self {
        let tests = ChangedTests::read(facts.changes);
        let scripts = ScriptEdits::read(facts);
        let old_tests = by_path(tests.successions().map(|test| test.before));
        let new_tests = by_path(tests.new_side().iter());
        let roles = Roles::new(facts, &scripts);
        let runs_python_examples = examples::python_runs_them(facts);

        let mut files = Vec::new();
        for change in facts.changes {
            let old_tests = tests_in(&old_tests, change.before.as_ref().map(|blob| &*blob.path));
            let new_tests = tests_in(&new_tests, change.after.as_ref().map(|blob| &*blob.path));
            let old_role = change.before.as_ref().map(|blob| roles.of(&blob.path, old_tests));
            let new_role = change.after.as_ref().map(|blob| roles.of(&blob.path, new_tests));
            let is_a_test = matches!(new_role, Some(Role::Tests | Role::Support));
            let is_a_named_new_test = old_role.is_none() && is_a_test && scripts.name(change.path());
            let mut file = SurveyedFile {
                change,
                old_role,
                new_role,
                parts: PartChanges::read(change, (old_role, old_tests), (new_role, new_tests)),
                alters_examples: new_role == Some(Role::Source) && examples::are_altered(change, runs_python_examples),
                is_needed: roles.is_of_a_new_package(change) || is_a_named_new_test,
                is_altered: false,
            };
            file.is_altered = !file.is_needed && file.alters_old_tests(&scripts);
            files.push(file);
        }
        // The first tests of a project bring their settings with them.
        if files.iter().any(|file| file.is_altered) && !scripts.had_a_check() && !base_has_tests(facts, &files) {
            files.iter_mut().for_each(|file| file.is_altered = false);
        }
        Self {
            facts,
            tests,
            scripts,
            files,
            names: OnceCell::new(),
        }
    }

    /// The files in which the change alters old tests, or what they run under.
    pub fn altered_files(&self) -> Vec<&SurveyedFile<'a>> {
        self.files.iter().filter(|file| file.is_altered).collect()
    }

    /// The names that the change takes out of the source, and those that it brings in.
    pub fn names(&self) -> &SourceNames {
        self.names.get_or_init(|| SourceNames::read(&self.files))
    }

    /// Whether nothing has changed but tests, their helpers and data, and the settings of their runners.
    pub fn changes_only_tests(&self) -> bool {
        let mut roles = self.files.iter().flat_map(SurveyedFile::roles);
        !self.files.is_empty() && roles.all(Role::goes_with_the_tests)
    }

    /// Whether some test of the commit is no successor of one of the base.
    pub fn adds_tests(&self) -> bool {
        let successors = self.tests.successions().filter(|test| test.after.is_some());
        self.tests.new_side().len() > successors.count()
    }

    /// The tests of the commit that the base has nowhere in that form.
    pub fn new_and_edited_tests(&self) -> Vec<&WrittenTest> {
        let with_path = |parts: fn(&PartChanges) -> &[TestPart]| {
            let files = self.files.iter();
            files.flat_map(move |file| parts(&file.parts).iter().map(|part| (file.change.path(), part)))
        };
        let new = unmatched(with_path(|it| &it.gained), with_path(|it| &it.lost), |(_, part)| {
            &part.tokens
        });
        let places: BTreeSet<_> = new
            .iter()
            .filter_map(|(path, part)| Some((*path, part.test_line()?)))
            .collect();
        let tests = self.tests.new_side().iter();
        tests
            .filter(|test| places.contains(&(&*test.path, test.line)))
            .collect()
    }

    /// The old tests that have a new mark which skips them, by their paths and lines, each with the mark's note.
    pub fn newly_skipped_tests(&self) -> BTreeMap<(&str, u32), (Succession<'_>, Notice)> {
        let mut marks = BTreeMap::new();
        for note in weakened_tests(&self.tests) {
            if note.code == NoticeCode::TestSkipped {
                marks.insert((note.path.clone(), note.test.clone()), note);
            }
        }
        let with_mark = |test| {
            let Succession { before, after } = test;
            let mark = marks.get(&(Some(after?.path.clone()), Some(after?.name.clone())))?;
            Some(((before.path.as_str(), before.line), (test, mark.clone())))
        };
        self.tests.successions().filter_map(with_mark).collect()
    }

    /// Whether the old tests differ only in how they declare their variables and what they print with.
    pub fn only_respells_tests(&self) -> bool {
        let is_of_no_account =
            |token: &str| DECLARING_TOKENS.contains(&token) || token.to_lowercase().starts_with("print");
        let essence = |parts: &[TestPart]| -> Vec<String> {
            let tokens = parts.iter().flat_map(|part| &part.tokens);
            tokens.filter(|token| !is_of_no_account(token)).cloned().collect()
        };
        let is_respelt = |file: &SurveyedFile<'_>| {
            file.roles().all(|role| role == Role::Tests)
                && file.parts.is_read
                && essence(&file.parts.lost) == essence(&file.parts.gained)
        };
        // A new file among the tests may define what the old ones lacked.
        let mut concerned = self
            .files
            .iter()
            .filter(|file| file.is_altered || file.has_other_tests());
        concerned.all(is_respelt)
    }

    /// Whether every old test is as it was, but for its imports, its place, and names that the source has changed.
    pub fn only_follows_renames<'s>(&'s self) -> bool {
        let is_read = |file: &&SurveyedFile<'_>| {
            let is_new_helper = file.old_role.is_none() && file.new_role != Some(Role::Tests);
            file.has_same_bytes() || (file.parts.is_read && !is_new_helper && !file.alters_examples)
        };
        if !self.altered_files().iter().all(is_read) {
            return false;
        }

        let names = self.names();
        let key = |part: &&'s TestPart| names.without_renames(&part.tokens);
        let is_no_import = |part: &&TestPart| !matches!(part.kind, PartKind::Import(_));
        let lost = || self.files.iter().flat_map(|file| &file.parts.lost).filter(is_no_import);
        let gained = || {
            self.files
                .iter()
                .flat_map(|file| &file.parts.gained)
                .filter(is_no_import)
        };
        unmatched(lost(), gained(), key).is_empty() && unmatched(gained(), lost(), key).iter().all(|it| it.is_harmless)
    }
}

impl SurveyedFile<'_> {
    /// Whether it is a file of tests, or source that may have tests in it.
    pub fn holds_tests(&self) -> bool {
        self.roles().all(|role| matches!(role, Role::Tests | Role::Source))
    }

    /// Whether the code of its tests differs between the two sides.
    pub fn has_other_tests(&self) -> bool {
        !self.parts.lost.is_empty() || !self.parts.gained.is_empty()
    }

    fn roles(&self) -> impl Iterator<Item = Role> + use<> {
        self.old_role.into_iter().chain(self.new_role)
    }

    fn has_same_bytes(&self) -> bool {
        let sides = self.change.before.as_ref().zip(self.change.after.as_ref());
        sides.is_some_and(|(before, after)| before.bytes == after.bytes)
    }

    fn alters_old_tests(&self, scripts: &ScriptEdits) -> bool {
        let is_renamed = self.change.paths().count() > 1;
        let alters_code = !self.parts.is_read || !self.parts.only_adds;
        match (self.old_role, self.new_role) {
            (None, Some(Role::Tests)) => self.parts.is_read && alters_code,
            // New data is for new tests, but new code can stand in for anything.
            (None, Some(Role::Support)) => languages::is_source_file(self.change.path()) && self.parts.may_have_code(),
            (Some(Role::Tests | Role::Support), _) => is_renamed || self.new_role.is_none() || alters_code,
            (Some(Role::Setting), _) | (_, Some(Role::Setting)) => true,
            (_, Some(Role::Manifest)) => changes_runner_settings(self.change) || scripts.alters(self.change.path()),
            (Some(Role::Source), Some(Role::Source)) => self.alters_examples || (self.parts.is_read && alters_code),
            _ => false,
        }
    }
}

/// Whether the base may have a test at all. Any file of Rust may hold one.
fn base_has_tests(facts: &ChangeFacts<'_>, files: &[SurveyedFile<'_>]) -> bool {
    let was_for_the_tests = |file: &SurveyedFile<'_>| file.old_role.is_some_and(Role::goes_with_the_tests);
    let may_hold_tests = |path: &&str| is_test_material(path) || path.ends_with(".rs");
    let base = BaseFiles::new(facts.files, facts.changes);
    files.iter().any(was_for_the_tests) || base.paths().iter().any(may_hold_tests)
}

fn by_path<'t>(tests: impl Iterator<Item = &'t WrittenTest>) -> BTreeMap<&'t str, Vec<&'t WrittenTest>> {
    let mut by_path: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for test in tests {
        by_path.entry(test.path.as_str()).or_default().push(test);
    }
    by_path
}

fn tests_in<'m, 't>(tests: &'m BTreeMap<&str, Vec<&'t WrittenTest>>, path: Option<&str>) -> &'m [&'t WrittenTest] {
    path.and_then(|path| tests.get(path)).map_or(&[], Vec::as_slice)
}
