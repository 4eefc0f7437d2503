//! The parts of an event, borrowed from its line.
//!
//! Agents change the type of a key from one kind of event to the next, and a model can garble a tool's input. So no
//! type here refuses a value: one of another type reads as absent, and a reader that needs it asks whether it is
//! unusable. Of a repeated key the last value counts. Two spellings of a key are two fields, joined with [`Field::or`]:
//! a serde alias would refuse a record that has both.

mod cursor;
mod strings;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

pub use cursor::leading;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, de};
pub use strings::without_lone_surrogates;

/// The JSON value that is all of `text`.
pub fn read<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    let (value, rest) = leading(text)?;
    rest.is_empty().then_some(value)
}

/// The JSON object that is all of `text`.
pub fn parse<'a, T: Deserialize<'a> + Default>(text: &'a str) -> Option<T> {
    match read(text)? {
        EventPart::Object(object) => Some(object),
        EventPart::List(_) | EventPart::Other(_) => None,
    }
}

/// A JSON value of any type, left undecoded until it is asked for. Only this module's reader can make one.
#[derive(Clone, Copy, Default)]
pub struct Field<'a>(Option<&'a str>);

impl<'a> Field<'a> {
    fn new(json: &'a str) -> Self {
        let is_null = json.starts_with('n');
        if is_null { Self(None) } else { Self(Some(json)) }
    }

    /// Its JSON text, unless it is absent or null.
    pub fn json(self) -> Option<&'a str> {
        self.0
    }

    /// Whether it is there, and is not null.
    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    /// This field if it is present, or else `other`.
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// Whether it is `true`.
    pub fn is_true(self) -> bool {
        self.json() == Some("true")
    }

    /// Whether it is there, and is neither true nor false.
    pub fn is_unusable_flag(self) -> bool {
        !matches!(self.json(), None | Some("true" | "false"))
    }

    /// Whether it is there, and is no string.
    pub fn is_unusable_text(self) -> bool {
        self.json().is_some_and(|json| !json.starts_with('"'))
    }

    /// Its value, if it is a number of that type.
    pub fn number<N: std::str::FromStr>(self) -> Option<N> {
        self.json()?.parse().ok()
    }

    /// Its value as a count of tokens, which is 0 if it is none.
    pub fn count(self) -> u64 {
        self.number().unwrap_or_default()
    }

    /// Its text, if it is a string.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let between_quotes = self.json()?.strip_prefix('"')?.strip_suffix('"')?;
        Some(strings::unescape(between_quotes))
    }

    /// Its text, which is empty if it is no string.
    pub fn text_or_empty(self) -> Cow<'a, str> {
        self.text().unwrap_or_default()
    }

    /// A copy of its text, if it is a string.
    pub fn string(self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    /// The object that it is, or an empty one.
    pub fn object<T: Deserialize<'a> + Default>(self) -> T {
        self.json().and_then(parse).unwrap_or_default()
    }

    /// Its value as an object, a list of objects, or something else.
    pub fn part<T: Deserialize<'a> + Default>(self) -> EventPart<'a, T> {
        self.read().unwrap_or_default()
    }

    /// Its value, if it is of that type.
    pub fn read<T: Deserialize<'a>>(self) -> Option<T> {
        read(self.json()?)
    }
}

/// The most items that are kept of a list. Each takes some hundred bytes, however short it is written.
const MAX_ITEMS: usize = 2000;

/// A value that is decoded in the same pass as its event, where `T` is the kind of object expected.
pub enum EventPart<'a, T> {
    Object(T),
    /// The items of a list. One that is no object reads as an empty one, and so does all that is past [`MAX_ITEMS`].
    List(Vec<T>),
    /// A value that is neither, or none.
    Other(Field<'a>),
}

impl<T> Default for EventPart<'_, T> {
    fn default() -> Self {
        Self::Other(Field::default())
    }
}

