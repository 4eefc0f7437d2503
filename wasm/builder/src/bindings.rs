//! Runs wasm-bindgen on a compiled module.

use std::path::Path;

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

/// A wasm-bindgen module with its JavaScript.
pub struct BoundModule {
    pub wasm: Vec<u8>,
    /// An expression: a function from the compiled `WebAssembly.Module` to the exports of a fresh instance.
    pub instantiate: String,
    /// TypeScript that declares those exports, as the namespace `wasm_bindgen`.
    pub types: String,
}

impl BoundModule {
    /// Binds a compiled module.
    pub fn from_file(module: &Path) -> Result<Self> {
        let mut output = Bindgen::new()
            .input_path(module)
            .no_modules(true)?
            .typescript(true)
            .omit_default_module_path(true)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate_output()?;
        let script = output.js();
        let instantiate =
            format!("((module) => {{\n{script}\nwasm_bindgen.initSync({{ module }});\nreturn wasm_bindgen;\n}})");
        Ok(Self {
            instantiate,
            types: output.ts().unwrap_or_default().to_owned(),
            wasm: output.wasm_mut().emit_wasm(),
        })
    }
}
