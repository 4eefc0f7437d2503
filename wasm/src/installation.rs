//! What this build is: its version and its content digests.

use agentkit_core::digest::Digest;
use agentkit_core::skill::Skill;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub const VERIFY_SKILL: &str = "verify-agent-output";

/// The installed skill of that name. Its digest covers every source that decides what the program does.
pub fn skill(name: &str) -> Skill {
    let content_digest = Digest::of_parts(&[env!("SOURCES_DIGEST").as_bytes(), name.as_bytes()]);
    Skill { name: name.to_owned(), version: VERSION.to_owned(), content_digest }
}
