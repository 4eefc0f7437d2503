//! What a commit changes, gathered once for the notices, the reviewer and the proof.

use agentkit_core::agents::launch::VariableName;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Scrubber;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::profile::Profile;
use agentkit_core::verify::change::{DiffDraft, FileChange};

use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::system::{InterruptPoller, System};
use crate::services::checkout::{ResumeState, isolation};

pub struct CommitChange {
    pub files: Vec<FileChange>,
    /// Not redacted.
    pub diff: String,
    /// It knows the caller's secrets, and the private keys in these files.
    pub scrubber: Scrubber,
}

impl CommitChange {
    pub async fn gather(
        system: &System<'_>,
        origin: &Git<'_>,
        tree: &AbsPath,
        ArtifactRef {
            base_sha: base,
            artifact_sha: commit,
            ..
        }: &ArtifactRef,
        memo: &ResumeState,
        profile: &Profile,
    ) -> Result<Self> {
        let mut files = origin.changes(base, commit).await?;
        let generated = Git::new(system, tree.clone())
            .generated(base, files.iter().flat_map(FileChange::paths))
            .await?;
        let environment = isolation::environment(system, &memo.variables);
        let mut scrubber = Scrubber::for_environment(&environment)
            .with_passed(&profile.environment(&environment))
            .with_passed(&VariableName::select(&memo.reviewer_variables, system.environment()));
        let mut pauses = InterruptPoller::new(system);
        for file in &mut files {
            pauses.stop_if_interrupted().await?;
            let is_generated = file.paths().all(|path| generated.contains(path));
            file.is_generated = is_generated;
            file.before
                .iter()
                .chain(&file.after)
                .for_each(|blob| scrubber.learn_file(&blob.bytes));
        }
        let mut diff = DiffDraft::of(&files);
        while diff.step()? {
            pauses.stop_if_interrupted().await?;
        }
        Ok(Self {
            diff: diff.finish(),
            files,
            scrubber,
        })
    }
}
