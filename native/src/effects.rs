//! The imports of `wasm/component/wit/agentkit.wit`, one system call each.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use sha2::{Digest, Sha256};

use crate::agentkit::cli::host::{ChildEvent, FileStat, Host, Program};
use crate::children::{self, Children};
use crate::errno::name;

type Io<T> = Result<T, String>;

#[derive(Default)]
pub struct Effects {
    files: BTreeMap<u32, File>,
    pub children: Children,
}

impl Effects {
    fn fd(&self, file: u32) -> Io<BorrowedFd<'_>> {
        match file {
            0 => Ok(rustix::stdio::stdin()),
            1 => Ok(rustix::stdio::stdout()),
            2 => Ok(rustix::stdio::stderr()),
            _ => self.files.get(&file).map(File::as_fd).ok_or_else(|| name(Errno::BADF)),
        }
    }
}

impl Host for Effects {
    fn environment(&mut self) -> Vec<(String, String)> {
        std::env::vars_os()
            .map(|(name, value)| (text(name), text(value)))
            .collect()
    }

    fn current_dir(&mut self) -> Io<String> {
        std::env::current_dir().map(text).map_err(name)
    }

    fn hostname(&mut self) -> String {
        rustix::system::uname().nodename().to_string_lossy().into_owned()
    }

    fn process_id(&mut self) -> i32 {
        std::process::id() as i32
    }

    fn viewer_page(&mut self) -> Io<Vec<u8>> {
        crate::viewer_page().map_err(name)
    }

    fn is_terminal(&mut self, file: u32) -> bool {
        self.fd(file).is_ok_and(|fd| io::IsTerminal::is_terminal(&fd))
    }

    fn print(&mut self, file: u32, bytes: Vec<u8>) -> Io<()> {
        let (fd, mut rest) = (self.fd(file)?, bytes.as_slice());
        while !rest.is_empty() {
            let written = blocking(fd, PollFlags::OUT, || rustix::io::write(fd, rest))?;
            rest = rest.get(written..).unwrap_or_default();
        }
        Ok(())
    }

    fn open(&mut self, path: String) -> Io<u32> {
        let file = File::open(path).map_err(name)?;
        let fd = file.as_raw_fd() as u32;
        self.files.insert(fd, file);
        Ok(fd)
    }

    fn read(&mut self, file: u32, limit: u32) -> Io<Vec<u8>> {
        let (fd, mut bytes) = (self.fd(file)?, Vec::with_capacity(limit as usize));
        blocking(fd, PollFlags::IN, || {
            rustix::io::read(fd, rustix::buffer::spare_capacity(&mut bytes))
        })?;
        Ok(bytes)
    }

    fn close(&mut self, file: u32) {
        self.files.remove(&file);
    }

    fn hash_file(&mut self, path: String) -> Io<Vec<u8>> {
        let (mut file, mut hasher, mut chunk) = (File::open(path).map_err(name)?, Sha256::new(), vec![0; 1 << 16]);
        while let length @ 1.. = file.read(&mut chunk).map_err(name)? {
            hasher.update(chunk.get(..length).unwrap_or_default());
        }
        Ok(hasher.finalize().to_vec())
    }

    fn create(&mut self, path: String, bytes: Vec<u8>, mode: u32) -> Io<()> {
        let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path);
        file.and_then(|mut file| file.write_all(&bytes)).map_err(name)
    }

    fn append(&mut self, path: String, bytes: Vec<u8>) -> Io<()> {
        OpenOptions::new()
            .append(true)
            .open(path)
            .and_then(|mut file| file.write_all(&bytes))
            .map_err(name)
    }

    fn truncate(&mut self, path: String, size: u64) -> Io<()> {
        OpenOptions::new()
            .write(true)
            .open(path)
            .and_then(|file| file.set_len(size))
            .map_err(name)
    }

    fn chmod(&mut self, path: String, mode: u32) -> Io<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).map_err(name)
    }

    fn sync(&mut self, path: String) -> Io<()> {
        File::open(path).and_then(|file| file.sync_all()).map_err(name)
    }

    fn rename(&mut self, old: String, new: String) -> Io<()> {
        fs::rename(old, new).map_err(name)
    }

    fn remove_file(&mut self, path: String) -> Io<()> {
        fs::remove_file(path).map_err(name)
    }

    fn make_dir(&mut self, path: String) -> Io<()> {
        DirBuilder::new().mode(0o700).create(path).map_err(name)
    }

    fn list_dir(&mut self, path: String) -> Io<Vec<String>> {
        fs::read_dir(path)
            .and_then(|entries| entries.map(|entry| Ok(text(entry?.file_name()))).collect())
            .map_err(name)
    }

    fn remove_dir(&mut self, path: String) -> Io<()> {
        fs::remove_dir(path).map_err(name)
    }

    fn remove_tree(&mut self, path: String) -> Io<()> {
        fs::remove_dir_all(path).map_err(name)
    }

    fn stat(&mut self, path: String, follow_links: bool) -> Io<FileStat> {
        let stat = if follow_links {
            fs::metadata(path)
        } else {
            fs::symlink_metadata(path)
        }
        .map_err(name)?;
        let modified_ms = stat.mtime() * 1000 + stat.mtime_nsec() / 1_000_000;
        Ok(FileStat {
            mode: stat.mode(),
            size: stat.size(),
            modified_ms,
        })
    }

    fn access(&mut self, path: String, rights: u32) -> Io<()> {
        rustix::fs::access(path, rustix::fs::Access::from_bits_truncate(rights as _)).map_err(name)
    }

    fn real_path(&mut self, path: String) -> Io<String> {
        fs::canonicalize(path).map(text).map_err(name)
    }

    fn read_link(&mut self, path: String) -> Io<String> {
        fs::read_link(path).map(text).map_err(name)
    }

    fn spawn(&mut self, program: Program) -> Io<i32> {
        self.children.spawn(program).map_err(name)
    }

    fn wait(&mut self, child: i32, timeout_ms: u32) -> ChildEvent {
        self.children.wait(child, Duration::from_millis(timeout_ms.into()))
    }

    fn release(&mut self, child: i32) {
        self.children.release(child);
    }

    fn signal(&mut self, target: i32, signal: i32) -> Io<()> {
        children::kill(target, signal).map_err(name)
    }

    fn interrupted(&mut self) -> bool {
        self.children.caught().is_some()
    }

    fn sleep(&mut self, ms: u32) {
        std::thread::sleep(Duration::from_millis(ms.into()));
    }
}

fn text(bytes: impl AsRef<OsStr>) -> String {
    bytes.as_ref().to_string_lossy().into_owned()
}

/// A standard stream may have been left non-blocking by whoever shares it.
fn blocking(
    fd: BorrowedFd<'_>,
    ready: PollFlags,
    mut transfer: impl FnMut() -> rustix::io::Result<usize>,
) -> Io<usize> {
    loop {
        match transfer() {
            Err(Errno::AGAIN | Errno::INTR) => drop(rustix::event::poll(&mut [PollFd::new(&fd, ready)], None)),
            result => return result.map_err(name),
        }
    }
}
