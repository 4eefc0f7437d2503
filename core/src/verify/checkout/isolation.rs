//! What may not stand in for the commit. Checks must test it, so nothing that they use may come from the user's tree.

use super::files::MachineFiles;
use crate::base::path::AbsPath;
use crate::languages::JAVASCRIPT;
use crate::protocol::check::absolute_paths;

/// The folders of the home folder from which Node takes any package that it finds nowhere else.
const NODE_FALLBACKS: &[&str] = &[".node_modules", ".node_libraries"];

/// What npm keeps in its prefix, for which some people use `~/.node_modules`. None of it is a package.
const IN_AN_NPM_PREFIX: &[&str] = &["bin", "etc", "include", "lib", "man", "share"];

/// A checkout, and the user's worktrees from which it must take nothing.
#[derive(Clone, Copy)]
pub struct IsolationRules<'a> {
    pub files: &'a dyn MachineFiles,
    /// The real paths of all worktrees of the user's repository.
    pub worktrees: &'a [AbsPath],
    /// The top of the checkout.
    pub tree: &'a AbsPath,
}

impl IsolationRules<'_> {
    /// Whether the path, or a link on the way to it, lies in one of the user's worktrees.
    pub fn is_in_users_tree(&self, path: &AbsPath) -> bool {
        leads_into(self.files, self.worktrees, path)
    }

    /// The variables without a `TMPDIR`, or any entry of `PATH`, that lies in the user's tree.
    pub fn confined(&self, variables: Vec<(String, String)>) -> Vec<(String, String)> {
        let is_outside = |folder: &str| !self.is_in_users_tree(&self.tree.join(folder));

        let mut confined = Vec::new();
        for (name, value) in variables {
            if name == "PATH" {
                let entries: Vec<&str> = value.split(':').filter(|entry| is_outside(entry)).collect();
                confined.push((name, entries.join(":")));
            } else if name != "TMPDIR" || is_outside(&value) {
                confined.push((name, value));
            }
        }
        confined
    }

    /// The first path in the user's tree that a check names, as in `pytest $PWD/tests` or `sh -c "cd $PWD; make"`.
    pub fn argument_in_users_tree(&self, argv: &[String]) -> Option<AbsPath> {
        absolute_paths(argv).find(|path| self.is_in_users_tree(path))
    }

    /// The folder in `home` from which Node would lend packages to a commit with these files.
    pub fn node_fallback_in(&self, home: &str, paths: &[&str]) -> Option<AbsPath> {
        if !JAVASCRIPT.is_used_by(paths) {
            return None;
        }
        let home = self.tree.join(home);
        let mut fallbacks = NODE_FALLBACKS.iter().map(|name| home.join(name));
        fallbacks.find(|folder| self.files.list(folder).iter().any(|name| is_node_package(name)))
    }
}

/// Whether the path, or a link on the way to it, lies in one of the `worktrees`.
pub fn leads_into(files: &dyn MachineFiles, worktrees: &[AbsPath], path: &AbsPath) -> bool {
    path.ancestors().any(|step| {
        let real_step = files.real_path(&step);
        worktrees.iter().any(|worktree| real_step.below(worktree).is_some())
    })
}

fn is_node_package(name: &str) -> bool {
    !name.starts_with('.') && !IN_AN_NPM_PREFIX.contains(&name)
}

/// Runs `test` on a checkout at `/tree`, whose user works in `/repo`.
#[cfg(test)]
pub(super) fn with_fake_checkout<T>(files: &dyn MachineFiles, test: impl FnOnce(IsolationRules<'_>) -> T) -> T {
    test(IsolationRules {
        files,
        worktrees: &["/repo".parse().unwrap()],
        tree: &"/tree".parse().unwrap(),
    })
}

#[cfg(test)]
mod tests {
    use super::super::files::FakeFiles;
    use super::*;

    const LINKS: FakeFiles<'_> = FakeFiles {
        files: &[],
        links: &[
            ("/shortcut", "/repo/sub"),
            ("/repo/.venv/bin/python", "/usr/bin/python"),
        ],
    };

    #[test]
    fn a_path_is_the_users_if_any_step_to_it_is() {
        for (path, expected) in [
            ("/repo", true),
            ("/repo/bin/tool", true),
            ("/shortcut/tool", true),
            ("/repo/.venv/bin/python", true),
            ("/repository/tool", false),
            ("/tree/bin/tool", false),
        ] {
            let found = with_fake_checkout(&LINKS, |checkout| checkout.is_in_users_tree(&path.parse().unwrap()));
            assert_eq!(found, expected, "{path}");
        }
    }

    #[test]
    fn path_and_tmpdir_are_kept_out_of_the_users_tree() {
        for (name, value, expected) in [
            ("PATH", "/repo/bin:/usr/bin:/shortcut:bin", Some("/usr/bin:bin")),
            ("PATH", "../repo/bin", Some("")),
            ("TMPDIR", "/repo/tmp", None),
            ("TMPDIR", "/tmp", Some("/tmp")),
            ("DATA", "/repo/data", Some("/repo/data")),
        ] {
            let confined = with_fake_checkout(&LINKS, |checkout| checkout.confined(vec![(name.into(), value.into())]));
            let kept = confined.first().map(|(_, value)| value.as_str());
            assert_eq!(kept, expected, "{name}={value}");
        }
    }

    #[test]
    fn a_check_may_not_name_the_users_tree() {
        for (line, expected) in [
            ("pytest /repo/tests", Some("/repo/tests")),
            ("sh -c 'cd /shortcut; make'", Some("/shortcut")),
            ("pytest tests --basetemp=/tmp/a", None),
        ] {
            let argv = shlex::split(line).unwrap();
            let found = with_fake_checkout(&LINKS, |checkout| checkout.argument_in_users_tree(&argv));
            assert_eq!(found.as_deref(), expected, "{line}");
        }
    }

    #[test]
    fn only_packages_in_the_home_folder_count_and_only_for_javascript() {
        for (in_home, in_commit, expected) in [
            ("/me/.node_modules/pad/index.js", "a.js", Some("/me/.node_modules")),
            ("/me/.node_libraries/pad.js", "a.ts", Some("/me/.node_libraries")),
            ("/me/.node_modules/pad/index.js", "a.py", None),
            ("/me/.node_modules/bin/tsc", "a.js", None),
            ("/me/.node_modules/.cache/a", "a.js", None),
        ] {
            let files = FakeFiles {
                files: &[(in_home, "")],
                links: &[],
            };
            let found = with_fake_checkout(&files, |checkout| checkout.node_fallback_in("/me", &[in_commit]));
            assert_eq!(found.as_deref(), expected, "{in_home} for {in_commit}");
        }
    }
}
