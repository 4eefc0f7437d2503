//! The ledger under its two names: `agentkit orchestrate ledger` speaks the protocol, and `agentkit ledger` is brief.

mod audit;
mod brief;
mod everyday;
mod flags;
mod open;
mod overview;
mod pointers;
mod session;
mod verification;
mod writes;

use flags::*;
pub use flags::{NODE_TO_VERIFY, USUAL_LEDGER};
pub use verification::verify_node;

use super::verify::flags::RUN;
use super::{ALLOW_REPOSITORY_STATE, ALWAYS_JSON, EXPECTED_REVISION, INPUT};
use crate::cli::{Args, Group, Reply, error_format};
use crate::command;
use crate::failure::Result;
use crate::platform::system::System;

/// A group's `own` commands, then the protocol's, which take that flag for the ledger and perhaps one for JSON.
macro_rules! with_the_protocol {
    ([$($own:expr),* $(,)?], $ledger:expr $(, $json:expr)?) => {&[
        $($own,)*
        command!("init" => open::init,
            about: "Start an empty ledger under a sealed contract",
            example: "--contract contract.json",
            flags: [CONTRACT, STATE_ROOT, LEDGER_ID, ALLOW_REPOSITORY_STATE, $($json)?],
        ),
        command!("add-node" => writes::add_node,
            about: "Add a piece of work, with the proof that it needs",
            example: "--ledger $LEDGER --input node.json",
            flags: [$ledger, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("add-edge" => writes::add_edge,
            about: "Make one node wait for another",
            example: "--ledger $LEDGER --input edge.json",
            flags: [$ledger, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("dispatch-record" => writes::dispatch,
            about: "Record who was sent to a node, and on which model",
            example: "--ledger $LEDGER --node api --input dispatch.json",
            flags: [$ledger, NODE, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("attach" => writes::attach,
            about: "Store something that a node produced",
            example: "--ledger $LEDGER --node api --type report --input report.json",
            flags: [$ledger, NODE, TYPE, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("update" => writes::update,
            about: "Set a node's state; `passed` goes through its gate",
            example: "--ledger $LEDGER --node api --input state.json",
            flags: [$ledger, NODE, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("batch-init" => writes::begin_batch,
            about: "Begin to count the outcomes of several loops",
            example: "--ledger $LEDGER --input batch.json",
            flags: [$ledger, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("batch-record" => writes::record_loop,
            about: "Record how one loop of a batch ended",
            example: "--ledger $LEDGER --batch night --input result.json",
            flags: [$ledger, BATCH, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("batch-status" => audit::batch_status,
            about: "Print a batch",
            example: "--ledger $LEDGER --batch night",
            flags: [$ledger, BATCH, $($json)?],
        ),
        command!("batch-fuse" => audit::batch_fuse,
            about: "Say whether too many loops of a batch have failed",
            example: "--ledger $LEDGER --batch night",
            flags: [$ledger, BATCH, $($json)?],
        ),
        command!("record-reflection" => writes::reflect,
            about: "Record an observation about the work",
            example: "--ledger $LEDGER --input reflection.json",
            flags: [$ledger, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("propose-improvement" => writes::propose,
            about: "Record a proposal that rests on a reflection",
            example: "--ledger $LEDGER --reflection ID --input proposal.json",
            flags: [$ledger, REFLECTION_ID, INPUT, EXPECTED_REVISION, $($json)?],
        ),
        command!("status" => audit::status,
            about: "Print the whole state, with a summary",
            example: "--ledger $LEDGER",
            flags: [$ledger, $($json)?],
        ),
        command!("inspect" => audit::status,
            about: "The same as status",
            example: "--ledger $LEDGER",
            flags: [$ledger, $($json)?],
        ),
        command!("doctor" => audit::doctor,
            about: "Check every file and gate against the journal",
            example: "--ledger $LEDGER",
            flags: [$ledger, $($json)?],
        ),
        command!("rebuild" => audit::rebuild,
            about: "Repair what a crash left, from the journal",
            example: "--ledger $LEDGER",
            flags: [$ledger, EXPECTED_REVISION, $($json)?],
        ),
        command!("capabilities" => print_capabilities,
            about: "Print this skill's versions, features and content digest",
            example: "",
            flags: [ALWAYS_JSON],
        ),
    ]};
}

pub static PROTOCOL: Group = Group {
    name: "ledger",
    about: "Record a graph of work, whose nodes pass only on the proof that they were promised to have",
    members: with_the_protocol!([], LEDGER),
    helps_when_bare: true,
    error_format: error_format::coded,
};

pub static EVERYDAY: Group = Group {
    name: "ledger",
    about: "Run a team of agents from one plan, and pass each task only on its proof",
    members: with_the_protocol!(
        [
            command!("plan" => open::plan,
                about: "Make a contract, a ledger and its graph from one file, or print such a file to edit",
                example: "plan.toml",
                flags: [PLAN, PLAYBOOK, DRY_RUN, STATE_ROOT, LEDGER_ID, ALLOW_REPOSITORY_STATE, JSON],
            ),
            command!("next" => overview::next,
                about: "Say what can start and what waits, with the command for each",
                example: "",
                flags: [USUAL_LEDGER, JSON],
            ),
            command!("start" => everyday::start,
                about: "Record that a worker was sent to a node; of several callers, one wins",
                example: "api --worker agent-2",
                flags: [THE_NODE, WORKER.required(), MODEL, TIER, EFFORT, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
            command!("done" => everyday::done,
                about: "Hand in a node's report, and pass the node if its gate allows",
                example: "api --report api.md --tokens 41000",
                flags: [THE_NODE, REPORT.required(), TOKENS, TOKENS_FROM, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
            command!("recheck" => everyday::recheck,
                about: "Record that you checked a node's outputs yourself, and pass it",
                example: "api",
                flags: [THE_NODE, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
            command!("record" => verification::record,
                about: "Pass or fail a node by a verification run that has ended",
                example: "merge --run $RUN",
                flags: [THE_NODE, RUN, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
            command!("fail" => everyday::fail,
                about: "Record why a node failed",
                example: "ui --reason 'The total ignores the coupon'",
                flags: [THE_NODE, REASON.required(), REPORT, TOKENS, TOKENS_FROM, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
            command!("retry" => everyday::retry,
                about: "Add the next attempt at a failed node, and with --worker start it",
                example: "ui --kind reasoning_gap --worker agent-4 --tier top",
                flags: [THE_NODE, KIND, WORKER, MODEL, TIER, EFFORT, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
            command!("adopt" => everyday::adopt,
                about: "Take in the nodes, dispatches and outputs of work that began without a ledger",
                example: "snapshot.json",
                flags: [SNAPSHOT, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
            command!("report" => overview::report,
                about: "Tell a person what is done, on what proof, and at what cost",
                example: "--markdown",
                flags: [MARKDOWN, USUAL_LEDGER, JSON],
            ),
            command!("close" => everyday::close,
                about: "Freeze a ledger whose work is done, or give it up",
                example: "",
                flags: [ABANDON, REASON, USUAL_LEDGER, EXPECTED_REVISION, JSON],
            ),
        ],
        USUAL_LEDGER,
        JSON
    ),
    helps_when_bare: true,
    error_format: error_format::for_people,
};

/// Whether a command was called by its brief name.
fn is_everyday(args: &Args) -> bool {
    args.title.split(' ').nth(1) == Some(EVERYDAY.name)
}

async fn print_capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&crate::services::capabilities::orchestrate_capabilities()))
}
