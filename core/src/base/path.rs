//! Paths as values. `std::path` is of no use here: in WebAssembly it does not take `/a/b` for absolute.

use typed_path::Utf8UnixPath;

use crate::base::error::Invalid;
use crate::{checked_string, require};

checked_string!(
    /// An absolute Unix path. [`AbsPath::join`] resolves `.` and `..`; symbolic links stay as they are.
    AbsPath, is_absolute, { "pattern": "^/" }
);

impl AbsPath {
    /// The path `/`.
    pub fn root() -> Self {
        Self("/".to_owned())
    }

    /// Where `path` leads from here. An absolute `path` starts over.
    ///
    /// ```
    /// use agentkit_core::base::path::AbsPath;
    ///
    /// let repo = AbsPath::root().join("srv/repo");
    /// let file = repo.join("tests/../src/a.rs");
    /// assert_eq!(file.to_string(), "/srv/repo/src/a.rs");
    /// assert_eq!(file.below(&repo), Some("src/a.rs"));
    /// ```
    pub fn join(&self, path: &str) -> Self {
        // The library's own `join` and `normalize` took a tenth of an audit's time.
        let start = if path.starts_with('/') { "" } else { self.0.as_str() };
        let mut joined = String::with_capacity(start.len() + path.len() + 1);
        for segment in start.split('/').chain(path.split('/')) {
            match segment {
                "" | "." => {}
                ".." => joined.truncate(parent_folder(&joined).len()),
                name => joined.extend(["/", name]),
            }
        }
        if joined.is_empty() { Self::root() } else { Self(joined) }
    }

    /// The folder that holds this path; the root has none.
    pub fn parent(&self) -> Option<Self> {
        Utf8UnixPath::new(&self.0)
            .parent()
            .map(|parent| Self(parent.to_string()))
    }

    /// This path, and then each folder above it up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// The last segment, which is empty for the root.
    pub fn name(&self) -> &str {
        Utf8UnixPath::new(&self.0).file_name().unwrap_or_default()
    }

    /// The way down from `folder`, which is empty for the folder itself, or `None` if this lies outside it.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        below(self, folder)
    }
}

fn is_absolute(text: &str) -> Result<(), Invalid> {
    require!(text.starts_with('/'), "must be an absolute path, not `{text}`");
    Ok(())
}

/// The length of the longest path that any system takes. Work on a longer one can stop here.
pub const PATH_MAX: usize = 4096;

/// What follows the last `/`.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a name fits a pattern with `*`.
pub fn fits_name(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inner = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after_middle = |inner| {
        middle
            .split('*')
            .try_fold(inner, |rest: &str, piece| Some(rest.split_once(piece)?.1))
    };
    inner.and_then(after_middle).is_some()
}

/// The folder that holds a file of a commit. That of a file at the top is `""`.
pub fn parent_folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold a file, from its own up to the top of the commit, which is `""`.
pub fn folders_above(file: &str) -> Vec<&str> {
    let mut folders = Vec::new();
    let mut path = file;
    while !path.is_empty() {
        path = parent_folder(path);
        folders.push(path);
    }
    folders
}

/// What remains of `path` below `folder`, matched by whole segments.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

checked_string!(
    /// A relative path that never climbs above where it starts, not even to come back.
    SafePath, stays_inside, { "minLength": 1 }
);

fn stays_inside(text: &str) -> Result<(), Invalid> {
    let is_relative = !text.is_empty() && !text.starts_with('/');
    require!(
        is_relative && !text.contains('\\') && !climbs_out(text),
        "must be a relative path with no `\\` that stays inside its folder, not `{text}`"
    );
    Ok(())
}

fn climbs_out(path: &str) -> bool {
    let mut depth = 0_usize;
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if depth == 0 => return true,
            ".." => depth -= 1,
            _ => depth += 1,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_resolves_dots() {
        let here = AbsPath::root().join("srv/repo");
        assert_eq!(&*here.join("./a//b/../c/"), "/srv/repo/a/c");
        assert_eq!(&*here.join("../../../etc"), "/etc");
        assert_eq!(&*here.join("/tmp"), "/tmp");
        assert_eq!(&*here.join("../.."), "/");
        assert_eq!(&*here.join(""), "/srv/repo");
    }

    #[test]
    fn a_folder_covers_whole_segments() {
        assert_eq!(below("/a/b/c", "/a/b"), Some("c"));
        assert_eq!(below("/a", "/"), Some("a"));
        assert_eq!(below("tests", "tests/"), Some(""));
        assert_eq!(below("/a/bc", "/a/b"), None);
    }

    #[test]
    fn a_safe_path_never_leaves() {
        assert!("a/../b".parse::<SafePath>().is_ok());
        for text in ["", "/a", "a\\b", "../run/a", "a/../../b"] {
            assert!(text.parse::<SafePath>().is_err(), "{text}");
        }
    }
}
