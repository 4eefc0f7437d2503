//! Makes a repository that borrows the user's objects and has nothing else of theirs: no remote, hook or shared ref.

use agentkit_core::artifact::ObjectFormat;
use agentkit_core::field::word;
use agentkit_core::path::AbsPath;

use crate::failure::{Result, fail};
use crate::git::{Entry, Git, SUBMODULE_MODE};
use crate::system::System;

const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];

/// Checks out `commit` of `origin` in `tree`, with its submodules, and returns its files.
pub async fn fill(system: &System<'_>, origin: &Git<'_>, commit: &str, tree: &AbsPath) -> Result<Vec<Entry>> {
    // Tools such as setuptools-scm take a version from the tags.
    let tags = origin.ask(&["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"])?;
    let shared = origin.ask(&["rev-parse", "--git-common-dir"])?.text().await?;
    let shared = origin.dir.join(shared.trim_end_matches('\n'));

    if system.list(&shared.join("objects/pack")).unwrap_or_default().iter().any(|name| name.ends_with(".promisor")) {
        fetch_contents(origin, commit).await?;
    }

    system.make_dirs(tree)?;
    let git = Git::new(system, tree.clone());
    let run = async |args: &[&str], stdin| without_hooks(&git, args, stdin).await;
    let format = format!("--object-format={}", word(&ObjectFormat::of(commit)));
    run(&["init", "--quiet", "--template=", &format], Vec::new()).await?;
    system.create(&tree.join(".git/objects/info/alternates"), format!("{shared}/objects\n").as_bytes())?;
    if let Ok(boundary) = system.read(&shared.join("shallow")) {
        system.create(&tree.join(".git/shallow"), &boundary)?;
    }
    if system.is_dir(&shared.join("lfs")) {
        run(&["config", "lfs.storage", &shared.join("lfs")], Vec::new()).await?;
    }
    let tags = tags.bytes().await?;
    if !tags.is_empty() {
        run(&["update-ref", "--stdin"], tags).await?;
    }
    run(&["checkout", "--quiet", "--no-recurse-submodules", "--detach", commit, "--"], Vec::new()).await?;
    keep_as_committed(system, &git).await?;

    let entries = git.entries(commit).await?;
    for submodule in entries.iter().filter(|entry| entry.mode == SUBMODULE_MODE) {
        Box::pin(fill_submodule(system, origin, submodule, &git)).await?;
    }
    Ok(entries)
}

/// Makes these paths of `tree` as `commit` has them.
pub async fn overlay(
    system: &System<'_>,
    tree: &AbsPath,
    commit: &str,
    paths: impl Iterator<Item = &str>,
) -> Result<()> {
    let paths: String = paths.flat_map(|path| [path, "\0"]).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let restore = ["restore", "--source", commit, "--pathspec-from-file=-", "--pathspec-file-nul"];
    without_hooks(&Git::new(system, tree.clone()), &restore, paths.into()).await
}

async fn without_hooks(git: &Git<'_>, args: &[&str], stdin: Vec<u8>) -> Result<()> {
    git.ask_with(&[&NO_HOOKS, args].concat(), &[], stdin)?.bytes().await.map(drop)
}

/// A partial clone may lack them. Git fetches what a diff needs in one go.
async fn fetch_contents(origin: &Git<'_>, commit: &str) -> Result<()> {
    let nothing = origin.ask(&["hash-object", "-t", "tree", "--stdin"])?.text().await?;
    origin.ask(&["diff-tree", "-r", "--shortstat", nothing.trim(), commit])?.bytes().await.map(drop)
}

/// A file that was committed against its attributes, as with CRLF under `text`, looks changed as soon as it is checked
/// out. It is checked out again, with no conversion.
async fn keep_as_committed(system: &System<'_>, git: &Git<'_>) -> Result<()> {
    let paths = git.ask(&["ls-files", "--modified", "-z"])?.text().await?;
    if paths.is_empty() {
        return Ok(());
    }
    let mut rules = String::new();
    for path in paths.split_terminator('\0') {
        // `?` stands for any byte, and so for one that would need quoting.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
        let pattern: String = path.bytes().map(|byte| if is_plain(byte) { byte.into() } else { '?' }).collect();
        rules += &format!("/{pattern} -text -filter -ident !working-tree-encoding\n");
        system.remove_all(&git.dir.join(path));
    }
    system.make_dirs(&git.dir.join(".git/info"))?;
    system.create(&git.dir.join(".git/info/attributes"), rules.as_bytes())?;
    without_hooks(git, &["checkout-index", "--force", "--index", "--stdin", "-z"], paths.into()).await
}

/// From the user's own copy if that has the commit, which needs no network. Otherwise from where `.gitmodules` says.
async fn fill_submodule(
    system: &System<'_>,
    origin: &Git<'_>,
    Entry { id, path, .. }: &Entry,
    outer: &Git<'_>,
) -> Result<()> {
    let local = Git::new(system, origin.dir.join(path));
    if system.exists(&local.dir.join(".git")) && local.line(&["cat-file", "-e", id]).await?.is_some() {
        return fill(system, &local, id, &outer.dir.join(path)).await.map(drop);
    }
    let home = origin.line(&["config", "remote.origin.url"]).await?.unwrap_or_else(|| origin.dir.to_string());
    let home = format!("remote.origin.url={home}");
    let args = ["-c", &home, "submodule", "--quiet", "update", "--init", "--recursive", "--checkout", "--", path];
    if let Err(complaint) = outer.ask(&[&NO_HOOKS[..], &args].concat())?.reply().await? {
        fail!(
            RuntimeError,
            "cannot fill in the submodule {path}; run `git submodule update --init` first. {complaint}"
        );
    }
    Ok(())
}
