//! For the build scripts of this package and of the native host.

/// Everything that decides what the program does, from the root of the workspace.
pub const SOURCES: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "core/Cargo.toml",
    "core/src",
    "docs/ledger.md",
    "docs/loop.md",
    "docs/orchestration.md",
    "docs/verify.md",
    "native/os",
    "native/src",
    "npm/bin",
    "npm/host",
    "schemas",
    "skills",
    "wasm/commands/Cargo.toml",
    "wasm/host",
    "wasm/node",
    "wasm/commands/build.rs",
    "wasm/component",
    "wasm/commands/src",
];
