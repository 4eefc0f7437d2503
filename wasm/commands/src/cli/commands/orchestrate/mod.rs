//! `agentkit orchestrate`: the tools of a controller that shares work out among agents.

mod budget;
mod preflight;
mod reflection;

use crate::cli::{Group, Member, error_format};

pub static ORCHESTRATE: Group = Group {
    name: "orchestrate",
    about: "Keep the books and the gates of work that several agents share",
    members: &[
        Member::Group(&super::ledger::PROTOCOL),
        Member::Group(&budget::REVIEW_BUDGET),
        Member::Group(&preflight::PREFLIGHT),
        Member::Group(&reflection::REFLECTIONS),
    ],
    helps_when_bare: false,
    error_format: error_format::for_people,
};
