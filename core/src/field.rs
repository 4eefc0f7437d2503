//! The small types that documents are made of. Each can hold only what its rule allows.

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::str::FromStr;

use serde::de::{Error as _, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::invalid::Invalid;
use crate::require;

/// The largest integer that every JSON reader keeps exact.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Gives a type that has `Display` and `FromStr` its form as a JSON string, with the schema's constraints.
#[macro_export]
macro_rules! json_string {
    ($name:ident, { $($constraints:tt)* }) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::field::Parsing(std::marker::PhantomData))
            }
        }

        $crate::json_schema!([] $name, |_| { "type": "string", $($constraints)* });
    };
}

/// Parses a string where it lies, with no copy of it.
pub struct Parsing<T>(pub PhantomData<T>);

impl<T: FromStr<Err = Invalid>> Visitor<'_> for Parsing<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

/// Defines a string type whose every value has passed `$rule`, a function from `&str` to `Result<(), Invalid>`.
#[macro_export]
macro_rules! checked_string {
    ($(#[$doc:meta])* $name:ident, $rule:expr, { $($constraints:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "schema", derive(ts_rs::TS))]
        pub struct $name(String);

        impl std::str::FromStr for $name {
            type Err = $crate::invalid::Invalid;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $rule(text).map(|()| Self(text.to_owned()))
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(&self.0)
            }
        }

        $crate::json_string!($name, { $($constraints)* });
    };
}

/// Defines plain enums whose variants are words in JSON: in `snake_case`, unless another case is named first.
#[macro_export]
macro_rules! words {
    (in $case:literal: $($(#[$doc:meta])* $visibility:vis enum $name:ident { $($variants:tt)* })+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
        #[serde(rename_all = $case)]
        $(#[$doc])*
        $visibility enum $name { $($variants)* }
    )+};
    ($($enums:tt)+) => { $crate::words! { in "snake_case": $($enums)+ } };
}

/// States the JSON Schema of a type whose serde form is written by hand.
#[macro_export]
macro_rules! json_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:tt) => {
        #[cfg(feature = "schema")]
        impl<$($generics)*> schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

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

pub fn is_blank(text: &str) -> bool {
    text.chars().all(|character| character.is_whitespace() || character == '\u{feff}')
}

/// A list with at least one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct NonEmpty<T>(Vec<T>);

impl<T> NonEmpty<T> {
    pub fn new(items: Vec<T>) -> Option<Self> {
        (!items.is_empty()).then_some(Self(items))
    }

    pub fn one(item: T) -> Self {
        Self(vec![item])
    }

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

/// A safe integer that is at least `MIN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct AtLeast<const MIN: u64>(u64);

impl<const MIN: u64> AtLeast<MIN> {
    pub fn new(number: u64) -> Option<Self> {
        (MIN..=MAX_SAFE_INTEGER).contains(&number).then_some(Self(number))
    }

    /// A constant, which is checked as the program is compiled.
    pub const fn of<const N: u64>() -> Self {
        const { assert!(MIN <= N && N <= MAX_SAFE_INTEGER) };
        Self(N)
    }

    pub fn get(self) -> u64 {
        self.0
    }
}

impl<'de, const MIN: u64> Deserialize<'de> for AtLeast<MIN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = i64::deserialize(deserializer)?;
        (number.try_into().ok().and_then(Self::new))
            .ok_or_else(|| D::Error::custom(format_args!("must be a safe integer of at least {MIN}, not {number}")))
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

/// The word that stands for a variant of a plain enum in JSON.
pub fn word(variant: &impl Serialize) -> String {
    crate::json::to_value(variant).as_str().unwrap_or_default().to_owned()
}

/// The names that occur again, at each repeat.
pub fn repeats<'a>(names: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = BTreeSet::new();
    names.into_iter().filter(move |name| !seen.insert(*name))
}
