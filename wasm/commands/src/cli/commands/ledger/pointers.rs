//! Which ledger is meant when none is named.
//!
//! The state home has a folder for each repository, or plain folder, in which `agentkit ledger` has begun one. Each
//! file there holds a ledger's path. They are only hints: whether a ledger is open, its own journal says.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::orchestrate::ledger::Ledger;

use super::flags::LEDGER;
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::store::{self, StateFolder, Stored};
use crate::platform::system::System;

pub struct RepositoryLocation {
    /// The top of its Git work tree.
    pub repository: Option<AbsPath>,
    /// The same in every worktree of a repository.
    identity: AbsPath,
}

/// A file that holds a ledger's path.
struct Pointer {
    file: AbsPath,
    ledger: AbsPath,
}

pub async fn usual_ledger(system: &System<'_>) -> Result<AbsPath> {
    let pointers = RepositoryLocation::here(system).await?.pointers(system)?.into_iter();
    let known: Vec<_> = pointers
        .map(|pointer| pointer.ledger)
        .filter(|dir| store::exists(system, dir))
        .collect();
    if let [only] = known.as_slice() {
        return Ok(only.clone());
    }
    let (mut open, mut ended) = (Vec::new(), Vec::new());
    for dir in known {
        match ending(system, &dir) {
            Some(at) => ended.push((at, dir)),
            None => open.push(dir),
        }
    }
    if open.len() > 1 {
        let open = some_of(&open);
        fail!(
            InvalidInput,
            "several ledgers are open here; name one with {LEDGER} or AGENTKIT_LEDGER: {open}"
        );
    }
    let Some(dir) = open.pop().or_else(|| ended.into_iter().max().map(|(_, dir)| dir)) else {
        fail!(
            InvalidInput,
            "no ledger was begun here; run `agentkit ledger plan FILE`, or name one with {LEDGER}"
        );
    };
    Ok(dir)
}

impl RepositoryLocation {
    pub async fn here(system: &System<'_>) -> Result<Self> {
        let git = Git::new(system, system.resolve(".")?);
        let answer = async {
            git.start(&["rev-parse", "--show-toplevel", "--git-common-dir"])?
                .text()
                .await
        };
        let answer = answer.await.unwrap_or_default();
        let [repository, common] = [0, 1].map(|line| {
            answer
                .lines()
                .nth(line)
                .map(|path| system.join_through_links(&git.dir, path))
        });
        Ok(Self {
            repository,
            identity: system.real_path_so_far(&common.unwrap_or(git.dir)),
        })
    }

    /// Notes a new ledger, and forgets those that have ended. Returns whether it is now the usual one here.
    pub fn remember(&self, system: &System<'_>, ledger: &AbsPath) -> Result<bool> {
        let mut is_alone = true;
        for Pointer { file, ledger: dir } in self.pointers(system)?.into_iter().filter(|it| it.ledger != *ledger) {
            if !store::exists(system, &dir) || ending(system, &dir).is_some() {
                system.remove_all(&file);
            } else {
                is_alone = false;
            }
        }
        let folder = StateFolder {
            system,
            path: self.folder(system)?,
        };
        folder.put(&name_of(ledger), ledger.as_bytes()).map(|()| is_alone)
    }

    fn pointers(&self, system: &System<'_>) -> Result<Vec<Pointer>> {
        let folder = self.folder(system)?;
        let read = |name: String| {
            let dir: AbsPath = String::from_utf8(system.read(&folder.join(&name)).ok()?)
                .ok()?
                .parse()
                .ok()?;
            (name == name_of(&dir)).then(|| Pointer {
                file: folder.join(&name),
                ledger: dir,
            })
        };
        Ok(system
            .list(&folder)
            .unwrap_or_default()
            .into_iter()
            .filter_map(read)
            .collect())
    }

    fn folder(&self, system: &System<'_>) -> Result<AbsPath> {
        Ok(system
            .state_home()?
            .join("orchestrate/places")
            .join(&name_of(&self.identity)))
    }
}

fn name_of(path: &AbsPath) -> String {
    Digest::of_bytes(path.as_bytes()).hex()
}

/// When a ledger was closed, in milliseconds. One that cannot be read counts as open, so that it is not passed over.
fn ending(system: &System<'_>, dir: &AbsPath) -> Option<i64> {
    let stored = Stored::<Ledger>::read(system, dir).ok()?;
    stored
        .state()
        .lifecycle
        .as_ref()
        .map(|_| stored.state().updated_at.millis())
}
