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

    /// Whether the path leads to a folder.
    fn is_folder(&self, path: &AbsPath) -> bool;

    /// Whether the user may read what the path leads to.
    fn is_readable(&self, path: &AbsPath) -> bool;

    /// Whether the user may change what the path leads to.
    fn is_writable(&self, path: &AbsPath) -> bool;

    /// The target of the symbolic link at that path, if one is there.
    fn read_link(&self, path: &AbsPath) -> Option<String>;

    /// The names in a folder. A folder that cannot be listed has none.
    fn list(&self, folder: &AbsPath) -> Vec<String>;

    /// The bytes of a file, if it can be read.
    fn read(&self, path: &AbsPath) -> Option<Vec<u8>>;
}

/// A machine for tests: files with their texts, and links with their targets.
#[cfg(test)]
#[derive(Default)]
pub(in crate::verify) struct FakeFiles<'a> {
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
        self.is_file(path) || self.is_folder(path) || self.read_link(path).is_some()
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        self.read(path).is_some()
    }

    fn is_folder(&self, path: &AbsPath) -> bool {
        !self.list(path).is_empty()
    }

    fn is_readable(&self, path: &AbsPath) -> bool {
        self.exists(path)
    }

    fn is_writable(&self, path: &AbsPath) -> bool {
        self.exists(path)
    }

    fn read_link(&self, path: &AbsPath) -> Option<String> {
        let (_, target) = self.links.iter().find(|(link, _)| **link == **path)?;
        Some((*target).to_owned())
    }

    fn list(&self, folder: &AbsPath) -> Vec<String> {
        let prefix = format!("{}/", self.real_path(folder).trim_end_matches('/'));
        let all = self.files.iter().chain(self.links);
        let inside = all.filter_map(|(path, _)| path.strip_prefix(&prefix));
        crate::base::lists::distinct(inside.map(|rest| rest.split('/').next().unwrap().to_owned()))
    }

    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        let real = self.real_path(path);
        let (_, text) = self
            .files
            .iter()
            .find(|(name, _)| **name == *real || **name == **path)?;
        Some(text.as_bytes().to_vec())
    }
}
