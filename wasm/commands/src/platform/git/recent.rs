//! Which files of the user's have been worked on lately.

use std::collections::BTreeSet;

use agentkit_core::base::time::Timestamp;
use agentkit_core::protocol::artifact::ObjectId;

use super::Git;
use crate::failure::Result;

/// How many moves of HEAD are looked back over.
const MAX_MOVES: usize = 1000;

/// How HEAD has moved since some time.
pub struct HeadMove {
    /// Where it was then.
    pub from: ObjectId,
    /// Whether it has moved only by commits of its own, and so by no pull, merge or switch.
    pub is_by_commits: bool,
}

impl Git<'_> {
    /// The files that are new, changed or gone since the last commit, without the ignored ones.
    pub async fn uncommitted_paths(&self) -> Result<BTreeSet<String>> {
        let args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let status = self.start(&args)?.text().await?;
        // Each row begins with two letters of status and a space.
        let paths = status.split_terminator('\0').filter_map(|row| row.get(3..));
        Ok(paths.map(str::to_owned).collect())
    }

    /// The files that Git ignores. A folder that it ignores whole stands for its files.
    pub async fn ignored_paths(&self) -> Result<Vec<String>> {
        let args = [
            "ls-files",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
            "-z",
        ];
        let listing = self.start(&args)?.text().await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// How HEAD has moved from the first whole second after `time` on, if it has and its reflog tells.
    pub async fn head_move_after(&self, time: Timestamp) -> Result<Option<HeadMove>> {
        let limit = format!("--max-count={MAX_MOVES}");
        let args = [
            "log",
            "--walk-reflogs",
            "--date=unix",
            "--format=%H %gd %gs",
            "--no-show-signature",
            &limit,
        ];
        let listing = self.line(&args).await?.unwrap_or_default();

        let mut has_moved = false;
        let mut is_by_commits = true;
        for (commit, seconds, action) in listing.lines().filter_map(parse_reflog_row) {
            if seconds <= time.millis() / 1000 {
                return Ok(has_moved.then_some(HeadMove {
                    from: commit,
                    is_by_commits,
                }));
            }
            has_moved = true;
            is_by_commits &= action.starts_with("commit:") || action.starts_with("commit (amend):");
        }
        Ok(None)
    }

    /// The files that a commit on any branch has touched, from the first whole second after `time` on.
    pub async fn paths_committed_after(&self, time: Timestamp) -> Result<BTreeSet<String>> {
        let since = format!("--since=@{} +0000", time.millis() / 1000 + 1);
        let mut args = vec![
            "log",
            "-z",
            "--format=",
            "--name-only",
            "--no-renames",
            "--no-show-signature",
        ];
        args.extend([&since, "--branches", "--remotes", "HEAD", "--"]);
        let listing = self.start(&args)?.text().await?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }
}

/// Reads `COMMIT HEAD@{SECONDS} ACTION`.
fn parse_reflog_row(row: &str) -> Option<(ObjectId, i64, &str)> {
    let (commit, rest) = row.split_once(" HEAD@{")?;
    let (seconds, action) = rest.split_once("} ")?;
    Some((commit.parse().ok()?, seconds.parse().ok()?, action))
}
