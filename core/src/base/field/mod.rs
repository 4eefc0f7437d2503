//! The small types that documents are made of. Each can hold only what its rule allows.

mod macros;

use std::collections::BTreeSet;
use std::ops::Deref;

pub use macros::FromStrVisitor;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::error::Invalid;
use crate::base::json::{self, MAX_SAFE_INTEGER};
use crate::{checked_string, json_schema, require};

checked_string!(
    /// A string that is not empty.
    Text, not_empty, { "minLength": 1 }
);

fn not_empty(text: &str) -> Result<(), Invalid> {
    require!(!text.is_empty(), "must not be empty");
    Ok(())
}

checked_string!(
    /// A string with more than whitespace in it.
    NonBlank, not_blank, { "minLength": 1, "pattern": "\\S" }
);

fn not_blank(text: &str) -> Result<(), Invalid> {
    require!(!is_blank(text), "must not be blank");
    Ok(())
}

/// Whether `text` holds nothing but whitespace and byte-order marks.
pub fn is_blank(text: &str) -> bool {
    text.chars()
        .all(|character| character.is_whitespace() || character == '\u{feff}')
}

/// A list with at least one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct NonEmpty<T>(Vec<T>);

impl<T> NonEmpty<T> {
    /// The list, unless it is empty.
    pub fn new(items: Vec<T>) -> Option<Self> {
        (!items.is_empty()).then_some(Self(items))
    }

    /// A list of one item.
    pub fn one(item: T) -> Self {
        Self(vec![item])
    }

    /// The first item.
    #[expect(clippy::indexing_slicing, reason = "there is at least one item")]
    pub fn head(&self) -> &T {
        &self.0[0]
    }
}

impl<T> Deref for NonEmpty<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NonEmpty<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Vec::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("must have at least one item"))
    }
}

json_schema!([T: schemars::JsonSchema] NonEmpty<T>, |generator| {
    "type": "array", "minItems": 1, "items": generator.subschema_for::<T>()
});

/// An integer that is at least `MIN`, and small enough for every JSON reader to keep exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct AtLeast<const MIN: u64>(u64);

impl<const MIN: u64> AtLeast<MIN> {
    /// The number, if it is in range.
    pub fn new(number: u64) -> Option<Self> {
        (MIN..=MAX_SAFE_INTEGER).contains(&number).then_some(Self(number))
    }

    /// A constant, which is checked as the program is compiled.
    pub const fn constant<const N: u64>() -> Self {
        const { assert!(MIN <= N && N <= MAX_SAFE_INTEGER) };
        Self(N)
    }

    /// The number itself.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl<'de, const MIN: u64> Deserialize<'de> for AtLeast<MIN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = i64::deserialize(deserializer)?;
        let in_range = u64::try_from(number).ok().and_then(Self::new);
        in_range.ok_or_else(|| D::Error::custom(format_args!("must be a safe integer of at least {MIN}, not {number}")))
    }
}

json_schema!([const MIN: u64] AtLeast<MIN>, |_| { "type": "integer", "minimum": MIN });

/// The number `N` and no other: a format's version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS), ts(type = "number"))]
pub struct Version<const N: i64>;

impl<const N: i64> Serialize for Version<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(N)
    }
}

impl<'de, const N: i64> Deserialize<'de> for Version<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match i64::deserialize(deserializer)? {
            number if number == N => Ok(Self),
            number => Err(D::Error::custom(format_args!("must be {N}, not {number}"))),
        }
    }
}

json_schema!([const N: i64] Version<N>, |_| { "type": "integer", "const": N });

/// The word that stands for a variant of a plain enum in JSON. See [`words!`](crate::words).
pub fn word(variant: &impl Serialize) -> String {
    json::to_value(variant).as_str().unwrap_or_default().to_owned()
}

/// The names that occur again, at each repeat.
pub fn repeats<'a>(names: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = BTreeSet::new();
    names.into_iter().filter(move |name| !seen.insert(*name))
}
