//! The pure core as a wasm-bindgen module, for the npm library and the viewer. It has no host, and only converts.

use agentkit_core::digest::Digest;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = digestBytes)]
pub fn digest_bytes(bytes: &[u8]) -> String {
    Digest::of_bytes(bytes).to_string()
}
