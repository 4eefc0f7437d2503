//! The record that pip keeps of where a package came from.

use percent_encoding::percent_decode_str;

use crate::base::json::{self, Value};
use crate::base::path::AbsPath;

/// A Python package that was installed from a folder on this machine.
pub(super) struct LocalInstall {
    pub source: AbsPath,
    /// Whether it is still imported from there.
    pub is_editable: bool,
}

impl LocalInstall {
    /// Reads a package's `direct_url.json`. It is `None` for a package that came from anywhere else.
    pub fn parse(record: &[u8]) -> Option<Self> {
        let record = json::parse(record).ok()?;
        let encoded_path = record.get("url")?.as_str()?.strip_prefix("file://")?;
        let path = percent_decode_str(encoded_path).decode_utf8_lossy();
        Some(Self {
            source: path.parse().ok()?,
            is_editable: record.pointer("/dir_info/editable") == Some(&Value::Bool(true)),
        })
    }
}
