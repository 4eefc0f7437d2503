//! A machine in memory, on which commands run one after another and every way of failing can be tried.

use std::collections::BTreeSet;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use agentkit_core::base::json::{self, Value};

use crate::disk::{Disk, Loss};
use crate::process::{Fault, Process};

const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

/// A machine between two commands. A clone is an independent copy, on which a fault can be tried.
#[derive(Clone)]
pub struct World {
    pub disk: Disk,
    next_pid: i32,
}

/// How a command ended, and what it printed.
pub struct CommandOutput {
    pub exit: u8,
    pub stdout: String,
    pub stderr: String,
    /// How many of its effects changed the disk. Each is a place for a fault.
    changes: usize,
}

/// Audits some stored state, panicking if it is damaged, and says how far it has come.
pub type Observer<'a> = &'a dyn Fn(&mut World) -> Value;

/// Carries out a command line that writes: plainly, or under every fault.
pub type RunWrite = fn(&mut World, &str);

/// Carries out a command that must succeed, with no fault.
pub const WITHOUT_FAULTS: RunWrite = |world, line| {
    world.ok(line);
};

impl World {
    /// A machine with a home, a repository, and the programs that `children` plays.
    pub fn new() -> Self {
        let mut world = Self {
            disk: Disk::new(),
            next_pid: 100,
        };
        for folder in ["/home", "/repo/.git"] {
            world.disk.add_folders(folder);
        }
        for program in ["/bin/sh", "/check", "/install", "/reviewer", "/agent", "/publish"] {
            world.put(program, b"a program");
        }
        world.put(BOOT_ID, b"first");
        world
    }

    /// Writes a file, durably.
    pub fn put(&mut self, path: &str, bytes: &[u8]) {
        self.disk.write(path, bytes);
        self.disk.flush_all();
    }

    /// Like [`Self::put`], for JSON.
    pub fn put_json(&mut self, path: &str, value: &Value) {
        self.put(path, json::pretty(value).as_bytes());
    }

    /// The bytes of a file that must exist.
    pub fn read(&mut self, path: &str) -> Vec<u8> {
        self.disk.file(path).unwrap().clone()
    }

    /// The JSON in a file, or null if there is no such file.
    pub fn json(&mut self, path: &str) -> Value {
        match self.disk.file(path) {
            Ok(bytes) => json::parse(bytes).unwrap(),
            Err(_) => Value::Null,
        }
    }

    /// Whether there is a file or a folder at `path`.
    pub fn exists(&mut self, path: &str) -> bool {
        self.disk.get(path).is_ok()
    }

    /// The paths in a folder, without the drafts that a crash leaves.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let names = self.disk.folder(folder).into_iter().flat_map(|entries| entries.keys());
        names
            .filter(|name| !name.ends_with(".tmp"))
            .map(|name| format!("{folder}/{name}"))
            .collect()
    }

    /// Restarts the machine, which loses that much of what was not flushed.
    pub fn restart(&mut self, loss: Loss) {
        self.disk.lose(loss);
        let boot = format!("after process {}", self.next_pid);
        self.put(BOOT_ID, boot.as_bytes());
    }

    /// Runs a command line of agentkit, whatever comes of it.
    pub fn run(&mut self, line: &str) -> CommandOutput {
        self.run_with(line, Fault::None)
    }

    /// Runs a command that must succeed, and returns the JSON that it printed, if any.
    #[track_caller]
    pub fn ok(&mut self, line: &str) -> Value {
        self.exits(0, line)
    }

    /// Like [`Self::ok`], for a command that must exit with this code.
    #[track_caller]
    pub fn exits(&mut self, exit: u8, line: &str) -> Value {
        let output = self.run(line);
        assert_eq!(output.exit, exit, "{line}\n{}{}", output.stdout, output.stderr);
        json::parse(output.stdout.as_bytes()).unwrap_or_default()
    }

    /// What a `doctor` command says. One that refuses says no.
    pub fn is_healthy(&mut self, doctor: &str) -> bool {
        self.run(doctor).stdout.contains("\"healthy\": true")
    }

    /// Runs a writing command. But first, on copies of the world, it makes each of the command's effects go wrong in
    /// each way. The state must then be the old or the new one, the new one if the command said so, and from the old
    /// one the command must succeed.
    pub fn survive(&mut self, line: &str, observe: Observer<'_>) {
        self.survive_with_exit(0, line, observe);
    }

    /// Like [`Self::survive`], for a command that has done its work when it exits so.
    pub fn survive_with_exit(&mut self, exit: u8, line: &str, observe: Observer<'_>) {
        self.survive_all(exit, line, &|world| vec![observe(world)]);
    }

    /// Like [`Self::survive`], for a command that writes several things, each of which must be old or new.
    pub fn survive_in_parts(&mut self, line: &str, observe: &dyn Fn(&mut Self) -> Vec<Value>) {
        self.survive_all(0, line, observe);
    }

    fn survive_all(&mut self, exit: u8, line: &str, observe: &dyn Fn(&mut Self) -> Vec<Value>) {
        let start = self.clone();
        self.exits(exit, line);
        let old = observe(&mut start.clone());
        let new = observe(&mut self.clone());
        assert_ne!(old, new, "{line} changes nothing that is observed");

        start.after_each_fault(line, &|world, output| {
            // The host cache reports a refused write in its result.
            let is_done = output.exit == exit && !output.stdout.contains("write-blocked");
            let found = observe(world);
            if !is_done && found != new {
                let mut parts = found.iter().zip(old.iter().zip(&new));
                assert!(
                    parts.all(|(part, (old, new))| part == old || part == new),
                    "neither old nor new: {found:?}"
                );
                world.exits(exit, line);
            }
            assert_eq!(observe(world), new);
        });
    }

    /// Hands `check` each world that a fault in the command can leave, and what the command said.
    /// Many faults end alike, and are checked once.
    pub fn after_each_fault(mut self, line: &str, check: &dyn Fn(&mut Self, &CommandOutput)) {
        self.disk.flush_all();
        let changes = self.clone().run(line).changes;
        let faults = (0..changes).flat_map(|at| [Fault::Crash(at), Fault::Refusal(at)]);

        let mut checked = BTreeSet::new();
        for fault in faults.chain([Fault::None]) {
            let mut after_fault = self.clone();
            let output = after_fault.run_with(line, fault);
            for loss in [Loss::Nothing, Loss::Bytes, Loss::Everything] {
                println!("fault: {line}: {fault:?}, then losing {loss:?}");
                let mut world = after_fault.clone();
                if loss != Loss::Nothing {
                    world.restart(loss);
                }
                let is_new = checked.insert((world.disk.fingerprint(), output.exit, output.stdout.clone()));
                if is_new {
                    check(&mut world, &output);
                }
            }
        }
    }

    fn run_with(&mut self, line: &str, fault: Fault) -> CommandOutput {
        self.next_pid += 1;
        let process = Process::new(self.disk.clone(), self.next_pid, fault);
        let words = shlex::split(line).unwrap();
        let polled = pin!(agentkit_commands::run(&process, &words)).poll(&mut Context::from_waker(Waker::noop()));
        let Poll::Ready(exit) = polled else {
            panic!("nothing waits in memory")
        };
        self.disk = process.disk.into_inner();
        CommandOutput {
            exit,
            stdout: String::from_utf8(process.stdout.into_inner()).unwrap(),
            stderr: String::from_utf8(process.stderr.into_inner()).unwrap(),
            changes: process.changes.get(),
        }
    }
}
