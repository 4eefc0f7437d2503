//! The command line: from its words to a typed request, and from a service's report to a reply.

pub mod commands;
pub mod error_format;
pub mod flags;
mod grammar;
mod help;
pub mod paint;
mod parse;
#[cfg(test)]
mod reference;
pub mod render;
mod reply;
mod router;

pub use grammar::{Command, Group, Member, command};
pub use reply::Reply;
pub use router::dispatch;
