//! Finds or fetches a Rust toolchain that has the WebAssembly target.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::TARGET;

/// The release that is taken from conda-forge when rustup cannot help.
const CONDA_RUST: &str = "1.96.0";

/// What an outer cargo tells its build scripts, and would mislead an inner one.
const INHERITED_VARIABLES: &[&str] = &[
    "CARGO_BUILD_TARGET",
    "CARGO_MAKEFLAGS",
    "CLIPPY_ARGS",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
];

/// A cargo and a rustc.
pub struct Toolchain {
    cargo: PathBuf,
    rustc: PathBuf,
}

impl Toolchain {
    /// A toolchain that has the WebAssembly target. If none is installed, rustup or else micromamba fetches one.
    pub fn find_or_fetch() -> Result<Self> {
        let current = Self::current();
        if current.has_target() {
            return Ok(current);
        }
        let conda_prefix = cache_dir()?.join(format!("rust-{CONDA_RUST}"));
        let conda = Self::from_prefix(&conda_prefix);
        if conda.has_target() {
            return Ok(conda);
        }

        try_installer(Command::new("rustup").args(["target", "add", TARGET]));
        if current.has_target() {
            return Ok(current);
        }

        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge"]);
        micromamba.arg("--prefix").arg(&conda_prefix);
        micromamba.args([format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")]);
        try_installer(&mut micromamba);
        if conda.has_target() {
            return Ok(conda);
        }

        bail!("Rust lacks the {TARGET} target. Run `rustup target add {TARGET}`, or install micromamba")
    }

    /// A cargo command with no arguments yet.
    pub fn cargo(&self) -> Command {
        let mut command = Command::new(&self.cargo);
        command.env("RUSTC", &self.rustc);
        for name in INHERITED_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// The toolchain that runs this build.
    fn current() -> Self {
        Self {
            cargo: env::var_os("CARGO").unwrap_or_else(|| "cargo".into()).into(),
            rustc: env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()).into(),
        }
    }

    fn from_prefix(prefix: &Path) -> Self {
        Self {
            cargo: prefix.join("bin/cargo"),
            rustc: prefix.join("bin/rustc"),
        }
    }

    /// Whether it is installed, with the WebAssembly target.
    fn has_target(&self) -> bool {
        let mut rustc = Command::new(&self.rustc);
        rustc.args(["--print", "target-libdir", "--target", TARGET]);
        let Ok(answer) = rustc.output() else {
            return false;
        };
        Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir()
    }
}

/// Runs an installer that may be missing or fail. The caller looks for the target afterwards.
fn try_installer(installer: &mut Command) {
    eprintln!(
        "Fetching the {TARGET} target with {}",
        installer.get_program().display()
    );
    let _ = installer.status();
}

fn cache_dir() -> Result<PathBuf> {
    let cache = match env::var_os("XDG_CACHE_HOME") {
        Some(cache) => PathBuf::from(cache),
        None => env::home_dir()
            .context("neither XDG_CACHE_HOME nor HOME is set")?
            .join(".cache"),
    };
    Ok(cache.join("agentkit"))
}
