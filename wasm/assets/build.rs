//! Digests the sources, and writes the table of pages.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

/// The root of the workspace, from this package's folder, where cargo runs the script.
const ROOT: &str = "../..";

/// The pages that `agentkit docs` prints and `agentkit setup` installs.
const PAGES: &[&str] = &[
    "docs/ledger.md",
    "docs/loop.md",
    "docs/orchestration.md",
    "docs/verify.md",
    "skills/orchestrate-subagents/SKILL.md",
    "skills/run-agent-verify-loop/SKILL.md",
    "skills/verify-agent-output/SKILL.md",
];

/// Everything but the pages that decides what the program does.
const SOURCES: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "core/Cargo.toml",
    "core/src",
    "native/os",
    "native/src",
    "npm/bin",
    "npm/host",
    "schemas",
    "skills",
    "wasm/assets",
    "wasm/commands/Cargo.toml",
    "wasm/commands/src",
    "wasm/component",
    "wasm/host",
    "wasm/node",
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = Sha256::new();
    for source in SOURCES.iter().chain(PAGES) {
        let path = Path::new(ROOT).join(source);
        println!("cargo::rerun-if-changed={}", path.display());
        hash_files(&path, &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCES_DIGEST={}", hex::encode(hasher.finalize()));

    let mut rows = String::new();
    for path in PAGES {
        let text = fs::read_to_string(Path::new(ROOT).join(path))?;
        writeln!(rows, "Page {{ path: {path:?}, text: {text:?} }},")?;
    }
    let table = Path::new(&env::var("OUT_DIR")?).join("pages.rs");
    fs::write(table, format!("&[\n{rows}]"))?;
    Ok(())
}

/// Hashes the path and the content of a file, or of each file in a folder.
fn hash_files(path: &Path, hasher: &mut Sha256) -> io::Result<()> {
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry?;
        if entry.file_type().is_file() {
            hasher.update(entry.path().as_os_str().as_encoded_bytes());
            hasher.update(Sha256::digest(fs::read(entry.path())?));
        }
    }
    Ok(())
}

/// Whether it is a file such as an editor or a file manager leaves behind.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}
