//! Makes a repository that borrows the user's objects and has nothing else of theirs: no credential, hook or shared ref.

use agentkit_core::base::field::word;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::ObjectFormat;
use agentkit_core::verify::checkout::git_settings::{self, GitSettings};

use super::filtered::{LfsFiller, SKIP_SMUDGE};
use crate::failure::{Result, fail};
use crate::platform::git::{Git, SUBMODULE_MODE, TreeEntry};
use crate::platform::system::System;

/// The variables of a first checkout. Git LFS has no way to a server from a checkout, so its files are filled in afterwards.
const POINTERS_ONLY: &[(&str, &str)] = &[(SKIP_SMUDGE, "1")];

/// More refs than this are packed, since each is a file that every copy of the Git folder must have.
const FEW_REFS: usize = 20;

/// Checks out `commit` of `origin` in `tree`, with its submodules. `entries` are its files.
pub async fn fill(
    system: &System<'_>,
    origin: &Git<'_>,
    commit: &str,
    entries: &[TreeEntry],
    tree: &AbsPath,
) -> Result<()> {
    fill_worktree(system, origin, commit, entries, tree).await?;
    let mut worktrees = Vec::new();
    list_worktrees(&Git::new(system, tree.clone()), entries, &mut worktrees).await?;
    Git::move_out_of(system, tree, &worktrees)
}

/// Adds the worktree that has these `entries`, and then those of its submodules.
async fn list_worktrees(git: &Git<'_>, entries: &[TreeEntry], worktrees: &mut Vec<AbsPath>) -> Result<()> {
    worktrees.push(git.dir.clone());
    for entry in entries.iter().filter(|entry| entry.mode == SUBMODULE_MODE) {
        if let Some(submodule) = git.submodule(&entry.path) {
            let entries = submodule.entries("HEAD").await?;
            Box::pin(list_worktrees(&submodule, &entries, worktrees)).await?;
        }
    }
    Ok(())
}

async fn fill_worktree(
    system: &System<'_>,
    origin: &Git<'_>,
    commit: &str,
    entries: &[TreeEntry],
    tree: &AbsPath,
) -> Result<()> {
    // This question runs while the repository is made.
    let refs = origin.refs_for_a_checkout()?;
    let git_dir = origin.common_dir().await?;
    let settings = origin.settings().await?;

    let git = init_borrowing(system, origin, tree, commit, git_dir).await?;
    if is_partial_clone(system, git_dir) {
        git.configure(&git_settings::promisor(git_dir)).await?;
    }
    let refs = refs.bytes().await?;
    let has_many_refs = memchr::memchr_iter(b'\n', &refs).count() > FEW_REFS;
    if !refs.is_empty() {
        git.run_without_hooks(&["update-ref", "--stdin"], &[], refs).await?;
    }
    if has_many_refs {
        git.run_without_hooks(&["pack-refs", "--all"], &[], Vec::new()).await?;
    }

    git.configure(&settings.for_files(&origin.dir)).await?;
    write_files(system, origin, &git, commit, entries).await?;
    keep_as_committed(system, &git).await?;

    for submodule in entries.iter().filter(|entry| entry.mode == SUBMODULE_MODE) {
        Box::pin(fill_submodule(system, origin, settings, submodule, &git)).await?;
    }
    Ok(())
}

/// Makes the tracked files of a filled `tree` those of another `commit`, which has the same submodules and attributes.
pub async fn refill(
    system: &System<'_>,
    origin: &Git<'_>,
    commit: &str,
    entries: &[TreeEntry],
    tree: &AbsPath,
) -> Result<()> {
    let git = Git::in_checkout(system, tree);
    write_files(system, origin, &git, commit, entries).await?;
    git.renew_copies()
}

/// Writes the files of `commit` in the worktree of `git`, as the user's own Git would.
async fn write_files(
    system: &System<'_>,
    origin: &Git<'_>,
    git: &Git<'_>,
    commit: &str,
    entries: &[TreeEntry],
) -> Result<()> {
    let git_dir = origin.common_dir().await?;
    let settings = origin.settings().await?;
    if is_partial_clone(system, git_dir) {
        fetch_contents(origin, commit).await?;
    }
    expect_committed_filters(origin, settings, entries).await?;
    check_out(git, settings, commit).await?;
    let lfs = LfsFiller {
        system,
        origin,
        git_dir,
        settings,
    };
    lfs.fill(git, commit, entries).await
}

/// Makes these paths of `tree` as they are in the checkout of `commit`.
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
    let restore = [
        "restore",
        "--source",
        commit,
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
    ];
    // An object that the commit's own checkout lacks stays a pointer here too.
    let variables = [("GIT_LFS_SKIP_DOWNLOAD_ERRORS", "1")];
    Git::in_checkout(system, tree)
        .run_without_hooks(&restore, &variables, paths.into())
        .await
}

