//! The settings that the build and the program must agree on.

pub fn config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    // One instance runs once, so a copy-on-write image of its memory would only be one more copy.
    config.memory_init_cow(false).generate_address_map(false).wasm_backtrace_max_frames(None);
    config.debug_symbols(false);
    config
}
