//! Whether Python would import a commit's own code, or some other copy of it.

mod commands;
mod imports;
mod install;
mod modules;

pub use commands::{PipGuard, REQUIRE_VIRTUALENV, imports_from_here, uses_surrounding_python};
pub use modules::{Module, modules};
