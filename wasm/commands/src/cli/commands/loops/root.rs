//! A state root: its loops, its identity, and the index of the Evidence that they have consumed.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::error::Invalid;
use agentkit_core::base::folder::Folder;
use agentkit_core::base::json::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::command_line;
use agentkit_core::orchestrate::loops::{Loop, RootIdentity};
use agentkit_core::{invalid, require};

use super::flags::STATE_ROOT;
use crate::cli::commands::keep_state_out_of;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::store::{StateFolder, Stored};
use crate::platform::system::System;

pub const LOOPS: &str = "loops";

/// Holds a folder for each run id, which holds one file that names the loop.
const CONSUMED: &str = "consumed";

const LOCK_OF_THE_ORIGINAL: &str = ".loop-runtime.lock";

/// At its real path.
pub struct Root<'a>(StateFolder<'a>);

impl<'a> Root<'a> {
    pub fn of_loop(system: &'a System<'a>, dir: &AbsPath) -> Result<Self> {
        Ok(Self(StateFolder {
            system,
            path: system.real_path(dir)?.join("../.."),
        }))
    }

    /// Gives a new root its identity, or checks that of a used one.
    pub fn establish(system: &'a System<'a>, path: &AbsPath) -> Result<()> {
        let root = Self(StateFolder {
            system,
            path: system.real_path_so_far(path),
        });
        // In this order, since a racing `init` writes the identity before its loop.
        if !root.loop_names().is_empty() || system.exists(&root.identity_file()) {
            return Ok(root.check_identity()?);
        }
        root.0
            .put_json(RootIdentity::FILE, &RootIdentity::new(system.new_id(), &root.0.path))
    }

    pub fn check_identity(&self) -> Result<(), Invalid> {
        let stored = <dyn Folder>::json(&self.0, RootIdentity::FILE).map_err(Invalid::from);
        stored.and_then(|identity| RootIdentity::check(&identity, &self.0.path)).map_err(|why| {
            let (path, remedy) = (&self.0.path, command_line([&*self.0.path]));
            invalid!("{path} is no valid state root: {why}. To use it here, run `agentkit loop adopt-root --state-root {remedy}`")
        })
    }

    pub fn recovery_command(&self) -> String {
        format!("adopt-root --state-root {}", self.0.path)
    }

    pub fn is_locked_by_the_original(&self) -> bool {
        self.0.system.exists(&self.0.path.join(LOCK_OF_THE_ORIGINAL))
    }

    /// All that agentkit keeps in the root.
    pub fn own_paths(&self) -> [AbsPath; 3] {
        [LOOPS, CONSUMED, RootIdentity::FILE].map(|name| self.0.path.join(name))
    }

    /// Takes a run's Evidence for this loop alone. After a crash, the same loop can take it again.
    pub fn consume(&self, run_id: &str, state: &Loop) -> Result<()> {
        let (system, index) = (self.0.system, self.0.path.join(CONSUMED));
        let entry = index.join(&Digest::of_bytes(run_id.as_bytes()).hex());
        let owner = state.consumer_name();
        system.make_dirs(&index)?;
        // No folder can be renamed onto one that holds a file, so at most one of two racing loops succeeds.
        let attempt = system.build_then_rename(&entry, &|draft| {
            system.make_dir(draft)?;
            system.create(&draft.join(&owner), b"")?;
            system.sync(draft)
        });
        let Ok(owners) = system.list(&entry) else {
            return attempt;
        };
        require!(
            owners == [owner],
            "the Evidence of run `{run_id}` has been used by the loop {}",
            owners.join(", ")
        );
        system.sync(&index)
    }

    fn identity_file(&self) -> AbsPath {
        self.0.path.join(RootIdentity::FILE)
    }

    /// Without the drafts that a killed `init` leaves.
    fn loop_names(&self) -> Vec<String> {
        let mut names = self.0.system.list(&self.0.path.join(LOOPS)).unwrap_or_default();
        names.retain(|name| !(name.starts_with('.') && name.ends_with(".tmp")));
        names
    }

    /// The loop of that name, if its journal and inputs are sound and it may be kept here.
    fn inspect(&self, name: &str, args: &Args) -> Result<Loop> {
        let (system, dir) = (self.0.system, self.0.path.join(LOOPS).join(name));
        require!(
            system.is_dir(&dir) && system.real_path(&dir)? == dir,
            "it is no real folder"
        );
        let stored = Stored::<Loop>::read(system, &dir)?;
        require!(
            *stored.state().loop_id == *name,
            "it holds the loop {}",
            stored.state().loop_id
        );
        if let Some(repository) = stored.state().audit_inputs(&stored.folder)? {
            keep_state_out_of(system, args, &self.0.path, &repository)?;
        }
        Ok(stored.state().clone())
    }
}

pub async fn adopt(system: &System<'_>, args: &Args) -> Result<Reply> {
    let path = system.real_path_so_far(&system.resolve(args.text(&STATE_ROOT)?)?);
    let root = Root(StateFolder {
        system,
        path: path.clone(),
    });
    let inspect = |name: &String| {
        root.inspect(name, args)
            .map_err(|why| invalid!("{LOOPS}/{name}: {}", why.to_string()))
    };
    let loops = root.loop_names().iter().map(inspect).collect::<Result<Vec<_>, _>>()?;
    require!(!loops.is_empty(), "{path} is no state root: it has no loop in {LOOPS}/");
    // The original keeps no index, and a copy may have left ours behind.
    for state in &loops {
        state
            .consumed_verification_run_ids
            .iter()
            .try_for_each(|run_id| root.consume(run_id, state))?;
    }
    let file = root.identity_file();
    let previous = system.exists(&file).then(|| system.read(&file).unwrap_or_default());
    let identity = RootIdentity::new(system.new_id(), &path).adopted(previous.as_deref(), system.now());
    root.0.put_json(RootIdentity::FILE, &identity)?;
    Ok(Reply::json(&json!({
        "adopted": true,
        "state_root": path,
        "state_root_id": identity.state_root_id,
        "loops": loops.len(),
        "previous_identity": identity.adopted_from,
    })))
}
