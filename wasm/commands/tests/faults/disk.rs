//! A file system in memory that knows what a power cut would keep.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use agentkit_commands::host::{Errno, Io};

type Inode = usize;

const ROOT: Inode = 0;

/// What a file or a folder holds.
#[derive(Clone, PartialEq)]
pub enum Content {
    File(Vec<u8>),
    Folder(BTreeMap<String, Inode>),
}

/// A file or a folder: what it holds now, and what it held when it was last flushed.
#[derive(Clone)]
struct Node {
    now: Content,
    flushed: Content,
}

/// Every node there has ever been, by its inode.
#[derive(Clone)]
pub struct Disk(Vec<Node>);

/// What a power cut takes, of all that was not flushed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Nothing,
    /// New names stay, but the bytes behind them are gone.
    Bytes,
    Everything,
}

/// The failure of an effect with the error of that name.
pub fn errno<T>(name: &str) -> Io<T> {
    Err(Errno(name.into()))
}

impl Disk {
    /// A disk with an empty root.
    pub fn new() -> Self {
        Self(vec![Node {
            now: Content::Folder(BTreeMap::new()),
            flushed: Content::Folder(BTreeMap::new()),
        }])
    }

    /// What is at `path`.
    pub fn get(&mut self, path: &str) -> Io<&mut Content> {
        let inode = self.find(path)?;
        Ok(&mut self.0[inode].now)
    }

    /// The bytes of the file at `path`.
    pub fn file(&mut self, path: &str) -> Io<&mut Vec<u8>> {
        if let Content::File(bytes) = self.get(path)? {
            Ok(bytes)
        } else {
            errno("EISDIR")
        }
    }

    /// The entries of the folder at `path`.
    pub fn folder(&mut self, path: &str) -> Io<&mut BTreeMap<String, Inode>> {
        if let Content::Folder(entries) = self.get(path)? {
            Ok(entries)
        } else {
            errno("ENOTDIR")
        }
    }

    /// Makes a file or a folder, which must not exist yet.
    pub fn add(&mut self, path: &str, empty: Content) -> Io<()> {
        let (parent, name) = split(path);
        let inode = self.0.len();
        if self.folder(parent)?.contains_key(name) {
            return errno("EEXIST");
        }
        self.folder(parent)?.insert(name.into(), inode);
        self.0.push(Node {
            now: empty.clone(),
            flushed: empty,
        });
        Ok(())
    }

    /// Makes or replaces a file, and flushes nothing.
    pub fn write(&mut self, path: &str, bytes: &[u8]) {
        self.add_folders(parent_of(path));
        let _ = self.add(path, Content::File(Vec::new()));
        *self.file(path).unwrap() = bytes.to_vec();
    }

    /// Makes a folder and those above it, unless they are there.
    pub fn add_folders(&mut self, path: &str) {
        if self.find(path).is_err() {
            self.add_folders(parent_of(path));
            let _ = self.add(path, Content::Folder(BTreeMap::new()));
        }
    }

    /// Removes a file or an empty folder.
    pub fn remove(&mut self, path: &str) -> Io<()> {
        if self.folder(path).is_ok_and(|entries| !entries.is_empty()) {
            return errno("ENOTEMPTY");
        }
        let (parent, name) = split(path);
        match self.folder(parent)?.remove(name) {
            Some(_) => Ok(()),
            None => errno("ENOENT"),
        }
    }

    /// Moves a file or a folder, in place of a file or an empty folder.
    pub fn rename(&mut self, from: &str, to: &str) -> Io<()> {
        let inode = self.find(from)?;
        if self.find(to).is_ok() {
            self.remove(to)?;
        }
        let (new_parent, new_name) = split(to);
        self.folder(new_parent)?.insert(new_name.into(), inode);
        let (old_parent, old_name) = split(from);
        self.folder(old_parent)?.remove(old_name);
        Ok(())
    }

    /// Makes the bytes of a file, or the entries of a folder, outlast a power cut.
    pub fn flush(&mut self, path: &str) -> Io<()> {
        let inode = self.find(path)?;
        self.0[inode].flushed = self.0[inode].now.clone();
        Ok(())
    }

    /// Flushes a file, and each folder on the way to it.
    pub fn flush_path(&mut self, path: &str) {
        self.flush(path).unwrap();
        if !path.is_empty() {
            self.flush_path(parent_of(path));
        }
    }

    /// Flushes everything.
    pub fn flush_all(&mut self) {
        for node in &mut self.0 {
            node.flushed = node.now.clone();
        }
    }

    /// Takes that much of the disk back to when it was last flushed.
    pub fn lose(&mut self, loss: Loss) {
        for node in &mut self.0 {
            let is_lost = match loss {
                Loss::Nothing => false,
                Loss::Bytes => matches!(node.now, Content::File(_)),
                Loss::Everything => true,
            };
            if is_lost {
                node.now = node.flushed.clone();
            }
        }
    }

    /// A hash that is the same for two disks on which a command would find the same.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash_from(ROOT, &mut hasher);
        hasher.finish()
    }

    fn hash_from(&self, inode: Inode, hasher: &mut DefaultHasher) {
        match &self.0[inode].now {
            Content::File(bytes) => ("file", bytes).hash(hasher),
            Content::Folder(entries) => {
                ("folder", entries.keys().collect::<Vec<_>>()).hash(hasher);
                for inode in entries.values() {
                    self.hash_from(*inode, hasher);
                }
            }
        }
    }

    fn find(&self, path: &str) -> Io<Inode> {
        let mut inode = ROOT;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let Content::Folder(entries) = &self.0[inode].now else {
                return errno("ENOTDIR");
            };
            match entries.get(name) {
                Some(inner) => inode = *inner,
                None => return errno("ENOENT"),
            }
        }
        Ok(inode)
    }
}

fn parent_of(path: &str) -> &str {
    split(path).0
}

/// The folder of a path, and its name there.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap()
}
