//! Faults in the commands that write plain files, and keep no journal.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::{self, Value, json};

use crate::documents;
use crate::runs::{INIT, RUN};
use crate::world::World;

/// Whether the folder has a record. Each that it has must be whole.
fn has_a_record(world: &mut World, folder: &str) -> Value {
    let records = world.list(folder);
    assert!(records.iter().all(|path| world.json(path).is_object()));
    (!records.is_empty()).into()
}

#[test]
fn the_host_cache_survives_every_fault() {
    let mut world = World::new();
    let place = "--host agent --config-dir /cache";
    for version in ["1", "2"] {
        world.put_json(
            "/tools",
            &json!({"schema_version": 1, "host": "agent", "host_version": version, "tools": []}),
        );
        world.survive(&format!("host cache refresh {place} --observed /tools"), &|world| {
            world.ok(&format!("host cache status {place} --observed /tools"))["reasons"].take()
        });
    }
    let event = json!({"schema_version": 1, "category": "limit", "summary": "Queued", "confidence": "reproduced"});
    world.put_json("/event", &event);
    world.survive(&format!("host cache observe {place} --event /event"), &|world| {
        has_a_record(world, "/cache/observations/agent")
    });
}

#[test]
fn a_reflection_and_its_proposal_survive_every_fault() {
    let mut world = World::new();
    world.put("/notes/contract.json", b"{}");
    documents::put_reflection_and_proposal(&mut world, "/notes");
    let reflection = world.json("/reflection");
    let scope = json!({"contract_digest": reflection["evidence_refs"][0]["digest"]});
    world.put_json("/reflection", &json::with(reflection, scope));
    let line = |command: &str| format!("orchestrate reflection {command} --state-root /notes");
    world.survive(&line("record --input /reflection"), &|world| {
        has_a_record(world, "/notes/reflections")
    });
    let source = world.list("/notes/reflections")[0].replace("/notes/", "");
    world.survive(
        &line(&format!("propose --reflection {source} --input /proposal")),
        &|world| has_a_record(world, "/notes/proposals"),
    );
}

#[test]
fn drafts_survive_every_fault() {
    let line = "verify prepare --workdir /repo --out-dir /drafts";
    let are_there = |world: &mut World| {
        ["contract", "profile"]
            .map(|name| world.json(&format!("/drafts/{name}.json")).is_object().into())
            .to_vec()
    };
    World::new().survive(line, &|world| are_there(world).into());
    let mut world = World::new();
    world.put("/drafts/notes", b"mine");
    world.survive_in_parts(line, &are_there);
    world.exits(2, line);
}

#[test]
fn a_bundle_or_a_page_replaces_a_file_whole_or_not_at_all() {
    let mut world = World::new();
    documents::put_inputs(&mut world, "0");
    world.ok(INIT);
    world.ok(&format!("verify run-smoke --run {RUN}"));
    world.put("/bundle", br#"{"bundle_kind": "reviewer_dispatch"}"#);
    world.survive(&format!("verify review-bundle --run {RUN} --out /bundle"), &|world| {
        world.json("/bundle")
    });
    world.put("/page", b"<!doctype html><title>agentkit viewer</title>earlier");
    world.survive(&format!("view {RUN} --out /page"), &|world| {
        json!(Digest::of_bytes(&world.read("/page")))
    });
}

#[test]
fn no_fault_in_setup_costs_the_user_a_setting() {
    let mut world = World::new();
    world.put_json("/home/.claude/settings.json", &json!({"model": "mine"}));
    let planned = world.ok("setup claude --global --dry-run --json")["files"].take();
    let paths: Vec<_> = planned
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["path"].as_str().unwrap())
        .collect();
    let observe = |world: &mut World| {
        let text = |bytes: &mut Vec<u8>| String::from_utf8_lossy(bytes).as_ref().into();
        paths
            .iter()
            .map(|path| world.disk.file(path).map_or(Value::Null, text))
            .collect()
    };
    world.survive_in_parts("setup claude --global", &observe);
    world.survive_in_parts("setup claude --global --remove", &observe);
    assert_eq!(world.json("/home/.claude/settings.json"), json!({"model": "mine"}));
}
