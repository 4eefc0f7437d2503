//! `readiness`: whether this machine can run the checks. A blocker is no defect of the Artifact.

use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::check::argument_key;
use agentkit_core::protocol::profile::{CheckOutline, Outline};
use serde::Serialize;

use super::flags::{CONTRACT, PROFILE, WORKDIR};
use super::start::state_root;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::system::{Access, System};
use crate::services::checks::argument_files;

#[derive(Serialize)]
pub struct Readiness {
    pub ready: bool,
    workdir: AbsPath,
    state_root: AbsPath,
    pub blockers: Vec<Blocker>,
    checks: Vec<Probe>,
    notes: Vec<String>,
    blocker_semantics: &'static str,
}

#[derive(Serialize)]
pub struct Probe {
    pub check_id: String,
    pub ok: bool,
    pub detail: String,
}

#[derive(Serialize)]
pub struct Blocker {
    kind: &'static str,
    check_id: String,
    detail: String,
}

pub async fn readiness(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (contract, profile) = (
        system.input_object(args.text(&CONTRACT)?),
        system.input_object(args.text(&PROFILE)?),
    );
    let report = Readiness::of(system, args, &contract, &profile).await?;
    Ok(Reply::json(&report).exit_unless(report.ready, 2))
}

impl Readiness {
    pub async fn of(
        system: &System<'_>,
        args: &Args,
        contract: &Result<Value>,
        profile: &Result<Value>,
    ) -> Result<Self> {
        let workdir = system.resolve(args.text(&WORKDIR)?)?;
        let workdir = system.real_path(&workdir).unwrap_or(workdir);
        let state_root = state_root(system, args)?;
        let outline = Outline::of(profile.as_ref().unwrap_or(&Value::Null));

        let mut checks = vec![
            git_root(system, &workdir).await,
            state_root_writable(system, &state_root),
        ];
        checks.extend(
            outline
                .executables
                .iter()
                .map(|(name, path)| executable(system, name, path)),
        );
        for check in &outline.checks {
            checks.push(check_folder(system, &workdir, check));
            for (index, path) in argument_files(system, &workdir.join(check.directory), &check.argv) {
                let id = format!("argv_file:{}", argument_key(check.id, index));
                checks.push(Probe::new(
                    id,
                    system.can_access(Access::Read, &path),
                    &path,
                    "readable",
                ));
            }
        }

        let unreadable = [("contract_readable", contract), ("profile_readable", profile)].into_iter();
        let unreadable = unreadable.filter_map(|(id, input)| Some((id, input.as_ref().err()?.to_string())));
        let failed = checks
            .iter()
            .filter(|probe| !probe.ok)
            .map(|probe| (probe.check_id.as_str(), probe.detail.clone()));
        let blocker = |(id, detail): (&str, String)| Blocker {
            kind: "precondition",
            check_id: id.into(),
            detail,
        };
        let blockers: Vec<_> = unreadable.chain(failed).map(blocker).collect();
        let elsewhere = contract
            .as_ref()
            .ok()
            .and_then(|contract| repository_note(system, contract, &workdir));
        Ok(Self {
            ready: blockers.is_empty(),
            notes: elsewhere
                .into_iter()
                .chain(environment_note(system, &outline.env_allowlist))
                .collect(),
            workdir,
            state_root,
            blockers,
            checks,
            blocker_semantics: "blocked_precondition_not_artifact_defect",
        })
    }
}

impl Probe {
    fn new(check_id: impl Into<String>, ok: bool, subject: &str, quality: &str) -> Self {
        Self {
            check_id: check_id.into(),
            ok,
            detail: format!("{subject} is {}{quality}", if ok { "" } else { "not " }),
        }
    }
}

async fn git_root(system: &System<'_>, workdir: &AbsPath) -> Probe {
    let found = Git::new(system, workdir.clone()).repository(&[]).await;
    let probe = Probe::new("workdir_git_root", found.is_ok(), workdir, "the top of a Git worktree");
    Probe {
        detail: found.map_or_else(|failure| failure.to_string(), |_| probe.detail),
        ..probe
    }
}

pub fn state_root_writable(system: &System<'_>, state_root: &AbsPath) -> Probe {
    let nearest = std::iter::successors(Some(state_root.clone()), AbsPath::parent).find(|path| system.exists(path));
    let nearest = nearest.unwrap_or_else(AbsPath::root);
    Probe::new(
        "state_root_writable",
        system.is_dir(&nearest) && system.can_access(Access::Write, &nearest),
        &nearest,
        "a writable folder",
    )
}

fn executable(system: &System<'_>, name: &str, path: &str) -> Probe {
    let ok = path
        .parse()
        .is_ok_and(|path| system.is_file(&path) && system.can_access(Access::Execute, &path));
    Probe::new(
        format!("executable:{name}"),
        ok,
        path,
        "the absolute path of an executable file",
    )
}

pub fn check_folder(system: &System<'_>, workdir: &AbsPath, check: &CheckOutline<'_>) -> Probe {
    let folder = workdir.join(check.directory);
    let ok = system
        .real_path(&folder)
        .is_ok_and(|real| system.is_dir(&real) && real.below(workdir).is_some());
    Probe::new(
        format!("l0_cwd:{}", check.id),
        ok,
        &folder,
        "a folder inside the workdir",
    )
}

fn repository_note(system: &System<'_>, contract: &Value, workdir: &AbsPath) -> Option<String> {
    let named = contract.pointer("/environment/repository")?.as_str()?;
    let repository = system.real_path(&system.resolve(named).ok()?).ok()?;
    (system.exists(workdir) && repository != *workdir)
        .then(|| format!("The contract names the repository {repository}, but the workdir is {workdir}."))
}

fn environment_note(system: &System<'_>, allowlist: &[&str]) -> Option<String> {
    let is_unset = |name: &&str| !system.environment().iter().any(|(set, _)| set == name);
    let unset: Vec<_> = allowlist.iter().copied().filter(is_unset).collect();
    let unset = if unset.is_empty() {
        "none".to_owned()
    } else {
        unset.join(", ")
    };
    (!allowlist.is_empty())
        .then(|| format!("Checks get only the variables of env_allowlist. Of those, unset now: {unset}."))
}
