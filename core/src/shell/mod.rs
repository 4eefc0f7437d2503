//! What a shell command does, as far as its text shows.
//!
//! A [`Script`] is the command's simple commands in order, each with its effect, the paths that it writes, where its
//! output goes and what would show its exit status. Whatever the parser or the tables do not know is
//! [`Effect::Opaque`].
//!
//! `parser` turns the text into the tree of `syntax`. `walk` follows that tree, and asks `programs` what each simple
//! command does. `programs` draws on `printers`, `writes`, `git_effects`, `housekeeping` and [`crate::runners`].
//! `walk` also follows each exit status to the steps behind it, from which `outcomes` tells how they ended.

mod command_line;
mod context;
mod edits;
mod formatters;
mod git;
mod git_effects;
mod housekeeping;
mod lines;
mod outcomes;
mod parser;
mod path;
mod plain;
mod printers;
mod programs;
mod script;
mod search_pattern;
mod state;
mod status;
mod status_echo;
mod step;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod wrappers;
mod writes;

pub use command_line::CommandLine;
pub use git::GitCommand;
pub use lines::{LineSelection, Read, Shape};
pub use outcomes::StatusLines;
pub use path::PathArgument;
pub use plain::{NotPlain, plain_words};
pub use script::Script;
pub use step::{Effect, OutputTarget, ShellStep, ShownOutput, StatusSource, UnnamedEdits};
pub use writes::patched_paths;
