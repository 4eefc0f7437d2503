//! What a run was to read, and was allowed to write.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::error::Invalid;
use crate::base::field::Text;
use crate::base::json::{self, Value};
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

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ReadScope"))]
#[serde(rename_all = "camelCase")]
pub struct ReadScope {
    /// To be read in full before the first write.
    pub required_reads: Vec<Text>,
    /// The targets: each must be written, then read back.
    #[serde(default)]
    pub allowed_writes: Vec<Text>,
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
    /// Unknown keys are ignored, unless one is a misspelt restriction.
    pub fn parse(json: &Value) -> Result<Self, Invalid> {
        for meant in RESTRICTIONS.into_iter().filter(|key| json.get(key).is_none()) {
            for key in json.as_object().into_iter().flat_map(|object| object.keys()) {
                let distance = strsim::osa_distance(&key.to_lowercase(), &meant.to_lowercase());
                require!(distance > 2, "`{key}` would be ignored; write `{meant}`");
            }
        }
        json::decode(json)
    }

    /// The observer for a trace that is to be checked against this scope.
    pub fn coverage<'a>(&self, files: &'a dyn ProjectFiles, root: &AbsPath) -> Coverage<'a> {
        self.coverage_trusting(files, root, [].into_iter())
    }

    /// It may also open `more` files outside the root.
    pub(super) fn coverage_trusting<'a, 'p>(
        &'p self,
        files: &'a dyn ProjectFiles,
        root: &AbsPath,
        more: impl Iterator<Item = &'p Text>,
    ) -> Coverage<'a> {
        let trusted = self
            .required_reads
            .iter()
            .chain(&self.allowed_writes)
            .chain(more)
            .map(Text::to_string);
        Coverage::new(Project::new(files, Some(root)).trusting(trusted.collect())).with_shell_reads(self.shell_reads)
    }
}
