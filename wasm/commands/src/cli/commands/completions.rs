//! `agentkit completions`: the grammar, as a script for a shell.

use clap::ValueHint;
use clap_complete::aot::{Bash, Fish, Zsh, generate};

use super::AGENTKIT;
use crate::cli::grammar::value_name;
use crate::cli::{Command, Group, Member, Reply};
use crate::failure::Result;
use crate::platform::system::System;

/// Print the script with which a shell completes commands and flags.
#[derive(clap::Args)]
pub struct Completions {
    /// The shell.
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Command for Completions {
    const NAME: &str = "completions";
    const EXAMPLE: &str = "fish > ~/.config/fish/completions/agentkit.fish";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        let mut parser = group_parser(&AGENTKIT);
        let mut script = Vec::new();
        match self.shell {
            Shell::Bash => generate(Bash, &mut parser, AGENTKIT.name, &mut script),
            Shell::Zsh => generate(Zsh, &mut parser, AGENTKIT.name, &mut script),
            Shell::Fish => generate(Fish, &mut parser, AGENTKIT.name, &mut script),
        }
        Ok(Reply::text(String::from_utf8_lossy(&script).into_owned()))
    }
}

/// One clap parser for a group and every command below it.
fn group_parser(group: &Group) -> clap::Command {
    let members = group.members.iter().map(|member| match member {
        Member::Group(inner) => group_parser(inner).about(inner.about),
        Member::Command(command) => command.parser().mut_args(with_value_hint),
    });
    clap::Command::new(group.name)
        .disable_help_subcommand(true)
        .subcommands(members)
}

/// Marks a flag that names a folder. Any other value may be a file, which each shell offers by default.
fn with_value_hint(flag: clap::Arg) -> clap::Arg {
    if value_name(&flag) == "DIR" {
        return flag.value_hint(ValueHint::DirPath);
    }
    flag
}
