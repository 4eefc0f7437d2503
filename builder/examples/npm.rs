//! Writes the modules and their JavaScript into `npm/dist`. The one argument is the cargo profile.
//!
//! This is an example because `cargo install --git` refuses a repository in which two packages have binaries.

use std::path::Path;
use std::{env, fs};

use agentkit_builder::{Bound, Build, library_modules, viewer_page, workspace};
use anyhow::{Context, Result};
use base64ct::{Base64, Encoding};

/// Each face, and what its files are called.
const MODULES: [(&str, &str); 2] = [("bindgen", "commands"), ("library", "library")];

fn main() -> Result<()> {
    let profile = env::args().nth(1).context("name a profile: guest or guest-quick")?;
    let program = env::current_exe()?;
    let target_dir = program.ancestors().nth(3).context("run this through cargo")?;
    let build = Build::new(&MODULES.map(|(face, _)| face), &profile, target_dir)?;

    let dist = workspace().join("npm/dist");
    fs::create_dir_all(&dist)?;
    for (face, name) in MODULES {
        let bound = build.bound(face)?;
        if face == "library" {
            fs::write(dist.join("viewer.html"), viewer_page(&bound)?)?;
        }
        let Bound { wasm, instantiate, types } = bound;
        let signature = "declare function instantiate(module: WebAssembly.Module): typeof wasm_bindgen;";
        fs::write(dist.join(format!("{name}.wasm")), wasm)?;
        fs::write(dist.join(format!("{name}.js")), format!("'use strict';\nmodule.exports = {instantiate};\n"))?;
        fs::write(dist.join(format!("{name}.d.ts")), format!("{types}\n{signature}\nexport = instantiate;\n"))?;
    }
    write_library(&dist)
}

/// The library's entry points, and its module as a script, for a bundler to inline.
fn write_library(dist: &Path) -> Result<()> {
    let inlined = Base64::encode_string(&fs::read(dist.join("library.wasm"))?);
    fs::write(dist.join("library.base64.js"), format!("module.exports = '{inlined}';\n"))?;
    fs::create_dir_all(dist.join("modules"))?;
    for (name, script, types) in library_modules() {
        fs::write(dist.join(format!("modules/{name}.js")), script)?;
        fs::write(dist.join(format!("modules/{name}.d.ts")), types)?;
    }
    Ok(())
}
