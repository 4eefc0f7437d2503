//! What a repository is, and whether it holds an Artifact's commits.

use agentkit_core::base::field::word;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectFormat};

use super::Git;
use crate::failure::{Result, fail};

/// What a repository says of itself.
pub struct Repository {
    pub object_format: ObjectFormat,
    pub is_shallow: bool,
    pub index: AbsPath,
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
        let questions = [
            "--is-inside-work-tree",
            "--show-cdup",
            "--show-object-format",
            "--is-shallow-repository",
        ];
        let args = [
            &["rev-parse"],
            &questions[..],
            &["--git-path", "index", "--revs-only"],
            revisions,
        ]
        .concat();
        let answer = match self.start(&args)?.try_bytes().await? {
            Ok(answer) => String::from_utf8_lossy(&answer).into_owned(),
            Err(complaint) if finds_no_worktree(&complaint) => {
                fail!(StalePrecondition, "the workdir {workdir} is no Git worktree")
            }
            Err(complaint) => fail!(RuntimeError, "{complaint}"),
        };
        let lines: Vec<_> = answer.lines().collect();
        let ["true", "", format, shallow, index, revisions @ ..] = lines.as_slice() else {
            fail!(
                StalePrecondition,
                "the workdir {workdir} is not the top of a Git worktree; name the top"
            );
        };
        Ok(Repository {
            object_format: json::decode(&(*format).into())?,
            is_shallow: *shallow == "true",
            index: workdir.join(index),
            revisions: revisions.iter().map(|line| (*line).to_owned()).collect(),
        })
    }

    /// Refuses a repository that lacks the Artifact's commits, or in which the base is no ancestor.
    pub(super) async fn repository_with(&self, artifact: &ArtifactRef) -> Result<Repository> {
        let (base, commit) = (&artifact.base_sha, &artifact.artifact_sha);
        let expected = [
            commit.to_string(),
            commit.to_string(),
            base.to_string(),
            format!("^{base}"),
        ];
        match self
            .repository(&[&format!("{commit}^{{commit}}"), &format!("{base}...{commit}")])
            .await
        {
            Ok(found) if found.revisions == expected && found.object_format == artifact.object_format => Ok(found),
            _ => diagnose(self, artifact).await,
        }
    }

    /// Where the index is, unless the history has been cut short. An ordinary `.git` folder shows that without git.
    pub(super) async fn index_if_not_shallow(&self) -> Option<AbsPath> {
        let inside = |name: &str| self.dir.join(".git").join(name);
        if self.system.is_dir(&inside("objects")) && !self.system.exists(&inside("commondir")) {
            return (!self.system.exists(&inside("shallow"))).then(|| inside("index"));
        }
        self.repository(&[])
            .await
            .ok()
            .filter(|found| !found.is_shallow)
            .map(|found| found.index)
    }
}

/// Whether git says just that. Any other complaint, such as of a repository's owner, has a remedy of its own.
pub(super) fn finds_no_worktree(complaint: &str) -> bool {
    complaint.contains("not a git repository (or any") || complaint.contains("must be run in a work tree")
}

/// Asks one thing at a time, to say which is wrong.
async fn diagnose(git: &Git<'_>, artifact: &ArtifactRef) -> Result<Repository> {
    let (repository, workdir) = (git.repository(&[]).await?, &git.dir);
    if repository.object_format != artifact.object_format {
        fail!(
            StalePrecondition,
            "object_format must be {}, as in {workdir}",
            word(&repository.object_format)
        );
    }
    for (field, id) in artifact.commits() {
        artifact.object_format.fits(field, id)?;
        match git.line(&["cat-file", "-t", id]).await?.as_deref() {
            Some("commit") => {}
            Some(kind) => fail!(InvalidInput, "{field} {id} is a {kind}, not a commit"),
            None => fail!(RuntimeError, "{field} {id} is not in {workdir}; fetch it"),
        }
    }
    let (base, commit) = (&artifact.base_sha, &artifact.artifact_sha);
    if !git.is_ancestor(base, commit).await? {
        fail!(
            InvalidInput,
            "base_sha {base} is no ancestor of artifact_sha {commit}; use their merge base"
        );
    }
    Ok(repository)
}
