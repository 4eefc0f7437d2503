//! Keeps a state root where the work under test cannot reach it.

use agentkit_core::base::path::AbsPath;
use agentkit_core::require;

use crate::failure::Result;
use crate::platform::system::{Access, System};

/// What a contract names in place of a repository.
pub const NO_REPOSITORY: &str = "none";

/// Refuses a state root inside `repository`, whatever links lead there.
pub fn expect_outside(system: &System<'_>, state_root: &AbsPath, repository: &AbsPath) -> Result<()> {
    let real_root = system.real_path_so_far(state_root);
    let real_repository = system.real_path_so_far(repository);
    require!(
        real_root.below(&real_repository).is_none(),
        "the state root {state_root} is inside {repository}",
        hint = "choose another --state-root, or give --allow-repository-state"
    );
    Ok(())
}

/// Like [`expect_outside`], for a repository as a contract names it. It may name none, or one that is not here.
pub fn expect_outside_named(system: &System<'_>, state_root: &AbsPath, repository: &str) -> Result<()> {
    let path = system.resolve(repository)?;
    if repository == NO_REPOSITORY || !system.exists(&path) {
        return Ok(());
    }
    expect_outside(system, state_root, &path)
}

/// The state root or else the nearest thing above it that exists, and whether that is a folder that can be written.
pub fn nearest_existing(system: &System<'_>, state_root: &AbsPath) -> (AbsPath, bool) {
    let mut ancestors = state_root.ancestors();
    let nearest = ancestors.find(|path| system.exists(path)).unwrap_or_else(AbsPath::root);
    let is_writable = system.is_dir(&nearest) && system.can_access(Access::Write, &nearest);
    (nearest, is_writable)
}
