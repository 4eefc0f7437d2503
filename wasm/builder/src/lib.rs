//! Compiles agentkit's WebAssembly modules. `native/build.rs` and the npm build both come through here.
//!
//! It brings its own toolchain, flags and target folder, because `cargo install` ignores a project's configuration.

mod bindings;
mod page;
mod subpaths;
mod toolchain;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Child;

use anyhow::{Context, Result, ensure};
pub use bindings::BoundModule;
pub use page::viewer_page;
pub use subpaths::{EntryPoint, entry_points};
use toolchain::Toolchain;

const TARGET: &str = "wasm32-unknown-unknown";

/// The most memory that a module may take. It is linked in, so both hosts have the same cap.
const MAX_MEMORY_BYTES: u64 = 2 << 30;

/// Runs cargo for WebAssembly, in the folder `wasm` of a target folder.
pub struct Builder {
    toolchain: Toolchain,
    target_dir: PathBuf,
}

/// A cargo that is compiling modules. Builds of different profiles can run side by side.
pub struct RunningBuild {
    cargo: Child,
    output_dir: PathBuf,
}

/// The modules of a build that has succeeded.
pub struct CompiledModules {
    folder: PathBuf,
}

impl Builder {
    /// A builder that works inside the target folder of the cargo that runs it. It may have to fetch a toolchain.
    pub fn new(outer_target_dir: &Path) -> Result<Self> {
        Ok(Self {
            toolchain: Toolchain::find_or_fetch()?,
            target_dir: outer_target_dir.join("wasm"),
        })
    }

    /// Starts to compile `agentkit-component`, which the native host embeds.
    pub fn start_component(&self) -> Result<RunningBuild> {
        self.start("guest-native", &["agentkit-component"])
    }

    /// Starts to compile `agentkit-node` and `agentkit-library`, which JavaScript loads.
    ///
    /// They are always built together. Alone, each could give the core's dependencies other features, and cargo would
    /// compile the core once for each.
    pub fn start_javascript_modules(&self) -> Result<RunningBuild> {
        self.start("guest", &["agentkit-node", "agentkit-library"])
    }

    /// Starts cargo with a profile of the workspace's `Cargo.toml`.
    fn start(&self, profile: &str, packages: &[&str]) -> Result<RunningBuild> {
        let mut cargo = self.toolchain.cargo();
        cargo.current_dir(workspace());
        cargo.args(["build", "--locked", "--target", TARGET, "--profile", profile]);
        cargo.arg("--target-dir").arg(&self.target_dir);
        for package in packages {
            cargo.args(["--package", package]);
        }
        cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags().join("\x1f"));

        Ok(RunningBuild {
            cargo: cargo.spawn().context("cannot start cargo")?,
            output_dir: self.target_dir.join(TARGET).join(profile),
        })
    }
}

impl RunningBuild {
    /// Waits for the build to end.
    pub fn finish(mut self) -> Result<CompiledModules> {
        ensure!(self.cargo.wait()?.success(), "cannot compile to WebAssembly");
        Ok(CompiledModules {
            folder: self.output_dir,
        })
    }
}

impl CompiledModules {
    /// The module of a package.
    pub fn file(&self, package: &str) -> PathBuf {
        self.folder.join(package.replace('-', "_")).with_extension("wasm")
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
