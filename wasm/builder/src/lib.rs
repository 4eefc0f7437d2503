//! Compiles agentkit's WebAssembly modules. `native/build.rs` and the npm build both come through here.
//!
//! It brings its own toolchain, flags and target folder, because `cargo install` ignores a project's configuration.

mod bindings;
mod page;
mod subpaths;
mod toolchain;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use bindings::BoundModule;
pub use page::viewer_page;
pub use subpaths::{EntryPoint, entry_points};

const TARGET: &str = "wasm32-unknown-unknown";

/// The most memory that a module may take. It is linked in, so both hosts have the same cap.
const MAX_MEMORY_BYTES: u64 = 2 << 30;

/// A package in `wasm/` that becomes a WebAssembly module.
#[derive(Clone, Copy)]
pub enum Module {
    /// The commands, for the native host.
    Component,
    /// The commands, for Node.
    Node,
    /// The core, for the npm library and the viewer.
    Library,
}

impl Module {
    fn name(self) -> &'static str {
        match self {
            Self::Component => "component",
            Self::Node => "node",
            Self::Library => "library",
        }
    }

    /// The cargo profile, which the workspace's `Cargo.toml` defines.
    fn profile(self) -> &'static str {
        match self {
            Self::Component => "guest-native",
            Self::Node | Self::Library => "guest",
        }
    }
}

/// Runs cargo for WebAssembly, in the folder `wasm` of a target folder.
pub struct Builder {
    target_dir: PathBuf,
}

impl Builder {
    /// A builder that works inside the target folder of the cargo that runs it.
    pub fn new(outer_target_dir: &Path) -> Self {
        Self {
            target_dir: outer_target_dir.join("wasm"),
        }
    }

    /// Compiles modules of one profile side by side, and returns their files.
    pub fn compile<const N: usize>(&self, modules: [Module; N]) -> Result<[PathBuf; N]> {
        let profile = modules.first().context("there is nothing to compile")?.profile();
        ensure!(
            modules.iter().all(|module| module.profile() == profile),
            "the modules need different profiles"
        );

        let mut cargo = toolchain::cargo()?;
        cargo.current_dir(workspace());
        cargo.args(["build", "--locked", "--target", TARGET, "--profile", profile]);
        cargo.arg("--target-dir").arg(&self.target_dir);
        cargo.args(modules.map(|module| format!("--package=agentkit-{}", module.name())));
        cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags().join("\x1f"));
        let status = cargo.status().context("cannot start cargo")?;
        ensure!(status.success(), "cannot compile to WebAssembly");

        let folder = self.target_dir.join(TARGET).join(profile);
        Ok(modules.map(|module| folder.join(format!("agentkit_{}.wasm", module.name()))))
    }
}

/// The root of the checkout. It is looked for at run time, because one target folder may serve several checkouts.
pub fn workspace() -> PathBuf {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let root = package.ancestors().find(|folder| folder.join("Cargo.lock").exists());
    root.unwrap_or(&package).to_owned()
}

fn rustflags() -> Vec<String> {
    let mut flags = vec![
        "-Ctarget-feature=+simd128".to_owned(),
        // With SIMD on, sha2 would choose a backend that is several times slower.
        "--cfg=sha2_backend=\"soft\"".to_owned(),
        format!("-Clink-arg=--max-memory={MAX_MEMORY_BYTES}"),
    ];
    // Panic messages hold the paths of sources, which should say nothing about whoever built the module.
    if let Some(home) = env::home_dir() {
        flags.push(format!("--remap-path-prefix={}=~", home.display()));
    }
    flags
}
