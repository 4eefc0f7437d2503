//! Finds the sessions that agents keep on disk.

use std::cmp::Reverse;

use agentkit_core::agents::AgentName;
use agentkit_core::agents::setup::InstallScope;
use agentkit_core::base::path::AbsPath;
use agentkit_core::invalid;
use agentkit_core::trace::{Reader, Trace};

use crate::failure::Result;
use crate::platform::system::System;

struct Store {
    agent: AgentName,
    /// In the agent's own folder.
    folder: &'static str,
    /// The folders between it and a session: `*` is any, and `=` one that is named after the project.
    levels: &'static [&'static str],
}

const STORES: &[Store] = &[
    Store {
        agent: AgentName::Claude,
        folder: "projects",
        levels: &["="],
    },
    Store {
        agent: AgentName::Codebuddy,
        folder: "projects",
        levels: &["="],
    },
    Store {
        agent: AgentName::Codex,
        folder: "sessions",
        levels: &["*", "*", "*"],
    },
    Store {
        agent: AgentName::Gemini,
        folder: "tmp",
        levels: &["*", "chats"],
    },
];

/// How much of a project's path a folder's name is sure to keep. Agents cut a long one, and add a hash.
const KEPT_LETTERS: usize = 60;

/// The newest session that an agent held in `folder`.
pub fn newest(system: &System<'_>, folder: &AbsPath) -> Result<AbsPath> {
    let folder = system.real_path_so_far(folder);
    let stores: Vec<_> = STORES
        .iter()
        .filter_map(|store| Some((store.place(system)?, store.levels)))
        .collect();
    let files = stores
        .iter()
        .flat_map(|(place, levels)| sessions(system, place, levels, &letters(&folder)));
    let mut files: Vec<_> = files
        .filter_map(|file| Some((system.stat(&file).filter(|stat| stat.is_file())?.modified_ms, file)))
        .collect();
    files.sort_by_key(|(modified, _)| Reverse(*modified));
    let is_here = |trace: Trace| {
        !trace.is_delegated
            && trace
                .cwd
                .is_some_and(|cwd| system.real_path_so_far(&AbsPath::root().join(&cwd)) == folder)
    };
    let found = files
        .into_iter()
        .map(|(_, file)| file)
        .find(|file| opening(system, file).is_some_and(is_here));
    found.ok_or_else(|| {
        let agents = "Claude Code, CodeBuddy, Codex or Gemini CLI";
        invalid!("found no session of {agents} for {folder}; run this in the folder where the agent was started, or name a trace: agentkit trace audit FILE").into()
    })
}

/// The file of the session with that id, among those that are not filed by project.
pub fn with_id(system: &System<'_>, id: &str) -> Option<AbsPath> {
    let start = id.split('-').next().unwrap_or(id);
    let stores = STORES
        .iter()
        .filter_map(|store| Some((store.place(system)?, store.levels)));
    let mut files = stores.flat_map(|(place, levels)| sessions(system, &place, levels, ""));
    let has_it = |trace: Trace| trace.session_id.as_deref() == Some(id) && !trace.is_delegated;
    files.find(|file| file.name().contains(start) && opening(system, file).is_some_and(has_it))
}

impl Store {
    fn place(&self, system: &System<'_>) -> Option<AbsPath> {
        let place = self.agent.folder(InstallScope::User, &|name| system.variable(name))?;
        Some(system.resolve(place.base).ok()?.join(place.way).join(self.folder))
    }
}

fn sessions(system: &System<'_>, folder: &AbsPath, levels: &[&str], project: &str) -> Vec<AbsPath> {
    let names = system.list(folder).unwrap_or_default().into_iter();
    let Some((level, below)) = levels.split_first() else {
        return names
            .filter(|name| name.ends_with(".jsonl"))
            .map(|name| folder.join(&name))
            .collect();
    };
    let fits = |name: &String| *level == "*" || level == name || *level == "=" && letters(name) == project;
    names
        .filter(fits)
        .flat_map(|name| sessions(system, &folder.join(&name), below, project))
        .collect()
}

/// What is left of a path however an agent makes a folder's name of it.
fn letters(path: &str) -> String {
    path.chars()
        .filter(char::is_ascii_alphanumeric)
        .take(KEPT_LETTERS)
        .collect::<String>()
        .to_ascii_lowercase()
}

/// A session as far as the line that names its folder.
fn opening(system: &System<'_>, file: &AbsPath) -> Option<Trace> {
    let (mut source, mut unobserved) = (system.open(file).ok()?, ());
    let mut reader = Reader::new(&mut unobserved, &());
    while reader.so_far().cwd.is_none()
        && let Some(chunk) = source.chunk().ok()?
    {
        for line in chunk.split_inclusive(|byte| *byte == b'\n') {
            if reader.so_far().cwd.is_none() {
                reader.push(line).ok()?;
            }
        }
    }
    reader.finish().ok()
}
