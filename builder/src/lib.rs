//! Compiles the commands to WebAssembly. `native/build.rs` and the npm build both come through here.
//!
//! It brings its own toolchain, flags and target folder, because `cargo install` ignores a project's configuration.

mod toolchain;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";

/// The most memory that a module may take. It is linked in, so both hosts have the same cap.
const MAX_MEMORY_BYTES: u64 = 2 << 30;

pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The component that the native host embeds.
pub fn component(target_dir: &Path) -> Result<Vec<u8>> {
    let module = fs::read(module("agentkit-component", "guest", target_dir)?)?;
    wit_component::ComponentEncoder::default().module(&module)?.validate(true).encode()
}

/// Builds one face under `target_dir/wasm`, and returns the path of its module.
pub fn module(package: &str, profile: &str, target_dir: &Path) -> Result<PathBuf> {
    let target_dir = target_dir.join("wasm");
    let mut cargo = toolchain::cargo()?;
    cargo
        .current_dir(workspace())
        .args(["build", "--locked", "--target", TARGET, "--profile", profile, "--package", package, "--target-dir"])
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags().join("\x1f"));
    let status = cargo.status().context("cannot start cargo")?;
    ensure!(status.success(), "cannot compile {package} to WebAssembly");
    Ok(target_dir.join(TARGET).join(profile).join(package.replace('-', "_")).with_extension("wasm"))
}

fn rustflags() -> Vec<String> {
    let mut flags = vec![
        "-Ctarget-feature=+simd128".to_owned(),
        // With SIMD on, sha2 would choose a backend that is several times slower.
        "--cfg=sha2_backend=\"soft\"".to_owned(),
        format!("-Clink-arg=--max-memory={MAX_MEMORY_BYTES}"),
    ];
    // Panic messages hold the paths of sources, which should say nothing about whoever built the module.
    flags.extend(env::home_dir().map(|home| format!("--remap-path-prefix={}=~", home.display())));
    flags
}
