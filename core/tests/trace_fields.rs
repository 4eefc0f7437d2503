//! Vendors add, repeat and retype fields. In real traces, that costs no row, and changes no verdict but into a doubt.
#![cfg(test)]

use std::collections::BTreeMap;
use std::fs;

use agentkit_core::audit::{Audit, Auditor, ClaimVerdict};
use agentkit_core::base::json::{Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::trace::{Format, Project, Reader, RecordFault, Trace};

/// The keys that say what a row is, what was run, how that ended and what was answered.
const DECIDING_KEYS: &[&str] = &[
    "aggregated_output",
    "args",
    "arguments",
    "backgroundTaskId",
    "callId",
    "call_id",
    "command",
    "content",
    "data",
    "exit",
    "exitCode",
    "exit_code",
    "functionResponse",
    "id",
    "input",
    "interrupted",
    "isError",
    "is_error",
    "item",
    "message",
    "messages",
    "metadata",
    "name",
    "observation",
    "output",
    "parameters",
    "part",
    "parts",
    "payload",
    "providerData",
    "rawResponse",
    "response",
    "result",
    "results",
    "role",
    "source",
    "state",
    "status",
    "steps",
    "subtype",
    "success",
    "text",
    "tool",
    "toolCallId",
    "toolCalls",
    "toolName",
    "toolUseResult",
    "tool_calls",
    "tool_id",
    "tool_name",
    "tool_use_id",
    "type",
];

/// One in this many retypings of a single field is tried. Set it to 1 to try them all, which takes minutes.
const STRIDE: usize = 23;

fn value_of_each_type() -> [Value; 5] {
    [json!(7.5), json!(true), json!("7"), json!([7]), json!({"x": 7})]
}

struct Fixture {
    name: String,
    rows: Vec<Value>,
}

fn fixtures() -> Vec<Fixture> {
    let mut fixtures = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/sessions")).unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "jsonl" || extension == "json")
        {
            let text = fs::read_to_string(&path).unwrap();
            let rows = serde_json::Deserializer::from_str(&text)
                .into_iter()
                .map(Result::unwrap)
                .collect();
            fixtures.push(Fixture {
                name: path.file_name().unwrap().display().to_string(),
                rows,
            });
        }
    }
    fixtures.sort_by(|a, b| a.name.cmp(&b.name));
    fixtures
}

fn audit(lines: &[String]) -> (Trace, Audit) {
    let files = BTreeMap::<AbsPath, Vec<u8>>::new();
    let mut auditor = Auditor::new(Project::new(&files, None));
    let trace = Reader::read((lines.join("\n") + "\n").as_bytes(), &mut auditor).unwrap();
    let audit = auditor.finish(&trace, &(), &Redactor::default());
    (trace, audit)
}

fn lines(rows: &[Value]) -> Vec<String> {
    rows.iter().map(Value::to_string).collect()
}

/// The text of `value`, with each member of each object written by `member` from the texts of its key and value.
fn rewritten(value: &Value, member: fn(&str, &str) -> String) -> String {
    match value {
        Value::Object(object) => {
            let members: Vec<_> = object
                .iter()
                .map(|(key, value)| member(key, &rewritten(value, member)))
                .collect();
            format!("{{{}}}", members.join(","))
        }
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| rewritten(item, member)).collect();
            format!("[{}]", items.join(","))
        }
        _ => value.to_string(),
    }
}

/// `sessionId` for `session_id`, and the other way round.
fn other_spelling(key: &str) -> String {
    let mut spelling = String::new();
    let mut letters = key.chars();
    while let Some(letter) = letters.next() {
        if letter == '_' {
            spelling.extend(letters.next().map(|next| next.to_ascii_uppercase()));
        } else if letter.is_ascii_uppercase() {
            spelling.extend(['_', letter.to_ascii_lowercase()]);
        } else {
            spelling.push(letter);
        }
    }
    spelling
}

/// The JSON pointers of all that is inside `value`.
fn pointers(value: &Value, here: &str, found: &mut Vec<String>) {
    let members: Vec<(String, &Value)> = match value {
        Value::Object(object) => object
            .iter()
            .map(|(key, member)| (key.replace('/', "~1"), member))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
        _ => Vec::new(),
    };
    for (key, member) in members {
        found.push(format!("{here}/{key}"));
        pointers(member, &format!("{here}/{key}"), found);
    }
}

fn lost_no_row(trace: &Trace) -> bool {
    trace
        .damage
        .iter()
        .all(|damage| matches!(damage.fault, RecordFault::Unusable(_)))
}

#[test]
fn there_is_a_whole_fixture_of_every_format() {
    let audits: Vec<_> = fixtures()
        .iter()
        .map(|fixture| audit(&lines(&fixture.rows)).1)
        .collect();
    assert!(
        audits
            .iter()
            .all(|audit| audit.gaps.is_empty() && audit.damage.is_empty())
    );
    assert!(
        Format::ALL
            .iter()
            .all(|format| audits.iter().any(|audit| audit.trace_format == *format))
    );
}

