//! From the names that a user gives to commits, and how commits are related.

use agentkit_core::base::terminal::some_of;
use agentkit_core::base::time::Timestamp;
use agentkit_core::protocol::artifact::ObjectId;
use agentkit_core::require;

use super::snapshot::Snapshot;
use super::{Git, GitProcess};
use crate::failure::{ErrorKind, Failure, Result, fail};

/// The branches that work is usually merged into, the likeliest first.
const DEFAULT_BASES: [Branch; 5] = [
    Branch::Remote("origin/HEAD"),
    Branch::Local("main"),
    Branch::Local("master"),
    Branch::Remote("origin/main"),
    Branch::Remote("origin/master"),
];

impl<'a> Git<'a> {
    /// The commit that `revision` names.
    pub async fn commit(&self, revision: &str) -> Result<ObjectId> {
        let dir = &self.dir;
        match self.find_commit(revision).await? {
            Some(commit) => Ok(commit),
            None => fail!(
                InvalidInput,
                "`{revision}` names no commit in {dir}",
                hint = "fetch it, or name another"
            ),
        }
    }

    /// The tip of the branch that work is to be merged into: `revision`, or else the first usual one that exists.
    pub async fn target_commit(&self, revision: Option<&str>) -> Result<ObjectId> {
        if let Some(revision) = revision {
            return self.commit(revision).await;
        }
        match usual_target(&self.branch_tips().await?) {
            Some(tip) => Ok(tip.commit.clone()),
            None => Err(self.lacks_a_target()),
        }
    }

    /// The commit against which a working tree is judged. `revision` names the branch to merge into.
    ///
    /// On that branch itself it is where the work left its upstream, or with no upstream, HEAD.
    pub async fn base_of_work(&self, revision: Option<&str>, work: &Snapshot) -> Result<ObjectId> {
        if let Some(revision) = revision {
            return self.merge_base(&[&self.commit(revision).await?], work.history()).await;
        }
        let tips = self.branch_tips().await?;
        let target = usual_target(&tips);
        if let Some(tip) = target.filter(|tip| !tip.is_checked_out) {
            // The local branch may lag behind the one that the work was begun from.
            let counterpart = tip.full_name.replace("refs/heads/", "refs/remotes/origin/");
            let both = tips
                .iter()
                .filter(|it| it.full_name == tip.full_name || it.full_name == counterpart);
            let commits: Vec<&ObjectId> = both.map(|it| &it.commit).collect();
            return self.merge_base(&commits, work.history()).await;
        }
        if target.is_none() && self.has_other_branches("refs/heads").await? {
            return Err(self.lacks_a_target());
        }

        let base = match self.find_commit("@{upstream}").await? {
            Some(upstream) => self.merge_base(&[&upstream], work.history()).await?,
            None => work.head.clone(),
        };
        // A clone of one branch, as in CI, would pass with nothing compared.
        if target.is_none() && base == work.commit && self.has_other_branches("refs/remotes").await? {
            return Err(self.lacks_a_target());
        }
        Ok(base)
    }

    /// The commit at which `commit` left `target`. It is refused if that leaves no change.
    pub async fn fork_point(&self, target: &ObjectId, commit: &ObjectId) -> Result<ObjectId> {
        let base = self.merge_base(&[target], commit).await?;
        require!(
            base != *commit,
            "the base has {commit} already, so there is no change",
            hint = "name an earlier --base, such as HEAD~1"
        );
        Ok(base)
    }

    /// The newest commit that `commit` shares with any of the `targets`.
    pub async fn merge_base(&self, targets: &[&ObjectId], commit: &ObjectId) -> Result<ObjectId> {
        let mut args = vec!["merge-base", commit];
        args.extend(targets.iter().map(|target| -> &str { target }));
        let Some(base) = self.line(&args).await? else {
            let target = some_of(targets);
            fail!(
                InvalidInput,
                "{commit} and {target} share no history",
                hint = "name another --base, or deepen a shallow clone"
            );
        };
        Ok(base.parse()?)
    }

