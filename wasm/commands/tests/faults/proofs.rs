//! Faults in `verify run` and `agentkit proof`, and forgeries of a proof.

use std::collections::BTreeMap;
use std::io::Write as _;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::protocol::evidence;
use agentkit_core::verify::proof::Proof;
use base64ct::{Base64, Encoding};
use ssh_key::private::{Ed25519Keypair, Ed25519PrivateKey};
use ssh_key::public::Ed25519PublicKey;
use ssh_key::{LineEnding, PrivateKey};

use crate::children::{NOTE, OBJECTS};
use crate::disk::Loss;
use crate::runs::{self, RUN};
use crate::tamper;
use crate::world::{PLAINLY, World};

const ATTESTATION: &str = "attestation.json";
const TRUSTING: &str = "--signers /signers";
const CREDULOUS: &str = "--allow-unsigned";
const REVIEWER: &str = "--reviewer-command /reviewer";
const DELIVERY: &str = "--state-root /state --out /proof";

type Members = BTreeMap<String, Vec<u8>>;

/// Adds `/key`, and `/signers`, which lists it.
fn with_a_key(mut world: World) -> World {
    let seed = [7; 32];
    let public = Ed25519PublicKey(ed25519_dalek::SigningKey::from_bytes(&seed).verifying_key().to_bytes());
    let key = PrivateKey::from(Ed25519Keypair {
        public,
        private: Ed25519PrivateKey::from_bytes(&seed),
    });
    world.put("/key", key.to_openssh(LineEnding::LF).unwrap().as_bytes());
    world.put(
        "/signers",
        format!("ci@example.com {}", key.public_key().to_openssh().unwrap()).as_bytes(),
    );
    world
}

fn verify_run(exit: &str) -> String {
    let commands = format!("--setup '/install library' --check '/check {exit} --needs=library' {REVIEWER}");
    format!("verify run --workdir /repo --require Adds {commands} {DELIVERY}")
}

/// What is wrong with `/proof`, or null if there is none.
fn problems(world: &mut World, trust: &str) -> Value {
    let verdict = world.run(&format!("proof verify /proof {trust} --json")).stdout;
    json::parse(verdict.as_bytes()).map_or(Value::Null, |mut verdict| verdict["problems"].take())
}

#[test]
fn export_and_sign_survive_every_fault() {
    let mut world = with_a_key(runs::passing_run(PLAINLY));
    world.survive(&format!("proof export --run {RUN} --out /proof"), &|world| {
        problems(world, TRUSTING)
    });
    assert_eq!(problems(&mut world, TRUSTING), json!(["unsigned"]));
    world.survive("proof sign /proof --key /key", &|world| problems(world, TRUSTING));
    assert_eq!(problems(&mut world, TRUSTING), json!([]));
}

#[test]
fn a_proof_is_attached_whole_or_not_at_all() {
    let (mut world, _) = proved("0");
    world.survive("proof attach /proof --workdir /repo", &|world| {
        let Ok(name) = world.disk.file(NOTE).cloned() else {
            return false.into();
        };
        assert_eq!(
            world.read(&format!("{OBJECTS}/{}", String::from_utf8(name).unwrap())),
            world.read("/proof")
        );
        true.into()
    });
}

#[test]
fn after_every_fault_a_passing_verify_run_still_gives_a_whole_proof() {
    ends_in_a_whole_proof("0", &json!([]));
}

#[test]
fn no_fault_in_verify_run_gives_a_failing_commit_a_valid_proof() {
    ends_in_a_whole_proof("1", &json!(["not_passed"]));
}

fn ends_in_a_whole_proof(exit: &str, expected: &Value) {
    let line = verify_run(exit);
    World::new().after_each_fault(&line, &|world, ran| {
        if ran.exit != 0 && world.disk.get("/proof").is_err() {
            let way_on = world.list("/state/runs").pop().map(|run| way_on(world, &run));
            let refusal = way_on.map(|way_on| world.run(&way_on).stderr);
            if world.disk.get("/proof").is_err() {
                assert!(
                    refusal.as_ref().is_none_or(|why| why.contains("start a new")),
                    "{refusal:?}"
                );
                world.run(&line);
            }
        }
        assert_eq!(&problems(world, CREDULOUS), expected);
        let observed = Proof::open(&world.read("/proof")).unwrap().contents.observations;
        assert!(
            observed.diff.is_some() && observed.setup.len() == 1,
            "the proof leaves out what was observed"
        );
        world.ok("verify clean --all --state-root /state");
        assert_eq!(world.list("/state/checkouts"), [""; 0]);
    });
}

#[test]
fn whatever_a_fault_leaves_in_the_temporary_folder_is_cleaned_and_gives_no_wrong_verdict() {
    let mut world = World::new();
    world.disk.add_folders("/tmp");
    let line = verify_run("0").replace("/state", "/.state");
    world.after_each_fault(&line, &|world, _| {
        if let Some(run) = world.list("/.state/runs").pop() {
            world.run(&format!("verify run --resume {run} --out /proof"));
        }
        assert!([Value::Null, json!([])].contains(&problems(world, CREDULOUS)));
        world.ok("verify clean --all --state-root /.state");
        assert_eq!([world.list("/.state/checkouts"), world.list("/tmp")].concat(), [""; 0]);
    });
}

