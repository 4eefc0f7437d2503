//! What this build is: its version and its content digests.

use agentkit_core::agents::setup::SkillFile;
use agentkit_core::base::digest::Digest;
use agentkit_core::protocol::skill::Skill;

use crate::failure::{Result, fail};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub const ORCHESTRATE_SKILL: &str = "orchestrate-subagents";
pub const VERIFY_SKILL: &str = "verify-agent-output";
pub const LOOP_SKILL: &str = "run-agent-verify-loop";

pub static SKILL_FILES: [SkillFile; 3] = [
    SkillFile {
        name: ORCHESTRATE_SKILL,
        text: include_str!("../../../skills/orchestrate-subagents/SKILL.md"),
    },
    SkillFile {
        name: VERIFY_SKILL,
        text: include_str!("../../../skills/verify-agent-output/SKILL.md"),
    },
    SkillFile {
        name: LOOP_SKILL,
        text: include_str!("../../../skills/run-agent-verify-loop/SKILL.md"),
    },
];

/// The version of the protocol that the orchestration tools are compatible with.
pub const ORCHESTRATE_PROTOCOL: &str = "1.1.0";

/// The installed skill of that name. Its digest covers every source that decides what the program does.
pub fn skill(name: &str) -> Skill {
    let content_digest = Digest::of_parts(&[env!("SOURCES_DIGEST").as_bytes(), name.as_bytes()]);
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

/// Refuses to continue what another installation of the skill began.
pub fn expect_installed(frozen: &Skill) -> Result<()> {
    let Skill {
        name,
        version,
        content_digest,
    } = frozen;
    if *content_digest != skill(name).content_digest {
        fail!(
            SkillDrift,
            "skill_drift: another installation of {name} ({version}) began this. Finish it with that one, or start anew"
        );
    }
    Ok(())
}