    /// Those of the usual branches that exist.
    async fn branch_tips(&self) -> Result<Vec<BranchTip>> {
        let names = DEFAULT_BASES.map(Branch::full_name);
        let mut args = vec!["for-each-ref", "--format=%(HEAD)%(objectname) %(refname)"];
        args.extend(names.iter().map(String::as_str));
        let listing = self.start(&args)?.text().await?;
        Ok(listing.lines().filter_map(BranchTip::parse).collect())
    }

    async fn has_other_branches(&self, folder: &str) -> Result<bool> {
        let marks = self.start(&["for-each-ref", "--format=%(HEAD)", folder])?;
        Ok(marks.text().await?.lines().any(|mark| mark != "*"))
    }

    fn lacks_a_target(&self) -> Failure {
        let names = DEFAULT_BASES.map(Branch::name).join(", ");
        let failure = ErrorKind::InvalidInput.because(format_args!("{} has none of {names}", self.dir));
        failure.with_hint("name the base with --base")
    }

    /// Whether `older` is `newer`, or is in its history.
    pub async fn is_ancestor(&self, older: &ObjectId, newer: &ObjectId) -> Result<bool> {
        let answer = self.line(&["merge-base", "--is-ancestor", older, newer]).await?;
        Ok(answer.is_some())
    }

    /// When a commit was made, to the second.
    pub async fn commit_time(&self, commit: &ObjectId) -> Result<Timestamp> {
        let args = ["rev-list", "--timestamp", "--max-count=1", commit, "--"];
        let row = self.start(&args)?.text().await?;
        let seconds = row.split(' ').next().and_then(|word| word.parse::<i64>().ok());
        Ok(Timestamp::from_millis(seconds.unwrap_or_default().saturating_mul(1000)))
    }

    /// Starts listing the refs that a checkout is given, as `update-ref --stdin` takes them.
    ///
    /// Tools such as setuptools-scm take a version from the tags, and linters compare with the main branch.
    pub fn refs_for_a_checkout(&self) -> Result<GitProcess<'a>> {
        let bases = DEFAULT_BASES.map(Branch::full_name);
        let mut args = vec!["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"];
        args.extend(bases.iter().map(String::as_str));
        self.start(&args)
    }

    pub(super) async fn find_commit(&self, revision: &str) -> Result<Option<ObjectId>> {
        let as_commit = format!("{revision}^{{commit}}");
        let args = ["rev-parse", "--verify", "--quiet", "--end-of-options", &as_commit];
        let id = self.line(&args).await?;
        Ok(id.and_then(|id| id.parse().ok()))
    }
}

/// Where a branch is.
struct BranchTip {
    full_name: String,
    commit: ObjectId,
    is_checked_out: bool,
}

impl BranchTip {
    /// Reads a `*` or a space, the commit, a space and the name.
    fn parse(line: &str) -> Option<Self> {
        let (mark, rest) = line.split_at_checked(1)?;
        let (commit, full_name) = rest.split_once(' ')?;
        Some(Self {
            full_name: full_name.to_owned(),
            commit: commit.parse().ok()?,
            is_checked_out: mark == "*",
        })
    }
}

/// The likeliest of these branches to be the one that work is merged into.
fn usual_target(tips: &[BranchTip]) -> Option<&BranchTip> {
    let mut names = DEFAULT_BASES.into_iter().map(Branch::full_name);
    names.find_map(|name| tips.iter().find(|tip| tip.full_name == name))
}

/// A branch, by its short name.
#[derive(Clone, Copy)]
enum Branch {
    Local(&'static str),
    Remote(&'static str),
}

impl Branch {
    fn name(self) -> &'static str {
        match self {
            Self::Local(name) | Self::Remote(name) => name,
        }
    }

    /// The name of its ref. Given only the short name, Git would prefer a tag that has it too.
    fn full_name(self) -> String {
        match self {
            Self::Local(name) => format!("refs/heads/{name}"),
            Self::Remote(name) => format!("refs/remotes/{name}"),
        }
    }
}
