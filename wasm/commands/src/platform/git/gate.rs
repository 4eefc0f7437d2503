//! The Git gate: the workdir is the Artifact, no more and no less.

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectId};
use agentkit_core::protocol::profile::Profile;
use agentkit_core::verify::run::{OwnCheckout, Run};

use super::Git;
use super::tree::{PendingStatus, TreeState, WorkTree};
use crate::failure::{ErrorKind, Result, fail};
use crate::platform::system::System;

/// A workdir that has passed the gate. Checks can only be run through one.
pub struct GatedWorkdir<'a> {
    pub git: Git<'a>,
    pub repository_identity: String,
    pub is_shallow: bool,
    /// There if the workdir is a checkout of our own, where commands may leave untracked files.
    pub checkout: Option<OwnCheckout>,
    artifact: ObjectId,
    tree: WorkTree<'a>,
    /// The paths of agentkit's own state that lie in the workdir.
    own_files: Vec<String>,
}

/// A run's gate, which git is working on while the caller does something else.
pub struct PendingGate<'r, 'a> {
    run: &'r Run,
    runs: AbsPath,
    gate: GatedWorkdir<'a>,
    look: Option<PendingStatus<'a>>,
}

impl<'a> GatedWorkdir<'a> {
    /// `workdir` is a real path. Untracked files at or below `state_paths` do not count.
    pub async fn pass(
        system: &'a System<'a>,
        workdir: &AbsPath,
        artifact: &ArtifactRef,
        state_paths: impl IntoIterator<Item = &AbsPath>,
    ) -> Result<Self> {
        Self::pass_in(system, workdir, artifact, state_paths, None).await
    }

    /// Like [`Self::pass`]. In a checkout of our own, the untracked files that are recorded do not count either.
    pub async fn pass_in(
        system: &'a System<'a>,
        workdir: &AbsPath,
        artifact: &ArtifactRef,
        state_paths: impl IntoIterator<Item = &AbsPath>,
        checkout: Option<OwnCheckout>,
    ) -> Result<Self> {
        let mut gate = Self::before(system, workdir, artifact, state_paths, checkout);
        // The slow questions run while the first is answered. If that answer is no, their failures do not matter.
        let roots = gate
            .git
            .start(&["rev-list", "--max-parents=0", &artifact.artifact_sha, "--"]);
        let look = gate.tree.begin_look();
        let repository = gate.git.repository_of(artifact).await?;
        gate.is_shallow = repository.is_shallow;
        gate.tree.watch_index(repository.index);
        let state = gate.tree.finish_look(look?).await?;
        gate.judge(state)?;
        gate.repository_identity = artifact
            .object_format
            .repository_identity(roots?.text().await?.lines().collect());
        Ok(gate)
    }

