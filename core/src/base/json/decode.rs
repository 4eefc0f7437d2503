//! From a JSON value to a typed one.
//!
//! serde_json's own decoder takes a list for a struct and `{"x": null}` for the word `x`, does not say where it
//! failed, and stops at the first fault. This one is strict, names the place, and can go on to find the rest.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::Value;
use super::fault::{DecodeFault, KnownFaults, MemberName, one_of};
use crate::base::error::Invalid;

/// Each further fault takes another pass over the value, so their number is bounded.
const MAX_FAULTS: usize = 100;

/// Decodes `value`, or names its first fault.
pub fn decode<T: DeserializeOwned>(value: &Value) -> Result<T, Invalid> {
    T::deserialize(Decoder::new(value)).map_err(|fault| fault.to_invalid())
}

/// Decodes a variant of an enum from its word. The caller puts a subject before the message, which starts at `must be`.
pub fn decode_word<T: DeserializeOwned>(word: &str) -> Result<T, Invalid> {
    T::deserialize(Decoder::new(&Value::from(word))).map_err(|fault| fault.without_subject())
}

/// Like [`decode`], but a key that `T` would ignore is a fault.
pub fn decode_exactly<T: DeserializeOwned>(value: &Value) -> Result<T, Invalid> {
    let decoder = Decoder {
        is_exact: true,
        ..Decoder::new(value)
    };
    T::deserialize(decoder).map_err(|fault| fault.to_invalid())
}

/// Decodes `value`, or names all its faults. Every key that `T` can do without must be an `Option`.
pub fn decode_all<T: DeserializeOwned>(value: &Value) -> Result<T, Vec<Invalid>> {
    let mut known = KnownFaults::default();
    let mut faults = Vec::new();
    loop {
        let decoder = Decoder {
            known_faults: Some(&known),
            ..Decoder::new(value)
        };
        let fault = match T::deserialize(decoder) {
            Ok(decoded) if faults.is_empty() => return Ok(decoded),
            Ok(_) => return Err(faults),
            Err(fault) => fault,
        };

        if known.add(&fault) {
            faults.push(fault.to_invalid());
        }
        if fault.is_of_the_whole() || faults.len() == MAX_FAULTS {
            return Err(faults);
        }
    }
}

/// Decodes a key that may be absent, but not `null`. It is for `#[serde(default, deserialize_with)]`.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    struct Present<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Present<T> {
        type Value = Option<T>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("given a value or left out")
        }

        fn visit_none<E>(self) -> Result<Option<T>, E> {
            Ok(None)
        }

        fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<T>, D::Error> {
            T::deserialize(deserializer).map(Some)
        }
    }

    deserializer.deserialize_option(Present(PhantomData))
}

/// What kind of value it is, for a message.
pub(super) fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

/// A deserializer of one place in a value.
#[derive(Clone, Copy)]
struct Decoder<'a> {
    /// `None` stands for a key that is not there.
    value: Option<&'a Value>,
    /// Present when all faults are sought.
    known_faults: Option<&'a KnownFaults>,
    /// Whether a key that the type would ignore is a fault.
    is_exact: bool,
}

impl<'a> Decoder<'a> {
    fn new(value: &'a Value) -> Self {
        Self {
            value: Some(value),
            known_faults: None,
            is_exact: false,
        }
    }

    fn mismatch(self, expected: &str) -> DecodeFault {
        match self.value {
            Some(value) => DecodeFault::custom(format_args!("must be {expected}, not {}", describe(value))),
            None => DecodeFault::custom("is missing"),
        }
    }

    /// The members of what must be an object.
    #[inline(never)]
    fn fields(self, keys: &'static [&'static str]) -> Result<Members<'a>, DecodeFault> {
        let Some(Value::Object(object)) = self.value else {
            return Err(self.mismatch("an object"));
        };
        // A map has no list of keys, and takes any.
        if self.is_exact
            && !keys.is_empty()
            && let Some(unknown) = object.keys().find(|key| !keys.contains(&key.as_str()))
        {
            return Err(DecodeFault::unknown_field(unknown, keys).at(MemberName::Key(unknown)));
        }
        Ok(self.members(keys))
    }

    #[inline(never)]
    fn word(self, words: &[&str]) -> Result<&'a str, DecodeFault> {
        self.value
            .and_then(Value::as_str)
            .ok_or_else(|| self.mismatch(&one_of(words)))
    }

    /// The members of a list or object, then those of `keys` that it lacks.
    fn members(self, keys: &'static [&'static str]) -> Members<'a> {
        let mut members = Vec::new();
        match self.value {
            Some(Value::Array(items)) => {
                let items = items.iter().enumerate();
                members.extend(items.map(|(index, item)| (MemberName::Index(index), Some(item))));
            }
            Some(Value::Object(object)) => {
                members.extend(object.iter().map(|(key, item)| (MemberName::Key(key), Some(item))));
                // Serde stops at the first key that is missing. To name them all, each is handed to it as a member.
                if self.known_faults.is_some() {
                    let absent = keys.iter().filter(|key| !object.contains_key(**key));
                    members.extend(absent.map(|key| (MemberName::Key(key), None)));
                }
            }
            _ => {}
        }
        Members {
            rest: members.into_iter(),
            known_faults: self.known_faults,
            name: MemberName::Index(0),
            decoder: self,
        }
    }
}

