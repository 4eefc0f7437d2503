//! What is wrong with a decoded value, and where.

use std::fmt;

use serde::de;

use crate::base::error::Invalid;
use crate::base::terminal::suggestion;

/// A fault, and the way to it from the top of the value.
///
/// It is boxed because every field of every document passes one on, and a pointer takes the least code.
#[derive(Debug)]
pub(super) struct DecodeFault(Box<LocatedComplaint>);

#[derive(Debug)]
struct LocatedComplaint {
    /// From the inside out.
    path: Vec<Step>,
    complaint: String,
}

/// What a member of an object or of a list is found by.
#[derive(Clone, Copy)]
pub(super) enum MemberName<'a> {
    Key(&'a str),
    Index(usize),
}

/// A [`MemberName`] that owns its text.
#[derive(Clone, Debug, PartialEq)]
enum Step {
    Key(String),
    Index(usize),
}

impl MemberName<'_> {
    fn to_step(self) -> Step {
        match self {
            Self::Key(key) => Step::Key(key.to_owned()),
            Self::Index(index) => Step::Index(index),
        }
    }
}

/// The places of the faults that earlier passes found, as a tree. Later passes skip those places.
#[derive(Default)]
pub(super) struct KnownFaults {
    is_skipped: bool,
    inside: Vec<(Step, KnownFaults)>,
}

impl KnownFaults {
    const NONE: &Self = &Self {
        is_skipped: false,
        inside: Vec::new(),
    };

    /// Has later passes skip the place of `fault`, and returns whether the fault is worth reporting. It is not if it
    /// only follows from skipping something inside that place.
    pub(super) fn add(&mut self, fault: &DecodeFault) -> bool {
        self.skip(&fault.0.path)
    }

    /// The faults inside one member, or `None` if that member is to be skipped.
    pub(super) fn enter(&self, name: MemberName<'_>) -> Option<&Self> {
        match self.inside.iter().find(|(step, _)| *step == name.to_step()) {
            Some((_, inner)) if inner.is_skipped => None,
            Some((_, inner)) => Some(inner),
            None => Some(Self::NONE),
        }
    }

    fn skip(&mut self, path: &[Step]) -> bool {
        let Some((outermost, rest)) = path.split_last() else {
            self.is_skipped = true;
            return self.inside.is_empty();
        };
        if let Some((_, inner)) = self.inside.iter_mut().find(|(step, _)| step == outermost) {
            return inner.skip(rest);
        }
        self.inside.push((outermost.clone(), Self::default()));
        self.skip(path)
    }
}

impl DecodeFault {
    #[cold]
    #[inline(never)]
    fn new(complaint: fmt::Arguments<'_>) -> Self {
        Self(Box::new(LocatedComplaint {
            path: Vec::new(),
            complaint: complaint.to_string(),
        }))
    }

    /// Says that the fault is inside this member.
    #[cold]
    #[inline(never)]
    pub(super) fn at(mut self, name: MemberName<'_>) -> Self {
        self.0.path.push(name.to_step());
        self
    }

    /// Whether the fault is in the value itself, and in none of its members.
    pub(super) fn is_of_the_whole(&self) -> bool {
        self.0.path.is_empty()
    }

    /// The complaint alone, such as `must be a string`.
    pub(super) fn without_subject(&self) -> Invalid {
        Invalid::new(&self.0.complaint)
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

/// The words in backticks, joined by `or`.
pub(super) fn one_of(words: &[&str]) -> String {
    format!("`{}`", words.join("` or `"))
}
