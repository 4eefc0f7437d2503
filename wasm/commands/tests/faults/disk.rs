//! A file system in memory that knows what a power cut would keep.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use agentkit_commands::host::{Errno, Io};

type Inode = usize;

#[derive(Clone, PartialEq)]
pub enum Content {
    File(Vec<u8>),
    Folder(BTreeMap<String, Inode>),
}

#[derive(Clone)]
struct Node {
    now: Content,
    flushed: Content,
}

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

pub fn errno<T>(name: &str) -> Io<T> {
    Err(Errno(name.into()))
}

impl Disk {
    pub fn new() -> Self {
        Self(vec![Node {
            now: Content::Folder(BTreeMap::new()),
            flushed: Content::Folder(BTreeMap::new()),
        }])
    }

    pub fn get(&mut self, path: &str) -> Io<&mut Content> {
        let inode = self.find(path)?;
        Ok(&mut self.0[inode].now)
    }

    pub fn file(&mut self, path: &str) -> Io<&mut Vec<u8>> {
        if let Content::File(bytes) = self.get(path)? {
            Ok(bytes)
        } else {
            errno("EISDIR")
        }
    }

    pub fn folder(&mut self, path: &str) -> Io<&mut BTreeMap<String, Inode>> {
        if let Content::Folder(entries) = self.get(path)? {
            Ok(entries)
        } else {
            errno("ENOTDIR")
        }
    }

    pub fn add(&mut self, path: &str, empty: Content) -> Io<()> {
        let ((parent, name), inode) = (split(path), self.0.len());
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
        self.add_folders(split(path).0);
        let _ = self.add(path, Content::File(Vec::new()));
        *self.file(path).unwrap() = bytes.to_vec();
    }

    /// Makes a folder and those above it, unless they are there.
    pub fn add_folders(&mut self, path: &str) {
        if self.find(path).is_err() {
            self.add_folders(split(path).0);
            let _ = self.add(path, Content::Folder(BTreeMap::new()));
        }
    }

    pub fn remove(&mut self, path: &str) -> Io<()> {
        if self.folder(path).is_ok_and(|entries| !entries.is_empty()) {
            return errno("ENOTEMPTY");
        }
        let (parent, name) = split(path);
        self.folder(parent)?.remove(name).map_or(errno("ENOENT"), |_| Ok(()))
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Io<()> {
        let inode = self.find(from)?;
        if self.find(to).is_ok() {
            self.remove(to)?;
        }
        self.folder(split(to).0)?.insert(split(to).1.into(), inode);
        self.folder(split(from).0)?.remove(split(from).1);
        Ok(())
    }

    pub fn flush(&mut self, path: &str) -> Io<()> {
        let inode = self.find(path)?;
        self.0[inode].flushed = self.0[inode].now.clone();
        Ok(())
    }

    /// Flushes a file, and each folder on the way to it.
    pub fn flush_path(&mut self, path: &str) {
        self.flush(path).unwrap();
        if !path.is_empty() {
            self.flush_path(split(path).0);
        }
    }

    pub fn flush_all(&mut self) {
        self.0.iter_mut().for_each(|node| node.flushed = node.now.clone());
    }

    pub fn lose(&mut self, loss: Loss) {
        for node in &mut self.0 {
            if let (Loss::Everything, _) | (Loss::Bytes, Content::File(_)) = (loss, &node.now) {
                node.now = node.flushed.clone();
            }
        }
    }

    /// The same for two disks on which a command would find the same.
    pub fn summary(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash_from(0, &mut hasher);
        hasher.finish()
    }

    fn hash_from(&self, inode: Inode, hasher: &mut DefaultHasher) {
        match &self.0[inode].now {
            Content::File(bytes) => ("file", bytes).hash(hasher),
            Content::Folder(entries) => {
                ("folder", entries.keys().collect::<Vec<_>>()).hash(hasher);
                entries.values().for_each(|inode| self.hash_from(*inode, hasher));
            }
        }
    }

    fn find(&self, path: &str) -> Io<Inode> {
        path.split('/')
            .filter(|name| !name.is_empty())
            .try_fold(0, |inode, name| match &self.0[inode].now {
                Content::Folder(entries) => entries.get(name).copied().map_or(errno("ENOENT"), Ok),
                Content::File(_) => errno("ENOTDIR"),
            })
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap()
}
