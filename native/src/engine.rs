//! The settings that the build and the program must agree on.

/// The settings of wasmtime's engine.
pub fn config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    // One instance runs once, so a copy-on-write image of its memory would only be one more copy.
    config.memory_init_cow(false);
    // Nothing reads a backtrace, so what would make one is left out of the program.
    config.wasm_backtrace_max_frames(None);
    config.generate_address_map(false);
    config.debug_symbols(false);
    config
}

/// Whether this processor is an x86-64 one without the features of x86-64-v2, as QEMU's default one is.
#[cfg(target_arch = "x86_64")]
pub fn lacks_x86_64_v2() -> bool {
    let features = [
        is_x86_feature_detected!("sse3"),
        is_x86_feature_detected!("ssse3"),
        is_x86_feature_detected!("sse4.1"),
        is_x86_feature_detected!("sse4.2"),
        is_x86_feature_detected!("popcnt"),
        is_x86_feature_detected!("cmpxchg16b"),
    ];
    features.contains(&false)
}

/// Whether this processor is an x86-64 one without the features of x86-64-v2, which no other kind is.
#[cfg(not(target_arch = "x86_64"))]
pub fn lacks_x86_64_v2() -> bool {
    false
}
