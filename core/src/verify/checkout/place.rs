//! Where a checkout may lie. Many tools look into every folder above a project, so its place can change a result.

use std::fmt;

use crate::base::path::{AbsPath, below};
use crate::languages::{LANGUAGES, Language};

/// A file system in memory that is smaller than this is soon filled by a build.
const ROOMY_KIB: u64 = 2 << 20;

/// What speaks against putting a checkout in some folder.
#[derive(Debug, PartialEq)]
pub enum Drawback {
    /// It lies below this hidden folder. Express, for one, serves no file from there.
    Hidden(AbsPath),
    /// The tools of that language would find this file above the checkout.
    Lends(AbsPath, &'static Language),
    /// It lies in this worktree of the user's.
    InWorktree(AbsPath),
    /// No program on its file system can be started.
    NoExec,
    /// Its file system is in memory, and small.
    Small,
}

impl Drawback {
    /// Whether the place will not do for a commit with these files. Otherwise it is only second best.
    pub fn rules_out(&self, paths: &[&str]) -> bool {
        match self {
            Self::Hidden(_) | Self::InWorktree(_) | Self::NoExec => true,
            Self::Lends(_, language) => language.is_used_by(paths),
            Self::Small => false,
        }
    }
}

impl fmt::Display for Drawback {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hidden(folder) => write!(formatter, "{folder} is a hidden folder"),
            Self::Lends(path, _) => write!(formatter, "the commit's tools would find {path}"),
            Self::InWorktree(worktree) => write!(formatter, "it is inside your worktree {worktree}"),
            Self::NoExec => formatter.write_str("it is mounted noexec"),
            Self::Small => formatter.write_str("it is a small file system in memory"),
        }
    }
}

/// What is known of the machine.
pub struct Machine<'a> {
    /// The real paths of the user's worktrees.
    pub worktrees: &'a [AbsPath],
    /// The text of Linux's `/proc/self/mounts`. It is empty elsewhere.
    pub mounts: &'a str,
    /// Whether anything is at a path.
    pub exists: &'a dyn Fn(&AbsPath) -> bool,
}

impl Machine<'_> {
    /// All that speaks against a checkout below `folder`, which is a real path.
    pub fn drawbacks_to(&self, folder: &AbsPath) -> Vec<Drawback> {
        let mut drawbacks = Vec::new();
        for above in folder.ancestors() {
            if self.worktrees.contains(&above) {
                drawbacks.push(Drawback::InWorktree(above.clone()));
            }
            if above.name().starts_with('.') {
                drawbacks.push(Drawback::Hidden(above.clone()));
            }
            for language in LANGUAGES {
                let found = language
                    .found_above
                    .iter()
                    .map(|name| above.join(name))
                    .filter(self.exists);
                drawbacks.extend(found.map(|path| Drawback::Lends(path, language)));
            }
        }
        for option in self.mount_options(folder).split(',') {
            if option == "noexec" {
                drawbacks.push(Drawback::NoExec);
            } else if size_in_kib(option).is_some_and(|size| (1..ROOMY_KIB).contains(&size)) {
                drawbacks.push(Drawback::Small);
            }
        }
        drawbacks
    }

    /// The options of the deepest mount above `folder`. Of two at the same point, the later hides the earlier.
    fn mount_options(&self, folder: &AbsPath) -> &str {
        let mounts = self.mounts.lines().filter_map(Mount::parse);
        let above = mounts.filter(|mount| below(folder, &mount.point).is_some());
        match above.max_by_key(|mount| mount.point.len()) {
            Some(mount) => mount.options,
            None => "",
        }
    }
}

/// One line of `/proc/self/mounts`.
struct Mount<'a> {
    point: String,
    options: &'a str,
}

impl<'a> Mount<'a> {
    /// Reads `DEVICE POINT TYPE OPTIONS …`.
    fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split(' ');
        let point = fields.nth(1)?.replace(r"\040", " ");
        let options = fields.nth(1)?;
        Some(Self { point, options })
    }
}

/// The size that a mount option such as `size=65536k` gives.
fn size_in_kib(option: &str) -> Option<u64> {
    option.strip_prefix("size=")?.strip_suffix('k')?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOUNTS: &str = "/dev/a / ext4 rw 0 0\ntmpfs /tmp tmpfs rw,size=65536k 0 0\n\
        tmpfs /my\\040tmp tmpfs rw 0 0\ntmpfs /my\\040tmp tmpfs rw,noexec,size=8388608k 0 0\n/dev/b /tmp/disk ext4 rw 0 0\n";

    fn drawbacks(folder: &str) -> Vec<Drawback> {
        let exists = |path: &AbsPath| ["/home/me/node_modules", "/srv/.cargo/config.toml"].contains(&&**path);
        let machine = Machine {
            worktrees: &["/repo".parse().unwrap()],
            mounts: MOUNTS,
            exists: &exists,
        };
        machine.drawbacks_to(&folder.parse().unwrap())
    }

    #[test]
    fn each_drawback_names_its_cause() {
        for (folder, expected) in [
            ("/var/tmp", ""),
            ("/tmp/disk/a", ""),
            ("/repository", ""),
            ("/tmp/a", "it is a small file system in memory"),
            ("/my tmp", "it is mounted noexec"),
            ("/repo/tmp", "it is inside your worktree /repo"),
            ("/root/.local/state", "/root/.local is a hidden folder"),
            ("/home/me/a/b", "the commit's tools would find /home/me/node_modules"),
        ] {
            assert_eq!(
                drawbacks(folder).iter().map(Drawback::to_string).collect::<String>(),
                expected
            );
        }
    }

    #[test]
    fn what_another_language_would_find_rules_no_place_out() {
        let cargo = &drawbacks("/srv/tmp")[0];
        assert!(cargo.rules_out(&["src/lib.rs"]) && !cargo.rules_out(&["main.go"]));
    }
}
