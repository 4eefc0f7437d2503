//! The Git gate. It gathers the facts about a workdir, and the core's [`TreeGate`] says whether that is the Artifact.

use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectId};
use agentkit_core::protocol::profile::Profile;
use agentkit_core::protocol::tree_gate::{TreeGate, TreeStatus};
use agentkit_core::verify::run::{OwnCheckout, Run};

use super::Git;
use super::tree::{PendingStatus, WorkTree};
use crate::failure::{ErrorKind, Failure, Result, fail};
use crate::platform::system::System;

/// A workdir that has passed the gate. Checks can only be run through one.
pub struct GatedWorkdir<'a> {
    pub git: Git<'a>,
    /// The digest of the repository's root commits.
    pub repository_identity: String,
    pub is_shallow: bool,
    /// Present if the workdir is a checkout of our own, where commands may leave untracked files.
    pub checkout: Option<OwnCheckout>,
    artifact: ObjectId,
    tree: WorkTree<'a>,
    /// The paths of agentkit's own state that lie in the workdir, from its top.
    state_paths: Vec<String>,
}

/// The gate of a run under way, which Git is working on while the caller does something else.
pub struct PendingGate<'r, 'a> {
    run: &'r Run,
    /// The folder that holds the run's state.
    runs: AbsPath,
    unchecked: GatedWorkdir<'a>,
    /// Absent if only the full gate will do.
    status: Option<PendingStatus<'a>>,
}

impl<'a> GatedWorkdir<'a> {
    /// Refuses a `workdir`, which is a real path, that is not the Artifact. Untracked files at or below `state_paths`
    /// do not count.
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
        let mut gate = Self::unchecked(system, workdir, artifact, state_paths, checkout);

        // The two slow commands run while the repository is examined. If that is refused, their failures do not matter.
        let list_roots = ["rev-list", "--max-parents=0", &artifact.artifact_sha, "--"];
        let pending_roots = gate.git.start(&list_roots);
        let pending_status = gate.tree.start_status();

        let repository = gate.git.repository_with(artifact).await?;
        gate.is_shallow = repository.is_shallow;
        gate.tree.set_index_file(repository.index);

        let status = gate.tree.finish_status(pending_status?).await?;
        gate.check_tree(&status)?;

        let roots = pending_roots?.text().await?;
        gate.repository_identity = artifact.object_format.repository_identity(roots.lines().collect());
        Ok(gate)
    }

    /// Sets Git to work on the gate of a run under way, whose state is in `runs`.
    pub fn begin<'r>(system: &'a System<'a>, run: &'r Run, runs: AbsPath) -> PendingGate<'r, 'a> {
        let checkout = run.checkout.clone();
        let mut unchecked = Self::unchecked(system, &run.workdir, &run.artifact_ref, [&runs], checkout);
        let status = if run.has_whole_history {
            unchecked.tree.start_status().ok()
        } else {
            None
        };
        PendingGate {
            run,
            runs,
            unchecked,
            status,
        }
    }

    /// Refuses another repository than the one whose identity was frozen.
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
            .check_protected_paths(&changed)
            .map_err(|breach| Failure::from(breach).with_kind(ErrorKind::ProtectedPathViolation))
    }

    /// Whether the Artifact holds `path`, which is from the top of the workdir.
    pub async fn tracks(&self, path: &str) -> Result<bool> {
        let object = format!("{}:{path}", self.artifact);
        let answer = self.git.start(&["cat-file", "-e", &object])?.try_bytes().await?;
        Ok(answer.is_ok())
    }

    /// Checks HEAD and the tree again, after a command. The commits need no second look, since their ids are digests.
    pub async fn pass_again(&mut self) -> Result<()> {
        let workdir = &self.git.dir;
        if !self.git.system.exists(&workdir.join(".git")) {
            fail!(StalePrecondition, "the workdir {workdir} is no longer a Git worktree");
        }

        let status = self.tree.status().await?;
        if let Some(checkout) = &mut self.checkout {
            checkout.untracked.extend(status.untracked.iter().cloned());
        }
        self.check_tree(&status)
    }

    /// A workdir that nothing is known of yet. It must not leave this module before it has passed.
    fn unchecked<'p>(
        system: &'a System<'a>,
        workdir: &AbsPath,
        artifact: &ArtifactRef,
        state_paths: impl IntoIterator<Item = &'p AbsPath>,
        checkout: Option<OwnCheckout>,
    ) -> Self {
        let git = match checkout {
            Some(_) => Git::in_checkout(system, workdir),
            None => Git::new(system, workdir.clone()),
        };
        let in_workdir = |path| system.real_path_so_far(path).below(workdir).map(str::to_owned);
        Self {
            tree: WorkTree::new(git.clone()),
            git,
            repository_identity: String::new(),
            is_shallow: false,
            checkout,
            artifact: artifact.artifact_sha.clone(),
            state_paths: state_paths.into_iter().filter_map(in_workdir).collect(),
        }
    }

    fn check_tree(&self, status: &TreeStatus) -> Result<()> {
        let gate = TreeGate {
            workdir: &self.git.dir,
            artifact: &self.artifact,
            state_paths: &self.state_paths,
            known_outputs: self.checkout.as_ref().map(|checkout| &checkout.untracked),
        };
        gate.check(status)
            .map_err(|refusal| Failure::from(refusal).with_kind(ErrorKind::StalePrecondition))
    }

    /// Whether the history is still whole and the tree is the Artifact. Any failure counts as no.
    async fn passes_quickly(&mut self, pending: PendingStatus<'a>) -> bool {
        let Some(index_file) = self.git.index_if_not_shallow().await else {
            return false;
        };
        self.tree.set_index_file(index_file);
        match self.tree.finish_status(pending).await {
            Ok(status) => self.check_tree(&status).is_ok(),
            Err(_) => false,
        }
    }
}

impl<'a> PendingGate<'_, 'a> {
    /// Refuses a workdir that is no longer the run's Artifact.
    ///
    /// An id is a digest of the commit's whole history, so what was found there at the start still holds, and a walk
    /// that can take seconds is spared. Whatever is not plainly in order goes through the full gate, which says why.
    pub async fn pass(self) -> Result<GatedWorkdir<'a>> {
        let run = self.run;
        let mut gate = self.unchecked;
        if let Some(pending) = self.status
            && gate.passes_quickly(pending).await
        {
            gate.repository_identity = run.runtime_repository_identity.clone();
            return Ok(gate);
        }

        let system = gate.git.system;
        let gate = GatedWorkdir::pass_in(system, &run.workdir, &run.artifact_ref, [&self.runs], gate.checkout).await?;
        gate.in_repository(&run.runtime_repository_identity)
    }
}
