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
mod parts;
mod proof;
mod setup;
mod trace;
mod verify;
mod view;

use agentkit_core::base::path::AbsPath;
use agentkit_core::require;
pub use parts::Part;

use crate::cli::{Args, Flag, Group, Member, error_format};
use crate::failure::Result;
use crate::platform::system::System;

pub static AGENTKIT: Group = Group {
    name: "agentkit",
    about: "agentkit: proof of what a coding agent did",
    members: &[
        Member::Group(&trace::TRACE),
        view::VIEW,
        Member::Group(&verify::VERIFY),
        Member::Group(&proof::PROOF_GROUP),
        setup::SETUP,
        Member::Group(&loops::LOOPS),
        Member::Group(&ledger::EVERYDAY),
        Member::Group(&handoff::HANDOFF),
        Member::Group(&contract::CONTRACT),
        Member::Group(&orchestrate::ORCHESTRATE),
        Member::Group(&host::HOST),
        about::WORKTREE,
        docs::DOCS,
        about::DOCTOR,
        about::CAPABILITIES,
        completions::COMPLETIONS,
    ],
    helps_when_bare: true,
    error_format: error_format::for_people,
};

const INPUT: Flag = Flag::value("input", "FILE", "The JSON input; `-` is stdin").required();
const ALWAYS_JSON: Flag = Flag::switch("json", "Changes nothing: the output is always JSON");
const EXPECTED_REVISION: Flag = Flag::value("expected-revision", "N", "Refuse unless this is the current revision");
const REFLECTION: Flag = Flag::value("reflection", "REF", "The source reflection's `ref`").required();
const ALLOW_REPOSITORY_STATE: Flag = Flag::switch("allow-repository-state", "Allow a state root inside the repository");

/// Refuses a state root that the work under test could reach, whatever links lead there.
fn keep_state_outside(system: &System<'_>, state_root: &AbsPath, repository: &AbsPath) -> Result<()> {
    require!(
        system
            .real_path_so_far(state_root)
            .below(&system.real_path_so_far(repository))
            .is_none(),
        "the state root {state_root} is inside {repository}; choose another --state-root, or give {ALLOW_REPOSITORY_STATE}"
    );
    Ok(())
}

/// What a contract names in place of a repository.
const NO_REPOSITORY: &str = "none";

/// The same for a repository as a contract names it, if there is one and the caller has not waived the rule.
fn keep_state_out_of(system: &System<'_>, args: &Args, state_root: &AbsPath, repository: &str) -> Result<()> {
    let path = system.resolve(repository)?;
    let is_exempt = args.has(&ALLOW_REPOSITORY_STATE) || repository == NO_REPOSITORY || !system.exists(&path);
    if is_exempt {
        Ok(())
    } else {
        keep_state_outside(system, state_root, &path)
    }
}
