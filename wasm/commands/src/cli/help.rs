//! Help, drawn from the grammar.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::terminal::suggestion;
use agentkit_core::invalid;

use super::{Command, Flag, Group, Member};

/// A group's help has an example for each of its first members, which are the ones to begin with.
const EXAMPLES: usize = 3;

pub fn of_command(title: &str, command: &Command) -> String {
    let example = format!("Example:\n  {}", example(title, command));
    command
        .parser()
        .bin_name(title)
        .about(command.about)
        .after_help(example)
        .render_help()
        .to_string()
}

pub fn of_group(title: &str, group: &Group) -> String {
    let width = group
        .members
        .iter()
        .map(|member| member.name().len())
        .max()
        .unwrap_or_default();
    let mut text = format!("{}\n\nUsage: {title} <COMMAND>\n\nCommands:\n", group.about);
    for member in group.members {
        text += &format!("  {:width$}  {}\n", member.name(), member.about());
        if let Member::Command(command) = member {
            text += &wrapped(flags(command).map(synopsis), width + 6);
        }
    }
    text += "\nExamples:\n";
    for example in group
        .members
        .iter()
        .filter_map(|member| first_example(title, member))
        .take(EXAMPLES)
    {
        text += &format!("  {example}\n");
    }
    text + &format!("\n`{title} <COMMAND> --help` says more.\n")
}

pub fn example(title: &str, command: &Command) -> String {
    format!("{title} {}", command.example).trim_end().to_owned()
}

fn first_example(parent: &str, member: &Member) -> Option<String> {
    let title = format!("{parent} {}", member.name());
    match member {
        Member::Group(group) => first_example(&title, group.members.first()?),
        Member::Command(command) => Some(example(&title, command)),
    }
}

pub fn choices(group: &Group) -> String {
    group.members.iter().map(Member::name).collect::<Vec<_>>().join(", ")
}

pub fn unknown(title: &str, group: &Group, word: &str) -> Invalid {
    let guess = suggestion(word, group.members.iter().map(Member::name));
    invalid!("`{title}` has no command `{word}`{guess}; it has {}", choices(group))
}

/// The flags that are worth listing.
pub fn flags(command: &Command) -> impl Iterator<Item = &Flag> {
    command.flags.iter().filter(|flag| flag.name != Flag::IGNORED.name)
}

/// A flag with the name of its value.
pub fn spelling(flag: &Flag) -> String {
    flag.value
        .filter(|_| !flag.positional)
        .map_or_else(|| flag.to_string(), |value| format!("{flag} {value}"))
}

fn synopsis(flag: &Flag) -> String {
    let (spelling, more) = (spelling(flag), if flag.repeats { "..." } else { "" });
    if flag.required {
        format!("{spelling}{more}")
    } else {
        format!("[{spelling}]{more}")
    }
}

/// Indented lines, which break only between `parts`.
fn wrapped(parts: impl Iterator<Item = String>, indent: usize) -> String {
    const COLUMNS: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines.last_mut().filter(|line| line.len() + part.len() < COLUMNS) {
            Some(line) => line.extend([" ", &part]),
            None => lines.push(" ".repeat(indent) + &part),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
