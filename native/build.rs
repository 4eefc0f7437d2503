//! Compiles the component to machine code, so that Cranelift is no part of the program.

use std::path::PathBuf;
use std::{env, fs};

use agentkit_builder::{BoundModule, Builder, Module, viewer_page};
use wasmtime::Result;
use wasmtime::error::Context;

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
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let (page_file, code_file) = (out_dir.join("viewer.html"), out_dir.join("agentkit.cwasm"));
    if cfg!(clippy) {
        // Lints need these files to exist, not the minutes that it takes to fill them.
        return Ok(fs::write(page_file, "").and(fs::write(code_file, ""))?);
    }
    if env::var("TARGET")?.ends_with("linux-gnu") {
        // With the unwinder linked in, a start has one shared library less to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    let target_dir = out_dir
        .ancestors()
        .nth(4)
        .context("OUT_DIR is not inside a target folder")?;
    let builder = Builder::new(target_dir);
    let [module] = builder.compile([Module::Component]).map_err(wasmtime::Error::msg)?;
    let component = wit_component::ComponentEncoder::default()
        .module(&fs::read(module)?)
        .and_then(|encoder| encoder.validate(true).encode())
        .map_err(wasmtime::Error::msg)?;
    let [library] = builder.compile([Module::Library]).map_err(wasmtime::Error::msg)?;
    let page = BoundModule::from_file(&library).and_then(|library| viewer_page(&library));
    fs::write(page_file, page.map_err(wasmtime::Error::msg)?)?;

    let mut config = engine::config();
    // With a named target nothing is assumed of this machine's processor, so the program can be copied to another.
    config.target(&env::var("TARGET")?)?.native_unwind_info(false);
    // Without x86-64-v2, text that is not ASCII is read five times slower, so only a machine that lacks it goes without.
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" && !engine::lacks_x86_64_v2() {
        #[expect(
            unsafe_code,
            reason = "wasmtime checks at start-up that the processor has these features"
        )]
        unsafe {
            config.cranelift_flag_enable("x86-64-v2")
        };
    }
    let code = wasmtime::Engine::new(&config)?.precompile_component(&component)?;
    Ok(fs::write(code_file, code)?)
}
