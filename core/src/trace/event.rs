//! The parts of an event, borrowed from its line.
//!
//! Vendors change the type of a key from one kind of event to the next, and a model can garble a tool's input. So no
//! type here refuses a value: one of another type reads as absent.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use memchr::memmem;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, de};
use serde_json::value::RawValue;

/// The JSON object that is all of `text`.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    match serde_json::from_str(text) {
        Ok(Part::Object(object)) => Some(object),
        _ => None,
    }
}

/// Any value, left undecoded until it is asked for.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    /// Its JSON text, unless it is absent or null.
    pub fn json(self) -> Option<&'a str> {
        self.0.map(RawValue::get)
    }

    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    pub fn is_true(self) -> bool {
        self.json() == Some("true")
    }

    pub fn number<N: std::str::FromStr>(self) -> Option<N> {
        self.json()?.parse().ok()
    }

    /// A count of tokens, which is 0 if absent.
    pub fn count(self) -> u64 {
        self.number().unwrap_or_default()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let json = self.json()?;
        let inner = json.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') { serde_json::from_str(json).ok().map(Cow::Owned) } else { Some(inner.into()) }
    }

    /// Its text, which is empty if it is no string.
    pub fn word(self) -> Cow<'a, str> {
        self.text().unwrap_or_default()
    }

    pub fn string(self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    /// The object that it is, or an empty one.
    pub fn object<T: Deserialize<'a> + Default>(self) -> T {
        self.json().and_then(parse).unwrap_or_default()
    }

    pub fn part<T: Deserialize<'a>>(self) -> Part<'a, T> {
        self.json().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }
}

/// A value that is decoded in the same pass as its event, where `T` is the kind of object expected.
#[derive(Default)]
pub enum Part<'a, T> {
    Object(T),
    /// The objects in a list.
    List(Vec<T>),
    Text(Cow<'a, str>),
    #[default]
    Absent,
}

impl<T> Part<'_, T> {
    pub fn object(self) -> T
    where
        T: Default,
    {
        if let Self::Object(object) = self { object } else { T::default() }
    }

    pub fn list(self) -> Vec<T> {
        if let Self::List(items) = self { items } else { Vec::new() }
    }
}

/// A string, or a list of parts that each have a `text`.
pub type Content<'a> = Part<'a, TextPart<'a>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextPart<'a> {
    #[serde(borrow)]
    text: Part<'a, IgnoredAny>,
}

impl<'a> Content<'a> {
    pub fn texts(self) -> Vec<Cow<'a, str>> {
        let text = |part: TextPart<'a>| if let Part::Text(text) = part.text { Some(text) } else { None };
        match self {
            Self::Text(text) => vec![text],
            Self::Object(part) => text(part).into_iter().collect(),
            Self::List(parts) => parts.into_iter().filter_map(text).collect(),
            Self::Absent => Vec::new(),
        }
    }

    pub fn joined(self) -> Cow<'a, str> {
        joined(self.texts().into_iter())
    }
}

/// The texts, with a line feed between them.
pub fn joined<'a>(texts: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    texts.reduce(|all, text| (all.into_owned() + "\n" + &text).into()).unwrap_or_default()
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Part<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PartVisitor(PhantomData))
    }
}

struct PartVisitor<'a, T>(PhantomData<Part<'a, T>>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for PartVisitor<'a, T> {
    type Value = Part<'a, T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(access)).map(Part::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut objects = Vec::new();
        while let Some(item) = access.next_element::<Self::Value>()? {
            if let Part::Object(object) = item {
                objects.push(object);
            }
        }
        Ok(Part::List(objects))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Part::Text(text.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Part::Text(text.to_owned().into()))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(Part::Absent)
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<Self::Value, E> {
        Ok(Part::Absent)
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<Self::Value, E> {
        Ok(Part::Absent)
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<Self::Value, E> {
        Ok(Part::Absent)
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<Self::Value, E> {
        Ok(Part::Absent)
    }
}

/// JSON text in which each escape of half a surrogate pair has become that of U+FFFD.
///
/// Agents written in JavaScript cut strings in mid-pair, and serde_json refuses what is left.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let is_escaped = |at: usize| json.bytes().take(at).rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let mut mended = Cow::Borrowed(json);
    let mut paired_up_to = 0;
    for at in memmem::find_iter(json.as_bytes(), b"\\u") {
        let Some(unit @ 0xD800..=0xDFFF) = unit_at(at) else { continue };
        if at < paired_up_to || is_escaped(at) {
            continue;
        }
        if unit < 0xDC00 && matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) {
            paired_up_to = at + 12;
        } else {
            mended.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = without_lone_surrogates(r#""\ud83d \ud83d\ude00 \uDE00 \\ud83d \ud83d\ud83d\ude00""#);
        let text: String = serde_json::from_str(&mended).unwrap();
        assert_eq!(text, "\u{fffd} 😀 \u{fffd} \\ud83d \u{fffd}😀");
    }

    #[test]
    fn content_is_a_string_or_its_parts() {
        let text = |json| serde_json::from_str::<Content>(json).unwrap().joined().into_owned();
        assert_eq!(text(r#""a\nb""#), "a\nb");
        assert_eq!(text(r#"[{"text":"a"},7,{"type":"image"},{"text":"b"}]"#), "a\nb");
        assert_eq!(text("null"), "");
    }
}
