//! The commands that make or just would run for some targets, as far as plain rules and variables show.

use std::collections::{BTreeMap, BTreeSet};

struct Rule<'a> {
    targets: Vec<&'a str>,
    prerequisites: Vec<&'a str>,
    recipe: Vec<&'a str>,
}

/// The recipes of the targets among `arguments`, or else of the first rule, and of all that they depend on.
pub fn commands_of(file: &str, arguments: &[String]) -> Vec<String> {
    let (rules, variables) = parse(file);
    let mut by_target: BTreeMap<&str, Vec<&Rule<'_>>> = BTreeMap::new();
    for rule in &rules {
        for target in &rule.targets {
            by_target.entry(target).or_default().push(rule);
        }
    }
    let mut waiting: Vec<&str> = arguments
        .iter()
        .map(String::as_str)
        .filter(|word| by_target.contains_key(word))
        .collect();
    if waiting.is_empty() {
        waiting.extend(
            rules
                .iter()
                .flat_map(|rule| &rule.targets)
                .find(|target| !target.starts_with('.')),
        );
    }

    let mut done = BTreeSet::new();
    let mut commands = Vec::new();
    while let Some(target) = waiting.pop() {
        if !done.insert(target) {
            continue;
        }
        for rule in by_target.get(target).into_iter().flatten() {
            waiting.extend(&rule.prerequisites);
            commands.extend(
                rule.recipe
                    .iter()
                    .map(|line| expanded(line.trim_start_matches(['@', '-', '+']), &variables)),
            );
        }
    }
    commands
}

fn parse(file: &str) -> (Vec<Rule<'_>>, BTreeMap<&str, &str>) {
    let mut rules: Vec<Rule<'_>> = Vec::new();
    let mut variables = BTreeMap::from([("MAKE", "make")]);
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with([' ', '\t']) {
            if let Some(rule) = rules.last_mut() {
                rule.recipe.push(line.trim());
            }
        } else if let Some((name, value)) = assignment(line) {
            variables.insert(name, value);
        } else if let Some((targets, rest)) = line.split_once(':') {
            let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
            rules.push(Rule {
                targets: targets.split_whitespace().collect(),
                prerequisites: prerequisites.split_whitespace().collect(),
                recipe: vec![command.trim()],
            });
        }
    }
    (rules, variables)
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim_end_matches([':', '?', '+', ' ', '\t']);
    (!name.contains([':', ' '])).then(|| (name, value.trim()))
}

/// The line with each `$(NAME)` replaced, once.
fn expanded(line: &str, variables: &BTreeMap<&str, &str>) -> String {
    let mut pieces = line.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let reference = piece
            .strip_prefix(['(', '{'])
            .and_then(|rest| rest.split_once([')', '}']));
        match reference.and_then(|(name, rest)| Some((*variables.get(name)?, rest))) {
            Some((value, rest)) => text.extend([value, rest]),
            None => text.extend(["$", piece]),
        }
    }
    text
}
