//! The strict reader: whatever could give two different texts one digest is refused.

use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;

use super::count::{MAX_STORED_VALUES, MAX_VALUES, admit_json};
use super::{MAX_SAFE_INTEGER, Object, Value};
use crate::base::error::Invalid;
use crate::{invalid, require};

/// The deepest nesting of an input. It leaves room below serde_json's 128 for the records that wrap one.
pub const MAX_DEPTH: usize = 120;

/// An integer of no more digits than this is exact as an `f64`.
const ALWAYS_EXACT_DIGITS: usize = 15;

/// Reads RFC 8259 JSON in UTF-8, after one optional byte-order mark. Whole numbers become integers, however written.
pub fn parse(bytes: &[u8]) -> Result<Value, Invalid> {
    parse_within(MAX_VALUES, bytes)
}

/// Like [`parse`], for a file of a run, a ledger or a loop, which may hold more values than an input.
pub fn parse_stored(bytes: &[u8]) -> Result<Value, Invalid> {
    parse_within(MAX_STORED_VALUES, bytes)
}

fn parse_within(max_values: usize, bytes: &[u8]) -> Result<Value, Invalid> {
    let text = utf8(bytes)?;
    require!(!text.trim_ascii().is_empty(), "it is empty, but must hold JSON");
    admit_json(text, max_values)?;

    let has_large_number = Cell::new(false);
    let value = read_strictly(text, &has_large_number).map_err(|error| invalid!("not valid JSON: {error}"))?;
    if has_large_number.get() {
        refuse_rounded_integers(text)?;
    }
    Ok(value)
}

/// The text of an input file, after one optional byte-order mark.
pub fn utf8(bytes: &[u8]) -> Result<&str, Invalid> {
    let text = str::from_utf8(bytes)
        .map_err(|error| invalid!("byte {} is not UTF-8; save the file as UTF-8", error.valid_up_to() + 1))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// Where `text` stops being strict JSON, for a caller that takes its numbers as they are written.
pub fn check_syntax(text: &str) -> Result<(), serde_json::Error> {
    admit_json(text, MAX_VALUES).map_err(Error::custom)?;
    read_strictly(text, &Cell::new(false))?;
    Ok(())
}

fn read_strictly(text: &str, has_large_number: &Cell<bool>) -> Result<Value, serde_json::Error> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let outermost = StrictReader {
        depth: 0,
        has_large_number,
    };
    let value = outermost.deserialize(&mut reader)?;
    reader.end()?;
    Ok(value)
}

/// Like [`parse`], and the value is an object.
pub fn parse_object(bytes: &[u8]) -> Result<Value, Invalid> {
    let value = parse(bytes)?;
    require!(
        value.is_object(),
        "it must hold a JSON object, not {}",
        super::decode::describe(&value)
    );
    Ok(value)
}

/// Refuses an integer that would be rounded. A visitor never sees how a number was written, so this looks at the
/// text, which is known to be JSON.
pub(super) fn refuse_rounded_integers(text: &str) -> Result<(), Invalid> {
    let mut in_string = false;
    let mut is_escaped = false;
    let ends_a_number = |next: char| {
        if next == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = next == '\\' && !is_escaped;
        in_string || !matches!(next, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')
    };

    for literal in text.split(ends_a_number) {
        let digits = literal.strip_prefix('-').unwrap_or(literal);
        if digits.len() > ALWAYS_EXACT_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let survives = digits.parse::<f64>().is_ok_and(|rounded| rounded.to_string() == digits);
            require!(survives, "the integer {literal} would be rounded; write it as a string");
        }
    }
    Ok(())
}

/// Builds a [`Value`], and refuses a key that occurs twice or nesting that is too deep.
#[derive(Clone, Copy)]
struct StrictReader<'a> {
    depth: usize,
    has_large_number: &'a Cell<bool>,
}

impl StrictReader<'_> {
    fn deeper<E: Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return Err(E::custom(format_args!(
                "nesting is deeper than the limit of {MAX_DEPTH} levels"
            )));
        }
        Ok(Self {
            depth: self.depth + 1,
            ..self
        })
    }
}

impl<'de> DeserializeSeed<'de> for StrictReader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for StrictReader<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        if value.abs() > MAX_SAFE_INTEGER as f64 {
            self.has_large_number.set(true);
        } else if value.fract() == 0.0 {
            return Ok((value as i64).into());
        }
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(inner)? {
            items.push(item);
        }
        // A list of one would otherwise keep room for four.
        items.shrink_to_fit();
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let inner = self.deeper()?;
        let mut object = Object::new();
        while let Some(key) = access.next_key::<String>()? {
            if object.is_empty() {
                // An object of one key would otherwise keep room for three.
                object = Object::with_capacity(1);
            }
            match object.entry(key) {
                Entry::Vacant(slot) => slot.insert(access.next_value_seed(inner)?),
                Entry::Occupied(slot) => {
                    return Err(A::Error::custom(format_args!("the key `{}` occurs twice", slot.key())));
                }
            };
        }
        Ok(Value::Object(object))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: impl AsRef<[u8]>) -> String {
        parse(text.as_ref()).unwrap_err().to_string()
    }

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        assert_eq!(parse("\u{feff}{\r\n\"a\": 1\r\n}\r\n".as_bytes()), parse(br#"{"a":1}"#));
    }

    #[test]
    fn a_number_is_only_its_value() {
        assert_eq!(
            parse(b"[1.0, 1e0, -0, 10e-1]").unwrap(),
            serde_json::json!([1, 1, 0, 1])
        );
    }

    #[test]
    fn refusals_name_the_cause() {
        assert!(refusal(r#"{"a":{"b":1,"\u0062":2}}"#).contains("the key `b` occurs twice at line 1"));
        assert!(refusal(b"\"\xe9\"").contains("byte 2 is not UTF-8"));
        assert!(refusal(" \n").contains("empty"));
        for text in [
            r#""\ud800""#,
            "1e999",
            "[1,]",
            "{} {}",
            "\"\t\"",
            "[\u{a0}]",
            "\u{feff}\u{feff}1",
            "01",
        ] {
            assert!(refusal(text).starts_with("not valid JSON"), "{text}");
        }
    }

    #[test]
    fn an_integer_is_never_rounded() {
        for text in [
            "9007199254740993",
            "[-9007199254740993]",
            r#"["\\",100000000000000000001]"#,
        ] {
            assert!(refusal(text).contains("would be rounded"), "{text}");
        }
        for text in [
            "9007199254740992",
            "1000000000000000000000",
            "9007199254740993.0",
            r#"[1e30,"\"9007199254740993"]"#,
        ] {
            assert!(parse(text.as_bytes()).is_ok(), "{text}");
        }
    }

    #[test]
    fn nesting_has_a_limit() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(parse(nested(MAX_DEPTH).as_bytes()).is_ok());
        assert!(refusal(nested(MAX_DEPTH + 1)).contains("limit of 120 levels"));
    }
}
