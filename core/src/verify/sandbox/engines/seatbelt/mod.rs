//! Seatbelt, the sandbox of macOS: `sandbox-exec` runs a command under a profile. It has not been tried on a Mac.
//!
//! In a profile, a rule for one operation outranks a rule for its whole family, and otherwise the last one wins. So that
//! neither matters, no rule here takes back what another allows: each allows a path but for its exceptions. Only moving
//! and cloning are denied outright.

use std::collections::BTreeSet;

use crate::base::path::AbsPath;
use crate::verify::sandbox::policy::{Access, Policy};
use crate::verify::sandbox::record::{Network, SandboxGap};

/// It is named by its path, so that nothing on `PATH` can stand in for it.
pub const SEATBELT_PROGRAM: &str = "/usr/bin/sandbox-exec";

const BASE: &str = include_str!("base.sbpl");
const NETWORK: &str = include_str!("network.sbpl");
const LOOPBACK: &str = include_str!("loopback.sbpl");
const LOGIN: &str = include_str!("login.sbpl");

const READING: &str = "file-read*";
/// With a filter on paths, the operations of the network are those on Unix sockets.
const WRITING: &str = "file-write* network-bind network-inbound network-outbound";

/// What Seatbelt cannot enforce. It gives a command neither process ids nor a loopback of its own.
pub(super) const GAPS: [SandboxGap; 2] = [SandboxGap::Survivors, SandboxGap::Loopback];

/// The options of `sandbox-exec`. Paths are given as parameters, so that none can be read as a part of the profile.
pub(super) fn options(policy: &Policy) -> Vec<String> {
    let mut profile = Profile::default();
    profile.text += BASE;
    profile.text += match policy.network {
        Network::Allowed => NETWORK,
        Network::Denied => LOOPBACK,
    };
    if policy.has_keychain {
        profile.text += LOGIN;
    }

    profile.allow_where(policy, READING, Access::shows_real_files);
    profile.allow_where(policy, WRITING, |access| *access == Access::Write);
    profile.add_for_each("allow file-read-metadata", hidden_steps(policy));
    profile.add_for_each("deny file-write-unlink", movable_steps(policy));
    profile.add_for_each("deny file-clone", folders_around_hidden(policy));

    let mut options = vec!["-p".to_owned(), profile.text];
    for (number, path) in profile.parameters.iter().enumerate() {
        options.push(format!("-DPATH_{number}={path}"));
    }
    options
}

/// The hidden folders and links on the way to what is lent. A path resolves only if each of its steps can be looked at.
fn hidden_steps(policy: &Policy) -> BTreeSet<AbsPath> {
    let lent = policy.rules.iter().filter(|(_, rule)| rule.access.shows_real_files());
    let ends = lent.map(|(path, _)| path).chain(policy.links.keys());
    let steps = ends.flat_map(AbsPath::ancestors);
    steps.filter(|step| !policy.access(step).shows_real_files()).collect()
}

/// The writable paths that have a rule, or hold one. Rules go by names, so moving one would take files from their rule.
fn movable_steps(policy: &Policy) -> BTreeSet<AbsPath> {
    let steps = policy.rules.keys().flat_map(AbsPath::ancestors);
    steps.filter(|step| *policy.access(step) == Access::Write).collect()
}

/// The readable folders that hold something hidden. A folder is cloned whole, with no look at what is in it.
fn folders_around_hidden(policy: &Policy) -> BTreeSet<AbsPath> {
    let hidden = policy.rules.iter().filter(|(_, rule)| !rule.access.shows_real_files());
    let steps = hidden.flat_map(|(path, _)| path.ancestors());
    steps.filter(|step| policy.access(step).shows_real_files()).collect()
}

/// A profile's text, and the paths that its numbered parameters stand for.
#[derive(Default)]
struct Profile {
    text: String,
    parameters: Vec<AbsPath>,
}

impl Profile {
    /// Allows `operations` on each path whose nearest rule `permits` them.
    fn allow_where(&mut self, policy: &Policy, operations: &str, permits: fn(&Access) -> bool) {
        for (path, rule) in &policy.rules {
            if !permits(&rule.access) {
                continue;
            }
            let mut exceptions = String::new();
            for (below, _) in policy.rules_below(path).filter(|(_, rule)| !permits(&rule.access)) {
                exceptions += &format!("\n  (require-not {})", self.filter("subpath", below));
            }
            let whole = self.filter("subpath", path);
            self.text += &if exceptions.is_empty() {
                format!("(allow {operations} {whole})\n")
            } else {
                format!("(allow {operations} (require-all {whole}{exceptions}))\n")
            };
        }
    }

    /// Adds a rule for each of `paths` itself, and not for what it holds.
    fn add_for_each(&mut self, verdict: &str, paths: BTreeSet<AbsPath>) {
        for path in paths {
            let filter = self.filter("literal", &path);
            self.text += &format!("({verdict} {filter})\n");
        }
    }

    /// A filter of that kind on `path`, which becomes a parameter.
    fn filter(&mut self, kind: &str, path: &AbsPath) -> String {
        let known = self.parameters.iter().position(|known| known == path);
        let number = known.unwrap_or(self.parameters.len());
        if known.is_none() {
            self.parameters.push(path.clone());
        }
        format!("({kind} (param \"PATH_{number}\"))")
    }
}

#[cfg(test)]
mod tests;
