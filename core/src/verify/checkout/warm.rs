//! What may stay in a warm checkout from one check to the next, and what a working tree holds that is nobody's work.
//!
//! Only the caches of compilers stay, since a compiler holds each entry against its source. Whatever else a check has
//! written could help a later change pass.

use crate::base::path::file_name;
use crate::languages::is_in_folder;

/// Python's cache, which lies beside the sources.
pub const BYTECODE_FOLDER: &str = "__pycache__";

/// What Cargo keeps at the top of `target`.
const CARGO_FILES: &[&str] = &[".rustc_info.json", ".rustdoc_fingerprint.json", "CACHEDIR.TAG"];

/// What it keeps for each profile. The programs beside these are only links, which would outlive their sources.
const CARGO_FOLDERS: &[&str] = &[".fingerprint", "build", "deps", "incremental"];

/// What Hypothesis works out from Unicode's tables and from the sources. The examples that it has found do not stay.
const HYPOTHESIS_CACHES: &[&str] = &[".hypothesis/constants", ".hypothesis/unicode_data"];

/// How the names start of the caches that Jest, Node and tsx keep in the temporary folder.
const TEMPORARY_CACHES: &[&str] = &["jest_", "node-compile-cache", "tsx-"];

/// The folders that tools fill, and that a young project may not yet ignore.
const TOOL_FOLDERS: &[&str] = &[
    BYTECODE_FOLDER,
    ".hypothesis",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".venv",
    "node_modules",
];

/// Whether the file or folder at `path` in a tree is a cache that may stay.
pub fn is_cache(path: &str) -> bool {
    is_cargo_cache(path) || HYPOTHESIS_CACHES.iter().any(|cache| path.ends_with(cache))
}

fn is_cargo_cache(path: &str) -> bool {
    let names: Vec<&str> = path.rsplit('/').take(4).collect();
    match names.as_slice() {
        [name, "target", ..] => CARGO_FILES.contains(name),
        [name, _, "target", ..] | [name, _, _, "target"] => CARGO_FOLDERS.contains(name),
        _ => false,
    }
}

/// Whether a change of the file at `path` outdates what is in a warm tree, whatever was installed there.
///
/// Attributes change how Git writes other files, and Cargo never removes what an earlier build script has generated.
pub fn calls_for_a_new_tree(path: &str) -> bool {
    matches!(file_name(path), ".gitattributes" | "build.rs")
}

/// Whether what has this `name` in the commands' temporary folder is a compiler's cache.
pub fn is_temporary_cache(name: &str) -> bool {
    TEMPORARY_CACHES.iter().any(|start| name.starts_with(start))
}

/// The name of the source that a file of bytecode was compiled from: `cart.py` for `cart.cpython-311.pyc`.
pub fn source_of_bytecode(name: &str) -> String {
    let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
    format!("{stem}.py")
}

/// Whether an untracked file at `path` was made by a tool, and so is no part of the work.
pub fn is_left_by_a_tool(path: &str) -> bool {
    let is_built_by_cargo = path.starts_with("target/debug/") || path.starts_with("target/release/");
    let is_linked_folder = TOOL_FOLDERS.contains(&file_name(path));
    is_in_folder(path, TOOL_FOLDERS) || is_linked_folder || is_built_by_cargo || is_cargo_cache(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_tool_checks_against_the_sources_is_a_cache() {
        for (path, expected) in [
            ("target/debug/deps", true),
            ("tools/target/release/.fingerprint", true),
            ("target/x86_64-unknown-linux-gnu/debug/build", true),
            ("target/.rustc_info.json", true),
            ("target/debug/shop", false),
            ("target/tmp", false),
            ("target/classes", false),
            ("src/debug/deps", false),
            ("api/.hypothesis/unicode_data", true),
            (".hypothesis/examples", false),
        ] {
            assert_eq!(is_cache(path), expected, "{path}");
        }
    }

    #[test]
    fn what_tools_leave_is_no_work() {
        for (path, is_left) in [
            ("shop/__pycache__/cart.cpython-311.pyc", true),
            ("node_modules", true),
            ("web/node_modules/a/index.js", true),
            ("target/debug/shop", true),
            ("src/target/arm.rs", false),
            ("cart.py", false),
        ] {
            assert_eq!(is_left_by_a_tool(path), is_left, "{path}");
        }
    }
}
