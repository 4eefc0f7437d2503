//! The host cache on disk: one snapshot of each host's tools, and a folder of observations about it.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Value};
use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::worker::HostName;
use agentkit_core::orchestrate::worker::cache::{Inspection, Observation, Snapshot, SnapshotLifetime};
use agentkit_core::orchestrate::worker::descriptor::Descriptor;
use serde::Serialize;

use super::config;
use crate::failure::Result;
use crate::platform::store::StateFolder;
use crate::platform::system::System;

const MAX_INPUT: Limit = Limit::kib(256, "list only the names of the tools and their parameters");

/// Indenting makes a snapshot several times larger than its descriptor.
const MAX_SNAPSHOT: Limit = Limit::mib(4, "refresh it");

/// Which host's cache is meant, and where it is kept.
pub struct CacheLocation {
    pub host: HostName,
    pub scope: CacheScope,
    /// For a project's cache: a folder in the repository, if not the working directory.
    pub repository: Option<String>,
    /// The cache's root folder, whatever the scope.
    pub config_dir: Option<String>,
}

/// Whose cache it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CacheScope {
    /// The user's, for every project.
    Global,
    /// One repository's.
    Project,
}

/// Where a host's cache is, and whether its snapshot still holds.
#[derive(Serialize)]
pub struct CacheStatus {
    pub snapshot_path: AbsPath,
    pub observations_path: AbsPath,
    #[serde(flatten)]
    pub inspection: Inspection,
}

/// What came of a refresh.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum RefreshReport {
    Refreshed {
        snapshot_path: AbsPath,
        snapshot: Snapshot,
    },
    /// A sandbox may forbid the write. The caller then gets the snapshot back, and can go on with it.
    WriteBlocked {
        snapshot_path: AbsPath,
        error: String,
        candidate_snapshot: Snapshot,
    },
}

/// What came of noting an observation.
#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum ObserveReport {
    Recorded {
        observation_path: AbsPath,
        record: Observation,
    },
    /// A sandbox may forbid the write. The caller then gets the record back.
    WriteBlocked {
        observation_path: AbsPath,
        error: String,
        candidate_record: Observation,
    },
}

/// Compares the stored snapshot with the descriptor in `observed_file`.
pub fn status(system: &System<'_>, location: CacheLocation, observed_file: &str) -> Result<CacheStatus> {
    let cache = HostCache::open(system, location)?;
    let stored = cache.read_snapshot();
    let observed = read_input(system, observed_file, |json| Descriptor::parse(json, &cache.host))?;
    Ok(CacheStatus {
        snapshot_path: cache.snapshot_path(),
        observations_path: cache.observations_path(),
        inspection: Inspection::new(stored, &observed, system.now()),
    })
}

/// Stores the descriptor in `observed_file` as the host's snapshot.
pub fn refresh(
    system: &System<'_>,
    location: CacheLocation,
    observed_file: &str,
    lifetime: SnapshotLifetime,
) -> Result<RefreshReport> {
    let cache = HostCache::open(system, location)?;
    let observed = read_input(system, observed_file, |json| Descriptor::parse(json, &cache.host))?;
    let snapshot = Snapshot::new(observed, lifetime, system.now());

    let snapshot_path = cache.snapshot_path();
    match cache.root.put_json(&snapshot_path, &snapshot) {
        Ok(()) => Ok(RefreshReport::Refreshed {
            snapshot_path,
            snapshot,
        }),
        Err(failure) => Ok(RefreshReport::WriteBlocked {
            snapshot_path,
            error: failure.to_string(),
            candidate_snapshot: snapshot,
        }),
    }
}

/// Stores the event in `event_file` as a lead for the next refresh.
pub fn observe(system: &System<'_>, location: CacheLocation, event_file: &str) -> Result<ObserveReport> {
    let cache = HostCache::open(system, location)?;
    let now = system.now();
    let snapshot = cache.read_snapshot().and_then(Result::ok);
    let record = read_input(system, event_file, |event| {
        Observation::new(event, cache.host.clone(), snapshot.as_ref(), now)
    })?;

    let time = now.to_string().replace([':', '.'], "");
    let file_name = format!("{time}-{}.json", system.new_id());
    let observation_path = cache.observations_path().join(&file_name);
    match cache.root.put_json(&observation_path, &record) {
        Ok(()) => Ok(ObserveReport::Recorded {
            observation_path,
            record,
        }),
        Err(failure) => Ok(ObserveReport::WriteBlocked {
            observation_path,
            error: failure.to_string(),
            candidate_record: record,
        }),
    }
}

/// The files of one host.
struct HostCache<'a> {
    root: StateFolder<'a>,
    host: HostName,
}

impl<'a> HostCache<'a> {
    fn open(system: &'a System<'a>, location: CacheLocation) -> Result<Self> {
        let path = if location.scope == CacheScope::Project && location.config_dir.is_none() {
            config::project_root(system, location.repository.as_deref().unwrap_or("."))?
        } else {
            config::user_root(system, location.config_dir.as_deref())?
        };
        Ok(Self {
            root: StateFolder { system, path },
            host: location.host,
        })
    }

    fn snapshot_path(&self) -> AbsPath {
        self.root.path.join(&format!("capabilities/{}.json", self.host))
    }

    fn observations_path(&self) -> AbsPath {
        self.root.path.join("observations").join(&self.host)
    }

    /// What came of reading the snapshot, if there is one.
    fn read_snapshot(&self) -> Option<Result<Value, Invalid>> {
        let system = self.root.system;
        let path = self.snapshot_path();
        if !system.exists(&path) {
            return None;
        }
        match system.open(&path).and_then(|file| file.read_to_end(MAX_SNAPSHOT)) {
            Ok(bytes) => Some(json::parse(&bytes)),
            Err(failure) => Some(Err(failure.into())),
        }
    }
}

/// The small JSON file that the user named, as `parse` reads it.
fn read_input<T>(system: &System<'_>, name: &str, parse: impl Fn(&Value) -> Result<T, Invalid>) -> Result<T> {
    let name = config::expand_home(system, name)?;
    let bytes = system.open_input(&name)?.read_to_end(MAX_INPUT)?;
    let parsed = json::parse(&bytes).and_then(|json| parse(&json));
    Ok(parsed.map_err(|problem| problem.within(&name))?)
}
