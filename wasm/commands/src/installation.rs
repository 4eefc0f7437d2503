//! What this build is: its version, its content digests, and the pages that came with it.

use std::sync::OnceLock;

use agentkit_core::agents::setup::SkillFile;
use agentkit_core::base::digest::Digest;
use agentkit_core::protocol::skill::Skill;
use agentkit_host::{Errno, Host};

use crate::failure::{Result, fail};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub const ORCHESTRATE_SKILL: &str = "orchestrate-subagents";
pub const VERIFY_SKILL: &str = "verify-agent-output";
pub const LOOP_SKILL: &str = "run-agent-verify-loop";

/// The version of the protocol that the orchestration tools are compatible with.
pub const ORCHESTRATE_PROTOCOL: &str = "1.1.0";

/// The digest of the sources. The host supplies it, so that an edit to a page or a host rebuilds no module.
static SOURCES_DIGEST: OnceLock<String> = OnceLock::new();

/// Learns from the host which build this is. [`run`](crate::run) does so before any command starts.
pub fn identify(host: &dyn Host) {
    SOURCES_DIGEST.get_or_init(|| host.sources_digest());
}

/// A page of the manual or a skill, by its path in the repository.
pub fn page(host: &dyn Host, path: &str) -> Result<String> {
    match host.page(path) {
        Ok(text) => Ok(text),
        Err(Errno(name)) => fail!(
            RuntimeError,
            "cannot read this installation's {path} ({name})",
            hint = "install agentkit again"
        ),
    }
}

/// The skills that `agentkit setup` installs.
pub fn skill_files(host: &dyn Host) -> Result<Vec<SkillFile>> {
    let mut files = Vec::new();
    for name in [ORCHESTRATE_SKILL, VERIFY_SKILL, LOOP_SKILL] {
        let text = page(host, &format!("skills/{name}/SKILL.md"))?;
        files.push(SkillFile { name, text });
    }
    Ok(files)
}

/// The installed skill of that name. Its digest covers every source that decides what the program does.
pub fn skill(name: &str) -> Skill {
    let sources_digest = SOURCES_DIGEST.get().map(String::as_str).unwrap_or_default();
    let content_digest = Digest::of_parts(&[sources_digest.as_bytes(), name.as_bytes()]);
    Skill {
        name: name.to_owned(),
        version: VERSION.to_owned(),
        content_digest,
    }
}

/// The orchestration skill goes by the version of its protocol.
pub fn orchestrate_skill() -> Skill {
    Skill {
        version: ORCHESTRATE_PROTOCOL.to_owned(),
        ..skill(ORCHESTRATE_SKILL)
    }
}
