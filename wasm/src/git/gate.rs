//! The Git gate: the workdir is the Artifact, no more and no less.

use agentkit_core::artifact::{ArtifactRef, ObjectFormat, ObjectId};
use agentkit_core::field::word;
use agentkit_core::json;
use agentkit_core::path::AbsPath;
use agentkit_core::profile::Profile;
use agentkit_core::run::OwnCheckout;
use agentkit_core::terminal::some_of;

use super::Git;
use super::tree::{Tree, TreeState};
use crate::failure::{Code, Result, fail};
use crate::system::System;

/// A workdir that has passed the gate. Checks can only be run through one.
pub struct Gate<'a> {
    pub git: Git<'a>,
    pub repository_identity: String,
    pub is_shallow: bool,
    /// There if the workdir is a checkout of our own, where commands may leave untracked files.
    pub checkout: Option<OwnCheckout>,
    artifact: ObjectId,
    tree: Tree<'a>,
    /// The paths of agentkit's own state that lie in the workdir.
    own_files: Vec<String>,
}

/// What a repository says of itself.
pub struct Repository {
    pub object_format: ObjectFormat,
    is_shallow: bool,
    index: AbsPath,
    /// What it made of the revisions that it was asked about.
    pub revisions: Vec<String>,
}

impl Git<'_> {
    /// Refuses a folder that is not the top of a worktree. Revisions that do not exist are left out.
    pub async fn repository(&self, revisions: &[&str]) -> Result<Repository> {
        let workdir = &self.dir;
        if !self.system.is_dir(workdir) {
            fail!(StalePrecondition, "the workdir {workdir} is no folder");
        }
        let questions = ["--is-inside-work-tree", "--show-cdup", "--show-object-format", "--is-shallow-repository"];
        let args = [&["rev-parse"], &questions[..], &["--git-path", "index", "--revs-only"], revisions].concat();
        let answer = match self.ask(&args)?.reply().await? {
            Ok(answer) => String::from_utf8_lossy(&answer).into_owned(),
            Err(complaint) if complaint.contains("not a git repository") => {
                fail!(StalePrecondition, "the workdir {workdir} is no Git worktree")
            }
            Err(complaint) => fail!(RuntimeError, "{complaint}"),
        };
        let lines: Vec<_> = answer.lines().collect();
        let ["true", "", format, shallow, index, revisions @ ..] = lines.as_slice() else {
            fail!(StalePrecondition, "the workdir {workdir} is not the top of a Git worktree; name the top");
        };
        Ok(Repository {
            object_format: json::decode(&(*format).into())?,
            is_shallow: *shallow == "true",
            index: workdir.join(index),
            revisions: revisions.iter().map(|line| (*line).to_owned()).collect(),
        })
    }
}

impl<'a> Gate<'a> {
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
        let git = Git::new(system, workdir.clone());
        let (base, commit) = (&artifact.base_sha, &artifact.artifact_sha);
        // The slow questions run while the first is answered. If that answer is no, their failures do not matter.
        let mut tree = Tree::new(git.clone());
        let look = tree.begin_look();
        let roots = git.ask(&["rev-list", "--max-parents=0", commit, "--"]);

        let expected = [commit.to_string(), commit.to_string(), base.to_string(), format!("^{base}")];
        let repository = git.repository(&[&format!("{commit}^{{commit}}"), &format!("{base}...{commit}")]).await;
        let repository = match repository {
            Ok(repository)
                if repository.revisions == expected && repository.object_format == artifact.object_format =>
            {
                repository
            }
            _ => diagnose(&git, artifact).await?,
        };
        tree.watch_index(repository.index);
        let in_workdir = |path| system.real_path_so_far(path).below(workdir).map(str::to_owned);
        let own_files = state_paths.into_iter().filter_map(in_workdir).collect();
        let mut gate = Self {
            git,
            repository_identity: String::new(),
            is_shallow: repository.is_shallow,
            checkout,
            artifact: commit.clone(),
            tree,
            own_files,
        };
        let state = gate.tree.finish_look(look?).await?;
        gate.judge(state)?;
        gate.repository_identity = artifact.object_format.repository_identity(roots?.text().await?.lines().collect());
        Ok(gate)
    }

    /// Refuses another repository than the one that was frozen.
    pub fn in_repository(self, frozen: &str) -> Result<Self> {
        if self.repository_identity != frozen {
            fail!(StalePrecondition, "{} is not the repository that was frozen: its root commits differ", self.git.dir);
        }
        Ok(self)
    }

    /// Refuses an Artifact that differs from `base` in a path that the profile protects.
    pub async fn guard(&self, profile: &Profile, base: &ObjectId) -> Result<()> {
        if profile.protected_verifier_paths.is_empty() {
            return Ok(());
        }
        let changed = self.git.changed_paths(base, &self.artifact).await?;
        profile.guard(&changed).map_err(|breach| Code::ProtectedPathViolation.because(breach))
    }

    /// Whether the Artifact holds `path`, from the top of the workdir.
    pub async fn tracks(&self, path: &str) -> Result<bool> {
        Ok(self.git.ask(&["cat-file", "-e", &format!("{}:{path}", self.artifact)])?.reply().await?.is_ok())
    }

    /// Looks at HEAD and the tree after a command. What was found of the commits cannot change, since their ids are digests.
    pub async fn pass_again(&mut self) -> Result<()> {
        if !self.git.system.exists(&self.git.dir.join(".git")) {
            fail!(StalePrecondition, "the workdir {} is no longer a Git worktree", self.git.dir);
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
            self.own_files.iter().any(|own| agentkit_core::path::below(path, own).is_some())
                || self.checkout.as_ref().is_some_and(|checkout| checkout.untracked.contains(path))
        };
        let untracked = state.untracked.iter().filter(|path| !is_ours(path)).map(|path| format!("{path} (untracked)"));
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

/// Asks one thing at a time, to say which is wrong.
async fn diagnose(git: &Git<'_>, artifact: &ArtifactRef) -> Result<Repository> {
    let (repository, workdir) = (git.repository(&[]).await?, &git.dir);
    if repository.object_format != artifact.object_format {
        fail!(StalePrecondition, "object_format must be {}, as in {workdir}", word(&repository.object_format));
    }
    for (field, id) in artifact.commits() {
        artifact.object_format.fits(field, id)?;
        match git.ask(&["cat-file", "-t", id])?.reply().await? {
            Ok(kind) if kind == b"commit\n" => {}
            Ok(kind) => {
                fail!(InvalidInput, "{field} {id} is a {}, not a commit", String::from_utf8_lossy(&kind).trim())
            }
            Err(_) => fail!(RuntimeError, "{field} {id} is not in {workdir}; fetch it"),
        }
    }
    let (base, commit) = (&artifact.base_sha, &artifact.artifact_sha);
    if git.ask(&["merge-base", "--is-ancestor", base, commit])?.reply().await?.is_err() {
        fail!(InvalidInput, "base_sha {base} is no ancestor of artifact_sha {commit}; use their merge base");
    }
    Ok(repository)
}
