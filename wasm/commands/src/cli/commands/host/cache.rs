//! `agentkit host cache`: keeps a dated snapshot of a host's tools.

use agentkit_core::base::error::Invalid;
use agentkit_core::invalid;
use agentkit_core::orchestrate::worker::HostName;
use agentkit_core::orchestrate::worker::cache::SnapshotLifetime;

use super::ConfigDirFlag;
use crate::cli::flags::whole_number;
use crate::cli::{Command, Group, Reply, command, error_format};
use crate::failure::{Failure, Result};
use crate::platform::system::System;
use crate::services::worker::cache::{self, CacheLocation, CacheScope};

pub static CACHE: Group = Group {
    name: "cache",
    about: "Keep a dated snapshot of a host's tools",
    members: &[command::<Status>(), command::<Refresh>(), command::<Observe>()],
    helps_when_bare: false,
    error_format: as_cache_error,
};

fn as_cache_error(failure: &Failure, _words: &[String]) -> Reply {
    error_format::line("host capability cache error", failure, 2)
}

/// Say whether the snapshot still holds.
#[derive(clap::Args)]
struct Status {
    #[command(flatten)]
    host: HostFlag,

    #[command(flatten)]
    observed: ObservedFlag,

    #[command(flatten)]
    location: LocationFlags,
}

impl Command for Status {
    const NAME: &str = "status";
    const EXAMPLE: &str = "--host claude-code --observed tools.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let location = self.location.of_host(self.host);
        let status = cache::status(system, location, &self.observed.file)?;
        Ok(Reply::json(&status))
    }
}

/// Store a new snapshot.
#[derive(clap::Args)]
struct Refresh {
    #[command(flatten)]
    host: HostFlag,

    #[command(flatten)]
    observed: ObservedFlag,

    /// How long the snapshot holds, at most 2160 [default: 168].
    #[arg(long, value_name = "N", value_parser = lifetime)]
    ttl_hours: Option<SnapshotLifetime>,

    #[command(flatten)]
    location: LocationFlags,
}

impl Command for Refresh {
    const NAME: &str = "refresh";
    const EXAMPLE: &str = "--host claude-code --observed tools.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let location = self.location.of_host(self.host);
        let lifetime = self.ttl_hours.unwrap_or_default();
        let report = cache::refresh(system, location, &self.observed.file, lifetime)?;
        Ok(Reply::json(&report))
    }
}

/// Note a lead for the next refresh, and leave the snapshot alone.
#[derive(clap::Args)]
struct Observe {
    #[command(flatten)]
    host: HostFlag,

    /// What was seen.
    #[arg(long, value_name = "FILE")]
    event: String,

    #[command(flatten)]
    location: LocationFlags,
}

impl Command for Observe {
    const NAME: &str = "observe";
    const EXAMPLE: &str = "--host claude-code --event event.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let location = self.location.of_host(self.host);
        let report = cache::observe(system, location, &self.event)?;
        Ok(Reply::json(&report))
    }
}

#[derive(clap::Args)]
struct HostFlag {
    /// The agent product, such as claude-code.
    #[arg(id = "host", long, value_name = "NAME")]
    name: HostName,
}

#[derive(clap::Args)]
struct ObservedFlag {
    /// The descriptor of the tools that the host has now.
    #[arg(id = "observed", long, value_name = "FILE")]
    file: String,
}

#[derive(clap::Args)]
struct LocationFlags {
    /// global, or project for a cache in the repository [default: global].
    #[arg(long, value_name = "SCOPE", value_parser = scope)]
    scope: Option<CacheScope>,

    /// With --scope project: a folder in the repository [default: .].
    #[arg(long, value_name = "DIR")]
    repo: Option<String>,

    #[command(flatten)]
    config_dir: ConfigDirFlag,
}

impl LocationFlags {
    fn of_host(self, host: HostFlag) -> CacheLocation {
        CacheLocation {
            host: host.name,
            scope: self.scope.unwrap_or(CacheScope::Global),
            repository: self.repo,
            config_dir: self.config_dir.path,
        }
    }
}

fn scope(text: &str) -> Result<CacheScope, Invalid> {
    match text {
        "global" => Ok(CacheScope::Global),
        "project" => Ok(CacheScope::Project),
        _ => Err(invalid!("must be `global` or `project`, not `{text}`")),
    }
}

fn lifetime(text: &str) -> Result<SnapshotLifetime, Invalid> {
    SnapshotLifetime::from_hours(whole_number(text)?)
}
