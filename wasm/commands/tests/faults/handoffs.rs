//! Faults in `agentkit handoff`.

use agentkit_core::base::digest::Seal;
use agentkit_core::base::json::{self, Value, json};

use crate::children::PUBLISHED;
use crate::world::World;

const DOCUMENTS: &str = "/shop/design.md /shop/needs.md";
const SELECTION: &str = "/shop/selection.json";

/// A project with `/task`, and the answers that an agent can give: `/first`, `/second`, `/misquoted` and `/consent`.
fn with_a_task() -> World {
    let mut world = World::new();
    world.put("/shop/design.md", b"Coupons never expire.\n");
    world.put("/shop/needs.md", b"A coupon lasts 30 days.\n");
    world.put_json(SELECTION, &json!({"design": "old.md"}));
    let task = json!({
        "project": "shop", "objective": "Check the design", "targets": ["design.md"], "sources": ["needs.md"],
        "action": {"command": "/publish", "writes": ["published/"]},
        "selection": {"file": "selection.json", "documents": {"design": "design.md"}},
    });
    world.put_json("/task", &task);
    for (name, quote) in [
        ("/first", "never expire"),
        ("/second", "Coupons"),
        ("/misquoted", "always expire"),
    ] {
        let place = |path, quote| json!({"path": path, "startLine": 1, "quote": quote});
        let target = place("design.md", quote);
        let source = place("needs.md", "30 days");
        let entry = |id| json!([{"id": id, "conclusion": "They disagree", "target": target, "source": source}]);
        world.put_json(
            name,
            &json!({"verdict": "Revise", "findings": entry("F1"), "checkedFacts": entry("C1"), "unread": []}),
        );
    }
    let block = json!({
        "schemaVersion": 1, "failedAttempts": [], "gates": [{"id": "sources-allow-it", "status": "satisfied"}],
        "inputChecks": [{"path": "design.md", "status": "full"}, {"path": "needs.md", "status": "full"}],
    });
    let marker = "i3-sop-native-execution-report";
    world.put(
        "/consent",
        format!("<!-- {marker} -->\n```json\n{block}\n```\n<!-- /{marker} -->").as_bytes(),
    );
    world
}

fn handoff(command: &str) -> String {
    format!("handoff {command} /task --out-dir /out --json")
}

/// A handoff whose agent reads both documents, and gives the answer in the file `answer`.
fn answering(command: &str, answer: &str) -> String {
    format!("{} --agent-command '/agent {answer} {DOCUMENTS}'", handoff(command))
}

/// The command line with the authorization that it asks for.
fn authorized(world: &World, line: &str) -> String {
    let request = json::parse(world.clone().run(line).stdout.as_bytes()).unwrap();
    format!("{line} --authorize {}", request["authorization"])
}

/// The status in each report. One that is there must be sealed, and have all of its records beside it.
fn statuses(world: &mut World) -> Value {
    let mut statuses = Vec::new();
    for folder in world.list("/out") {
        let report = world.json(&format!("{folder}/report.json"));
        if report.is_null() {
            continue;
        }
        Seal("report_digest").check(&report).unwrap();
        let records: &[&str] = match (report["handoff"].as_str().unwrap(), report["status"].as_str().unwrap()) {
            (_, "awaiting-authorization") => &[],
            (_, "awaiting-agent") => &["task.md", "scope.json"],
            ("correct", _) => &["answer.json"],
            _ => &["task.md", "scope.json", "trace.jsonl", "process.json", "checks.json"],
        };
        for name in records {
            let path = format!("{folder}/{name}");
            assert!(!world.read(&path).is_empty(), "{path}");
        }
        statuses.push(report["status"].clone());
    }
    statuses.into()
}

#[test]
fn a_review_and_its_recheck_survive_every_fault() {
    let mut world = with_a_task();
    world.survive(&answering("review", "/first"), &statuses);
    world.survive(
        &answering("recheck --previous /out/round-1/report.json", "/second"),
        &statuses,
    );
    assert_eq!(statuses(&mut world), json!(["passed", "passed"]));
}

#[test]
fn a_task_for_an_agent_and_a_preview_survive_every_fault() {
    let mut world = with_a_task();
    world.survive_with_exit(4, &handoff("review"), &statuses);
    world.survive_with_exit(4, &handoff("reselect"), &statuses);
    assert_eq!(
        statuses(&mut world),
        json!(["awaiting-authorization", "awaiting-agent"])
    );
}

#[test]
fn a_failed_review_and_its_correction_survive_every_fault() {
    let mut world = with_a_task();
    world.survive_with_exit(1, &answering("review", "/misquoted"), &statuses);
    let correct = authorized(
        &world,
        &handoff("correct --previous /out/round-1/report.json --answer /first"),
    );
    world.survive(&correct, &statuses);
    assert_eq!(statuses(&mut world), json!(["passed", "failed"]));
}

#[test]
fn no_fault_loses_the_trace_of_a_session_that_ended() {
    let mut world = with_a_task();
    world.run(&answering("review", "/misquoted"));
    let trace = world.read("/out/round-1/trace.jsonl");
    world.disk.remove("/out/round-1/report.json").unwrap();
    world.survive(&answering("review", "/first"), &|world| {
        let folders = world.list("/out");
        let has_the_trace = |folder: &String| {
            let stored = world.disk.file(&format!("{folder}/trace.jsonl"));
            stored.is_ok_and(|stored| *stored == trace)
        };
        assert!(folders.iter().any(has_the_trace));
        statuses(world)
    });
}

#[test]
fn no_fault_runs_an_action_twice() {
    let world = with_a_task();
    let line = authorized(&world, &answering("act", "/consent"));
    world.after_each_fault(&line, &|world, output| {
        let again = world.run(&line);
        let times = world.disk.file(PUBLISHED).map_or(0, |marks| marks.len());
        if again.stderr.contains("its command may have run") {
            assert!(output.exit != 0 && times <= 1);
        } else {
            assert_eq!((statuses(world), times), (json!(["passed"]), 1), "{}", again.stderr);
        }
    });
}

#[test]
fn an_action_that_left_no_log_is_not_run_again() {
    let mut world = with_a_task();
    let line = authorized(&world, &answering("act", "/consent"));
    world.ok(&line);
    for folder in world.list("/out") {
        for name in ["report.json", "action.log"] {
            world.disk.remove(&format!("{folder}/{name}")).unwrap();
        }
    }
    assert!(world.run(&line).stderr.contains("its command may have run"));
}

#[test]
fn a_selection_is_the_old_or_the_new_one_after_every_fault() {
    let mut world = with_a_task();
    let line = authorized(&world, &answering("reselect", "/consent"));
    let old = world.json(SELECTION);
    let new = json!({"design": "design.md"});
    world.after_each_fault(&line, &|world, output| {
        let reported = statuses(world);
        assert!(output.exit != 0 || reported == json!(["passed"]));
        if world.json(SELECTION) == old {
            assert_ne!(reported, json!(["passed"]));
            if reported == json!([]) {
                world.ok(&line);
            } else {
                // A write that was refused is a result, and is tried again as any failure is.
                world.ok(&line.replace("/out", "/again"));
            }
        }
        assert_eq!(world.json(SELECTION), new);
    });
}
