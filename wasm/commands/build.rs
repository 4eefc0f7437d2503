//! Digests the sources. Both hosts are built from the same ones, so they report the same content digests.

mod sources;

use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};
use sources::SOURCES;
use walkdir::WalkDir;

fn main() -> io::Result<()> {
    let mut hasher = Sha256::new();
    for source in SOURCES {
        let source = Path::new("../..").join(source);
        println!("cargo::rerun-if-changed={}", source.display());
        let is_visible = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(source)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible)
        {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(entry.path().as_os_str().as_encoded_bytes());
                hasher.update(Sha256::digest(std::fs::read(entry.path())?));
            }
        }
    }
    println!("cargo::rustc-env=SOURCES_DIGEST={}", hex::encode(hasher.finalize()));
    Ok(())
}
