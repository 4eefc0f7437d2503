//! Changes each field of each stored file in turn, and expects the audit to find it.

use agentkit_core::base::json::{self, Value};

use crate::disk::Content;
use crate::world::World;

/// Makes each alteration to each file in `folder`, one at a time, and expects the audit `is_sound` to say no.
pub fn each_field(world: &World, folder: &str, is_sound: &dyn Fn(&mut World) -> bool) {
    let mut world = world.clone();
    assert!(is_sound(&mut world));
    for path in files(&mut world, folder) {
        let stored = world.read(&path);
        for altered in alterations(&path, &stored) {
            println!("alteration: {path}");
            world.put(&path, &altered);
            assert!(
                !is_sound(&mut world),
                "this {path} passes:\n{}",
                String::from_utf8_lossy(&altered)
            );
        }
        world.put(&path, &stored);
    }
}

fn files(world: &mut World, path: &str) -> Vec<String> {
    match world.disk.get(path).unwrap().clone() {
        Content::File(_) => vec![path.into()],
        Content::Folder(entries) => entries
            .keys()
            .flat_map(|name| files(world, &format!("{path}/{name}")))
            .collect(),
    }
}

/// The file with one thing changed, for each thing that can be. Its name tells its format.
pub fn alterations(name: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    if name.ends_with(".json") {
        json_alterations(bytes)
    } else if name.ends_with(".ndjson") {
        journal_alterations(bytes)
    } else {
        vec![[bytes, b"more"].concat()]
    }
}

fn json_alterations(bytes: &[u8]) -> Vec<Vec<u8>> {
    let value = json::parse(bytes).unwrap();
    variants(&value).iter().map(json::canonical).collect()
}

/// Each line is altered in each way, and then left out.
fn journal_alterations(bytes: &[u8]) -> Vec<Vec<u8>> {
    let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let mut journals = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let before = lines[..index].concat();
        let after = lines[index + 1..].concat();
        for altered in json_alterations(line) {
            journals.push([before.as_slice(), &altered, b"\n", &after].concat());
        }
        journals.push([before, after].concat());
    }
    journals
}

/// The value with one leaf changed, for each leaf.
fn variants(value: &Value) -> Vec<Value> {
    match value {
        Value::Null => vec![true.into()],
        Value::Bool(flag) => vec![(!flag).into()],
        Value::Number(_) if *value == 1 => vec![0.into(), 2.into()],
        Value::Number(number) => vec![(number.as_f64().unwrap() + 1.0).into()],
        Value::String(text) if text == "fail" => vec!["pass".into(), "no_defect_found".into()],
        Value::String(text) => vec![with_another_last_digit(text).into()],
        Value::Array(items) if items.is_empty() => vec![vec!["more"].into()],
        Value::Array(items) => (0..items.len())
            .flat_map(|index| member_variants(value, index))
            .collect(),
        Value::Object(object) => object.keys().flat_map(|key| member_variants(value, key)).collect(),
    }
}

/// The list or object with each variant of one member.
fn member_variants(whole: &Value, member: impl serde_json::value::Index) -> Vec<Value> {
    let mut copies = Vec::new();
    for variant in variants(&whole[&member]) {
        let mut copy = whole.clone();
        copy[&member] = variant;
        copies.push(copy);
    }
    copies
}

/// A digest stays a digest, so that more than its shape is tested.
fn with_another_last_digit(text: &str) -> String {
    let mut altered = text.to_owned();
    let digit = if altered.pop() == Some('0') { '1' } else { '0' };
    altered.push(digit);
    altered
}
