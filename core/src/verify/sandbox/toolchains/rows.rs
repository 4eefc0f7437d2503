//! The types of the tables' rows, and the short words in which rows are written.

use super::folder_in;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;
use crate::verify::sandbox::settings_files::{SettingsFormat, may_hold_a_login};

/// One tool's folder.
pub struct ToolFolder {
    /// The places where it may be, the tool's first choice first. Each that exists is lent.
    pub places: &'static [Place],
    pub parts: &'static [Part],
}

/// A path from the folder that a variable names.
#[derive(Clone, Copy)]
pub struct Place {
    pub variable: &'static str,
    path: &'static str,
}

/// A file or a folder in a tool's folder.
pub struct Part {
    /// Its path from there, which is empty for the folder itself.
    pub path: &'static str,
    pub kind: PartKind,
    /// What the tool says when a registry wants a login that this file may hold.
    refusals: &'static [Refusal],
}

/// The phrases that an output has all of when a registry has refused a tool. A failing test must be unlikely to print them.
pub(super) type Refusal = &'static [&'static str];

#[derive(Clone, Copy)]
pub enum PartKind {
    /// Commands read it, and cannot change it.
    Installed,
    /// It lies in a part that is lent, and holds installations, each of which may have settings with a login.
    Versions,
    /// Commands use it, and their changes stay in the run. With no overlay they get an empty one, filled by `Fallback`.
    Cache(Fallback),
    /// Commands get a copy with no secrets. Of a folder, they get such a copy of each file.
    Settings(SettingsFormat),
    /// It may hold a token, and is hidden even in a part that is lent.
    Secret,
}

/// How a tool gets at what the user's cache holds, when there is no overlay.
#[derive(Clone, Copy)]
pub enum Fallback {
    /// These entries are put into the empty cache.
    Stores(&'static [Store]),
    /// The tool itself can read a second cache, which this variable names.
    Variable(&'static str),
    /// The same, with a system property of Java.
    JavaProperty(&'static str),
}

/// Some entries of a cache.
pub struct Store {
    /// Their paths in the cache. A `*` stands for any part of a name, and a last `**` for each file below.
    pub pattern: &'static str,
    /// How the paths end of which a commit must have one, or the work would be in vain. A small store needs none.
    pub markers: &'static [&'static str],
    /// Whether they are copied. A link will do only for an entry that its tool never writes into.
    pub is_copied: bool,
    /// Past this many entries the store costs more than it saves, and its tool starts without it.
    pub limit: usize,
}

impl Place {
    /// Where it is for a command with these variables.
    pub fn locate(self, variables: &[(String, String)]) -> Option<AbsPath> {
        Some(folder_in(variables, self.variable)?.join(self.path))
    }
}

impl Part {
    /// Whether a tool says in `output` that it lacks a login, and this part, at `path`, may hold it.
    pub fn has_missed_login(&self, files: &dyn MachineFiles, path: &AbsPath, output: &str) -> bool {
        let is_said = |refusal: &Refusal| refusal.iter().all(|phrase| output.contains(phrase));
        if !self.refusals.iter().any(is_said) {
            return false;
        }
        match self.kind {
            // No word tells a login there.
            PartKind::Settings(SettingsFormat::LinesStartingWith(_)) => files.exists(path),
            _ => may_hold_a_login(files, path),
        }
    }

    /// The same part, as the file whose login is missed when a tool says one of these.
    pub(super) const fn with_login(self, refusals: &'static [Refusal]) -> Self {
        Self { refusals, ..self }
    }
}

impl PartKind {
    /// Whether commands write in or beside such a part, so that they need a private folder for it.
    pub fn needs_private_folder(self) -> bool {
        matches!(self, Self::Cache(_) | Self::Settings(_))
    }
}

impl Store {
    /// The same store, with another limit.
    pub(super) const fn up_to(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Whether a commit with these paths has a use for it.
    pub fn is_used_by(&self, paths: &[&str]) -> bool {
        let is_a_marker = |path: &&str| self.markers.iter().any(|marker| path.ends_with(marker));
        self.markers.is_empty() || paths.iter().any(is_a_marker)
    }
}

/// The markers of a store that is so small that every commit gets it.
pub(super) const ALWAYS: &[&str] = &[];

pub(super) const fn under(variable: &'static str, path: &'static str) -> Place {
    Place { variable, path }
}

pub(super) const fn named_by(variable: &'static str) -> Place {
    under(variable, "")
}

pub(super) const fn in_home(path: &'static str) -> Place {
    under("HOME", path)
}

pub(super) const fn in_cache_home(path: &'static str) -> Place {
    under("XDG_CACHE_HOME", path)
}

pub(super) const fn in_config_home(path: &'static str) -> Place {
    under("XDG_CONFIG_HOME", path)
}

pub(super) const fn in_data_home(path: &'static str) -> Place {
    under("XDG_DATA_HOME", path)
}

pub(super) const fn installed(path: &'static str) -> Part {
    part(path, PartKind::Installed)
}

pub(super) const fn versions(path: &'static str) -> Part {
    part(path, PartKind::Versions)
}

pub(super) const fn cache(path: &'static str, stores: &'static [Store]) -> Part {
    cache_with(path, Fallback::Stores(stores))
}

pub(super) const fn cache_with(path: &'static str, fallback: Fallback) -> Part {
    part(path, PartKind::Cache(fallback))
}

pub(super) const fn settings(path: &'static str, format: SettingsFormat) -> Part {
    part(path, PartKind::Settings(format))
}

pub(super) const fn secret(path: &'static str) -> Part {
    part(path, PartKind::Secret)
}

pub(super) const fn links(pattern: &'static str, markers: &'static [&'static str]) -> Store {
    Store {
        pattern,
        markers,
        is_copied: false,
        limit: 10_000,
    }
}

pub(super) const fn copies(pattern: &'static str, markers: &'static [&'static str]) -> Store {
    Store {
        pattern,
        markers,
        is_copied: true,
        limit: 3_000,
    }
}

const fn part(path: &'static str, kind: PartKind) -> Part {
    Part {
        path,
        kind,
        refusals: &[],
    }
}
