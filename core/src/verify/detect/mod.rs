//! Works out a project's set-up and checks from its own files.
//!
//! Each ecosystem's file finds its `Part`s: the folders that are tested on their own. `tasks` then weighs a `test` task
//! of make, just or mise against them, and `left_out` looks for tests that none of them runs.
//!
//! To add an ecosystem, copy `go.rs`, name the copy in [`Project::detect`], and add a case to `tests/`. If its set-up
//! installs something, add its commands to `installation.rs`.

mod cargo;
mod command;
mod go;
mod installation;
mod javascript;
mod jvm;
mod left_out;
mod part;
mod python;
mod tasks;
#[cfg(test)]
mod tests;
mod tree;
mod written;

use std::collections::BTreeSet;

pub use command::DetectedCommand;
pub use installation::Installation;
pub use left_out::LeftOut;
use serde::Serialize;
pub use written::ConfigText;

use self::command::Step;
use self::part::Part;
use self::tree::Tree;
use crate::base::error::Invalid;
use crate::invalid;
use crate::shell::CommandLine;
use crate::verify::files::CommitFiles;

/// A project, and the machine on which its commands are to run.
pub struct Project<'a> {
    /// Its files. Only those that [`files_to_read`] names need a text.
    pub files: &'a dyn CommitFiles,
    /// Whether the program of this name is on the commands' `PATH`.
    pub has_program: &'a dyn Fn(&str) -> bool,
}

/// The commands that were worked out for a project. All run at its top.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Detected {
    pub setup: Vec<DetectedCommand>,
    pub checks: Vec<DetectedCommand>,
    /// The tests that those checks do not run. Whoever shows the checks must show these too.
    pub left_out: Vec<LeftOut>,
}

/// The files whose text this module reads, in a project with these paths.
pub fn files_to_read<'p>(paths: &[&'p str]) -> Vec<&'p str> {
    let own_paths: Vec<&str> = paths.iter().copied().filter(|path| !tree::is_foreign(path)).collect();
    let readers = [
        python::is_read,
        javascript::is_read,
        cargo::is_read,
        jvm::is_read,
        tasks::is_read,
    ];
    let is_read = |path: &&str| readers.iter().any(|is_read| is_read(path));

    let mut wanted: Vec<&str> = own_paths.iter().copied().filter(is_read).collect();
    wanted.extend(javascript::tests_to_read(&own_paths));
    wanted.extend(cargo::sources_to_read(&own_paths));
    wanted
}

impl Project<'_> {
    /// Its set-up, and at least one check. The refusal says what to install, or asks for a check.
    pub fn detect(&self) -> Result<Detected, Invalid> {
        let tree = Tree::new(self);
        tree.expect_sound_manifests()?;
        let mut parts = [
            python::parts(&tree),
            javascript::parts(&tree),
            cargo::parts(&tree),
            go::parts(&tree),
            jvm::parts(&tree),
        ]
        .concat();
        // A runner that finds no test is better than no answer: the change may have deleted them all.
        let (tested, untested): (Vec<Part>, Vec<Part>) = parts.into_iter().partition(|part| part.has_tests);
        parts = tested;
        tasks::weigh_test_task(&tree, &mut parts);
        if parts.is_empty() {
            parts.extend(untested.into_iter().filter(|part| part.folder.is_empty()));
        }

        let left_out = left_out::find(&tree, &parts)?;
        if parts.is_empty() {
            return Err(invalid!(
                "cannot tell how to test this project",
                hint = "name the command that runs its tests, as in --check 'make test'"
            ));
        }

        let mut detected = Detected {
            left_out,
            ..Detected::default()
        };
        for part in parts {
            part.require_programs(&tree)?;
            detected.setup.extend(part.setup);
            detected.checks.extend(part.checks);
            detected.left_out.extend(part.left_out);
        }
        detected.setup = in_order_of_keeping(&tree, detected.setup);
        Ok(detected)
    }

    /// The checks of the base whose tests this project's own would no longer run, though their folder is still there.
    pub fn dropped_checks(&self, on_base: &Detected, own: &Detected) -> Vec<CommandLine> {
        let tree = Tree::new(self);
        let is_kept = |old: &DetectedCommand| {
            let does_its_work = |new: &DetectedCommand| new.folder == old.folder && new.subject == old.subject;
            own.checks
                .iter()
                .any(|new| new.command == old.command || does_its_work(new))
        };
        let dropped = on_base
            .checks
            .iter()
            .filter(|old| !is_kept(old) && !tree.files_below(&old.folder).is_empty());
        dropped.map(|old| old.command.clone()).collect()
    }

    /// The set-up that checks of the user's own need.
    pub fn setup_for(&self, checks: &[CommandLine]) -> Vec<DetectedCommand> {
        let tree = Tree::new(self);
        let steps: Vec<Step> = checks.iter().flat_map(Step::all_of).collect();
        let mut setup = setup_for_steps(&tree, &tasks::with_recipes(&tree, steps));
        setup.extend(
            checks
                .iter()
                .flat_map(|check| python::setup_for_text(&tree, "", &check.to_string())),
        );
        in_order_of_keeping(&tree, setup)
    }

    /// What a warm checkout can keep of this set-up.
    pub fn installation(&self, setup: &[CommandLine]) -> Installation {
        Installation::of(&Tree::new(self), setup)
    }
}

/// The set-up that these steps need, as far as their programs show.
fn setup_for_steps(tree: &Tree<'_>, steps: &[Step]) -> Vec<DetectedCommand> {
    let mut setup = javascript::setup_for(tree, steps);
    setup.extend(cargo::setup_for(tree, steps));
    for step in steps {
        setup.extend(python::setup_for_text(tree, &step.folder, &step.line));
    }
    setup
}

/// Each command once, with the installs first, since a warm checkout keeps only those that lead.
fn in_order_of_keeping(tree: &Tree<'_>, mut setup: Vec<DetectedCommand>) -> Vec<DetectedCommand> {
    let mut seen = BTreeSet::new();
    setup.retain(|it| seen.insert(it.command.words().to_vec()));
    setup.sort_by_cached_key(|it| !installation::only_installs(tree, &it.command));
    setup
}
