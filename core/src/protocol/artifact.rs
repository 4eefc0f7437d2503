//! The Artifact: one frozen commit, and the base that it changes.

use serde::{Deserialize, Serialize};

use crate::base::digest::{Digest, is_lower_hex};
use crate::base::error::Invalid;
use crate::base::field::{AtLeast, Text, Version, word};
use crate::base::json::{self, Value, present};
use crate::{checked_string, invalid, require};

/// One frozen commit, and the base that it changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Artifact Ref v1")
)]
#[serde(deny_unknown_fields)]
pub struct ArtifactRef {
    pub schema_version: Version<1>,
    /// `manage-worktrees` needs `worktree_id` and `ownership_epoch`.
    pub provider: ArtifactProvider,
    /// Opaque: it is compared with nothing.
    pub repository_id: Text,
    pub object_format: ObjectFormat,
    pub base_sha: ObjectId,
    pub artifact_sha: ObjectId,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub branch_hint: Option<String>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub worktree_id: Option<Text>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub ownership_epoch: Option<AtLeast<1>>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub target_sha: Option<String>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub ordered_input_shas: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub batch_fingerprint: Option<String>,
}

crate::words! {
    in "kebab-case":

    /// Who made the commit available.
    pub enum ArtifactProvider { ManageWorktrees, CallerSupplied }
}

crate::words! {
    /// The hash by which a Git repository names its objects.
    pub enum ObjectFormat { Sha1, Sha256 }
}

checked_string!(
    /// The full id of a Git object. It can never be taken for an option or a ref.
    ObjectId, is_a_full_id, { "pattern": "^(?:[0-9a-f]{40}|[0-9a-f]{64})$" }
);

fn is_a_full_id(text: &str) -> Result<(), Invalid> {
    require!(
        matches!(text.len(), 40 | 64) && is_lower_hex(text),
        "must be a full commit id, as `git rev-parse` prints it, not `{text}`"
    );
    Ok(())
}

impl ArtifactRef {
    /// The Artifact Ref of a commit in a worktree that the caller manages.
    pub fn caller_supplied(repository_id: Text, object_format: ObjectFormat, base: ObjectId, commit: ObjectId) -> Self {
        Self {
            schema_version: Version,
            provider: ArtifactProvider::CallerSupplied,
            repository_id,
            object_format,
            base_sha: base,
            artifact_sha: commit,
            branch_hint: None,
            worktree_id: None,
            ownership_epoch: None,
            target_sha: None,
            ordered_input_shas: None,
            batch_fingerprint: None,
        }
    }

    /// Decodes an Artifact Ref, or names each breach.
    pub fn examine(json: &Value) -> Result<Self, Vec<Invalid>> {
        let artifact: Self = json::decode_all(json)?;

        let mut breaches = Vec::new();
        if artifact.provider == ArtifactProvider::ManageWorktrees {
            for key in ["worktree_id", "ownership_epoch"] {
                if json.get(key).is_none() {
                    breaches.push(invalid!("{key} is required with manage-worktrees"));
                }
            }
        }
        if breaches.is_empty() {
            Ok(artifact)
        } else {
            Err(breaches)
        }
    }

    /// Refuses a commit id that does not have the length of the Artifact's object format.
    pub fn check_commit_ids(&self) -> Result<(), Invalid> {
        for (field, id) in self.commits() {
            self.object_format.fits(field, id)?;
        }
        Ok(())
    }

    /// The two commits, each with the name of its field.
    pub fn commits(&self) -> [(&'static str, &ObjectId); 2] {
        [("base_sha", &self.base_sha), ("artifact_sha", &self.artifact_sha)]
    }
}

impl ObjectFormat {
    /// The format that a full id is in.
    pub fn from_id(id: &str) -> Self {
        if id.len() == 64 { Self::Sha256 } else { Self::Sha1 }
    }

    /// Refuses an `id`, from the field `name`, that does not have this format's length.
    pub fn fits(self, name: &str, id: &str) -> Result<(), Invalid> {
        let digits = match self {
            Self::Sha1 => 40,
            Self::Sha256 => 64,
        };
        require!(
            id.len() == digits && is_lower_hex(id),
            "{name} must have the {digits} hex digits of {}",
            word(&self)
        );
        Ok(())
    }

    /// Names a repository by its root commits, which all its clones share.
    pub fn repository_identity(self, mut roots: Vec<&str>) -> String {
        roots.sort();
        format!("git:{}:{}", word(&self), Digest::of_json(&roots.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;
    use crate::protocol::samples::{self, assert_answer};

    /// Changes the sample Artifact Ref, and expects exactly these breaches.
    #[track_caller]
    fn check(changes: Value, expected: &[&str]) {
        let examined = ArtifactRef::examine(&samples::artifact_json(changes));
        assert_eq!(samples::breaches(examined), expected);
    }

    #[test]
    fn a_commit_is_named_by_its_full_id() {
        check(json!({"/artifact_sha": "c".repeat(64)}), &[]);
        for id in ["HEAD", "bbbbbbb", &"B".repeat(40), &"b".repeat(41)] {
            let refusal = format!("artifact_sha must be a full commit id, as `git rev-parse` prints it, not `{id}`");
            check(json!({"/artifact_sha": id}), &[&refusal]);
        }
    }

    #[test]
    fn a_managed_worktree_names_its_owner() {
        check(
            json!({"/provider": "manage-worktrees", "/worktree_id": "w", "/ownership_epoch": 1}),
            &[],
        );
        check(
            json!({"/provider": "manage-worktrees"}),
            &[
                "worktree_id is required with manage-worktrees",
                "ownership_epoch is required with manage-worktrees",
            ],
        );
    }

    #[test]
    fn both_ids_are_in_the_object_format() {
        for (changes, expected) in [
            (json!({}), Ok(())),
            (
                json!({"/artifact_sha": "c".repeat(64)}),
                Err("artifact_sha must have the 40 hex digits of sha1"),
            ),
            (
                json!({"/object_format": "sha256"}),
                Err("base_sha must have the 64 hex digits of sha256"),
            ),
        ] {
            assert_answer(samples::artifact(changes).check_commit_ids(), expected);
        }
    }

    #[test]
    fn a_repository_is_known_by_its_root_commits_in_any_order() {
        let expected = format!("git:sha1:{}", Digest::of_bytes(br#"["a","b"]"#));
        assert_eq!(ObjectFormat::Sha1.repository_identity(vec!["b", "a"]), expected);
    }
}
