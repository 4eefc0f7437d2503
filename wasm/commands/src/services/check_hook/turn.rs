//! Where the turn that an agent wants to end has worked, and whether it has changed code there.

use std::collections::BTreeSet;

use agentkit_core::audit::{TurnWork, WorktreeFiles};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::time::Timestamp;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::trace::Project;

use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::system::System;

/// The place of a turn's work.
pub struct Workplace<'a> {
    system: &'a System<'a>,
    turn: &'a TurnWork,
    /// The top of the worktree. Outside a repository it is the agent's folder.
    pub top: AbsPath,
    git: Option<Git<'a>>,
}

impl<'a> Workplace<'a> {
    /// The worktree of the agent's `folder`, unless the turn has edited code only in another of the same repository.
    pub async fn find(system: &'a System<'a>, turn: &'a TurnWork, folder: &AbsPath) -> Self {
        let mut git = Git::discover(system, folder).await.ok();
        if let Some(own) = &git
            && let Some(other) = other_edited_worktree(own, turn).await
        {
            git = Some(Git::new(system, other));
        }
        Self {
            system,
            turn,
            top: git.as_ref().map_or(folder, |git| &git.dir).clone(),
            git,
        }
    }

    /// Whether the turn has changed code here.
    pub async fn has_changed_code(&self) -> bool {
        if self.turn.edited.iter().any(|file| file.below(&self.top).is_some()) {
            return true;
        }
        let Some(git) = self.git.as_ref().filter(|_| self.turn.may_have_edited_unseen) else {
            return false;
        };
        match self.turn.started_at {
            // If Git cannot tell, the check will say why.
            Some(start) => is_code_written_since(self.system, git, start).await.unwrap_or(true),
            None => true,
        }
    }

    /// Where HEAD was before the turn's own commits, if it has made any. On the main branch they would pass for the base.
    pub async fn starting_commit(&self) -> Option<ObjectId> {
        let moved = self.git.as_ref()?.head_move_after(self.turn.started_at?).await.ok()??;
        moved.is_by_commits.then_some(moved.from)
    }
}

/// The one worktree that has all the turn's edits of this repository, if that is not the one of `own`.
async fn other_edited_worktree(own: &Git<'_>, turn: &TurnWork) -> Option<AbsPath> {
    if turn.edited.is_empty() {
        return None;
    }
    let worktrees = own.worktrees().await.ok()?;
    // One worktree can lie inside another.
    let holder = |file: &AbsPath| {
        let around = worktrees.iter().filter(|top| file.below(top).is_some());
        around.max_by_key(|top| top.len())
    };
    let mut edited: BTreeSet<&AbsPath> = turn.edited.iter().filter_map(holder).collect();
    let only = edited.pop_first().filter(|_| edited.is_empty())?;
    (*only != own.dir).then(|| only.clone())
}

/// Most commands that could write anything write nothing, so the disk is asked.
async fn is_code_written_since(system: &System<'_>, git: &Git<'_>, start: Timestamp) -> Result<bool> {
    let mut paths = git.uncommitted_paths().await?;
    paths.extend(git.paths_committed_after(start).await?);
    // A merge brings in commits that are older than the turn.
    if let Some(moved) = git.head_move_after(start).await? {
        paths.extend(git.changed_paths(&moved.from, "HEAD").await?);
    }

    let project = Project::new(system, Some(&git.dir));
    let is_written = |path: &String| system.last_touched(&git.dir.join(path)) >= Some(start);
    Ok(paths
        .iter()
        .any(|path| is_written(path) && TurnWork::is_code(&project, path)))
}
