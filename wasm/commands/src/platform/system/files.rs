//! Looking at files and folders, and finding where paths lead.

use agentkit_core::base::digest::Digest;
use agentkit_core::base::path::AbsPath;

use super::{OrCannot, System};
use crate::failure::Result;
use crate::platform::host::Stat;

/// A use of a file that its permissions may allow. The numbers are those of `access(2)`.
#[derive(Clone, Copy)]
pub enum Access {
    Read = 4,
    Write = 2,
    Execute = 1,
}

impl System<'_> {
    /// What `path` leads to, if anything.
    pub fn stat(&self, path: &AbsPath) -> Option<Stat> {
        self.host.stat(path, true).ok()
    }

    /// What is at `path` itself, if anything. A link is not followed.
    pub fn stat_no_follow(&self, path: &AbsPath) -> Option<Stat> {
        self.host.stat(path, false).ok()
    }

    /// Whether the name is taken, if only by a broken link.
    pub fn exists(&self, path: &AbsPath) -> bool {
        self.stat_no_follow(path).is_some()
    }

    /// Whether `path` is a symbolic link.
    pub fn is_link(&self, path: &AbsPath) -> bool {
        self.host.read_link(path).is_ok()
    }

    /// Whether `path` leads to a regular file.
    pub fn is_file(&self, path: &AbsPath) -> bool {
        self.stat(path).is_some_and(|stat| stat.is_file())
    }

    /// Whether `path` leads to a folder.
    pub fn is_dir(&self, path: &AbsPath) -> bool {
        self.stat(path).is_some_and(|stat| stat.is_dir())
    }

    /// Whether this process is allowed to use `path` in that way.
    pub fn can_access(&self, access: Access, path: &AbsPath) -> bool {
        self.host.access(path, access as u32).is_ok()
    }

    /// `path` with every link in it followed. It must exist.
    pub fn real_path(&self, path: &AbsPath) -> Result<AbsPath> {
        let real = self.host.real_path(path).or_cannot("find", path)?;
        Ok(real.parse()?)
    }

    /// The real path of as much of `path` as exists, followed by the rest as it is.
    pub fn real_path_so_far(&self, path: &AbsPath) -> AbsPath {
        if let Ok(real) = self.real_path(path) {
            return real;
        }
        match path.parent() {
            Some(parent) => self.real_path_so_far(&parent).join(path.name()),
            None => path.clone(),
        }
    }

    /// Where the system takes `path` from `folder`. Unlike in [`AbsPath::join`], `..` leaves the folder that a link
    /// leads to.
    pub fn join_through_links(&self, folder: &AbsPath, path: &str) -> AbsPath {
        let mut here = if path.starts_with('/') {
            AbsPath::root()
        } else {
            folder.clone()
        };
        for segment in path.split('/') {
            if segment == ".." {
                here = self.real_path_so_far(&here);
            }
            here = here.join(segment);
        }
        here
    }

    /// The program that a shell in `folder` would start for `name`, if its `PATH` is `search_path`.
    pub fn find_program(&self, name: &str, search_path: &str, folder: &AbsPath) -> Option<AbsPath> {
        let places = if name.contains('/') { "." } else { search_path };
        for place in places.split(':').filter(|place| !place.is_empty()) {
            let place = self.join_through_links(folder, place);
            let file = self.join_through_links(&place, name);
            if self.is_file(&file) && self.can_access(Access::Execute, &file) {
                return Some(file);
            }
        }
        None
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &AbsPath) -> Result<Vec<String>> {
        let mut names = self.host.list_dir(folder).or_cannot("list", folder)?;
        names.sort_unstable();
        Ok(names)
    }

    /// The digest of a file of any size.
    pub fn hash_file(&self, path: &AbsPath) -> Result<Digest> {
        self.host.hash_file(path).map(Digest).or_cannot("read", path)
    }

    /// A name that nothing has yet, in the temporary folder.
    pub fn temporary_path(&self) -> Result<AbsPath> {
        let folder = self.resolve(self.variable("TMPDIR").unwrap_or("/tmp"))?;
        Ok(folder.join(&format!("agentkit-{}", self.new_id())))
    }
}
