//! Writes the modules and their JavaScript into `npm/dist`. The one argument is the cargo profile.
//!
//! This is an example because `cargo install --git` refuses a repository in which two packages have binaries.

use std::path::Path;
use std::{env, fs};

use agentkit_builder::{Bound, Build, library_modules, viewer_page, workspace};
use anyhow::{Context, Result};
use base64ct::{Base64, Encoding};

fn main() -> Result<()> {
    let profile = env::args().nth(1).context("name a profile: guest or guest-quick")?;
    let program = env::current_exe()?;
    let target_dir = program.ancestors().nth(3).context("run this through cargo")?;
    let build = Build::new(&["node", "library"], &profile, target_dir)?;

    // The whole folder is packed, so nothing may be left from an earlier build.
    let dist = workspace().join("npm/dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    fs::create_dir_all(&dist)?;
    write_module(&dist.join("commands"), &build.commands()?)?;
    write_library(&dist, &build.library()?)
}

fn write_module(
    path: &Path,
    Bound {
        wasm,
        instantiate,
        types,
    }: &Bound,
) -> Result<()> {
    let signature = "declare function instantiate(module: WebAssembly.Module): typeof wasm_bindgen;";
    fs::write(path.with_extension("wasm"), wasm)?;
    fs::write(
        path.with_extension("js"),
        format!("'use strict';\nmodule.exports = {instantiate};\n"),
    )?;
    Ok(fs::write(
        path.with_extension("d.ts"),
        format!("{types}\n{signature}\nexport = instantiate;\n"),
    )?)
}

fn write_library(dist: &Path, library: &Bound) -> Result<()> {
    write_module(&dist.join("library"), library)?;
    fs::write(dist.join("viewer.html"), viewer_page(library)?)?;
    // The module as a script, for a bundler to inline.
    let inlined = Base64::encode_string(&library.wasm);
    fs::write(
        dist.join("library.base64.js"),
        format!("module.exports = '{inlined}';\n"),
    )?;
    fs::create_dir_all(dist.join("modules"))?;
    for (name, script, types) in library_modules() {
        fs::write(dist.join(format!("modules/{name}.js")), script)?;
        fs::write(dist.join(format!("modules/{name}.d.ts")), types)?;
    }
    Ok(())
}
