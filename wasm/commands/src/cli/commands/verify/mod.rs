//! `agentkit verify`: one frozen commit, through checks, an independent review and the checks again, to Evidence.

mod audit;
mod checkouts;
mod drafts;
pub mod flags;
mod readiness;
mod reflect;
mod review;
pub mod run;
mod session;
mod stages;
mod start;

use flags::*;

use super::{ALLOW_REPOSITORY_STATE, ALWAYS_JSON, EXPECTED_REVISION, INPUT, REFLECTION};
use crate::cli::{Args, Group, Reply, error_format};
use crate::command;
use crate::failure::Result;
use crate::platform::system::System;

pub static VERIFY: Group = Group {
    name: "verify",
    about: "Take one frozen commit through checks, an independent review and the checks again",
    members: &[
        command!("run" => run::run,
            about: "Do it all in a fresh checkout, check the reviewer too, and write a proof",
            example: "--base main --check 'npm test' --require 'Coupons lower the total' --reviewer claude --out proof.zip",
            flags: run::flags::ALL,
            error_format: error_format::for_people,
        ),
        command!("checkouts" => checkouts::list,
            about: "List the checkouts that `verify run` has kept",
            example: "",
            flags: [STATE_ROOT, run::flags::JSON],
            error_format: error_format::for_people,
        ),
        command!("clean" => checkouts::clean,
            about: "Remove the kept checkouts of finished runs",
            example: "--all",
            flags: [checkouts::RUN_IDS, checkouts::ALL, STATE_ROOT],
            error_format: error_format::for_people,
        ),
        command!("prepare" => drafts::prepare,
            about: "Draft a contract and a profile to fill in",
            example: "--workdir . --out-dir ../task",
            flags: [WORKDIR.required(), OUT_DIR],
        ),
        command!("scaffold" => drafts::scaffold,
            about: "Print one sealed draft, or the Artifact Ref of a commit",
            example: "--kind artifact --workdir . --base-sha \"$(git merge-base main HEAD)\"",
            flags: [SCAFFOLD_KIND, WORKDIR, BASE_SHA, ARTIFACT_SHA, REVIEW_INPUT],
        ),
        command!("digest" => drafts::digest,
            about: "Print a document with its digest set, without judging it",
            example: "--kind review --input review.json",
            flags: [DIGEST_KIND, INPUT],
        ),
        command!("readiness" => readiness::readiness,
            about: "Check that this machine can run the checks",
            example: "--contract contract.json --profile profile.json --workdir .",
            flags: [CONTRACT.required(), PROFILE.required(), WORKDIR.required(), STATE_ROOT],
        ),
        command!("preflight" => start::preflight,
            about: "List all that is wrong with the three inputs",
            example: "--contract contract.json --profile profile.json --artifact artifact.json",
            flags: [CONTRACT, PROFILE, ARTIFACT, NETWORK_ISOLATED],
        ),
        command!("init" => start::init,
            about: "Freeze the sealed inputs and start a run",
            example: START_EXAMPLE,
            flags: [
                CONTRACT.required(), PROFILE.required(), ARTIFACT.required(), WORKDIR.required(), ASSURANCE,
                STATE_ROOT, RUN_ID, NETWORK_ISOLATED, ALLOW_REPOSITORY_STATE,
            ],
        ),
        command!("prepare-run" => start::prepare_run,
            about: "Seal edited inputs, then do readiness, preflight and init",
            example: START_EXAMPLE,
            flags: [
                CONTRACT.required(), PROFILE.required(), ARTIFACT.required(), WORKDIR.required(), ASSURANCE,
                STATE_ROOT, RUN_ID, NETWORK_ISOLATED, ALLOW_REPOSITORY_STATE, VERBOSE,
            ],
        ),
        command!("run-smoke" => stages::run_smoke,
            about: "Run the checks that come before the review",
            example: "--run $RUN",
            flags: [RUN, EXPECTED_REVISION, VERBOSE],
        ),
        command!("review-input" => review::review_input,
            about: "Print what the reviewer is to judge",
            example: "--run $RUN",
            flags: [RUN],
        ),
        command!("review-bundle" => review::review_bundle,
            about: "Print all that a reviewer needs: prompt, input and schema",
            example: "--run $RUN --out bundle.json",
            flags: [RUN, OUT],
        ),
        command!("record-review" => review::record_review,
            about: "Check a reviewer's result and record it",
            example: "--run $RUN --review review.json --verifier-run-id reviewer-1 --isolation-assurance user_relayed",
            flags: [RUN, REVIEW, STDIN, VERIFIER_RUN_ID, ASSURANCE, EXPECTED_REVISION, VERBOSE],
        ),
        command!("run-final" => stages::run_final,
            about: "Run the checks again, and write the Evidence",
            example: "--run $RUN",
            flags: [RUN, EXPECTED_REVISION, VERBOSE],
        ),
        command!("status" => audit::status, about: "Print a run's whole state", example: "--run $RUN", flags: [RUN]),
        command!("inspect" => audit::status, about: "The same as status", example: "--run $RUN", flags: [RUN]),
        command!("validate" => audit::validate,
            about: "Check a run's files and Evidence against its journal",
            example: "--run $RUN",
            flags: [RUN],
        ),
        command!("doctor" => audit::doctor,
            about: "Say whether a run is sound, free and this installation's",
            example: "--run $RUN",
            flags: [RUN],
        ),
        command!("record-reflection" => reflect::record_reflection,
            about: "Record an observation about a run",
            example: "--run $RUN --input reflection.json",
            flags: [RUN, INPUT, EXPECTED_REVISION],
        ),
        command!("propose-improvement" => reflect::propose_improvement,
            about: "Record a proposal that rests on a reflection",
            example: "--run $RUN --reflection reflections/ID.json --input proposal.json",
            flags: [RUN, REFLECTION, INPUT, EXPECTED_REVISION],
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

const START_EXAMPLE: &str = "--contract contract.json --profile profile.json --artifact artifact.json --workdir . \
                             --isolation-assurance user_relayed";

async fn print_capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&crate::services::capabilities::verify_capabilities()))
}
