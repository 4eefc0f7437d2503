//! The development host: the commands, linked straight to the native host's effects.
//!
//! It builds in seconds, since no WebAssembly is involved, and a panic prints its backtrace. Users never run it.

use std::backtrace::Backtrace;
use std::process::ExitCode;
use std::{fs, io, panic};

use agentkit_host::block_on;
use agentkit_os::OsHost;

fn main() -> io::Result<ExitCode> {
    // The tests give each command an empty environment, so `RUST_BACKTRACE` would not arrive.
    panic::set_hook(Box::new(|panic| eprintln!("{panic}\n{}", Backtrace::force_capture())));

    let host = OsHost::new(viewer_page)?;
    let exit = block_on(agentkit_commands::run(&host, &agentkit_os::command_line()));
    host.finish();
    Ok(exit.into())
}

/// The page that `make npm` last built.
fn viewer_page() -> io::Result<Vec<u8>> {
    fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../npm/dist/viewer.html"))
}
