//! Where a repository is, what kind it is, and whether it holds an Artifact's commits.

use agentkit_core::base::field::word;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectFormat};

use super::Git;
use crate::failure::{Result, fail};
use crate::platform::system::System;

/// Prints one line for each of five questions, and then what it makes of the revisions that follow.
const DESCRIBE_REPOSITORY: &[&str] = &[
    "rev-parse",
    "--is-inside-work-tree",
    "--show-cdup",
    "--show-object-format",
    "--is-shallow-repository",
    "--git-path",
    "index",
    "--revs-only",
];

/// What a repository says of itself.
pub struct Repository {
    pub object_format: ObjectFormat,
    pub is_shallow: bool,
    /// The index file of the worktree.
    pub index: AbsPath,
    /// What it made of the revisions that it was asked about.
    pub revisions: Vec<String>,
}

impl<'a> Git<'a> {
    /// Git at the real path of the top of the worktree that `folder` lies in.
    pub async fn discover(system: &'a System<'a>, folder: &AbsPath) -> Result<Self> {
        let git = Self::new(system, system.real_path(folder)?);
        let top = match git.start(&["rev-parse", "--show-toplevel"])?.try_bytes().await? {
            Ok(top) => String::from_utf8_lossy(&top).trim_end_matches('\n').parse()?,
            Err(complaint) if finds_no_worktree(&complaint) => fail!(
                InvalidInput,
                "{folder} is in no Git worktree",
                hint = "go to one, or name it with --workdir"
            ),
            Err(complaint) => fail!(InvalidInput, "{complaint}"),
        };
        Ok(Self::new(system, system.real_path(&top)?))
    }

    /// The folder that all worktrees of the repository share.
    pub async fn common_dir(&self) -> Result<&AbsPath> {
        if let Some(known) = self.common_dir.get() {
            return Ok(known);
        }
        let line = self.start(&["rev-parse", "--git-common-dir"])?.text().await?;
        let folder = self.dir.join(line.trim_end_matches('\n'));
        Ok(self.common_dir.get_or_init(|| folder))
    }

    /// This worktree, and then all that its repository has, at their real paths.
    pub async fn worktrees(&self) -> Result<Vec<AbsPath>> {
        let listing = self.start(&["worktree", "list", "--porcelain"])?.text().await?;
        let mut worktrees = vec![self.dir.clone()];
        for line in listing.lines() {
            if let Some(path) = line.strip_prefix("worktree ")
                && let Ok(path) = path.parse()
            {
                worktrees.push(self.system.real_path_so_far(&path));
            }
        }
        Ok(worktrees)
    }

    /// Describes the repository, and refuses a folder that is not the top of a worktree. Revisions that do not exist
    /// are left out.
    pub async fn repository(&self, revisions: &[&str]) -> Result<Repository> {
        let workdir = &self.dir;
        if !self.system.is_dir(workdir) {
            fail!(StalePrecondition, "the workdir {workdir} is no folder");
        }

        let args = [DESCRIBE_REPOSITORY, revisions].concat();
        let answer = match self.start(&args)?.try_bytes().await? {
            Ok(answer) => String::from_utf8_lossy(&answer).into_owned(),
            Err(complaint) if finds_no_worktree(&complaint) => {
                fail!(StalePrecondition, "the workdir {workdir} is no Git worktree")
            }
            Err(complaint) => fail!(RuntimeError, "{complaint}"),
        };

        // At the top, it is inside a worktree and the way up is empty.
        let lines: Vec<&str> = answer.lines().collect();
        let ["true", "", object_format, is_shallow, index, revisions @ ..] = lines.as_slice() else {
            fail!(
                StalePrecondition,
                "the workdir {workdir} is not the top of a Git worktree",
                hint = "name the top"
            );
        };
        Ok(Repository {
            object_format: json::decode(&Value::from(*object_format))?,
            is_shallow: *is_shallow == "true",
            index: workdir.join(index),
            revisions: revisions.iter().copied().map(str::to_owned).collect(),
        })
    }

    /// Like [`Self::repository`]. It also refuses one that lacks the Artifact's commits, or in which the base is no
    /// ancestor.
    pub(super) async fn repository_with(&self, artifact: &ArtifactRef) -> Result<Repository> {
        let base: &str = &artifact.base_sha;
        let commit: &str = &artifact.artifact_sha;

        // One command settles the usual case. `base...commit` prints both ends, and then `^` and their merge base.
        let as_commit = format!("{commit}^{{commit}}");
        let range = format!("{base}...{commit}");
        if let Ok(found) = self.repository(&[&as_commit, &range]).await
            && found.revisions == [commit, commit, base, &format!("^{base}")]
            && found.object_format == artifact.object_format
        {
            return Ok(found);
        }
        self.examine_step_by_step(artifact).await
    }

    /// Does what [`Self::repository_with`] does with one command for each question, to say which answer is wrong.
    async fn examine_step_by_step(&self, artifact: &ArtifactRef) -> Result<Repository> {
        let workdir = &self.dir;
        let repository = self.repository(&[]).await?;
        if repository.object_format != artifact.object_format {
            let format = word(&repository.object_format);
            fail!(StalePrecondition, "object_format must be {format}, as in {workdir}");
        }

        for (field, id) in artifact.commits() {
            artifact.object_format.fits(field, id)?;
            match self.line(&["cat-file", "-t", id]).await?.as_deref() {
                Some("commit") => {}
                Some(kind) => fail!(InvalidInput, "{field} {id} is a {kind}, not a commit"),
                None => fail!(RuntimeError, "{field} {id} is not in {workdir}", hint = "fetch it"),
            }
        }

        let base = &artifact.base_sha;
        let commit = &artifact.artifact_sha;
        if !self.is_ancestor(base, commit).await? {
            fail!(
                InvalidInput,
                "base_sha {base} is no ancestor of artifact_sha {commit}",
                hint = "use their merge base"
            );
        }
        Ok(repository)
    }

    /// The index file, unless the history has been cut short.
    pub(super) async fn index_if_not_shallow(&self) -> Option<AbsPath> {
        // An ordinary `.git` folder shows both without a process.
        let git_dir = self.dir.join(".git");
        let has = |name: &str| self.system.exists(&git_dir.join(name));
        if self.system.is_dir(&git_dir.join("objects")) && !has("commondir") {
            return (!has("shallow")).then(|| git_dir.join("index"));
        }

        let repository = self.repository(&[]).await.ok()?;
        (!repository.is_shallow).then_some(repository.index)
    }
}

/// Whether Git says only that there is no worktree. Any other complaint, such as of a repository's owner, has a remedy
/// of its own.
fn finds_no_worktree(complaint: &str) -> bool {
    complaint.contains("not a git repository (or any") || complaint.contains("must be run in a work tree")
}
