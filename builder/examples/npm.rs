//! Writes the module and its JavaScript into `npm/dist`. The one argument is the cargo profile.
//!
//! This is an example because `cargo install --git` refuses a repository in which two packages have binaries.

use std::env;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let profile = env::args().nth(1).context("name a profile: guest or guest-quick")?;
    let program = env::current_exe()?;
    let target_dir = program.ancestors().nth(3).context("run this through cargo")?;
    Bindgen::new()
        .input_path(agentkit_builder::module("agentkit-bindgen", &profile, target_dir)?)
        .out_name("agentkit")
        .nodejs(true)?
        .typescript(true)
        .remove_name_section(profile == "guest")
        .remove_producers_section(true)
        .generate(agentkit_builder::workspace().join("npm/dist"))
}
