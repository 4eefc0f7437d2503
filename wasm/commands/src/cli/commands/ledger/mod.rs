//! The ledger under its two names: `agentkit orchestrate ledger` speaks the protocol, and `agentkit ledger` is brief.
//!
//! Both have the protocol's commands, each in its own [`LedgerStyle`]. `agentkit ledger` has the everyday ones too.

mod create;
mod everyday;
mod next;
mod protocol_reads;
mod protocol_writes;
mod report;
mod style;
mod table;
mod verification;

use self::style::{EverydayStyle, LedgerStyle, ProtocolStyle};
use crate::cli::{Group, Member, command, error_format};

/// `agentkit orchestrate ledger`.
pub static PROTOCOL: Group = Group {
    name: "ledger",
    about: "Record a graph of work, whose nodes pass only on the proof that they were promised to have",
    members: &protocol_commands::<ProtocolStyle>(),
    helps_when_bare: true,
    error_format: error_format::coded,
};

/// `agentkit ledger`.
pub static EVERYDAY: Group = Group {
    name: "ledger",
    about: "Run a team of agents from one plan, and pass each task only on its proof",
    members: &everyday_then_protocol_commands(),
    helps_when_bare: true,
    error_format: error_format::for_people,
};

const EVERYDAY_COMMANDS: &[Member] = &[
    command::<create::Plan>(),
    command::<next::Next>(),
    command::<everyday::Start>(),
    command::<everyday::Done>(),
    command::<everyday::Recheck>(),
    command::<verification::RecordNodeRun>(),
    command::<everyday::Fail>(),
    command::<everyday::Retry>(),
    command::<everyday::Adopt>(),
    command::<report::Report>(),
    command::<everyday::Close>(),
];

const PROTOCOL_COMMAND_COUNT: usize = 17;

const fn protocol_commands<S: LedgerStyle>() -> [Member; PROTOCOL_COMMAND_COUNT] {
    [
        command::<create::Init<S>>(),
        command::<protocol_writes::AddNode<S>>(),
        command::<protocol_writes::AddEdge<S>>(),
        command::<protocol_writes::RecordDispatch<S>>(),
        command::<protocol_writes::Attach<S>>(),
        command::<protocol_writes::Update<S>>(),
        command::<protocol_writes::InitBatch<S>>(),
        command::<protocol_writes::RecordInBatch<S>>(),
        command::<protocol_reads::BatchStatus<S>>(),
        command::<protocol_reads::BatchFuse<S>>(),
        command::<protocol_writes::RecordReflection<S>>(),
        command::<protocol_writes::ProposeImprovement<S>>(),
        command::<protocol_reads::Status<S>>(),
        command::<protocol_reads::Inspect<S>>(),
        command::<protocol_reads::LedgerDoctor<S>>(),
        command::<protocol_writes::Rebuild<S>>(),
        command::<protocol_reads::Capabilities>(),
    ]
}

/// Joins the two tables at compile time, where `concat` is not available.
const fn everyday_then_protocol_commands() -> [Member; EVERYDAY_COMMANDS.len() + PROTOCOL_COMMAND_COUNT] {
    let mut all = [command::<create::Plan>(); _];
    let (everyday, protocol) = all.split_at_mut(EVERYDAY_COMMANDS.len());
    everyday.copy_from_slice(EVERYDAY_COMMANDS);
    protocol.copy_from_slice(&protocol_commands::<EverydayStyle>());
    all
}
