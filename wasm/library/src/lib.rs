//! The pure core as a wasm-bindgen module, for the npm library and the viewer. It has no host, and only converts.

mod convert;
mod documents;
mod evidence;
mod viewer;
