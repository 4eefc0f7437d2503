//! The native host: it runs the precompiled component, and lends it files, processes, clocks and randomness.
//!
//! It does not link the core, and knows no command's name.

mod children;
mod code;
mod effects;
mod engine;
mod errno;
mod shortfall;
mod wasi;

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{env, process};

use effects::Effects;
use shortfall::Shortfall;
use wasmtime::Store;
use wasmtime::component::{HasSelf, Linker};

wasmtime::component::bindgen!({ path: "../wasm/component/wit" });

fn main() {
    let words: Vec<String> = env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let exit = run(&words).unwrap_or_else(|error| {
        let cause = error.root_cause().to_string().replace(['"', '\\', '\n'], " ");
        let message = match error.downcast_ref::<Shortfall>() {
            Some(shortfall) => shortfall.to_string(),
            None => format!("agentkit ran out of memory or met a bug ({cause}); stored state is intact"),
        };
        let _ = writeln!(io::stderr(), r#"{{"error":"runtime_error","message":"{message}"}}"#);
        3
    });
    process::exit(exit.into());
}

fn run(words: &[String]) -> wasmtime::Result<u8> {
    // Past `ulimit -f` a write then fails, as under Node. Children would inherit an ignored signal, but not a handler.
    signal_hook::flag::register(libc::SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    let component = code::load().map_err(Shortfall::in_loading)?;
    let mut linker = Linker::new(component.engine());
    Agentkit::add_to_linker::<_, HasSelf<_>>(&mut linker, |effects| effects)?;
    wasi::add_to_linker(&mut linker)?;

    let mut store = Store::new(component.engine(), Effects::default());
    // By default, one call traps if it hands over more than 128 MiB. A log or a proof may be larger.
    store.set_hostcall_fuel(usize::MAX);
    let instance = Agentkit::instantiate(&mut store, &component, &linker).map_err(Shortfall::in_starting)?;
    let exit = instance.call_run(&mut store, words);
    store.data_mut().children.leave();
    // The process is about to end, which frees everything faster.
    std::mem::forget((store, linker, component));
    exit
}

/// The empty viewer, which the build put into this program.
fn viewer_page() -> io::Result<Vec<u8>> {
    Ok(include_bytes!(concat!(env!("OUT_DIR"), "/viewer.html")).to_vec())
}
