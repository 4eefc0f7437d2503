//! Keeps what is written about the commands true to the grammar. `make schemas` writes `docs/reference.md` anew.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::grammar::{CommandEntry, repeats, takes_value};
use super::parse::{Invocation, parse};
use super::{Group, Member, help};
use crate::cli::commands::AGENTKIT;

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
    for page in pages() {
        for line in agentkit_lines(&fs::read_to_string(page).unwrap()) {
            assert_parses(&line);
        }
    }
}

/// The README, the manual and the skills.
fn pages() -> Vec<PathBuf> {
    let root = Path::new(DOCS).join("..");
    let mut pages = vec![root.join("README.md")];
    for entry in fs::read_dir(DOCS).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    for entry in fs::read_dir(root.join("skills")).unwrap() {
        pages.push(entry.unwrap().path().join("SKILL.md"));
    }
    pages
}

/// The calls of agentkit in a page's `sh` blocks, up to any pipe. Calls for help are left out.
fn agentkit_lines(page: &str) -> Vec<String> {
    let page = page.replace("\\\n", "");
    let mut calls = Vec::new();
    for rest in page.split("```sh\n").skip(1) {
        let block = rest.split("```").next().unwrap();
        for line in block.lines() {
            let call = line.trim_start().split(" | ").next().unwrap();
            if call.starts_with("agentkit ") && !call.contains(" --help") {
                calls.push(call.to_owned());
            }
        }
    }
    calls
}

fn assert_parses(line: &str) {
    let is_argument = |word: &String| !["<", ">", "&&"].contains(&word.as_str());
    // An example abridges a digest, which the parser takes only whole.
    let line = line.replace("sha256:…", &format!("sha256:{}", "0".repeat(64)));
    let words: Vec<String> = shlex::split(&line)
        .unwrap()
        .into_iter()
        .take_while(is_argument)
        .collect();
    for (title, command) in commands(AGENTKIT.name, &AGENTKIT) {
        if let Some(rest) = words.strip_prefix(shlex::split(&title).unwrap().as_slice()) {
            let parsed = parse(&title, command, rest);
            assert!(matches!(parsed, Ok(Invocation::Run(_))), "{line}: {parsed:?}");
            return;
        }
    }
    panic!("{line} names no command");
}

/// Every command at or below a group, with its title.
fn commands(title: &str, group: &'static Group) -> Vec<(String, &'static CommandEntry)> {
    let below = |member: &'static Member| {
        let title = format!("{title} {}", member.name());
        match member {
            Member::Group(inner) => commands(&title, inner),
            Member::Command(command) => vec![(title, command)],
        }
    };
    group.members.iter().flat_map(below).collect()
}

fn contents(title: &str, group: &Group) -> String {
    let row = |member: &Member| {
        let anchor = format!("{title} {}", member.name()).replace(' ', "-");
        format!("| [`{}`](#{anchor}) | {} |\n", member.name(), cell(&member.about()))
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
            let flags = help::listed_flags(command);
            if !flags.is_empty() {
                text += "\n| Argument | Meaning |\n| --- | --- |\n";
                text.extend(flags.iter().map(row));
            }
        }
    }
    text
}

fn row(flag: &clap::Arg) -> String {
    let mut argument = format!("`{}`", cell(&help::spelling(flag)));
    if flag.is_required_set() {
        argument += " (required)";
    }
    if repeats(flag) {
        argument += " (repeatable)";
    }

    let mut meaning = cell(&flag.get_help().unwrap().to_string());
    let values = flag.get_possible_values();
    let choices: Vec<&str> = values.iter().map(|value| value.get_name()).collect();
    if takes_value(flag) && !choices.is_empty() {
        meaning += &format!(": {}", choices.join(", "));
    }
    format!("| {argument} | {meaning} |\n")
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