/// Makes an empty repository in `tree` that borrows the objects of `origin`, whose Git folder is `git_dir`.
async fn init_borrowing<'a>(
    system: &'a System<'a>,
    origin: &Git<'_>,
    tree: &AbsPath,
    commit: &str,
    git_dir: &AbsPath,
) -> Result<Git<'a>> {
    system.make_dirs(tree)?;
    let git = Git::new(system, tree.clone());
    let format = format!("--object-format={}", word(&ObjectFormat::from_id(commit)));
    git.run_without_hooks(&["init", "--quiet", "--template=", &format], &[], Vec::new())
        .await?;

    let objects = origin.own_objects.clone().unwrap_or_else(|| git_dir.join("objects"));
    let alternates = format!("{objects}\n");
    system.create(&tree.join(".git/objects/info/alternates"), alternates.as_bytes())?;
    if let Ok(boundary) = system.read(&git_dir.join("shallow")) {
        system.create(&tree.join(".git/shallow"), &boundary)?;
    }
    Ok(git)
}

fn is_partial_clone(system: &System<'_>, git_dir: &AbsPath) -> bool {
    let packs = system.list(&git_dir.join("objects/pack")).unwrap_or_default();
    packs.iter().any(|name| name.ends_with(".promisor"))
}

/// Writes the commit's files, and fails if a filter does.
async fn check_out(git: &Git<'_>, settings: &GitSettings, commit: &str) -> Result<()> {
    let strict_filters = settings.strict_filters();
    let mut words: Vec<&str> = strict_filters.iter().flat_map(|setting| ["-c", setting]).collect();
    words.extend(["checkout", "--quiet", "--force", "--no-recurse-submodules"]);
    words.extend(["--detach", commit, "--"]);
    git.run_without_hooks(&words, POINTERS_ONLY, Vec::new()).await
}

/// Refuses a filter's script that differs from the commit's. Filters run in the user's tree.
async fn expect_committed_filters(origin: &Git<'_>, settings: &GitSettings, entries: &[TreeEntry]) -> Result<()> {
    let words = settings.smudge_words();
    for TreeEntry { id, path, .. } in entries.iter().filter(|entry| words.contains(&entry.path)) {
        let in_the_tree = origin.line(&["hash-object", "--", path]).await?;
        if in_the_tree.as_deref() != Some(id) {
            fail!(
                InvalidInput,
                "a Git filter runs {path}, which in your tree is not the commit's; commit or stash that change"
            );
        }
    }
    Ok(())
}

/// Fetches the commit's files, which a partial clone may lack. Git fetches what a diff needs in one go.
async fn fetch_contents(origin: &Git<'_>, commit: &str) -> Result<()> {
    let empty_tree = origin.start(&["hash-object", "-t", "tree", "--stdin"])?.text().await?;
    let diff = ["diff-tree", "-r", "--shortstat", empty_tree.trim(), commit];
    origin.start(&diff)?.bytes().await?;
    Ok(())
}

/// Checks out again, with no conversion, each file that looks changed as soon as it is checked out.
///
/// Such a file was committed against its attributes, as with CRLF under `text`.
async fn keep_as_committed(system: &System<'_>, git: &Git<'_>) -> Result<()> {
    let paths = git.start(&["ls-files", "--modified", "-z"])?.text().await?;
    if paths.is_empty() {
        return Ok(());
    }
    let mut rules = String::new();
    for path in paths.split_terminator('\0') {
        // `?` stands for any byte, and so for one that would need quoting.
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
        let pattern: String = path
            .bytes()
            .map(|byte| if is_plain(byte) { byte.into() } else { '?' })
            .collect();
        rules += &format!("/{pattern} -text -filter -ident !working-tree-encoding\n");
        system.remove_all(&git.dir.join(path));
    }
    system.make_dirs(&git.dir.join(".git/info"))?;
    system.create(&git.dir.join(".git/info/attributes"), rules.as_bytes())?;
    git.run_without_hooks(
        &["checkout-index", "--force", "--index", "--stdin", "-z"],
        &[],
        paths.into(),
    )
    .await
}

/// Fills in a submodule from the user's own copy if that has the commit, and otherwise from where `.gitmodules` says.
async fn fill_submodule(
    system: &System<'_>,
    origin: &Git<'_>,
    settings: &GitSettings,
    submodule: &TreeEntry,
    outer: &Git<'_>,
) -> Result<()> {
    let TreeEntry { id, path, .. } = submodule;
    let local = Git::new(system, origin.dir.join(path));
    if system.exists(&local.dir.join(".git")) && local.line(&["cat-file", "-e", id]).await?.is_some() {
        return fill_worktree(system, &local, id, &local.entries(id).await?, &outer.dir.join(path)).await;
    }
    let listed = outer
        .line(&[
            "config",
            "--file",
            ".gitmodules",
            "-z",
            "--get-regexp",
            r"^submodule\..*\.path$",
        ])
        .await?;
    if !listed.unwrap_or_default().contains(&format!("\n{path}\0")) {
        // A repository that was added by mistake has no URL, and is an empty folder in every clone.
        return Ok(());
    }
    let update = [
        "submodule",
        "--quiet",
        "update",
        "--init",
        "--recursive",
        "--checkout",
        "--",
        path,
    ];
    let process = outer.start_with_settings(&settings.for_submodules(&origin.dir), &update)?;
    if let Err(complaint) = process.try_bytes().await? {
        fail!(
            RuntimeError,
            "cannot fill in the submodule {path}; run `git submodule update --init` first. {complaint}"
        );
    }
    Ok(())
}
