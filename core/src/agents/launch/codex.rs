//! Codex starts in the project, which it is told not to trust, in its read-only sandbox.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::environment::{BEDROCK, Names, OPENAI};
use super::{Launch, LaunchRequest, LaunchStep};
use crate::base::error::Invalid;
use crate::base::json::Value;
use crate::invalid;

#[rustfmt::skip]
const CODEX: Names = Names {
    exact: &[
        "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_HOME", "CODEX_SQLITE_HOME", "CODEX_CA_CERTIFICATE",
        "CODEX_OSS_BASE_URL", "CODEX_OSS_PORT",
    ],
    prefixes: &[],
};

pub(super) const LOGINS: &[&Names] = &[&CODEX, &OPENAI, &BEDROCK];

const SETTINGS: &[&str] = &[
    r#"approval_policy="never""#,
    r#"web_search="disabled""#,
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    // Plugins and apps bring MCP servers of their own.
    "features.plugins=false",
    "features.apps=false",
];

/// An entry of `codex mcp list --json`.
#[derive(Deserialize)]
struct Server {
    name: String,
}

pub(super) fn step(request: &LaunchRequest<'_>, answers: &[String]) -> Result<LaunchStep, Invalid> {
    let prompt = request.prompt;
    let mut launch = Launch::new("codex", request.project, request, LOGINS);
    let [servers, ..] = answers else {
        launch.args(&["mcp", "list", "--json"]);
        confine(&mut launch);
        return Ok(LaunchStep::Ask(launch));
    };
    launch.args(&[
        "exec",
        "--json",
        "--skip-git-repo-check",
        "--sandbox",
        "read-only",
        "--ignore-rules",
    ]);
    if let Some(schema) = request.answer_schema {
        let path = request.scratch_dir.join("schema.json");
        launch.args(&["--output-schema", &path]);
        launch.files.push((path, schema.to_string()));
    }
    confine(&mut launch);
    launch.args(&["-c", &servers_off(servers)?, "-c", &mentioned_skills_off(prompt), "-"]);
    launch.stdin = prompt.to_owned();
    Ok(LaunchStep::Start(launch))
}

fn confine(launch: &mut Launch) {
    for setting in SETTINGS {
        launch.args(&["-c", setting]);
    }
    let project = quoted(&launch.folder);
    launch.args(&["-c", &format!(r#"projects={{{project}={{trust_level="untrusted"}}}}"#)]);
}

/// The setting that turns off the user's MCP servers, which run outside the sandbox. Each must be named.
fn servers_off(list: &str) -> Result<String, Invalid> {
    let servers: Vec<Server> = serde_json::from_str(list).map_err(|_| {
        invalid!("`codex mcp list --json` printed no list, so its MCP servers cannot be turned off; update Codex")
    })?;
    let entries: Vec<_> = servers
        .iter()
        .map(|server| format!("{}={{enabled=false}}", quoted(&server.name)))
        .collect();
    Ok(format!("mcp_servers={{{}}}", entries.join(",")))
}

/// The setting that turns off each skill that the prompt seems to mention. Codex attaches the skill for a `$name`
/// even from an untrusted project, and the name of a changed file can hold one.
fn mentioned_skills_off(prompt: &str) -> String {
    let ends_a_name = |character: char| !character.is_ascii_alphanumeric() && !matches!(character, '_' | '-' | ':');
    let mut names: BTreeSet<_> = prompt
        .split('$')
        .skip(1)
        .filter_map(|rest| rest.split(ends_a_name).next())
        .collect();
    names.remove("");
    let entries: Vec<_> = names
        .into_iter()
        .map(|name| format!("{{name={},enabled=false}}", quoted(name)))
        .collect();
    format!("skills.config=[{}]", entries.join(","))
}

/// A TOML string, which is written as one of JSON is.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
