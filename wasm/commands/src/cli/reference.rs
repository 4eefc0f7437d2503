//! Keeps what is written about the commands true to the grammar. `make schemas` writes `docs/reference.md` anew.

use std::{env, fs};

use super::{Args, Command, Flag, Group, Member, help};
use crate::cli::commands::AGENTKIT;
use crate::installation::SKILL_FILES;

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");
const OPENING: &str = "# Command reference

<!-- Generated from the command grammar by `make schemas`. Do not edit. -->

Every command and flag, as `--help` gives them. A flag's value follows it after a space or `=`. If a flag is given twice
the last counts, unless it is marked as repeatable. `agentkit --version` prints the version.

";

#[test]
fn the_reference_is_current() {
    let mut text = OPENING.to_owned() + &contents(AGENTKIT.name, &AGENTKIT);
    for member in AGENTKIT.members {
        text += &section(AGENTKIT.name, member, "##");
    }
    let path = format!("{DOCS}/reference.md");
    if env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|stored| stored == text),
        "the reference is stale; run `make schemas`"
    );
}

#[test]
fn every_example_parses() {
    for (title, command) in commands(AGENTKIT.name, &AGENTKIT) {
        assert_parses(&help::example(&title, command));
    }
}

#[test]
fn every_command_line_of_the_skills_and_the_manual_parses() {
    let pages = fs::read_dir(DOCS).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let pages = pages
        .chain([format!("{DOCS}/../README.md").into()])
        .map(|path| fs::read_to_string(path).unwrap());
    for text in pages.chain(SKILL_FILES.iter().map(|skill| skill.text.to_owned())) {
        let text = text.replace("\\\n", "");
        let blocks = text
            .split("```sh\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        let lines = blocks
            .flat_map(str::lines)
            .filter_map(|line| line.trim_start().split(" | ").next());
        lines
            .filter(|line| line.starts_with("agentkit ") && !line.contains(" --help"))
            .for_each(assert_parses);
    }
}

fn assert_parses(line: &str) {
    let is_own = |word: &String| !["<", ">", "&&"].contains(&word.as_str());
    let words: Vec<_> = shlex::split(line).unwrap().into_iter().take_while(is_own).collect();
    let parsed = commands(AGENTKIT.name, &AGENTKIT)
        .into_iter()
        .find_map(|(title, command)| {
            let rest = words.strip_prefix(shlex::split(&title)?.as_slice())?;
            Some(Args::parse(&title, command, rest).map(|args| args.is_some()))
        });
    assert_eq!(parsed, Some(Ok(true)), "{line}");
}

/// Every command at or below a group, with its title.
fn commands(title: &str, group: &'static Group) -> Vec<(String, &'static Command)> {
    let below = |member: &'static Member| {
        let title = format!("{title} {}", member.name());
        match member {
            Member::Group(inner) => commands(&title, inner),
            Member::Command(command) => vec![(title, *command)],
        }
    };
    group.members.iter().flat_map(below).collect()
}

fn contents(title: &str, group: &Group) -> String {
    let row = |member: &Member| {
        let anchor = format!("{title} {}", member.name()).replace(' ', "-");
        format!("| [`{}`](#{anchor}) | {} |\n", member.name(), cell(member.about()))
    };
    format!(
        "| Command | Does |\n| --- | --- |\n{}",
        group.members.iter().map(row).collect::<String>()
    )
}

fn section(parent: &str, member: &Member, level: &str) -> String {
    let title = format!("{parent} {}", member.name());
    let mut text = format!("\n{level} {title}\n\n{}.\n\n", member.about());
    match member {
        Member::Group(group) => {
            text += &contents(&title, group);
            text.extend(
                group
                    .members
                    .iter()
                    .map(|member| section(&title, member, &format!("{level}#"))),
            );
        }
        Member::Command(command) => {
            text += &format!("```sh\n{}\n```\n", help::example(&title, command));
            if help::flags(command).next().is_some() {
                text += "\n| Argument | Meaning |\n| --- | --- |\n";
                text.extend(help::flags(command).map(row));
            }
        }
    }
    text
}

fn row(flag: &Flag) -> String {
    let choices = if flag.choices.is_empty() {
        String::new()
    } else {
        format!(": {}", flag.choices.join(", "))
    };
    let marks = [(flag.required, " (required)"), (flag.repeats, " (repeatable)")];
    let marks: String = marks
        .into_iter()
        .filter_map(|(applies, mark)| applies.then_some(mark))
        .collect();
    format!(
        "| `{}`{marks} | {}{choices} |\n",
        cell(&help::spelling(flag)),
        cell(flag.help)
    )
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
