//! Whether one run took in another run, a test that failed, or a file.

use super::record::RecordedRun;
use super::scope::{RunScope, name_parts};
use crate::base::path::file_name;
use crate::runners::{CheckKind, RunnerInvocation, TestName};
use crate::trace::ProjectPath;

/// The tools that check the layout of code, and nothing else.
const FORMATTERS: &[&str] = &["gofmt", "gofumpt", "prettier", "black", "rustfmt", "shfmt"];

/// Whether a run took something in. A surer reach is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    No,
    /// In part, or the trace does not tell.
    Maybe,
    Yes,
}

impl RecordedRun<'_> {
    /// Whether it took in all that `other` did.
    pub fn covers(&self, other: &Self) -> Reach {
        if self.scope == other.scope {
            return Reach::Yes;
        }
        self.is_same_check_as(other).min(self.scope.covers(&other.scope))
    }

    /// Whether it ran `test`, which the output of `other` names.
    pub fn ran_test(&self, other: &Self, test: &TestName) -> Reach {
        let is_same_check = self.is_same_check_as(other);
        if is_same_check == Reach::No {
            return Reach::No;
        }
        let by_options = self.scope.is_as_strict_as(&other.scope);
        if test.name.is_some() && self.run.passes().iter().any(|passed| is_same_test(passed, test)) {
            return by_options;
        }
        let lists_its_place = |passed: &TestName| passed.name.is_none() && passed.place == test.place;
        let by_place = if self.run.passes().iter().any(lists_its_place) {
            Reach::Yes
        } else {
            self.scope.selects_place_of(&other.scope, test)
        };
        let by_selection = by_place.min(self.scope.selects_within_place(&other.scope, test));
        is_same_check.min(by_options).min(by_selection)
    }

    /// Whether it is a single tool, and no script or hook that may start others.
    pub fn is_one_tool(&self) -> bool {
        self.run.invocation.is_some_and(|it| !it.runner.runs_scripts) && !self.runs_hooks()
    }

    /// Whether it is a run of pre-commit's hooks.
    pub fn runs_hooks(&self) -> bool {
        matches!(
            self.run.invocation.map(RunnerInvocation::tool),
            Some("pre-commit" | "prek")
        )
    }

    /// Whether it is a linter that looks at nothing but the layout of the code.
    pub fn only_checks_layout(&self) -> bool {
        let is_named_so = |it: &RunnerInvocation| it.name.ends_with(" fmt") || it.name.ends_with(" format");
        let is_a_formatter = |it: &RunnerInvocation| FORMATTERS.contains(&it.tool());
        self.run
            .invocation
            .is_some_and(|it| is_named_so(it) || is_a_formatter(it))
    }

    /// Whether the two are the same check, whatever each was limited to.
    fn is_same_check_as(&self, other: &Self) -> Reach {
        if !self.run.may_be_of(other.run.ecosystem()) {
            return Reach::No;
        }
        if self.scope.name == other.scope.name && self.scope.suite == other.scope.suite {
            return Reach::Yes;
        }
        if self.kind != CheckKind::Tests && self.has_no_tool_of(other) {
            return Reach::No;
        }
        if self.kind == CheckKind::Lint && self.runs_another_linter_than(other) {
            return Reach::No;
        }
        match (self.scope.suite, other.scope.suite) {
            (own, others) if own == others => {}
            // Some projects do run everything with one command.
            (None, _) => return Reach::Maybe,
            (Some(_), _) => return Reach::No,
        }
        // Only its counts can show that an unknown command ran as much.
        if self.run.invocation.is_none() && self.total() < other.total().max(Some(1)) {
            return Reach::Maybe;
        }
        Reach::Yes
    }

    /// Whether it is one tool, which the other is not seen to start. No linter or compiler finds just what another does.
    fn has_no_tool_of(&self, other: &Self) -> bool {
        let other_tools = other.run.tools();
        self.is_one_tool()
            && other.run.invocation.is_some()
            && !self.run.tools().iter().any(|tool| other_tools.contains(tool))
    }

    /// Whether the two are different linters behind one program, as `cargo fmt` and `cargo clippy` are.
    fn runs_another_linter_than(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.run.invocation, other.run.invocation) else {
            return false;
        };
        let lacks_a_task = others
            .name
            .split(' ')
            .any(|task| own.name.split(' ').all(|word| word != task));
        let is_of_same_program = own.tool() == others.tool();
        is_of_same_program && lacks_a_task && (self.only_checks_layout() || own.runner.ends_with_build_result)
    }

    fn total(&self) -> Option<u64> {
        Some(self.run.summary.counts()?.total())
    }
}

