//! Keeps a fault of the machine or of the set-up from becoming a verdict on the commit.

use std::collections::BTreeSet;

use agentkit_core::base::path::{AbsPath, file_name};
use agentkit_core::base::terminal::argv_line;
use agentkit_core::protocol::artifact::ArtifactRef;
use agentkit_core::protocol::check::CheckResult;
use agentkit_core::protocol::profile::Check;
use agentkit_core::verify::checkout::python;
use agentkit_core::verify::checkout::trouble::{self, FailureFacts};

use super::contents::Unfilled;
use crate::failure::{Result, fail};
use crate::platform::git::Git;
use crate::platform::system::System;
use crate::services::checks::CheckRunner;

/// A disk that cannot take this much is full.
const PROBE_BYTES: usize = 1 << 20;

/// Refuses a script whose interpreter is missing. The system would only say that the script does not exist.
pub fn admit_program(system: &System<'_>, program: &AbsPath) -> Result<()> {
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
    let (system, tree) = (runner.folder.system, &runner.gate.git.dir);
    let program = runner.profile.runtime.executable_paths.get(check.argv.head());
    let (false, Some(exit_code), Some(program)) = (result.passed, result.exit_code, program) else {
        return Ok(());
    };
    let log = system.read(&runner.folder.path.join(&result.log_ref))?;
    let failed = FailureFacts {
        exit_code,
        program,
        program_start: &system.read_start(program),
        log: &String::from_utf8_lossy(&log),
        ending,
        uninstalled: &uninstalled_packages(system, tree).await?,
        changed_paths: &runner
            .gate
            .git
            .changed_paths(&artifact.base_sha, &artifact.artifact_sha)
            .await?,
    };
    let advice = if let Some(trouble) = failed.trouble() {
        trouble.advice()
    } else if ending.to_ascii_lowercase().contains("no space left on device") && is_full(system, tree) {
        format!("the disk of {tree} is full; make room, or set TMPDIR to a folder on another")
    } else if let Some(advice) = Unfilled::advice(system, tree).await? {
        advice
    } else {
        return Ok(());
    };
    let command = argv_line(&result.argv);
    let output = if ending.is_empty() {
        " ".into()
    } else {
        format!(" Its output ends:\n{}\n", ending.trim_end())
    };
    fail!(
        CheckRuntimeFailure,
        "the check `{command}` failed.{output}That is no verdict on the commit: {advice}"
    )
}

/// The packages that are for set-up to install, and that it has not.
async fn uninstalled_packages(system: &System<'_>, tree: &AbsPath) -> Result<BTreeSet<String>> {
    let entries = Git::new(system, tree.clone()).entries("HEAD").await?;
    let paths: Vec<_> = entries.iter().map(|entry| &*entry.path).collect();
    let mut packages: BTreeSet<_> = python::modules(&paths)
        .keys()
        .map(|name| trouble::package_key(name))
        .collect();
    let has_node_modules = system.exists(&tree.join("node_modules"));
    for path in paths {
        let manifest = || system.read(&tree.join(path)).unwrap_or_default();
        match file_name(path) {
            "package.json" if !has_node_modules && !system.exists(&tree.join(path).join("../node_modules")) => {
                packages.extend(trouble::node_dependencies(&manifest()));
            }
            "pyproject.toml" => packages.extend(trouble::python_dependencies(&manifest())),
            "requirements.txt" => {
                packages.extend(
                    String::from_utf8_lossy(&manifest())
                        .lines()
                        .map(trouble::required_package),
                );
            }
            _ => {}
        }
    }
    Ok(packages)
}

fn is_full(system: &System<'_>, tree: &AbsPath) -> bool {
    let probe = tree.join(&format!("../{}", system.new_id()));
    let is_refused = system.create(&probe, &vec![1; PROBE_BYTES]).is_err();
    system.remove_all(&probe);
    is_refused
}
