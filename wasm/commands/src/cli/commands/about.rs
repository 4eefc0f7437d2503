//! `capabilities` and `doctor`: what this installation is, and whether it can work here.

use agentkit_core::base::field::word;
use agentkit_core::base::json::{self, Object, Value, json};
use agentkit_core::base::terminal::printable;
use agentkit_core::verify::sandbox::{Engine, EngineName};

use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::installation::{self, VERSION};
use crate::platform::system::System;
use crate::services::capabilities::{KnownSkill, SKILLS};
use crate::services::installation_check::{self, InstallationReport};

const NAME: &str = "agentkit";

/// Print each skill's version, features and content digest.
#[derive(clap::Args)]
pub struct AllCapabilities {
    /// Print all of it, as JSON.
    #[arg(long)]
    json: bool,

    /// The protocol lets any other words follow, and they change nothing.
    #[arg(hide = true, allow_hyphen_values = true)]
    ignored: Vec<String>,
}

impl Command for AllCapabilities {
    const NAME: &str = "capabilities";
    const EXAMPLE: &str = "--json";

    async fn run(self, _: &System<'_>) -> Result<Reply> {
        let mut skills = Object::new();
        for skill in SKILLS {
            if let Some(capabilities) = skill.capabilities {
                skills.insert(skill.name.to_owned(), capabilities());
            }
        }

        if self.json || self.ignored.iter().any(|word| word == "--json") {
            return Ok(json_report(json!({"skills": skills})));
        }
        let lines = skills.keys().map(|name| format!("{name} runtime {VERSION}\n"));
        Ok(Reply::text(lines.collect()))
    }
}

/// Check this installation, that git runs, and which sandbox works.
#[derive(clap::Args)]
pub struct Doctor {
    /// Print all of it, as JSON.
    #[arg(long)]
    json: bool,
}

impl Command for Doctor {
    const NAME: &str = "doctor";
    const EXAMPLE: &str = "";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let report = installation_check::check(system).await;
        let reply = if self.json {
            doctor_json(&report)
        } else {
            doctor_text(&report)
        };
        Ok(reply.exit_unless(report.is_healthy(), 1))
    }
}

fn doctor_text(report: &InstallationReport) -> Reply {
    let mut text = format!("{NAME}: {VERSION}\n");
    text += &match &report.git_version {
        Ok(version) => format!("git: {version}\n"),
        Err(failure) => format!("git: {failure}. Install it, and put it on PATH\n"),
    };
    text += &match &report.sandbox {
        Ok(Some(engine)) => format!("sandbox: {}\n", describe_engine(engine)),
        Ok(None) => "sandbox: turned off by AGENTKIT_SANDBOX\n".to_owned(),
        Err(failure) => format!("sandbox: {failure}\n"),
    };
    for skill in SKILLS {
        let state = if skill.capabilities.is_some() {
            "installed"
        } else {
            "not built yet"
        };
        text += &format!("{}: {state}\n", skill.name);
    }
    Reply::text(printable(&text))
}

fn describe_engine(engine: &Engine) -> String {
    let mut text = word(&engine.name());
    if !engine.has_overlays() {
        text += "; with no overlays, so some caches start empty";
    }
    for gap in engine.gaps() {
        text += &format!("; {}", gap.meaning());
    }
    text
}

fn doctor_json(report: &InstallationReport) -> Reply {
    let git = match &report.git_version {
        Ok(version) => json!({"healthy": true, "version": version, "error": null}),
        Err(failure) => json!({"healthy": false, "version": null, "error": failure.to_string()}),
    };
    let sandbox = match &report.sandbox {
        Ok(Some(engine)) => {
            json!({"healthy": true, "engine": engine.name(), "unenforced": engine.gaps(), "error": null})
        }
        Ok(None) => json!({"healthy": true, "engine": EngineName::None, "unenforced": [], "error": null}),
        Err(failure) => json!({"healthy": false, "engine": null, "unenforced": [], "error": failure.to_string()}),
    };
    // All of the program is one module, so no part of it can be missing.
    let manifest = json!({"healthy": true, "package_name": NAME, "package_version": VERSION, "error": null});
    let skills: Object = SKILLS
        .iter()
        .map(|skill| (skill.name.to_owned(), skill_json(skill)))
        .collect();
    json_report(json!({
        "healthy": report.is_healthy(),
        "checks": {"git": git, "manifest": manifest, "sandbox": sandbox},
        "skills": skills,
    }))
}

fn skill_json(skill: &KnownSkill) -> Value {
    if skill.capabilities.is_none() {
        return json!({"installed": false, "healthy": null, "state_doctor": "not_run"});
    }
    json!({
        "installed": true,
        "healthy": true,
        "runtime_version": VERSION,
        "content_digest": installation::skill(skill.name).content_digest,
        "state_doctor": "requires_explicit_state",
    })
}

/// A report of `fields`, after the keys that both commands begin with.
fn json_report(fields: Value) -> Reply {
    let bundle = installation::skill(NAME).content_digest;
    let opening = json!({"cli": NAME, "cli_version": VERSION, "runtime_bundle_digest": bundle});
    Reply::json(&json::with(opening, fields))
}
