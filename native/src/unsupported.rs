//! What a machine may lack for the program to start. It is looked for only once a start has failed.

use std::fmt;

use rustix::process::{Resource, getrlimit};

/// wasmtime reserves 4 GiB and two guards for the component's memory. With less, it would have to check each access.
const ADDRESS_SPACE_BYTES: u64 = 5 << 30;

/// Why agentkit cannot start on this machine. It prints as the reason and the remedy.
#[derive(Debug)]
pub enum UnsupportedMachine {
    /// The processor lacks instructions that the precompiled code uses.
    Processor,
    /// `ulimit -v` allows only `limit` bytes.
    AddressSpace { limit: u64 },
}

/// Why the code could not be loaded: the processor, or else `error` itself.
pub fn explain_load_failure(error: wasmtime::Error) -> wasmtime::Error {
    if crate::engine::lacks_x86_64_v2() {
        return wasmtime::Error::new(UnsupportedMachine::Processor);
    }
    error
}

/// Why the component could not be given its memory: the address space, or else `error` itself.
pub fn explain_start_failure(error: wasmtime::Error) -> wasmtime::Error {
    match getrlimit(Resource::As).current {
        Some(limit) if limit < ADDRESS_SPACE_BYTES => wasmtime::Error::new(UnsupportedMachine::AddressSpace { limit }),
        _ => error,
    }
}

impl fmt::Display for UnsupportedMachine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Processor => formatter.write_str(
                "this agentkit was built for x86-64-v2 processors (SSE4.2 and POPCNT), and this one is older; \
                 build agentkit on this machine, or give a virtual machine its host's processor (QEMU: `-cpu host`)",
            ),
            Self::AddressSpace { limit } => write!(
                formatter,
                "agentkit reserves address space that it does not use, and `ulimit -v` allows only {} KiB; \
                 raise that to {} or more, and limit real memory with a cgroup or `ulimit -d` instead",
                limit / 1024,
                ADDRESS_SPACE_BYTES / 1024,
            ),
        }
    }
}

impl std::error::Error for UnsupportedMachine {}
