//! Files whose content is not in Git's own objects: those of Git LFS, and those that git-crypt has encrypted.

use agentkit_core::base::path::{AbsPath, file_name};
use agentkit_core::base::terminal::{command_line, some_of};
use agentkit_core::verify::checkout::git_settings::{GitSettings, is_encrypted, is_lfs_pointer};

use crate::failure::{Result, fail};
use crate::platform::git::{Git, NO_HOOKS, SUBMODULE_MODE, TreeEntry};
use crate::platform::system::System;

/// With this variable, Git LFS leaves pointers and downloads nothing.
pub const SKIP_SMUDGE: &str = "GIT_LFS_SKIP_SMUDGE";

/// The files of a tree that are still as Git stores them.
#[derive(Default)]
pub struct UnfilledFiles {
    pointers: Vec<String>,
    encrypted: Vec<String>,
}

impl UnfilledFiles {
    /// Finds them among `entries`. It does not look into submodules.
    pub async fn among(system: &System<'_>, tree: &Git<'_>, entries: &[TreeEntry]) -> Result<Self> {
        let mut unfilled = Self::default();
        if entries.iter().all(|entry| file_name(&entry.path) != ".gitattributes") {
            return Ok(unfilled);
        }
        let paths: String = entries.iter().flat_map(|entry| [&entry.path, "\0"]).collect();
        let answer = tree
            .start_with(&["check-attr", "--stdin", "-z", "filter"], &[], paths.into())?
            .text()
            .await?;
        let fields: Vec<_> = answer.split_terminator('\0').collect();
        for [path, _, filter] in fields.as_chunks().0 {
            let start = || system.read_start(&tree.dir.join(path));
            if *filter == "lfs" && is_lfs_pointer(&start()) {
                unfilled.pointers.push((*path).to_owned());
            } else if filter.starts_with("git-crypt") && is_encrypted(&start()) {
                unfilled.encrypted.push((*path).to_owned());
            }
        }
        Ok(unfilled)
    }

    /// What the tree at `dir` or one of its submodules lacks, and the next step.
    pub async fn advice(system: &System<'_>, dir: &AbsPath) -> Result<Option<String>> {
        let mut trees = vec![Git::in_checkout(system, dir)];
        while let Some(tree) = trees.pop() {
            let entries = tree.entries("HEAD").await?;
            let Self { pointers, encrypted } = Self::among(system, &tree, &entries).await?;
            if !pointers.is_empty() {
                return Ok(Some(format!(
                    "the checkout has only Git LFS pointers for {}; run `git lfs install` and `git lfs pull --include='*' \
                     --exclude=` in your repository",
                    some_of(pointers)
                )));
            }
            if !encrypted.is_empty() {
                let files = some_of(encrypted);
                return Ok(Some(format!(
                    "the checkout has only cipher text for {files}; run `git-crypt unlock` first"
                )));
            }
            let submodules = entries.iter().filter(|entry| entry.mode == SUBMODULE_MODE);
            trees.extend(submodules.filter_map(|entry| tree.submodule(&entry.path)));
        }
        Ok(None)
    }
}

/// What is needed to turn the pointers of a fresh tree into their contents.
pub struct LfsFiller<'l, 'a> {
    pub system: &'a System<'a>,
    pub origin: &'l Git<'a>,
    /// The Git folder of the user's repository.
    pub git_dir: &'l AbsPath,
    pub settings: &'l GitSettings,
}

impl LfsFiller<'_, '_> {
    /// Fills in the files of Git LFS. Pointers stay only where the user's own git would leave them too.
    pub async fn fill(&self, tree: &Git<'_>, commit: &str, entries: &[TreeEntry]) -> Result<()> {
        let Some(smudge) = self.settings.smudge_command("lfs") else {
            return Ok(());
        };
        if !self.has_pointers(tree, entries).await? {
            return Ok(());
        }
        tree.configure(&self.settings.for_lfs(self.git_dir)).await?;
        tree.run_without_hooks(&["lfs", "checkout"], &[], Vec::new()).await?;

        if self.skips_downloads(smudge) || !self.has_pointers(tree, entries).await? {
            return Ok(());
        }
        self.fetch(commit).await?;
        tree.run_without_hooks(&["lfs", "checkout"], &[], Vec::new()).await
    }

    async fn has_pointers(&self, tree: &Git<'_>, entries: &[TreeEntry]) -> Result<bool> {
        let unfilled = UnfilledFiles::among(self.system, tree, entries).await?;
        Ok(!unfilled.pointers.is_empty())
    }

    /// Whether the user has told Git LFS not to download, by its variable or in its `smudge` command.
    fn skips_downloads(&self, smudge: &str) -> bool {
        let variable = self.system.variable(SKIP_SMUDGE);
        variable.is_some_and(|value| !matches!(value, "0" | "false")) || smudge.contains("--skip")
    }

    /// Downloads the commit's files. That runs in the user's repository, which knows the server and the credentials.
    async fn fetch(&self, commit: &str) -> Result<()> {
        let branch = self
            .origin
            .line(&["symbolic-ref", "--quiet", "--short", "HEAD"])
            .await?
            .unwrap_or_default();
        let fetch = ["lfs", "fetch", "--", self.settings.lfs_remote(&branch), commit];
        let process = self.origin.start(&[&NO_HOOKS[..], &fetch].concat())?;
        if let Err(complaint) = process.try_bytes().await? {
            let by_hand = command_line(["git", "-C", &self.origin.dir].into_iter().chain(fetch));
            fail!(
                RuntimeError,
                "cannot download the commit's Git LFS files; run `{by_hand}`, or set {SKIP_SMUDGE}=1 if no check needs \
                 them. {complaint}"
            );
        }
        Ok(())
    }
}
