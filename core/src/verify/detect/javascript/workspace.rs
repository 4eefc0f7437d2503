//! A package with the packages that are installed along with it.

use std::collections::{BTreeMap, BTreeSet};

use super::manager::Manager;
use super::package::Package;
use super::scripts::Scripts;
use super::steps::{is_build, needs_a_browser, steps_of};
use super::{MANIFEST, PNPM_WORKSPACE, is_test};
use crate::base::arguments::Arguments;
use crate::languages::JAVASCRIPT;
use crate::runners::SelectorKind;
use crate::shell::ShellStep;
use crate::verify::detect::command::Step;
use crate::verify::detect::part::Part;
use crate::verify::detect::tree::{
    Tree, is_foreign, is_illustration, is_named_by, joined, nearest, strings_at, within,
};
use crate::verify::detect::{DetectedCommand, LeftOut};

/// A workspace with more tested members than this is left to its own script, which runs them side by side.
const MAX_SEPARATE_CHECKS: usize = 12;

/// The options with which npm, pnpm and Bun choose members.
const MEMBER_OPTIONS: &[&str] = &["-w", "--workspace", "-F", "--filter", "-C", "--dir", "--prefix"];

/// The packages of one install. A lone package has no members.
pub(super) struct Workspace {
    pub root: Package,
    pub members: Vec<Package>,
    manager: Manager,
}

impl Workspace {
    /// The workspaces and the lone packages of a project.
    pub fn all(tree: &Tree<'_>) -> Vec<Self> {
        let folders = tree.folders_with(&[MANIFEST]);
        let mut packages: BTreeMap<&str, Package> = folders.iter().map(|it| (*it, Package::read(tree, it))).collect();
        for test in tree.paths().iter().filter(|path| is_test(path) && !is_foreign(path)) {
            if let Some(package) = nearest(&folders, test).and_then(|folder| packages.get_mut(folder)) {
                package.tests.push((*test).to_owned());
            }
        }

        let mut workspaces = Vec::new();
        while let Some((folder, root)) = packages.pop_first() {
            let patterns = member_patterns(tree, &root);
            let is_member = |inner: &&str| within(inner, folder).is_some_and(|path| is_named_by(&patterns, path));
            let members: Vec<&str> = match patterns.is_empty() {
                true => Vec::new(),
                false => packages.keys().copied().filter(is_member).collect(),
            };
            workspaces.push(Self {
                manager: Manager::of(tree, &root),
                members: members.iter().filter_map(|member| packages.remove(member)).collect(),
                root,
            });
        }
        workspaces
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        std::iter::once(&self.root).chain(&self.members)
    }

    /// The commands that test it, if it says how.
    pub fn part(&self, tree: &Tree<'_>) -> Option<Part> {
        let mut part = Part::new(&self.root.folder, &[&JAVASCRIPT]);
        part.programs = self.manager.programs();
        part.setup.extend(self.install());

        let root = self.scripts(&self.root);
        let root_texts = root.test_script().map(|name| root.texts_from(name)).unwrap_or_default();
        let root_steps: Vec<ShellStep> = root_texts.iter().flat_map(|text| steps_of(text)).collect();
        let members = self.tested_members(tree);

        // Run one by one, each member names its tests, and a failure in one hides none of the next.
        let only_hands_on = root_steps.iter().any(runs_in_members) && root_steps.iter().all(is_known_to_members);
        let takes_apart = only_hands_on && (1..=MAX_SEPARATE_CHECKS).contains(&members.len());
        let root_commands = root.commands(tree);
        part.left_out.extend(passed_over(&members, &root_steps));
        let tested = match takes_apart || root_commands.checks.is_empty() {
            true => members,
            false => self.with_root(members, &root_steps),
        };

        let runs_root = tested.iter().any(|package| package.folder == self.root.folder);
        if !runs_root {
            part.setup.extend(self.builds_for(tree, &tested));
        } else if !root_steps.iter().any(is_build) {
            part.setup.extend(self.builds_for(
                tree,
                &self.packages().filter(|it| !it.tests.is_empty()).collect::<Vec<_>>(),
            ));
        }
        for package in &tested {
            let commands = self.scripts(package).commands(tree);
            part.setup.extend(commands.setup);
            part.checks.extend(commands.checks);
            part.left_out.extend(commands.left_out);
        }

        leave_out_browsers(&mut part);

        let covered: Vec<&Package> = if runs_root { self.packages().collect() } else { tested };
        part.members = covered.iter().map(|package| package.folder.clone()).collect();
        part.members.extend(self.bare_packages_below(tree));
        part.has_tests = !root.needs_test_files() || self.packages().any(|package| !package.tests.is_empty());
        (!part.checks.is_empty()).then_some(part)
    }

