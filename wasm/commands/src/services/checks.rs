//! The check runner: frozen files, a bare environment, a time limit and a redacted log, between two Git gates.

use agentkit_core::audit::summary::RunnerSummary;
use agentkit_core::base::digest::Digest;
use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::Value;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::redact::Redactor;
use agentkit_core::protocol::check::{
    CheckLog, CheckResult, FileIdentity, Identities, Objection, argument_key, file_arguments,
};
use agentkit_core::protocol::inputs::{InputContext, Inputs};
use agentkit_core::protocol::profile::{Check, Profile};

use crate::failure::{ErrorKind, Failure, Result, fail};
use crate::installation;
use crate::platform::git::GatedWorkdir;
use crate::platform::host::Program;
use crate::platform::store::{Lock, StateFolder};
use crate::platform::system::{Child, ChildExit, LaunchPurpose, System};

/// How many of the last lines of each stream are kept for a report.
const LAST_LINES: usize = 25;

pub struct CheckRunner<'r, 'a> {
    pub gate: &'r mut GatedWorkdir<'a>,
    pub profile: &'r Profile,
    pub surroundings: CheckEnvironment,
    pub executables: &'r Identities,
    pub argument_files: &'r Identities,
    /// Where the logs go.
    pub folder: &'r StateFolder<'a>,
    pub lock: &'r Lock<'a>,
}

/// The variables that commands are given, and what is taken out of their output.
pub struct CheckEnvironment {
    pub variables: Vec<(String, String)>,
    pub redactor: Redactor,
}

pub struct CheckLimits {
    pub timeout_ms: u64,
    pub max_log_bytes: u64,
}

/// How a command ended, and its redacted output.
pub struct FinishedCommand {
    pub ending: ChildExit,
    pub log: String,
    /// The true end, even if the log was cut.
    pub last_lines: String,
    pub summary: RunnerSummary,
}

impl CheckEnvironment {
    pub fn new(system: &System<'_>, profile: &Profile) -> Self {
        let variables = profile.environment(system.environment());
        Self {
            redactor: Redactor::for_environment(&variables),
            variables,
        }
    }

    pub fn path(&self) -> &str {
        self.variables
            .iter()
            .find(|(name, _)| name == "PATH")
            .map_or("", |(_, path)| path)
    }
}

/// Waits for a command. The lock stays taken for as long as it runs.
pub async fn watch(
    child: Child<'_>,
    lock: &Lock<'_>,
    limits: CheckLimits,
    redactor: &Redactor,
) -> Result<FinishedCommand> {
    lock.extend_to(child.pid)?;
    let mut log = CheckLog::new(limits.max_log_bytes);
    let ending = child.finish_into(limits.timeout_ms, &mut log).await?;
    let last_lines = log.ending(LAST_LINES, redactor);
    let summary = log.take_summary();
    Ok(FinishedCommand {
        ending,
        log: log.finish(redactor),
        last_lines,
        summary,
    })
}

impl CheckRunner<'_, '_> {
    /// Runs one check, and returns the end of its output too. The gate that follows it serves the next check too.
    pub async fn run(&mut self, check: &Check) -> Result<(CheckResult, String)> {
        let (system, id) = (self.folder.system, &check.check_id);
        let cannot_run = |failure: Failure| match failure.kind {
            ErrorKind::Interrupted => failure,
            _ => ErrorKind::CheckRuntimeFailure
                .because(format_args!("the check `{id}` cannot run: {}", failure.to_string())),
        };
        let program = self.program(check).map_err(cannot_run)?;
        let child = system.launch(LaunchPurpose::Check, &program).map_err(cannot_run)?;
        let limits = CheckLimits {
            timeout_ms: check.timeout_ms.get(),
            max_log_bytes: self.profile.runtime.max_log_bytes.get(),
        };
        let FinishedCommand {
            ending,
            log,
            last_lines,
            summary,
        } = watch(child, self.lock, limits, &self.surroundings.redactor).await?;
        let exit_code = match ending {
            ChildExit::Exited(code) => Some(code.into()),
            ChildExit::TimedOut => None,
            ChildExit::Killed(_) => fail!(CheckRuntimeFailure, "the check `{id}` {ending}"),
        };
        self.gate
            .pass_again()
            .await
            .map_err(|failure| failure.within(format_args!("after the check `{id}`")))?;

        let result = CheckResult::new(check, exit_code, Digest::of_bytes(log.as_bytes())).with_objection_from(&summary);
        if result.objection == Some(Objection::StatusHidden) {
            fail!(
                CheckRuntimeFailure,
                "the check `{id}` hides how its tests ended, so it gives no verdict; keep their whole output and their \
                 status, as in bash -c 'set -eo pipefail; npm test | tee test.log'"
            );
        }
        self.folder.put(&result.log_ref, log.as_bytes())?;
        Ok((result, last_lines))
    }

