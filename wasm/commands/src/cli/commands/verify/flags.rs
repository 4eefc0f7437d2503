//! The flags of `agentkit verify`.

use crate::cli::Flag;

pub const CONTRACT: Flag = Flag::value("contract", "FILE", "The Task Contract");
pub const PROFILE: Flag = Flag::value("profile", "FILE", "The Verification Profile");
pub const ARTIFACT: Flag = Flag::value("artifact", "FILE", "The Artifact Ref");
pub const WORKDIR: Flag = Flag::value("workdir", "DIR", "The top of the Git worktree");
pub const STATE_ROOT: Flag = Flag::value(
    "state-root",
    "DIR",
    "Where runs are kept [default: ~/.local/state/agentkit/verify]",
);
pub const RUN_ID: Flag = Flag::value("run-id", "ID", "The run's name [default: a UUID]");
pub const ASSURANCE: Flag = Flag::value(
    "isolation-assurance",
    "WHO",
    "Who vouches for the reviewer's fresh context: host_reported or user_relayed",
)
.required();
pub const NETWORK_ISOLATED: Flag = Flag::switch("network-isolated", "You vouch that checks cannot reach the network");
pub const VERBOSE: Flag = Flag::switch("verbose", "Print the whole state, not a summary");

pub const RUN: Flag = Flag::value("run", "DIR", "The run's folder, as `init` printed it").required();
pub const REVIEW: Flag = Flag::value("review", "FILE", "The sealed Review Result");
pub const STDIN: Flag = Flag::switch(
    "stdin",
    "Read the Review Result from stdin, where it may lack its digest",
);
pub const VERIFIER_RUN_ID: Flag = Flag::value("verifier-run-id", "ID", "The reviewer's own id").required();
pub const OUT: Flag = Flag::value("out", "FILE", "Write the bundle there, in place of an earlier one");

pub const SCAFFOLD_KIND: Flag = Flag::value("kind", "KIND", "contract, profile, artifact, bundle or review").required();
pub const DIGEST_KIND: Flag = Flag::value("kind", "KIND", "contract, profile or review").required();
pub const BASE_SHA: Flag = Flag::value(
    "base-sha",
    "SHA",
    "For an artifact or bundle: the base commit's full id",
);
pub const ARTIFACT_SHA: Flag = Flag::value("artifact-sha", "SHA", "The commit to verify [default: HEAD]");
pub const REVIEW_INPUT: Flag = Flag::value("review-input", "FILE", "For a review: the review input, or the bundle");
pub const OUT_DIR: Flag = Flag::value("out-dir", "DIR", "Write contract.json and profile.json there");
