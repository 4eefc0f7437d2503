//! Follows the words of a command line through the groups to a command, and runs it.

use agentkit_core::invalid;

use super::error_format::{self, ErrorFormat};
use super::grammar::CommandEntry;
use super::parse::{Invocation, parse};
use super::{Group, Member, Reply, help};
use crate::failure::{Failure, Result};
use crate::installation::VERSION;
use crate::platform::system::System;

/// Runs the command line `words`. A failure becomes a reply in the form of the tool that the words led to.
pub async fn dispatch(root: &'static Group, system: &System<'_>, words: &[String]) -> Reply {
    if words == ["--version"] || words == ["-v"] {
        return Reply::text(format!("{VERSION}\n"));
    }
    let mut route = Route {
        title: root.name.to_owned(),
        error_format: root.error_format,
        wants_help: false,
    };
    match route.follow(root, system, words).await {
        Ok(reply) => reply,
        Err(failure) => (route.error_format)(&failure, words),
    }
}

/// How far the words have led.
struct Route {
    /// The words so far, from the program's name on.
    title: String,
    error_format: ErrorFormat,
    wants_help: bool,
}

impl Route {
    async fn follow(&mut self, root: &'static Group, system: &System<'_>, words: &[String]) -> Result<Reply> {
        let mut group = root;
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if matches!(word.as_str(), "help" | "--help" | "-h") {
                self.wants_help = true;
                continue;
            }
            let Some(member) = group.member(word) else {
                let failure = help::unknown_command(&self.title, group, word).into();
                if std::ptr::eq(group, root) {
                    return Ok(self.failure_with_help(root, &failure));
                }
                return Err(failure);
            };

            self.title = format!("{} {word}", self.title);
            match member {
                Member::Group(inner) => {
                    group = inner;
                    self.error_format = inner.error_format;
                }
                Member::Command(command) => return self.run(command, system, words.as_slice()).await,
            }
        }

        if self.wants_help || group.helps_when_bare {
            return Ok(Reply::text(help::group_help(&self.title, group)));
        }
        Err(invalid!("`{}` needs a command: {}", self.title, help::member_names(group)).into())
    }

    async fn run(&mut self, command: &CommandEntry, system: &System<'_>, words: &[String]) -> Result<Reply> {
        if let Some(own_format) = command.error_format {
            self.error_format = own_format;
        }
        if !self.wants_help
            && let Invocation::Run(matches) = parse(&self.title, command, words)?
        {
            return (command.run)(system, matches).await;
        }
        Ok(Reply::text(help::command_help(&self.title, command)))
    }

    /// The reply to someone who gets the very first word wrong.
    fn failure_with_help(&self, root: &Group, failure: &Failure) -> Reply {
        let mut reply = error_format::for_people(failure, &[]);
        reply.stderr.push('\n');
        reply.stderr += &help::group_help(&self.title, root);
        reply
    }
}