    /// Sets git to work on the gate of a run under way, whose state is in `runs`.
    pub fn begin<'r>(system: &'a System<'a>, run: &'r Run, runs: AbsPath) -> PendingGate<'r, 'a> {
        let mut gate = Self::before(
            system,
            &run.workdir,
            &run.artifact_ref,
            Some(&runs),
            run.checkout.clone(),
        );
        let look = run.has_whole_history.then(|| gate.tree.begin_look().ok()).flatten();
        PendingGate { run, runs, gate, look }
    }

    /// Nothing has been looked at yet.
    fn before<'p>(
        system: &'a System<'a>,
        workdir: &AbsPath,
        artifact: &ArtifactRef,
        state_paths: impl IntoIterator<Item = &'p AbsPath>,
        checkout: Option<OwnCheckout>,
    ) -> Self {
        let git = Git::new(system, workdir.clone());
        let in_workdir = |path| system.real_path_so_far(path).below(workdir).map(str::to_owned);
        Self {
            tree: WorkTree::new(git.clone()),
            git,
            repository_identity: String::new(),
            is_shallow: false,
            checkout,
            artifact: artifact.artifact_sha.clone(),
            own_files: state_paths.into_iter().filter_map(in_workdir).collect(),
        }
    }

    /// Refuses another repository than the one that was frozen.
    pub fn in_repository(self, frozen: &str) -> Result<Self> {
        if self.repository_identity != frozen {
            fail!(
                StalePrecondition,
                "{} is not the repository that was frozen: its root commits differ",
                self.git.dir
            );
        }
        Ok(self)
    }

    /// Refuses an Artifact that differs from `base` in a path that the profile protects.
    pub async fn check_protected_paths(&self, profile: &Profile, base: &ObjectId) -> Result<()> {
        if profile.protected_verifier_paths.is_empty() {
            return Ok(());
        }
        let changed = self.git.changed_paths(base, &self.artifact).await?;
        profile
            .guard(&changed)
            .map_err(|breach| crate::failure::Failure::from(breach).with_kind(ErrorKind::ProtectedPathViolation))
    }

    /// Whether the Artifact holds `path`, from the top of the workdir.
    pub async fn tracks(&self, path: &str) -> Result<bool> {
        Ok(self
            .git
            .start(&["cat-file", "-e", &format!("{}:{path}", self.artifact)])?
            .try_bytes()
            .await?
            .is_ok())
    }

    /// Looks at HEAD and the tree after a command. What was found of the commits cannot change, since their ids are digests.
    pub async fn pass_again(&mut self) -> Result<()> {
        if !self.git.system.exists(&self.git.dir.join(".git")) {
            fail!(
                StalePrecondition,
                "the workdir {} is no longer a Git worktree",
                self.git.dir
            );
        }
        let look = self.tree.begin_look()?;
        let state = self.tree.finish_look(look).await?;
        if let Some(checkout) = &mut self.checkout {
            checkout.untracked.extend(state.untracked.iter().cloned());
        }
        self.judge(state)
    }

    fn judge(&self, state: TreeState) -> Result<()> {
        let (workdir, artifact) = (&self.git.dir, &self.artifact);
        if state.head != **artifact {
            fail!(
                StalePrecondition,
                "HEAD of {workdir} is {}, not the Artifact {artifact}; check that out",
                state.head
            );
        }
        let is_ours = |path: &str| {
            self.own_files
                .iter()
                .any(|own| agentkit_core::base::path::below(path, own).is_some())
                || self
                    .checkout
                    .as_ref()
                    .is_some_and(|checkout| checkout.untracked.contains(path))
        };
        let untracked = state
            .untracked
            .iter()
            .filter(|path| !is_ours(path))
            .map(|path| format!("{path} (untracked)"));
        let dirt: Vec<_> = state.changed.into_iter().chain(untracked).collect();
        if !dirt.is_empty() {
            fail!(
                StalePrecondition,
                "{workdir} differs from the commit: {}. Commit, undo or ignore that",
                some_of(&dirt)
            );
        }
        Ok(())
    }
}

impl<'a> PendingGate<'_, 'a> {
    /// An id is a digest of the commit's whole history, so what was found there at the start still holds, and a walk that
    /// can take seconds is spared. Whatever is not plainly in order goes through the full gate, which has the words for it.
    pub async fn pass(self) -> Result<GatedWorkdir<'a>> {
        let Self {
            run,
            runs,
            mut gate,
            look,
        } = self;
        if let Some(look) = look
            && let Some(index) = gate.git.index_if_not_shallow().await
            && gate
                .tree
                .finish_look(look)
                .await
                .and_then(|state| gate.judge(state))
                .is_ok()
        {
            gate.tree.watch_index(index);
            return Ok(GatedWorkdir {
                repository_identity: run.runtime_repository_identity.clone(),
                ..gate
            });
        }
        let gate = GatedWorkdir::pass_in(
            gate.git.system,
            &run.workdir,
            &run.artifact_ref,
            Some(&runs),
            gate.checkout,
        )
        .await?;
        gate.in_repository(&run.runtime_repository_identity)
    }
}