    /// What to start, if the files that it depends on are still the frozen ones.
    fn program(&self, check: &Check) -> Result<Program> {
        let (system, name) = (self.folder.system, check.argv.head());
        let (Some(path), Some(executable)) = (
            self.profile.runtime.executable_paths.get(name),
            self.executables.get(name),
        ) else {
            fail!(CheckRuntimeFailure, "`{name}` was not frozen");
        };
        let arguments =
            (1..check.argv.len()).filter_map(|index| self.argument_files.get(&argument_key(&check.check_id, index)));
        for frozen in std::iter::once(executable).chain(arguments) {
            let path = frozen.argument_path.as_ref().unwrap_or(path);
            if identify(system, path, frozen.argument_path.is_some())? != *frozen {
                fail!(CheckRuntimeFailure, "{path} has changed since it was frozen");
            }
        }
        Ok(Program {
            path: path.to_string(),
            args: check.argv.iter().skip(1).cloned().collect(),
            cwd: self.gate.git.dir.join(&check.cwd_rel).to_string(),
            env: self.surroundings.variables.clone(),
            stdin: Vec::new(),
            reopens_output: true,
        })
    }
}

/// Judges a contract and a profile for the installed `skill`, on this machine.
pub fn examine_inputs(
    system: &System<'_>,
    skill: &str,
    is_network_isolated: bool,
    contract: Option<&Value>,
    profile: Option<&Value>,
) -> Result<Inputs, Vec<Invalid>> {
    let setting = InputContext {
        skill: &installation::skill(skill),
        network_isolation: if is_network_isolated {
            Ok(())
        } else {
            Err("--network-isolated")
        },
        is_file: &|path| path.parse().is_ok_and(|path| system.is_file(&path)),
    };
    Inputs::examine(contract, profile, &setting)
}

pub fn freeze_executables(system: &System<'_>, profile: &Profile) -> Result<Identities> {
    let paths = profile.runtime.executable_paths.iter();
    paths
        .map(|(name, path)| Ok((name.clone(), identify(system, path, false)?)))
        .collect()
}

/// Freezes each argument that names a file at this moment.
pub fn freeze_argument_files(system: &System<'_>, profile: &Profile, workdir: &AbsPath) -> Result<Identities> {
    let mut identities = Identities::new();
    for check in profile.l0_checks.iter() {
        for (index, path) in argument_files(system, &workdir.join(&check.cwd_rel), &check.argv) {
            identities.insert(argument_key(&check.check_id, index), identify(system, &path, true)?);
        }
    }
    Ok(identities)
}

/// The arguments that name regular files, from the check's folder, with their indexes.
pub fn argument_files(system: &System<'_>, folder: &AbsPath, argv: &[impl AsRef<str>]) -> Vec<(usize, AbsPath)> {
    let paths = file_arguments(argv).map(|(index, word)| (index, system.join_through_links(folder, word)));
    paths.filter(|(_, path)| system.is_file(path)).collect()
}

fn identify(system: &System<'_>, named: &AbsPath, is_argument: bool) -> Result<FileIdentity> {
    let path = system.real_path(named)?;
    let Some(stat) = system.stat(&path).filter(|stat| stat.is_file()) else {
        fail!(RuntimeError, "{path} is no file")
    };
    let digest = system.hash_file(&path)?;
    Ok(FileIdentity {
        argument_path: is_argument.then(|| named.clone()),
        path,
        size: stat.size,
        mode: stat.mode,
        digest,
    })
}
