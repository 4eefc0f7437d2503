//! Files and folders. A write is whole or absent, whenever the process dies.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;

use super::{System, io_failure};
use crate::failure::Result;
use crate::platform::host::{Io, Stat};

const PRIVATE: u32 = 0o600;
const PRIVATE_FOLDER: u32 = 0o700;

#[derive(Clone, Copy)]
pub enum Access {
    Read = 4,
    Write = 2,
    Execute = 1,
}

fn doing<T>(verb: &str, path: &str, result: Io<T>) -> Result<T> {
    result.map_err(|errno| io_failure(verb, path, &errno))
}

impl System<'_> {
    /// What `path` leads to, if anything.
    pub fn stat(&self, path: &AbsPath) -> Option<Stat> {
        self.host.stat(path, true).ok()
    }

    /// Whether the name is taken, if only by a broken link.
    pub fn exists(&self, path: &AbsPath) -> bool {
        self.host.stat(path, false).is_ok()
    }

    pub fn is_link(&self, path: &AbsPath) -> bool {
        self.host.read_link(path).is_ok()
    }

    pub fn is_file(&self, path: &AbsPath) -> bool {
        self.stat(path).is_some_and(|stat| stat.is_file())
    }

    pub fn is_dir(&self, path: &AbsPath) -> bool {
        self.stat(path).is_some_and(|stat| stat.is_dir())
    }

    pub fn can_access(&self, right: Access, path: &AbsPath) -> bool {
        self.host.access(path, right as u32).is_ok()
    }

    pub fn real_path(&self, path: &AbsPath) -> Result<AbsPath> {
        Ok(doing("find", path, self.host.real_path(path))?.parse()?)
    }

    /// The real path of as much of `path` as exists, followed by the rest as it is.
    pub fn real_path_so_far(&self, path: &AbsPath) -> AbsPath {
        self.real_path(path).unwrap_or_else(|_| match path.parent() {
            Some(parent) => self.real_path_so_far(&parent).join(path.name()),
            None => path.clone(),
        })
    }

    /// Where the system takes `path` from `folder`. Unlike in [`AbsPath::join`], `..` leaves the folder that a link leads to.
    pub fn join_through_links(&self, folder: &AbsPath, path: &str) -> AbsPath {
        let start = if path.starts_with('/') {
            AbsPath::root()
        } else {
            folder.clone()
        };
        path.split('/').fold(start, |here, step| {
            if step == ".." {
                self.real_path_so_far(&here)
            } else {
                here
            }
            .join(step)
        })
    }

    /// The program that `name` starts from `folder`, with that `PATH`.
    pub fn find_program(&self, name: &str, path: &str, folder: &AbsPath) -> Option<AbsPath> {
        let places = if name.contains('/') { "." } else { path }
            .split(':')
            .filter(|place| !place.is_empty());
        let mut candidates = places.map(|place| self.join_through_links(&self.join_through_links(folder, place), name));
        candidates.find(|file| self.is_file(file) && self.can_access(Access::Execute, file))
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &AbsPath) -> Result<Vec<String>> {
        let mut names = doing("list", folder, self.host.list_dir(folder))?;
        names.sort_unstable();
        Ok(names)
    }

    /// The first few hundred bytes of a file, which tell its kind. There are none if it cannot be read.
    pub fn read_start(&self, path: &AbsPath) -> Vec<u8> {
        let start = self.open(path).and_then(|source| source.with_size_hint(512).chunk());
        start.ok().flatten().unwrap_or_default()
    }

    pub fn hash_file(&self, path: &AbsPath) -> Result<Digest> {
        doing("read", path, self.host.hash_file(path)).map(Digest)
    }

    /// Makes a folder and those above it, durably.
    pub fn make_dirs(&self, folder: &AbsPath) -> Result<()> {
        let Some(parent) = folder.parent().filter(|_| !self.is_dir(folder)) else {
            return Ok(());
        };
        self.make_dirs(&parent)?;
        match self.host.make_dir(folder) {
            Err(errno) if !self.is_dir(folder) => Err(io_failure("create the folder", folder, &errno)),
            _ => self.sync(&parent),
        }
    }

    pub fn make_dir(&self, folder: &AbsPath) -> Result<()> {
        doing("create the folder", folder, self.host.make_dir(folder))
    }

    /// Writes a new private file, neither atomically nor durably: for use inside [`Self::build_then_rename`].
    pub fn create(&self, path: &AbsPath, bytes: &[u8]) -> Result<()> {
        doing("write", path, self.host.create(path, bytes, PRIVATE))
    }

    pub fn sync(&self, path: &AbsPath) -> Result<()> {
        doing("flush", path, self.host.sync(path))
    }

    pub fn append(&self, path: &AbsPath, bytes: &[u8]) -> Result<()> {
        doing("write", path, self.host.append(path, bytes))
    }

    pub fn truncate(&self, path: &AbsPath, size: usize) -> Result<()> {
        doing("write", path, self.host.truncate(path, size as u64))
    }

    /// Writes a private file atomically and durably, in place of any other.
    pub fn write(&self, path: &AbsPath, bytes: &[u8]) -> Result<()> {
        self.write_with(path, &|draft| self.create(draft, bytes))
    }

    /// Like [`Self::write`] for a file of the user's: it keeps its mode, and a link to it stays a link.
    pub fn rewrite(&self, path: &AbsPath, bytes: &[u8]) -> Result<()> {
        let path = self.real_path(path)?;
        doing("write", &path, self.host.access(&path, Access::Write as u32))?;
        let mode = doing("find", &path, self.host.stat(&path, true))?.mode & 0o7777;
        self.write_with(&path, &|draft| {
            self.create(draft, bytes)?;
            doing("write", draft, self.host.chmod(draft, mode))
        })
    }

    /// Like [`Self::write`] for a file that `build` makes in several steps.
    pub fn write_with(&self, path: &AbsPath, build: &dyn Fn(&AbsPath) -> Result<()>) -> Result<()> {
        self.build_then_rename(path, &|draft| build(draft).and_then(|()| self.sync(draft)))?;
        self.sync(&path.join(".."))
    }

    /// Makes a folder whole or not at all, and those above it. `fill` must flush what it writes there.
    pub fn create_folder(&self, folder: &AbsPath, fill: &dyn Fn(&AbsPath) -> Result<()>) -> Result<()> {
        let parent = folder.join("..");
        self.make_dirs(&parent)?;
        self.build_then_rename(folder, &|draft| self.make_dir(draft).and_then(|()| fill(draft)))?;
        self.sync(&parent)
    }

    /// Gives a file or a folder another name in the same folder, durably.
    pub fn rename(&self, from: &AbsPath, to: &AbsPath) -> Result<()> {
        doing("write", to, self.host.rename(from, to))?;
        self.sync(&to.join(".."))
    }

    /// Has `build` make a file or folder beside `path`, then renames it there. A failure leaves nothing behind.
    pub fn build_then_rename(&self, path: &AbsPath, build: &dyn Fn(&AbsPath) -> Result<()>) -> Result<()> {
        let draft = path.join(&format!("../.{}.tmp", self.new_id()));
        let result = build(&draft).and_then(|()| doing("write", path, self.host.rename(&draft, path)));
        result.map_err(|failure| {
            self.remove_all(&draft);
            failure.kind.because(failure.to_string().replace(&*draft, path))
        })
    }

    /// Removes a file durably, and then the folders between it and `base` that are left empty.
    pub fn remove_and_prune(&self, path: &AbsPath, base: &AbsPath) -> Result<()> {
        doing("remove", path, self.host.remove_file(path))?;
        let mut folders = std::iter::successors(path.parent(), AbsPath::parent);
        let remaining = folders.find(|folder| folder == base || self.host.remove_dir(folder).is_err());
        remaining.map_or(Ok(()), |folder| self.sync(&folder))
    }

    /// Removes what it can of a file or a whole folder, and follows no link.
    pub fn remove_all(&self, path: &AbsPath) {
        if !self.host.stat(path, false).is_ok_and(|stat| stat.is_dir()) {
            let _ = self.host.remove_file(path);
        } else if self.host.remove_tree(path).is_err() {
            // Some tools make their folders read-only, as Go does with its modules.
            let _ = self.host.chmod(path, PRIVATE_FOLDER);
            self.list(path)
                .unwrap_or_default()
                .iter()
                .for_each(|name| self.remove_all(&path.join(name)));
            let _ = self.host.remove_tree(path);
        }
    }

    /// A name that nothing has yet, in the temporary folder.
    pub fn temporary_path(&self) -> Result<AbsPath> {
        Ok(self
            .resolve(self.variable("TMPDIR").unwrap_or("/tmp"))?
            .join(&format!("agentkit-{}", self.new_id())))
    }
}
