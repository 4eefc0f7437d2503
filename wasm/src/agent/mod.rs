//! The one agent launcher: a fresh, read-only run of an agent CLI, and the trace that proves what it read.

mod presets;
pub mod sessions;

use agentkit_core::config::{AgentName, CommandLine};
use agentkit_core::field::word;
use agentkit_core::json::Value;
use agentkit_core::limit::Limit;
use agentkit_core::path::AbsPath;
use agentkit_core::trace::Reader;
use agentkit_core::{invalid, require};
use presets::{Preset, Start};
use serde::{Deserialize, Serialize};

use crate::failure::{Code, Result};
use crate::host::{Program, STDOUT};
use crate::store::Lock;
use crate::system::{Ending, System};

const MAX_TRACE: Limit = Limit::mib(128, "give the agent less to read");
const KEPT_STDERR_BYTES: usize = 64 << 10;

/// These would lead an agent's Git to the repository of the hook that started agentkit.
const NOT_INHERITED: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "PWD"];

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
    /// What it is to read. A named agent loads no instructions, hooks or servers from there.
    pub project: &'a AbsPath,
    /// A further folder that it may read.
    pub papers: &'a AbsPath,
    /// The launcher's own folder, which it makes anew. It must neither hold nor lie in those two.
    pub desk: &'a AbsPath,
    /// Some agents start at the desk, so it must give paths as absolute ones.
    pub prompt: &'a str,
    /// For the agents that have structured output.
    pub answer_schema: Option<&'a Value>,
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
    /// Whether it hands in structured output through a tool, which takes any schema and leaves a call in the trace.
    pub fn has_structured_output(&self) -> bool {
        matches!(self, Self::Named(AgentName::Claude | AgentName::Codebuddy))
    }

    pub fn label(&self) -> String {
        match self {
            Self::Named(name) => word(name),
            Self::Command(command) => command.to_string(),
        }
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

    pub fn choice(&self) -> &Choice {
        &self.choice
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
            } else if stderr.len() <= KEPT_STDERR_BYTES {
                stderr.extend_from_slice(bytes);
            }
        };
        let ending = child.finish(task.timeout_ms, &mut keep).await?;
        if let Err(oversized) = MAX_TRACE.admit("its trace", printed) {
            return Ok(Transcript { trace: String::new(), failure: Some(oversized.0) });
        }

        let session = self.session(system, &stdout);
        let failure = match ending {
            Ending::Exited(0) => session.as_ref().err().map(|failure| failure.message.clone()),
            Ending::Exited(code) => Some(format!("it exited with {code}{}", last_words(&stderr))),
            Ending::Killed(signal) => Some(format!("it was killed by signal {signal}")),
            Ending::TimedOut => Some(format!("it ran past the limit of {} s", task.timeout_ms / 1000)),
        };
        Ok(Transcript {
            trace: String::from_utf8_lossy(&session.ok().flatten().unwrap_or(stdout)).into_owned(),
            failure,
        })
    }

    fn program(&self, system: &System<'_>, task: &Task<'_>) -> Result<Program> {
        let (mut folder, mut variables) = (task.project, Vec::new());
        let args = match &self.choice {
            Choice::Command(command) => command.words().iter().skip(1).cloned().collect(),
            Choice::Named(name) => {
                let (preset, fill) = (Preset::of(*name), |template: &str| presets::filled(template, task));
                system.remove_all(task.desk);
                system.make_dirs(task.desk)?;
                for (name, content) in preset.files {
                    let path = task.desk.join(name);
                    system.make_dirs(&path.join(".."))?;
                    system.create(&path, fill(content).as_bytes())?;
                }
                folder = if preset.start == Start::AtTheDesk { task.desk } else { task.project };
                variables.extend(preset.variables.iter().map(|(name, value)| ((*name).to_owned(), fill(value))));
                let structured = task.answer_schema.map_or("", |_| preset.schema_args);
                preset.args.replace("{structured}", structured).split_whitespace().map(fill).collect()
            }
        };
        let is_inherited = |name: &str| !NOT_INHERITED.contains(&name) && variables.iter().all(|(own, _)| own != name);
        let inherited: Vec<_> = task.environment.iter().filter(|(name, _)| is_inherited(name)).cloned().collect();
        Ok(Program {
            path: self.program.to_string(),
            args,
            cwd: folder.to_string(),
            env: [inherited, variables, vec![("PWD".to_owned(), folder.to_string())]].concat(),
            stdin: task.prompt.into(),
            reopens_output: true,
        })
    }

    /// The file that a named agent kept of this run, if what it printed cannot prove what it read.
    fn session(&self, system: &System<'_>, printed: &[u8]) -> Result<Option<Vec<u8>>> {
        if !matches!(self.choice, Choice::Named(name) if Preset::of(name).needs_its_session) {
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
