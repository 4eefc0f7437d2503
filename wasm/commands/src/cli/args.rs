//! The flags of one call.

use std::str::FromStr;

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::AtLeast;
use agentkit_core::base::json::{self, Value};
use agentkit_core::{invalid, require};
use clap::error::ErrorKind;
use serde::de::DeserializeOwned;

use super::{Command, Flag};

/// Asking for a flag that the command does not have is like asking for one that was not given.
pub struct Args {
    /// The words that led to the command, from the program's name on.
    pub title: String,
    given: Vec<(&'static str, String)>,
}

impl Args {
    /// `None` if the words ask for help.
    pub fn parse(title: &str, command: &Command, words: &[String]) -> Result<Option<Self>, Invalid> {
        if matches!(words, [word] if word == "help") && !command.flags.iter().any(|flag| flag.positional) {
            return Ok(None);
        }
        for flag in command
            .flags
            .iter()
            .filter(|flag| flag.value.is_some() && !flag.positional)
        {
            let lacks_value = |pair: &[String]| matches!(pair, [word, next] if word.strip_prefix("--") == Some(flag.name) && next.starts_with("--"));
            require!(
                !words.windows(2).any(lacks_value),
                "{flag} needs a value; write {flag}=--… for one that starts so"
            );
        }
        let matches = match command.parser().try_get_matches_from(words) {
            Ok(matches) => matches,
            Err(error) if error.kind() == ErrorKind::DisplayHelp => return Ok(None),
            Err(error) => return Err(invalid!("{}; see `{title} --help`", one_line(&error))),
        };
        let mut given = Vec::new();
        for flag in command.flags {
            if flag.value.is_some() {
                for value in matches.get_many::<String>(flag.name).into_iter().flatten() {
                    require!(!value.is_empty(), "{flag} must not be empty");
                    given.push((flag.name, value.clone()));
                }
            } else if matches.get_flag(flag.name) {
                given.push((flag.name, String::new()));
            }
        }
        Ok(Some(Self {
            title: title.to_owned(),
            given,
        }))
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

/// clap's complaint and tips, without its usage text.
fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let is_usage = |paragraph: &&str| paragraph.starts_with("Usage:") || paragraph.starts_with("For more");
    let paragraphs = text
        .trim_start_matches("error: ")
        .split("\n\n")
        .filter(|paragraph| !is_usage(paragraph));
    paragraphs
        .map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}