impl RunScope {
    /// Whether it takes in all that `other` does.
    pub fn covers(&self, other: &Self) -> Reach {
        let leaves_out_more = self.is_rerun || self.excluded.iter().any(|name| !other.excluded.contains(name));
        let by_exclusion = if leaves_out_more { Reach::Maybe } else { Reach::Yes };
        let by_filter = covers_names(&self.filters, &other.filters, Reach::Maybe);
        let by_part = covers_names(&self.parts, &other.parts, Reach::Maybe);
        let by_selection = self.covers_places(other).min(by_filter).min(by_part).min(by_exclusion);
        by_selection.min(self.is_as_strict_as(other))
    }

    fn is_as_strict_as(&self, other: &Self) -> Reach {
        if other.stricter.iter().all(|option| self.stricter.contains(option)) {
            Reach::Yes
        } else {
            Reach::Maybe
        }
    }

    /// Whether the file at `path` lies in a folder or a package that it takes in.
    pub fn takes_in_file(&self, path: &ProjectPath) -> bool {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let is_reached = |place: &ProjectPath| !self.is_shallow || path == place || folder == &**place;
        let is_in_place = self
            .places()
            .iter()
            .any(|place| path.is_under(place) && is_reached(place));
        is_in_place && self.has_package_of(path)
    }

    /// Whether it is known not to have run the file of tests at `path`.
    pub fn leaves_out_file(&self, path: &ProjectPath) -> bool {
        // With a package, a path may be meant from that package's folder.
        let is_named = self.paths.iter().any(|own| file_name(own) == file_name(path));
        !is_named
            && !self.takes_in_file(path)
            && (self.packages.is_empty() || self.paths.iter().all(|it| it.contains('.')))
    }

    /// Whether the file at `path` lies outside the folder in which it ran, or outside its packages.
    pub fn is_in_other_project(&self, path: &ProjectPath) -> bool {
        !path.is_under(&self.folder) || !self.has_package_of(path)
    }

    fn has_package_of(&self, path: &ProjectPath) -> bool {
        self.packages.is_empty() || self.packages.iter().any(|name| is_in_package(path, name))
    }

    fn covers_places(&self, other: &Self) -> Reach {
        let others = other.places();
        let overlaps = |own: &ProjectPath| others.iter().any(|it| it.is_under(own) || own.is_under(it));
        if !self.places().iter().any(overlaps) {
            return Reach::No;
        }
        let is_narrower = (other.is_widened && !self.is_widened) || (self.is_shallow && !other.is_shallow);
        if is_narrower {
            return Reach::Maybe;
        }
        if others.iter().all(|place| self.takes_in_file(place)) {
            return Reach::Yes;
        }

        // A path may be meant from the folder of a package, so only packages can be compared.
        let by_package = covers_names(&self.packages, &other.packages, Reach::No);
        let has_all_paths = self.paths.is_empty() || other.paths.iter().all(|path| self.paths.contains(path));
        let is_as_wide = has_all_paths && (self.paths.is_empty() || !other.paths.is_empty());
        if is_as_wide && other.folder.is_under(&self.folder) {
            by_package
        } else {
            by_package.min(Reach::Maybe)
        }
    }

