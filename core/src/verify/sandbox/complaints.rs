//! The lines of an output in which a program says that it lacked something that a sandbox may withhold.

use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// How programs pass on the system's word that a file is not there, in lower case.
const MISSING: &[&str] = &["no such file", "enoent", "filenotfound", "nosuchfile"];

/// How they say that of a file, but also of a page or a record.
const VAGUELY_MISSING: &[&str] = &["not found", "cannot find", "could not find", "does not exist"];

/// How they say that they may not use one.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "permission denied", "eacces", "read-only file system", "erofs", "operation not permitted", "eperm", "accessdenied",
];

/// How they say that there is no network. With none, the services on the user's own loopback are gone too.
#[rustfmt::skip]
const OFFLINE: &[&str] = &[
    "network is unreachable", "enetunreach", "eai_again", "enotfound", "temporary failure in name resolution",
    "could not resolve host", "couldn't resolve host", "unknownhostexception", "dial tcp: lookup", "dns error",
    "nodename nor servname", "connection refused", "econnrefused", "couldn't connect to server", "could not connect to server",
];

/// How they say that the path of a socket is too long.
const SOCKET_TOO_LONG: &[&str] = &[
    "af_unix path too long",
    "path must be shorter than sun_len",
    "listen einval",
];

/// How `tar` and `chown` say that root cannot give a file away.
const NO_ROOT: &[&str] = &["cannot change ownership", "changing ownership of"];

/// What may stand right before or after a path in a message.
const AROUND_A_PATH: &[char] = &[' ', '\t', '\'', '"', '`', '‘', '’', ':', ',', '(', ')', '[', ']', '='];

/// How many lines with such words are looked at, how much of each, and how many ways of ending one path in it.
const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 1000;
const MAX_ENDINGS: usize = 8;

/// A line in which a program says that it lacked something.
pub(super) enum Complaint<'a> {
    Offline,
    SocketTooLong,
    NoRoot,
    AboutAFile { line: &'a str, trouble: FileTrouble },
}

/// What a program says of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileTrouble {
    Refused,
    Missing,
    /// It may not be speaking of a file at all.
    VaguelyMissing,
}

impl<'a> Complaint<'a> {
    /// The first complaints in an output.
    pub fn all_in(output: &'a str) -> impl Iterator<Item = Self> {
        output.lines().filter_map(Self::in_line).take(MAX_LINES)
    }

    fn in_line(line: &'a str) -> Option<Self> {
        let line = line.get(..line.floor_char_boundary(MAX_LINE_BYTES))?;
        let lower_case = line.to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| starts_a_word(&lower_case, phrase));
        if says(OFFLINE) {
            return Some(Self::Offline);
        }
        if says(SOCKET_TOO_LONG) {
            return Some(Self::SocketTooLong);
        }
        if says(NO_ROOT) {
            return Some(Self::NoRoot);
        }
        // A program that only warns has gone on without the file.
        if lower_case.contains("warn") || !line.contains('/') {
            return None;
        }
        let troubles = [
            (REFUSED, FileTrouble::Refused),
            (MISSING, FileTrouble::Missing),
            (VAGUELY_MISSING, FileTrouble::VaguelyMissing),
        ];
        let (_, trouble) = troubles.into_iter().find(|(phrases, _)| says(phrases))?;
        Some(Self::AboutAFile { line, trouble })
    }
}

/// Whether `phrase` stands in `line` at the start of a word. `ENOTFOUND` is no part of `FileNotFoundError`.
fn starts_a_word(line: &str, phrase: &str) -> bool {
    let mut starts = line.match_indices(phrase).filter_map(|(start, _)| line.get(..start));
    starts.any(|before| !before.ends_with(char::is_alphabetic))
}

/// The absolute paths in a line that exist, or whose folder does, each as `to_users_path` gives it.
pub(super) fn paths_in(
    line: &str,
    to_users_path: &dyn Fn(AbsPath) -> AbsPath,
    files: &dyn MachineFiles,
) -> Vec<AbsPath> {
    let mut paths = Vec::new();
    for (start, _) in line.match_indices('/') {
        let Some((before, rest)) = line.split_at_checked(start) else {
            continue;
        };
        let starts_a_path = before.is_empty() || before.ends_with(AROUND_A_PATH);
        if starts_a_path && !rest.starts_with("//") {
            paths.extend(path_at_start(rest, to_users_path, files));
        }
    }
    // A program may begin its message with its own path.
    if line.starts_with('/') && paths.len() > 1 {
        paths.remove(0);
    }
    paths
}

/// A path may hold spaces, so it is taken to be the one that leads deepest into what exists.
fn path_at_start(text: &str, to_users_path: &dyn Fn(AbsPath) -> AbsPath, files: &dyn MachineFiles) -> Option<AbsPath> {
    let ends = text
        .match_indices(AROUND_A_PATH)
        .map(|(end, _)| end)
        .chain([text.len()]);
    let mut best = None;
    let mut best_length = "/".len();
    for spelling in ends.take(MAX_ENDINGS).filter_map(|end| text.get(..end)) {
        let path = to_users_path(AbsPath::root().join(spelling));
        let folder = path.join("..");
        // The root counts for nothing, or `/api` in "GET /api: not found" would be a file.
        let existing_length = if files.exists(&path) {
            path.len()
        } else if files.is_folder(&folder) {
            folder.len()
        } else {
            0
        };
        if existing_length > best_length {
            best_length = existing_length;
            best = Some(path);
        }
    }
    best
}
