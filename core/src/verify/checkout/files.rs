//! The view of the machine's files that the rules of a checkout go by.

use crate::base::path::AbsPath;

/// Read-only questions about the files of the machine on which a checkout lies.
pub trait MachineFiles {
    /// The path with its links followed, as far as it exists.
    fn real_path(&self, path: &AbsPath) -> AbsPath;

    /// Whether anything is at that path.
    fn exists(&self, path: &AbsPath) -> bool;

    /// Whether a regular file is at that path.
    fn is_file(&self, path: &AbsPath) -> bool;

    /// The names in a folder. A folder that cannot be listed has none.
    fn list(&self, folder: &AbsPath) -> Vec<String>;

    /// The bytes of a file, if it can be read.
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>>;
}

/// A machine for tests: files with their texts, and links with their targets.
#[cfg(test)]
#[derive(Default)]
pub(super) struct FakeFiles<'a> {
    pub files: &'a [(&'a str, &'a str)],
    pub links: &'a [(&'a str, &'a str)],
}

#[cfg(test)]
impl MachineFiles for FakeFiles<'_> {
    fn real_path(&self, path: &AbsPath) -> AbsPath {
        for (link, target) in self.links {
            if let Some(rest) = crate::base::path::below(path, link) {
                return AbsPath::root().join(target).join(rest);
            }
        }
        path.clone()
    }

    fn exists(&self, path: &AbsPath) -> bool {
        self.is_file(path) || !self.list(path).is_empty()
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        self.read(path).is_some()
    }

    fn list(&self, folder: &AbsPath) -> Vec<String> {
        let prefix = format!("{folder}/");
        let inside = self.files.iter().filter_map(|(path, _)| path.strip_prefix(&prefix));
        inside.map(|rest| rest.split('/').next().unwrap().to_owned()).collect()
    }

    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        let (_, text) = self.files.iter().find(|(name, _)| **name == **path)?;
        Some(text.as_bytes().to_vec())
    }
}
