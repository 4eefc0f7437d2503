//! The one agent launcher: a fresh, read-only run of an agent CLI, and the trace that proves what it read.

pub mod sessions;

use agentkit_core::agents::AgentName;
use agentkit_core::agents::launch::{Launch, LaunchRequest, LaunchStep, VariableName, error_in_event};
use agentkit_core::base::field::word;
use agentkit_core::base::limit::Limit;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::command_line;
use agentkit_core::shell::CommandLine;
use agentkit_core::trace::Reader;
use agentkit_core::{invalid, require};
use serde::{Deserialize, Serialize};

use crate::failure::{ErrorKind, Result};
use crate::platform::host::{Program, STDOUT};
use crate::platform::store::Lock;
use crate::platform::system::{ChildExit, LaunchPurpose, System};

const MAX_TRACE: Limit = Limit::mib(128, "give the agent less to read");

/// From its end, where an agent says why it failed.
const KEPT_STDERR_BYTES: usize = 64 << 10;

/// Which agent the user asked for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentChoice {
    Named(AgentName),
    /// It takes the prompt on stdin, and prints a trace.
    Command(CommandLine),
}

/// What the user said of the agent to start.
#[derive(Clone)]
pub struct AgentOptions {
    pub choice: Option<AgentChoice>,
    /// The variables that the agent gets besides its usual login.
    pub extra_variables: Vec<VariableName>,
    /// What the user calls the option for those variables. The advice after a failure names it.
    pub variable_option: &'static str,
}

/// An agent whose program was found.
pub struct Agent {
    choice: AgentChoice,
    program: AbsPath,
}

/// One run of an agent.
pub struct AgentRequest<'a> {
    pub launch: LaunchRequest<'a>,
    /// As in [`AgentOptions`].
    pub variable_option: &'a str,
    pub timeout_ms: u64,
    /// It stays taken for as long as the agent runs.
    pub lock: Option<&'a Lock<'a>>,
}

pub struct Transcript {
    pub trace: String,
    /// What went wrong with the process, if anything. It is not redacted.
    pub failure: Option<String>,
}

/// What a process printed, and what went wrong with it, if anything.
struct Output {
    stdout: Vec<u8>,
    failure: Option<String>,
}

impl Transcript {
    fn not_started(reason: &str) -> Self {
        Self {
            trace: String::new(),
            failure: Some(format!("it was not started: {reason}")),
        }
    }
}

impl Agent {
    /// Looks from the caller's folder, so that the project cannot supply the program.
    pub fn find(system: &System<'_>, choice: AgentChoice) -> Result<Self> {
        let name = match &choice {
            AgentChoice::Named(name) => word(name),
            AgentChoice::Command(command) => command.program().to_owned(),
        };
        let program = system.find_program(
            &name,
            system.variable("PATH").unwrap_or_default(),
            &system.resolve(".")?,
        );
        let program = program.ok_or_else(|| invalid!("found no program `{name}` to start as the agent; install it"))?;
        Ok(Self { choice, program })
    }

    /// Its name, or its command.
    pub fn label(&self) -> String {
        match &self.choice {
            AgentChoice::Named(name) => word(name),
            AgentChoice::Command(command) => command.to_string(),
        }
    }

    pub fn has_structured_output(&self) -> bool {
        matches!(self.choice, AgentChoice::Named(name) if name.has_structured_output())
    }

    /// An agent that fails is a result. Only an interruption, or trouble with the desk, is an error.
    pub async fn run(&self, system: &System<'_>, task: &AgentRequest<'_>) -> Result<Transcript> {
        let desk = task.launch.scratch_dir;
        system.remove_all(desk);
        system.make_dirs(desk)?;
        let transcript = self.take_steps(system, task).await;
        system.remove_all(desk);
        transcript
    }

    /// Answers the core's questions about the user's installation, and then runs the agent.
    async fn take_steps(&self, system: &System<'_>, task: &AgentRequest<'_>) -> Result<Transcript> {
        let mut answers = Vec::new();
        loop {
            let step = match &self.choice {
                AgentChoice::Named(name) => task.launch.step_for_agent(*name, &answers),
                AgentChoice::Command(command) => Ok(task.launch.step_for_command(command, &answers)),
            };
            let answer = match step {
                Err(refusal) => return Ok(Transcript::not_started(&refusal.to_string())),
                Ok(LaunchStep::Read(files)) => first_readable(system, &files),
                Ok(LaunchStep::Ask(launch)) => {
                    let Output { stdout, failure } = self.ask(system, task, &launch).await?;
                    if let Some(failure) = failure {
                        let question = command_line(launch.words.iter().take(3).map(String::as_str));
                        return Ok(Transcript::not_started(&format!("`{question}` failed: {failure}")));
                    }
                    stdout
                }
                Ok(LaunchStep::Start(launch)) => {
                    let output = execute(system, task, &self.prepare(system, &launch)?).await?;
                    return Ok(self.transcript(system, output));
                }
            };
            answers.push(String::from_utf8_lossy(&answer).into_owned());
        }
    }

