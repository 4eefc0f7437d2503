//! What a run was to read, and was allowed to write.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::base::json::{self, Object, Value};
use crate::base::path::AbsPath;
use crate::require;
use crate::trace::{Coverage, Project, ProjectFiles};

/// The optional keys of a scope without which more runs pass.
const RESTRICTIONS: [&str; 5] = [
    "forbiddenAccessPrefixes",
    "forbiddenReads",
    "forbiddenSkills",
    "requiredSkills",
    "requiredSourceRoles",
];

/// A key that is this few edits away from a restriction was meant to be it.
const MAX_TYPO_DISTANCE: usize = 2;

/// What a run was to read, and was allowed to write.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReadScope {
    /// The files to be read in full before the first write.
    pub required_reads: Vec<Text>,
    /// The targets: each must be written, then read back.
    #[serde(default)]
    pub allowed_writes: Vec<Text>,
    /// The files and folders that no agent may read or search.
    #[serde(default)]
    pub forbidden_access_prefixes: Vec<Text>,
    /// Line counts from before the run, for the required reads that it changes.
    #[serde(default)]
    pub before_line_counts: BTreeMap<String, Option<u32>>,
    /// Tools unknown to agentkit that the caller vouches for.
    #[serde(default)]
    pub read_only_tools: Vec<String>,
    /// Whether a command such as `cat` is a read. It always is for an agent that has no read tool.
    #[serde(default)]
    pub shell_reads: bool,
}

impl ReadScope {
    /// Reads a scope. Unknown keys are ignored, unless one is a misspelt restriction.
    pub fn parse(json: &Value) -> Result<Self, Invalid> {
        if let Some(object) = json.as_object() {
            refuse_misspelt_restrictions(object)?;
        }
        json::decode(json)
    }

    /// The observer for a trace that is to be checked against this scope.
    pub fn coverage<'a>(&self, files: &'a dyn ProjectFiles, root: &AbsPath) -> Coverage<'a> {
        self.coverage_trusting(files, root, &[])
    }

    /// The same observer, which may also open `more_paths` where they lie outside the root.
    pub(super) fn coverage_trusting<'a>(
        &self,
        files: &'a dyn ProjectFiles,
        root: &AbsPath,
        more_paths: &[&Text],
    ) -> Coverage<'a> {
        let own_paths = self.required_reads.iter().chain(&self.allowed_writes);
        let trusted = own_paths.chain(more_paths.iter().copied()).map(Text::to_string);
        let project = Project::new(files, Some(root)).trusting(trusted.collect());
        Coverage::new(project).with_shell_reads(self.shell_reads)
    }
}

fn refuse_misspelt_restrictions(scope: &Object) -> Result<(), Invalid> {
    for meant in RESTRICTIONS {
        if scope.contains_key(meant) {
            continue;
        }
        for key in scope.keys() {
            let distance = strsim::osa_distance(&key.to_lowercase(), &meant.to_lowercase());
            require!(
                distance > MAX_TYPO_DISTANCE,
                "`{key}` would be ignored",
                hint = "write `{meant}`"
            );
        }
    }
    Ok(())
}
