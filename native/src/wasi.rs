//! The three WASI functions that the component imports.

use std::time::{Instant, SystemTime};

use wasmtime::component::{ComponentType, Linker, Lower};

#[derive(ComponentType, Lower)]
#[component(record)]
struct Datetime {
    seconds: u64,
    nanoseconds: u32,
}

pub fn add_to_linker<T>(linker: &mut Linker<T>) -> wasmtime::Result<()> {
    linker
        .instance("wasi:clocks/wall-clock@0.2.0")?
        .func_wrap("now", |_, ()| {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            Ok((Datetime {
                seconds: now.as_secs(),
                nanoseconds: now.subsec_nanos(),
            },))
        })?;
    let start = Instant::now();
    (linker.instance("wasi:clocks/monotonic-clock@0.2.0")?)
        .func_wrap("now", move |_, ()| Ok((start.elapsed().as_nanos() as u64,)))?;
    (linker.instance("wasi:random/random@0.2.0")?).func_wrap("get-random-u64", |_, ()| {
        Ok((getrandom::u64().map_err(wasmtime::Error::msg)?,))
    })
}
