//! The files that checks run, frozen so that they cannot be swapped between stages.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::path::AbsPath;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileIdentity {
    /// For an argument: where it points, with links unresolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument_path: Option<AbsPath>,
    /// The real path.
    pub path: AbsPath,
    pub size: u64,
    pub mode: u32,
    pub digest: Digest,
}

/// By an executable's name, or by an [`argument_key`].
pub type Identities = BTreeMap<String, FileIdentity>;

pub fn argument_key(check_id: &str, index: usize) -> String {
    format!("{check_id}:{index}")
}

/// The arguments that could name a file, with their indexes.
pub fn file_arguments<W: AsRef<str>>(argv: &[W]) -> impl Iterator<Item = (usize, &str)> {
    argv.iter().map(AsRef::as_ref).enumerate().skip(1).filter(|(_, word)| !word.starts_with('-'))
}

/// Where on this machine a Python package was installed from.
pub struct Install {
    pub source: AbsPath,
    /// It is still imported from there.
    pub is_editable: bool,
}

/// Reads a package's `direct_url.json`.
pub fn installed_from(record: &[u8]) -> Option<Install> {
    let record = crate::json::parse(record).ok()?;
    let path = record.get("url")?.as_str()?.strip_prefix("file://")?;
    let source = percent_encoding::percent_decode_str(path).decode_utf8_lossy().parse().ok()?;
    Some(Install { source, is_editable: record.pointer("/dir_info/editable") == Some(&true.into()) })
}
