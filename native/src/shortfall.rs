//! What a machine may lack for the program to start. It is looked for only once a start has failed.

use std::fmt;

use rustix::process::{Resource, getrlimit};

/// wasmtime reserves 4 GiB and two guards for the component's memory. With less, it would have to check each access.
const ADDRESS_SPACE_BYTES: u64 = 5 << 30;

#[derive(Debug)]
pub enum Shortfall {
    Processor,
    AddressSpace { limit: u64 },
}

impl Shortfall {
    /// The shortfall that explains why the program did not start, or else `error` itself.
    pub fn behind(error: wasmtime::Error) -> wasmtime::Error {
        if !has_fit_processor() {
            return wasmtime::Error::new(Self::Processor);
        }
        match getrlimit(Resource::As).current {
            Some(limit) if limit < ADDRESS_SPACE_BYTES => wasmtime::Error::new(Self::AddressSpace { limit }),
            _ => error,
        }
    }
}

impl fmt::Display for Shortfall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Processor => formatter.write_str(
                "agentkit needs a processor with x86-64-v2 (SSE4.2 and POPCNT), which this one lacks; \
                 in a virtual machine, choose the host's processor type, as with QEMU's `-cpu host`",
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

impl std::error::Error for Shortfall {}

/// Whether the processor has what `build.rs` compiles for.
#[cfg(target_arch = "x86_64")]
fn has_fit_processor() -> bool {
    is_x86_feature_detected!("sse3")
        && is_x86_feature_detected!("ssse3")
        && is_x86_feature_detected!("sse4.1")
        && is_x86_feature_detected!("sse4.2")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("cmpxchg16b")
}

#[cfg(not(target_arch = "x86_64"))]
fn has_fit_processor() -> bool {
    true
}
