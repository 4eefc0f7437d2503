//! The pages and the digest of the sources, which each host hands to the commands.
//!
//! They are kept out of the WebAssembly modules, so that an edit to a page or to a host does not rebuild those. The
//! native program links this crate, and the npm build writes it out as files. `build.rs` lists what it covers.

/// The SHA-256, in hexadecimal, of everything that decides what the program does.
pub const SOURCES_DIGEST: &str = env!("SOURCES_DIGEST");

/// Every page that a command may ask for.
pub static PAGES: &[Page] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// A page of the manual, or a skill.
pub struct Page {
    /// Its path from the root of the repository.
    pub path: &'static str,
    pub text: &'static str,
}