    /// Whether it takes in the file or package of `test`, which a run of the scope `other` named.
    fn selects_place_of(&self, other: &Self, test: &TestName) -> Reach {
        match (self.covers_places(other), &test.place) {
            (Reach::Maybe, Some(place)) => self.selects_place(place),
            (reach, _) => reach,
        }
    }

    /// Whether it selects `test`, given that it takes in its place.
    fn selects_within_place(&self, other: &Self, test: &TestName) -> Reach {
        let words = || test.place.iter().chain(&test.name);
        if self.excluded.iter().any(|it| words().any(|word| word.contains(it))) {
            return Reach::No;
        }
        covers_names(&self.parts, &other.parts, Reach::Maybe).min(self.selects_name(test))
    }

    /// Whether it takes in a file or a package, as some runner prints it.
    fn selects_place(&self, place: &str) -> Reach {
        let is_by_path = self.places().iter().any(|path| is_printed_in(place, path));
        if is_by_path || self.packages.iter().any(|name| is_in_package(place, name)) {
            return Reach::Yes;
        }
        // A runner in a package prints paths from there, and a class has no path at all.
        let is_comparable = !self.paths.is_empty() && self.paths.iter().all(|path| is_comparable(place, path));
        if is_comparable { Reach::No } else { Reach::Maybe }
    }

    fn selects_name(&self, test: &TestName) -> Reach {
        if self.filters.is_empty() {
            return Reach::Yes;
        }
        let texts = || test.name.iter().chain(&test.place);
        let is_matched = |pattern: &str| texts().any(|text| text.contains(pattern));
        if self.filters.iter().flat_map(|filter| patterns(filter)).any(is_matched) {
            Reach::Yes
        } else {
            Reach::Maybe
        }
    }
}

/// Whether selecting `own` selects all of `others`. No names select everything.
fn covers_names(own: &[String], others: &[String], if_disjoint: Reach) -> Reach {
    if own.is_empty() {
        return Reach::Yes;
    }
    if others.is_empty() {
        return Reach::Maybe;
    }
    let is_selected = |other: &str| own.iter().flat_map(|it| patterns(it)).any(|it| other.contains(it));
    let others: Vec<_> = others.iter().flat_map(|other| patterns(other)).collect();
    match others.iter().filter(|other| is_selected(other)).count() {
        0 => if_disjoint,
        count if count == others.len() => Reach::Yes,
        _ => Reach::Maybe,
    }
}

/// The plain texts among the alternatives of a filter: `A` and `B` in `^(A|B)$`.
fn patterns(filter: &str) -> impl Iterator<Item = &str> {
    let alternatives = filter.split('|').flat_map(|part| part.split(" or "));
    alternatives
        .map(|part| part.trim_matches(['^', '$', '(', ')', '*', '.', '\\']))
        .filter(|part| !part.is_empty())
}

fn is_same_test(one: &TestName, other: &TestName) -> bool {
    let places_agree = one.place.is_none() || other.place.is_none() || one.place == other.place;
    one.name == other.name && places_agree
}

/// Whether `place` is `path` or lies in it. A runner may print it from another folder, or as a module's whole name.
pub fn is_printed_in(place: &str, path: &str) -> bool {
    let place = format!("/{}/", place.trim_start_matches("./"));
    let path = format!("/{}/", path.trim_start_matches("./"));
    let is_the_same_file = place.contains('.') && path.ends_with(&place);
    is_the_same_file || place.contains(&path)
}

/// Whether it shows something that `place` is not printed in `path`: they are two files, or `place` is a whole path.
fn is_comparable(place: &str, path: &str) -> bool {
    let is_file = |text: &str| file_name(text).contains('.');
    let is_path = place.contains('/') || crate::languages::is_source_file(place);
    is_path && path != "." && (is_file(path) || !is_file(place))
}

/// Whether some folder on the way to `path` is named like the package: `packages/api` for `@shop/api`.
fn is_in_package(path: &str, package: &str) -> bool {
    let Some(last) = name_parts(package).last() else {
        return false;
    };
    path.split('/').any(|folder| name_parts(folder).last() == Some(last))
}
