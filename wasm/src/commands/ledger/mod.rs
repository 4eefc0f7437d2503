//! `agentkit orchestrate ledger`: a graph of work whose nodes pass only on proof.

mod audit;
mod flags;
mod open;
mod session;
mod writes;

use agentkit_core::json::{Value, json};
use flags::*;

use super::{ALLOW_REPOSITORY_STATE, ALWAYS_JSON, EXPECTED_REVISION, INPUT};
use crate::cli::{Args, Group, Reply, voice};
use crate::command;
use crate::failure::Result;
use crate::installation::{ORCHESTRATE_PROTOCOL, ORCHESTRATE_SKILL, VERSION, orchestrate_skill};
use crate::system::System;

pub static PROTOCOL: Group = Group {
    name: "ledger",
    about: "Record a graph of work, whose nodes pass only on the proof that they were promised to have",
    members: &[
        command!("init" => open::init,
            about: "Start an empty ledger under a sealed contract",
            example: "--contract contract.json",
            flags: [CONTRACT, STATE_ROOT, LEDGER_ID, ALLOW_REPOSITORY_STATE],
        ),
        command!("add-node" => writes::add_node,
            about: "Add a piece of work, with the proof that it needs",
            example: "--ledger $LEDGER --input node.json",
            flags: [LEDGER, INPUT, EXPECTED_REVISION],
        ),
        command!("add-edge" => writes::add_edge,
            about: "Make one node wait for another",
            example: "--ledger $LEDGER --input edge.json",
            flags: [LEDGER, INPUT, EXPECTED_REVISION],
        ),
        command!("dispatch-record" => writes::dispatch,
            about: "Record who was sent to a node, and on which model",
            example: "--ledger $LEDGER --node api --input dispatch.json",
            flags: [LEDGER, NODE, INPUT, EXPECTED_REVISION],
        ),
        command!("attach" => writes::attach,
            about: "Store something that a node produced",
            example: "--ledger $LEDGER --node api --type report --input report.json",
            flags: [LEDGER, NODE, TYPE, INPUT, EXPECTED_REVISION],
        ),
        command!("update" => writes::update,
            about: "Set a node's state; `passed` goes through its gate",
            example: "--ledger $LEDGER --node api --input state.json",
            flags: [LEDGER, NODE, INPUT, EXPECTED_REVISION],
        ),
        command!("batch-init" => writes::begin_batch,
            about: "Begin to count the outcomes of several loops",
            example: "--ledger $LEDGER --input batch.json",
            flags: [LEDGER, INPUT, EXPECTED_REVISION],
        ),
        command!("batch-record" => writes::record_loop,
            about: "Record how one loop of a batch ended",
            example: "--ledger $LEDGER --batch night --input result.json",
            flags: [LEDGER, BATCH, INPUT, EXPECTED_REVISION],
        ),
        command!("batch-status" => audit::batch_status,
            about: "Print a batch",
            example: "--ledger $LEDGER --batch night",
            flags: [LEDGER, BATCH],
        ),
        command!("batch-fuse" => audit::batch_fuse,
            about: "Say whether too many loops of a batch have failed",
            example: "--ledger $LEDGER --batch night",
            flags: [LEDGER, BATCH],
        ),
        command!("record-reflection" => writes::reflect,
            about: "Record an observation about the work",
            example: "--ledger $LEDGER --input reflection.json",
            flags: [LEDGER, INPUT, EXPECTED_REVISION],
        ),
        command!("propose-improvement" => writes::propose,
            about: "Record a proposal that rests on a reflection",
            example: "--ledger $LEDGER --reflection ID --input proposal.json",
            flags: [LEDGER, REFLECTION_ID, INPUT, EXPECTED_REVISION],
        ),
        command!("status" => audit::status,
            about: "Print the whole state, with a summary",
            example: "--ledger $LEDGER",
            flags: [LEDGER],
        ),
        command!("inspect" => audit::status, about: "The same as status", example: "--ledger $LEDGER", flags: [LEDGER]),
        command!("doctor" => audit::doctor,
            about: "Check every file and gate against the journal",
            example: "--ledger $LEDGER",
            flags: [LEDGER],
        ),
        command!("rebuild" => audit::rebuild,
            about: "Repair what a crash left, from the journal",
            example: "--ledger $LEDGER",
            flags: [LEDGER, EXPECTED_REVISION],
        ),
        command!("capabilities" => print_capabilities,
            about: "Print this skill's versions, features and content digest",
            example: "",
            flags: [ALWAYS_JSON],
        ),
    ],
    helps_when_bare: true,
    voice: voice::coded,
};

pub fn capabilities() -> Value {
    json!({
        "skill": ORCHESTRATE_SKILL,
        "protocol_version": ORCHESTRATE_PROTOCOL,
        "runtime_version": VERSION,
        "contracts": {
            "task_contract": [1], "orchestration_ledger": [1], "dispatch_record": [2], "controller_recheck_record": [1],
            "reflection_record": [1], "improvement_proposal": [1], "effective_worker_capability": [1],
            "worker_capability_requirements": [1], "review_policy": [1],
        },
        "features": ([
            "task-graph", "barriers", "revision-lock", "journal-rebuild", "stable-attachments",
            "verification-obligations", "evidence-binding-gate", "contract-projection", "verification-assurance-audit",
            "read-only-node-not-applicable-verification", "dispatch-audit", "local-tier-routing",
            "evidence-bound-dynamic-reroute", "worker-capability-preflight", "lightweight-reflection", "batch-fuse",
            "incident-reflection", "proposed-only-improvement", "token-accounting", "review-budget-gate",
        ]),
        "content_digest": orchestrate_skill().content_digest,
    })
}

async fn print_capabilities(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(Reply::json(&capabilities()))
}
