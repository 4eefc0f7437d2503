//! Proofs that were changed after they were made.

use std::collections::BTreeMap;
use std::io::Write as _;

use agentkit_core::base::digest::Digest;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::protocol::evidence;
use agentkit_core::verify::proof::Proof;
use base64ct::{Base64, Encoding};

use crate::proofs::{SIGNED_ONLY, UNSIGNED_TOO, problems, with_a_signed_proof};
use crate::tamper;
use crate::world::World;

const ATTESTATION: &str = "attestation.json";

/// The files in a proof, by name.
type Members = BTreeMap<String, Vec<u8>>;

#[test]
fn every_changed_field_of_a_signed_proof_is_found() {
    let mut world = with_a_signed_proof("0");
    let members = members_of_the_proof(&mut world);
    assert_eq!(problems_with(&mut world, &members, SIGNED_ONLY), json!([]));
    for (name, altered) in alterations(&members) {
        let mut changed = members.clone();
        changed.insert(name.clone(), altered.clone());
        if name == ATTESTATION {
            let is_only_the_hint = without_key_id(&altered) == without_key_id(&members[&name]);
            assert_eq!(
                problems_with(&mut world, &changed, SIGNED_ONLY) == json!([]),
                is_only_the_hint
            );
        } else {
            assert_eq!(
                problems_with(&mut world, &changed, UNSIGNED_TOO),
                json!(["member_altered"]),
                "{name}"
            );
            let found = problems_with(&mut world, &forged(&members, &name, altered), SIGNED_ONLY);
            assert!(
                found.as_array().unwrap().contains(&json!("bad_signature")),
                "{name}: {found}"
            );
        }
    }
}

#[test]
fn no_changed_field_turns_a_failure_into_a_pass_even_if_signatures_are_disregarded() {
    let mut world = with_a_signed_proof("1");
    let members = members_of_the_proof(&mut world);
    let untouched = forged(&members, evidence::FILE, members[evidence::FILE].clone());
    assert_eq!(
        problems_with(&mut world, &untouched, UNSIGNED_TOO),
        json!(["not_passed"])
    );
    for (name, mut altered) in alterations(&members) {
        if name == ATTESTATION {
            continue;
        }
        if name == evidence::FILE {
            altered = json::canonical(&evidence::SEAL.applied(json::parse(&altered).unwrap()));
        }
        let shown = String::from_utf8_lossy(&altered).into_owned();
        assert_ne!(
            problems_with(&mut world, &forged(&members, &name, altered), UNSIGNED_TOO),
            json!([]),
            "{name}: {shown}"
        );
    }
}

fn members_of_the_proof(world: &mut World) -> Members {
    let proof = Proof::open(&world.read("/proof")).unwrap();
    let member = |name: &str| (name.to_owned(), proof.member(name).unwrap());
    proof.member_names().map(member).collect()
}

/// Each alteration of each member, with that member's name.
fn alterations(members: &Members) -> Vec<(String, Vec<u8>)> {
    let mut all = Vec::new();
    for (name, bytes) in members {
        for altered in tamper::alterations(name, bytes) {
            println!("alteration: {name}");
            all.push((name.clone(), altered));
        }
    }
    all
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

/// The envelope without its `keyid`, which is only a hint and is not signed.
fn without_key_id(attestation: &[u8]) -> Value {
    let mut envelope = json::parse(attestation).unwrap();
    envelope["signatures"][0]["keyid"].take();
    envelope
}

/// What is wrong with a proof that holds these members.
fn problems_with(world: &mut World, members: &Members, trust: &str) -> Value {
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
