//! A machine in memory, on which commands run one after another and every way of failing can be tried.

use std::collections::BTreeSet;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use agentkit_core::base::json::{self, Value};

use crate::disk::{Disk, Loss};
use crate::process::{Fault, Process};

const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

#[derive(Clone)]
pub struct World {
    pub disk: Disk,
    next_pid: i32,
}

pub struct Ran {
    pub exit: u8,
    pub stdout: String,
    pub stderr: String,
    changes: usize,
}

/// Audits some stored state, panicking if it is damaged, and says how far it has come.
pub type Observer<'a> = &'a dyn Fn(&mut World) -> Value;

/// Carries out a command line that writes: plainly, or under every fault.
pub type Write = fn(&mut World, &str);

pub const PLAINLY: Write = |world, line| drop(world.ok(line));

impl World {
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

    pub fn put(&mut self, path: &str, bytes: &[u8]) {
        self.disk.write(path, bytes);
        self.disk.flush_all();
    }

    pub fn put_json(&mut self, path: &str, value: &Value) {
        self.put(path, json::pretty(value).as_bytes());
    }

    pub fn read(&mut self, path: &str) -> Vec<u8> {
        self.disk.file(path).unwrap().clone()
    }

    /// Null if there is no such file.
    pub fn json(&mut self, path: &str) -> Value {
        self.disk
            .file(path)
            .map_or(Value::Null, |bytes| json::parse(bytes).unwrap())
    }

    /// The paths in a folder, without the drafts that a crash leaves.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let names = self.disk.folder(folder).into_iter().flat_map(|entries| entries.keys());
        names
            .filter(|name| !name.ends_with(".tmp"))
            .map(|name| format!("{folder}/{name}"))
            .collect()
    }

    pub fn restart(&mut self, loss: Loss) {
        self.disk.lose(loss);
        let boot = format!("after process {}", self.next_pid);
        self.put(BOOT_ID, boot.as_bytes());
    }

    pub fn run(&mut self, line: &str) -> Ran {
        self.run_with(line, Fault::None)
    }

    /// Runs a command that must succeed, and returns the JSON that it printed, if any.
    #[track_caller]
    pub fn ok(&mut self, line: &str) -> Value {
        self.exits(0, line)
    }

    #[track_caller]
    pub fn exits(&mut self, exit: u8, line: &str) -> Value {
        let ran = self.run(line);
        assert_eq!(ran.exit, exit, "{line}\n{}{}", ran.stdout, ran.stderr);
        json::parse(ran.stdout.as_bytes()).unwrap_or_default()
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
        let (old, new) = (observe(&mut start.clone()), observe(&mut self.clone()));
        assert_ne!(old, new, "{line} changes nothing that is observed");
        start.after_each_fault(line, &|world, ran| {
            // The host cache reports a refused write in its result.
            let is_done = ran.exit == exit && !ran.stdout.contains("write-blocked");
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
    pub fn after_each_fault(mut self, line: &str, check: &dyn Fn(&mut Self, &Ran)) {
        self.disk.flush_all();
        let changes = self.clone().run(line).changes;
        let mut checked = BTreeSet::new();
        for fault in (0..changes)
            .flat_map(|at| [Fault::Crash(at), Fault::Refusal(at)])
            .chain([Fault::None])
        {
            let mut struck = self.clone();
            let ran = struck.run_with(line, fault);
            for loss in [Loss::Nothing, Loss::Bytes, Loss::Everything] {
                println!("fault: {line}: {fault:?}, then losing {loss:?}");
                let mut world = struck.clone();
                if loss != Loss::Nothing {
                    world.restart(loss);
                }
                if checked.insert((world.disk.summary(), ran.exit, ran.stdout.clone())) {
                    check(&mut world, &ran);
                }
            }
        }
    }

    fn run_with(&mut self, line: &str, fault: Fault) -> Ran {
        self.next_pid += 1;
        let process = Process::new(self.disk.clone(), self.next_pid, fault);
        let words = shlex::split(line).unwrap();
        let polled = pin!(agentkit_commands::run(&process, &words)).poll(&mut Context::from_waker(Waker::noop()));
        let Poll::Ready(exit) = polled else {
            panic!("nothing waits in memory")
        };
        self.disk = process.disk.into_inner();
        let [stdout, stderr] =
            [process.stdout, process.stderr].map(|text| String::from_utf8(text.into_inner()).unwrap());
        Ran {
            exit,
            stdout,
            stderr,
            changes: process.changes.get(),
        }
    }
}
