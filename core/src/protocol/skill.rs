//! Which build did a piece of work, and whether this build can go on with it.

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::state_protocol::StateProtocol;
use crate::invalid;

/// A skill of one build. Stored work names the one that began it, as provenance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Skill {
    pub name: String,
    pub version: String,
    pub content_digest: Digest,
}

/// Each skill's content digest in the first release. The contracts that it sealed name no protocol, so only these
/// digests tell them from the contracts of another program.
const FIRST_RELEASE: [(&str, &str); 3] = [
    (
        "orchestrate-subagents",
        "sha256:9dfea810b4d33bcad733f444a5d4cc0573503363d373d7c6b42eb8d0da5f819b",
    ),
    (
        "verify-agent-output",
        "sha256:56ee43ff1f35bd829df6d6a443037f04d084ab1c629b35a537749940ddb22d20",
    ),
    (
        "run-agent-verify-loop",
        "sha256:91a4126bc850a40f7b9976eee2f1c0f2624872a98dd18039d434a715b1c7c4da",
    ),
];

impl Skill {
    /// The protocol of the build whose skill of this name has `digest`, if that is this build or a known release.
    pub fn protocol_of_build(&self, digest: Digest) -> Option<StateProtocol> {
        if digest == self.content_digest {
            return Some(StateProtocol::CURRENT);
        }
        if FIRST_RELEASE.contains(&(&self.name, &digest.to_string())) {
            return Some(StateProtocol::FIRST);
        }
        None
    }

    /// Refuses to continue work that this skill began under `protocol`, unless this build supports that protocol.
    pub fn expect_continuable(&self, protocol: StateProtocol) -> Result<(), Invalid> {
        if protocol.is_supported() {
            return Ok(());
        }

        let build = format!("{} {}, content digest {}", self.name, self.version, self.content_digest);
        if protocol == StateProtocol::ORIGINAL {
            return Err(invalid!(
                "skill_drift: @cr1992/agentkit began this work ({build}), so this program can only audit it",
                hint = "finish it with that package, or start anew"
            ));
        }

        let current = StateProtocol::CURRENT;
        Err(invalid!(
            "skill_drift: another build began this work ({build}) under state protocol {protocol}, and this build has {current}",
            hint = "finish it with a build whose `capabilities` show state_protocol {protocol}, or start anew"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::{self, json};

    fn verifier() -> Skill {
        Skill {
            name: "verify-agent-output".to_owned(),
            version: "1.0.0".to_owned(),
            content_digest: Digest::PENDING,
        }
    }

    fn refusal(protocol: u32) -> Option<String> {
        let protocol = json::decode(&json!(protocol)).unwrap();
        let problem = verifier().expect_continuable(protocol).err()?;
        Some(problem.to_string().replace(&Digest::PENDING.to_string(), "DIGEST"))
    }

    #[test]
    fn work_goes_on_under_a_supported_protocol_and_a_refusal_names_the_build() {
        assert_eq!(refusal(1), None);
        assert_eq!(
            refusal(0).unwrap(),
            "skill_drift: @cr1992/agentkit began this work (verify-agent-output 1.0.0, content digest DIGEST), \
             so this program can only audit it; finish it with that package, or start anew"
        );
        assert_eq!(
            refusal(7).unwrap(),
            "skill_drift: another build began this work (verify-agent-output 1.0.0, content digest DIGEST) under \
             state protocol 7, and this build has 1; finish it with a build whose `capabilities` show \
             state_protocol 7, or start anew"
        );
    }

    #[test]
    fn a_released_digest_counts_only_for_its_own_skill() {
        let protocol_of = |digest: &str| verifier().protocol_of_build(digest.parse().unwrap());
        let [(_, orchestrator_digest), (_, verifier_digest), _] = FIRST_RELEASE;

        assert_eq!(protocol_of(verifier_digest), Some(StateProtocol::FIRST));
        assert_eq!(protocol_of(orchestrator_digest), None);
    }
}
