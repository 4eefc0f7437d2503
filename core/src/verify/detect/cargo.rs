//! Cargo: one check for each workspace, and for each crate outside one.

use std::collections::BTreeSet;

use super::command::Step;
use super::part::{Part, Program};
use super::tasks::options_of_test_task;
use super::tree::{Tree, entries_at, is_aside, is_foreign, is_named_by, joined, nearest, strings_at, within};
use super::{DetectedCommand, LeftOut};
use crate::base::json::Value;
use crate::base::path::{file_name, parent_folder};
use crate::base::terminal::some_of;
use crate::languages::{self, RUST};
use crate::shell::CommandLine;

const MANIFEST: &str = "Cargo.toml";

/// Text that a file with a test holds. Searching for it is much quicker than reading every file as tokens.
const TEST_MARKS: &[&str] = &["#[test", "::test]", "::test(", "#[rstest"];

const TOOLCHAIN: Program = Program {
    name: "cargo",
    source: "Rust from https://rustup.rs",
};

pub(super) fn is_read(path: &str) -> bool {
    file_name(path) == MANIFEST
}

/// The sources that show whether a crate has tests. That matters only where a project has several parts.
pub(super) fn sources_to_read<'p>(paths: &[&'p str]) -> Vec<&'p str> {
    let own_paths = || paths.iter().copied();
    let is_manifest = |path: &&str| languages::manifests().any(|name| name == file_name(path));
    let manifests = own_paths().filter(is_manifest);
    if manifests.filter(|path| !is_aside(parent_folder(path))).count() < 2 {
        return Vec::new();
    }

    // A crate with a folder of tests needs no closer look.
    let crates: BTreeSet<&str> = own_paths().filter(|path| is_read(path)).map(parent_folder).collect();
    let sources = || own_paths().filter(|path| path.ends_with(".rs"));
    let with_crate = || sources().filter_map(|path| Some((nearest(&crates, path)?, path)));
    let tested = with_crate().filter(|(folder, path)| is_integration_test(folder, path));
    let tested: BTreeSet<&str> = tested.map(|(folder, _)| folder).collect();
    let unsure = with_crate().filter(|(folder, _)| !tested.contains(folder));
    unsure.map(|(_, path)| path).collect()
}

pub(super) fn parts(tree: &Tree<'_>) -> Vec<Part> {
    let crates = tree.folders_with(&[MANIFEST]);
    let tested = crates_with_tests(tree, &crates);

    let mut claimed = BTreeSet::new();
    let mut parts = Vec::new();
    for folder in &crates {
        if claimed.contains(folder) || is_aside(folder) {
            continue;
        }
        let manifest = tree.toml(folder, MANIFEST);
        let members = members_of(tree, folder, &manifest, &crates);
        claimed.extend(members.iter().copied());

        let mut part = part_at(tree, folder, &manifest);
        part.has_tests = tested.contains(folder) || members.iter().any(|member| tested.contains(member));
        let tested_members = members.intersection(&tested).copied();
        part.left_out
            .extend(beyond_default_members(folder, &manifest, tested_members));
        part.members = members.into_iter().map(str::to_owned).collect();
        parts.push(part);
    }
    parts
}

/// The set-up for those of the steps that start Cargo.
pub(super) fn setup_for(tree: &Tree<'_>, steps: &[Step]) -> Vec<DetectedCommand> {
    let cargo_steps = steps.iter().filter(|step| step.starts(&["cargo"]));
    let folders: BTreeSet<&str> = cargo_steps.map(|step| step.folder.as_str()).collect();
    if folders.is_empty() {
        return Vec::new();
    }
    let needed = parts(tree)
        .into_iter()
        .filter(|part| folders.contains(part.folder.as_str()));
    needed.flat_map(|part| part.setup).collect()
}

