//! A machine in memory, on which commands run one after another and every way of failing can be tried.

use std::collections::BTreeMap;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use agentkit_core::json::{self, Value};

use crate::disk::{Content, Disk, Loss};
use crate::process::{Fault, Process};

#[derive(Clone)]
pub struct World {
    pub disk: Disk,
    next_pid: i32,
}

pub struct Ran {
    pub exit: u8,
    pub stdout: String,
    stderr: String,
    changes: usize,
}

/// Audits some stored state, panicking if it is damaged, and says how far it has come.
pub type Observer<'a> = &'a dyn Fn(&mut World) -> Value;

impl World {
    pub fn new() -> Self {
        let mut world = Self { disk: Disk::new(), next_pid: 100 };
        for folder in ["/home", "/repo", "/repo/.git"] {
            world.disk.add(folder, Content::Folder(BTreeMap::new())).unwrap();
        }
        world.put("/check", b"a program");
        world
    }

    pub fn put(&mut self, path: &str, bytes: &[u8]) {
        let _ = self.disk.add(path, Content::File(Vec::new()));
        *self.disk.file(path).unwrap() = bytes.to_vec();
        self.disk.flush_all();
    }

    pub fn put_json(&mut self, path: &str, value: &Value) {
        self.put(path, json::pretty(value).as_bytes());
    }

    pub fn read(&mut self, path: &str) -> Vec<u8> {
        self.disk.file(path).unwrap().clone()
    }

    /// Runs a command line, whose words are parted by spaces.
    pub fn run(&mut self, line: &str) -> Ran {
        self.run_with(line, Fault::None)
    }

    /// Runs a command that must succeed, and returns the JSON that it printed, if any.
    #[track_caller]
    pub fn ok(&mut self, line: &str) -> Value {
        let ran = self.run(line);
        assert_eq!(ran.exit, 0, "{line}\n{}{}", ran.stdout, ran.stderr);
        json::parse(ran.stdout.as_bytes()).unwrap_or_default()
    }

    /// Runs a writing command. But first, on copies of the world, it makes each of the command's effects go wrong in
    /// each way. The state must then be the old or the new one, the new one if the command said so, and from the old
    /// one the command must succeed.
    pub fn survive(&mut self, line: &str, observe: Observer<'_>) {
        self.disk.flush_all();
        let start = self.clone();
        let ran = self.run(line);
        assert_eq!(ran.exit, 0, "{line}\n{}{}", ran.stdout, ran.stderr);
        let (old, new) = (observe(&mut start.clone()), observe(&mut self.clone()));
        assert_ne!(old, new, "{line} changes nothing that is observed");

        let faults = (0..ran.changes).flat_map(|at| [Fault::Crash(at), Fault::Refusal(at)]).chain([Fault::None]);
        for fault in faults {
            let mut struck = start.clone();
            let succeeded = struck.run_with(line, fault).exit == 0;
            for loss in [Loss::Nothing, Loss::Bytes, Loss::Everything] {
                let case = format!("{line}: {fault:?}, then losing {loss:?}");
                println!("fault: {case}");
                let mut world = struck.clone();
                world.disk.lose(loss);
                if !succeeded && observe(&mut world) == old {
                    world.ok(line);
                }
                assert_eq!(observe(&mut world), new, "{case}");
            }
        }
    }

    fn run_with(&mut self, line: &str, fault: Fault) -> Ran {
        self.next_pid += 1;
        let process = Process::new(self.disk.clone(), self.next_pid, fault);
        let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
        let polled = pin!(agentkit_commands::run(&process, &words)).poll(&mut Context::from_waker(Waker::noop()));
        let Poll::Ready(exit) = polled else { panic!("nothing waits in memory") };
        self.disk = process.disk.into_inner();
        let [stdout, stderr] =
            [process.stdout, process.stderr].map(|text| String::from_utf8(text.into_inner()).unwrap());
        Ran { exit, stdout, stderr, changes: process.changes.get() }
    }
}
