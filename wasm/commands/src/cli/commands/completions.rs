//! `agentkit completions`: the grammar, as a script for a shell.

use clap::ValueHint;
use clap_complete::aot::{Bash, Fish, Zsh, generate};

use super::AGENTKIT;
use crate::cli::{Args, Flag, Group, Member, Reply};
use crate::command;
use crate::failure::Result;
use crate::platform::system::System;

pub const COMPLETIONS: Member = command!("completions" => completions,
    about: "Print the script with which a shell completes commands and flags",
    example: "fish > ~/.config/fish/completions/agentkit.fish",
    flags: [SHELL],
);

const SHELL: Flag = Flag::positional("SHELL", "The shell")
    .one_of(&["bash", "zsh", "fish"])
    .required();

async fn completions(_: &System<'_>, args: &Args) -> Result<Reply> {
    let (mut grammar, mut script) = (of_group(&AGENTKIT), Vec::new());
    match args.text(&SHELL)? {
        "bash" => generate(Bash, &mut grammar, AGENTKIT.name, &mut script),
        "zsh" => generate(Zsh, &mut grammar, AGENTKIT.name, &mut script),
        _ => generate(Fish, &mut grammar, AGENTKIT.name, &mut script),
    }
    Ok(Reply::text(String::from_utf8_lossy(&script).into_owned()))
}

fn of_group(group: &Group) -> clap::Command {
    let members = group.members.iter().map(|member| {
        let parser = match member {
            Member::Group(inner) => of_group(inner),
            Member::Command(command) => command.parser().mut_args(with_hint),
        };
        parser.about(member.about())
    });
    clap::Command::new(group.name)
        .disable_help_subcommand(true)
        .subcommands(members)
}

/// A value that is not known to be a folder may be a file, which each shell offers by default.
fn with_hint(flag: clap::Arg) -> clap::Arg {
    let is_folder = flag.get_value_names().is_some_and(|names| names == ["DIR"]);
    if is_folder {
        flag.value_hint(ValueHint::DirPath)
    } else {
        flag
    }
}
