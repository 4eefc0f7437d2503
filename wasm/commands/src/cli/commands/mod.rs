//! The top level of `agentkit`, and the flags that several tools share.

mod about;
mod completions;
mod contract;
mod docs;
mod handoff;
mod host;
mod ledger;
mod loops;
mod orchestrate;
mod proof;
mod setup;
mod trace;
mod verify;
mod view;
mod worktree;

use agentkit_core::base::path::AbsPath;

use crate::cli::{Args, Flag, Group, Member, command, error_format};
use crate::failure::Result;
use crate::platform::system::System;

pub static AGENTKIT: Group = Group {
    name: "agentkit",
    about: "agentkit: proof of what a coding agent did",
    members: &[
        Member::Group(&trace::TRACE),
        command::<view::WritePage>(),
        Member::Group(&verify::VERIFY),
        Member::Group(&proof::PROOF_GROUP),
        command::<setup::Setup>(),
        Member::Group(&loops::LOOPS),
        Member::Group(&ledger::EVERYDAY),
        Member::Group(&handoff::HANDOFF),
        Member::Group(&contract::CONTRACT),
        Member::Group(&ORCHESTRATE),
        Member::Group(&host::HOST),
        command::<worktree::Worktree>(),
        command::<docs::Docs>(),
        command::<about::Doctor>(),
        command::<about::AllCapabilities>(),
        command::<completions::Completions>(),
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};

/// `agentkit orchestrate`: the tools of a controller that shares work out among agents.
static ORCHESTRATE: Group = Group {
    name: "orchestrate",
    about: "Keep the books and the gates of work that several agents share",
    members: &[
        Member::Group(&ledger::PROTOCOL),
        Member::Group(&orchestrate::REVIEW_BUDGET),
        Member::Group(&orchestrate::PREFLIGHT),
        Member::Group(&orchestrate::REFLECTIONS),
    ],
    helps_when_bare: false,
    error_format: error_format::for_people,
};

const INPUT: Flag = Flag::value("input", "FILE", "The JSON input; `-` is stdin").required();
const ALWAYS_JSON: Flag = Flag::switch("json", "Changes nothing: the output is always JSON");
const EXPECTED_REVISION: Flag = Flag::value("expected-revision", "N", "Refuse unless this is the current revision");
const REFLECTION: Flag = Flag::value("reflection", "REF", "The source reflection's `ref`").required();
const ALLOW_REPOSITORY_STATE: Flag = Flag::switch("allow-repository-state", "Allow a state root inside the repository");

fn keep_state_out_of(system: &System<'_>, args: &Args, state_root: &AbsPath, repository: &str) -> Result<()> {
    if args.has(&ALLOW_REPOSITORY_STATE) {
        return Ok(());
    }
    crate::services::state_root::expect_outside_named(system, state_root, repository)
}
