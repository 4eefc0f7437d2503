//! Finds the sessions that agents keep on disk.

use std::cmp::Reverse;

use agentkit_core::agents::folders::InstallScope;
use agentkit_core::agents::sessions::FolderLevel;
use agentkit_core::agents::{AgentName, AgentSpec};
use agentkit_core::base::error::Invalid;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::alternatives;
use agentkit_core::invalid;
use agentkit_core::trace::{Reader, Trace};

use crate::failure::Result;
use crate::platform::system::System;

/// The file of the newest session that an agent held in `folder`.
pub fn newest(system: &System<'_>, folder: &AbsPath) -> Result<AbsPath> {
    let folder = system.real_path_so_far(folder);

    let mut files = Vec::new();
    for file in session_files(system, Some(&folder)) {
        if let Some(stat) = system.stat(&file)
            && stat.is_file()
        {
            files.push((stat.modified_ms, file));
        }
    }
    files.sort_by_key(|(modified_ms, _)| Reverse(*modified_ms));

    for (_, file) in files {
        if let Some(header) = read_header(system, &file)
            && !header.is_delegated
            && let Some(cwd) = &header.cwd
            && system.real_path_so_far(&AbsPath::root().join(cwd)) == folder
        {
            return Ok(file);
        }
    }
    Err(no_session(&folder).into())
}

/// The file of the session with that id, among those that are not filed by project.
pub fn with_id(system: &System<'_>, id: &str) -> Option<AbsPath> {
    // A file's name has at least the first part of the id in it.
    let first_part = id.split('-').next().unwrap_or(id);
    let has_the_id = |header: Trace| header.session_id.as_deref() == Some(id) && !header.is_delegated;

    session_files(system, None)
        .filter(|file| file.name().contains(first_part))
        .find(|file| read_header(system, file).is_some_and(has_the_id))
}

/// The files of every agent's sessions. Of those that are filed by project, it has only those of `project`.
fn session_files(system: &System<'_>, project: Option<&str>) -> impl Iterator<Item = AbsPath> {
    let agents = AgentName::alphabetical().into_iter();
    agents.flat_map(move |agent| files_in_store(system, agent.spec(), project).unwrap_or_default())
}

fn files_in_store(system: &System<'_>, spec: &AgentSpec, project: Option<&str>) -> Option<Vec<AbsPath>> {
    let store = spec.sessions.as_ref()?;
    let settings = spec
        .settings_folder
        .locate(InstallScope::User, &|name| system.variable(name))?;
    let base = system.resolve(settings.base).ok()?;
    let folder = base.join(settings.relative_path).join(store.folder);
    Some(files_below(system, &folder, store.levels, project))
}

fn files_below(system: &System<'_>, folder: &AbsPath, levels: &[FolderLevel], project: Option<&str>) -> Vec<AbsPath> {
    let mut files = Vec::new();
    for name in system.list(folder).unwrap_or_default() {
        match levels {
            [] if name.ends_with(".jsonl") => files.push(folder.join(&name)),
            [level, deeper @ ..] if level.may_hold(&name, project) => {
                files.extend(files_below(system, &folder.join(&name), deeper, project));
            }
            _ => {}
        }
    }
    files
}

/// A session, read only as far as the line that names its folder.
fn read_header(system: &System<'_>, file: &AbsPath) -> Option<Trace> {
    let mut source = system.open(file).ok()?;
    let mut no_observer = ();
    let mut reader = Reader::new(&mut no_observer, &());

    while let Some(chunk) = source.chunk().ok()? {
        for line in chunk.split_inclusive(|byte| *byte == b'\n') {
            reader.push(line).ok()?;
            if reader.so_far().cwd.is_some() {
                return reader.finish().ok();
            }
        }
    }
    reader.finish().ok()
}

fn no_session(folder: &AbsPath) -> Invalid {
    let specs = AgentName::alphabetical().into_iter().map(AgentName::spec);
    let titles: Vec<_> = specs
        .filter(|spec| spec.sessions.is_some())
        .map(|spec| spec.title)
        .collect();
    let agents = alternatives(&titles);
    invalid!(
        "found no session of {agents} for {folder}",
        hint = "run this in the folder where the agent was started, or name a trace: agentkit trace audit FILE"
    )
}
