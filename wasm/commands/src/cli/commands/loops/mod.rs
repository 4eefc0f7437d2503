//! `agentkit loop`: bounded rounds of implementing and verifying one goal.

mod audit;
mod control;
mod flags;
mod iterate;
mod root;
mod session;
mod start;

use flags::*;

use super::{ALLOW_REPOSITORY_STATE, ALWAYS_JSON, EXPECTED_REVISION, INPUT, REFLECTION};
use crate::cli::{Args, Group, Reply, error_format};
use crate::command;
use crate::failure::Result;
use crate::platform::system::System;

pub static LOOPS: Group = Group {
    name: "loop",
    about: "Keep the books of bounded rounds of fixing and verifying one goal",
    members: &[
        command!("init" => start::init,
            about: "Freeze the sealed inputs and the limits, and start a loop",
            example: "--contract contract.json --profile profile.json --provider embedded --workdir .",
            flags: [
                CONTRACT.required(), PROFILE.required(), PROVIDER, WORKDIR, STATE_ROOT, LOOP_ID, MAX_ITERATIONS, FUSE,
                ON_FAILURE, GOAL_REF, NETWORK_ISOLATED, ALLOW_REPOSITORY_STATE,
            ],
        ),
        command!("record-artifact" => iterate::record_artifact,
            about: "Open an iteration on one frozen commit",
            example: "--loop $LOOP --artifact artifact.json",
            flags: [LOOP, ARTIFACT.required(), VERIFICATION_RUN_ID, EXPECTED_REVISION],
        ),
        command!("run-embedded-l0" => iterate::run_checks,
            about: "Embedded: run every check once",
            example: "--loop $LOOP",
            flags: [LOOP, EXPECTED_REVISION],
        ),
        command!("record-embedded-review" => iterate::record_review,
            about: "Embedded: close the iteration with an independent review",
            example: "--loop $LOOP --review review.json --assurance user_relayed --reviewer-run-id reviewer-1",
            flags: [LOOP, REVIEW.required(), ASSURANCE, REVIEWER_RUN_ID, EXPECTED_REVISION],
        ),
        command!("record-evidence" => iterate::record_evidence,
            about: "Close the iteration with the Evidence of a verify run",
            example: "--loop $LOOP --evidence $RUN/evidence.json",
            flags: [LOOP, EVIDENCE, EXPECTED_REVISION],
        ),
        command!("next" => control::next,
            about: "After a failure, say that the next Artifact is due",
            example: "--loop $LOOP",
            flags: [LOOP, EXPECTED_REVISION],
        ),
        command!("record-verification-abort" => control::record_abort,
            about: "Stop because the verify run gave no verdict; it costs no iteration",
            example: "--loop $LOOP --run-id run-1 --code stale_precondition --diagnostics-ref $RUN",
            flags: [LOOP, RUN_ID, CODE, DIAGNOSTICS_REF, EXPECTED_REVISION],
        ),
        command!("resume" => control::resume,
            about: "After a verification abort, await another run on the same Artifact",
            example: "--loop $LOOP --verification-run-id run-2",
            flags: [LOOP, VERIFICATION_RUN_ID.required(), EXPECTED_REVISION],
        ),
        command!("stop" => control::stop,
            about: "End the loop for good",
            example: "--loop $LOOP --reason 'out of budget'",
            flags: [LOOP, REASON, EXPECTED_REVISION],
        ),
        command!("human-gate" => control::human_gate,
            about: "Record a person's decision on a pass that waits for one",
            example: "--loop $LOOP --decision approved",
            flags: [LOOP, DECISION, EXPECTED_REVISION],
        ),
        command!("status" => audit::status, about: "Print a loop's whole state", example: "--loop $LOOP", flags: [LOOP]),
        command!("inspect" => audit::status, about: "The same as status", example: "--loop $LOOP", flags: [LOOP]),
        command!("convergence-report" => audit::report,
            about: "Print how a loop that has ended went",
            example: "--loop $LOOP",
            flags: [LOOP],
        ),
        command!("validate" => audit::validate,
            about: "Check a loop's files against its journal",
            example: "--loop $LOOP",
            flags: [LOOP],
        ),
        command!("doctor" => audit::doctor,
            about: "Say whether a loop is sound, free, in its place and this installation's",
            example: "--loop $LOOP",
            flags: [LOOP],
        ),
        command!("adopt-root" => root::adopt,
            about: "Make a copied or moved state root valid where it now is",
            example: "--state-root /backup/loop",
            flags: [STATE_ROOT.required(), ALLOW_REPOSITORY_STATE],
        ),
        command!("record-reflection" => control::record_reflection,
            about: "Record an observation about a loop",
            example: "--loop $LOOP --input reflection.json",
            flags: [LOOP, INPUT, EXPECTED_REVISION],
        ),
        command!("propose-improvement" => control::propose_improvement,
            about: "Record a proposal that rests on a reflection",
            example: "--loop $LOOP --reflection reflections/ID.json --input proposal.json",
            flags: [LOOP, REFLECTION, INPUT, EXPECTED_REVISION],
        ),
        command!("capabilities" => print_capabilities,
            about: "Print this skill's versions, features and content digest",
            example: "",
            flags: [ALWAYS_JSON],
        ),
    ],
    helps_when_bare: false,
    error_format: error_format::coded,
};

async fn print_capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&crate::services::capabilities::loop_capabilities()))
}
