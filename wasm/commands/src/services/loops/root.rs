//! A state root for loops: the loops, the root's identity, and the index of the Evidence that they have consumed.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::error::Invalid;
use agentkit_core::base::folder::Folder;
use agentkit_core::base::id::Id;
use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::command_line;
use agentkit_core::orchestrate::loops::{Loop, RootIdentity};
use agentkit_core::{invalid, require};
use serde::Serialize;

use crate::failure::Result;
use crate::platform::store::{StateFolder, Stored};
use crate::platform::system::System;
use crate::services::state_root;

/// The folder, in a state root, that holds the loops.
pub(super) const LOOPS: &str = "loops";

/// The folder that holds a folder for each consumed run id, which holds one file that is named after the loop.
const CONSUMED: &str = "consumed";

/// The original package locks a whole state root with this file.
const LOCK_OF_THE_ORIGINAL: &str = ".loop-runtime.lock";

/// A copied or moved state root that is to be made valid where it now is.
pub struct AdoptRootRequest {
    pub state_root: AbsPath,
    pub may_keep_state_in_repository: bool,
}

/// A state root that has been given a new identity.
#[derive(Serialize)]
pub struct AdoptedRoot {
    /// Always true, since a refusal is a failure.
    pub adopted: bool,
    pub state_root: AbsPath,
    pub state_root_id: Id,
    /// How many loops it holds.
    pub loops: usize,
    pub previous_identity: Option<Value>,
}

/// Checks each loop of a state root, completes its index of consumed Evidence, and gives it a new identity.
pub fn adopt(system: &System<'_>, request: &AdoptRootRequest) -> Result<AdoptedRoot> {
    let root = LoopRoot::at(system, &request.state_root);
    let path = root.path();

    let mut loops = Vec::new();
    for name in root.loop_names() {
        match root.read_adoptable_loop(&name, request) {
            Ok(state) => loops.push(state),
            Err(failure) => return Err(invalid!("{LOOPS}/{name}: {failure}").into()),
        }
    }
    require!(!loops.is_empty(), "{path} is no state root: it has no loop in {LOOPS}/");

    // The original keeps no index, and a copy may have left ours behind.
    for state in &loops {
        for run_id in &state.consumed_verification_run_ids {
            root.consume(run_id, state)?;
        }
    }

    let previous = root.stored_identity();
    let identity = RootIdentity::new(system.new_id(), path).adopted(previous.as_deref(), system.now());
    root.folder.put_json(RootIdentity::FILE, &identity)?;
    Ok(AdoptedRoot {
        adopted: true,
        state_root: path.clone(),
        state_root_id: identity.state_root_id,
        loops: loops.len(),
        previous_identity: identity.adopted_from,
    })
}

/// A state root, by its real path.
pub(super) struct LoopRoot<'a> {
    folder: StateFolder<'a>,
}

impl<'a> LoopRoot<'a> {
    /// The state root at `path`, which need not exist yet.
    pub fn at(system: &'a System<'a>, path: &AbsPath) -> Self {
        let path = system.real_path_so_far(path);
        Self {
            folder: StateFolder { system, path },
        }
    }

    /// The state root that holds the loop in `dir`.
    pub fn around_loop(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        let path = system.real_path(dir)?.join("../..");
        Ok(Self {
            folder: StateFolder { system, path },
        })
    }

    pub fn path(&self) -> &AbsPath {
        &self.folder.path
    }

    /// Gives a new root its identity, or checks that of a used one.
    pub fn establish(&self) -> Result<()> {
        let system = self.folder.system;
        // The loops are looked at first, since a racing `init` writes the identity before its loop.
        if !self.loop_names().is_empty() || system.exists(&self.identity_file()) {
            return Ok(self.check_identity()?);
        }
        let identity = RootIdentity::new(system.new_id(), self.path());
        self.folder.put_json(RootIdentity::FILE, &identity)
    }

    /// Refuses a root that has no identity, or was copied or moved here.
    pub fn check_identity(&self) -> Result<(), Invalid> {
        let path = self.path();
        let checked = match <dyn Folder>::json(&self.folder, RootIdentity::FILE) {
            Ok(identity) => RootIdentity::check(&identity, path),
            Err(damage) => Err(damage.into()),
        };
        checked.map_err(|why| {
            let adopt = command_line(["agentkit", "loop", "adopt-root", "--state-root", path]);
            invalid!("{path} is no valid state root: {why}. To use it here, run `{adopt}`")
        })
    }

    pub fn is_locked_by_the_original(&self) -> bool {
        self.folder.system.exists(&self.path().join(LOCK_OF_THE_ORIGINAL))
    }

    /// All that agentkit keeps in the root.
    pub fn own_paths(&self) -> [AbsPath; 3] {
        [LOOPS, CONSUMED, RootIdentity::FILE].map(|name| self.path().join(name))
    }

    /// Takes a run's Evidence for this loop alone. After a crash, the same loop can take it again.
    pub fn consume(&self, run_id: &str, state: &Loop) -> Result<()> {
        let system = self.folder.system;
        let index = self.path().join(CONSUMED);
        let entry = index.join(&Digest::of_bytes(run_id.as_bytes()).hex());
        system.make_dirs(&index)?;

        // No folder can be renamed onto one that holds a file, so at most one of two racing loops succeeds.
        let attempt = system.build_then_rename(&entry, &|draft| {
            system.make_dir(draft)?;
            system.create(&draft.join(&state.consumer_name()), b"")?;
            system.sync(draft)
        });
        let Ok(consumers) = system.list(&entry) else {
            return attempt;
        };
        state.expect_sole_consumer(run_id, &consumers)?;
        system.sync(&index)
    }

    fn identity_file(&self) -> AbsPath {
        self.path().join(RootIdentity::FILE)
    }

    /// The bytes of the identity file, if there is one. They are empty if it cannot be read.
    fn stored_identity(&self) -> Option<Vec<u8>> {
        let file = self.identity_file();
        if !self.folder.system.exists(&file) {
            return None;
        }
        Some(self.folder.system.read(&file).unwrap_or_default())
    }

    /// The names of the loops, without the drafts that a killed `init` leaves.
    fn loop_names(&self) -> Vec<String> {
        let is_a_draft = |name: &str| name.starts_with('.') && name.ends_with(".tmp");
        let mut names = self.folder.system.list(&self.path().join(LOOPS)).unwrap_or_default();
        names.retain(|name| !is_a_draft(name));
        names
    }

    /// The loop of that name, if its journal and inputs are sound and it may be kept here.
    fn read_adoptable_loop(&self, name: &str, request: &AdoptRootRequest) -> Result<Loop> {
        let system = self.folder.system;
        let dir = self.path().join(LOOPS).join(name);
        require!(
            system.is_dir(&dir) && system.real_path(&dir)? == dir,
            "it is no real folder"
        );

        let stored = Stored::<Loop>::read(system, &dir)?;
        let state = stored.state();
        require!(*state.loop_id == *name, "it holds the loop {}", state.loop_id);

        let repository = state.audit_inputs(&stored.folder)?;
        if let Some(repository) = repository
            && !request.may_keep_state_in_repository
        {
            state_root::expect_outside_named(system, self.path(), &repository)?;
        }
        Ok(stored.into_state())
    }
}
