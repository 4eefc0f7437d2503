//! The files that checks run, frozen so that they cannot be swapped between stages.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::path::AbsPath;

/// A file as it was when it was frozen.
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

/// Frozen files, by an executable's name or by an [`argument_key`].
pub type Identities = BTreeMap<String, FileIdentity>;

/// The key under which the argument at `index` of a check is frozen.
pub fn argument_key(check_id: &str, index: usize) -> String {
    format!("{check_id}:{index}")
}

/// The options whose value is a file that a check reads.
///
/// Any other, such as `--junitxml=FILE`, may name a file that it writes.
const INPUT_OPTIONS: &[&str] = &[
    "--config",
    "--config-file",
    "--rcfile",
    "--project",
    "--require",
    "--import",
];

/// The arguments that could name a file, with their indexes. Of `--config=FILE`, it is the value.
pub fn file_arguments<W: AsRef<str>>(argv: &[W]) -> impl Iterator<Item = (usize, &str)> {
    let arguments = argv.iter().map(AsRef::as_ref).enumerate().skip(1);
    arguments.filter_map(|(index, word)| match word.split_once('=') {
        Some((option, value)) if INPUT_OPTIONS.contains(&option) => Some((index, value)),
        _ if word.starts_with('-') => None,
        _ => Some((index, word)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_settings_is_an_argument_and_a_report_is_not() {
        let argv = ["pytest", "-q", "--config=ci.ini", "--junitxml=out.xml", "tests/a.py"];
        assert_eq!(
            file_arguments(&argv).collect::<Vec<_>>(),
            [(2, "ci.ini"), (4, "tests/a.py")]
        );
    }
}