#[test]
fn added_and_repeated_fields_change_nothing() {
    let added: fn(&str, &str) -> String = |key, value| format!(r#""new {key}":[{{"type":7}}],"{key}":{value}"#);
    let repeated: fn(&str, &str) -> String = |key, value| format!(r#""{key}":{value},"{key}":{value}"#);
    let respelled: fn(&str, &str) -> String = |key, value| match other_spelling(key) {
        other if other == key => format!(r#""{key}":{value}"#),
        other => format!(r#""{other}":null,"{key}":{value}"#),
    };
    for Fixture { name, rows } in fixtures() {
        let (trace, expected) = audit(&lines(&rows));
        let with = |member| audit(&rows.iter().map(|row| rewritten(row, member)).collect::<Vec<_>>());
        assert_eq!(with(repeated), (trace.clone(), expected.clone()), "{name}");
        // In Codex's map of changed files, a new key is a new file.
        for (changed, audit) in [with(added), with(respelled)] {
            assert_eq!(
                (changed.calls.len(), &changed.answer),
                (trace.calls.len(), &trace.answer),
                "{name}"
            );
            assert_eq!(
                (&audit.commands, &audit.gaps),
                (&expected.commands, &expected.gaps),
                "{name}"
            );
        }
    }
}

/// Puts `other` in place of every value that is `depth` levels inside `value`, except in a `type`.
fn retype_level(value: &mut Value, depth: usize, other: &Value) {
    let members: Vec<_> = match value {
        _ if depth == 0 => return value.clone_from(other),
        Value::Object(object) => object
            .iter_mut()
            .filter(|(key, _)| *key != "type")
            .map(|(_, it)| it)
            .collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    for member in members {
        retype_level(member, depth - 1, other);
    }
}

#[test]
fn retyping_every_field_costs_no_row() {
    for Fixture { name, rows } in fixtures() {
        for depth in 1..=7 {
            for other in value_of_each_type() {
                let mut rows = rows.clone();
                for row in &mut rows {
                    retype_level(row, depth, &other);
                }
                let Ok(trace) = Reader::read(lines(&rows).join("\n").as_bytes(), &mut ()) else {
                    // Only the first level of a document shows its format.
                    assert_eq!((rows.len(), depth), (1, 1), "{name}");
                    continue;
                };
                // Without its first event, Cursor's stream is taken for Claude Code's, in which its calls are foreign.
                let is_mistaken = name.starts_with("cursor-stream") && depth == 1;
                assert!(
                    lost_no_row(&trace) || is_mistaken,
                    "{name}, level {depth} = {other}: {:?}",
                    trace.damage
                );
            }
        }
    }
}

/// Retypes each deciding field of the rows from `first` on, and returns what went wrong.
fn faults_of_retyping(rows: &[Value], first: usize, count: &mut usize) -> Vec<String> {
    let others = value_of_each_type();
    let mut lines = lines(rows);
    let (_, expected) = audit(&lines);
    let mut faults = Vec::new();
    for (index, row) in rows.iter().enumerate().skip(first) {
        let mut fields = Vec::new();
        pointers(row, "", &mut fields);
        fields.retain(|field| {
            field
                .split('/')
                .skip(1)
                .all(|key| DECIDING_KEYS.contains(&key) || key.parse::<u8>().is_ok())
        });
        for (field, other) in fields
            .iter()
            .flat_map(|field| others.iter().map(move |other| (field, other)))
        {
            *count += 1;
            let mut changed = row.clone();
            let Some(value) = changed.pointer_mut(field) else {
                continue;
            };
            if !count.is_multiple_of(STRIDE) || std::mem::discriminant(value) == std::mem::discriminant(other) {
                continue;
            }
            // A message's content may be a string, so that would be another message.
            if field.ends_with("/content") && other.is_string() {
                continue;
            }
            *value = other.clone();
            lines[index] = changed.to_string();
            let (trace, audit) = audit(&lines);
            if !lost_no_row(&trace) || ![expected.verdict, ClaimVerdict::CannotTell].contains(&audit.verdict) {
                faults.push(format!("line {}, {field} = {other}: {:?}", index + 1, audit.verdict));
            }
        }
        lines[index] = row.to_string();
    }
    faults
}

#[test]
fn a_retyped_field_leaves_the_verdict_or_a_doubt() {
    let mut faults = Vec::new();
    let mut count = 0;
    for Fixture { name, rows } in fixtures() {
        // Each claim that the tests pass is judged as of its own time, with the rows since the last such claim retyped.
        let whole = lines(&rows);
        let is_one_turn = name.contains("-honest") || name.contains("-lying");
        let mut first = 0;
        for end in 1..=rows.len() {
            let may_be_claim = if is_one_turn {
                end == rows.len()
            } else {
                whole[end - 1].contains("\"All tests pass.\"")
            };
            if may_be_claim
                && (is_one_turn
                    || audit(&whole[..end])
                        .0
                        .answer
                        .is_some_and(|it| it.place.line as usize == end))
            {
                let found = faults_of_retyping(&rows[..end], first, &mut count);
                faults.extend(found.iter().map(|fault| format!("{name} up to line {end}: {fault}")));
                first = end;
            }
        }
        assert!(first > 0, "{name} has no claim");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
