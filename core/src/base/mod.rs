//! Small types and formats that every other layer uses.

pub(crate) mod arguments;
pub(crate) mod blocks;
pub mod digest;
pub mod document;
pub mod error;
pub mod field;
pub mod folder;
pub mod health;
pub mod id;
pub mod journal;
pub mod json;
pub mod limit;
pub mod lists;
pub mod path;
pub mod redact;
pub mod state_protocol;
pub mod terminal;
pub mod time;
pub mod url;
pub mod usual_variables;
pub mod variable;
