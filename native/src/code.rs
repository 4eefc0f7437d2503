//! The precompiled component, run from where it lies in this program's own code.
//!
//! Nothing is copied or remapped, so a command pays only for the pages that it touches.

#![expect(
    unsafe_code,
    reason = "wasmtime cannot know that these bytes are its own output, and executable"
)]

use std::arch::global_asm;
use std::ptr::NonNull;
use std::sync::Arc;

use wasmtime::component::Component;
use wasmtime::{CustomCodeMemory, Engine};

/// The file that `build.rs` wrote.
macro_rules! code_file {
    () => {
        concat!(env!("OUT_DIR"), "/agentkit.cwasm")
    };
}

// A static with a `link_section` would be marked as data, and some linkers, such as mold, then map it as data.
// The alignment is 4 KiB, because ARM code finds its constants by page.
global_asm!(
    ".text",
    ".p2align 12",
    ".globl {code}",
    "{code}:",
    concat!(".incbin \"", code_file!(), "\""),
    code = sym CODE,
);

unsafe extern "C" {
    /// The component's machine code, which the assembly above defines.
    #[link_name = "agentkit_component_code"]
    safe static CODE: [u8; include_bytes!(code_file!()).len()];
}

/// Tells wasmtime that it need not make the code executable.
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

/// The component, ready to be instantiated.
pub fn load() -> wasmtime::Result<Component> {
    let mut config = crate::engine::config();
    config.with_custom_code_memory(Some(Arc::new(AlreadyExecutable)));
    let engine = Engine::new(&config)?;
    // SAFETY: build.rs made these bytes with the same wasmtime and settings, and a static never changes or moves.
    unsafe { Component::deserialize_raw(&engine, NonNull::from(CODE.as_slice())) }
}
