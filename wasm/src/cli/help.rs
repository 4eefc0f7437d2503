//! Help, drawn from the grammar.

use agentkit_core::invalid;
use agentkit_core::invalid::Invalid;

use super::{Command, Flag, Group, Member};

pub fn of_command(title: &str, command: &Command) -> String {
    let example = format!("Example:\n  {title} {}", command.example);
    command
        .parser()
        .bin_name(title)
        .about(command.about)
        .after_help(example.trim_end().to_owned())
        .render_help()
        .to_string()
}

pub fn of_group(title: &str, group: &Group) -> String {
    let width = group.members.iter().map(|member| member.name().len()).max().unwrap_or_default();
    let mut text = format!("{}\n\nUsage: {title} <COMMAND>\n\nCommands:\n", group.about);
    for member in group.members {
        let (about, flags) = match member {
            Member::Group(inner) => (inner.about, [].as_slice()),
            Member::Command(command) => (command.about, command.flags),
        };
        text += &format!("  {:width$}  {about}\n", member.name());
        let flags: Vec<_> = flags.iter().filter(|flag| flag.name != Flag::IGNORED.name).map(synopsis).collect();
        if !flags.is_empty() {
            text += &format!("  {:width$}    {}\n", "", flags.join(" "));
        }
    }
    text + &format!("\n`{title} <COMMAND> --help` says more, with an example.\n")
}

pub fn choices(group: &Group) -> String {
    group.members.iter().map(Member::name).collect::<Vec<_>>().join(", ")
}

pub fn unknown(title: &str, group: &Group, word: &str) -> Invalid {
    let likeness = |member: &Member| (strsim::jaro(word, member.name()), member.name());
    let nearest = group.members.iter().map(likeness).max_by(|left, right| left.0.total_cmp(&right.0));
    let guess = nearest.filter(|(likeness, _)| *likeness > 0.8).map(|(_, name)| format!(" (did you mean `{name}`?)"));
    invalid!("`{title}` has no command `{word}`{}; it has {}", guess.unwrap_or_default(), choices(group))
}

fn synopsis(flag: &Flag) -> String {
    let value = flag.value.filter(|_| !flag.positional).map(|value| format!(" {value}")).unwrap_or_default();
    let more = if flag.repeats { "..." } else { "" };
    if flag.required { format!("{flag}{value}{more}") } else { format!("[{flag}{value}]{more}") }
}
