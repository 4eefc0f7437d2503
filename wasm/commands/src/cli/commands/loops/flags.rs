//! The flags that only `agentkit loop` has.

use crate::cli::Flag;

pub const PROVIDER: Flag = Flag::value(
    "provider",
    "NAME",
    "Where verdicts come from: verify-agent-output or embedded",
)
.required();
pub const STATE_ROOT: Flag = Flag::value(
    "state-root",
    "DIR",
    "Where loops are kept [default: ~/.local/state/agentkit/loop]",
);
pub const LOOP_ID: Flag = Flag::value("loop-id", "ID", "The loop's name [default: a UUID]");
pub const MAX_ITERATIONS: Flag = Flag::value("max-iterations", "N", "Stop after so many failures [default: 3]");
pub const FUSE: Flag = Flag::value(
    "consecutive-identical-signature",
    "N",
    "Stop after so many like failures in a row [default: 2]",
);
pub const ON_FAILURE: Flag = Flag::value(
    "on-failure",
    "ACTION",
    "retry, rollback, change_strategy or stop [default: retry]",
);
pub const GOAL_REF: Flag = Flag::value("goal-ref", "TEXT", "Your own name for the goal");

pub const LOOP: Flag = Flag::value("loop", "DIR", "The loop's folder, as `init` printed it").required();
pub const VERIFICATION_RUN_ID: Flag = Flag::value(
    "verification-run-id",
    "ID",
    "Unless the loop is embedded: the verify run that will give the verdict",
);
pub const ASSURANCE: Flag = Flag::value(
    "assurance",
    "WHO",
    "Who vouches for the reviewer's fresh context: host_reported or user_relayed",
)
.required();
pub const REVIEWER_RUN_ID: Flag = Flag::value("reviewer-run-id", "ID", "The reviewer's own id").required();
pub const CONTRACT: Flag = Flag::value("contract", "FILE", "The Task Contract");
pub const PROFILE: Flag = Flag::value("profile", "FILE", "The Verification Profile");
pub const ARTIFACT: Flag = Flag::value("artifact", "FILE", "The Artifact Ref");
pub const WORKDIR: Flag = Flag::value("workdir", "DIR", "The top of the Git worktree");
pub const NETWORK_ISOLATED: Flag = Flag::switch("network-isolated", "You vouch that checks cannot reach the network");
pub const REVIEW: Flag = Flag::value("review", "FILE", "The sealed Review Result");
pub const EVIDENCE: Flag = Flag::value("evidence", "FILE", "The run's evidence.json").required();
pub const RUN_ID: Flag = Flag::value("run-id", "ID", "The verify run that aborted").required();
pub const CODE: Flag = Flag::value("code", "CODE", "Its error code").required();
pub const DIAGNOSTICS_REF: Flag = Flag::value("diagnostics-ref", "TEXT", "Where to read more").required();
pub const REASON: Flag = Flag::value("reason", "TEXT", "Why [default: explicit stop]");
pub const DECISION: Flag = Flag::value("decision", "WORD", "approved or rejected").required();
