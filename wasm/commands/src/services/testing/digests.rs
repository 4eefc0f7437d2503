//! The digests that tell whether an installation or a result of an earlier check still holds.

use std::collections::BTreeSet;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::{Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::shell::CommandLine;
use agentkit_core::verify::checkout::warm;
use agentkit_core::verify::detect::Installation;
use agentkit_core::verify::experiments::FileEdit;

use super::{Revision, TreeContent, TreeRunner};
use crate::platform::git::{SUBMODULE_MODE, TreeEntry};
use crate::services::checks::CheckEnvironment;

impl TreeContent<'_> {
    /// A digest that is the same for the same files.
    pub fn digest(&self) -> Digest {
        let mut taken = BTreeSet::new();
        let mut written = Vec::new();
        for edit in self.edits {
            match edit {
                FileEdit::Take(path) => {
                    taken.insert(path.as_str());
                }
                FileEdit::Write { path, bytes } => written.push((path, Digest::of_bytes(bytes))),
            }
        }
        let own_files = digest_of_files(self.revision, |_| true);
        let taken_files = digest_of_files(self.other, |entry| taken.contains(entry.path.as_str()));
        Digest::of_json(&json!([own_files, taken, taken_files, written]))
    }
}

impl TreeRunner<'_> {
    /// The digest of all that would make these `commands` install something else in a tree of that `revision`.
    pub(super) fn digest_of_inputs(
        &self,
        tree: &AbsPath,
        revision: &Revision,
        commands: &[CommandLine],
        installation: &Installation,
    ) -> Digest {
        let files: BTreeSet<&str> = installation.inputs.iter().map(String::as_str).collect();
        let files = digest_of_files(revision, |entry| {
            entry.mode == SUBMODULE_MODE
                || warm::calls_for_a_new_tree(&entry.path)
                || files.contains(entry.path.as_str())
        });
        let environment = self.isolation(tree).environment(self.profile);
        let commands: Vec<_> = commands
            .iter()
            .map(|command| self.identify(tree, command.words(), &environment))
            .collect();

        let state = self.state;
        let sandbox = state
            .sandbox
            .as_ref()
            .map(|it| (&it.engine, &it.home, &it.read, &it.write));
        let agentkit = self.system.host.sources_digest();
        Digest::of_json(&json!([
            files,
            installation.layout,
            commands,
            state.variables,
            sandbox,
            state.boot,
            agentkit
        ]))
    }

    /// The digest of all but the files that the results of the checks depend on.
    pub fn digest_of_settings(&self) -> Digest {
        let tree = self.checkout.tree();
        let environment = self.isolation(&tree).environment(self.profile);
        let setup = self.setup.iter().map(CommandLine::words);
        let commands = setup.chain(self.checks().map(|check| &check.argv[..]));
        let commands: Vec<_> = commands.map(|argv| self.identify(&tree, argv, &environment)).collect();

        let state = self.state;
        let agentkit = self.system.host.sources_digest();
        Digest::of_json(&json!([
            commands,
            environment.variables,
            state.sandbox,
            state.timeout_ms,
            agentkit
        ]))
    }

    /// The words of a command, with the installed program that it starts, which an upgrade changes.
    fn identify(&self, tree: &AbsPath, argv: &[String], environment: &CheckEnvironment) -> Value {
        let name = argv.first().filter(|name| !name.contains('/') || name.starts_with('/'));
        let program = name.and_then(|name| self.isolation(tree).find_program(name, environment));
        let stamp = program.and_then(|program| self.system.stat(&program));
        json!([argv, stamp.map(|stat| (stat.size, stat.modified_ms))])
    }
}

/// A digest of the `wanted` files of a commit. Two commits with the same files have the same.
fn digest_of_files(revision: &Revision, wanted: impl Fn(&TreeEntry) -> bool) -> Digest {
    let entries = revision.entries.iter().filter(|entry| wanted(entry));
    let fields = entries.flat_map(|entry| [&entry.mode, &entry.id, &entry.path, "\0"]);
    Digest::of_bytes(fields.collect::<String>().as_bytes())
}
