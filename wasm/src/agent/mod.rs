//! The one agent launcher: a fresh, read-only run of an agent CLI, and the trace that proves what it read.

pub mod sessions;

use agentkit_core::config::{AgentName, CommandLine};
use agentkit_core::field::word;
use agentkit_core::launch::{Launch, Setting};
use agentkit_core::limit::Limit;
use agentkit_core::path::AbsPath;
use agentkit_core::trace::Reader;
use agentkit_core::{invalid, require};
use serde::{Deserialize, Serialize};

use crate::cli::{Args, Flag};
use crate::failure::{Code, Result};
use crate::host::{Program, STDOUT};
use crate::store::Lock;
use crate::system::{Ending, System};

const MAX_TRACE: Limit = Limit::mib(128, "give the agent less to read");

/// From its end, where an agent says why it failed.
const KEPT_STDERR_BYTES: usize = 64 << 10;

/// Which agent the user asked for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Named(AgentName),
    /// It takes the prompt on stdin, and prints a trace.
    Command(CommandLine),
}

/// An agent whose program was found.
pub struct Agent {
    choice: Choice,
    program: AbsPath,
}

pub struct Task<'a> {
    pub setting: Setting<'a>,
    /// Some agents start at the desk, so it must give paths as absolute ones.
    pub prompt: &'a str,
    pub environment: &'a [(String, String)],
    pub timeout_ms: u64,
    /// It stays taken for as long as the agent runs.
    pub lock: Option<&'a Lock<'a>>,
}

pub struct Transcript {
    pub trace: String,
    /// What went wrong with the process, if anything. It is not redacted.
    pub failure: Option<String>,
}

impl Choice {
    /// The choice that one of these two flags makes, if either is given.
    pub fn from_flags(args: &Args, name: &Flag, command: &Flag) -> Result<Option<Self>> {
        require!(!(args.has(name) && args.has(command)), "give {name} or {command}, not both");
        if args.has(name) {
            return Ok(Some(Self::Named(args.choice(name)?)));
        }
        Ok(args.parsed(command)?.map(Self::Command))
    }
}

impl Agent {
    /// Looks from the caller's folder, so that the project cannot supply the program.
    pub fn find(system: &System<'_>, choice: Choice) -> Result<Self> {
        let name = match &choice {
            Choice::Named(name) => word(name),
            Choice::Command(command) => command.program().to_owned(),
        };
        let program = system.find_program(&name, system.variable("PATH").unwrap_or_default(), &system.resolve(".")?);
        let program = program.ok_or_else(|| invalid!("found no program `{name}` to start as the agent; install it"))?;
        Ok(Self { choice, program })
    }

    /// Its name, or its command.
    pub fn label(&self) -> String {
        match &self.choice {
            Choice::Named(name) => word(name),
            Choice::Command(command) => command.to_string(),
        }
    }

    pub fn has_structured_output(&self) -> bool {
        matches!(self.choice, Choice::Named(name) if name.has_structured_output())
    }

    /// An agent that fails is a result. Only an interruption, or trouble with the desk, is an error.
    pub async fn run(&self, system: &System<'_>, task: &Task<'_>) -> Result<Transcript> {
        let child = match system.spawn(&self.program(system, task)?) {
            Err(failure) if failure.code != Code::Interrupted => {
                return Ok(Transcript { trace: String::new(), failure: Some(failure.message) });
            }
            child => child?,
        };
        task.lock.map_or(Ok(()), |lock| lock.extend_to(child.pid))?;
        let (mut stdout, mut stderr, mut printed) = (Vec::new(), Vec::new(), 0);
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
            return Ok(Transcript { trace: String::new(), failure: Some(oversized.0) });
        }

        let session = self.session(system, &stdout);
        let failure = match ending {
            Ending::Exited(0) => session.as_ref().err().map(|failure| failure.message.clone()),
            Ending::Exited(_) => Some(format!("it {ending}{}", last_words(&stderr))),
            Ending::Killed(_) => Some(format!("it {ending}")),
            Ending::TimedOut => Some(format!("it ran past the limit of {} s", task.timeout_ms / 1000)),
        };
        Ok(Transcript {
            trace: String::from_utf8_lossy(&session.ok().flatten().unwrap_or(stdout)).into_owned(),
            failure,
        })
    }

    fn program(&self, system: &System<'_>, task: &Task<'_>) -> Result<Program> {
        let launch = match &self.choice {
            Choice::Command(command) => Launch::of_command(command, &task.setting),
            Choice::Named(name) => {
                system.remove_all(task.setting.desk);
                system.make_dirs(task.setting.desk)?;
                Launch::of_agent(*name, &task.setting)
            }
        };
        for (path, content) in &launch.files {
            system.make_dirs(&path.join(".."))?;
            system.create(path, content.as_bytes())?;
        }
        let program =
            Program::command(&self.program, &launch.words, &launch.folder, launch.environment(task.environment));
        Ok(Program { stdin: task.prompt.into(), ..program })
    }

    /// The file that a named agent kept of this run, if what it printed cannot prove what it read.
    fn session(&self, system: &System<'_>, printed: &[u8]) -> Result<Option<Vec<u8>>> {
        if !matches!(self.choice, Choice::Named(name) if name.needs_its_session()) {
            return Ok(None);
        }
        let id = Reader::read(printed, &mut ())?.session_id.ok_or_else(|| invalid!("it named no session"))?;
        let file = sessions::with_id(system, &id);
        require!(file.is_some(), "it kept no file of its session {id}, and only that can prove what it read");
        file.map(|file| system.open(&file)?.read_to_end(MAX_TRACE)).transpose()
    }
}

fn last_words(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    text.lines().rfind(|line| !line.trim().is_empty()).map(|line| format!(": {}", line.trim())).unwrap_or_default()
}