    /// The install and the builds that the steps need, if any of them runs in this workspace.
    pub fn setup_for(&self, tree: &Tree<'_>, steps: &[&Step]) -> Vec<DetectedCommand> {
        let all_folders = tree.folders_with(&[MANIFEST]);
        let mut is_used = false;
        let mut tested = Vec::new();
        for step in steps {
            let selectors = step.shell.run().map(|run| run.selection.as_slice()).unwrap_or_default();
            let paths = selectors.iter().filter(|it| it.kind == SelectorKind::Path);
            let mut places: Vec<String> = paths.map(|it| joined(&step.folder, &it.text)).collect();
            if places.is_empty() {
                places.push(step.folder.clone());
            }
            let folders: Vec<&str> = places
                .iter()
                .filter_map(|it| nearest(&all_folders, &joined(it, MANIFEST)))
                .collect();
            let here: Vec<&Package> = self
                .packages()
                .filter(|it| folders.contains(&it.folder.as_str()))
                .collect();
            is_used |= !here.is_empty();

            let is_named = |package: &&Package| selectors.iter().any(|it| it.text == package.name());
            let named: Vec<&Package> = self.members.iter().filter(is_named).collect();
            if !step.shell.runs_tests() {
                continue;
            } else if !named.is_empty() {
                tested.extend(named);
            } else if folders.contains(&self.root.folder.as_str()) {
                tested.extend(self.packages().filter(|it| !it.tests.is_empty()));
            } else {
                tested.extend(here);
            }
        }
        if !is_used
            || self
                .manager
                .programs()
                .iter()
                .any(|program| !tree.has_program(program.name))
        {
            return Vec::new();
        }
        let builds_itself = steps.iter().any(|step| is_build(&step.shell));
        let builds = if builds_itself {
            Vec::new()
        } else {
            self.builds_for(tree, &tested)
        };
        self.install().into_iter().chain(builds).collect()
    }

    fn install(&self) -> Option<DetectedCommand> {
        let needs_install = !self.members.is_empty() || self.root.dependencies().next().is_some();
        needs_install.then(|| self.manager.install(&self.root.folder))
    }

    fn scripts<'w>(&'w self, package: &'w Package) -> Scripts<'w> {
        Scripts {
            package,
            manager: &self.manager,
        }
    }

    /// The members that have tests and say how to run them.
    fn tested_members(&self, tree: &Tree<'_>) -> Vec<&Package> {
        let is_tested = |member: &&Package| {
            let scripts = self.scripts(member);
            let finds_nothing = member.tests.is_empty() && scripts.needs_test_files();
            !is_illustration(&member.folder) && !finds_nothing && !scripts.commands(tree).checks.is_empty()
        };
        self.members.iter().filter(is_tested).collect()
    }

    /// The root, and those of the members that its script does not reach.
    fn with_root<'w>(&'w self, members: Vec<&'w Package>, root_steps: &[ShellStep]) -> Vec<&'w Package> {
        // These runners search every folder below them. Any other may be a script that goes through the members.
        let stays_at_root = |step: &ShellStep| ["mocha", "ava", "jasmine"].contains(&step.program.as_str());
        let names_members = |step: &ShellStep| step.arguments.iter().any(|word| word.contains("*/"));
        let runs: Vec<&ShellStep> = root_steps.iter().filter(|step| step.may_run_code()).collect();
        let leaves_members =
            !self.root.tests.is_empty() && runs.iter().all(|it| stays_at_root(it) && !names_members(it));

        let mut tested = vec![&self.root];
        if leaves_members {
            tested.extend(members);
        }
        tested
    }

    /// The builds of the members that these packages import, each after those that it needs.
    fn builds_for(&self, tree: &Tree<'_>, tested: &[&Package]) -> Vec<DetectedCommand> {
        let by_name: BTreeMap<&str, &Package> = self.packages().map(|package| (package.name(), package)).collect();
        let imported_by = |package: &Package| -> Vec<&Package> {
            package
                .dependencies()
                .filter_map(|(name, _)| by_name.get(name).copied())
                .collect()
        };

        // Each entry says whether what the package imports has been seen to.
        let mut waiting: Vec<(&Package, bool)> = tested
            .iter()
            .flat_map(|it| imported_by(it))
            .map(|it| (it, false))
            .collect();
        waiting.reverse();
        let mut seen = BTreeSet::new();
        let mut builds = Vec::new();
        while let Some((package, is_ready)) = waiting.pop() {
            if is_ready && package.is_imported_from_a_build(tree) {
                builds.push(self.scripts(package).build("other packages import what it builds"));
            } else if !is_ready && seen.insert(&package.folder) {
                waiting.push((package, true));
                waiting.extend(imported_by(package).into_iter().map(|it| (it, false)));
            }
        }
        builds
    }

