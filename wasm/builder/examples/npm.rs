//! Writes what the npm package needs from Rust into `npm/dist`.
//!
//! This is an example because `cargo install --git` refuses a repository in which two packages have binaries.

use std::path::Path;
use std::{env, fs};

use agentkit_builder::{BoundModule, Builder, entry_points, viewer_page, workspace};
use anyhow::{Context, Result};
use base64ct::{Base64, Encoding};

fn main() -> Result<()> {
    // This program is TARGET/PROFILE/examples/npm.
    let program = env::current_exe()?;
    let target_dir = program.ancestors().nth(3).context("run this through cargo")?;
    let modules = Builder::new(target_dir)?.start_javascript_modules()?.finish()?;
    let commands = BoundModule::from_file(&modules.file("agentkit-node"))?;
    let library = BoundModule::from_file(&modules.file("agentkit-library"))?;

    // The whole folder is packed, so nothing may be left from an earlier build.
    let dist = workspace().join("npm/dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    write_module(&dist, "commands", &commands)?;
    write_library(&dist, &library)?;
    write_assets(&dist)?;
    write(&dist.join("viewer.html"), viewer_page(&library)?)
}

fn write_module(dist: &Path, name: &str, module: &BoundModule) -> Result<()> {
    let script = format!("'use strict';\nmodule.exports = {};\n", module.instantiate);
    let types = format!(
        "{}\ndeclare function instantiate(module: WebAssembly.Module): typeof wasm_bindgen;\nexport = instantiate;\n",
        module.types
    );
    write(&dist.join(format!("{name}.wasm")), &module.wasm)?;
    write(&dist.join(format!("{name}.js")), script)?;
    write(&dist.join(format!("{name}.d.ts")), types)
}

fn write_library(dist: &Path, library: &BoundModule) -> Result<()> {
    write_module(dist, "library", library)?;

    // The module as a script, for a bundler to inline.
    let inlined = Base64::encode_string(&library.wasm);
    write(
        &dist.join("library.base64.js"),
        format!("module.exports = '{inlined}';\n"),
    )?;

    for entry_point in entry_points() {
        let name = entry_point.name;
        write(&dist.join(format!("modules/{name}.js")), entry_point.script)?;
        write(&dist.join(format!("modules/{name}.d.ts")), entry_point.types)?;
    }
    Ok(())
}

fn write_assets(dist: &Path) -> Result<()> {
    for page in agentkit_assets::PAGES {
        write(&dist.join("pages").join(page.path), page.text)?;
    }
    write(&dist.join("sources-digest.txt"), agentkit_assets::SOURCES_DIGEST)
}

/// Writes a file, and the folders that it needs.
fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}
