//! From the names that a user gives to commits, and what those commits hold.

use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::verify::config::{self, Config};
use agentkit_core::{invalid, require};

use super::repository::finds_no_worktree;
use super::{Git, GitProcess};
use crate::failure::{Result, fail};
use crate::platform::system::System;

/// Each with its kind, since Git would prefer a tag of the same name.
const DEFAULT_BASES: [(&str, &str); 5] = [
    ("remotes", "origin/HEAD"),
    ("heads", "main"),
    ("heads", "master"),
    ("remotes", "origin/main"),
    ("remotes", "origin/master"),
];

impl<'a> Git<'a> {
    /// The worktree that `folder` lies in, at its real path.
    pub async fn discover(system: &'a System<'a>, folder: &AbsPath) -> Result<Self> {
        let git = Self::new(system, system.real_path(folder)?);
        let top = match git.start(&["rev-parse", "--show-toplevel"])?.try_bytes().await? {
            Ok(top) => String::from_utf8_lossy(&top).trim_end_matches('\n').parse()?,
            Err(complaint) if finds_no_worktree(&complaint) => {
                fail!(
                    InvalidInput,
                    "{folder} is in no Git worktree; go to one, or name it with --workdir"
                )
            }
            Err(complaint) => fail!(InvalidInput, "{complaint}"),
        };
        Ok(Self::new(system, system.real_path(&top)?))
    }

    /// The refs that a checkout is given, as `update-ref --stdin` takes them.
    ///
    /// Tools such as setuptools-scm take a version from the tags, and linters compare with the main branch.
    pub fn refs_for_a_checkout(&self) -> Result<GitProcess<'a>> {
        let bases = DEFAULT_BASES.map(|(kind, name)| format!("refs/{kind}/{name}"));
        let mut args = vec!["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"];
        args.extend(bases.iter().map(String::as_str));
        self.start(&args)
    }

    /// The folder that all worktrees of the repository share. Git is asked at once, so other work can go on meanwhile.
    pub fn common_dir(&self) -> Result<impl Future<Output = Result<AbsPath>>> {
        let question = self.start(&["rev-parse", "--git-common-dir"])?;
        Ok(async move { Ok(self.dir.join(question.text().await?.trim_end_matches('\n'))) })
    }

    /// This worktree, and then all that its repository has, at their real paths.
    pub async fn worktrees(&self) -> Result<Vec<AbsPath>> {
        let listing = self.start(&["worktree", "list", "--porcelain"])?.text().await?;
        let paths = listing
            .lines()
            .filter_map(|line| line.strip_prefix("worktree ")?.parse().ok());
        Ok(std::iter::once(self.dir.clone())
            .chain(paths.map(|path| self.system.real_path_so_far(&path)))
            .collect())
    }

    /// The one line that git prints, or `None` if it says no.
    pub async fn line(&self, args: &[&str]) -> Result<Option<String>> {
        let printed = self.start(args)?.try_bytes().await?.ok();
        Ok(printed.map(|bytes| String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned()))
    }

    pub async fn commit(&self, revision: &str) -> Result<ObjectId> {
        let commit = self.find_commit(revision).await?;
        Ok(commit.ok_or_else(|| {
            invalid!(
                "`{revision}` names no commit in {}; fetch it, or name another",
                self.dir
            )
        })?)
    }

    /// The branch that work is to be merged into.
    pub async fn target_commit(&self, revision: Option<&str>) -> Result<ObjectId> {
        if let Some(revision) = revision {
            return self.commit(revision).await;
        }
        for (kind, name) in DEFAULT_BASES {
            if let Some(commit) = self.find_commit(&format!("refs/{kind}/{name}")).await? {
                return Ok(commit);
            }
        }
        fail!(
            InvalidInput,
            "{} has none of {}; name the base with --base",
            self.dir,
            DEFAULT_BASES.map(|(_, name)| name).join(", ")
        )
    }

    /// Where `commit` left `target`.
    pub async fn fork_point(&self, target: &ObjectId, commit: &ObjectId) -> Result<ObjectId> {
        let Some(base) = self.line(&["merge-base", target, commit]).await? else {
            fail!(
                InvalidInput,
                "{commit} and {target} share no history; name another --base, or deepen a shallow clone"
            );
        };
        require!(
            *base != **commit,
            "the base has {commit} already, so there is no change; name an earlier --base, such as HEAD~1"
        );
        Ok(base.parse()?)
    }

    pub async fn is_ancestor(&self, older: &ObjectId, newer: &ObjectId) -> Result<bool> {
        Ok(self
            .line(&["merge-base", "--is-ancestor", older, newer])
            .await?
            .is_some())
    }

    /// The `agentkit.toml` of that commit. One that cannot be read must not pass for none.
    pub async fn config(&self, commit: &ObjectId) -> Result<Config> {
        if self
            .start(&["ls-tree", commit, config::FILE])?
            .bytes()
            .await?
            .is_empty()
        {
            return Ok(Config::default());
        }
        let name = format!("{commit}:{}", config::FILE);
        Ok(Config::parse(&self.start(&["cat-file", "blob", &name])?.bytes().await?).map_err(|it| it.within(&name))?)
    }

    async fn find_commit(&self, revision: &str) -> Result<Option<ObjectId>> {
        let args = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ];
        Ok(self.line(&args).await?.and_then(|id| id.parse().ok()))
    }
}
