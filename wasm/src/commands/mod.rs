//! The top level of `agentkit`, and the flags that several tools share.

mod contract;

use crate::cli::{Flag, Group, Member, voice};

pub static AGENTKIT: Group = Group {
    name: "agentkit",
    about: "agentkit: proof of what a coding agent did",
    members: &[Member::Group(&contract::CONTRACT)],
    helps_when_bare: true,
    voice: voice::for_people,
};

const INPUT: Flag = Flag::value("input", "FILE", "The JSON input; `-` is stdin").required();
const ALWAYS_JSON: Flag = Flag::switch("json", "Changes nothing: the output is always JSON");
