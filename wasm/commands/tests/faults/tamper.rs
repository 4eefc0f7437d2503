//! Changes each field of each stored file in turn, and expects the audit to find it.

use agentkit_core::base::json::{self, Value};

use crate::disk::Content;
use crate::world::World;

/// `is_sound` audits what is stored in `folder`.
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

pub fn alterations(name: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    if name.ends_with(".json") {
        return variants(&json::parse(bytes).unwrap())
            .iter()
            .map(json::canonical)
            .collect();
    }
    if !name.ends_with(".ndjson") {
        return vec![[bytes, b"more"].concat()];
    }
    let lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let with_line = |index: usize, line: &[u8]| [&lines[..index].concat(), line, &lines[index + 1..].concat()].concat();
    let altered = |(index, line): (usize, &&[u8])| {
        let edits = alterations(".json", line)
            .into_iter()
            .map(move |line| with_line(index, &[&line[..], b"\n"].concat()));
        edits.chain([with_line(index, b"")])
    };
    lines.iter().enumerate().flat_map(altered).collect()
}

/// The value with one leaf changed, for each leaf.
fn variants(value: &Value) -> Vec<Value> {
    let replaced = |slot: &dyn Fn(&mut Value) -> &mut Value, inner: &Value| {
        let with = |variant| {
            let mut copy = value.clone();
            *slot(&mut copy) = variant;
            copy
        };
        variants(inner).into_iter().map(with).collect::<Vec<_>>()
    };
    match value {
        Value::Null => vec![true.into()],
        Value::Bool(flag) => vec![(!flag).into()],
        Value::Number(_) if *value == 1 => vec![0.into(), 2.into()],
        Value::Number(number) => vec![(number.as_f64().unwrap() + 1.0).into()],
        Value::String(text) if text == "fail" => vec!["pass".into(), "no_defect_found".into()],
        // A digest stays a digest, so that more than its shape is tested.
        Value::String(text) => vec![match text.strip_suffix('0') {
            Some(rest) => format!("{rest}1").into(),
            None => text
                .chars()
                .take(text.chars().count().saturating_sub(1))
                .chain(['0'])
                .collect::<String>()
                .into(),
        }],
        Value::Array(items) if items.is_empty() => vec![vec!["more"].into()],
        Value::Array(items) => (0..items.len())
            .flat_map(|index| replaced(&|copy| &mut copy[index], &items[index]))
            .collect(),
        Value::Object(object) => object
            .iter()
            .flat_map(|(key, item)| replaced(&|copy| &mut copy[key], item))
            .collect(),
    }
}