    /// Runs a question with its output in a file, since opencode exits before a long answer is through a pipe.
    async fn ask(&self, system: &System<'_>, task: &AgentRequest<'_>, launch: &Launch) -> Result<Output> {
        let file = task.launch.scratch_dir.join("answer");
        system.create(&file, b"")?;
        let mut program = self.prepare(system, launch)?;
        let redirection = ["-c", r#"exec "$@" > "$0""#, &file, &self.program].map(str::to_owned);
        program.args.splice(..0, redirection);
        program.path = "/bin/sh".to_owned();
        let failure = execute(system, task, &program).await?.failure;
        let stdout = system.read(&file)?;
        // It can hold the user's secrets, and the agent may read the desk.
        system.remove_all(&file);
        Ok(Output { stdout, failure })
    }

    /// Writes the launch's files, and returns its program.
    fn prepare(&self, system: &System<'_>, launch: &Launch) -> Result<Program> {
        for (path, content) in &launch.files {
            system.make_dirs(&path.join(".."))?;
            system.create(path, content.as_bytes())?;
        }
        let program = Program::command(&self.program, &launch.words, &launch.folder, launch.environment.clone());
        Ok(Program {
            stdin: launch.stdin.as_str().into(),
            ..program
        })
    }

    fn transcript(&self, system: &System<'_>, Output { stdout, failure }: Output) -> Transcript {
        let (trace, failure) = match self.session(system, &stdout) {
            Ok(session) => (session.unwrap_or(stdout), failure),
            Err(missing) => (stdout, failure.or(Some(missing.to_string()))),
        };
        Transcript {
            trace: String::from_utf8_lossy(&trace).into_owned(),
            failure,
        }
    }

    /// The file that a named agent kept of this run, if what it printed cannot prove what it read.
    fn session(&self, system: &System<'_>, printed: &[u8]) -> Result<Option<Vec<u8>>> {
        if !matches!(self.choice, AgentChoice::Named(name) if name.needs_its_session()) {
            return Ok(None);
        }
        let id = Reader::read(printed, &mut ())?
            .session_id
            .ok_or_else(|| invalid!("it named no session"))?;
        let file = sessions::with_id(system, &id);
        require!(
            file.is_some(),
            "it kept no file of its session {id}, and only that can prove what it read"
        );
        file.map(|file| system.open(&file)?.read_to_end(MAX_TRACE)).transpose()
    }
}

async fn execute(system: &System<'_>, task: &AgentRequest<'_>, program: &Program) -> Result<Output> {
    let child = match system.launch(LaunchPurpose::Agent, program) {
        Err(failure) if failure.kind != ErrorKind::Interrupted => {
            return Ok(Output {
                stdout: Vec::new(),
                failure: Some(failure.to_string()),
            });
        }
        child => child?,
    };
    if let Some(lock) = task.lock {
        lock.extend_to(child.pid)?;
    }
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let mut printed = 0;
    let mut keep = |stream, bytes: &[u8]| {
        if stream == STDOUT {
            printed += bytes.len() as u64;
            stdout.extend_from_slice(if printed <= MAX_TRACE.bytes as u64 { bytes } else { &[] });
        } else {
            stderr.extend_from_slice(bytes);
            stderr.drain(..stderr.len().saturating_sub(KEPT_STDERR_BYTES));
        }
    };
    let ending = child.finish(task.timeout_ms, &mut keep).await?;
    if let Err(oversized) = MAX_TRACE.admit("its trace", printed) {
        return Ok(Output {
            stdout: Vec::new(),
            failure: Some(oversized.to_string()),
        });
    }
    let advice = format!(
        "if it lacks a variable, such as its key, pass that on with {} NAME",
        task.variable_option
    );
    let failure = match ending {
        ChildExit::Exited(0) => None,
        ChildExit::Exited(_) => Some(format!("it {ending}{} ({advice})", last_words(&stdout, &stderr))),
        ChildExit::Killed(_) => Some(format!("it {ending}")),
        ChildExit::TimedOut => Some(format!("it ran past the limit of {} s", task.timeout_ms / 1000)),
    };
    Ok(Output { stdout, failure })
}

/// The bytes of the first of these files that can be read, or none.
fn first_readable(system: &System<'_>, files: &[String]) -> Vec<u8> {
    let read = |name: &String| system.read(&system.resolve(name).ok()?).ok();
    files.iter().find_map(read).unwrap_or_default()
}

/// Why the agent says that it failed, after a colon. Codex and opencode say it in their last event, and others on stderr.
fn last_words(stdout: &[u8], stderr: &[u8]) -> String {
    let words = error_in_event(&last_line(stdout)).unwrap_or_else(|| last_line(stderr));
    if words.is_empty() { words } else { format!(": {words}") }
}

fn last_line(bytes: &[u8]) -> String {
    let line = bytes
        .trim_ascii_end()
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap_or_default();
    String::from_utf8_lossy(line).trim().to_owned()
}
