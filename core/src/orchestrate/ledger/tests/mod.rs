//! The ledger's rules, as tables. A case is a script and the exact output of its last step.
//!
//! A script's steps are separated by `;`. [`world::World::step`] lists them. JSON in a step is written with `'`.

mod attachments;
mod audit;
mod batches;
mod documents;
mod gates;
mod graph;
mod plans;
mod reports;
mod transitions;
mod world;

use world::World;

/// What every plan of these tests begins with.
const PLAN_START: &str = "
    objective = 'The job'
    scope.include = ['src']
    acceptance = {one = 'The first item', two = 'The second item'}
";

/// Runs each script on a new ledger, whose plan is [`PLAN_START`] and then `plan`.
///
/// Every step but the last must be allowed. The last gives its changes, its answer or `refused: WHY`.
#[track_caller]
fn check(plan: &str, cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (script, expected) in cases {
        let output = run(&format!("{PLAN_START}{plan}"), script);
        if output != *expected {
            failures.push(format!("  script: {script}\nexpected: {expected}\n  actual: {output}"));
        }
    }
    assert!(failures.is_empty(), "\n{}\n", failures.join("\n\n"));
}

fn run(plan: &str, script: &str) -> String {
    let mut world = match World::new(plan) {
        Ok(world) => world,
        Err(problem) => return format!("plan refused: {problem}"),
    };
    let steps: Vec<&str> = script.split(';').map(str::trim).collect();
    let (last, earlier) = steps.split_last().unwrap();
    for step in earlier {
        if let Err(problem) = world.step(step) {
            return format!("the earlier step `{step}` was refused: {problem}");
        }
    }
    let output = world.step(last).unwrap_or_else(|problem| format!("refused: {problem}"));
    without_digests(&output)
}

/// Writes `DIGEST` for each run of 64 hex digits, so that no case depends on how a fixture is spelled.
fn without_digests(text: &str) -> String {
    let mut masked = text.to_owned();
    for word in text.split(|character: char| !character.is_ascii_hexdigit()) {
        if word.len() == 64 {
            masked = masked.replace(word, "DIGEST");
        }
    }
    masked
}
