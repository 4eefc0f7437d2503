//! The flags of one call.

use std::str::FromStr;

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::AtLeast;
use agentkit_core::base::json::{self, Value};
use agentkit_core::{invalid, require};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction};
use serde::de::DeserializeOwned;

/// Asking for a flag that the command does not have is like asking for one that was not given.
pub struct Args {
    /// The words that led to the command, from the program's name on.
    pub title: String,
    given: Vec<(&'static str, String)>,
}

impl Args {
    pub fn from_matches(title: &str, flags: &[Flag], matches: &clap::ArgMatches) -> Self {
        let mut given = Vec::new();
        for flag in flags {
            if flag.value.is_some() {
                for value in matches.get_many::<String>(flag.name).into_iter().flatten() {
                    given.push((flag.name, value.clone()));
                }
            } else if matches.get_flag(flag.name) {
                given.push((flag.name, String::new()));
            }
        }
        Self {
            title: title.to_owned(),
            given,
        }
    }

    pub fn has(&self, flag: &Flag) -> bool {
        self.get(flag).is_some()
    }

    pub fn all(&self, flag: &Flag) -> impl Iterator<Item = &str> {
        self.given
            .iter()
            .filter(|(name, _)| *name == flag.name)
            .map(|(_, value)| value.as_str())
    }

    pub fn get(&self, flag: &Flag) -> Option<&str> {
        self.all(flag).next()
    }

    pub fn text(&self, flag: &Flag) -> Result<&str, Invalid> {
        self.get(flag).ok_or_else(|| invalid!("{flag} is required"))
    }

    /// The value as a checked type, such as an id or a digest.
    pub fn parsed<T: FromStr<Err = Invalid>>(&self, flag: &Flag) -> Result<Option<T>, Invalid> {
        self.has(flag).then(|| self.required(flag)).transpose()
    }

    /// Like [`Self::parsed`], for a flag that must be given.
    pub fn required<T: FromStr<Err = Invalid>>(&self, flag: &Flag) -> Result<T, Invalid> {
        self.text(flag)?.parse().map_err(|problem| invalid!("{flag} {problem}"))
    }

    /// The value as a variant of an enum, spelled as in JSON.
    pub fn choice<T: DeserializeOwned>(&self, flag: &Flag) -> Result<T, Invalid> {
        json::decode(&Value::from(self.text(flag)?)).map_err(|problem| problem.within(flag))
    }

    /// The value as decimal digits.
    pub fn number(&self, flag: &Flag) -> Result<Option<u64>, Invalid> {
        let Some(text) = self.get(flag) else { return Ok(None) };
        let number = text
            .parse()
            .ok()
            .filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()));
        require!(number.is_some(), "{flag} must be a whole number, not `{text}`");
        Ok(number)
    }

    /// The value as a number from 1.
    pub fn count(&self, flag: &Flag, default: u64) -> Result<AtLeast<1>, Invalid> {
        AtLeast::new(self.number(flag)?.unwrap_or(default)).ok_or_else(|| invalid!("{flag} must be from 1 to 2^53 - 1"))
    }
}

#[derive(Clone, Copy)]
pub struct Flag {
    pub name: &'static str,
    /// What its value is called in help. A switch has none.
    pub value: Option<&'static str>,
    pub help: &'static str,
    pub required: bool,
    pub repeats: bool,
    pub positional: bool,
    /// The only values that it takes, if they are few.
    pub choices: &'static [&'static str],
}

impl Flag {
    /// `--name`
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            value: None,
            help,
            required: false,
            repeats: false,
            positional: false,
            choices: &[],
        }
    }

    /// `--name VALUE`. If it is given twice, the last counts.
    pub const fn value(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self {
            value: Some(value),
            ..Self::switch(name, help)
        }
    }

    /// A bare word.
    pub const fn positional(name: &'static str, help: &'static str) -> Self {
        Self {
            positional: true,
            ..Self::value(name, name, help)
        }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Every value counts.
    pub const fn repeated(self) -> Self {
        Self { repeats: true, ..self }
    }

    pub const fn one_of(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }

    pub fn as_arg(&self) -> Arg {
        let arg = Arg::new(self.name).help(self.help).required(self.required);
        let arg = if self.positional { arg } else { arg.long(self.name) };
        let arg = if self.choices.is_empty() {
            arg
        } else {
            arg.value_parser(PossibleValuesParser::new(self.choices))
        };
        let may_be_a_flag = !self.positional;
        match self.value {
            None => arg.action(ArgAction::SetTrue),
            Some(value) => arg
                .value_name(value)
                .allow_hyphen_values(may_be_a_flag)
                .action(if self.repeats {
                    ArgAction::Append
                } else {
                    ArgAction::Set
                }),
        }
    }
}

impl std::fmt::Display for Flag {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}", if self.positional { "" } else { "--" }, self.name)
    }
}

/// The table row of a command whose work is `async fn(&System, &Args) -> Result<Reply>`.
#[macro_export]
macro_rules! command {
    ($name:literal => $run:path, about: $about:expr, example: $example:expr, flags: $flags:expr $(, error_format: $error_format:expr)? $(,)?) => {
        $crate::cli::Member::Command($crate::cli::CommandEntry {
            name: $name,
            example: $example,
            define: |parser| parser.about($about).args((&$flags as &[$crate::cli::Flag]).iter().map($crate::cli::Flag::as_arg)),
            run: |system, matches, title| Box::pin(async move {
                $run(system, &$crate::cli::Args::from_matches(title, &$flags, &matches)).await
            }),
            error_format: $crate::command!(@error_format $($error_format)?),
        })
    };
    (@error_format) => { None };
    (@error_format $error_format:expr) => { Some($error_format) };
}
