//! `scaffold`, `prepare` and `digest`: help with the documents that a caller writes.

use agentkit_core::base::json::{self, Value, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::command_line;
use agentkit_core::protocol::artifact::{ArtifactRef, ObjectId};
use agentkit_core::protocol::inputs::{CONTRACT_FILE, PROFILE_FILE};
use agentkit_core::protocol::{contract, profile, review, scaffold};
use agentkit_core::{invalid, require};
use serde::Deserialize;

use super::flags::{ARTIFACT_SHA, BASE_SHA, DIGEST_KIND, OUT_DIR, REVIEW_INPUT, SCAFFOLD_KIND, WORKDIR};
use crate::cli::commands::INPUT;
use crate::cli::{Args, Reply};
use crate::failure::{Result, fail};
use crate::installation::{self, VERIFY_SKILL, VERSION};
use crate::platform::git::{GatedWorkdir, Git};
use crate::platform::system::System;

/// The drafted profile, until the contract is written.
const WAITING_PROFILE: &str = ".profile.json.tmp";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Draft {
    Contract,
    Profile,
    Artifact,
    Bundle,
    Review,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sealed {
    Contract,
    Profile,
    Review,
}

pub async fn digest(system: &System<'_>, args: &Args) -> Result<Reply> {
    let seal = match args.choice(&DIGEST_KIND)? {
        Sealed::Contract => contract::SEAL,
        Sealed::Profile => profile::SEAL,
        Sealed::Review => review::SEAL,
    };
    Ok(Reply::json(&seal.applied(system.input_object(args.text(&INPUT)?)?)))
}

pub async fn scaffold(system: &System<'_>, args: &Args) -> Result<Reply> {
    let contract = || {
        system
            .resolve(args.get(&WORKDIR).unwrap_or("."))
            .map(|workdir| draft_contract(system, &workdir))
    };
    let profile = || scaffold::profile(&system.new_id());
    Ok(Reply::json(&match args.choice(&SCAFFOLD_KIND)? {
        Draft::Contract => contract()?,
        Draft::Profile => profile(),
        Draft::Artifact => json::to_value(&artifact(system, args).await?),
        Draft::Bundle => {
            json!({"contract": contract()?, "profile": profile(), "artifact": artifact(system, args).await?})
        }
        Draft::Review => {
            let file = args.text(&REVIEW_INPUT)?;
            let given = system.input_object(file)?;
            scaffold::review(&system.new_id(), given.get("review_input").unwrap_or(&given))
                .map_err(|problem| problem.within(file))?
        }
    }))
}

pub async fn prepare(system: &System<'_>, args: &Args) -> Result<Reply> {
    let workdir = system.resolve_real(args.text(&WORKDIR)?)?;
    let (contract, profile) = (draft_contract(system, &workdir), scaffold::profile(&system.new_id()));
    let out_dir = args.get(&OUT_DIR).map(|dir| system.resolve(dir)).transpose()?;
    let path = |name: &str| {
        command_line([out_dir
            .as_ref()
            .map_or(name.to_owned(), |dir| dir.join(name).to_string())
            .as_str()])
    };
    let (workdir_word, artifact_path) = (command_line([&*workdir]), path("artifact.json"));
    let guide = json!({
        "schema_version": 1,
        "kind": "prepare_scaffold_chain",
        "runtime_version": VERSION,
        "workdir": workdir,
        "notice": "No test command is guessed: a verification is worth only the checks that you give it.",
        "todo": ([
            "contract: write the objective, the scope and each acceptance item",
            "profile: replace the placeholder check, and give each argv[0] its path in runtime.executable_paths",
            "profile: list the variables that checks need, the items to review and the paths to protect",
        ]),
        "next_steps": [
            format!("agentkit verify scaffold --kind artifact --workdir {workdir_word} --base-sha BASE_SHA > {artifact_path}"),
            format!(
                "agentkit verify prepare-run --contract {} --profile {} --artifact {artifact_path} --workdir {workdir_word} \
                 --isolation-assurance user_relayed",
                path(CONTRACT_FILE),
                path(PROFILE_FILE),
            ),
        ],
    });
    let Some(out_dir) = out_dir else {
        return Ok(Reply::json(&json::with(
            guide,
            json!({"contract": contract, "profile": profile}),
        )));
    };

    let (contract_path, profile_path) = (out_dir.join(CONTRACT_FILE), out_dir.join(PROFILE_FILE));
    write_drafts(system, &out_dir, &json::pretty(&contract), &json::pretty(&profile))?;
    let paths = json!({"out_dir": out_dir, "contract_path": contract_path, "profile_path": profile_path});
    Ok(Reply::json(&json::with(guide, paths)))
}

/// A new folder gets both drafts or none. In one that exists, the next try finishes what a crash left half done.
fn write_drafts(system: &System<'_>, folder: &AbsPath, contract: &str, profile: &str) -> Result<()> {
    if !system.exists(folder) {
        return system.create_folder(folder, &|draft| write_drafts(system, draft, contract, profile));
    }
    let [contract_path, profile_path, waiting] =
        [CONTRACT_FILE, PROFILE_FILE, WAITING_PROFILE].map(|name| folder.join(name));
    let is_half_done = system.exists(&waiting) && system.exists(&contract_path);
    for path in [&contract_path, &profile_path].into_iter().skip(is_half_done.into()) {
        require!(!system.exists(path), "{path} exists already; choose another {OUT_DIR}");
    }
    if !is_half_done {
        system.write(&waiting, profile.as_bytes())?;
        system.write(&contract_path, contract.as_bytes())?;
    }
    system.rename(&waiting, &profile_path)
}

fn draft_contract(system: &System<'_>, workdir: &str) -> Value {
    scaffold::contract(&system.new_id(), workdir, &installation::skill(VERIFY_SKILL))
}

async fn artifact(system: &System<'_>, args: &Args) -> Result<ArtifactRef> {
    let workdir = system.resolve_real(args.text(&WORKDIR)?)?;
    let base = args
        .parsed(&BASE_SHA)?
        .ok_or_else(|| invalid!("{BASE_SHA} is required"))?;
    let repository = Git::new(system, workdir.clone()).repository(&["HEAD"]).await?;
    let commit: ObjectId = match (args.parsed(&ARTIFACT_SHA)?, repository.revisions.first()) {
        (Some(commit), _) => commit,
        (None, Some(head)) => head.parse()?,
        (None, None) => fail!(RuntimeError, "{workdir} has no commit yet"),
    };
    let mut artifact = ArtifactRef::caller_supplied("unknown".parse()?, repository.object_format, base, commit);
    artifact.repository_id = GatedWorkdir::pass(system, &workdir, &artifact, None)
        .await?
        .repository_identity
        .parse()?;
    Ok(artifact)
}