    /// The folders below it whose package.json has no scripts, and so only sets the type of their modules.
    fn bare_packages_below(&self, tree: &Tree<'_>) -> Vec<String> {
        let is_bare = |folder: &&str| {
            let manifest = tree.json(folder, MANIFEST);
            within(folder, &self.root.folder).is_some()
                && manifest.get("scripts").is_none()
                && manifest.get("name").is_none()
        };
        tree.folders_with(&[MANIFEST])
            .into_iter()
            .filter(is_bare)
            .map(str::to_owned)
            .collect()
    }
}

/// Takes the checks that need a browser out of a part that has others.
fn leave_out_browsers(part: &mut Part) {
    if part.checks.iter().all(|check| needs_a_browser(&check.subject)) {
        return;
    }
    for check in part.checks.extract_if(.., |check| needs_a_browser(&check.subject)) {
        part.left_out.push(LeftOut::new(
            &check.folder,
            format!("`{}` needs a browser", check.subject),
        ));
    }
}

/// Whether a step runs the `test` script of every member.
fn runs_in_members(step: &ShellStep) -> bool {
    let has = |words: &[&str]| step.arguments.iter().any(|word| words.contains(&word.as_str()));
    let is_workspace_tool = ["turbo", "lerna"].contains(&step.program.as_str()) || has(&["turbo", "lerna"]);
    let is_recursive = ["npm", "pnpm", "yarn", "bun"].contains(&step.program.as_str())
        && has(&["-r", "--recursive", "--workspaces", "-ws", "--ws", "workspaces"]);
    let is_filtered = step
        .arguments
        .iter()
        .any(|word| word.starts_with("--filter") || word == "-F" || word == "--scope");
    (is_workspace_tool || is_recursive) && has(&["test"]) && !is_filtered
}

/// The tested `members` that a script leaves out, if all that it does is to run some others by their names.
fn passed_over(members: &[&Package], steps: &[ShellStep]) -> Vec<LeftOut> {
    let mut named = Vec::new();
    for step in steps.iter().filter(|step| step.may_run_code() && !step.runs_a_build()) {
        let arguments = Arguments::parse(&step.arguments, MEMBER_OPTIONS);
        let names: Vec<&str> = arguments.values(MEMBER_OPTIONS).map(|value| value.text).collect();
        let is_a_pattern = |name: &&str| name.contains(['*', '!', '{', '[']) || name.contains("...");
        let is_a_manager = ["npm", "pnpm", "bun"].contains(&step.program.as_str());
        if !is_a_manager || names.is_empty() || names.iter().any(is_a_pattern) {
            return Vec::new();
        }
        named.extend(names.into_iter().map(|name| name.trim_start_matches("./").to_owned()));
    }

    let is_named = |member: &Package| {
        let fits = |name: &String| {
            member.name().ends_with(name.as_str()) || member.folder.contains(name.trim_end_matches('/'))
        };
        named.is_empty() || named.iter().any(fits)
    };
    let others = members.iter().filter(|member| !is_named(member));
    others
        .map(|member| LeftOut::new(&member.folder, "the workspace's test script names only other members"))
        .collect()
}

/// Whether the members' own checks and builds do a step's work.
fn is_known_to_members(step: &ShellStep) -> bool {
    runs_in_members(step) || step.runs_a_build()
}

/// The patterns of the folders that belong to a package's workspace.
fn member_patterns(tree: &Tree<'_>, root: &Package) -> Vec<String> {
    let mut patterns = strings_at(&root.manifest, "/workspaces");
    patterns.extend(strings_at(&root.manifest, "/workspaces/packages"));
    patterns.extend(yaml_list(&tree.text(&root.folder, PNPM_WORKSPACE), "packages:"));
    patterns
}

/// The items of the list under a key at the top of a YAML file.
fn yaml_list(text: &str, key: &str) -> Vec<String> {
    let mut lines = text.lines().skip_while(|line| !line.starts_with(key));
    let first = lines.next().and_then(|line| line.strip_prefix(key));
    let rest = lines.take_while(|line| !line.starts_with(|character: char| character.is_alphabetic()));

    let lines = first
        .into_iter()
        .chain(rest)
        .map(|line| line.split('#').next().unwrap_or(line));
    let items = lines.flat_map(|line| line.trim().trim_start_matches("- ").split(','));
    let items = items.map(|item| item.trim_matches([' ', '[', ']', '\'', '"']));
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
