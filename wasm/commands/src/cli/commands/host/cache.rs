//! `agentkit host cache`.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Joined, Value, json};
use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::worker::HostName;
use agentkit_core::orchestrate::worker::cache::{DEFAULT_HOURS, Inspection, Observation, Snapshot};
use agentkit_core::orchestrate::worker::descriptor::Descriptor;
use serde::Serialize;

use super::{CONFIG_DIR, HOST_NAME, expand, resolve, user_root};
use crate::cli::{Args, Flag, Group, Reply, error_format};
use crate::command;
use crate::failure::{Result, fail};
use crate::installation::ORCHESTRATE_SKILL;
use crate::platform::store::StateFolder;
use crate::platform::system::System;

const MAX_INPUT: Limit = Limit::kib(256, "list only the names of the tools and their parameters");

/// Indenting makes a snapshot several times larger than its descriptor.
const MAX_SNAPSHOT: Limit = Limit::mib(4, "refresh it");

const SCOPE: Flag = Flag::value(
    "scope",
    "SCOPE",
    "global, or project for a cache in the repository [default: global]",
);
const REPO: Flag = Flag::value(
    "repo",
    "DIR",
    "With --scope project: a folder in the repository [default: .]",
);
const OBSERVED: Flag = Flag::value("observed", "FILE", "The descriptor of the tools that the host has now").required();
const TTL_HOURS: Flag = Flag::value(
    "ttl-hours",
    "N",
    "How long the snapshot holds, at most 2160 [default: 168]",
);
const EVENT: Flag = Flag::value("event", "FILE", "What was seen").required();

pub static CACHE: Group = Group {
    name: "cache",
    about: "Keep a dated snapshot of a host's tools",
    members: &[
        command!("status" => status,
            about: "Say whether the snapshot still holds",
            example: "--host claude-code --observed tools.json",
            flags: [HOST_NAME, OBSERVED, SCOPE, REPO, CONFIG_DIR],
        ),
        command!("refresh" => refresh,
            about: "Store a new snapshot",
            example: "--host claude-code --observed tools.json",
            flags: [HOST_NAME, OBSERVED, TTL_HOURS, SCOPE, REPO, CONFIG_DIR],
        ),
        command!("observe" => observe,
            about: "Note a lead for the next refresh, and leave the snapshot alone",
            example: "--host claude-code --event event.json",
            flags: [HOST_NAME, EVENT, SCOPE, REPO, CONFIG_DIR],
        ),
    ],
    helps_when_bare: false,
    error_format: |failure, _| error_format::line("host capability cache error", failure, 2),
};

struct Cache<'a> {
    root: StateFolder<'a>,
    host: HostName,
    snapshot: AbsPath,
    observations: AbsPath,
}

/// A sandbox may forbid a write. The caller then gets the value back, and can go on with it.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
enum Answer<'a> {
    Refreshed {
        snapshot_path: &'a AbsPath,
        snapshot: Snapshot,
    },
    Recorded {
        observation_path: &'a AbsPath,
        record: Observation,
    },
    #[serde(rename = "write-blocked")]
    SnapshotBlocked {
        snapshot_path: &'a AbsPath,
        error: String,
        candidate_snapshot: Snapshot,
    },
    #[serde(rename = "write-blocked")]
    RecordBlocked {
        observation_path: &'a AbsPath,
        error: String,
        candidate_record: Observation,
    },
}

async fn status(system: &System<'_>, args: &Args) -> Result<Reply> {
    let cache = Cache::open(system, args)?;
    let inspection = Inspection::of(cache.stored(), &cache.observed(args)?, system.now());
    let paths = json!({"snapshot_path": cache.snapshot, "observations_path": cache.observations});
    Ok(Reply::json(&Joined {
        first: paths,
        second: inspection,
    }))
}

async fn refresh(system: &System<'_>, args: &Args) -> Result<Reply> {
    let cache = Cache::open(system, args)?;
    let hours = args.number(&TTL_HOURS)?.unwrap_or(DEFAULT_HOURS);
    let snapshot = Snapshot::new(cache.observed(args)?, hours, system.now()).map_err(|why| why.within(TTL_HOURS))?;
    let snapshot_path = &cache.snapshot;
    Ok(Reply::json(&match cache.root.put_json(snapshot_path, &snapshot) {
        Ok(()) => Answer::Refreshed {
            snapshot_path,
            snapshot,
        },
        Err(failure) => Answer::SnapshotBlocked {
            snapshot_path,
            error: failure.to_string(),
            candidate_snapshot: snapshot,
        },
    }))
}

async fn observe(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (cache, now) = (Cache::open(system, args)?, system.now());
    let snapshot = cache.stored().and_then(Result::ok);
    let record = cache.input(args, &EVENT, |event| {
        Observation::new(event, cache.host.clone(), snapshot.as_ref(), now)
    })?;
    let name = format!("{}-{}.json", now.to_string().replace([':', '.'], ""), system.new_id());
    let observation_path = &cache.observations.join(&name);
    Ok(Reply::json(&match cache.root.put_json(observation_path, &record) {
        Ok(()) => Answer::Recorded {
            observation_path,
            record,
        },
        Err(failure) => Answer::RecordBlocked {
            observation_path,
            error: failure.to_string(),
            candidate_record: record,
        },
    }))
}

impl<'a> Cache<'a> {
    fn open(system: &'a System<'a>, args: &Args) -> Result<Self> {
        let host: HostName = args
            .text(&HOST_NAME)?
            .parse()
            .map_err(|why: Invalid| why.within(HOST_NAME))?;
        let path = match args.get(&SCOPE).unwrap_or("global") {
            "project" if !args.has(&CONFIG_DIR) => project_root(system, args)?,
            "project" | "global" => user_root(system, args)?,
            other => fail!(InvalidInput, "{SCOPE} must be `global` or `project`, not `{other}`"),
        };
        let (snapshot, observations) = (
            path.join(&format!("capabilities/{host}.json")),
            path.join("observations").join(&host),
        );
        Ok(Self {
            root: StateFolder { system, path },
            host,
            snapshot,
            observations,
        })
    }

    fn observed(&self, args: &Args) -> Result<Descriptor> {
        self.input(args, &OBSERVED, |json| Descriptor::parse(json, &self.host))
    }

    fn input<T>(&self, args: &Args, flag: &Flag, parse: impl Fn(&Value) -> Result<T, Invalid>) -> Result<T> {
        let name = expand(self.root.system, args.text(flag)?)?;
        let bytes = self.root.system.open_input(&name)?.read_to_end(MAX_INPUT)?;
        Ok(json::parse(&bytes)
            .and_then(|json| parse(&json))
            .map_err(|why| why.within(&name))?)
    }

    fn stored(&self) -> Option<Result<Value, Invalid>> {
        let system = self.root.system;
        system.exists(&self.snapshot).then(|| {
            let bytes = system
                .open(&self.snapshot)
                .and_then(|file| file.read_to_end(MAX_SNAPSHOT));
            json::parse(&bytes.map_err(Invalid::from)?)
        })
    }
}

fn project_root(system: &System<'_>, args: &Args) -> Result<AbsPath> {
    let start = resolve(system, args.get(&REPO).unwrap_or("."))?;
    let mut folders = std::iter::successors(Some(start.clone()), AbsPath::parent);
    let top = folders
        .find(|folder| system.exists(&folder.join(".git")))
        .unwrap_or(start);
    Ok(top.join(".agents").join(ORCHESTRATE_SKILL))
}
