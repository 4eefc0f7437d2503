//! From the words of a command line to a reply.

mod args;
pub mod commands;
pub mod error_format;
mod grammar;
mod help;
pub mod paint;
#[cfg(test)]
mod reference;
mod reply;

use agentkit_core::invalid;
pub use args::Args;
pub use grammar::{Command, Flag, Group, Member};
pub use reply::Reply;

use crate::failure::Result;
use crate::installation::VERSION;
use crate::platform::system::System;
use error_format::ErrorFormat;

pub async fn dispatch(root: &'static Group, system: &System<'_>, words: &[String]) -> Reply {
    let mut route = Route {
        title: root.name.to_owned(),
        error_format: root.error_format,
    };
    route
        .follow(root, system, words)
        .await
        .unwrap_or_else(|failure| (route.error_format)(&failure, words))
}

/// How far the words have led.
struct Route {
    /// The words so far, from the program's name on.
    title: String,
    error_format: ErrorFormat,
}

impl Route {
    async fn follow(&mut self, mut group: &'static Group, system: &System<'_>, words: &[String]) -> Result<Reply> {
        if matches!(words, [word] if word == "--version" || word == "-v") {
            return Ok(Reply::text(format!("{VERSION}\n")));
        }
        let (mut words, mut wants_help) = (words.iter(), false);
        loop {
            let member = match words.next().map(String::as_str) {
                Some("help" | "--help" | "-h") => {
                    wants_help = true;
                    continue;
                }
                None if wants_help || group.helps_when_bare => {
                    return Ok(Reply::text(help::of_group(&self.title, group)));
                }
                None => return Err(invalid!("`{}` needs a command: {}", self.title, help::choices(group)).into()),
                Some(word) => match group.member(word) {
                    Some(member) => member,
                    None => return self.unknown(group, word),
                },
            };
            self.title.extend([" ", member.name()]);
            match member {
                Member::Group(inner) => (group, self.error_format) = (inner, inner.error_format),
                Member::Command(command) => {
                    self.error_format = command.error_format.unwrap_or(self.error_format);
                    let args = if wants_help {
                        None
                    } else {
                        Args::parse(&self.title, command, words.as_slice())?
                    };
                    return match args {
                        Some(args) => (command.run)(system, &args).await,
                        None => Ok(Reply::text(help::of_command(&self.title, command))),
                    };
                }
            }
        }
    }

    /// Someone who gets the very first word wrong is shown the help as well.
    fn unknown(&self, group: &Group, word: &str) -> Result<Reply> {
        let failure = help::unknown(&self.title, group, word).into();
        if self.title != group.name {
            return Err(failure);
        }
        let line = error_format::for_people(&failure, &[]);
        Ok(Reply {
            stderr: format!("{}\n{}", line.stderr, help::of_group(&self.title, group)),
            ..line
        })
    }
}
