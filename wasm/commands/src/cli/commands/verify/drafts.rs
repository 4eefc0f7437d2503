//! `prepare`, `scaffold` and `digest`: help with the documents that a caller writes.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Joined, Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::command_line;
use agentkit_core::invalid;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectId};
use agentkit_core::protocol::inputs::{CONTRACT_FILE, PROFILE_FILE};
use agentkit_core::protocol::{contract, profile, review, scaffold};
use agentkit_core::verify::run::ARTIFACT_FILE;
use serde::Deserialize;

use crate::cli::flags::{InputFlag, json_word};
use crate::cli::{Command, Reply};
use crate::failure::Result;
use crate::installation::VERSION;
use crate::platform::system::System;
use crate::services::contracts;
use crate::services::verification::drafts::{self, DescribeCommitRequest};

/// Draft a contract and a profile to fill in.
#[derive(clap::Args)]
pub struct PrepareDrafts {
    /// The top of the Git worktree.
    #[arg(long, value_name = "DIR")]
    workdir: String,

    /// Write contract.json and profile.json there.
    #[arg(long, value_name = "DIR")]
    out_dir: Option<String>,
}

impl Command for PrepareDrafts {
    const NAME: &str = "prepare";
    const EXAMPLE: &str = "--workdir . --out-dir ../task";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let workdir = system.resolve_real(&self.workdir)?;
        let drafted = drafts::draft_inputs(system, &workdir);
        let Some(out_dir) = self.out_dir else {
            return Ok(Reply::json(&Joined {
                first: guide(&workdir, None),
                second: drafted,
            }));
        };

        let written = drafts::write(system, &drafted, system.resolve(&out_dir)?)?;
        Ok(Reply::json(&Joined {
            first: guide(&workdir, Some(&written.out_dir)),
            second: written,
        }))
    }
}

/// What is left to do with the drafts, and the commands that come next.
fn guide(workdir: &AbsPath, out_dir: Option<&AbsPath>) -> Value {
    let quoted_path = |name: &str| match out_dir {
        Some(dir) => command_line([&*dir.join(name)]),
        None => command_line([name]),
    };
    let contract = quoted_path(CONTRACT_FILE);
    let profile = quoted_path(PROFILE_FILE);
    let artifact = quoted_path(ARTIFACT_FILE);
    let quoted_workdir = command_line([&**workdir]);

    json!({
        "schema_version": 1,
        "kind": "prepare_scaffold_chain",
        "runtime_version": VERSION,
        "workdir": workdir,
        "notice": "No test command is guessed: a verification is worth only the checks that you give it.",
        "todo": [
            "contract: write the objective, the scope and each acceptance item",
            "profile: replace the placeholder check, and give each argv[0] its path in runtime.executable_paths",
            "profile: list the variables that checks need, the items to review and the paths to protect",
        ],
        "next_steps": [
            format!(
                "agentkit verify scaffold --kind artifact --workdir {quoted_workdir} --base-sha BASE_SHA > {artifact}"
            ),
            format!(
                "agentkit verify prepare-run --contract {contract} --profile {profile} --artifact {artifact} \
                 --workdir {quoted_workdir} --isolation-assurance user_relayed"
            ),
        ],
    })
}

/// Print one sealed draft, or the Artifact Ref of a commit.
#[derive(clap::Args)]
pub struct ScaffoldDocument {
    /// contract, profile, artifact, bundle or review.
    #[arg(long, value_name = "KIND", value_parser = json_word::<ScaffoldKind>)]
    kind: ScaffoldKind,

    /// The top of the Git worktree.
    #[arg(long, value_name = "DIR")]
    workdir: Option<String>,

    /// For an artifact or bundle: the base commit's full id.
    #[arg(long, value_name = "SHA")]
    base_sha: Option<String>,

    /// The commit to verify [default: HEAD].
    #[arg(long, value_name = "SHA")]
    artifact_sha: Option<String>,

    /// For a review: the review input, or the bundle.
    #[arg(long, value_name = "FILE")]
    review_input: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ScaffoldKind {
    Contract,
    Profile,
    Artifact,
    /// The first three, in one object.
    Bundle,
    Review,
}

impl Command for ScaffoldDocument {
    const NAME: &str = "scaffold";
    const EXAMPLE: &str = "--kind artifact --workdir . --base-sha \"$(git merge-base main HEAD)\"";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let document = match self.kind {
            ScaffoldKind::Contract => contracts::draft(system, &self.repository(system)?),
            ScaffoldKind::Profile => scaffold::profile(&system.new_id()),
            ScaffoldKind::Artifact => json::to_value(&self.artifact(system).await?),
            ScaffoldKind::Bundle => {
                let drafted = drafts::draft_inputs(system, &self.repository(system)?);
                let artifact = self.artifact(system).await?;
                json!({"contract": drafted.contract, "profile": drafted.profile, "artifact": artifact})
            }
            ScaffoldKind::Review => self.review(system)?,
        };
        Ok(Reply::json(&document))
    }
}

impl ScaffoldDocument {
    /// The repository that a drafted contract names. It need not exist.
    fn repository(&self, system: &System<'_>) -> Result<AbsPath> {
        system.resolve(self.workdir.as_deref().unwrap_or("."))
    }

    async fn artifact(&self, system: &System<'_>) -> Result<ArtifactRef> {
        let workdir = system.resolve_real(required("--workdir", &self.workdir)?)?;
        let base = commit_id("--base-sha", required("--base-sha", &self.base_sha)?)?;
        let commit = match &self.artifact_sha {
            Some(text) => Some(commit_id("--artifact-sha", text)?),
            None => None,
        };
        let request = DescribeCommitRequest { workdir, base, commit };
        drafts::describe_commit(system, request).await
    }

    fn review(&self, system: &System<'_>) -> Result<Value> {
        let file = required("--review-input", &self.review_input)?;
        let input_or_bundle = system.input_object(file)?;
        let review_input = input_or_bundle.get("review_input").unwrap_or(&input_or_bundle);
        let draft = scaffold::review(&system.new_id(), review_input).map_err(|problem| problem.within(file))?;
        Ok(draft)
    }
}

/// The value of a flag that only some kinds need.
fn required<'v>(flag: &str, value: &'v Option<String>) -> Result<&'v str, Invalid> {
    value.as_deref().ok_or_else(|| invalid!("{flag} is required"))
}

/// The kinds that need no commit ignore these flags, so the parser leaves them as text.
fn commit_id(flag: &str, text: &str) -> Result<ObjectId, Invalid> {
    text.parse().map_err(|problem| invalid!("{flag} {problem}"))
}

/// Print a document with its digest set, without judging it.
#[derive(clap::Args)]
pub struct SealDocument {
    /// contract, profile or review.
    #[arg(long, value_name = "KIND", value_parser = json_word::<SealedKind>)]
    kind: SealedKind,

    #[command(flatten)]
    input: InputFlag,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SealedKind {
    Contract,
    Profile,
    Review,
}

impl Command for SealDocument {
    const NAME: &str = "digest";
    const EXAMPLE: &str = "--kind review --input review.json";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let seal = match self.kind {
            SealedKind::Contract => contract::SEAL,
            SealedKind::Profile => profile::SEAL,
            SealedKind::Review => review::SEAL,
        };
        let document = system.input_object(&self.input.file)?;
        Ok(Reply::json(&seal.applied(document)))
    }
}
