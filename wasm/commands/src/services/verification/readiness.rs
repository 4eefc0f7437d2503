//! Looks at this machine to see whether it can run a profile's checks.

use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::profile::{CheckOutline, ProfileOutline};
use agentkit_core::protocol::readiness::{Readiness, ReadinessFacts, ReadinessProbe};

use crate::failure::{Failure, Result};
use crate::platform::git::Git;
use crate::platform::system::{Access, System};
use crate::services::checks::argument_files;
use crate::services::state_root;

/// The inputs and the places of a run that may be started. An input is its JSON, or why it could not be read.
pub struct ReadinessRequest<'r> {
    pub contract: &'r Result<Value>,
    pub profile: &'r Result<Value>,
    pub workdir: AbsPath,
    pub state_root: AbsPath,
}

/// Probes all that the checks depend on. It does not judge the inputs.
pub async fn check(system: &System<'_>, request: ReadinessRequest<'_>) -> Readiness {
    let workdir = system.real_path(&request.workdir).unwrap_or(request.workdir);
    let outline = ProfileOutline::new(request.profile.as_ref().unwrap_or(&Value::Null));

    let mut probes = vec![
        probe_git_root(system, &workdir).await,
        probe_state_root(system, &request.state_root),
    ];
    for (name, path) in &outline.executables {
        probes.push(ReadinessProbe::executable(name, path, is_executable(system, path)));
    }
    for check in &outline.checks {
        probes.push(probe_check_folder(system, &workdir, check));
        for (index, path) in argument_files(system, &workdir.join(check.directory), &check.argv) {
            let is_readable = system.can_access(Access::Read, &path);
            probes.push(ReadinessProbe::argument_file(check.id, index, &path, is_readable));
        }
    }

    let named_repository = match request.contract {
        Ok(contract) if system.exists(&workdir) => named_repository(system, contract),
        _ => None,
    };
    Readiness::from_facts(ReadinessFacts {
        workdir,
        state_root: request.state_root,
        contract_problem: request.contract.as_ref().err().map(Failure::to_string),
        profile_problem: request.profile.as_ref().err().map(Failure::to_string),
        probes,
        named_repository,
        env_allowlist: &outline.env_allowlist,
        environment: system.environment(),
    })
}

/// Whether the state root can be written or, if it does not exist yet, made.
pub(super) fn probe_state_root(system: &System<'_>, state_root: &AbsPath) -> ReadinessProbe {
    let (nearest, is_writable) = state_root::nearest_existing(system, state_root);
    ReadinessProbe::state_root(&nearest, is_writable)
}

/// Whether a check's folder exists and, with links followed, lies inside the workdir.
pub(super) fn probe_check_folder(system: &System<'_>, workdir: &AbsPath, check: &CheckOutline<'_>) -> ReadinessProbe {
    let folder = workdir.join(check.directory);
    let is_inside = match system.real_path(&folder) {
        Ok(real) => system.is_dir(&real) && real.below(workdir).is_some(),
        Err(_) => false,
    };
    ReadinessProbe::check_folder(check.id, &folder, is_inside)
}

async fn probe_git_root(system: &System<'_>, workdir: &AbsPath) -> ReadinessProbe {
    let repository = Git::new(system, workdir.clone()).repository(&[]).await;
    ReadinessProbe::git_root(workdir, repository.err().map(|failure| failure.to_string()))
}

fn is_executable(system: &System<'_>, path: &str) -> bool {
    let Ok(path) = path.parse::<AbsPath>() else {
        return false;
    };
    system.is_file(&path) && system.can_access(Access::Execute, &path)
}

/// The real path of the repository that a contract names, if it is on this machine.
fn named_repository(system: &System<'_>, contract: &Value) -> Option<AbsPath> {
    let named = contract.pointer("/environment/repository")?.as_str()?;
    system.resolve_real(named).ok()
}
