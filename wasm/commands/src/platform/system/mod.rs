//! The host's effects, with typed paths and with errors in words.

mod child;
mod files;
mod input;
mod interrupts;
mod launch;
mod liveness;

use std::cell::OnceCell;

use agentkit_core::base::id::Id;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::time::Timestamp;
pub use child::{CapturedOutput, Child, ChildExit};
pub use files::Access;
pub use interrupts::InterruptPoller;
pub use launch::LaunchPurpose;

use crate::failure::{ErrorKind, Failure, Result, fail};
use crate::platform::host::{Errno, Fd, Host};

pub struct System<'h> {
    pub host: &'h dyn Host,
    environment: OnceCell<Vec<(String, String)>>,
}

impl<'h> System<'h> {
    pub fn new(host: &'h dyn Host) -> Self {
        Self {
            host,
            environment: OnceCell::new(),
        }
    }

    pub fn environment(&self) -> &[(String, String)] {
        self.environment.get_or_init(|| self.host.environment())
    }

    /// An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self
            .environment()
            .iter()
            .find(|(known, value)| known == name && !value.is_empty())?;
        Some(value)
    }

    /// Where a path that the user gave leads, from the working directory.
    pub fn resolve(&self, path: &str) -> Result<AbsPath> {
        if path.starts_with('/') {
            return Ok(AbsPath::root().join(path));
        }
        let here = self
            .host
            .current_dir()
            .map_err(|errno| io_failure("find", "the working directory", &errno))?;
        Ok(AbsPath::root().join(&here).join(path))
    }

    /// Like [`Self::resolve`], with links followed. It must exist.
    pub fn resolve_real(&self, path: &str) -> Result<AbsPath> {
        self.real_path(&self.resolve(path)?)
    }

    /// The state root that the user gave, or else the usual one of that tool.
    pub fn state_root(&self, given: Option<&str>, tool: &str) -> Result<AbsPath> {
        given.map_or_else(|| Ok(self.state_home()?.join(tool)), |path| self.resolve(path))
    }

    /// The folder that holds the default state roots.
    pub fn state_home(&self) -> Result<AbsPath> {
        match (self.variable("XDG_STATE_HOME"), self.variable("HOME")) {
            (Some(state), _) => Ok(self.resolve(state)?.join("agentkit")),
            (_, Some(home)) => Ok(self.resolve(home)?.join(".local/state/agentkit")),
            _ => fail!(
                InvalidInput,
                "neither XDG_STATE_HOME nor HOME is set; set one, or give --state-root"
            ),
        }
    }

    /// One module serves every platform, so it cannot know at build time.
    pub fn is_macos(&self) -> bool {
        self.exists(&AbsPath::root().join("System/Library/CoreServices/SystemVersion.plist"))
    }

    pub fn now(&self) -> Timestamp {
        Timestamp::from_millis(self.host.now_ms())
    }

    pub fn new_id(&self) -> Id {
        Id::uuid(self.host.random())
    }

    pub fn print(&self, stream: Fd, text: &str) -> Result<()> {
        if text.is_empty() {
            Ok(())
        } else {
            self.print_bytes(stream, text.as_bytes())
        }
    }

    /// A reader that has gone, as `head` does, is no failure.
    pub fn print_bytes(&self, stream: Fd, bytes: &[u8]) -> Result<()> {
        match self.host.print(stream, bytes) {
            Err(errno) if errno.0 != "EPIPE" => Err(io_failure("write", "the output", &errno)),
            _ => Ok(()),
        }
    }

    pub fn stop_if_interrupted(&self) -> Result<()> {
        if self.host.interrupted() {
            fail!(
                Interrupted,
                "interrupted; nothing was recorded, and the command can be run again"
            );
        }
        Ok(())
    }
}

/// The system's refusal to `verb` `what`, in words.
pub fn io_failure(verb: &str, what: &str, Errno(name): &Errno) -> Failure {
    let reason = match name.as_str() {
        "ENOENT" => "it does not exist",
        "EACCES" | "EPERM" => "permission denied",
        "EEXIST" | "ENOTEMPTY" => "it exists already",
        "EISDIR" => "it is a folder",
        "ENOTDIR" => "a part of the path is not a folder",
        "EFBIG" => "the file would pass the size that `ulimit -f` or the file system allows",
        "ENOSPC" | "EDQUOT" => "the disk is full",
        "EROFS" => "the file system is read-only",
        "ELOOP" => "its symbolic links form a loop",
        "ENAMETOOLONG" => "the name is too long",
        other => other,
    };
    ErrorKind::RuntimeError.because(format_args!("cannot {verb} {what}: {reason}"))
}
