//! Finds or fetches a Rust toolchain that has the WebAssembly target.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::TARGET;

/// The release that is taken from conda-forge when rustup cannot help.
const CONDA_RUST: &str = "1.96.0";

/// What an outer cargo tells its build scripts, and would mislead an inner one.
const INHERITED: &[&str] = &[
    "CARGO_BUILD_TARGET",
    "CARGO_MAKEFLAGS",
    "CLIPPY_ARGS",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
];

pub fn cargo() -> Result<Command> {
    let (cargo, rustc) = find()?;
    let mut command = Command::new(cargo);
    command.env("RUSTC", rustc);
    for name in INHERITED {
        command.env_remove(name);
    }
    Ok(command)
}

fn find() -> Result<(PathBuf, PathBuf)> {
    let current = |variable, name: &str| env::var_os(variable).map_or_else(|| name.into(), PathBuf::from);
    let prefix = cache_dir()?.join(format!("rust-{CONDA_RUST}"));
    let own = (current("CARGO", "cargo"), current("RUSTC", "rustc"));
    let conda = (prefix.join("bin/cargo"), prefix.join("bin/rustc"));
    let ready = || [&own, &conda].into_iter().find(|(_, rustc)| has_target(rustc)).cloned();

    let mut rustup = Command::new("rustup");
    rustup.args(["target", "add", TARGET]);
    let mut micromamba = Command::new("micromamba");
    micromamba
        .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
        .arg(&prefix);
    micromamba.args([format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")]);

    let mut installers = [rustup, micromamba].into_iter();
    loop {
        if let Some(toolchain) = ready() {
            return Ok(toolchain);
        }
        let Some(mut installer) = installers.next() else {
            bail!("Rust lacks the {TARGET} target. Run `rustup target add {TARGET}`, or install micromamba");
        };
        eprintln!(
            "Fetching the {TARGET} target with {}",
            installer.get_program().display()
        );
        // Whether it worked shows in the next look.
        let _ = installer.status();
    }
}

fn has_target(rustc: &Path) -> bool {
    let answer = Command::new(rustc)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output();
    answer.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir())
}

fn cache_dir() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache
        .context("neither XDG_CACHE_HOME nor HOME is set")?
        .join("agentkit"))
}
