//! Faults in `verify run` and `agentkit proof`.

use agentkit_core::base::json::{self, Value, json};
use agentkit_core::verify::proof::Proof;
use ssh_key::private::{Ed25519Keypair, Ed25519PrivateKey};
use ssh_key::public::Ed25519PublicKey;
use ssh_key::{LineEnding, PrivateKey};

use crate::children::{NOTE, OBJECTS};
use crate::disk::Loss;
use crate::runs::{self, RUN};
use crate::world::{WITHOUT_FAULTS, World};

/// The flags that accept only a proof signed with `/key`.
pub const SIGNED_ONLY: &str = "--signers /signers";
/// The flags that accept a proof whoever made it.
pub const UNSIGNED_TOO: &str = "--allow-unsigned";
const REVIEWER: &str = "--reviewer-command /reviewer";
const DESTINATIONS: &str = "--state-root /state --out /proof";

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

/// A machine with a signed `/proof` of a commit whose check exits with `exit`.
pub fn with_a_signed_proof(exit: &str) -> World {
    let mut world = with_a_key(World::new());
    let output = world.run(&format!("{} --key /key", verify_run(exit)));
    assert_eq!(output.exit.to_string(), exit, "{}{}", output.stdout, output.stderr);
    world
}

/// The command line that verifies the commit with a set-up, a reviewer, and a check that exits with `exit`.
fn verify_run(exit: &str) -> String {
    let commands = format!("--setup '/install library' --check '/check {exit} --needs=library' {REVIEWER}");
    format!("verify run --workdir /repo --require Adds {commands} {DESTINATIONS}")
}

/// What is wrong with `/proof`, or null if there is none.
pub fn problems(world: &mut World, trust: &str) -> Value {
    let verdict = world.run(&format!("proof verify /proof {trust} --json")).stdout;
    match json::parse(verdict.as_bytes()) {
        Ok(mut verdict) => verdict["problems"].take(),
        Err(_) => Value::Null,
    }
}

#[test]
fn export_and_sign_survive_every_fault() {
    let mut world = with_a_key(runs::passing_run(WITHOUT_FAULTS));
    world.survive(&format!("proof export --run {RUN} --out /proof"), &|world| {
        problems(world, SIGNED_ONLY)
    });
    assert_eq!(problems(&mut world, SIGNED_ONLY), json!(["unsigned"]));
    world.survive("proof sign /proof --key /key", &|world| problems(world, SIGNED_ONLY));
    assert_eq!(problems(&mut world, SIGNED_ONLY), json!([]));
}

#[test]
fn a_proof_is_attached_whole_or_not_at_all() {
    let mut world = with_a_signed_proof("0");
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
    World::new().after_each_fault(&line, &|world, output| {
        if output.exit != 0 && !world.exists("/proof") {
            recover(world, &line);
        }
        assert_eq!(&problems(world, UNSIGNED_TOO), expected);
        let observed = Proof::open(&world.read("/proof")).unwrap().contents.observations;
        assert!(
            observed.diff.is_some() && observed.setup.len() == 1,
            "the proof leaves out what was observed"
        );
        world.ok("verify clean --all --state-root /state");
        assert_eq!(world.list("/state/checkouts"), [""; 0]);
    });
}

/// Does what a user would whose `line` died with no proof: goes on with its run, and starts anew only if told to.
fn recover(world: &mut World, line: &str) {
    if let Some(run) = world.list("/state/runs").pop() {
        let recovery = recovery_command(world, &run);
        let output = world.run(&recovery);
        if world.exists("/proof") {
            return;
        }
        assert!(output.stderr.contains("start a new"), "{}", output.stderr);
    }
    world.run(line);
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
        assert!([Value::Null, json!([])].contains(&problems(world, UNSIGNED_TOO)));
        world.ok("verify clean --all --state-root /.state");
        assert_eq!([world.list("/.state/checkouts"), world.list("/tmp")].concat(), [""; 0]);
    });
}

#[test]
fn a_run_that_awaits_its_review_outlasts_a_restart_unless_its_checkout_has_lost_something() {
    let mut world = World::new();
    world.exits(4, &verify_run("0").replace(REVIEWER, ""));
    let resume = format!(
        "verify run --resume {} {REVIEWER} {DESTINATIONS}",
        world.list("/state/runs")[0]
    );
    for loss in [Loss::Bytes, Loss::Everything] {
        let mut cut = world.clone();
        cut.restart(loss);
        assert!(cut.run(&resume).stderr.contains("may have lost files"));
    }
    world.restart(Loss::Nothing);
    world.after_each_fault(&resume, &|world, output| {
        if output.exit != 0 && !world.exists("/proof") {
            let run = world.list("/state/runs").remove(0);
            let recovery = recovery_command(world, &run);
            let needs_the_reviewer = recovery.contains("--resume");
            world.ok(if needs_the_reviewer { &resume } else { &recovery });
        }
        assert_eq!(problems(world, UNSIGNED_TOO), json!([]));
    });
}

#[test]
fn a_checkout_that_is_half_cleaned_gives_no_verdict_and_can_be_cleaned_again() {
    let mut world = World::new();
    world.exits(4, &verify_run("0").replace(REVIEWER, ""));
    let run = world.list("/state/runs").remove(0);
    let line = "verify clean --all --state-root /state";
    world.after_each_fault(line, &|world, _| {
        world.ok(&format!("verify validate --run {run}"));
        let mut resumed = world.clone();
        resumed.run(&format!("verify run --resume {run} {REVIEWER} {DESTINATIONS}"));
        assert!([Value::Null, json!([])].contains(&problems(&mut resumed, UNSIGNED_TOO)));
        world.ok(line);
        assert_eq!(world.list("/state/checkouts"), [""; 0]);
    });
}

/// What a user does with a run whose command died. The run must audit.
fn recovery_command(world: &mut World, run: &str) -> String {
    match world.ok(&format!("verify validate --run {run}"))["status"].as_str() {
        Some("terminal") => format!("proof export --run {run} --out /proof"),
        _ => format!("verify run --resume {run} {DESTINATIONS}"),
    }
}
