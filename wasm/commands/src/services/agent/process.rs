//! Running one of an agent's processes to its end, and wording what went wrong with it.

use agentkit_core::agents::AgentChoice;
use agentkit_core::base::limit::Limit;
use agentkit_core::verify::sandbox::Role;

use super::AgentRequest;
use crate::failure::{ErrorKind, Result};
use crate::platform::host::{Program, STDOUT};
use crate::platform::system::{Access, ChildExit, System};
use crate::services::sandbox;

/// The largest trace that is taken from an agent.
pub const MAX_TRACE: Limit = Limit::mib(128, "give the agent less to read");

/// How much is kept of the end of stderr, where an agent says why it failed.
const KEPT_STDERR_BYTES: usize = 64 << 10;

/// What a process printed, and what went wrong with it, if anything.
pub struct ProcessOutput {
    pub stdout: Vec<u8>,
    pub failure: Option<String>,
}

impl ProcessOutput {
    fn failed(failure: String) -> Self {
        Self {
            stdout: Vec::new(),
            failure: Some(failure),
        }
    }
}

/// Runs `program` under the request's lock and time limit. A program that cannot start, or that fails, is no error.
pub async fn run(system: &System<'_>, request: &AgentRequest<'_>, program: &Program) -> Result<ProcessOutput> {
    let child = match system.launch(program, request.sandbox) {
        Ok(child) => child,
        Err(failure) if failure.kind == ErrorKind::Interrupted => return Err(failure),
        Err(failure) => return Ok(ProcessOutput::failed(failure.to_string())),
    };
    if let Some(lock) = request.lock {
        lock.extend_to(child.pid)?;
    }

    let mut streams = KeptStreams::default();
    let mut keep = |stream, bytes: &[u8]| {
        if stream == STDOUT {
            streams.add_stdout(bytes);
        } else {
            streams.add_stderr(bytes);
        }
    };
    let exit = child.finish(request.timeout_ms, &mut keep).await?;
    if let Err(oversized) = MAX_TRACE.admit("its trace", streams.stdout_size) {
        return Ok(ProcessOutput::failed(oversized.to_string()));
    }

    let failure = match exit {
        ChildExit::Exited(0) => None,
        ChildExit::Exited(_) => {
            let advice = advice(system, request, program, &String::from_utf8_lossy(&streams.stderr_end));
            Some(format!("it {exit}{} ({advice})", streams.quoted_reason()))
        }
        ChildExit::Killed(_) => Some(format!("it {exit}")),
        ChildExit::TimedOut => Some(format!("it ran past the limit of {} s", request.timeout_ms / 1000)),
    };
    Ok(ProcessOutput {
        stdout: streams.stdout,
        failure,
    })
}

/// The next step after a process has failed, and printed `stderr`.
fn advice(system: &System<'_>, request: &AgentRequest<'_>, program: &Program, stderr: &str) -> String {
    let is_named = request.sandbox.is_none_or(|sandbox| sandbox.role == Role::Agent);
    if is_named && has_read_only_home(system) {
        return "your home folder is read-only: inside an agent's sandbox, run agentkit outside that".to_owned();
    }

    let option = request.variable_option;
    let about_variables = format!("if it lacks a variable, such as its key, pass that on with {option} NAME");

    // A named agent has all that `agentkit.toml` could lend it.
    let Some(confined) = request.sandbox.filter(|sandbox| sandbox.role == Role::ReviewerCommand) else {
        return about_variables;
    };
    let about_the_login = || format!("{about_variables}; the sandbox hides any login in your home folder");
    sandbox::blame(system, confined, program, stderr).unwrap_or_else(about_the_login)
}

/// Whether agentkit itself cannot write in the user's home, where every agent keeps its files.
fn has_read_only_home(system: &System<'_>) -> bool {
    let home = system.variable("HOME").and_then(|home| system.resolve(home).ok());
    home.is_some_and(|home| system.is_dir(&home) && !system.can_access(Access::Write, &home))
}

/// As much of a process's output as is kept.
#[derive(Default)]
struct KeptStreams {
    stdout: Vec<u8>,
    /// How many bytes it has printed on stdout, whether they were kept or not.
    stdout_size: u64,
    stderr_end: Vec<u8>,
}

impl KeptStreams {
    fn add_stdout(&mut self, bytes: &[u8]) {
        self.stdout_size += bytes.len() as u64;
        if self.stdout_size <= MAX_TRACE.bytes as u64 {
            self.stdout.extend_from_slice(bytes);
        }
    }

    fn add_stderr(&mut self, bytes: &[u8]) {
        self.stderr_end.extend_from_slice(bytes);
        let excess = self.stderr_end.len().saturating_sub(KEPT_STDERR_BYTES);
        self.stderr_end.drain(..excess);
    }

    /// Why the agent says that it failed, after a colon. It is empty if the agent says nothing.
    fn quoted_reason(&self) -> String {
        let message = AgentChoice::failure_message(&self.stdout, &self.stderr_end);
        if message.is_empty() {
            message
        } else {
            format!(": {message}")
        }
    }
}
