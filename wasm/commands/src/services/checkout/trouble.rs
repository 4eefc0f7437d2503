//! Keeps a fault of the machine or of the set-up from becoming a verdict on the commit.

use std::collections::BTreeSet;

use agentkit_core::base::path::AbsPath;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::check::CheckResult;
use agentkit_core::protocol::profile::Check;
use agentkit_core::verify::checkout::git_settings::PROMISOR;
use agentkit_core::verify::checkout::packages::{declared_packages, package_key};
use agentkit_core::verify::checkout::python;
use agentkit_core::verify::checkout::trouble::{self, EnvironmentProblem, FailureFacts};

use super::filtered::UnfilledFiles;
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::system::System;
use crate::services::checks::{CheckRunner, no_verdict};

/// A disk that cannot take this much is full.
const PROBE_BYTES: usize = 1 << 20;

/// Refuses a script whose interpreter is missing. The system would only say that the script does not exist.
pub fn expect_interpreter(system: &System<'_>, program: &AbsPath) -> Result<()> {
    if let Some(interpreter) = trouble::interpreter(&system.read_start(program))
        && !system.is_file(&interpreter)
    {
        fail!(
            CheckRuntimeFailure,
            "{program} needs the interpreter {:?}, which is missing; install it",
            &*interpreter
        );
    }
    Ok(())
}

/// Refuses the result of a check that failed for want of something. `ending` is the end of its output.
pub async fn refuse_trouble(
    runner: &CheckRunner<'_, '_>,
    artifact: &ArtifactRef,
    check: &Check,
    result: &CheckResult,
    ending: &str,
) -> Result<()> {
    if result.passed {
        return Ok(());
    }
    let Some(exit_code) = result.exit_code else {
        return Ok(());
    };
    let Some(program) = runner.profile.runtime.executable_paths.get(check.argv.head()) else {
        return Ok(());
    };

    let system = runner.folder.system;
    let git = &runner.gate.git;
    let log = system.read(&runner.folder.path.join(&result.log_ref))?;
    let facts = FailureFacts {
        exit_code,
        program,
        program_start: &system.read_start(program),
        log: &String::from_utf8_lossy(&log),
        ending,
        uninstalled: &uninstalled_packages(system, &git.dir).await?,
        changed_paths: &git.changed_paths(&artifact.base_sha, &artifact.artifact_sha).await?,
    };
    match diagnose(system, &git.dir, &facts).await? {
        Some(advice) => Err(no_verdict(&result.argv, ending, &advice)),
        None => Ok(()),
    }
}

/// What kept a failed check from testing the commit, and the next step, if anything did.
async fn diagnose(system: &System<'_>, tree: &AbsPath, facts: &FailureFacts<'_>) -> Result<Option<String>> {
    if let Some(problem) = facts.trouble() {
        return Ok(Some(advice_for(problem)));
    }
    let says_disk_is_full = facts.ending.to_ascii_lowercase().contains("no space left on device");
    if says_disk_is_full && is_full(system, tree) {
        let advice = format!("the disk of {tree} is full; make room, or set TMPDIR to a folder on another");
        return Ok(Some(advice));
    }
    UnfilledFiles::advice(system, tree).await
}

fn advice_for(problem: EnvironmentProblem) -> String {
    match problem {
        EnvironmentProblem::Program => {
            "a program that it needs is missing or cannot run here; install it, or add it with --setup".into()
        }
        EnvironmentProblem::Package => {
            "the project or its dependencies are not installed in the checkout; install them with --setup".into()
        }
        EnvironmentProblem::Network => "a download failed; check the network, and pass what it needs with --env".into(),
        EnvironmentProblem::History => format!(
            "it reads history that your partial clone lacks and the remote `{PROMISOR}` could not get; use a full clone, \
             or give --no-sandbox and pass what your git needs with --env, such as SSH_AUTH_SOCK or GIT_SSH_COMMAND"
        ),
        EnvironmentProblem::Killed => {
            "the system killed a part of it, as it does when memory runs out; free some".into()
        }
    }
}

/// The packages that are for set-up to install: those that the commit declares, and its own Python modules.
async fn uninstalled_packages(system: &System<'_>, tree: &AbsPath) -> Result<BTreeSet<String>> {
    let entries = Git::in_checkout(system, tree).entries("HEAD").await?;
    let paths: Vec<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();

    let mut packages = declared_packages(system, tree, &paths);
    packages.extend(python::modules(&paths).keys().map(|name| package_key(name)));
    Ok(packages)
}

fn is_full(system: &System<'_>, tree: &AbsPath) -> bool {
    let probe = tree.join(&format!("../{}", system.new_id()));
    let is_refused = system.create(&probe, &vec![1; PROBE_BYTES]).is_err();
    system.remove_all(&probe);
    is_refused
}
