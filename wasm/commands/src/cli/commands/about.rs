//! `capabilities` and `doctor`: what this installation is, and whether it can work here.

use agentkit_core::base::json::{self, Object, Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::printable;

use super::{ledger, loops, verify};
use crate::cli::{Args, Flag, Member, Reply};
use crate::command;
use crate::failure::Result;
use crate::installation::{self, LOOP_SKILL, ORCHESTRATE_SKILL, VERIFY_SKILL, VERSION};
use crate::platform::git::Git;
use crate::platform::system::System;

const NAME: &str = "agentkit";
const JSON: Flag = Flag::switch("json", "Print all of it, as JSON");

/// Each skill, with what its own `capabilities` prints if it is installed.
const SKILLS: [(&str, Option<Capabilities>); 4] = [
    (ORCHESTRATE_SKILL, Some(ledger::capabilities)),
    ("manage-worktrees", None),
    (VERIFY_SKILL, Some(verify::capabilities)),
    (LOOP_SKILL, Some(loops::capabilities)),
];

type Capabilities = fn() -> Value;

pub const CAPABILITIES: Member = command!("capabilities" => capabilities,
    about: "Print each skill's version, features and content digest",
    example: "--json",
    flags: [JSON, Flag::IGNORED],
);

pub const DOCTOR: Member = command!("doctor" => doctor,
    about: "Check this installation, and that git runs",
    example: "",
    flags: [JSON],
);

pub const WORKTREE: Member =
    command!("worktree" => worktree, about: "Not built yet", example: "", flags: [Flag::IGNORED]);

async fn capabilities(_: &System<'_>, args: &Args) -> Result<Reply> {
    let installed = SKILLS
        .into_iter()
        .filter_map(|(name, capabilities)| Some((name.to_owned(), capabilities?)));
    Ok(
        if args.has(&JSON) || args.all(&Flag::IGNORED).any(|word| word == "--json") {
            report(json!({"skills": installed.map(|(name, capabilities)| (name, capabilities())).collect::<Object>()}))
        } else {
            Reply::text(
                installed
                    .map(|(name, _)| format!("{name} runtime {VERSION}\n"))
                    .collect(),
            )
        },
    )
}

async fn doctor(system: &System<'_>, args: &Args) -> Result<Reply> {
    let git = git_version(system).await.map_err(|failure| failure.to_string());
    let reply = if args.has(&JSON) {
        report(json!({
            "healthy": git.is_ok(),
            "checks": {
                "git": {"healthy": git.is_ok(), "version": git.as_ref().ok(), "error": git.as_ref().err()},
                // All of the program is one module, so no part of it can be missing.
                "manifest": {"healthy": true, "package_name": NAME, "package_version": VERSION, "error": null},
            },
            "skills": Object::from_iter(SKILLS.map(|(name, it)| (name.to_owned(), skill_report(name, it.is_some())))),
        }))
    } else {
        let git = git
            .as_ref()
            .map_or_else(|why| format!("{why}. Install it, and put it on PATH"), String::clone);
        let skills = SKILLS.map(|(name, it)| format!("{name}: {}\n", it.map_or("not built yet", |_| "installed")));
        Reply::text(printable(&format!(
            "{NAME}: {VERSION}\ngit: {git}\n{}",
            skills.concat()
        )))
    };
    Ok(reply.exit_unless(git.is_ok(), 1))
}

async fn git_version(system: &System<'_>) -> Result<String> {
    let answer = Git::new(system, AbsPath::root()).ask(&["version"])?.text().await?;
    Ok(answer.trim().trim_start_matches("git version ").to_owned())
}

fn skill_report(name: &str, is_installed: bool) -> Value {
    if !is_installed {
        return json!({"installed": false, "healthy": null, "state_doctor": "not_run"});
    }
    json!({
        "installed": true,
        "healthy": true,
        "runtime_version": VERSION,
        "content_digest": installation::skill(name).content_digest,
        "state_doctor": "requires_explicit_state",
    })
}

fn report(fields: Value) -> Reply {
    let bundle = installation::skill(NAME).content_digest;
    Reply::json(&json::with(
        json!({"cli": NAME, "cli_version": VERSION, "runtime_bundle_digest": bundle}),
        fields,
    ))
}

async fn worktree(_: &System<'_>, _: &Args) -> Result<Reply> {
    Ok(not_built("worktree"))
}

pub fn not_built(tool: &str) -> Reply {
    let advice = "`agentkit docs orchestrate isolation-fallback` shows how to do without";
    Reply::error(&format!("error: `agentkit {tool}` is not built yet; {advice}"), 127)
}
