//! Finds the best engine that works on this machine, by running a command in each.

use agentkit_core::base::field::word;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::one_line;
use agentkit_core::verify::checkout::isolation::leads_into;
use agentkit_core::verify::sandbox::{Engine, EngineName, Role, Sandbox, SandboxChoice, SandboxSettings};

use crate::failure::{ErrorKind, Result, fail};
use crate::platform::host::Program;
use crate::platform::system::System;

/// How much of an engine's complaint is repeated.
const MAX_COMPLAINT_WIDTH: usize = 300;

/// What an engine is sought for.
pub struct EngineSearch<'a> {
    pub choice: SandboxChoice,
    /// The folder in which the commands will run. Whether overlays work depends on its disk.
    pub tree: &'a AbsPath,
    /// The variables that the commands will get.
    pub variables: &'a [(String, String)],
    /// The user's worktrees. A `bwrap` there may be the work of the agent under test.
    pub worktrees: &'a [AbsPath],
    /// The run's settings, given an engine.
    pub settings_with: &'a dyn Fn(Engine) -> SandboxSettings,
}

/// The settings with the first engine that works. The refusal says what is wrong with each.
pub async fn try_engines(system: &System<'_>, search: &EngineSearch<'_>) -> Result<SandboxSettings> {
    let mut complaints = Vec::new();
    for name in [EngineName::Seatbelt, EngineName::Bubblewrap, EngineName::Landlock] {
        let is_for_this_system = system.is_macos() == (name == EngineName::Seatbelt);
        let is_named = search.choice == SandboxChoice::Only(name);
        let is_default = is_for_this_system && search.choice == SandboxChoice::Any;
        if !is_named && !is_default {
            continue;
        }
        match try_kind(system, search, name).await? {
            Ok(settings) => return Ok(settings),
            Err(complaint) => complaints.push(format!("{}: {complaint}", word(&name))),
        }
    }

    let complaints = complaints.join("; ");
    let remedy = if system.is_macos() {
        "inside another sandbox, such as an agent's, run agentkit outside that"
    } else {
        "install bubblewrap and allow it user namespaces, or use the native agentkit on Linux 6.2 or later. Inside another \
         sandbox, such as an agent's, run agentkit outside that"
    };
    fail!(
        RuntimeError,
        "no sandbox works here ({complaints})",
        hint = "{remedy}. For code that you trust, give --no-sandbox"
    )
}

/// The settings with the best engine of one kind, or what is wrong with the last that was tried.
async fn try_kind(
    system: &System<'_>,
    search: &EngineSearch<'_>,
    name: EngineName,
) -> Result<Result<SandboxSettings, String>> {
    let engines = match name {
        EngineName::Bubblewrap => bubblewraps(system, search.worktrees),
        EngineName::Landlock => landlock(system).await?,
        EngineName::Seatbelt if system.is_macos() => Ok(vec![Engine::Seatbelt]),
        EngineName::Seatbelt | EngineName::None => Err("this system does not have it".to_owned()),
    };
    let engines = match engines {
        Ok(engines) => engines,
        Err(complaint) => return Ok(Err(complaint)),
    };

    let does_nothing = ["/bin/sh", "-c", ":"].map(str::to_owned);
    let mut last_complaint = String::new();
    for engine in engines {
        let sandbox = Sandbox {
            settings: (search.settings_with)(engine),
            role: Role::Trial,
            tree: search.tree.clone(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        match complaint_of(system, &sandbox, &does_nothing, search.variables).await? {
            Some(complaint) => last_complaint = complaint,
            None => return Ok(Ok(sandbox.settings)),
        }
    }
    Ok(Err(last_complaint))
}

/// The installed bubblewrap with overlays, and then without. They need a recent version, and a disk that can hold them.
fn bubblewraps(system: &System<'_>, worktrees: &[AbsPath]) -> Result<Vec<Engine>, String> {
    let folders = system.variable("PATH").unwrap_or_default().split(':');
    let mut programs = folders
        .filter(|folder| folder.starts_with('/'))
        .filter_map(|folder| system.find_program("bwrap", folder, &AbsPath::root()));
    let Some(program) = programs.find(|program| !leads_into(system, worktrees, program)) else {
        return Err("`bwrap` is not on PATH".to_owned());
    };
    let with = |has_overlays| Engine::Bubblewrap {
        program: program.clone(),
        has_overlays,
    };
    Ok(vec![with(true), with(false)])
}

async fn landlock(system: &System<'_>) -> Result<Result<Vec<Engine>, String>> {
    let Ok(mut words) = system.host.landlock_launcher() else {
        return Ok(Err("only the native program on Linux can use it".to_owned()));
    };
    words.push("--version".to_owned());
    let program = Program::command(words.first().map_or("", String::as_str), &words, "/", Vec::new());
    let printed = system.launch(&program, None)?.capture().await?.stdout;

    let version = String::from_utf8_lossy(&printed).trim().parse().unwrap_or(0);
    if version < Engine::OLDEST_LANDLOCK {
        return Ok(Err("this kernel has it turned off, or is older than 6.2".to_owned()));
    }
    Ok(Ok(vec![Engine::Landlock { version }]))
}

/// Whether a command in `sandbox` can set up a sandbox of its own.
pub async fn can_nest(system: &System<'_>, sandbox: &Sandbox) -> Result<bool> {
    let Some(trial) = sandbox.settings.engine.nesting_trial() else {
        return Ok(false);
    };
    Ok(complaint_of(system, sandbox, &trial, &[]).await?.is_none())
}

/// What goes wrong when the command with these `words` runs in `sandbox`, if anything does.
async fn complaint_of(
    system: &System<'_>,
    sandbox: &Sandbox,
    words: &[String],
    variables: &[(String, String)],
) -> Result<Option<String>> {
    let path = words.first().map_or("", String::as_str);
    let mut program = Program::command(path, words, &sandbox.tree, variables.to_vec());
    // That spares the Node host the start of another Node.
    program.reopens_output = false;
    let child = match system.launch(&program, Some(sandbox)) {
        Ok(child) => child,
        Err(failure) if failure.kind == ErrorKind::Interrupted => return Err(failure),
        Err(failure) => return Ok(Some(failure.to_string())),
    };
    let output = child.capture().await?;
    if output.exit.is_success() {
        return Ok(None);
    }
    let said = one_line(String::from_utf8_lossy(&output.stderr).trim(), MAX_COMPLAINT_WIDTH);
    Ok(Some(if said.is_empty() {
        format!("it {}", output.exit)
    } else {
        said
    }))
}