impl<'a> Deserializer<'a> for Decoder<'a> {
    type Error = DecodeFault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        match self.value {
            None => Err(self.mismatch("there")),
            Some(Value::Null) => visitor.visit_unit(),
            Some(Value::Bool(value)) => visitor.visit_bool(*value),
            Some(Value::Number(number)) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Some(Value::String(text)) => visitor.visit_borrowed_str(text),
            Some(Value::Array(_)) => visitor.visit_seq(self.members(&[])),
            Some(Value::Object(_)) => visitor.visit_map(self.members(&[])),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        match self.value {
            None => visitor.visit_none(),
            // An `Option` takes this for `None` as well; `present` does not.
            Some(Value::Null) => visitor.visit_unit(),
            Some(_) => visitor.visit_some(self),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        match self.value {
            Some(Value::Bool(value)) => visitor.visit_bool(*value),
            _ => Err(self.mismatch("true or false")),
        }
    }

    fn deserialize_i64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        let Some(Value::Number(number)) = self.value else {
            return Err(self.mismatch("an integer"));
        };
        match number.as_i64() {
            Some(integer) => visitor.visit_i64(integer),
            None => Err(DecodeFault::custom(format_args!(
                "must be a safe integer, not {number}"
            ))),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        match self.value {
            Some(Value::String(text)) => visitor.visit_borrowed_str(text),
            _ => Err(self.mismatch("a string")),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        match self.value {
            Some(Value::Array(_)) => visitor.visit_seq(self.members(&[])),
            _ => Err(self.mismatch("a list")),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeFault> {
        visitor.visit_map(self.fields(keys)?)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeFault> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.word(words)?))
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, DecodeFault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, DecodeFault> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

/// The members of a list or an object, as serde goes through them.
struct Members<'a> {
    rest: std::vec::IntoIter<(MemberName<'a>, Option<&'a Value>)>,
    /// The known faults of the list or object itself.
    known_faults: Option<&'a KnownFaults>,
    /// The name of the current member.
    name: MemberName<'a>,
    /// The decoder of the current member.
    decoder: Decoder<'a>,
}

impl<'a> Members<'a> {
    /// Moves to the next member that no earlier pass found at fault, and returns its name.
    fn advance(&mut self) -> Option<MemberName<'a>> {
        for (name, value) in self.rest.by_ref() {
            if let Some(known) = self.known_faults {
                let Some(inside) = known.enter(name) else {
                    continue;
                };
                self.decoder.known_faults = Some(inside);
            }
            self.decoder.value = value;
            self.name = name;
            return Some(name);
        }
        None
    }
}

impl<'a> de::SeqAccess<'a> for Members<'a> {
    type Error = DecodeFault;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, DecodeFault> {
        let Some(name) = self.advance() else {
            return Ok(None);
        };
        seed.deserialize(self.decoder).map(Some).map_err(|fault| fault.at(name))
    }
}

impl<'a> de::MapAccess<'a> for Members<'a> {
    type Error = DecodeFault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, DecodeFault> {
        let Some(MemberName::Key(key)) = self.advance() else {
            return Ok(None);
        };
        let decoded = seed.deserialize(BorrowedStrDeserializer::<DecodeFault>::new(key));
        decoded.map(Some).map_err(|fault| fault.at(self.name))
    }

    fn next_value_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<T::Value, DecodeFault> {
        seed.deserialize(self.decoder).map_err(|fault| fault.at(self.name))
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;
    use crate::base::field::{NonEmpty, Text};

    #[derive(Debug, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Size {
        Small,
        Large,
    }

    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "only decoding is tested")]
    struct Item {
        name: Text,
        size: Size,
        #[serde(default, deserialize_with = "present")]
        note: Option<String>,
    }

    fn faults(value: Value) -> Vec<String> {
        decode_all::<NonEmpty<Item>>(&value)
            .unwrap_err()
            .into_iter()
            .map(|fault| fault.to_string())
            .collect()
    }

    #[test]
    fn every_fault_is_named_once() {
        assert_eq!(
            faults(
                json!([{}, {"name": "", "size": "huge", "colour": 1}, {"name": "a", "size": "small", "note": null}])
            ),
            [
                "[0].name is missing",
                "[0].size is missing",
                "[1].name must not be empty",
                "[1].size must be `small` or `large`, not `huge`",
                "[1].colour is not a known key (the keys are name, size, note)",
                "[2].note must be given a value or left out, not null",
            ]
        );
    }

    #[test]
    fn one_shape_does_not_stand_in_for_another() {
        assert_eq!(faults(json!([["a", "small"]])), ["[0] must be an object, not a list"]);
        assert_eq!(
            faults(json!([{"name": "a", "size": {"small": null}}])),
            ["[0].size must be `small` or `large`, not an object"]
        );
    }

    #[test]
    fn the_first_fault_names_a_missing_key() {
        assert_eq!(
            decode::<Item>(&json!({"name": "a"})).unwrap_err().to_string(),
            "it lacks the key `size`"
        );
    }
}
