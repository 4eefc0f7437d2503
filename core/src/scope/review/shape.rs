//! The shape of a review report. One table gives both the schema that the agent gets and the check of its answer.

use std::collections::BTreeMap;

use crate::base::field::is_blank;
use crate::base::json::{self, Object, Value, json};
use crate::trace::event::Field;

const REPORT: Shape = Shape::ClosedObject(&[
    required("verdict", &Shape::Text),
    required("findings", &Shape::List(&FINDING)),
    required("checkedFacts", &Shape::NonEmptyList(&CHECKED_FACT)),
    required("unread", &Shape::List(&Shape::Text)),
]);

const FINDING: Shape = Shape::OpenObject(&[
    required("id", &Shape::Text),
    required("target", &REFERENCE),
    required("source", &REFERENCE),
    optional("reason", &Shape::Text),
    optional("conclusion", &Shape::Text),
]);

const CHECKED_FACT: Shape = Shape::ClosedObject(&[
    required("id", &Shape::Text),
    required("target", &REFERENCE),
    required("source", &REFERENCE),
    required("conclusion", &Shape::Text),
]);

const REFERENCE: Shape = Shape::ClosedObject(&[
    required("path", &Shape::Text),
    required("startLine", &Shape::LineNumber),
    required("quote", &Shape::Text),
    optional("endLine", &Shape::LineNumber),
    optional("role", &Shape::Role),
]);

/// The JSON Schema of a report. It has no references, since agents' structured output cannot follow them.
pub fn schema(roles: &[&str]) -> Value {
    let heading = json!({
        "title": "Review report",
        "description": "The findings of a review and the facts that it checked. \
            Each reference quotes its lines exactly.",
    });
    json::with(heading, REPORT.schema(roles))
}

/// Each way in which the JSON text `report` departs from the shape of a report.
pub fn violations(report: Field<'_>) -> Vec<String> {
    let mut violations = Vec::new();
    REPORT.check(report, "report", &mut violations);
    violations
}

/// What a JSON value must be.
enum Shape {
    /// A string that is not blank.
    Text,
    LineNumber,
    /// Text, which the schema narrows to the caller's roles.
    Role,
    List(&'static Shape),
    NonEmptyList(&'static Shape),
    /// An object that may have other keys too.
    OpenObject(&'static [Property]),
    ClosedObject(&'static [Property]),
}

struct Property {
    name: &'static str,
    shape: &'static Shape,
    is_required: bool,
}

const fn required(name: &'static str, shape: &'static Shape) -> Property {
    Property {
        name,
        shape,
        is_required: true,
    }
}

const fn optional(name: &'static str, shape: &'static Shape) -> Property {
    Property {
        name,
        shape,
        is_required: false,
    }
}

impl Shape {
    fn schema(&self, roles: &[&str]) -> Value {
        match self {
            Self::Text => json!({"type": "string", "minLength": 1}),
            Self::LineNumber => json!({"type": "integer", "minimum": 1}),
            Self::Role => json!({"type": "string", "minLength": 1, "enum": roles}),
            Self::List(item) => json!({"type": "array", "items": item.schema(roles)}),
            Self::NonEmptyList(item) => json!({"type": "array", "minItems": 1, "items": item.schema(roles)}),
            Self::OpenObject(properties) => object_schema(properties, roles),
            Self::ClosedObject(properties) => {
                json::with(object_schema(properties, roles), json!({"additionalProperties": false}))
            }
        }
    }

    /// Adds each way in which `value`, at `place` in the report, departs from this shape.
    fn check(&self, value: Field<'_>, place: &str, violations: &mut Vec<String>) {
        match self {
            Self::Text | Self::Role => {
                if is_blank(&value.text_or_empty()) {
                    violations.push(format!("{place} must be a string that is not blank"));
                }
            }
            Self::LineNumber => {
                if !value.json().is_some_and(is_line_number) {
                    violations.push(format!("{place} must be an integer from 1"));
                }
            }
            Self::List(item_shape) | Self::NonEmptyList(item_shape) => {
                let Some(items) = value.read::<Vec<Field>>() else {
                    violations.push(format!("{place} must be a list"));
                    return;
                };
                if items.is_empty() && matches!(self, Self::NonEmptyList(_)) {
                    violations.push(format!("{place} must be a list that is not empty"));
                }
                for (index, item) in items.into_iter().enumerate() {
                    item_shape.check(item, &format!("{place}[{index}]"), violations);
                }
            }
            Self::OpenObject(properties) | Self::ClosedObject(properties) => {
                let Some(mut members) = value.read::<BTreeMap<String, Field>>() else {
                    violations.push(format!("{place} must be an object"));
                    return;
                };
                for Property {
                    name,
                    shape,
                    is_required,
                } in *properties
                {
                    match members.remove(*name) {
                        Some(member) => shape.check(member, &format!("{place}.{name}"), violations),
                        None if *is_required => violations.push(format!("{place} lacks the key `{name}`")),
                        None => {}
                    }
                }
                if matches!(self, Self::ClosedObject(_)) {
                    violations.extend(
                        members
                            .keys()
                            .map(|name| format!("{place} has the unknown key `{name}`")),
                    );
                }
            }
        }
    }
}

fn object_schema(properties: &[Property], roles: &[&str]) -> Value {
    let mut required_names = Vec::new();
    let mut schemas = Object::new();
    for property in properties {
        // With no roles to choose from, the reviewer is not told of that key.
        if matches!(property.shape, Shape::Role) && roles.is_empty() {
            continue;
        }
        if property.is_required {
            required_names.push(property.name);
        }
        schemas.insert(property.name.to_owned(), property.shape.schema(roles));
    }
    json!({"type": "object", "required": required_names, "properties": schemas})
}

/// Whether JSON text is an integer from 1. `1.0` is none, while an integer of any size is one.
fn is_line_number(json: &str) -> bool {
    json != "0" && json.bytes().all(|byte| byte.is_ascii_digit())
}
