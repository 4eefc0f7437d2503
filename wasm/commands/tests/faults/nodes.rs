//! Faults in `verify run --node`, which writes both a run and a ledger.

use agentkit_core::base::json::{Value, json};

use crate::ledgers::{PLAN, on_the_ledger, progress};
use crate::world::World;

const VERIFY: &str = "verify run --workdir /repo --check '/check 0' --reviewer-command /reviewer --state-root /state \
                      --node a --ledger /state/ledgers/job";

fn with_a_node() -> World {
    let mut world = World::new();
    let node = json!({"id": "a", "objective": "Do it", "role": "worker", "verification": "independent_evidence"});
    world.put_json(
        "/plan",
        &json!({"objective": "Add", "repository": "none", "acceptance": {"adds": "4"}, "nodes": [node]}),
    );
    world.ok(PLAN);
    world
}

fn state_of_the_node(world: &mut World) -> Value {
    world.ok(&on_the_ledger("status"))["nodes"]["a"]["state"].take()
}

#[test]
fn after_every_fault_a_node_is_untouched_or_passed_and_its_run_can_still_pass_it() {
    let mut start = with_a_node();
    let mut end = with_a_node();
    end.ok(VERIFY);
    let old = progress(&mut start);
    let new = progress(&mut end);
    assert_eq!(state_of_the_node(&mut end), "passed");

    start.after_each_fault(VERIFY, &|world, output| {
        if output.exit != 0 && progress(world) == old {
            recover(world);
        }
        assert_eq!(progress(world), new);
    });
}

/// What a user does whose command died before the ledger heard of it. The run must audit.
fn recover(world: &mut World) {
    if let Some(run) = world.list("/state/runs").pop() {
        let output = match world.ok(&format!("verify validate --run {run}"))["status"].as_str() {
            Some("terminal") => world.run(&on_the_ledger(&format!("record a --run {run}"))),
            _ => world.run(&format!("{VERIFY} --resume {run}")),
        };
        if output.exit == 0 {
            return;
        }
        assert!(output.stderr.contains("start a new"), "{}", output.stderr);
    }
    world.ok(VERIFY);
}

#[test]
fn recording_a_run_and_closing_the_ledger_survive_every_fault() {
    let mut world = with_a_node();
    world.exits(4, &VERIFY.replace("--reviewer-command /reviewer", ""));
    let run = world.list("/state/runs").remove(0);
    world.ok(&format!("verify run --resume {run} --reviewer-command /reviewer"));
    world.survive(&on_the_ledger(&format!("record a --run {run}")), &progress);
    assert_eq!(state_of_the_node(&mut world), "passed");
    world.survive(&on_the_ledger("close"), &progress);
}