fn part_at(tree: &Tree<'_>, folder: &str, manifest: &Value) -> Part {
    let path = joined(folder, MANIFEST);
    let mut part = Part::new(folder, &[&RUST]);
    part.programs.push(TOOLCHAIN);

    // Without a lock file, each check would ask the registry again.
    let is_workspace = manifest.get("workspace").is_some();
    let has_dependencies = is_workspace || tree.text(folder, MANIFEST).contains("dependencies");
    if has_dependencies && !tree.has(folder, "Cargo.lock") {
        let command = CommandLine::new("cargo", ["generate-lockfile"]);
        let reason = format!("{path} has no lock file");
        part.setup.push(DetectedCommand::in_folder(folder, command, reason));
    }

    let mut command = CommandLine::new("cargo", ["test", "--no-fail-fast"]);
    if is_workspace && manifest.pointer("/workspace/default-members").is_none() {
        command = command.with(["--workspace"]);
    }
    let features = options_of_test_task(tree, folder, "cargo", &["--features", "-F"], &["--all-features"]);
    if features.is_empty() {
        part.left_out.extend(beyond_default_features(folder, manifest));
    }
    let kind = if is_workspace { "workspace" } else { "crate" };
    let reason = format!("{path} makes a Rust {kind}");
    let check = DetectedCommand::in_folder(folder, command.with(&features), reason);
    part.checks
        .push(check.with_subject(format!("Cargo {}", features.join(" "))));
    part
}

/// The crates below a workspace that belong to it. Cargo also counts those that a member depends on.
fn members_of<'t>(tree: &Tree<'_>, folder: &str, manifest: &Value, crates: &BTreeSet<&'t str>) -> BTreeSet<&'t str> {
    if manifest.get("workspace").is_none() {
        return BTreeSet::new();
    }
    let named = strings_at(manifest, "/workspace/members");
    let excluded = strings_at(manifest, "/workspace/exclude");
    let is_member = |inner: &&str| {
        let Some(path) = within(inner, folder).filter(|path| !path.is_empty()) else {
            return false;
        };
        if excluded
            .iter()
            .any(|excluded| within(path, &joined("", excluded)).is_some())
        {
            return false;
        }
        is_named_by(&named, path) || (!is_aside(path) && tree.toml(inner, MANIFEST).get("workspace").is_none())
    };
    crates.iter().copied().filter(is_member).collect()
}

/// The members with tests that a workspace itself leaves out of a plain `cargo test`.
fn beyond_default_members<'t>(folder: &str, manifest: &Value, tested: impl Iterator<Item = &'t str>) -> Vec<LeftOut> {
    let defaults = strings_at(manifest, "/workspace/default-members");
    if defaults.is_empty() {
        return Vec::new();
    }
    let others = tested.filter(|member| !is_named_by(&defaults, within(member, folder).unwrap_or(member)));
    others
        .map(|member| LeftOut::new(member, "it is not among the workspace's default members"))
        .collect()
}

/// What a plain `cargo test` does not even compile, if the crate has features that are off by default.
fn beyond_default_features(folder: &str, manifest: &Value) -> Option<LeftOut> {
    let mut off: BTreeSet<&str> = entries_at(manifest, "/features")
        .map(|(name, _)| name.as_str())
        .collect();
    let mut waiting = vec!["default".to_owned()];
    while let Some(name) = waiting.pop() {
        if off.remove(name.as_str()) {
            waiting.extend(strings_at(manifest, &format!("/features/{name}")));
        }
    }
    if off.is_empty() {
        return None;
    }
    let reason = format!("the code behind features that are off by default: {}", some_of(off));
    Some(LeftOut::new(&joined(folder, MANIFEST), reason))
}

fn crates_with_tests<'t>(tree: &Tree<'_>, crates: &BTreeSet<&'t str>) -> BTreeSet<&'t str> {
    // A file that was not read may hold a test.
    let may_hold_test = |path| {
        tree.read(path)
            .is_none_or(|text| TEST_MARKS.iter().any(|mark| text.contains(mark)))
    };

    let mut tested = BTreeSet::new();
    for path in tree
        .paths()
        .iter()
        .filter(|path| path.ends_with(".rs") && !is_foreign(path))
    {
        if let Some(folder) = nearest(crates, path)
            && !tested.contains(folder)
            && (is_integration_test(folder, path) || may_hold_test(path))
        {
            tested.insert(folder);
        }
    }
    tested
}

fn is_integration_test(crate_folder: &str, path: &str) -> bool {
    within(path, crate_folder).is_some_and(|inner| inner.starts_with("tests/"))
}
