//! The sandbox: what a command that runs a commit's code may reach, and how each engine is told so.
//!
//! A [`Sandbox`] turns one command into a [`Confinement`]. Its [`Policy`] says the same to every engine, and the
//! engine only rewrites the command line. Whatever the policy does not lend is hidden.
//!
//! To let another tool work unconfigured, add its row to a file in `toolchains/`.

mod complaints;
mod config;
mod confinement;
mod engines;
mod obstacle;
mod patterns;
mod policy;
mod private_folders;
mod programs;
mod record;
mod seeds;
mod settings_files;
mod system_paths;
mod toolchains;

pub use config::{LentPath, SandboxChoice, SandboxConfig};
pub use confinement::{CommandToConfine, Confinement, Role, Sandbox, SandboxSettings};
pub use engines::{Engine, SEATBELT_PROGRAM};
pub use obstacle::Obstacle;
pub use policy::{Access, Policy};
pub use record::{EngineName, Network, SandboxGap, SandboxRecord};
pub use seeds::Seed;
pub use toolchains::folder_in;

#[cfg(test)]
mod tests;
