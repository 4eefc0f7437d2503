//! Seatbelt, the sandbox of macOS: `sandbox-exec` runs a command under a profile. It has not been tried on a Mac.

use crate::verify::sandbox::policy::{Access, Policy};
use crate::verify::sandbox::record::Network;

/// It is named by its path, so that nothing on `PATH` can stand in for it.
pub const SEATBELT_PROGRAM: &str = "/usr/bin/sandbox-exec";

/// The options of `sandbox-exec`. Paths are given as parameters, so that none can be read as a part of the profile.
pub(super) fn options(policy: &Policy) -> Vec<String> {
    let mut profile = "(version 1)\n(deny default)\n".to_owned();
    let mut parameters = Vec::new();
    for (number, (path, rule)) in policy.rules.iter().enumerate() {
        let filter = format!("(subpath (param \"PATH_{number}\"))");
        profile += &match rule.access {
            Access::Write => format!("(allow file-read* file-write* {filter})\n"),
            Access::Read => format!("(allow file-read* {filter})\n(deny file-write* {filter})\n"),
            _ => format!("(deny file-read* file-write* {filter})\n"),
        };
        parameters.push(format!("-DPATH_{number}={path}"));
    }
    if policy.network == Network::Allowed {
        profile += "(allow network*)\n";
    }
    [vec!["-p".to_owned(), profile], parameters].concat()
}
