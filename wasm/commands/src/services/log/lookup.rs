//! Finds the session or the run that an id of the log stands for.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::invalid;
use agentkit_core::log::{EntrySource, IdPrefix, short_id};

use super::sources;
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::agent::sessions;

/// What the user named by a path or by an id.
pub enum NamedInput {
    /// A path as the user wrote it, which need not exist.
    Path(String),
    /// The file of a session.
    Session(AbsPath),
    /// The folder of a run.
    Run(AbsPath),
}

impl NamedInput {
    /// The path to open.
    pub fn into_path(self) -> String {
        match self {
            Self::Path(written) => written,
            Self::Session(path) | Self::Run(path) => path.to_string(),
        }
    }
}

/// What `word` names. A file of that name comes first, and then the one session or run whose id starts with it.
pub fn find(system: &System<'_>, word: &str) -> Result<NamedInput> {
    let Some(prefix) = IdPrefix::new(word) else {
        return Ok(NamedInput::Path(word.to_owned()));
    };
    if system.exists(&system.resolve(word)?) {
        return Ok(NamedInput::Path(word.to_owned()));
    }

    let stored = sources::all(system).into_iter().map(|work| work.source);
    let matches: Vec<_> = stored.filter(|source| has_id(system, source, prefix)).collect();
    match matches.as_slice() {
        [] => Err(unknown(word).into()),
        [session] if session.agent.is_some() => Ok(NamedInput::Session(session.path.clone())),
        [run] => Ok(NamedInput::Run(run.path.clone())),
        several => Err(ambiguous(word, several).into()),
    }
}

/// Whether the short id or the own id of `source` starts with `prefix`.
fn has_id(system: &System<'_>, source: &EntrySource, prefix: IdPrefix<'_>) -> bool {
    if prefix.begins(&short_id(&source.path)) {
        return true;
    }
    if source.agent.is_none() {
        return prefix.begins(source.path.name());
    }
    if !prefix.may_be_named_in(&source.path) {
        return false;
    }
    let header = sessions::read_header(system, &source.path).unwrap_or_default();
    !header.is_delegated && header.session_id.is_some_and(|id| prefix.begins(&id))
}

fn unknown(word: &str) -> Invalid {
    invalid!(
        "{word} does not exist as a file, and is the id of no session or run",
        hint = "`agentkit log --all-projects` lists the ids"
    )
}

fn ambiguous(word: &str, matches: &[EntrySource]) -> Invalid {
    let count = matches.len();
    let ids = some_of(matches.iter().map(|source| short_id(&source.path)));
    invalid!(
        "{word} could mean {count} sessions or runs: {ids}",
        hint = "give one of those ids, or a path; `agentkit log --all-projects --json` has both"
    )
}
