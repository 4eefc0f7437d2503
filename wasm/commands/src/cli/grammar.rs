//! The command grammar, as static tables.
//!
//! Tables cost nothing at start-up. Only the chosen command's flags are ever turned into a clap parser.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction};

use super::error_format::ErrorFormat;
use super::{Args, Reply};
use crate::failure::Result;
use crate::platform::host::Pending;
use crate::platform::system::System;

pub struct Group {
    pub name: &'static str,
    pub about: &'static str,
    pub members: &'static [Member],
    /// With no further word, it prints its help. Otherwise that is a usage error.
    pub helps_when_bare: bool,
    pub error_format: ErrorFormat,
}

#[derive(Clone, Copy)]
pub enum Member {
    Group(&'static Group),
    Command(&'static Command),
}

pub struct Command {
    pub name: &'static str,
    pub about: &'static str,
    /// The words that follow the command's name in a typical call.
    pub example: &'static str,
    pub flags: &'static [Flag],
    pub run: for<'a> fn(&'a System<'a>, &'a Args) -> Pending<'a, Result<Reply>>,
    /// In place of its group's.
    pub error_format: Option<ErrorFormat>,
}

/// A [`Command`] whose work is `async fn(&System, &Args) -> Result<Reply>`.
#[macro_export]
macro_rules! command {
    ($name:literal => $run:path, about: $about:expr, example: $example:expr, flags: $flags:expr $(, error_format: $error_format:expr)? $(,)?) => {
        $crate::cli::Member::Command(&$crate::cli::Command {
            name: $name,
            about: $about,
            example: $example,
            flags: &$flags,
            run: |system, args| Box::pin($run(system, args)),
            error_format: $crate::command!(@error_format $($error_format)?),
        })
    };
    (@error_format) => { None };
    (@error_format $error_format:expr) => { Some($error_format) };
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

impl Group {
    pub fn member(&self, name: &str) -> Option<&'static Member> {
        self.members.iter().find(|member| member.name() == name)
    }

    /// Whether the first of `words` name a command, with nothing between them.
    pub fn leads_to_command(&self, words: &[String]) -> bool {
        let Some((first, rest)) = words.split_first() else {
            return false;
        };
        match self.member(first) {
            Some(Member::Group(inner)) => inner.leads_to_command(rest),
            member => member.is_some(),
        }
    }

    /// The last `N` members, as a table of their own. Where only that is used, the linker drops the others' code.
    #[expect(clippy::expect_used, reason = "it is evaluated by the compiler")]
    pub const fn last<const N: usize>(&self) -> [Member; N] {
        *self.members.last_chunk().expect("the group has fewer members")
    }
}

impl Member {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Group(group) => group.name,
            Self::Command(command) => command.name,
        }
    }

    pub fn about(&self) -> &'static str {
        match self {
            Self::Group(group) => group.about,
            Self::Command(command) => command.about,
        }
    }
}

impl Command {
    pub fn parser(&self) -> clap::Command {
        clap::Command::new(self.name)
            .no_binary_name(true)
            .args_override_self(true)
            .args(self.flags.iter().map(Flag::as_arg))
    }
}

impl Flag {
    /// Takes any further words, flags too.
    pub const IGNORED: Self = Self::positional("IGNORED", "Other words change nothing").repeated();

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

    fn as_arg(&self) -> Arg {
        let arg = Arg::new(self.name).help(self.help).required(self.required);
        let arg = if self.positional { arg } else { arg.long(self.name) };
        let arg = if self.choices.is_empty() {
            arg
        } else {
            arg.value_parser(PossibleValuesParser::new(self.choices))
        };
        let may_be_a_flag = !self.positional || self.name == Self::IGNORED.name;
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
