//! bubblewrap: a command gets an empty file system of its own, into which the policy's paths are mounted.

use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;
use crate::verify::sandbox::policy::{Access, Policy};
use crate::verify::sandbox::record::Network;

/// The options of every command. With its own process ids, a command's last process dies with its first.
///
/// In a session of its own, a command can signal its whole group without ending `bwrap`.
const ALWAYS: &[&str] = &[
    "--unshare-user",
    "--unshare-pid",
    "--unshare-ipc",
    "--new-session",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
];

/// The options of `bwrap` for a command that runs in `folder`.
pub(super) fn options(files: &dyn MachineFiles, policy: &Policy, folder: &str) -> Vec<String> {
    let mut options: Vec<&str> = ALWAYS.to_vec();
    if policy.network == Network::Denied {
        options.push("--unshare-net");
    }

    let root = AbsPath::root();
    match policy.access(&root) {
        Access::Write => options.extend(["--bind", "/", "/"]),
        Access::Read => options.extend(["--ro-bind", "/", "/"]),
        _ => options.extend(["--dir", "/var/tmp"]),
    }
    options.extend(["--dev", "/dev", "--proc", "/proc"]);
    // Root needs no capability to change the kernel's settings, and one of them names a program for the kernel to run.
    if files.is_writable(&root.join("proc/sys/kernel/core_pattern")) {
        options.extend(["--ro-bind", "/proc/sys", "/proc/sys"]);
    }

    for (path, rule) in policy.rules_below(&root) {
        match &rule.access {
            Access::Hidden if rule.is_folder => options.extend(["--tmpfs", path]),
            // A device cannot be opened through such a mount, so the file cannot be read.
            Access::Hidden => options.extend(["--ro-bind", "/dev/null", path]),
            Access::Read => options.extend(["--ro-bind", path, path]),
            Access::Write => options.extend(["--dev-bind", path, path]),
            Access::Replaced(private) => options.extend(["--bind", private, path]),
            Access::CopyOnWrite { changes, work } => {
                options.extend(["--overlay-src", path, "--overlay", changes, work, path]);
            }
        }
    }
    for (link, target) in &policy.links {
        if !policy.access(link).shows_real_files() {
            options.extend(["--symlink", target, link]);
        }
    }

    options.extend(["--chdir", folder]);
    options.into_iter().map(str::to_owned).collect()
}

/// A command that makes the namespaces of a second sandbox. Root cannot, with no capabilities, and AppArmor may forbid it.
pub(super) fn nesting_trial(program: &AbsPath) -> Vec<String> {
    let mut words: Vec<&str> = vec![program, "--unshare-user", "--unshare-pid", "--unshare-net"];
    words.extend(["--ro-bind", "/", "/", "--", "/bin/sh", "-c", ":"]);
    words.into_iter().map(str::to_owned).collect()
}
