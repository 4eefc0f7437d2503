//! The Landlock launcher: this program, started again to run one command under the rules on its command line.
//!
//! ```text
//! agentkit --landlock-launcher [--list PATH | --read PATH | --write PATH]... [--no-network] --chdir DIR -- COMMAND...
//! agentkit --landlock-launcher --version
//! ```
//!
//! It is to Landlock what `bwrap` is to namespaces, and holds no policy. It stays the command's parent, outside the
//! rules, so that it can end whatever the command leaves running.

mod network;
mod rules;
mod supervisor;

use std::io::{self, Write};
use std::process::{self, Command};
use std::{env, thread};

use rules::{PathRule, Rights};

/// The first argument that makes this program the launcher.
const FLAG: &str = "--landlock-launcher";

/// What the command line asks for.
#[derive(Default)]
struct Request {
    rules: Vec<PathRule>,
    denies_network: bool,
    folder: String,
    command: Vec<String>,
}

/// The words that start the launcher.
pub fn launcher() -> io::Result<Vec<String>> {
    Ok(vec![crate::lossy_text(env::current_exe()?), FLAG.to_owned()])
}

/// If `words` are meant for the launcher, does its work and ends this process.
pub fn serve_if_asked(words: &[String]) {
    let Some((FLAG, options)) = words.split_first().map(|(first, rest)| (first.as_str(), rest)) else {
        return;
    };
    let result = match options {
        [only] if only == "--version" => writeln!(io::stdout(), "{}", rules::kernel_version()),
        _ => parse(options).and_then(run),
    };
    if let Err(error) = result {
        let _ = writeln!(io::stderr(), "agentkit-landlock: {error}");
        process::exit(1);
    }
    process::exit(0);
}

fn parse(options: &[String]) -> io::Result<Request> {
    let mut request = Request::default();
    let mut words = options.iter().cloned();
    while let Some(option) = words.next() {
        let mut value = || {
            words
                .next()
                .ok_or_else(|| io::Error::other(format!("{option} needs a value")))
        };
        match option.as_str() {
            "--list" => request.rules.push(PathRule::new(Rights::List, value()?)),
            "--read" => request.rules.push(PathRule::new(Rights::Read, value()?)),
            "--write" => request.rules.push(PathRule::new(Rights::Write, value()?)),
            "--chdir" => request.folder = value()?,
            "--no-network" => request.denies_network = true,
            "--" => break,
            _ => return Err(io::Error::other(format!("{option} is no option"))),
        }
    }
    request.command = words.collect();
    Ok(request)
}

/// Runs the command, and ends as it did.
fn run(request: Request) -> io::Result<()> {
    let Some((program, arguments)) = request.command.split_first() else {
        return Err(io::Error::other("there is no command"));
    };
    if request.denies_network {
        network::keep_to_own_loopback().map_err(|error| within("cannot deny the network", &error))?;
    }
    let supervisor = supervisor::Supervisor::install()?;

    // Landlock binds only the thread that asks for it, and what that thread starts.
    let start = || {
        rules::enforce(&request.rules)?;
        let started = Command::new(program)
            .args(arguments)
            .current_dir(&request.folder)
            .spawn();
        started.map_err(|error| within(&format!("cannot start {program}"), &error))
    };
    let joined = thread::scope(|scope| scope.spawn(start).join());
    let child = joined.map_err(|_| io::Error::other("the command could not be started"))??;
    supervisor.follow(&child)
}

fn within(context: &str, error: &io::Error) -> io::Error {
    io::Error::other(format!("{context}: {error}"))
}
