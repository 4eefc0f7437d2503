//! Builds what the program embeds: the viewer's page, and the component as machine code.
//!
//! The component is compiled here, so that Cranelift is no part of the program.

use std::path::{Path, PathBuf};
use std::{env, fs};

use agentkit_builder::{BoundModule, Builder, viewer_page};
use anyhow::{Context, Result};
use wit_component::ComponentEncoder;

#[path = "src/engine.rs"]
mod engine;

/// What the component and the viewer are built from. The pages and the hosts are not among it.
const SOURCES: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "core/Cargo.toml",
    "core/src",
    "npm/viewer",
    "schemas/review-result-v1.schema.json",
    "wasm/commands/Cargo.toml",
    "wasm/commands/src",
    "wasm/component",
    "wasm/host",
    "wasm/library",
];

fn main() -> Result<()> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed=../{source}");
    }
    let target = env::var("TARGET")?;
    if target.ends_with("linux-gnu") {
        // With the unwinder linked in, a start has one shared library less to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let page_file = out_dir.join("viewer.html");
    let code_file = out_dir.join("agentkit.cwasm");
    if cfg!(clippy) {
        // Lints need these files to exist, not the minutes that it takes to fill them.
        fs::write(page_file, "")?;
        fs::write(code_file, "")?;
        return Ok(());
    }

    // OUT_DIR is TARGET/PROFILE/build/PACKAGE/out.
    let target_dir = out_dir
        .ancestors()
        .nth(4)
        .context("OUT_DIR is not inside a target folder")?;
    let builder = Builder::new(target_dir)?;
    let component_build = builder.start_component()?;
    let javascript_modules = builder.start_javascript_modules()?.finish();
    // Both builds are waited for before either's failure counts, so that no cargo is left running.
    let component = component_build.finish()?.file("agentkit-component");
    let library = javascript_modules?.file("agentkit-library");

    fs::write(page_file, viewer_page(&BoundModule::from_file(&library)?)?)?;
    fs::write(code_file, precompile(&component, &target)?)?;
    Ok(())
}

/// Wraps the module as a component, and compiles that to machine code for `target`.
fn precompile(module: &Path, target: &str) -> Result<Vec<u8>> {
    let mut encoder = ComponentEncoder::default().module(&fs::read(module)?)?;
    let component = encoder.encode()?;

    let mut config = engine::config();
    // With a named target nothing is assumed of this machine's processor, so the program can be copied to another.
    config.target(target).map_err(anyhow::Error::msg)?;
    config.native_unwind_info(false);
    // Without x86-64-v2, text that is not ASCII is read five times slower, so only a machine that lacks it goes without.
    if target.starts_with("x86_64") && !engine::lacks_x86_64_v2() {
        #[expect(
            unsafe_code,
            reason = "wasmtime checks at start-up that the processor has these features"
        )]
        unsafe {
            config.cranelift_flag_enable("x86-64-v2");
        }
    }

    let code = wasmtime::Engine::new(&config).and_then(|engine| engine.precompile_component(&component));
    code.map_err(anyhow::Error::msg)
}