#[test]
fn a_run_that_awaits_its_review_outlasts_a_restart_unless_its_checkout_has_lost_something() {
    let mut world = World::new();
    world.exits(4, &verify_run("0").replace(REVIEWER, ""));
    let resume = format!(
        "verify run --resume {} {REVIEWER} {DELIVERY}",
        world.list("/state/runs")[0]
    );
    for loss in [Loss::Bytes, Loss::Everything] {
        let mut cut = world.clone();
        cut.restart(loss);
        assert!(cut.run(&resume).stderr.contains("may have lost files"));
    }
    world.restart(Loss::Nothing);
    world.after_each_fault(&resume, &|world, ran| {
        if ran.exit != 0 && world.disk.get("/proof").is_err() {
            let run = world.list("/state/runs").remove(0);
            let way_on = way_on(world, &run);
            world.ok(&if way_on.contains("--resume") {
                resume.clone()
            } else {
                way_on
            });
        }
        assert_eq!(problems(world, CREDULOUS), json!([]));
    });
}

#[test]
fn a_checkout_that_is_half_cleaned_gives_no_verdict_and_can_be_cleaned_again() {
    let mut world = World::new();
    world.exits(4, &verify_run("0").replace(REVIEWER, ""));
    let (run, line) = (
        world.list("/state/runs").remove(0),
        "verify clean --all --state-root /state",
    );
    world.after_each_fault(line, &|world, _| {
        world.ok(&format!("verify validate --run {run}"));
        let mut resumed = world.clone();
        resumed.run(&format!("verify run --resume {run} {REVIEWER} {DELIVERY}"));
        assert!([Value::Null, json!([])].contains(&problems(&mut resumed, CREDULOUS)));
        world.ok(line);
        assert_eq!(world.list("/state/checkouts"), [""; 0]);
    });
}

/// What a user does with a run whose command died. The run must audit.
fn way_on(world: &mut World, run: &str) -> String {
    match world.ok(&format!("verify validate --run {run}"))["status"].as_str() {
        Some("terminal") => format!("proof export --run {run} --out /proof"),
        _ => format!("verify run --resume {run} {DELIVERY}"),
    }
}

#[test]
fn every_changed_field_of_a_signed_proof_is_found() {
    let (mut world, members) = proved("0");
    assert_eq!(judge(&mut world, &members, TRUSTING), json!([]));
    for (name, altered) in alterations(&members) {
        let mut changed = members.clone();
        changed.insert(name.clone(), altered.clone());
        if name == ATTESTATION {
            let is_only_the_hint = without_key_id(&altered) == without_key_id(&members[&name]);
            assert_eq!(judge(&mut world, &changed, TRUSTING) == json!([]), is_only_the_hint);
        } else {
            assert_eq!(
                judge(&mut world, &changed, CREDULOUS),
                json!(["member_altered"]),
                "{name}"
            );
            let found = judge(&mut world, &forged(&members, &name, altered), TRUSTING);
            assert!(
                found.as_array().unwrap().contains(&json!("bad_signature")),
                "{name}: {found}"
            );
        }
    }
}

#[test]
fn no_changed_field_turns_a_failure_into_a_pass_even_if_signatures_are_disregarded() {
    let (mut world, members) = proved("1");
    let untouched = forged(&members, evidence::FILE, members[evidence::FILE].clone());
    assert_eq!(judge(&mut world, &untouched, CREDULOUS), json!(["not_passed"]));
    for (name, mut altered) in alterations(&members)
        .into_iter()
        .filter(|(name, _)| name != ATTESTATION)
    {
        if name == evidence::FILE {
            altered = json::canonical(&evidence::SEAL.applied(json::parse(&altered).unwrap()));
        }
        let shown = String::from_utf8_lossy(&altered).into_owned();
        assert_ne!(
            judge(&mut world, &forged(&members, &name, altered), CREDULOUS),
            json!([]),
            "{name}: {shown}"
        );
    }
}

fn proved(exit: &str) -> (World, Members) {
    let mut world = with_a_key(World::new());
    let ran = world.run(&format!("{} --key /key", verify_run(exit)));
    assert_eq!(ran.exit.to_string(), exit, "{}{}", ran.stdout, ran.stderr);
    let proof = Proof::open(&world.read("/proof")).unwrap();
    (
        world,
        proof
            .member_names()
            .map(|name| (name.to_owned(), proof.member(name).unwrap()))
            .collect(),
    )
}

fn alterations(members: &Members) -> Vec<(String, Vec<u8>)> {
    let of_member = |(name, bytes): (&String, &Vec<u8>)| {
        tamper::alterations(name, bytes)
            .into_iter()
            .map(|altered| (name.clone(), altered))
            .collect::<Vec<_>>()
    };
    members
        .iter()
        .flat_map(of_member)
        .inspect(|(name, _)| println!("alteration: {name}"))
        .collect()
}

/// The members with one replaced, and the statement made to agree.
fn forged(members: &Members, name: &str, content: Vec<u8>) -> Members {
    let mut envelope = json::parse(&members[ATTESTATION]).unwrap();
    let mut statement = json::parse(&Base64::decode_vec(envelope["payload"].as_str().unwrap()).unwrap()).unwrap();
    statement["predicate"]["members"][name] = json!(Digest::of_bytes(&content));
    envelope["payload"] = Base64::encode_string(&json::canonical(&statement)).into();
    let changes = [
        (name.to_owned(), content),
        (ATTESTATION.to_owned(), json::canonical(&envelope)),
    ];
    members.clone().into_iter().chain(changes).collect()
}

fn without_key_id(attestation: &[u8]) -> Value {
    let mut envelope = json::parse(attestation).unwrap();
    envelope["signatures"][0]["keyid"].take();
    envelope
}

fn judge(world: &mut World, members: &Members, trust: &str) -> Value {
    let mut bytes = Vec::new();
    let mut zip = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, content) in members {
        let (mut entry, config) = zip.new_file(name.as_str()).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(content).unwrap();
        let measured = writer.finish().unwrap().1;
        entry.finish(measured).unwrap();
    }
    zip.finish().unwrap();
    world.put("/proof", &bytes);
    problems(world, trust)
}
