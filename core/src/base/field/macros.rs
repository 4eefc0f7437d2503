//! Macros that give a small type its JSON form and its schema.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::Visitor;

use crate::base::error::Invalid;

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
                deserializer.deserialize_str($crate::base::field::FromStrVisitor(std::marker::PhantomData))
            }
        }

        $crate::json_schema!([] $name, |_| { "type": "string", $($constraints)* });
    };
}

/// The visitor of [`json_string!`](crate::json_string). It parses a string where it lies, with no copy of it.
pub struct FromStrVisitor<T>(pub PhantomData<T>);

impl<T: FromStr<Err = Invalid>> Visitor<'_> for FromStrVisitor<T> {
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
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "schema", derive(ts_rs::TS))]
        $(#[$doc])*
        pub struct $name(String);

        impl std::str::FromStr for $name {
            type Err = $crate::base::error::Invalid;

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
