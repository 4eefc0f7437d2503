//! The native host: it runs the precompiled component, and lends it files, processes, clocks and randomness.
//!
//! It does not link the core, and knows no command's name.

mod code;
mod engine;
mod imports;
mod unsupported;
mod wasi;

mod bindings {
    wasmtime::component::bindgen!({ path: "../wasm/component/wit" });
}

use std::io::{self, Write};
use std::{mem, process};

use agentkit_os::OsHost;
use bindings::Agentkit;
use imports::Imports;
use unsupported::UnsupportedMachine;
use wasmtime::Store;
use wasmtime::component::{HasSelf, Linker};

/// The exit code of the protocol's `runtime_error`.
const RUNTIME_ERROR_EXIT: u8 = 3;

fn main() {
    let exit = match run(&agentkit_os::command_line()) {
        Ok(exit) => exit,
        Err(error) => {
            report(&error);
            RUNTIME_ERROR_EXIT
        }
    };
    process::exit(exit.into());
}

/// Runs a command line in the component, and returns its exit code.
fn run(words: &[String]) -> wasmtime::Result<u8> {
    let host = OsHost::new(viewer_page)?;
    let component = code::load().map_err(unsupported::explain_load_failure)?;

    let mut linker = Linker::new(component.engine());
    Agentkit::add_to_linker::<_, HasSelf<_>>(&mut linker, |imports| imports)?;
    wasi::add_to_linker(&mut linker)?;

    let mut store = Store::new(component.engine(), Imports(host));
    // By default, one call traps if it hands over more than 128 MiB. A log or a proof may be larger.
    store.set_hostcall_fuel(usize::MAX);
    let instance =
        Agentkit::instantiate(&mut store, &component, &linker).map_err(unsupported::explain_start_failure)?;

    let exit = instance.call_run(&mut store, words);
    store.data().0.finish();
    // The process is about to end, which frees everything faster.
    mem::forget((store, linker, component));
    exit
}

/// Prints why the component did not start or did not finish, as the commands would print a `runtime_error`.
fn report(error: &wasmtime::Error) {
    let message = match error.downcast_ref::<UnsupportedMachine>() {
        Some(reason) => reason.to_string(),
        None => {
            // Without these characters, the cause can stand in a JSON string.
            let cause = error.root_cause().to_string().replace(['"', '\\', '\n'], " ");
            format!("agentkit ran out of memory or met a bug ({cause}); stored state is intact")
        }
    };
    // If stderr fails too, there is nobody left to tell.
    let _ = writeln!(io::stderr(), r#"{{"error":"runtime_error","message":"{message}"}}"#);
}

/// The empty viewer, which the build put into this program.
fn viewer_page() -> io::Result<Vec<u8>> {
    Ok(include_bytes!(concat!(env!("OUT_DIR"), "/viewer.html")).to_vec())
}
