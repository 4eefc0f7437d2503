//! Compiles the commands to WebAssembly. `native/build.rs` and the npm build both come through here.
//!
//! It brings its own toolchain, flags and target folder, because `cargo install` ignores a project's configuration.

mod page;
mod subpaths;
mod toolchain;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
pub use page::viewer_page;
pub use subpaths::library_modules;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

/// The most memory that a module may take. It is linked in, so both hosts have the same cap.
const MAX_MEMORY_BYTES: u64 = 2 << 30;

/// Asked at run time, because one target folder may serve several checkouts.
pub fn workspace() -> PathBuf {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let root = package.ancestors().find(|folder| folder.join("Cargo.lock").exists());
    root.unwrap_or(&package).to_owned()
}

/// One set of modules, compiled side by side under `target_dir/wasm`.
pub struct Build {
    modules: PathBuf,
    /// The modules are for Node or a browser, and optimised.
    is_for_release: bool,
}

/// A wasm-bindgen module with its JavaScript.
pub struct Bound {
    pub wasm: Vec<u8>,
    /// An expression: a function from the compiled `WebAssembly.Module` to the exports of a fresh instance.
    pub instantiate: String,
    /// TypeScript that declares those exports, as the namespace `wasm_bindgen`.
    pub types: String,
}

impl Build {
    /// Compiles these faces, which are folders of `wasm/`, with a cargo profile.
    pub fn new(faces: &[&str], profile: &str, target_dir: &Path) -> Result<Self> {
        let target_dir = target_dir.join("wasm");
        let is_for_release = profile == "guest";
        let mut cargo = toolchain::cargo()?;
        cargo
            .current_dir(workspace())
            .args([
                "build",
                "--locked",
                "--target",
                TARGET,
                "--profile",
                profile,
                "--target-dir",
            ])
            .arg(&target_dir)
            .args(faces.iter().map(|face| format!("--package=agentkit-{face}")))
            .arg("--lib")
            .env("CARGO_ENCODED_RUSTFLAGS", rustflags().join("\x1f"));
        ensure!(
            cargo.status().context("cannot start cargo")?.success(),
            "cannot compile to WebAssembly"
        );
        Ok(Self {
            modules: target_dir.join(TARGET).join(profile),
            is_for_release,
        })
    }

    /// The component that the native host embeds.
    pub fn component(&self) -> Result<Vec<u8>> {
        let module = fs::read(self.module("component"))?;
        wit_component::ComponentEncoder::default()
            .module(&module)?
            .validate(true)
            .encode()
    }

    pub fn library(&self) -> Result<Bound> {
        self.bind(self.module("library"))
    }

    pub fn commands(&self) -> Result<Bound> {
        self.bind(self.module("node"))
    }

    fn bind(&self, module: PathBuf) -> Result<Bound> {
        let mut output = Bindgen::new()
            .input_path(module)
            .no_modules(true)?
            .typescript(true)
            .omit_default_module_path(true)
            .remove_name_section(self.is_for_release)
            .remove_producers_section(true)
            .generate_output()?;
        Ok(Bound {
            instantiate: format!(
                "((module) => {{\n{}\nwasm_bindgen.initSync({{ module }});\nreturn wasm_bindgen;\n}})",
                output.js()
            ),
            types: output.ts().unwrap_or_default().to_owned(),
            wasm: output.wasm_mut().emit_wasm(),
        })
    }

    fn module(&self, face: &str) -> PathBuf {
        self.modules.join(format!("agentkit_{face}.wasm"))
    }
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
