//! What is wrong with a decoded value, and where.

use std::fmt;

use serde::de;

use crate::base::error::Invalid;
use crate::base::terminal::suggestion;

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Key(&'a str),
    Index(usize),
}

impl Name<'_> {
    fn to_step(self) -> Step {
        match self {
            Self::Key(key) => Step::Key(key.to_owned()),
            Self::Index(index) => Step::Index(index),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Key(String),
    Index(usize),
}

/// The places of the faults that earlier passes found.
#[derive(Default)]
pub(super) struct KnownFaults {
    stepped_around: bool,
    inside: Vec<(Step, KnownFaults)>,
}

impl KnownFaults {
    const NOTHING: &Self = &Self {
        stepped_around: false,
        inside: Vec::new(),
    };

    /// Has later passes leave out the place of `fault`. It is news unless it only follows from leaving out something
    /// inside that place.
    pub(super) fn note(&mut self, fault: &DecodeFault) -> bool {
        self.step_around(&fault.0.path)
    }

    /// What was found in one member, or `None` if that is to be left out.
    pub(super) fn enter(&self, name: Name<'_>) -> Option<&Self> {
        let known = self.inside.iter().find(|(step, _)| *step == name.to_step());
        Some(known.map_or(Self::NOTHING, |(_, inner)| inner)).filter(|inner| !inner.stepped_around)
    }

    fn step_around(&mut self, path: &[Step]) -> bool {
        let Some((step, rest)) = path.split_last() else {
            self.stepped_around = true;
            return self.inside.is_empty();
        };
        if let Some((_, inner)) = self.inside.iter_mut().find(|(known, _)| known == step) {
            return inner.step_around(rest);
        }
        self.inside.push((step.clone(), Self::default()));
        self.step_around(path)
    }
}

/// It is boxed because every field of every document passes one on, and a pointer takes the least code.
#[derive(Debug)]
pub(super) struct DecodeFault(Box<Located>);

#[derive(Debug)]
struct Located {
    /// From the inside out.
    path: Vec<Step>,
    complaint: String,
}

impl DecodeFault {
    #[cold]
    #[inline(never)]
    fn new(complaint: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Located {
            path: Vec::new(),
            complaint: complaint.to_string(),
        }))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn at(mut self, name: Name<'_>) -> Self {
        self.0.path.push(name.to_step());
        self
    }

    pub(super) fn is_of_the_whole(&self) -> bool {
        self.0.path.is_empty()
    }

    pub(super) fn to_invalid(&self) -> Invalid {
        Invalid::new(self.to_string())
    }
}

impl fmt::Display for DecodeFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_of_the_whole() {
            formatter.write_str("it")?;
        }
        for (depth, step) in self.0.path.iter().rev().enumerate() {
            match step {
                Step::Key(key) if depth == 0 => formatter.write_str(key)?,
                Step::Key(key) => write!(formatter, ".{key}")?,
                Step::Index(index) => write!(formatter, "[{index}]")?,
            }
        }
        write!(formatter, " {}", self.0.complaint)
    }
}

impl std::error::Error for DecodeFault {}

impl de::Error for DecodeFault {
    fn custom<T: fmt::Display>(complaint: T) -> Self {
        Self::new(format_args!("{complaint}"))
    }

    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        match found {
            de::Unexpected::Unit => Self::custom(format_args!("must be {expected}, not null")),
            de::Unexpected::Seq => Self::custom(format_args!("must be {expected}, not a list")),
            de::Unexpected::Map => Self::custom(format_args!("must be {expected}, not an object")),
            _ => Self::custom(format_args!("must be {expected}, not the {found}")),
        }
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(found: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(format_args!("must be {}, not `{found}`", one_of(expected)))
    }

    fn unknown_field(key: &str, expected: &'static [&'static str]) -> Self {
        let guess = suggestion(key, expected.iter().copied());
        Self::custom(format_args!(
            "is not a known key{guess} (the keys are {})",
            expected.join(", ")
        ))
    }

    #[inline(never)]
    fn duplicate_field(key: &'static str) -> Self {
        Self::custom(format_args!("has the key `{key}` under two names"))
    }

    #[inline(never)]
    fn missing_field(key: &'static str) -> Self {
        Self::custom(format_args!("lacks the key `{key}`"))
    }
}

pub(super) fn one_of(words: &[&str]) -> String {
    format!("`{}`", words.join("` or `"))
}
