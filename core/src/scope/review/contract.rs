//! The shape of a review report. One table gives both the schema that the agent gets and the check of its answer.

use std::collections::BTreeMap;

use crate::base::field::is_blank;
use crate::base::json::{self, Object, Value, json};
use crate::trace::event::Field;

enum Shape {
    Text,
    LineNumber,
    /// Text, which the schema narrows to the caller's roles.
    Role,
    List {
        of: &'static Shape,
        at_least: usize,
    },
    Object {
        required: Keys,
        optional: Keys,
        is_closed: bool,
    },
}

type Keys = &'static [(&'static str, &'static Shape)];

const REFERENCE: Shape = Shape::Object {
    required: &[
        ("path", &Shape::Text),
        ("startLine", &Shape::LineNumber),
        ("quote", &Shape::Text),
    ],
    optional: &[("endLine", &Shape::LineNumber), ("role", &Shape::Role)],
    is_closed: true,
};

const FINDING: Shape = Shape::Object {
    required: &[("id", &Shape::Text), ("target", &REFERENCE), ("source", &REFERENCE)],
    optional: &[("reason", &Shape::Text), ("conclusion", &Shape::Text)],
    is_closed: false,
};

const CHECKED_FACT: Shape = Shape::Object {
    required: &[
        ("id", &Shape::Text),
        ("target", &REFERENCE),
        ("source", &REFERENCE),
        ("conclusion", &Shape::Text),
    ],
    optional: &[],
    is_closed: true,
};

const REPORT: Shape = Shape::Object {
    required: &[
        ("verdict", &Shape::Text),
        (
            "findings",
            &Shape::List {
                of: &FINDING,
                at_least: 0,
            },
        ),
        (
            "checkedFacts",
            &Shape::List {
                of: &CHECKED_FACT,
                at_least: 1,
            },
        ),
        (
            "unread",
            &Shape::List {
                of: &Shape::Text,
                at_least: 0,
            },
        ),
    ],
    optional: &[],
    is_closed: true,
};

/// A JSON Schema with no references in it, since agents' structured output cannot follow them.
pub fn schema(roles: &[&String]) -> Value {
    let heading = json!({
        "title": "Review report",
        "description": "The findings of a review and the facts that it checked. Each reference quotes its lines exactly.",
    });
    json::with(heading, REPORT.schema(roles).unwrap_or_default())
}

/// Each way in which the JSON text `report` departs from the contract.
pub fn misfits(report: Field<'_>) -> Vec<String> {
    let mut found = Vec::new();
    REPORT.check(report, "report", &mut found);
    found
}

impl Shape {
    fn schema(&self, roles: &[&String]) -> Option<Value> {
        let text = json!({"type": "string", "minLength": 1});
        Some(match self {
            Self::Text => text,
            Self::LineNumber => json!({"type": "integer", "minimum": 1}),
            Self::Role if roles.is_empty() => return None,
            Self::Role => json::with(text, json!({"enum": roles})),
            Self::List { of, at_least: 0 } => json!({"type": "array", "items": of.schema(roles)}),
            Self::List { of, at_least } => json!({"type": "array", "minItems": at_least, "items": of.schema(roles)}),
            Self::Object {
                required,
                optional,
                is_closed,
            } => {
                let names: Vec<_> = required.iter().map(|(name, _)| name).collect();
                let keys = required.iter().chain(*optional);
                let properties: Object = keys
                    .filter_map(|(name, it)| Some((name.to_string(), it.schema(roles)?)))
                    .collect();
                let object = json!({"type": "object", "required": names, "properties": properties});
                if *is_closed {
                    json::with(object, json!({"additionalProperties": false}))
                } else {
                    object
                }
            }
        })
    }

    /// It looks at JSON text, since `1.0` is no line number while an integer of any size is one.
    fn check(&self, value: Field<'_>, place: &str, found: &mut Vec<String>) {
        let json = value.json().unwrap_or("null");
        let mut require = |holds: bool, what: &str| found.extend((!holds).then(|| format!("{place} must be {what}")));
        match self {
            Self::Text | Self::Role => require(!is_blank(&value.text_or_empty()), "a string that is not blank"),
            Self::LineNumber => require(
                json != "0" && json.bytes().all(|byte| byte.is_ascii_digit()),
                "an integer from 1",
            ),
            Self::List { of, at_least } => {
                let Some(items) = value.read::<Vec<Field>>() else {
                    return require(false, "a list");
                };
                require(items.len() >= *at_least, "a list that is not empty");
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| of.check(*item, &format!("{place}[{index}]"), found));
            }
            Self::Object {
                required,
                optional,
                is_closed,
            } => {
                let Some(mut members) = value.read::<BTreeMap<String, Field>>() else {
                    return require(false, "an object");
                };
                for (position, (name, shape)) in required.iter().chain(*optional).enumerate() {
                    match members.remove(*name) {
                        Some(member) => shape.check(member, &format!("{place}.{name}"), found),
                        None if position < required.len() => found.push(format!("{place} lacks the key `{name}`")),
                        None => {}
                    }
                }
                found.extend(
                    members
                        .keys()
                        .filter(|_| *is_closed)
                        .map(|name| format!("{place} has the unknown key `{name}`")),
                );
            }
        }
    }
}