impl<T> EventPart<'_, T> {
    /// Whether it is there, and is no object.
    pub fn is_unusable_object(&self) -> bool {
        match self {
            Self::Object(_) => false,
            Self::List(_) => true,
            Self::Other(field) => field.is_present(),
        }
    }

    /// Whether it is there, and is no list.
    pub fn is_unusable_list(&self) -> bool {
        match self {
            Self::Object(_) => true,
            Self::List(_) => false,
            Self::Other(field) => field.is_present(),
        }
    }

    /// The object that it is, or an empty one.
    pub fn object(self) -> T
    where
        T: Default,
    {
        match self {
            Self::Object(object) => object,
            Self::List(_) | Self::Other(_) => T::default(),
        }
    }

    /// The items of the list that it is, or none.
    pub fn list(self) -> Vec<T> {
        match self {
            Self::List(items) => items,
            Self::Object(_) | Self::Other(_) => Vec::new(),
        }
    }
}

/// A string, or a list of parts that each have a `text`.
pub type Content<'a> = EventPart<'a, TextPart<'a>>;

/// One part of a [`Content`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TextPart<'a> {
    #[serde(borrow)]
    r#type: Field<'a>,
    text: Field<'a>,
    function_response: Field<'a>,
    inline_data: Field<'a>,
    file_data: Field<'a>,
}

impl TextPart<'_> {
    /// Whether its text cannot be read, or it has none and does not say what else it is, by a `type` or by a key.
    fn is_unusable(&self) -> bool {
        let other_kind = self
            .r#type
            .or(self.function_response)
            .or(self.inline_data)
            .or(self.file_data);
        self.text.is_unusable_text() || !self.text.or(other_kind).is_present()
    }
}

impl<'a> Content<'a> {
    /// Whether it is there, and may hold text in a form that [`Self::texts`] does not find.
    pub fn is_unusable(&self) -> bool {
        match self {
            Self::Other(text) => text.is_unusable_text(),
            Self::Object(part) => part.is_unusable(),
            Self::List(parts) => parts.iter().any(TextPart::is_unusable),
        }
    }

    /// The text of each part that has one.
    pub fn texts(self) -> Vec<Cow<'a, str>> {
        match self {
            Self::Other(text) | Self::Object(TextPart { text, .. }) => text.text().into_iter().collect(),
            Self::List(parts) => parts.into_iter().filter_map(|part| part.text.text()).collect(),
        }
    }

    /// The first character of its text that is not white space, if that shows without decoding.
    pub fn first_character(&self) -> Option<char> {
        let first = match self {
            Self::Other(text) | Self::Object(TextPart { text, .. }) => text,
            Self::List(parts) => &parts.first()?.text,
        };
        let undecoded = first.json()?.strip_prefix('"')?;
        match undecoded.trim_start().chars().next()? {
            '\\' | '"' => None,
            character => Some(character),
        }
    }

    /// Its texts, with a line feed between them.
    pub fn joined(self) -> Cow<'a, str> {
        join_lines(self.texts().into_iter())
    }
}

/// The texts, with a line feed between them.
pub fn join_lines<'a>(texts: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    texts
        .reduce(|all, text| (all.into_owned() + "\n" + &text).into())
        .unwrap_or_default()
}

impl<'de: 'a, 'a, T: Deserialize<'de> + Default> Deserialize<'de> for EventPart<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PartVisitor(PhantomData))
    }
}

struct PartVisitor<'a, T>(PhantomData<EventPart<'a, T>>);

impl<'de: 'a, 'a, T: Deserialize<'de> + Default> Visitor<'de> for PartVisitor<'a, T> {
    type Value = EventPart<'a, T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(access)).map(EventPart::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let mut objects = Vec::new();
        while let Some(item) = access.next_element::<Self::Value>()? {
            if objects.len() < MAX_ITEMS {
                objects.push(item.object());
            } else if objects.len() == MAX_ITEMS {
                objects.push(T::default());
            }
        }
        Ok(EventPart::List(objects))
    }

    fn visit_borrowed_str<E: de::Error>(self, json: &'de str) -> Result<Self::Value, E> {
        Ok(EventPart::Other(Field::new(json)))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Field<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct("Field", FieldVisitor)
    }
}

struct FieldVisitor;

impl<'de> Visitor<'de> for FieldVisitor {
    type Value = Field<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_borrowed_str<E: de::Error>(self, json: &'de str) -> Result<Self::Value, E> {
        Ok(Field::new(json))
    }
}
