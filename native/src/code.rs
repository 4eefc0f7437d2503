//! The precompiled component, run from where it lies in this program's own code.
//!
//! Nothing is copied or remapped, so a command pays only for the pages that it touches.

#![expect(
    unsafe_code,
    reason = "wasmtime cannot know that these bytes are its own output, and executable"
)]

use std::ptr::NonNull;
use std::sync::Arc;

use wasmtime::component::Component;
use wasmtime::{CustomCodeMemory, Engine};

macro_rules! compiled {
    () => {
        include_bytes!(concat!(env!("OUT_DIR"), "/agentkit.cwasm"))
    };
}

/// ARM code finds its constants by 4 KiB page.
#[repr(C, align(4096))]
struct Aligned<T>(T);

#[cfg_attr(
    target_os = "macos",
    unsafe(link_section = "__TEXT,__wasm,regular,pure_instructions")
)]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".text.wasm"))]
static CODE: Aligned<[u8; compiled!().len()]> = Aligned(*compiled!());

struct AlreadyExecutable;

impl CustomCodeMemory for AlreadyExecutable {
    fn required_alignment(&self) -> usize {
        1
    }

    fn publish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }

    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}

pub fn load() -> wasmtime::Result<Component> {
    let engine = Engine::new(crate::engine::config().with_custom_code_memory(Some(Arc::new(AlreadyExecutable))))?;
    // SAFETY: build.rs made these bytes with the same wasmtime and settings, and a static never changes or moves.
    unsafe { Component::deserialize_raw(&engine, NonNull::from(CODE.0.as_slice())) }
}
