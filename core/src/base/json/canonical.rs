//! RFC 8785: one spelling for each JSON value.

use std::cmp::Ordering;

use super::Value;

/// The canonical form of a value: no whitespace, sorted keys, and numbers as JavaScript prints them.
pub fn canonical(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    write(&mut out, value, None);
    out
}

/// The canonical form of an object without one of its top-level keys.
pub fn canonical_without(value: &Value, key: &str) -> Vec<u8> {
    let mut out = Vec::new();
    write(&mut out, value, Some(key));
    out
}

/// Whether two values have one canonical form.
pub fn equal(left: &Value, right: &Value) -> bool {
    canonical(left) == canonical(right)
}

/// The order of canonical keys, and of JavaScript's `sort`.
pub fn utf16_order(left: &str, right: &str) -> Ordering {
    // UTF-8 sorts the same, but for U+E000 to U+FFFF, which in UTF-16 come after the surrogate pairs.
    let rank = |byte: u8| if matches!(byte, 0xEE | 0xEF) { byte | 0xF0 } else { byte };
    left.bytes().map(rank).cmp(right.bytes().map(rank))
}

fn write(out: &mut Vec<u8>, value: &Value, left_out: Option<&str>) {
    match value {
        Value::Null => out.extend_from_slice(b"null"),
        Value::Bool(value) => out.extend_from_slice(if *value { b"true" } else { b"false" }),
        Value::Number(number) => write_number(out, number.as_f64().unwrap_or_default()),
        Value::String(text) => write_string(out, text),
        Value::Array(items) => write_list(out, *b"[]", items, |out, item| write(out, item, None)),
        Value::Object(object) => {
            let mut entries: Vec<_> = object
                .iter()
                .filter(|(key, _)| Some(key.as_str()) != left_out)
                .collect();
            entries.sort_unstable_by(|(left, _), (right, _)| utf16_order(left, right));
            write_list(out, *b"{}", &entries, |out, (key, value)| {
                write_string(out, key);
                out.push(b':');
                write(out, value, None);
            });
        }
    }
}

fn write_list<T>(out: &mut Vec<u8>, [open, close]: [u8; 2], items: &[T], write_item: impl Fn(&mut Vec<u8>, &T)) {
    out.push(open);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write_item(out, item);
    }
    out.push(close);
}

pub(super) fn write_number(out: &mut Vec<u8>, number: f64) {
    out.extend_from_slice(ryu_js::Buffer::new().format_finite(number).as_bytes());
}

/// Writes a string with its quotes. serde_json escapes exactly the characters that the RFC does, in the same way.
#[expect(clippy::expect_used, reason = "writing to a Vec cannot fail")]
pub(super) fn write_string(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("a Vec takes every write");
}
