//! The three WASI functions that the component imports: two clocks, and randomness.

use std::time::{Instant, SystemTime};

use wasmtime::component::{ComponentType, Linker, Lower};

/// The record `datetime` of `wasi:clocks/wall-clock`.
#[derive(ComponentType, Lower)]
#[component(record)]
struct Datetime {
    seconds: u64,
    nanoseconds: u32,
}

/// Defines the functions in a linker.
pub fn add_to_linker<T>(linker: &mut Linker<T>) -> wasmtime::Result<()> {
    let mut wall_clock = linker.instance("wasi:clocks/wall-clock@0.2.0")?;
    wall_clock.func_wrap("now", |_, ()| Ok((wall_clock_now(),)))?;

    let started = Instant::now();
    let mut monotonic_clock = linker.instance("wasi:clocks/monotonic-clock@0.2.0")?;
    monotonic_clock.func_wrap("now", move |_, ()| Ok((started.elapsed().as_nanos() as u64,)))?;

    let mut random = linker.instance("wasi:random/random@0.2.0")?;
    random.func_wrap("get-random-u64", |_, ()| {
        let number = getrandom::u64().map_err(wasmtime::Error::msg)?;
        Ok((number,))
    })
}

fn wall_clock_now() -> Datetime {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Datetime {
        seconds: now.as_secs(),
        nanoseconds: now.subsec_nanos(),
    }
}
