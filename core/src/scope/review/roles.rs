//! The files that play a named part in a review.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::shape;
use crate::base::error::Invalid;
use crate::base::field::is_blank;
use crate::base::json::{self, Value};
use crate::require;

/// The files that play a named part in a review, such as the task or the design.
#[derive(Debug, Deserialize)]
pub struct SourceRoles {
    /// The file of each role.
    #[serde(default, rename = "sourceRoles")]
    pub(super) paths: BTreeMap<String, String>,
    /// The roles that must each have a sound reference.
    #[serde(default, rename = "requiredSourceRoles")]
    pub(super) required: Vec<String>,
}

impl SourceRoles {
    /// Reads the roles of a scope.
    pub fn parse(scope: &Value) -> Result<Self, Invalid> {
        let roles: Self = json::decode(scope)?;
        for (name, path) in &roles.paths {
            require!(
                !is_blank(name) && !is_blank(path),
                "sourceRoles has a blank name or path, at `{name}`"
            );
        }
        for name in &roles.required {
            require!(
                roles.paths.contains_key(name),
                "requiredSourceRoles names `{name}`, which is not in sourceRoles"
            );
        }
        Ok(roles)
    }

    /// The JSON Schema of a report with these roles, to hand to the reviewer.
    pub fn report_schema(&self) -> Value {
        let names: Vec<&str> = self.paths.keys().map(String::as_str).collect();
        shape::schema(&names)
    }
}
