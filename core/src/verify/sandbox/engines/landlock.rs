//! Landlock: the kernel refuses whatever a list of rules does not allow. The native host's launcher applies them.
//!
//! A rule can only add rights, to a path and all below it. So a folder that holds something with fewer rights gets
//! none itself, and each of its other entries gets a rule.

use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;
use crate::verify::sandbox::policy::{Access, Policy};
use crate::verify::sandbox::record::{Network, SandboxGap};

/// The first versions of Landlock that confine signals, and connections to Unix sockets.
const CONFINES_SIGNALS: u32 = 6;
const CONFINES_SOCKETS: u32 = 9;

/// The devices that any program may use. Landlock keeps a command from what `/proc` has of other processes' memory.
#[rustfmt::skip]
const DEVICES: &[&str] = &[
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts",
];

/// What a rule allows. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rights {
    /// Only the names in a folder.
    List,
    Read,
    Write,
}

/// What that version of Landlock cannot enforce.
pub(super) fn gaps(version: u32) -> Vec<SandboxGap> {
    let mut gaps = vec![SandboxGap::FileModes];
    if version < CONFINES_SIGNALS {
        gaps.push(SandboxGap::Signals);
    }
    if version < CONFINES_SOCKETS {
        gaps.push(SandboxGap::Sockets);
    }
    gaps
}

/// The options of the launcher for a command that runs in `folder`.
pub(super) fn options(files: &dyn MachineFiles, policy: &Policy, folder: &str) -> Vec<String> {
    let mut options = Vec::new();
    add_rule(&mut options, Rights::Read, "/proc");
    for device in DEVICES {
        add_rule(&mut options, Rights::Write, device);
    }
    for (path, rule) in &policy.rules {
        if let Some(rights) = rights_for(&rule.access) {
            grant(&mut options, files, policy, path, rights);
        }
    }

    if policy.network == Network::Denied {
        options.push("--no-network".to_owned());
    }
    options.extend(["--chdir".to_owned(), folder.to_owned()]);
    options
}

fn rights_for(access: &Access) -> Option<Rights> {
    match access {
        Access::Write => Some(Rights::Write),
        Access::Read | Access::CopyOnWrite { .. } => Some(Rights::Read),
        Access::Hidden | Access::Replaced(_) => None,
    }
}

/// Grants `rights` on `path`, but not on what the policy gives fewer below it.
fn grant(options: &mut Vec<String>, files: &dyn MachineFiles, policy: &Policy, path: &AbsPath, rights: Rights) {
    let below = policy.rules_below(path).map(|(_, rule)| rights_for(&rule.access));
    let common = below.fold(rights, |least, more| least.min(more.unwrap_or(Rights::List)));
    add_rule(options, common, path);
    if common == rights {
        return;
    }
    for name in files.list(path) {
        let entry = path.join(&name);
        if !policy.rules.contains_key(&entry) {
            grant(options, files, policy, &entry, rights);
        }
    }
}

/// The launcher passes over a path that is a link, since what that leads to has a rule of its own, or must have none.
fn add_rule(options: &mut Vec<String>, rights: Rights, path: &str) {
    let option = match rights {
        Rights::List => "--list",
        Rights::Read => "--read",
        Rights::Write => "--write",
    };
    options.extend([option.to_owned(), path.to_owned()]);
}
